"""Conformal intervals for any regressor, from its out-of-fold errors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import joined
from mlwidgets.runtime.cache import cached

LEVEL = 0.9  #: The share of new rows that an interval is meant to hold.
MOST_KNOTS = 20
FEWEST_ERRORS = 9  #: With fewer, even the largest is beaten more than one time in ten.
LEAST_SIZE = 0.05  #: Of the mean error, so that a lucky stretch does not close the interval.


def interval(fit: Fit, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the 90% interval around each prediction, in the target's units."""
    return interval_ends(np.asarray(predicted, dtype=float), **calibration(fit))


def interval_ends(
    predicted: np.ndarray, knots: list, sizes: list, below: float, above: float, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends that lie so many error sizes below and above each prediction."""
    size = _error_size(predicted, knots, sizes)
    low = np.maximum(predicted + below * size, np.minimum(floor, predicted))
    return low, predicted + above * size


def _error_size(predicted: np.ndarray, knots: list, sizes: list) -> np.ndarray:
    """Interpolate the mean error. Past either end, errors that were growing keep growing."""
    size = np.interp(predicted, knots, sizes)
    for end, inner in ((0, len(knots) // 2), (-1, (len(knots) - 1) // 2)):
        if run := knots[end] - knots[inner]:
            beyond = np.maximum((predicted - knots[end]) / run, 0)
            size = size + beyond * max(sizes[end] - sizes[inner], 0)
    return size


def _mean_errors(
    predicted: np.ndarray, errors: np.ndarray, weights: np.ndarray
) -> tuple[list, list]:
    """Return places along the predictions, and the mean size of the errors at each."""
    count = int(np.clip(round(np.sqrt(len(errors)) / 5), 1, MOST_KNOTS))
    edges = np.quantile(predicted, np.arange(1, count) / count)
    bins = np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]
    rows = np.bincount(bins, weights)
    knots, sizes = (np.bincount(bins, weights * each) / rows for each in (predicted, abs(errors)))
    least = LEAST_SIZE * abs(errors).mean() or 1.0
    return knots.tolist(), np.maximum(sizes, least).tolist()


def _quantiles(values: np.ndarray, weights: np.ndarray, levels: list[float]) -> np.ndarray:
    """Return weighted quantiles at (n + 1) × p, which is where a new row's rank is expected."""
    order, mean = np.argsort(values), weights.mean()
    ranks = weights[order].cumsum() + (mean - weights[order]) / 2
    return np.interp(levels, ranks / (weights.sum() + mean), values[order])


def coverage(fit: Fit) -> float | None:
    """Return the share of the test rows that lie in their intervals; None if there are none."""
    if not len((test := fit.tested.test).rows):
        return None
    actual, (low, high) = fit.study.problem.rows[test.rows], interval(fit, test.predicted)
    return float(actual.mean((low <= actual.y) & (actual.y <= high)))


def is_reliable(fit: Fit) -> bool:
    return len(fit.study.problem.train) >= FEWEST_ERRORS


@cached
def calibration(fit: Fit) -> dict[str, Any]:
    """Return the arguments of ``interval_ends``."""
    problem, held = fit.study.problem, joined(fit.folds)
    held = held[problem.rows[held.rows].weights > 0]
    errors, weights = problem.y[held.rows] - held.predicted, problem.rows[held.rows].weights
    knots, sizes = _mean_errors(held.predicted, errors, weights)
    scaled = errors / _error_size(held.predicted, knots, sizes)
    below, above = _quantiles(scaled, weights, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    if len(errors) <= 2 * FEWEST_ERRORS:  # too few to place each end by itself
        [above] = _quantiles(abs(scaled), weights, [LEVEL])
        below = -above
    floor = 0.0 if problem.y[problem.train].min() >= 0 else -np.inf
    reach = {"below": min(float(below), 0), "above": max(float(above), 0)}
    return {"knots": knots, "sizes": sizes, **reach, "floor": floor}
