"""The factor by which a model of the logarithm comes to predict the mean, and to keep totals.

It is the ratio of the actual total to the predicted one, over the rows that the folds hold back.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from mlwidgets.core.predictions import Predictions
from mlwidgets.models.metric import LEAST_COUNT
from mlwidgets.models.problem import Problem


def smearing_factor(problem: Problem, folds: Sequence[Predictions]) -> float:
    """Return the factor for the folds' plain predictions."""
    return _factor(*np.sum([smearing_sums(problem, [fold])[0, :2] for fold in folds], axis=0))


def smearing_sums(problem: Problem, swept: Iterable[Predictions]) -> np.ndarray:
    """Return, for each of one fold's predictions, the sums that ``smeared_errors`` needs."""
    sums, rows, largest = [], None, problem.y[problem.train].max()
    for each in swept:
        rows = rows or problem.rows[each.rows]
        predicted, residuals = each.predicted, rows.y - each.predicted
        typical = np.minimum(predicted, largest)  # One wild prediction must not lower all others.
        if problem.logarithm and rows.time is not None:  # Nor is a drift in time any part of it.
            func, inverse_func = problem.logarithm
            drift = rows.mean(func(rows.y) - func(typical))
            typical = np.maximum(inverse_func(func(typical) + drift), 0)
        totals = rows.total * rows.mean(), rows.total * rows.mean(typical)
        products = residuals**2, residuals * predicted, predicted**2
        if problem.metric.name == "deviance":
            deviance = np.full(len(rows), each.error(problem))
            products = deviance, rows.y * (predicted > LEAST_COUNT), predicted
        sums.append([*totals, *map(rows.mean, products), rows.variance() or np.nan])
    return np.array(sums)


def smeared_errors(problem: Problem, sums: np.ndarray) -> np.ndarray:
    """Return the error by fold and value, with each value's predictions times its own factor."""
    actual, predicted, squares, products, sizes, variance = np.moveaxis(sums, -1, 0)
    excess = np.array(list(map(_factor, actual.sum(axis=0), predicted.sum(axis=0)))) - 1
    if problem.metric.name == "deviance":
        return squares - 2 * np.log1p(excess) * products + 2 * excess * sizes
    squares = np.maximum(squares - 2 * excess * products + excess**2 * sizes, 0)
    if problem.metric.name == "r2":
        return squares / variance
    return squares if problem.metric.name == "neg_mean_squared_error" else np.sqrt(squares)


def _factor(actual: float, predicted: float) -> float:
    return float(f"{actual / predicted:.5g}") if actual > 0 and predicted > 0 else 1.0
