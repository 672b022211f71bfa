"""What each decision threshold does to a two-class model, on out-of-fold training rows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mlwidgets.analysis.export.printing import fingerprint
from mlwidgets.analysis.fit import QUICK_CELLS, Fit
from mlwidgets.analysis.recipe import Recipe
from mlwidgets.models.problem import Problem

SCORED_ROWS = 10_000  #: In each fold.
USUAL_THRESHOLDS = {"predict_proba": 0.5, "decision_function": 0.0}


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Point ``i`` flags the rows at the ``i`` highest scores as the second class; 0 flags none."""

    method: str  #: The estimator's method that gave the scores.
    scores: np.ndarray  #: Distinct, falling.
    hits: np.ndarray  #: True positives, at each point.
    false_alarms: np.ndarray
    sampled: bool

    @property
    def rows(self) -> int:
        return int(self.hits[-1] + self.false_alarms[-1])

    @property
    def has_both_classes(self) -> bool:
        return bool(self.hits[-1] and self.false_alarms[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @cached_property
    def precision(self) -> np.ndarray:
        """As in scikit-learn, it is 1 where nothing is flagged."""
        return np.r_[1, self.hits[1:] / (self.hits + self.false_alarms)[1:]]

    @cached_property
    def accuracy(self) -> np.ndarray:
        return (self.hits + self.false_alarms[-1] - self.false_alarms) / self.rows

    @cached_property
    def auc(self) -> float:
        return float(np.diff(self.false_alarm_rate) @ (self.recall[1:] + self.recall[:-1]) / 2)

    @cached_property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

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
    if (method := score_method(fit)) is None:
        return None
    problem, recipe = fit.study.problem, replace(fit.recipe, threshold=None)

    def compute() -> Tradeoff:
        quick = len(problem.train) * problem.X.shape[1] < QUICK_CELLS
        work, folds = partial(_fold_scores, recipe, method), range(len(problem.folds))
        found = fit.runner.all(work, problem, folds, quick=quick)
        rows, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        distinct, level = np.unique(-scores, return_inverse=True)
        false_alarms, hits = (
            np.r_[0, np.bincount(level[problem.y[rows] == label], minlength=len(distinct)).cumsum()]
            for label in (0, 1)
        )
        sampled = len(rows) < sum(len(check) for _, check in problem.folds)
        return Tradeoff(method, -distinct, hits, false_alarms, sampled or fit.study.is_preview)

    key = ("tradeoff", fit.algorithm, fingerprint(dict(recipe.values)))
    found = fit.study.memo.get(key, compute)
    return found if found.has_both_classes else None


def _fold_scores(
    recipe: Recipe, method: str, problem: Problem, fold: int
) -> tuple[np.ndarray, np.ndarray]:
    most = recipe.algorithm.scored_rows(problem)
    if most is None and len(problem.folds[fold][1]) > SCORED_ROWS:
        most = SCORED_ROWS
    encoded = problem.encoded(recipe.algorithm.encoding(problem, recipe.values), fold, most)
    y, rows = problem.y[encoded.fit_rows], encoded.check_rows
    if np.ptp(y) == 0:  # a fold that saw one class cannot rank
        return rows[:0], np.empty(0)
    estimator = recipe.estimator(problem).fit(encoded.X_fit, problem.classes[y])
    scores = np.reshape(getattr(estimator, method)(encoded.X_check), (len(rows), -1))[:, -1]
    known = np.isfinite(scores)
    return rows[known], scores[known].astype(float)
