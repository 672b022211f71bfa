"""Partial dependence: the mean prediction, when every row is given one value of a feature."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.probe import SAMPLED_ROWS, ranges
from mlwidgets.analysis.reasons.explanation import explain
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.date import blurred_period
from mlwidgets.runtime.cache import cached

LEADING_FEATURES = 6
RANKING_ROWS, AVERAGED_ROWS = 24, 100
PLACES, MOST_LEVELS = 24, 7


@dataclass(frozen=True, eq=False)
class Dependence:
    name: Hashable
    grid: np.ndarray  #: Numbers, or levels.
    means: np.ndarray  #: By place on the grid, and by class.
    quantity: str  #: As in ``Outputs``.
    averaged: bool  #: Whether it leaves out a date's quick cycles.


@cached
def leading_effects(fit: Fit) -> list[Dependence]:
    """Return the partial dependence of the features that add most to predictions, in order."""
    problem = fit.study.final
    shares = explain(fit, problem.X.iloc[problem.representative(problem.train, RANKING_ROWS)])
    order = np.argsort(-abs(shares.to_numpy()[:, :-1]).mean(axis=0), kind="stable")
    return [dependence(fit, fit.study.features[place]) for place in order[:LEADING_FEATURES]]


def dependence(fit: Fit, name: Hashable) -> Dependence:
    problem, grid = fit.study.final, _grid(fit.study, name)
    rows = problem.representative(problem.train, AVERAGED_ROWS)
    X = problem.X.iloc[np.tile(rows, len(grid))].reset_index(drop=True)
    values, column = np.repeat(grid, len(rows)), problem.columns[name]
    period = blurred_period(column, np.ptp(grid), len(grid)) if column.cycles else 0
    if period:  # Each row keeps its hour and weekday, or these would show as slow waves.
        own = X[name].to_numpy(dtype=float)
        values = np.where(np.isnan(own), values, own + np.rint((values - own) / period) * period)
    X[name] = pd.Series(values, dtype=grid.dtype)
    output = outputs(fit, X)
    means = output.values.reshape(len(grid), len(rows), -1).mean(axis=1)
    return Dependence(name, grid, means, output.quantity, bool(period))


def _grid(study: Study, name: Hashable) -> np.ndarray:
    """Return the commonest levels, or values that training rows hold, short of the extremes."""
    problem = study.final
    if levels := ranges(study)[name].levels:
        return np.array(
            levels[: None if problem.columns[name].order else MOST_LEVELS], dtype=object
        )
    values = problem.X[name].to_numpy(dtype=float)[problem.sample(problem.train, SAMPLED_ROWS)]
    values = values[~np.isnan(values)]
    if len(distinct := np.unique(values)) <= PLACES:
        return distinct if len(distinct) else np.zeros(1)
    return np.unique(np.quantile(values, np.linspace(0.02, 0.98, PLACES), method="nearest"))
