"""The metrics. Each equals scikit-learn's, without its cost per call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import xlogy
from scipy.stats import rankdata

from mlwidgets.data.code import Code
from mlwidgets.models.rows import Rows
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION, Task

RELATIVE = ("rmsle", "mape")  #: The metrics by which a miss counts in proportion to the value.
SQUARED = (
    "rmse",
    "neg_root_mean_squared_error",
    "neg_mean_squared_error",
    "r2",
    "deviance",
)  #: Those for which the best prediction is the mean.
LEAST_COUNT = 1e-9  #: A prediction of zero would have an infinite deviance.
EPSILON = np.finfo(float).eps
#: The keys of ``costs``, by true class and then predicted class, the negative one first.
OUTCOMES = (("true_negative", "false_positive"), ("false_negative", "true_positive"))
#: The targets that a metric is undefined for: in words, and as a test.
Undefined = tuple[str, Callable[[np.ndarray], np.ndarray]]


class Tally(NamedTuple):
    """Weighted counts of rows, with the classes along the last axis."""

    right: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, rows: Rows, predicted: np.ndarray) -> "Tally":
        actual, predicted = rows.y, np.asarray(predicted, dtype=np.intp)
        n, lines = max(actual.max(), predicted.max(), 1) + 1, predicted.reshape(-1, len(actual))
        cells, shape = lines + n * np.arange(len(lines))[:, None], (*predicted.shape[:-1], n)
        pairs = 2 * cells + (lines == actual)
        weight = None if rows.weight is None else np.tile(rows.weight, len(lines))
        counts = np.bincount(pairs.ravel(), weight, 2 * n * len(lines)).reshape(*shape, 2)
        return cls(counts[..., 1], rows.class_sizes(n), counts.sum(axis=-1))

    @classmethod
    def flagging(
        cls, hits: np.ndarray, alarms: np.ndarray, actual: np.ndarray, positive: int
    ) -> "Tally":
        """Count two classes, from the rows that are rightly and wrongly taken for the positive.

        ``actual`` holds the negative rows, and then the positive.
        """
        right = np.stack([actual[0] - alarms, hits], axis=-1)
        flagged = hits + alarms
        counts = right, actual, np.stack([actual.sum() - flagged, flagged], axis=-1)
        return cls(*(each if positive else each[..., ::-1] for each in counts))


@dataclass(frozen=True)
class Metric:
    """``reads`` says what ``formula`` takes, for any number of models along leading axes.

    ``"classes"``: a ``Tally``. ``"numbers"`` and ``"labels"``: the ``Rows`` and their predictions.
    ``"ranks"`` and ``"probabilities"``: the ``Rows``, and a score by row and class.
    """

    name: str
    task: Task
    label: str
    formula: Callable[..., Any] = field(default=lambda *_: np.nan, compare=False)
    reads: Literal["classes", "labels", "numbers", "ranks", "probabilities"] = "numbers"
    error_label: str = "error"  #: What ``errors`` is called.
    higher_is_better: bool = True
    percent: bool = False
    always: bool = False  #: Whether it is a row of ``scores`` when another is in force.
    cuts: bool = False  #: Whether uneven classes need another threshold than the usual for it.
    #: In a script: a function of ``sklearn.metrics``, with ``{y}`` and the model's ``{output}``.
    #: Any weights become its last argument.
    code: str = ""
    many_code: str = ""  #: The same for more than two classes, if that differs.
    refuses: Undefined | None = field(default=None, compare=False)
    positive: int = 1  #: The place, among two classes, of the one that it ranks or prices.
    is_gain: bool = False  #: Whether it is a cost that people read with the other sign.
    best: float = 1  #: The score of perfect predictions, if higher is better.
    scorer: Code | None = None  #: The expression of the scikit-learn scorer that it asks, if any.

    @property
    def needs_scores(self) -> bool:
        return self.reads in ("ranks", "probabilities")

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest score."""
        if self.scorer:
            return -np.inf, np.inf
        return -np.inf if self.name in ("r2", "cost") else 0, 1 if self.higher_is_better else np.inf

    def score(self, actual: Rows, output: np.ndarray) -> Any:
        if self.reads == "classes":
            return self.formula(Tally.of(actual, output))
        if self.reads == "ranks":
            return self.formula(actual, output, self.positive)
        return self.formula(actual, output)

    def as_shown(self, score: Any) -> Any:
        """Return the figure that goes with ``label``."""
        return 0 - score if self.is_gain else score

    def errors(self, actual: Rows, output: np.ndarray) -> np.ndarray:
        """Return the error, which curves draw and choices lower."""
        return self.as_error(self.score(actual, output))

    def as_error(self, score: Any) -> Any:
        """Turn a score into an error, or an error into a score."""
        return self.best - score if self.higher_is_better else score


def _accuracy(counts: Tally) -> np.ndarray:
    return counts.right.sum(axis=-1) / counts.actual.sum()


def _balanced_accuracy(counts: Tally) -> np.ndarray:
    present = counts.actual > 0
    return np.mean(counts.right[..., present] / counts.actual[present], axis=-1)


def _f1_macro(counts: Tally) -> np.ndarray:
    either = counts.actual + counts.predicted
    return np.sum(2 * counts.right / np.where(either, either, 1), axis=-1) / np.sum(
        either > 0, axis=-1
    )


def _cost(prices: np.ndarray, tally: Tally) -> np.ndarray:
    missed = tally.actual - tally.right
    return (tally.right @ prices.diagonal() + missed @ prices[[0, 1], [1, 0]]) / tally.actual.sum()


def _each_class(formula: Callable[..., Any], rows: Rows, scores: np.ndarray, positive: int) -> Any:
    """Score the positive one of two classes, or else average each class against the rest."""
    present = np.flatnonzero(rows.class_sizes())
    if len(present) < 2:
        return np.full(scores.shape[:-2], np.nan)
    sought = [positive] if scores.shape[-1] == 2 else present.tolist()
    values = [formula(*_by_rank(rows, each, scores[..., each])) for each in sought]
    return np.where(np.isnan(scores).any(axis=(-2, -1)), np.nan, np.mean(values, axis=0))[()]


def _by_rank(rows: Rows, label: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight of a class's rows and of the others at each score, from the highest."""
    lines = np.nan_to_num(-scores).reshape(-1, len(rows))
    ranks = rankdata(lines, "dense", axis=-1).astype(np.intp) - 1
    cells = 2 * (ranks + len(rows) * np.arange(len(lines))[:, None]) + (rows.y == label)
    counts = np.bincount(cells.ravel(), np.tile(rows.weights, len(lines)), 2 * lines.size)
    return counts[1::2].reshape(scores.shape), counts[::2].reshape(scores.shape)


def _roc_auc(hits: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    above = hits.cumsum(axis=-1) - hits / 2
    return (alarms * above).sum(axis=-1) / (hits.sum(axis=-1) * alarms.sum(axis=-1))


def _average_precision(hits: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    flagged = (hits + alarms).cumsum(axis=-1)
    precision = hits.cumsum(axis=-1) / np.where(flagged, flagged, 1)
    return (hits * precision).sum(axis=-1) / hits.sum(axis=-1)


def _log_loss(rows: Rows, probabilities: np.ndarray) -> np.ndarray:
    given = probabilities[..., np.arange(len(rows)), rows.y]
    return -rows.mean(np.log(given.clip(EPSILON, 1 - EPSILON)))


def _rmse(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(rows.mean((predicted - rows.y) ** 2))


def _r2(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    return 1 - rows.mean((predicted - rows.y) ** 2) / (rows.variance() or np.nan)


def _mae(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    return rows.mean(np.abs(predicted - rows.y))


def _rmsle(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(rows.mean((np.log1p(np.maximum(predicted, 0)) - np.log1p(rows.y)) ** 2))


def _mape(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    return rows.mean(np.abs(predicted - rows.y) / np.maximum(np.abs(rows.y), EPSILON))


def _deviance(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    y, mean = rows.y, np.maximum(predicted, LEAST_COUNT)
    return 2 * rows.mean(xlogy(y, y / mean) - y + mean)


def _class_metric(name: str, label: str, formula: Any, **more: Any) -> Metric:
    return Metric(name, CLASSIFICATION, label, formula, "classes", percent=True, **more)


def _rank_metric(name: str, label: str, formula: Any, **more: Any) -> Metric:
    return Metric(name, CLASSIFICATION, label, partial(_each_class, formula), "ranks", **more)


def _error_metric(name: str, formula: Any, **more: Any) -> Metric:
    short = name.upper()
    return Metric(name, REGRESSION, f"error ({short})", formula, "numbers", short, False, **more)


#: In the order of the rows of ``scores``. A clustering's are not scores of predictions.
METRICS = {
    metric.name: metric
    for metric in (
        _class_metric(
            "accuracy", "accuracy", _accuracy, always=True, code="accuracy_score({y}, {output})"
        ),
        _class_metric(
            "balanced_accuracy",
            "balanced accuracy",
            _balanced_accuracy,
            error_label="error per class",
            always=True,
            cuts=True,
            code="balanced_accuracy_score({y}, {output})",
        ),
        _class_metric(
            "f1_macro",
            "macro F1",
            _f1_macro,
            error_label="1 − F1",
            always=True,
            cuts=True,
            code='f1_score({y}, {output}, average="macro")',
        ),
        _rank_metric(
            "roc_auc",
            "ROC AUC",
            _roc_auc,
            error_label="1 − AUC",
            code="roc_auc_score({y} == {positive}, {output})",
            many_code="roc_auc_score({table}, {output})",
        ),
        _rank_metric(
            "average_precision",
            "average precision",
            _average_precision,
            error_label="1 − AP",
            code="average_precision_score({y} == {positive}, {output})",
            many_code="average_precision_score({table}, {output})",
        ),
        Metric(
            "log_loss",
            CLASSIFICATION,
            "log loss",
            _log_loss,
            "probabilities",
            "log loss",
            higher_is_better=False,
            code="log_loss({y}, {output}, labels=model.classes_)",
        ),
        Metric(
            "r2",
            REGRESSION,
            "R²",
            _r2,
            error_label="1 − R²",
            always=True,
            code="r2_score({y}, {output})",
        ),
        _error_metric("rmse", _rmse, always=True, code="root_mean_squared_error({y}, {output})"),
        _error_metric("mae", _mae, always=True, code="mean_absolute_error({y}, {output})"),
        _error_metric(
            "rmsle",
            _rmsle,
            code="root_mean_squared_log_error({y}, {output}.clip(0))",
            refuses=("below 0", partial(np.greater, 0)),
        ),
        _error_metric(
            "mape",
            _mape,
            percent=True,
            code="mean_absolute_percentage_error({y}, {output})",
            refuses=("0", np.logical_not),
        ),
        Metric(
            "deviance",
            REGRESSION,
            "Poisson deviance",
            _deviance,
            error_label="deviance",
            higher_is_better=False,
            code=f"mean_poisson_deviance({{y}}, {{output}}.clip({LEAST_COUNT}))",
            refuses=("below 0", partial(np.greater, 0)),
        ),
        Metric("inertia", CLUSTERING, "inertia", higher_is_better=False, always=True),
        Metric("silhouette", CLUSTERING, "silhouette", always=True),
    )
}


def cost_metric(costs: Mapping[str, float], positive: int = 1) -> Metric:
    """Return the metric that is the mean cost of a row's outcome."""
    sides, is_gain = (1 - positive, positive), min(costs.values()) < 0
    prices = [[costs.get(OUTCOMES[true][guess], 0) for guess in sides] for true in sides]
    return Metric(
        "cost",
        CLASSIFICATION,
        "gain per row" if is_gain else "cost per row",
        partial(_cost, np.array(prices, dtype=float)),
        "classes",
        "cost",
        higher_is_better=False,
        cuts=True,
        positive=positive,
        is_gain=is_gain,
        code='confusion_matrix({y}, {output}, labels=model.classes_, normalize="all").ravel() @ '
        f"{[*prices[0], *prices[1]]}",
    )


def metrics_of(task: Task) -> list[Metric]:
    """Return the metrics that ``scores`` always has."""
    return [metric for metric in METRICS.values() if metric.task == task and metric.always]


def metric_in_force(task: Task, balanced: bool) -> Metric:
    """Return the metric that drives the header, the curve and each choice, unless one is named."""
    return METRICS["balanced_accuracy" if balanced and task.has_classes else task.default_metric]
