"""Quick cross-validation of other settings, on a sample of the training rows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.curve import sweep
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.predictions import mean_error
from mlwidgets.analysis.recipe import Recipe
from mlwidgets.analysis.study import Study
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

SAMPLED_ROWS = 1_500
SAMPLED_CELLS = 100_000
FEWEST_SAMPLED_ROWS = 400
SLOW_VALUES = 4  #: Tried of a parameter that costs a fit per value.


@dataclass(frozen=True)
class Outcome:
    error: float
    sampled: bool
    value: Any = None  #: Of the parameter that was varied.


@cached
def sampled(study: Study, *changes: tuple[str, Any]) -> Study:
    """A sample of the training rows, under other options. The test rows stay held out."""
    if changes:
        study = study.changed(dict(changes))
    most = np.clip(SAMPLED_CELLS // len(study.features), FEWEST_SAMPLED_ROWS, SAMPLED_ROWS)
    return study.sampled(int(most))


def trial(fit: Fit, **changes: Any) -> Outcome:
    """The error under other options, wherever the main slider stands.

    The swept parameter is at its best if the algorithm tunes it, and otherwise at its default.
    """
    name = fit.algorithm.swept

    def compute() -> Outcome:
        problem = sampled(fit.study, *changes.items()).problem
        if name is None:
            folds = fit.executor.all(
                Recipe(fit.algorithm, fit.values).on_fold, problem, range(len(problem.folds))
            )
            error = mean_error(problem, folds)
            return Outcome(float(error), len(problem.train) < len(fit.study.problem.train))
        param = replace(fit, study=sampled(fit.study, *changes.items())).params[name]
        return _best(fit, problem, name, param.grid() if fit.algorithm.tuned else [param.default])

    return fit.cache.get(_key(fit, str(name), *changes.items()), compute)


def best_value(fit: Fit, name: str) -> Outcome:
    """The best value of one parameter, from its whole curve where that is cheap."""
    if _has_fast_sweep(fit.algorithm) and name == fit.algorithm.swept:
        curve = fit.curve(name=name)
        if curve.best is None:
            return Outcome(np.nan, False)
        return Outcome(curve.columns["error"][curve.best], False, curve.values[curve.best])
    grid = fit.params[name].grid()
    places = np.unique(((np.arange(SLOW_VALUES) + 0.5) * len(grid) / SLOW_VALUES).astype(int))
    few = grid[:SLOW_VALUES] if name == "degree" else [grid[place] for place in places]
    return fit.cache.get(
        _key(fit, name, "best"), lambda: _best(fit, sampled(fit.study).problem, name, few)
    )


def _has_fast_sweep(algorithm: Algorithm) -> bool:
    own = type(algorithm).sweep_fold
    return own not in (Algorithm.sweep_fold, EstimatorAlgorithm.sweep_fold)


def _key(fit: Fit, name: str, *more: Hashable) -> Hashable:
    return "trial", replace(fit, given=fit.values, given_threshold=None).curve_key(name), more


def _best(fit: Fit, problem: Problem, name: str, grid: list[Any]) -> Outcome:
    curve = sweep(
        problem, Recipe(fit.algorithm, fit.values), name, grid, fit.executor, strict=False
    )
    is_sample = len(problem.train) < len(fit.study.problem.train)
    if curve.best is None:
        return Outcome(np.nan, is_sample)
    return Outcome(float(curve.columns["error"][curve.best]), is_sample, grid[curve.best])
