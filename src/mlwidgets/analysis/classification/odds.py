"""A linear classifier's scores as sums of terms, and whether they are logarithms of odds."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import softmax

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import without_rule
from mlwidgets.models.linear.terms import fitted_terms
from mlwidgets.models.linear.weights import LinearFit, linear_weights, probed_rows
from mlwidgets.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class LinearScores:
    by_class: dict[Any, LinearFit]  #: Of two classes, only the positive.
    log_odds: bool  #: Whether the scores are logarithms of odds.


def may_be_linear(fit: Fit) -> bool:
    """Test quickly whether the model has weights. ``linear_scores`` makes sure."""
    return linear_weights(without_rule(fit.trained.estimator)) is not None


@cached
def linear_scores(fit: Fit) -> LinearScores | None:
    problem, pipeline = fit.study.final, fit.trained.pipeline
    model = without_rule(fit.trained.estimator)
    if not problem.task.has_classes or not hasattr(model, "decision_function"):
        return None
    if len(model.classes_) == 2:
        sums = [linear_weights(model)]
    elif isinstance(getattr(model, "coef_", None), np.ndarray):
        each = zip(model.coef_, np.broadcast_to(model.intercept_, len(model.coef_)), strict=True)
        sums = [linear_weights(SimpleNamespace(coef_=c, intercept_=i)) for c, i in each]
    else:
        return None
    encoding = fit.algorithm.encoding(problem, fit.values)
    if sums[0] is None or encoding.raw:
        return None
    terms, weights = fitted_terms(problem, encoding, pipeline[:-1]), np.array(sums)
    if weights.shape[1] != terms.width + 1:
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
    if not problem.positive:
        labels, weights = [problem.pos_label], 0 - weights
    fits = {label: LinearFit(terms, row) for label, row in zip(labels, weights, strict=True)}
    return LinearScores(fits, bool(log_odds))
