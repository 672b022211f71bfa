"""Terms on rows: their sums, gradients and cross-products, from sparse places.

Coefficients have a row for the intercept and then for each shape, and a column for each output.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlwidgets.models.additive.links import Link
from mlwidgets.models.additive.terms import Term
from mlwidgets.runtime.progress import checkpoint

BLOCK_ROWS = 20_000
KEPT_CELLS = 3_000_000  #: Rows times terms. More are located again in each pass, to save memory.
DENSE = 1 / 12  #: From this share of filled cells, dense products are the quicker.


@dataclass(frozen=True, eq=False)
class Sample:
    """Encoded features, targets by output, and weights."""

    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Sample":
        return Sample(self.X[rows], self.y[rows], self.weight[rows])


def slices(sizes: Sequence[int]) -> list[slice]:
    """Return consecutive slices of these sizes, after the intercept's place."""
    ends = (1 + np.cumsum(sizes, dtype=int)).tolist()
    return [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]


def places_matrix(terms: Sequence[Term], X: np.ndarray) -> sparse.csr_array:
    """Return each row's weight at the intercept, and at every place of every term."""
    sizes, located = [len(term.shapes) for term in terms], [term.locate(X) for term in terms]
    places = [own + at.start for (own, _), at in zip(located, slices(sizes), strict=True)]
    indices = np.hstack([np.zeros((len(X), 1), dtype=int), *places], dtype=np.int32)
    data = np.hstack([np.ones((len(X), 1)), *(weights for _, weights in located)])
    ends = np.arange(len(X) + 1, dtype=np.int32) * data.shape[1]
    matrix = sparse.csr_array((data.ravel(), indices.ravel(), ends), (len(X), 1 + sum(sizes)))
    matrix.eliminate_zeros()
    return matrix


class Design:
    """The loss of some terms on a sample, as a function of their coefficients."""

    def __init__(self, terms: Sequence[Term], sample: Sample, link: Link) -> None:
        self.terms, self.sample, self.link = terms, sample, link
        self.places = slices([len(term.shapes) for term in terms])
        self.columns = slices([term.shapes.shape[1] for term in terms])
        self.width = self.columns[-1].stop if terms else 1
        self.is_kept = len(sample.y) * len(terms) <= KEPT_CELLS
        self._kept: list[sparse.csr_array] = []

    def start(self) -> np.ndarray:
        """Return the coefficients of the best constant."""
        coef = np.zeros((self.width, self.sample.y.shape[1]))
        coef[0] = self.link.sums(np.average(self.sample.y, axis=0, weights=self.sample.weight))
        return coef

    def heights(self, coef: np.ndarray) -> np.ndarray:
        """Return the intercept, and each term's height at each of its places."""
        pairs = zip(self.terms, self.columns, strict=True)
        return np.vstack([coef[:1], *(term.shapes @ coef[part] for term, part in pairs)])

    def means(self, coef: np.ndarray) -> np.ndarray:
        heights = self.heights(coef)
        return self.link.mean(np.vstack([matrix @ heights for matrix, _ in self._blocks()]))

    def loss(self, coef: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the weighted loss and its gradient."""
        heights, loss = self.heights(coef), 0.0
        gradient = np.zeros_like(heights)
        for matrix, rows in self._blocks():
            sums = matrix @ heights
            loss += rows.weight @ self.link.loss(rows.y, sums)
            gradient += matrix.T @ (rows.weight[:, None] * (self.link.mean(sums) - rows.y))
        return float(loss), self._by_shape(gradient)

    def hessian(self, coef: np.ndarray) -> np.ndarray:
        """Return the loss's second derivatives, which all outputs share."""
        heights = self.heights(coef)
        gram = np.zeros((len(heights), len(heights)))
        for matrix, rows in self._blocks():
            curvature = rows.weight * self.link.curvature(self.link.mean(matrix @ heights))
            scaled = matrix.copy()
            scaled.data *= np.repeat(np.sqrt(curvature.clip(0)), np.diff(matrix.indptr))
            gram += _cross_products(scaled)
        return self._by_shape(self._by_shape(gram).T)

    def _by_shape(self, by_place: np.ndarray) -> np.ndarray:
        pairs = zip(self.terms, self.places, strict=True)
        return np.vstack([by_place[:1], *(term.shapes.T @ by_place[part] for term, part in pairs)])

    def _blocks(self) -> Iterator[tuple[sparse.csr_array, Sample]]:
        for number, start in enumerate(range(0, len(self.sample.y), BLOCK_ROWS)):
            checkpoint()
            rows = self.sample[start : start + BLOCK_ROWS]
            if self.is_kept and number == len(self._kept):
                self._kept.append(places_matrix(self.terms, rows.X))
            yield self._kept[number] if self.is_kept else places_matrix(self.terms, rows.X), rows


def _cross_products(matrix: sparse.csr_array) -> np.ndarray:
    if matrix.nnz < DENSE * matrix.shape[0] * matrix.shape[1]:
        return (matrix.T @ matrix).toarray()
    parts = (matrix[start : start + 2_000].toarray() for start in range(0, matrix.shape[0], 2_000))
    return np.asarray(sum(part.T @ part for part in parts))
