"""Silhouettes of several clusterings of the same rows, from one pass over the distances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from mlwidgets.models.knn.search import lifted
from mlwidgets.runtime.cores import serial_blas
from mlwidgets.runtime.executor import ThreadExecutor

EXACT_ROWS = 20_000  #: Larger tables are judged on a sample of this many rows.
TILE = 320  #: Distances are held for this many rows against as many others.
N_THREADS = 2  #: Fixed, so that sums round the same way on every machine.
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


def silhouettes(
    X: np.ndarray,
    labelings: Sequence[np.ndarray],
    random_state: int,
    weights: np.ndarray | None = None,
) -> Silhouettes:
    """Return Euclidean silhouettes as ``silhouette_samples`` does, leaving out the label -1.

    A row with a whole weight counts as so many copies of it.
    """
    sampled = len(X) > EXACT_ROWS
    rows = np.arange(len(X))
    if sampled:
        rows = np.sort(np.random.default_rng(random_state).choice(len(X), EXACT_ROWS, False))
    values = np.full((len(labelings), len(rows)), np.nan)
    means = np.full(len(labelings), np.nan)
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    weights = weights / weights[weights > 0].min(initial=1)
    numbered = [_numbered(np.where(weights, np.asarray(labels)[rows], -1)) for labels in labelings]
    defined = [i for i, codes in enumerate(numbered) if 1 < codes.max() + 1 < np.sum(codes >= 0)]
    if defined:
        values[defined] = _values(X[rows], _Clusters(np.array(numbered)[defined], weights))
        means[defined] = np.nansum(values[defined] * weights, axis=1)
        means[defined] /= np.isfinite(values[defined]) @ weights
    return Silhouettes(rows, values, means, sampled)


def _numbered(labels: np.ndarray) -> np.ndarray:
    """Number the clusters 0, 1, 2, … with no gaps, and noise -1."""
    codes, kept = np.full(len(labels), -1), labels != -1
    codes[kept] = np.unique(labels[kept], return_inverse=True)[1]
    return codes


class _Clusters:
    """The clusters of every labeling, numbered one after another."""

    def __init__(self, codes: np.ndarray, weights: np.ndarray) -> None:
        counts = codes.max(axis=1) + 1
        self.starts = np.cumsum(counts) - counts
        self.noise = codes.T < 0
        self.own = np.maximum(codes.T, 0) + self.starts
        cells = np.nonzero(~self.noise)[0], self.own[~self.noise]
        self.sizes = np.bincount(cells[1], weights[cells[0]])
        members = sparse.csr_array(
            (weights[cells[0]].astype(np.float32), cells), (len(self.own), len(self.sizes))
        )
        self.members = members.toarray() if len(self.sizes) <= DENSE_CLUSTERS else members

    def mean_distances(self, rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Return the mean distance within each row's cluster, and to the nearest other."""
        own = self.own[rows]
        within = np.take_along_axis(sums, own, axis=1) / np.maximum(self.sizes[own] - 1, 1)
        means = sums / self.sizes
        np.put_along_axis(means, own, np.inf, axis=1)
        return np.array([within, np.minimum.reduceat(means, self.starts, axis=1)])


def _tiles(rows: int) -> list[slice]:
    return [slice(first, first + TILE) for first in range(0, rows, TILE)]


def _roots(squares: np.ndarray) -> np.ndarray:
    squares = squares.astype(np.float32)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _block_sums(X: np.ndarray, members: Any) -> Iterator[np.ndarray]:
    """Yield each tile of rows' summed distances to each cluster, by matrix products."""
    (left, right), tiles = lifted(X), _tiles(len(X))
    if sparse.issparse(members):  # Too many clusters to hold every row's sums at once.
        parts = [(right[:, tile].T, members[tile].T) for tile in tiles]
        for rows in tiles:
            yield np.transpose(sum(own @ _roots(tile @ left[rows].T) for tile, own in parts))
        return

    def partial_sums(_: None, first: int) -> np.ndarray:
        sums = np.zeros(members.shape, dtype=np.float32)
        for index in range(first, len(tiles), N_THREADS):
            rows = tiles[index]
            for others in tiles[index:]:  # Each distance serves both of its rows.
                distances = _roots(left[rows] @ right[:, others])
                sums[rows] += distances @ members[others]
                if others != rows:
                    sums[others] += distances.T @ members[rows]
        return sums

    sums = reduce(
        np.add, ThreadExecutor().all(partial_sums, None, range(N_THREADS), quick=len(tiles) < 2)
    )
    yield from (sums[rows] for rows in tiles)


@serial_blas()
def _values(X: np.ndarray, clusters: _Clusters) -> np.ndarray:
    X = X - np.median(X[:: 1 + len(X) // 256], axis=0).astype(float)
    X /= np.abs(X).max() or 1  # Keeps squares within the range of float32.
    norms, tiles, blocks = np.linalg.norm(X, axis=1, keepdims=True), _tiles(len(X)), []
    for tile, sums in zip(tiles, _block_sums(X, clusters.members), strict=True):
        rows = np.arange(*tile.indices(len(X)))
        block = clusters.mean_distances(rows, sums)
        close = (block.max(axis=0) < CANCELLED * norms[rows]).any(axis=1)
        if close.any():
            exact = (cdist(X[rows[close]], X[part]) @ clusters.members[part] for part in tiles)
            block[:, close] = clusters.mean_distances(rows[close], reduce(np.add, exact))
        blocks.append(block)
    within, between = np.concatenate(blocks, axis=1)
    larger = np.maximum(within, between)
    values = (between - within) / np.where(larger > 0, larger, 1)
    values[clusters.sizes[clusters.own] == 1] = 0
    values[clusters.noise] = np.nan
    return values.T
