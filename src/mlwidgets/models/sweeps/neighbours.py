"""Nearest neighbours: one search for the largest k, and running means."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlwidgets.models.knn.search import TIED, nearest
from mlwidgets.models.knn.votes import distance_weights
from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut, output

#: The most of all votes that may hang on the order of equally distant rows. Past it, that order
#: shows in the curve, so scikit-learn is asked.
TIED_SHARE = 0.005


def _running_means(model: Any, rows: FoldData, ks: Sequence[int]) -> np.ndarray | None:
    p = {"minkowski": model.p, "euclidean": 2, "manhattan": 1}.get(model.metric, 0)
    if p < 1 or model.metric_params or callable(model.weights) or ks[-1] > len(rows.y):
        return None
    y = rows.y[:, None] == np.unique(rows.y) if is_classifier(model) else rows.y[:, None]
    places, depth = np.array(ks) - 1, min(ks[-1] + 1, len(y))
    means, tied = np.empty((len(ks), len(rows.X_check), y.shape[1])), np.zeros(len(ks))
    for block, distances, positions in nearest(rows.X, rows.X_check, depth, p):
        weighted = model.weights == "distance"
        weights = distance_weights(distances) if weighted else np.ones(distances.shape)
        totals = weights.cumsum(axis=1)[:, places]
        for column, values in enumerate(y.T):
            sums = (weights * values.take(positions)).cumsum(axis=1)[:, places]
            means[:, block, column] = (sums / totals).T
        beyond = distances[:, np.minimum(places + 1, depth - 1)]
        at_stake = weights[:, places] / totals
        tied += (at_stake * (distances[:, places] >= beyond * (1 - TIED))).sum(axis=0)
    swept = means if is_classifier(model) else means[..., 0]
    for place in np.flatnonzero(tied > TIED_SHARE * len(rows.X_check)).tolist():
        model.set_params(n_neighbors=ks[place]).fit(rows.X, rows.y)
        swept[place] = output(model, rows.X_check)
    return swept


NEIGHBOURS = Shortcut(
    (KNeighborsRegressor, KNeighborsClassifier), "n_neighbors", _running_means, integer=True
)
