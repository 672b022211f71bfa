"""The model behind a row's held-out prediction."""

from dataclasses import replace

from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached


def fit_without(fit: Fit, row: int | None) -> Fit:
    """Return the fit of the fold that held ``row`` back, or ``fit`` itself if none did."""
    if row is None or (fold := _fold_of(fit.study, row)) is None:
        return fit
    return Fit(_fold_study(fit.study, fold), fit.algorithm, fit.values, fit.recipe.threshold)


@cached
def _fold_of(study: Study, row: int) -> int | None:
    return next((fold for fold, (_, rows) in enumerate(study.problem.folds) if row in rows), None)


@cached
def _fold_study(study: Study, fold: int) -> Study:
    problem = study.problem
    train, test = problem.folds[fold][0], problem.test[:0]
    return replace(study, problem=replace(problem, train=train, test=test))
