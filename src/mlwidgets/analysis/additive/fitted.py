"""The additive model behind a fit, and what each of its terms adds to a row."""

from dataclasses import dataclass, replace

import numpy as np

from mlwidgets.analysis.reasons.outputs import AVERAGED_ROWS, averaged_rows, encoded_rows
from mlwidgets.core.fit import Fit
from mlwidgets.models.additive.algorithm import Additive, additive_model
from mlwidgets.models.additive.model import AdditiveModel
from mlwidgets.models.additive.terms import Term
from mlwidgets.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class Effects:
    """The terms, against their averages over ``rows``. Of two classes, for the positive one."""

    rows: np.ndarray  #: Encoded.
    heights: dict[Term, np.ndarray]
    shares: dict[Term, np.ndarray]  #: Of the rows, at each place.
    centre: np.ndarray  #: The average sum, by output.

    def average(self, term: Term) -> np.ndarray:
        return self.shares[term] @ self.heights[term]

    def read(self, term: Term, X: np.ndarray) -> np.ndarray:
        """Return what a term adds to encoded rows, by row and output."""
        return term.read(self.heights[term], X) - self.average(term)


def is_additive(fit: Fit) -> bool:
    return isinstance(fit.algorithm, Additive)


def additive_of(fit: Fit) -> AdditiveModel:
    """Return the tables of the model that predicts, inside its wrapper."""
    return additive_model(fit.study.final.as_fitted, None, fit.values)


@cached
def effects_of(fit: Fit) -> Effects:
    model, problem = additive_of(fit), fit.study.problem
    X = encoded_rows(fit, averaged_rows(fit.study, AVERAGED_ROWS)).astype(float, copy=False)
    shares = fit.cache.get(
        ("shares", fit.study.key, fit.values["pairs"]),
        lambda: {term: term.shares(X) for term in model.terms},
    )
    sign = -1 if len(model.classes) == 2 and not problem.positive else 1
    effects = Effects(X, {t: sign * each for t, each in model.heights.items()}, shares, np.empty(0))
    return replace(effects, centre=sign * model.intercept + sum(map(effects.average, model.terms)))


def parts_by_feature(fit: Fit, X: np.ndarray) -> np.ndarray:
    """Return what is added, by encoded row, feature and output. A pair's two features share its."""
    effects, features = effects_of(fit), fit.study.features
    parts = np.zeros((len(X), len(features), len(effects.centre)))
    for term in effects.heights:
        added = effects.read(term, X.astype(float, copy=False)) / len(term.axes)
        for axis in term.axes:
            parts[:, features.index(axis.name)] += added
    return parts
