"""Features that give the target away.

Predicting well is no fault, so a feature must also look derived from the target, or the target
from it.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlwidgets.analysis.diagnostics.trial import sampled
from mlwidgets.analysis.diagnostics.wording import share
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.recipe import Recipe
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.headers import subject
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.progress import checkpoint

FEWEST_ROWS = 40
UNEXPLAINED = 0.01  #: The most of the target's variation that a leak leaves.
UNEXPLAINED_NUMBER = 0.004
FEWEST_CUT_ROWS = 100
MANY_OTHERS = 4  #: Beside this many weak features, a perfect one is suspect whatever its shape.


def leak_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if study.task != "clustering" and len(study.problem.train) >= FEWEST_ROWS:
        yield from study.cache.get("leaks", lambda: list(_notes(study)))


def _notes(study: Study) -> Iterator[Note]:
    if len(study.features) < 2:
        return
    problem = sampled(study).problem
    rows = np.random.default_rng(0).permutation(problem.train)  # so that ties have no order
    X, y = problem.X.iloc[rows], problem.y[rows]
    if np.ptp(y) == 0:
        return
    classify = study.task == "classification"
    ranks, suspects = y if classify else rankdata(y), {}
    for name in study.features:
        checkpoint()
        category = name in problem.categories
        x = pd.factorize(X[name])[0] if category else X[name].to_numpy(float, na_value=np.nan)
        if _determines(x, ranks, category, classify):
            suspects[name] = x
    others = [name for name in study.features if name not in suspects]
    if not suspects:
        return

    rest = _explained_by(problem, others) if others else np.nan
    if classify:
        towering = len(suspects) == 1 and len(others) >= MANY_OTHERS and rest < 0.6
        leaks = [n for n, x in suspects.items() if towering or _recodes(x, y) or _is_cut(x, y)]
    else:
        leaks = [n for n, x in suspects.items() if rest > 0.2 or _is_copy(x, y)]
    kept = [name for name in study.features if name not in leaks]
    if not leaks or not kept:
        return
    tree = (DecisionTreeClassifier if classify else DecisionTreeRegressor)()
    y, predicted = _cross_validated(problem, tree, leaks[:1])
    about, one = "about " * (len(rows) < len(study.problem.train)), len(leaks) == 1
    score = (
        f"accuracy of {about}{share(np.mean(predicted == y))}"
        if classify
        else f"R² of {about}{1 - np.mean((predicted - y) ** 2) / y.var():.3f}"
    )
    named = f"{subject(leaks[0])} seems" if one else f"{listed(leaks, 3)} seem"
    text = (
        f"{named} to give {literal(study.table.target)} away: "
        f"{'it' if one else 'the first'} alone reaches a cross-validated {score}."
    )
    fix = Fix(f"Leave {'it' if one else 'them'} out", {"features": kept})
    yield Note("leak", text, leaks[0], fix, warning=True)


def _determines(x: np.ndarray, y: np.ndarray, category: bool, classify: bool) -> bool:
    """Whether, sorted by ``x``, each row's target is told by the row before it."""
    order = np.argsort(x, kind="stable")
    x, steps = x[order], np.diff(y[order])
    tied = (x[1:] == x[:-1]) | np.isnan(x[:-1])
    coarse = category or tied.mean() > 0.8
    if coarse:
        if tied.mean() < 0.5:
            return False
        steps = steps[tied]
    if not classify:
        return bool(np.mean(steps**2) / 2 <= UNEXPLAINED_NUMBER * y.var())
    shares = np.bincount(y) / len(y)
    borders = 0 if coarse else np.count_nonzero(shares) - 1
    by_chance = (1 - shares @ shares) * len(steps)
    enough = by_chance >= 5 * max(borders, 3)
    return bool(enough and np.count_nonzero(steps) - borders <= 2 * UNEXPLAINED * by_chance)


def _recodes(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether ``x`` is a category, is missing for a class, or is all but constant in each."""
    if x.dtype.kind == "i":  # the codes of a category
        return True
    by_class = pd.Series(x).groupby(y)
    return bool((by_class.count() == 0).any() or by_class.var().mean() < 0.001 * np.nanvar(x))


def _is_cut(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether classes meet cleanly amid crowded values, as when ``x`` was cut to make them.

    Natural classes overlap where they meet, or meet where rows are sparse.
    """
    order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    x, borders = x[order], np.flatnonzero(np.diff(y[order]))
    reach = max(8, len(x) // 40)
    widths = x[2 * reach :] - x[: -2 * reach]
    if len(x) < FEWEST_CUT_ROWS or not 0 < len(borders) < len(np.unique(y)) + len(x) // 300:
        return False
    at_borders = widths[np.clip(borders - reach, 0, len(widths) - 1)]
    spacing = np.mean(np.sort(np.diff(np.unique(x)))[: len(x) * 9 // 10])
    touching = np.mean(np.diff(x)[borders]) <= (2 + 8 / len(borders) ** 2) * spacing
    return bool(touching and np.mean(at_borders) <= 2 * np.median(widths))


def _is_copy(x: np.ndarray, y: np.ndarray) -> bool:
    return bool(np.nanmean((x - y) ** 2) <= UNEXPLAINED_NUMBER * y.var())


def _explained_by(problem: Problem, names: list[Hashable]) -> float:
    """The share of the baseline's loss that a linear model of these features removes."""
    classify = problem.task == "classification"
    y, predicted = _cross_validated(problem, RidgeClassifier() if classify else Ridge(), names)
    if classify:
        return float(1 - np.mean(predicted != y) / (1 - np.bincount(y).max() / len(y)))
    return float(1 - np.mean((predicted - y) ** 2) / y.var())


def _cross_validated(
    problem: Problem, estimator: Any, names: list[Hashable]
) -> tuple[np.ndarray, np.ndarray]:
    recipe = Recipe(EstimatorAlgorithm(estimator), {})
    problem = replace(
        problem.narrowed(names), scale="standard", share=1, logarithm=None, calibration=None
    )
    folds = [recipe.on_fold(problem, fold) for fold in range(len(problem.folds))]
    rows = np.concatenate([fold.rows for fold in folds])
    return problem.y[rows], np.concatenate([fold.predicted for fold in folds])
