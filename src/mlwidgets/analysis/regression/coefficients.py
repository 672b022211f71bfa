"""A linear model's coefficients, how sure they are, and how they change with a parameter."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.core.fit import Fit
from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.models.linear.base import LinearAlgorithm
from mlwidgets.models.linear.inference import Inference, inference
from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.models.linear.weights import LinearFit, linear_fit
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

MOST_DRAWN_INTERVALS = 1_000  #: With more terms, intervals are too slow to draw on each change.
LEADING_TERMS = 7
ROUNDING = 0.002  #: Of the target's spread: about the most that a printed equation may be off by.


@cached
def linear(fit: Fit) -> LinearFit | None:
    """The fit as terms and weights; None unless it is a linear regression.

    Under a log target they add up to the logarithm of the prediction.
    """
    return _read(fit.study.problem, fit.recipe, fit.trained)


def coefficients(fit: Fit) -> Any:
    """By term, in the user's units; of more than two classes, with a column for each."""
    columns = {label: each.coefficients for label, each in _sums(fit).items()}
    return pd.DataFrame(columns) if len(columns) > 1 else columns.popitem()[1]


def intercept(fit: Fit) -> Any:
    found = {label: each.intercept for label, each in _sums(fit).items()}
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


def summary(fit: Fit) -> pd.DataFrame:
    """The least-squares intercept and coefficients, with standard errors and 95% intervals."""
    found = _inference(fit)
    rows = [found.intercept.to_frame().T] * fit.values["fit_intercept"] + [found.coefficients]
    return pd.concat(rows).rename(columns={"estimate": "coefficient"}).rename_axis("term")


def uncertainty(fit: Fit) -> Inference | None:
    """The intervals to draw: those of least squares, if it has rows to spare."""
    if not isinstance(fit.algorithm, LeastSquares):
        return None
    if len(_sums(fit)[None].terms.names) > MOST_DRAWN_INTERVALS:
        return None
    return found if (found := _inference(fit)).freedom else None


@cached
def estimates(fit: Fit, standardised: bool) -> pd.DataFrame:
    """By term: ``estimate`` and, for least squares, ``std_error``, ``low`` and ``high``."""

    if sure := uncertainty(fit):
        return sure.standardised if standardised else sure.coefficients
    model = _sums(fit)[None]
    return (model.standardised if standardised else model.coefficients).to_frame("estimate")


def per_unit(fit: Fit) -> pd.DataFrame:
    """As ``estimates``, for one unit more than in the average row.

    Above degree 1 a plain coefficient is the slope at zero, which may be far from every row.
    """
    terms = _sums(fit)[None].terms
    if not terms.is_polynomial:
        return estimates(fit, False)
    return estimates(fit, True).div(np.where(terms.spreads > 0, terms.spreads, 1), axis=0)


def needed_digits(fit: Fit) -> np.ndarray:
    """The significant figures of each coefficient, then of the intercept, that keep predictions."""
    problem, model = fit.study.problem.as_fitted, _sums(fit)[None]
    values = model.terms.original @ model.weights
    allowed = ROUNDING * problem.y[problem.train].std() / np.sqrt(len(values))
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
    model = trained.pipeline
    if problem.logarithm:
        model = Pipeline([*model.steps[:-1], ("model", trained.estimator.regressor_)])
    return linear_fit(problem, recipe.algorithm.encoding(problem, recipe.values), model)


def _sums(fit: Fit) -> dict[Any, LinearFit]:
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


@cached
def _inference(fit: Fit) -> Inference:
    problem = fit.study.problem
    encoding = fit.algorithm.encoding(problem, fit.values)
    return inference(problem.as_fitted, encoding, _sums(fit)[None])
