"""The neighbours' votes at fixed points, for every k from one search."""

import numpy as np

from mlwidgets.models.knn.search import nearest

KEPT_CELLS = 8_000_000  #: The most neighbours kept, and the most running totals.
LEAST_STRIDE = 8


def distance_weights(distances: np.ndarray) -> np.ndarray:
    """Return inverse distances, scaled so that the nearest row, which comes first, weighs 1.

    As in scikit-learn, only rows at distance zero vote where there are any.
    """
    with np.errstate(invalid="ignore"):
        weights = distances[:, :1] / distances
    exact = distances[:, 0] == 0
    weights[exact] = distances[exact] == 0
    return weights


def tally(labels: np.ndarray, weights: np.ndarray | None, n_classes: int) -> np.ndarray:
    """Return each class's votes, from one row of neighbours' labels and weights per point."""
    cells = labels + n_classes * np.arange(len(labels))[:, None]
    flat = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat, len(labels) * n_classes).reshape(-1, n_classes)


class Votes:
    """What ``predict_proba`` would say at ``points``, for any k up to ``most_k``.

    ``y_fit`` holds class indices. ``most_k`` is cut to the number of rows.
    """

    def __init__(
        self,
        X_fit: np.ndarray,
        y_fit: np.ndarray,
        n_classes: int,
        points: np.ndarray,
        p: float,
        most_k: int,
    ) -> None:
        self.most_k = min(most_k, len(X_fit))
        self._points = points
        self._y = np.asarray(y_fit).astype(np.min_scalar_type(n_classes))
        self._n_classes, self._p = n_classes, p

        kept = max(1, min(self.most_k, KEPT_CELLS // len(points)))
        self._X = X_fit if kept < self.most_k else np.empty(0)  # only to search again
        self._labels = np.empty((len(points), kept), dtype=self._y.dtype)
        self._weights = np.empty((len(points), kept), dtype=np.float32)
        for block, distances, positions in nearest(X_fit, points, kept, p):
            self._labels[block] = self._y.take(positions)
            self._weights[block] = distance_weights(distances)

        # Totals are remembered at every stride-th k, so that any k is a few neighbours from one.
        self._stride = max(LEAST_STRIDE, 2 * kept * len(points) * n_classes // KEPT_CELLS)
        none = np.zeros((len(points), n_classes), dtype=np.float32)
        self._totals = {(0, False): none, (0, True): none}

    def shares(self, k: int, weights: str) -> np.ndarray:
        """Return each class's share of the vote, as float32 of shape (points, classes)."""
        if not 1 <= k <= self.most_k:
            raise ValueError(f"k must be from 1 to most_k, which is {self.most_k}; got {k}.")
        weighted = weights == "distance"
        kept = k <= self._labels.shape[1]
        totals = self._add_up(k, weighted) if kept else self._search_again(k, weighted)
        return totals / (totals @ np.ones((self._n_classes, 1), dtype=np.float32))

    def _add_up(self, k: int, weighted: bool) -> np.ndarray:
        totals = self._totals[0, weighted]
        for start in range(0, k, self._stride):
            stop = min(start + self._stride, k)
            if (stop, weighted) in self._totals:
                totals = self._totals[stop, weighted]
                continue
            weights = self._weights[:, start:stop] if weighted else None
            more = tally(self._labels[:, start:stop], weights, self._n_classes)
            totals = totals + more.astype(np.float32)
            if stop % self._stride == 0:
                self._totals[stop, weighted] = totals
        return totals

    def _search_again(self, k: int, weighted: bool) -> np.ndarray:
        totals = np.empty((len(self._points), self._n_classes), dtype=np.float32)
        for block, distances, positions in nearest(self._X, self._points, k, self._p):
            weights = distance_weights(distances) if weighted else None
            totals[block] = tally(self._y[positions], weights, self._n_classes)
        return totals


def without_fixed_columns(
    X: np.ndarray, points: np.ndarray, p: float
) -> tuple[np.ndarray, np.ndarray]:
    """Merge the columns on which all points agree into one, keeping every distance."""
    fixed = (points == points[0]).all(axis=0)
    if fixed.sum() < 2:
        return X, points
    parts = np.array_split(X, 1 + X.size // 1_000_000)
    away = [np.linalg.norm(part[:, fixed] - points[0, fixed], p, axis=1) for part in parts]
    return (
        np.column_stack([X[:, ~fixed], np.concatenate(away)]),
        np.column_stack([points[:, ~fixed], np.zeros(len(points))]),
    )
