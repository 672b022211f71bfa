"""A fitted additive model as tables of heights, and as scikit-learn steps."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotri
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from mlwidgets.data.code import made_by
from mlwidgets.data.headers import unique
from mlwidgets.models.additive import steps
from mlwidgets.models.additive.design import BLOCK_ROWS, places_matrix, slices
from mlwidgets.models.additive.evidence import factorised
from mlwidgets.models.additive.links import LOG
from mlwidgets.models.additive.solver import Solution
from mlwidgets.models.additive.structure import Structure
from mlwidgets.models.additive.terms import Term


class Prefitted(FrozenEstimator):
    """Keeps its fit through the wrappers' ``fit``. A deep copy is the plain estimator."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return deepcopy(self.estimator, memo)


@dataclass(frozen=True, eq=False)
class AdditiveModel:
    """The link's mean of ``intercept`` plus each term's ``heights`` at a row's places.

    Sums have one output, or one for each of three or more ``classes``.
    """

    structure: Structure
    solution: Solution
    penalty: float
    classes: np.ndarray  #: The positions, among the problem's, of those that it was fitted on.
    mean: float  #: Of its target.
    total_weight: float

    @property
    def terms(self) -> list[Term]:
        return self.structure.terms

    @property
    def intercept(self) -> np.ndarray:
        return self.solution.coef[0]

    @cached_property
    def heights(self) -> dict[Term, np.ndarray]:
        """Of each term, by place and output."""
        return {term: term.shapes @ self.solution.coef[at] for term, at in self._columns.items()}

    @cached_property
    def _columns(self) -> dict[Term, slice]:
        return dict(zip(self.terms, slices([t.shapes.shape[1] for t in self.terms]), strict=True))

    def covariances(self) -> dict[Term, np.ndarray]:
        """Return the posterior covariance of each term's heights."""
        penalties = np.r_[0, np.full(len(self.solution.coef) - 1, self.penalty)]
        lower = dpotri(factorised(self.solution.hessian, penalties), lower=1)[0]
        inverse = (lower + np.tril(lower, -1).T) * self.structure.noise
        return {t: t.shapes @ inverse[at, at] @ t.shapes.T for t, at in self._columns.items()}

    def estimator(self) -> Pipeline:
        """Return the unfitted steps, which reach this model when fitted on its rows."""
        gaps = FunctionTransformer(np.nan_to_num, kw_args={"nan": -1e300})
        shapes = ColumnTransformer(self._named(map(self._shapes, self.terms)))
        return Pipeline([("gaps", gaps), ("terms", shapes), ("sum", self._regression())])

    def prefitted(self, width: int, labels: np.ndarray) -> Prefitted:
        """Return the steps as fitted, with each term's shapes already added up.

        A term then gives one column for each output, so that predicting takes little memory.
        """
        model, outputs = self.estimator(), len(self.intercept)
        shapes, last = model["terms"].transformers, model[-1]
        model["terms"].transformers = self._named(map(self._heights, self.terms))
        y = labels[self.classes] if len(labels) else np.ones(2)
        last.fit(0 * model[:-1].fit_transform(np.zeros((len(y), width))), y)
        model["terms"].transformers = shapes
        ones = np.tile(np.eye(outputs), last.n_features_in_ // outputs)
        last.coef_, last.intercept_ = ones, self.intercept.copy()
        if not len(labels):
            last.coef_, last.intercept_ = ones[0], self.intercept[0]
        return Prefitted(model)

    def _regression(self) -> Any:
        exact = {"solver": "newton-cg" if len(self.classes) > 2 else "newton-cholesky"}
        if len(self.classes):
            return LogisticRegression(C=_short(1 / self.penalty), tol=1e-10, **exact)
        if self.structure.link is LOG:
            alpha, tol = _short(self.penalty / self.total_weight), float(f"{self.mean / 1e10:.0g}")
            return PoissonRegressor(alpha=alpha, tol=tol, **exact)
        return Ridge(alpha=_short(self.penalty))

    def _named(self, transformers: Iterator[Any]) -> list[tuple[str, Any, Any]]:
        names = unique([f"by {term.title}".replace("__", " ") for term in self.terms])
        named = list(zip(names, transformers, (term.columns for term in self.terms), strict=True))
        zero = FunctionTransformer(np.zeros_like)  # if no column varies
        return named or [("nothing", zero, [0] * len(self.intercept))]

    def _shapes(self, term: Term) -> FunctionTransformer:
        unused = np.flatnonzero(~self.solution.used[self._columns[term]]).tolist()
        if term.sides:
            return made_by(
                steps.surface, first=term.sides[0], second=term.sides[1], scale=term.scales[0]
            )
        if term.axes[0].is_text:
            return made_by(steps.words, scale=term.scales[0])
        arguments = term.axes[0].arguments | {"scales": list(term.scales)}
        return made_by(steps.curve, **arguments, **({"unused": unused} if unused else {}))

    def _heights(self, term: Term) -> FunctionTransformer:
        if term.axes[0].is_text:
            return FunctionTransformer(methodcaller("dot", self.heights[term]))
        return steps.lookup(self.heights[term], *(axis.grid for axis in term.axes))


def _short(number: float) -> float:
    return float(f"{number:.12g}")


def means(models: list[AdditiveModel], X: np.ndarray) -> np.ndarray:
    """Return the predictions of models that share a structure, by model, encoded row and output."""
    structure, blocks = models[0].structure, range(0, len(X), BLOCK_ROWS)
    heights = np.hstack([np.vstack([each.intercept, *each.heights.values()]) for each in models])
    sums = [places_matrix(structure.terms, X[at : at + BLOCK_ROWS]) @ heights for at in blocks]
    return structure.link.mean(np.vstack(sums).reshape(len(X), len(models), -1).swapaxes(0, 1))
