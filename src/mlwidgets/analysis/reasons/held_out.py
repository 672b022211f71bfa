"""The model behind a row's held-out prediction."""

from dataclasses import replace

from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached


def fit_without(fit: Fit, row: int | None) -> Fit:
    """Return the fit that held ``row`` back, of a fold or before a refit; else ``fit`` itself."""
    fold = None if row is None else _fold_of(fit.study, row)
    if fold is None and not (fit.is_refitted and row in fit.study.problem.test):
        return fit
    return Fit(_fold_study(fit.study, fold), fit.algorithm, fit.values, fit.recipe.threshold)


@cached
def _fold_of(study: Study, row: int) -> int | None:
    return next((fold for fold, (_, rows) in enumerate(study.problem.folds) if row in rows), None)


@cached
def _fold_study(study: Study, fold: int | None) -> Study:
    problem = study.problem
    train, test = problem.train if fold is None else problem.folds[fold][0], problem.test[:0]
    return replace(study, problem=replace(problem, train=train, test=test))
