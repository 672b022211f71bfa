"""What each feature adds in a linear model, read from its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.core.fit import Fit
from mlwidgets.models.linear.weights import LinearFit

PATH_POINTS = 32


@dataclass(frozen=True, eq=False)
class Additive:
    """Sums of terms, one for each class where there are more than two."""

    sums: list[LinearFit]
    link: Callable[[np.ndarray], np.ndarray] | None  #: From the sums to the model's output.

    def shares(self, terms: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's base and its features' shares, of the output in its one of ``columns``."""
        parts = np.stack([each.shares(terms) for each in self.sums], axis=2)
        start, rows = np.array([each.base for each in self.sums]), np.arange(len(terms))
        columns = columns if len(self.sums) > 1 else np.zeros_like(columns)
        if self.link is None:
            return start[columns], parts[rows, :, columns]
        way = parts.sum(axis=1)
        base = self.link(start)[columns]
        change = self.link(start + way)[rows, columns] - base
        if len(self.sums) == 1:  # Each keeps its share of the whole change.
            near = abs(way[:, 0]) < 1e-6
            slope = (self.link(start + 1e-6) - self.link(start - 1e-6)) / 2e-6
            slope = np.where(near, slope, change / np.where(near, 1, way[:, 0]))
            return base, parts[:, :, 0] * slope[:, None]
        # Each class's sum counts by the probability's mean slope on the way from the average row.
        path = self.link(
            start + np.multiply.outer((np.arange(PATH_POINTS) + 0.5) / PATH_POINTS, way)
        )
        own = np.arange(len(start)) == columns[:, None]
        slopes = (path[:, rows, columns, None] * (own - path)).mean(axis=0)
        shares = np.einsum("rfc,rc->rf", parts, slopes)
        sizes = abs(shares).sum(axis=1)
        left = (change - shares.sum(axis=1)) / np.where(sizes > 0, sizes, 1)
        return base, shares + abs(shares) * left[:, None]


def additive(fit: Fit) -> Additive | None:
    """None unless the model's output follows from weighted sums of the columns."""
    problem = fit.study.problem
    if problem.task.has_amounts:
        if (model := linear(fit)) is None:
            return None
        if model.log_link:
            return None if problem.logarithm else Additive([model], np.exp)
        return Additive([model], problem.logarithm[1] if problem.logarithm else None)
    found, classes = linear_scores(fit), len(problem.classes)
    if found is None or len(sums := list(found.by_class.values())) != (
        classes if classes > 2 else 1
    ):
        return None
    if fit.scoring != "predict_proba":
        return Additive(sums, None)
    if not found.log_odds:
        return None
    return Additive(sums, expit if classes == 2 else lambda sums: softmax(sums, axis=-1))
