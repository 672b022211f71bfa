"""Exact nearest neighbours for many points and a large k, several times faster than a heap."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mlwidgets.runtime.cores import serial_blas
from mlwidgets.runtime.executor import usable_cores

TIED = 1e-8  #: Distances closer than this, relatively, may come in either order.
BLOCK_CELLS = 250_000  #: Neighbours handed over at a time.
TILE_CELLS = 130_000  #: Distances held at a time; they fit in a processor's cache.
TILE_ROWS = 4096
#: A matrix product loses digits where a squared distance is below this share of the squared norm.
CANCELLED = 1e-6


def rows_searched(rows: int, columns: int, k: int) -> float:
    """Estimate one point's search in rows compared: below ``rows`` where a tree is quicker."""
    return min(rows, 32 * k * 2 ** (0.75 * min(columns, 64)))


def nearest(
    X: np.ndarray, points: np.ndarray, k: int, p: float
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Yield blocks of ``points``, with the distances and positions of their k nearest rows."""
    X, points = np.asarray(X, dtype=float), np.asarray(points, dtype=float)
    use_tree = rows_searched(len(X), X.shape[1], k) < len(X)
    tree = KDTree(X, leafsize=32, balanced_tree=False) if use_tree else None
    size = max(1, BLOCK_CELLS // k)
    for start in range(0, len(points), size):
        block = slice(start, min(start + size, len(points)))
        if tree is None:
            distances, positions = _scan(X, points[block], k, p)
        else:
            distances, positions = tree.query(points[block], k, p=p, workers=usable_cores())
        yield block, distances.reshape(-1, k), positions.reshape(-1, k)


@serial_blas()
def _scan(X: np.ndarray, points: np.ndarray, k: int, p: float) -> tuple[np.ndarray, np.ndarray]:
    if p != 2:
        return _smallest(X, points, k, p, None)
    centre = np.median(X[:: 1 + len(X) // 64], axis=0)
    squares, positions = _smallest(X, points, k, p, centre)
    close = squares[:, 0] < CANCELLED * np.square(points - centre).sum(axis=1)
    if close.any():
        squares[close], positions[close] = _smallest(X, points[close], k, p, None)
    return np.sqrt(np.abs(squares, out=squares), out=squares), positions


def _smallest(
    X: np.ndarray, points: np.ndarray, k: int, p: float, centre: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Find the k smallest distances, squared for p = 2; by a matrix product given ``centre``.

    Positive floats sort as their bits do. With each row's position written over the last bits of
    its distance, a plain vectorised partition does the work of a far slower argpartition.
    """
    position_bits = (1 << len(X).bit_length()) - 1
    best = np.empty((len(points), k), dtype=np.int64)
    width = max(TILE_ROWS, k)
    height = max(1, TILE_CELLS // min(width, len(X)))
    if centre is None:
        metric = "cityblock" if p == 1 else "sqeuclidean" if p == 2 else "minkowski"
        measure = partial(cdist, metric=metric, **({} if p in (1, 2) else {"p": p}))
    else:
        points = lifted(points - centre)[0]
        measure = partial(np.matmul)
    for first in range(0, len(X), width):
        tile = X[first : first + width]
        positions = np.arange(first, first + len(tile))
        tile = np.ascontiguousarray(tile) if centre is None else lifted(tile - centre)[1]
        for start in range(0, len(points), height):
            kept = best[start : start + height]
            keys = measure(points[start : start + height], tile).view(np.int64)
            keys &= ~position_bits
            keys |= positions
            if keys.shape[1] > k:
                keys.partition(k - 1, axis=1)
            keys = keys[:, :k]
            if first:
                keys = np.concatenate([kept, keys], axis=1)
                keys.partition(k - 1, axis=1)
            kept[:] = keys[:, :k]
    best.sort(axis=1)
    positions = best & position_bits
    best ^= positions
    return best.view(float), positions


def lifted(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return matrices such that ``lifted(A)[0] @ lifted(B)[1]`` holds all squared distances."""
    norms, ones = np.einsum("ij,ij->i", X, X), np.ones(len(X), dtype=X.dtype)
    right = np.ascontiguousarray(np.vstack([-2 * X.T, ones, norms]))
    return np.column_stack([X, norms, ones]), right
