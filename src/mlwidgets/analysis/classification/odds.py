"""A linear classifier's coefficients and odds ratios, in the user's names and units."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.predictions import without_rule
from mlwidgets.models.linear.terms import fitted_terms
from mlwidgets.models.linear.weights import LinearFit, linear_weights, probed_rows
from mlwidgets.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class LinearScores:
    by_class: dict[Any, LinearFit]  #: Of two classes, only the second.
    log_odds: bool  #: Whether the scores are logarithms of odds.


def may_be_linear(fit: Fit) -> bool:
    """A quick test, before ``linear_scores`` makes sure."""
    return linear_weights(without_rule(fit.trained.estimator)) is not None


@cached
def linear_scores(fit: Fit) -> LinearScores | None:
    problem, pipeline = fit.study.problem, fit.trained.pipeline
    model = without_rule(fit.trained.estimator)
    if problem.task != "classification" or not hasattr(model, "decision_function"):
        return None
    if len(model.classes_) == 2:
        found = [linear_weights(model)]
    elif isinstance(getattr(model, "coef_", None), np.ndarray):
        each = zip(model.coef_, np.broadcast_to(model.intercept_, len(model.coef_)), strict=True)
        found = [linear_weights(SimpleNamespace(coef_=c, intercept_=i)) for c, i in each]
    else:
        return None
    encoding = fit.algorithm.encoding(problem, fit.values)
    if found[0] is None or encoding.raw:
        return None
    terms, weights = fitted_terms(problem, encoding, pipeline[:-1]), np.array(found)
    if weights.shape[1] != len(terms.names) + 1:
        return None
    X = probed_rows(problem, encoding, terms)
    scores, actual = X @ weights[:, :-1].T + weights[:, -1], model.decision_function(X)
    if scores.size != actual.size or not np.allclose(scores.ravel(), actual.ravel(), atol=1e-6):
        return None
    if len(weights) == 1:
        scores = np.column_stack([np.zeros(len(X)), scores])
    log_odds = hasattr(model, "predict_proba") and np.allclose(
        softmax(scores, axis=1), model.predict_proba(X), atol=1e-6
    )
    labels = model.classes_[-len(weights) :].tolist()
    fits = {label: LinearFit(terms, row) for label, row in zip(labels, weights, strict=True)}
    return LinearScores(fits, bool(log_odds))


def coefficients(fit: Fit) -> Any:
    columns = {label: each.coefficients for label, each in _required(fit).by_class.items()}
    return pd.DataFrame(columns) if len(columns) > 1 else columns.popitem()[1]


def intercept(fit: Fit) -> Any:
    found = {label: each.intercept for label, each in _required(fit).by_class.items()}
    return pd.Series(found, name="intercept") if len(found) > 1 else found.popitem()[1]


def odds_ratios(fit: Fit) -> Any:
    """Against the first class."""
    if not _required(fit).log_odds:
        raise AttributeError(
            f'{fit.algorithm.title} does not model odds. Use model="logistic" for odds ratios.'
        )
    found = coefficients(fit)
    with np.errstate(over="ignore"):
        if found.ndim == 1:
            return np.exp(found).rename("odds_ratio")
        return np.exp(found.iloc[:, 1:].sub(found.iloc[:, 0], axis=0))


def _required(fit: Fit) -> LinearScores:
    if (found := linear_scores(fit)) is None:
        raise AttributeError(
            f"{fit.algorithm.title} is not a linear classifier on the table's columns, so it has "
            "no coefficients in their units. Its fitted estimator is model[-1]."
        )
    return found
