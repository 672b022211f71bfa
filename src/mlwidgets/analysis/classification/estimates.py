"""A classifier's folds at every value of the curve, from the work that its fast sweep shares."""

from dataclasses import replace
from functools import partial

import numpy as np

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions
from mlwidgets.core.recipe import Recipe
from mlwidgets.models.problem import NeedsScoresError, Problem

MOST_CELLS = 6_000_000  #: Probabilities, over all values, rows and classes.


def estimated(fit: Fit, name: str) -> Fit:
    """With no fit for each fold, where the sweep can spare it. Its folds may differ slightly."""
    problem, grid, value = fit.study.problem, fit.params[name].grid(), fit.values[name]
    cells = len(grid) * len(problem.train) * len(problem.classes)
    plain = fit.scoring == "predict_proba" and not (problem.calibration or fit.has_own_threshold)
    if not (plain and 0 < cells <= MOST_CELLS and value in grid):
        return fit
    work = partial(_fold, Recipe(fit.algorithm, fit.values), name, grid)
    folds = fit.cache.get(("estimates", fit.curve_key(name)), lambda: fit.on_folds(work))
    if not all(folds):
        return fit
    return replace(fit, estimate=tuple(fold[grid.index(value)] for fold in folds))


def _fold(
    recipe: Recipe, name: str, grid: list[object], problem: Problem, fold: int
) -> list[Predictions]:
    kept: list[Predictions] = []
    seen = problem.keeping(kept, lambda rows, odds: Predictions(rows, odds.argmax(1), odds.copy()))
    try:
        found = recipe.algorithm.sweep_fold(seen, fold, recipe.values, name, grid)
    except NeedsScoresError:
        return []
    complete = found is not None and len(kept) >= len(grid) and np.isfinite(found).all()
    return [kept[int(place)] for place in found] if found is not None and complete else []
