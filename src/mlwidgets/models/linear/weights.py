"""A fitted linear model, read in the user's own names and units."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from mlwidgets.models.linear.terms import Terms, affine, fitted_terms
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.isolation import isolated

PROBED_ROWS = 50


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A linear model's terms and what they add to a prediction."""

    terms: Terms
    weights: np.ndarray  #: The coefficients of the encoded columns, then the intercept.
    log_link: bool = False  #: Whether the terms add up to the logarithm of the prediction.

    @property
    def coefficients(self) -> pd.Series:
        """By term, in the user's units."""
        return self._by_term(self.terms.original @ self.weights, "coefficient")

    @property
    def intercept(self) -> float:
        """The prediction where every number is zero and every category at its reference level."""
        return float((self.terms.original @ self.weights)[-1])

    @property
    def standardised(self) -> pd.Series:
        """By term, in the target's units for each standard deviation from a feature's mean."""
        return self._by_term(self.terms.standard @ self.weights, "standardised")

    @property
    def reference_levels(self) -> dict[Hashable, Any]:
        """By category, the level that the others' coefficients are measured from."""
        return dict(self.terms.reference_levels)

    @property
    def base(self) -> float:
        """The prediction for the average training row."""
        return float((self.terms.centred @ self.weights)[-1])

    def shares(self, centred_values: np.ndarray) -> np.ndarray:
        """Return what each feature adds to ``base``, by row and feature, from the terms' values.

        A product of features is shared equally between them, which gives their Shapley values.
        """
        return (centred_values * (self.terms.centred @ self.weights)[:-1]) @ self.terms.sharing

    def _by_term(self, restated: np.ndarray, name: str) -> pd.Series:
        return pd.Series(restated[:-1], index=self.terms.names, name=name)


def linear_fit(problem: Problem, encoding: Encoding, model: Pipeline) -> LinearFit | None:
    """Read a pipeline fitted on the training rows; None unless it is a linear regression."""
    if not problem.task.has_amounts or len(model) != len(problem.steps(encoding)) + 1:
        return None
    weights = linear_weights(model[-1])
    if weights is None:
        return None
    terms = fitted_terms(problem, encoding, model[:-1])
    if len(weights) != terms.width + 1:
        return None

    # Having coefficients does not say how a model predicts from them.
    X = probed_rows(problem, encoding, terms)
    sums, sizes = X @ weights[:-1] + weights[-1], abs(X) @ abs(weights[:-1]) + abs(weights[-1])
    with isolated(), np.errstate(all="ignore"):
        predicted = np.ravel(model[-1].predict(X))
        for log_link, linked in ((False, predicted), (True, np.log(predicted))):
            if (abs(linked - sums) <= 1e-6 * sizes.max()).all():
                return LinearFit(terms, weights, log_link)
    return None


def probed_rows(problem: Problem, encoding: Encoding, terms: Terms) -> np.ndarray:
    """Return a few encoded training rows, on which to check that a model is linear."""
    rows = problem.train[:: len(problem.train) // PROBED_ROWS + 1]
    return problem.cache.get(("probed rows", encoding), lambda: terms.encode(problem.X.iloc[rows]))


def linear_weights(estimator: Any) -> np.ndarray | None:
    """Return a fitted estimator's coefficients and then its intercept, seen through any scalers."""
    if isinstance(estimator, TransformedTargetRegressor):
        weights, scaling = linear_weights(estimator.regressor_), affine(estimator.transformer_)
        if weights is None or scaling is None:
            return None
        weights[-1:] -= scaling.offset
        return weights / scaling.slope
    if isinstance(estimator, Pipeline):
        weights = linear_weights(estimator[-1])
        for _, step in reversed(estimator.steps[:-1]):
            scaling = affine(step)
            if weights is None or scaling is None:
                return None
            if np.size(scaling.slope) not in (1, len(weights) - 1):
                return None
            weights[-1] += np.sum(weights[:-1] * scaling.offset)
            weights[:-1] *= scaling.slope
        return weights
    coefficients = getattr(estimator, "coef_", None)
    if not isinstance(coefficients, np.ndarray) or not hasattr(estimator, "intercept_"):
        return None
    return np.append(coefficients, estimator.intercept_).astype(float)
