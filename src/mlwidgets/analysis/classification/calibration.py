"""Whether a two-class model's probabilities come true, on out-of-fold training rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from mlwidgets.core.fit import Fit
from mlwidgets.runtime.cache import cached

BINS, ROWS_PER_BIN = 10, 30
POOR = 0.05  #: How far the gap must exceed chance's.


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rows in bins of about equal size, by their probability of the positive class."""

    predicted: np.ndarray  #: The mean probability.
    observed: np.ndarray  #: The share that are of that class.
    rows: np.ndarray
    weights: np.ndarray  #: Their total.
    effective: np.ndarray  #: How many rows of equal weight would tell as much (Kish).

    @property
    def gap(self) -> float:
        """The mean distance between the two: the expected calibration error."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.weights))

    @property
    def by_chance(self) -> float:
        """About the gap that true probabilities would show on so many rows."""
        spread = np.sqrt(self.predicted * (1 - self.predicted) / self.effective)
        return float(np.average(spread, weights=self.weights))

    @property
    def interval(self) -> np.ndarray:
        """The ends of a 95% Jeffreys interval for each observed share."""
        hits = self.observed * self.effective
        return betaincinv(hits + 0.5, self.effective - hits + 0.5, [[0.025], [0.975]])

    @property
    def is_poor(self) -> bool:
        return self.gap > self.by_chance + max(POOR, self.by_chance)


def has_probabilities(fit: Fit) -> bool:
    return len(fit.study.problem.classes) == 2 and fit.scoring == "predict_proba"


@cached
def calibration(fit: Fit) -> Calibration | None:
    held = fit.probabilities("cv") if has_probabilities(fit) else None
    if held is None or held.scores is None:
        return None
    actual = fit.study.problem.rows[held.rows]
    known = np.isfinite(held.positive_scores) & (actual.weights > 0)
    chances, weights = held.positive_scores[known], actual.weights[known]
    truth = actual.y[known] == held.positive
    if not len(chances):
        return None
    bins = int(np.clip(len(chances) // ROWS_PER_BIN, 2, BINS))
    edges = np.quantile(chances, np.linspace(0, 1, bins + 1))
    place = np.unique(np.searchsorted(edges[1:-1], chances), return_inverse=True)[1]
    totals = np.bincount(place, weights)
    predicted, observed, typical = (
        np.bincount(place, weights * each) / totals for each in (chances, truth, weights)
    )
    return Calibration(predicted, observed, np.bincount(place), totals, totals / typical)
