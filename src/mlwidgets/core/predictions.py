"""What a fitted model says about some rows, and how a threshold turns scores into classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from mlwidgets.models.metric import Metric, Tally
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cores import threads_for

USUAL_THRESHOLDS = {"predict_proba": 0.5, "decision_function": 0.0}
FREE_CELLS = 500_000  #: Rows times classes, whose probabilities take little memory.
_SMALL = np.array([float(f"{value:.2g}") for value in np.geomspace(1e-4, 0.1, 61)[:-1]])
#: The probabilities that a threshold is chosen from.
CANDIDATES = np.r_[0, _SMALL, np.arange(10, 91) / 100, (1 - _SMALL[::-1]).round(6), 1]
#: These predict the class with the highest score, so they need not be asked twice.
_HIGHEST_WINS = {
    "predict_proba": (
        "KNeighborsClassifier",
        "LogisticRegression",
        "GaussianNB",
        "DecisionTreeClassifier",
        "RandomForestClassifier",
        "ExtraTreesClassifier",
        "HistGradientBoostingClassifier",
    ),
    "decision_function": ("SVC", "LinearSVC"),
}


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions for some rows: class indices, numbers or cluster numbers."""

    rows: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None = None  #: By row and class: probabilities, or else decision scores.
    positive: int = 1  #: As in ``Problem``.

    @property
    def positive_scores(self) -> np.ndarray:
        assert self.scores is not None
        return self.scores[:, self.positive]

    def __getitem__(self, part: Any) -> "Predictions":
        scores = None if self.scores is None else self.scores[part]
        return Predictions(self.rows[part], self.predicted[part], scores, self.positive)

    def with_threshold(self, threshold: float | None) -> "Predictions":
        """Predict the positive class wherever its score reaches the threshold."""
        if threshold is None or self.scores is None:
            return self
        return replace(
            self,
            predicted=np.where(self.positive_scores >= threshold, self.positive, 1 - self.positive),
        )

    def with_smearing(self, factor: float) -> "Predictions":
        """Multiply predicted numbers by the factor."""
        return self if factor == 1 else replace(self, predicted=self.predicted * factor)

    def score(self, problem: Problem, metric: Metric | None = None) -> float:
        """Return the score by the metric in force, or by another; NaN with no rows."""
        metric = metric or problem.metric
        output = self.scores if metric.needs_scores else self.predicted
        if output is None or not len(self.rows):
            return np.nan
        return float(metric.score(problem.rows[self.rows], output))

    def error(self, problem: Problem) -> float:
        return problem.metric.as_error(self.score(problem))


def joined(parts: Sequence[Predictions]) -> Predictions:
    scores = [part.scores for part in parts if part.scores is not None]
    return Predictions(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.predicted for part in parts]),
        np.concatenate(scores) if len(scores) == len(parts) else None,
        parts[0].positive,
    )


def mean_error(problem: Problem, folds: Sequence[Predictions]) -> float:
    return float(np.mean([fold.error(problem) for fold in folds]))


def coded(problem: Problem, predicted: Any) -> np.ndarray:
    """Return a model's output in the form of ``problem.y``."""
    if not problem.task.has_classes:
        return np.ravel(predicted).astype(problem.task.output_dtype, copy=False)
    return pd.Index(problem.classes, dtype=problem.classes.dtype).get_indexer(
        pd.Index(np.ravel(predicted), dtype=problem.classes.dtype)
    )


def ask(
    problem: Problem,
    model: Any,
    X: Any,
    rows: np.ndarray,
    scored: bool = False,
    indices: bool = False,
    rates: bool = False,
) -> Predictions:
    """Predict rows, with scores if ``scored`` or needed. ``indices``: it was fitted on those.

    With ``rates``, numbers are for one unit of any exposure, and not for that of the ``rows``.
    """
    with threads_for(model, len(rows)):
        predictions = _predict(problem, model, X, rows, scored, indices)
    if rates or (exposure := problem.rows.exposure) is None:
        return predictions
    return replace(predictions, predicted=predictions.predicted * exposure[rows])


def _predict(
    problem: Problem, model: Any, X: Any, rows: np.ndarray, scored: bool, indices: bool
) -> Predictions:
    def to_indices(output: Any) -> np.ndarray:
        return np.ravel(output) if indices else coded(problem, output)

    method = scoring_method(model) if scored or problem.metric.needs_scores else None
    if method is None or not hasattr(model, "classes_"):
        return Predictions(rows, to_indices(model.predict(X)))
    raw, labels = np.reshape(getattr(model, method)(X), (len(rows), -1)), to_indices(model.classes_)
    if raw.shape[1] == 1 and len(labels) == 2:
        raw = np.hstack([-raw, raw])
    if raw.shape[1] != len(labels):  # a score for each pair of classes
        return Predictions(rows, to_indices(model.predict(X)))
    absent = 0 if method == "predict_proba" else raw.min()
    scores = np.full((len(rows), len(problem.classes)), absent, dtype=float)
    scores[:, labels] = raw
    last = _last_step(model)
    # An SVC of more classes counts the votes of pairs.
    if type(last).__name__ in _HIGHEST_WINS[method] and (len(labels) == 2 or absent == 0):
        return Predictions(rows, labels[raw.argmax(axis=1)], scores, problem.positive)
    return Predictions(rows, to_indices(model.predict(X)), scores, problem.positive)


def scores_freely(problem: Problem, estimator: Any) -> bool:
    """Return whether to keep scores unasked: two classes need them, and they may be free."""
    free = type(_last_step(estimator)).__name__ in _HIGHEST_WINS["predict_proba"]
    return len(problem.classes) == 2 or (
        free and len(problem.classes) * len(problem.y) < FREE_CELLS
    )


def scoring_method(estimator: Any) -> str | None:
    """Return the method that gives its scores, if it has one."""
    own = (
        getattr(_last_step(estimator), "response_method", "auto") if has_rule(estimator) else "auto"
    )
    names = USUAL_THRESHOLDS if own == "auto" else [own]
    return next((name for name in names if hasattr(estimator, name)), None)


def has_rule(estimator: Any) -> bool:
    """Return whether it brings a threshold of its own."""
    return isinstance(_last_step(estimator), FixedThresholdClassifier | TunedThresholdClassifierCV)


def own_threshold(fitted: Any, positive: int) -> float | None:
    """Return the threshold of an estimator that ``has_rule``, on the positive class's score."""
    rule = _last_step(fitted)
    threshold = rule.best_threshold_ if hasattr(rule, "best_threshold_") else rule.threshold
    if isinstance(threshold, str):
        return None
    if (getattr(rule, "pos_label", None) == rule.classes_[0]) == bool(positive):
        return float(2 * USUAL_THRESHOLDS[str(scoring_method(fitted))] - threshold)
    return float(threshold)


def without_rule(fitted: Any) -> Any:
    """Return the estimator inside any thresholds."""
    while has_rule(fitted) and not isinstance(fitted, Pipeline):
        fitted = fitted.estimator_
    return fitted


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def errors_by_threshold(
    problem: Problem, rows: np.ndarray, scores: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Return the error at each threshold on the positive class's ``scores``."""
    order = np.argsort(scores)
    actual = problem.rows[rows[order]]
    sides = actual.weights * (actual.y == [[1 - problem.positive], [problem.positive]])
    below = np.hstack([np.zeros((2, 1)), sides.cumsum(axis=1)])
    alarms, hits = below[:, -1:] - below[:, np.searchsorted(scores[order], thresholds)]
    tally = Tally.flagging(hits, alarms, below[:, -1], problem.positive)
    return problem.metric.as_error(problem.metric.formula(tally))


def least(errors: np.ndarray) -> int:
    """Return the middle one of the positions with the least error."""
    tied = np.flatnonzero(errors <= errors.min() + 1e-12 * np.abs(errors).max())
    return int(tied[len(tied) // 2])


def best_threshold(problem: Problem, folds: Sequence[Predictions], method: str) -> float | None:
    """Return the threshold with the least mean error over the folds."""
    scored = [(fold.rows, fold.positive_scores) for fold in folds if fold.scores is not None]
    if not scored:
        return None
    thresholds = CANDIDATES
    if method != "predict_proba":
        quantiles = np.nanquantile(np.concatenate([scores for _, scores in scored]), CANDIDATES)
        thresholds = np.unique([float(f"{value:.5g}") for value in quantiles])
    errors = [errors_by_threshold(problem, *fold, thresholds) for fold in scored]
    return float(thresholds[least(np.mean(errors, axis=0))])
