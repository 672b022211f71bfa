"""What each decision threshold does to a two-class model, on out-of-fold training rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn import metrics

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS, joined
from mlwidgets.core.recipe import Recipe
from mlwidgets.models.metric import Metric, Tally

SCORED_ROWS = 10_000  #: In each fold.


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Point ``i`` flags the rows at the ``i`` highest scores as positive; 0 flags none."""

    method: str  #: The estimator's method that gave the scores.
    scores: np.ndarray  #: Distinct, falling.
    hits: np.ndarray  #: True positives at each point, counted by their weights.
    false_alarms: np.ndarray
    precision: np.ndarray
    auc: float
    average_precision: float
    sampled: bool
    positive: int  #: As in ``Problem``.

    @property
    def rows(self) -> int:
        return round(self._total)

    @property
    def _total(self) -> float:
        return float(self.hits[-1] + self.false_alarms[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @cached_property
    def accuracy(self) -> np.ndarray:
        return (self.hits + self.false_alarms[-1] - self.false_alarms) / self._total

    @cached_property
    def flagged(self) -> np.ndarray:
        """The share of all rows, at each point."""
        return (self.hits + self.false_alarms) / self._total

    @property
    def span(self) -> tuple[float, float]:
        """The thresholds that are worth choosing from."""
        if self.method == "predict_proba":
            return 0.0, min(float(np.ceil(self.scores[0] * 20 + 0.01) / 20), 1.0)
        return float(self.scores[-1]), float(self.scores[0])

    def points(self, thresholds: np.ndarray) -> np.ndarray:
        return np.searchsorted(-self.scores, -thresholds, side="right")

    def measured(self, metric: Metric) -> np.ndarray:
        """Return a metric of classes, at each point."""
        sizes = np.array([self.false_alarms[-1], self.hits[-1]])
        return metric.formula(Tally.flagging(self.hits, self.false_alarms, sizes, self.positive))

    def point(self, threshold: float | None) -> int:
        """Return the point for a threshold. Without one, a tie goes to the first class."""
        cut = USUAL_THRESHOLDS[self.method] if threshold is None else threshold
        is_strict = threshold is None and self.positive
        return int(np.count_nonzero(self.scores > cut if is_strict else self.scores >= cut))

    def top(self, point: int, n_rows: int) -> int:
        """Return how many of so many rows a point flags, in figures as round as it allows."""
        count, slack = self.flagged[point] * n_rows, max(n_rows / self.rows, 1) / 2
        rounded = (int(round(count, -digits)) for digits in range(len(str(n_rows)), -1, -1))
        return next(value for value in rounded if abs(value - count) <= slack)

    def threshold(self, point: int) -> float:
        """Return a short number that gives this point, or the nearest that a probability can."""
        outer = (1, 0) if self.method == "predict_proba" else self.scores[[0, -1]] + (1, -1)
        high, low = np.r_[outer[0], self.scores, outer[1]][point : point + 2].tolist()
        middle = (low + high) / 2
        rounded = (round(middle, decimals) for decimals in range(1, 16))
        return next((value + 0.0 for value in rounded if low < value < high), high)


def score_method(fit: Fit) -> str | None:
    """Return the name of the method whose scores a threshold cuts, if two classes have one."""
    return fit.scoring if len(fit.study.problem.classes) == 2 else None


def can_be_scored(fit: Fit, metric: Metric) -> bool:
    if metric.reads == "probabilities":
        return fit.scoring == "predict_proba"
    return not metric.needs_scores or fit.scoring is not None


def check_scores(fit: Fit) -> None:
    if not can_be_scored(fit, metric := fit.study.problem.metric):
        fix = 'Set calibrate="sigmoid", or choose' if fit.scoring else "Choose"
        raise ValueError(
            f"{metric.name} needs probabilities, and {fit.algorithm.title} gives none. "
            f"{fix} another metric or model."
        )


def tradeoff(fit: Fit) -> Tradeoff | None:
    """Return the trade-off curve, if any. Fits that differ only in threshold share it."""
    if (method := score_method(fit)) is None:
        return None
    key = "tradeoff", fit.study.key, Recipe(fit.algorithm, fit.values).key
    return fit.cache.get(key, lambda: _tradeoff(fit, method))


def _tradeoff(fit: Fit, method: str) -> Tradeoff | None:
    problem = fit.study.problem
    # A fold that saw one class cannot rank.
    folds = [
        fold[problem.sample(np.arange(len(fold.rows)), SCORED_ROWS)]
        for fold, (fitted, _) in zip(fit.folds, problem.folds, strict=True)
        if np.ptp(problem.y[fitted])
    ]
    if not folds or (scored := joined(folds)).scores is None:
        return None
    known = np.isfinite(scored.positive_scores)
    rows, scores = scored.rows[known], scored.positive_scores[known]
    truth, counts = problem.y[rows] == problem.positive, problem.rows[rows].counts
    if not (sizes := np.bincount(truth, counts, 2)).all():
        return None
    cuts, places = np.unique(-scores[counts > 0], return_inverse=True)
    false_alarms, hits = (
        np.r_[0, np.bincount(places, (counts * (truth == label))[counts > 0]).cumsum()]
        for label in (0, 1)
    )
    precision = np.r_[1, hits[1:] / (hits + false_alarms)[1:]]
    return Tradeoff(
        method,
        -cuts,
        hits,
        false_alarms,
        precision,
        float(metrics.auc(false_alarms, hits) / sizes.prod()),
        float(np.diff(hits) @ precision[1:] / sizes[1]),
        fit.study.is_preview or len(rows) < sum(len(check) for _, check in problem.folds),
        problem.positive,
    )
