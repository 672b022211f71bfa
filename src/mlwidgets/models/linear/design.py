"""One fold's encoded columns, in the forms that the linear solvers need."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from mlwidgets.models.linear.moments import (
    BLOCK_CELLS,
    CANCELLATION,
    BaseMatrix,
    Moments,
    fit_rows,
    has_base,
)
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.isolation import isolated

WIDEST_BASE = 1_200
PREDICTED_CELLS = 4_000_000  #: Held at a time.


class Design(ABC):
    """The encoded columns of a fold's training rows, with the target as the last column.

    A set of fits is a matrix with a column for each: the coefficients, then the intercept.
    """

    problem: Problem
    n_rows: int
    weight: np.ndarray | None
    means: np.ndarray  #: Of each column; zeros for a model through the origin.

    @abstractmethod
    def matrix(self) -> np.ndarray:
        """Return the training rows, in a new array."""

    @abstractmethod
    def products(self) -> np.ndarray:
        """Return the weighted cross-products of the columns about ``means``."""

    @abstractmethod
    def predicted(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each fit's predictions for the fold's validation ``rows``."""

    def blocks(self, fits: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Yield ``predicted`` for a few fits at a time."""
        parts = min(fits.shape[1], 1 + fits.shape[1] * len(rows) // PREDICTED_CELLS)
        return (self.predicted(block, rows) for block in np.array_split(fits, parts, axis=1))

    def errors(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each fit's error on the fold's validation ``rows``."""
        return np.concatenate([self.problem.errors(rows, each) for each in self.blocks(fits, rows)])


def design(problem: Problem, encoding: Encoding, fold: int | None) -> Design:
    """Return a fold's design, from shared sums where they serve. ``None`` is all training rows."""
    narrow = problem.X.shape[1] < min(problem.smallest_fold, WIDEST_BASE)
    if encoding.degree == 1 and narrow and has_base(problem, encoding):
        base = problem.cache.get("base", lambda: BaseMatrix(problem))
        if base.width <= WIDEST_BASE:
            fit = base.fit_moments(fold, encoding.scale == "minmax")
            mapping = base.mapping(encoding, fold, fit)
            if mapping is not None:
                return _MappedDesign(problem, encoding, fold, base, fit, mapping)
    return _EncodedDesign(problem, encoding, fold)


class _EncodedDesign(Design):
    """A design from scikit-learn's preprocessing."""

    def __init__(self, problem: Problem, encoding: Encoding, fold: int | None) -> None:
        with isolated():
            self._encoded = problem.encoded(encoding, fold)
        self.problem = problem
        train = problem.rows[self._encoded.fit_rows]
        self._y, self.weight, self.n_rows = train.y, train.weight, len(train)
        means = np.append(train.mean(self._encoded.X_fit.T), train.mean())
        self.means = np.zeros_like(means) if encoding.keep_origin else means

    def matrix(self) -> np.ndarray:
        return np.column_stack([self._encoded.X_fit, self._y])

    def products(self) -> np.ndarray:
        products = np.zeros((len(self.means), len(self.means)))
        size = max(BLOCK_CELLS // len(self.means), 2048)
        for first in range(0, self.n_rows, size):
            part = slice(first, first + size)
            block = np.column_stack([self._encoded.X_fit[part], self._y[part]]) - self.means
            if self.weight is not None:
                block *= np.sqrt(self.weight[part])[:, None]
            products += block.T @ block
        return products

    def predicted(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return fits[:-1].T @ self._encoded.X_check.T + fits[-1:].T


class _MappedDesign(Design):
    """A linear map of the base matrix, so that most answers need no pass over the rows."""

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        fold: int | None,
        base: BaseMatrix,
        fit: Moments,
        mapping: np.ndarray,
    ) -> None:
        self.problem, self._fold, self._ranges = problem, fold, encoding.scale == "minmax"
        self._base, self._products, self._mapping = base, fit.products, mapping
        rows, weight = fit_rows(problem, fold), problem.rows.weight
        self.n_rows, self.weight = len(rows), None if weight is None else weight[rows]
        means = fit.products[0] @ mapping / fit.products[0, 0]
        self.means = np.zeros_like(means) if encoding.keep_origin else means

    def matrix(self) -> np.ndarray:
        matrix, first = np.empty((self.n_rows, len(self.means))), 0
        for block in self._base.blocks(fit_rows(self.problem, self._fold)):
            np.matmul(block.T, self._mapping, out=matrix[first : first + block.shape[1]])
            first += block.shape[1]
        return matrix

    def products(self) -> np.ndarray:
        centred = self._mapping.copy()
        centred[0] -= self.means
        return centred.T @ self._products @ centred

    def predicted(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        weights = (self._mapping[:, :-1] @ fits[:-1]).T
        return np.hstack([weights @ block for block in self._base.blocks(rows)]) + fits[-1:].T

    def errors(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        problem = self.problem
        if problem.metric.name != "rmse" or problem.original or problem.wrapper.floor:
            return super().errors(fits, rows)
        assert self._fold is not None
        residuals = self._mapping[:, :-1] @ fits[:-1] - self._mapping[:, -1:]
        residuals[0] += fits[-1]
        products = self._base.val_moments(self._fold, self._ranges).products
        squares = np.einsum("ij,ij->j", residuals, products @ residuals)
        # A near-perfect fit's error is a small difference of large sums: go back to the rows.
        unsure = squares < CANCELLATION * (products.diagonal() @ residuals**2)
        if unsure.any():
            errors = np.hstack([residuals[:, unsure].T @ each for each in self._base.blocks(rows)])
            squares[unsure] = products[0, 0] * problem.rows[rows].mean(errors**2)
        return np.sqrt(squares / products[0, 0])
