"""A ``KNeighborsClassifier`` that shares its searches with those of every other k."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from mlwidgets.models.knn.search import nearest
from mlwidgets.models.knn.votes import distance_weights, tally
from mlwidgets.runtime.cache import Cache


class SharedSearchClassifier(KNeighborsClassifier):
    """It differs from scikit-learn's only in which of equally distant rows take the last places.

    ``searches`` keeps the ``depth`` nearest rows of whatever it is asked about.
    """

    searches: Cache
    depth: int

    def fit(self, X: np.ndarray, y: np.ndarray) -> "SharedSearchClassifier":
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._fit_X, self.n_features_in_ = X, X.shape[1]
        return self

    def kneighbors(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, distances, positions = next(nearest(self._fit_X, X, self.n_neighbors, self.p))
        return distances, positions

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        depth = max(min(self.depth, len(self._fit_X)), k := self.n_neighbors)
        key = "neighbours", id(self._fit_X), hash(X.tobytes()), depth, self.p, self.weights
        _, positions, weights = self.searches.get(key, lambda: self._search(X, depth))
        votes = None if weights is None else weights[:, :k]
        totals = tally(self._labels[positions[:, :k]], votes, len(self.classes_))
        return totals / totals.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _search(self, X: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, Any]:
        """With the training rows, so that no others take their ``id`` while this is kept."""
        positions = np.empty((len(X), depth), np.min_scalar_type(len(self._fit_X)))
        weights = np.empty(positions.shape) if self.weights == "distance" else None
        for block, distances, found in nearest(self._fit_X, X, depth, self.p):
            positions[block] = found
            if weights is not None:
                weights[block] = distance_weights(distances)
        return self._fit_X, positions, weights
