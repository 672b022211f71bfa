"""The metrics. Each equals scikit-learn's, without its cost per call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Task = Literal["classification", "regression", "clustering"]


@dataclass(frozen=True)
class Metric:
    """``score(actual, predicted)`` works along the last axis of ``predicted``."""

    name: str
    task: Task
    label: str
    score: Callable[[np.ndarray, np.ndarray], Any] = lambda actual, predicted: np.nan
    error_label: str = "error"  #: What ``errors`` is called.
    higher_is_better: bool = True
    percent: bool = False

    def errors(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """What curves draw and choices lower."""
        score = self.score(actual, predicted)
        return 1 - score if self.higher_is_better else score


def _accuracy(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.mean(predicted == actual, axis=-1)


def _balanced_accuracy(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    sizes = np.bincount(actual)
    return 1 - (predicted != actual) @ (1 / (sizes[actual] * np.count_nonzero(sizes)))


def _f1_macro(actual: np.ndarray, predicted: np.ndarray) -> Any:
    if predicted.ndim > 1:
        return np.array([_f1_macro(actual, row) for row in predicted])
    either = np.bincount(np.r_[actual, predicted])
    right = np.bincount(actual[actual == predicted], minlength=len(either))
    return np.mean(2 * right[either > 0] / either[either > 0])


def _rmse(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean((predicted - actual) ** 2, axis=-1))


def _r2(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 1 - np.mean((predicted - actual) ** 2, axis=-1) / (actual.var() or np.nan)


def _mae(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.mean(np.abs(predicted - actual), axis=-1)


#: In the order of the rows of ``scores``. A clustering's are not scores of predictions.
METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "classification", "accuracy", _accuracy, percent=True),
        Metric(
            "balanced_accuracy",
            "classification",
            "balanced accuracy",
            _balanced_accuracy,
            "error per class",
            percent=True,
        ),
        Metric("f1_macro", "classification", "macro F1", _f1_macro, percent=True),
        Metric("r2", "regression", "R²", _r2),
        Metric("rmse", "regression", "error (RMSE)", _rmse, "RMSE", higher_is_better=False),
        Metric("mae", "regression", "error (MAE)", _mae, "MAE", higher_is_better=False),
        Metric("inertia", "clustering", "inertia", higher_is_better=False),
        Metric("silhouette", "clustering", "silhouette"),
    )
}
_USUAL = {"classification": "accuracy", "regression": "rmse", "clustering": "silhouette"}


def metrics_of(task: Task) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.task == task]


def metric_in_force(task: Task, balanced: bool) -> Metric:
    """The one that drives the header, the curve, each choice and the leaderboard."""
    return METRICS["balanced_accuracy" if balanced and task == "classification" else _USUAL[task]]
