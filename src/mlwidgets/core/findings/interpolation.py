"""Rows that were made by interpolating between others of a rare class, as SMOTE does."""

from collections.abc import Hashable, Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from mlwidgets.core.findings import sample
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import Table

FEWEST_COLUMNS = 3  #: In fewer, rows fall on one line by chance.
FEWEST_ROWS, MOST_ROWS, MOST_CLASSES = 30, 30_000, 10  #: Rows of one class.
PROBED_ROWS, NEIGHBOURS, PASSES = 100, 25, 6
INTERPOLATED, NATURAL = 0.2, 0.05  #: The share of a class that lies between two other rows.


def interpolated_rows(table: Table, features: Sequence[Hashable], rows: np.ndarray) -> list[int]:
    """Return the rows that lie between two of their class, if another class has hardly any such."""
    names = [n for n in sample.fine_numbers(table, features) if not table.columns[n].whole]
    if len(names) < FEWEST_COLUMNS or not guess_task(table).has_classes:
        return []
    y = sample.codes(table, table.target, rows)
    classes = [rows[y == label] for label in range(min(y.max() + 1, MOST_CLASSES))]
    classes = [members for members in classes if FEWEST_ROWS <= len(members) <= MOST_ROWS]
    matrices = [sample.matrix(table, names, members) for members in classes]
    shares = [_lies_between(X, X[:: len(X) // PROBED_ROWS + 1]).mean() for X in matrices]
    interpolated: list[int] = []
    for members, X, share in zip(classes, matrices, shares, strict=True):
        if share < INTERPOLATED or min(shares) > NATURAL:
            continue
        for _ in range(PASSES):  # as the crowd thins, the ends of longer lines come within reach
            between = _lies_between(X, X)
            interpolated += members[between].tolist()
            members, X = members[~between], X[~between]
    return sorted(interpolated)


def _lies_between(X: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Mask the queries that have two neighbours in exactly opposite directions."""
    search, masks = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(X))).fit(X), []
    for block in np.array_split(queries, 1 + len(queries) // 2000):
        directions = X[search.kneighbors(block, return_distance=False)] - block[:, None]
        directions[np.count_nonzero(directions, axis=2) < FEWEST_COLUMNS] = 0
        directions /= np.linalg.norm(directions, axis=2, keepdims=True) + 1e-12
        masks.append((directions @ directions.swapaxes(1, 2)).min(axis=(1, 2)) < 1e-6 - 1)
    return np.concatenate(masks)
