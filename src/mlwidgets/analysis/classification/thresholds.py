"""What each decision threshold does to a two-class model, on out-of-fold training rows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from sklearn import metrics

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.recipe import Recipe
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

SCORED_ROWS = 10_000  #: In each fold.
USUAL_THRESHOLDS = {"predict_proba": 0.5, "decision_function": 0.0}


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Point ``i`` flags the rows at the ``i`` highest scores as the second class; 0 flags none."""

    method: str  #: The estimator's method that gave the scores.
    scores: np.ndarray  #: Distinct, falling.
    hits: np.ndarray  #: True positives, at each point.
    false_alarms: np.ndarray
    precision: np.ndarray
    auc: float
    average_precision: float
    sampled: bool

    @property
    def rows(self) -> int:
        return int(self.hits[-1] + self.false_alarms[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @cached_property
    def accuracy(self) -> np.ndarray:
        return (self.hits + self.false_alarms[-1] - self.false_alarms) / self.rows

    def point(self, threshold: float | None) -> int:
        """A threshold flags scores that reach it. Without one, a tie goes to the first class."""
        if threshold is None:
            return int(np.count_nonzero(self.scores > USUAL_THRESHOLDS[self.method]))
        return int(np.count_nonzero(self.scores >= threshold))

    def threshold(self, point: int) -> float:
        """A short number that gives this point, or the nearest that a probability can."""
        outer = (1, 0) if self.method == "predict_proba" else self.scores[[0, -1]] + (1, -1)
        high, low = np.r_[outer[0], self.scores, outer[1]][point : point + 2].tolist()
        middle = (low + high) / 2
        rounded = (round(middle, decimals) for decimals in range(1, 16))
        return next((value + 0.0 for value in rounded if low < value < high), high)


def score_method(fit: Fit) -> str | None:
    """The method whose scores a threshold cuts, if there are two classes and there is one."""
    problem = fit.study.problem
    if len(problem.classes) != 2:
        return None
    estimator = fit.algorithm.estimator(problem, fit.fixed)
    return next((name for name in USUAL_THRESHOLDS if hasattr(estimator, name)), None)


def tradeoff(fit: Fit) -> Tradeoff | None:
    """It is shared by fits that differ only in their threshold. None if there is no curve."""
    method = score_method(fit)
    return _tradeoff(replace(fit, given=fit.values, threshold=None), method) if method else None


@cached
def _tradeoff(fit: Fit, method: str) -> Tradeoff | None:
    problem, found = fit.study.problem, fit.on_folds(partial(_fold_scores, fit.recipe, method))
    rows, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    truth = problem.y[rows]
    if not 0 < (positives := truth.sum()) < len(rows):
        return None
    false_alarm_rate, recall, cuts = metrics.roc_curve(truth, scores, drop_intermediate=False)
    return Tradeoff(
        method,
        cuts[1:],
        np.rint(recall * positives).astype(int),
        np.rint(false_alarm_rate * (len(rows) - positives)).astype(int),
        metrics.precision_recall_curve(truth, scores)[0][::-1],
        float(metrics.auc(false_alarm_rate, recall)),
        float(metrics.average_precision_score(truth, scores)),
        fit.study.is_preview or len(rows) < sum(len(check) for _, check in problem.folds),
    )


def _fold_scores(
    recipe: Recipe, method: str, problem: Problem, fold: int
) -> tuple[np.ndarray, np.ndarray]:
    fitted, check = problem.folds[fold]
    if np.ptp(problem.y[fitted]) == 0:  # a fold that saw one class cannot rank
        return check[:0], np.empty(0)
    found = recipe.on_fold(problem, fold, method, SCORED_ROWS)
    known = np.isfinite(found.predicted)
    return found.rows[known], found.predicted[known]
