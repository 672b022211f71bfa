"""A linear model's coefficients, and how they change with a parameter."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.core.fit import Fit
from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.models.linear.base import LinearAlgorithm
from mlwidgets.models.linear.weights import LinearFit, linear_fit
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

LEADING_TERMS = 5
ROUNDING = 0.002  #: Of the target's spread: about the most that a printed equation may be off by.


@cached
def linear(fit: Fit) -> LinearFit | None:
    """The fit as terms and weights; None unless it is a linear regression.

    Under a log target they add up to the logarithm of the prediction.
    """
    return _read(fit.study.final, fit.recipe, fit.trained)


def coefficients(fit: Fit) -> Any:
    """By term, in the user's units; of more than two classes, with a column for each."""
    columns = {label: each.coefficients for label, each in linear_sums(fit).items()}
    return pd.DataFrame(columns) if len(columns) > 1 else columns.popitem()[1]


def intercept(fit: Fit) -> Any:
    found = {label: each.intercept for label, each in linear_sums(fit).items()}
    return pd.Series(found, name="intercept") if len(found) > 1 else found.popitem()[1]


def odds_ratios(fit: Fit) -> Any:
    """Against the first class."""
    if not ((scores := linear_scores(fit)) and scores.log_odds):
        raise AttributeError(
            f"{fit.algorithm.title} has no odds ratios. They come from a logistic regression on "
            'the table\'s columns: use model="logistic", with no calibrate.'
        )
    found = coefficients(fit)
    with np.errstate(over="ignore"):
        if found.ndim == 1:
            return np.exp(found).rename("odds_ratio")
        return np.exp(found.iloc[:, 1:].sub(found.iloc[:, 0], axis=0))


def needed_digits(fit: Fit) -> np.ndarray:
    """The significant figures of each coefficient, then of the intercept, that keep predictions."""
    problem, model = fit.study.problem.as_fitted, linear_sums(fit)[None]
    values = model.terms.original @ model.weights
    spread = 1 if model.log_link else problem.y[problem.train].std()
    allowed = ROUNDING * spread / np.sqrt(len(values))
    powers = np.floor(np.log10(np.maximum(abs(values), 1e-280)))
    units = 10.0 ** (powers + 1 - np.arange(4, 17)[:, None])
    errors = abs(np.rint(values / units) * units - values) * np.r_[model.terms.reaches, 1]
    return 4 + np.logical_and.accumulate(errors > allowed).sum(axis=0)


def leading_terms(model: LinearFit, most: int = LEADING_TERMS) -> np.ndarray:
    """The positions, in order, of the terms with the largest standardised effects."""
    effects = (model.terms.standard @ model.weights)[:-1]
    return np.sort(np.argsort(-abs(effects), kind="stable")[:most])


def paths(fit: Fit, name: str) -> pd.DataFrame:
    """Standardised effects by term, at each value on the curve of ``name``."""
    problem, grid = fit.study.problem, fit.params[name].grid()

    def compute() -> pd.DataFrame:
        if isinstance(fit.algorithm, LinearAlgorithm):
            return fit.algorithm.paths(
                problem.as_fitted, fit.values, name, _allowed(fit, name, grid)
            )
        found = fit.executor.all(partial(_effects, fit.recipe, name), problem, grid)
        return pd.DataFrame(found).set_axis(pd.Index(grid, name=name, dtype=object))

    return fit.cache.get(("paths", fit.curve_key(name)), compute)


def _allowed(fit: Fit, name: str, grid: list[Any]) -> list[Any]:
    kept = []
    for value in grid:
        try:
            fit.algorithm.check(fit.study.problem, {**fit.values, name: value})
            kept.append(value)
        except ValueError:
            continue
    return kept


def _effects(recipe: Recipe, name: str, problem: Problem, value: Any) -> pd.Series:
    """Empty for a value that cannot be fitted, or at which the model is not linear."""
    recipe = recipe.trying(name, value)
    try:
        model = _read(problem, recipe, recipe.train(problem))
    except ValueError:
        model = None
    return pd.Series(dtype=float) if model is None else model.standardised


def _read(problem: Problem, recipe: Recipe, trained: Trained) -> LinearFit | None:
    model = Pipeline([*trained.pipeline.steps[:-1], ("model", trained.regressor)])
    return linear_fit(problem, recipe.algorithm.encoding(problem, recipe.values), model)


def linear_sums(fit: Fit) -> dict[Any, LinearFit]:
    """By class. A regression has one."""
    if model := linear(fit):
        return {None: model}
    if scores := linear_scores(fit):
        labels = fit.study.problem.classes[list(fit.study.target.order)].tolist()
        return {label: scores.by_class[label] for label in labels if label in scores.by_class}
    raise AttributeError(
        f"{fit.algorithm.title} is not linear in the table's columns, so it has no coefficients "
        "in their units. Its fitted estimator is model[-1]."
    )
