"""Silhouettes of several clusterings of the same rows, from one pass over the distances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from mlwidgets.models.search import lifted

EXACT_ROWS = 20_000  #: Larger tables are judged on a sample of this many rows.
BLOCK, TILE = 256, 384  #: Distances are held for this many rows against that many.
DENSE_CLUSTERS = 200  #: Beyond this many in all, memberships are held as sparse matrices.
#: A matrix product gets a distance right to about 1e-8 of the rows' norms. Rows whose mean
#: distances are below this share of their norm are measured again, by subtraction.
CANCELLED = 1e-3


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """NaN marks noise, and a labeling with one cluster or with a cluster for every row."""

    rows: np.ndarray  #: The positions in ``X`` that were used, ascending.
    values: np.ndarray  #: One line per labeling, one value per position in ``rows``.
    means: np.ndarray  #: One per labeling.
    sampled: bool


def silhouettes(X: np.ndarray, labelings: Sequence[np.ndarray], random_state: int) -> Silhouettes:
    """Euclidean silhouettes, as ``silhouette_samples`` defines them. The label -1 is left out."""
    sampled = len(X) > EXACT_ROWS
    rows = np.arange(len(X))
    if sampled:
        rows = np.sort(np.random.default_rng(random_state).choice(len(X), EXACT_ROWS, False))
    values = np.full((len(labelings), len(rows)), np.nan)
    means = np.full(len(labelings), np.nan)
    numbered = [_numbered(np.asarray(labels)[rows]) for labels in labelings]
    defined = [i for i, codes in enumerate(numbered) if 1 < codes.max() + 1 < np.sum(codes >= 0)]
    if defined:
        values[defined] = _values(X[rows], _Clusters(np.array([numbered[i] for i in defined])))
        means[defined] = np.nanmean(values[defined], axis=1)
    return Silhouettes(rows, values, means, sampled)


def _numbered(labels: np.ndarray) -> np.ndarray:
    """Clusters as 0, 1, 2, … with no gaps, and noise as -1."""
    codes, kept = np.full(len(labels), -1), labels != -1
    codes[kept] = np.unique(labels[kept], return_inverse=True)[1]
    return codes


class _Clusters:
    """The clusters of every labeling, numbered one after another."""

    def __init__(self, codes: np.ndarray) -> None:
        counts = codes.max(axis=1) + 1
        self.starts = np.cumsum(counts) - counts
        self.noise = codes.T < 0
        self.own = np.maximum(codes.T, 0) + self.starts
        cells = np.nonzero(~self.noise)[0], self.own[~self.noise]
        self.sizes = np.bincount(cells[1])
        members = sparse.csr_array(
            (np.ones(len(cells[0]), np.float32), cells), (len(self.own), len(self.sizes))
        )
        self.members = members.toarray() if len(self.sizes) <= DENSE_CLUSTERS else members

    def mean_distances(
        self, rows: np.ndarray, squares: Callable[[np.ndarray, int], np.ndarray]
    ) -> np.ndarray:
        """Per row and labeling: the mean distance within its cluster, and to the nearest other.

        ``squares(rows, first)`` gives squared distances to the tile that starts at ``first``.
        """
        sums = np.zeros((len(rows), len(self.sizes)))
        for first in range(0, len(self.own), TILE):
            tile = squares(rows, first).astype(np.float32)
            sums += np.sqrt(np.abs(tile, out=tile), out=tile) @ self.members[first : first + TILE]
        own = self.own[rows]
        within = np.take_along_axis(sums, own, axis=1) / np.maximum(self.sizes[own] - 1, 1)
        np.put_along_axis(sums, own, np.inf, axis=1)
        return np.array([within, np.minimum.reduceat(sums / self.sizes, self.starts, axis=1)])


def _values(X: np.ndarray, clusters: _Clusters) -> np.ndarray:
    X = X - np.median(X[:: 1 + len(X) // 256], axis=0).astype(float)
    X /= np.abs(X).max() or 1  # Keeps squares within the range of float32.
    left, right = lifted(X)
    norms = np.linalg.norm(X, axis=1, keepdims=True)

    def by_product(rows: np.ndarray, first: int) -> np.ndarray:
        return left[rows[0] : rows[-1] + 1] @ right[:, first : first + TILE]

    def by_subtraction(rows: np.ndarray, first: int) -> np.ndarray:
        return cdist(X[rows], X[first : first + TILE], "sqeuclidean")

    blocks = []
    for rows in np.split(np.arange(len(X)), range(BLOCK, len(X), BLOCK)):
        block = clusters.mean_distances(rows, by_product)
        close = (block.max(axis=0) < CANCELLED * norms[rows]).any(axis=1)
        if close.any():
            block[:, close] = clusters.mean_distances(rows[close], by_subtraction)
        blocks.append(block)
    within, between = np.concatenate(blocks, axis=1)
    larger = np.maximum(within, between)
    values = (between - within) / np.where(larger > 0, larger, 1)
    values[clusters.sizes[clusters.own] == 1] = 0
    values[clusters.noise] = np.nan
    return values.T
