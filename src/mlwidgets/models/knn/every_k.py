"""``KNeighborsClassifier``'s predictions for every k, from one search."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from sklearn import get_config
from sklearn.neighbors import KDTree, KNeighborsClassifier, NearestNeighbors

from mlwidgets.models.knn.search import TIED, nearest
from mlwidgets.models.knn.votes import distance_weights, tally
from mlwidgets.runtime.cores import pools, serial_blas

LOOK_AHEAD = 8  #: Neighbours found beyond the largest k, to see where a tie ends.
REFEREED_K = 30  #: Among more neighbours, which of two tied rows votes hardly moves a share.
HANDICAP = 1e-7  #: Spread over the classes, so that an equal vote goes to the first.


@serial_blas()
def predictions(
    X_fit: np.ndarray, y: np.ndarray, points: np.ndarray, ks: Sequence[int], weights: str, p: float
) -> np.ndarray:
    """Return the class index predicted at each point, one row for each of ``ks``.

    Where equally distant rows compete for the last places and could turn the vote, the answer
    depends on the order of scikit-learn's own search, so scikit-learn is asked.
    """
    n_classes, weighted = int(y.max()) + 1, weights == "distance"
    referee = _Referee(X_fit, y, weights, p, len(points))
    points, copies = _distinct(points)
    places = np.asarray(ks) - 1
    depth = min(max(ks) + LOOK_AHEAD, len(X_fit))
    predicted = np.empty((len(ks), len(points)), dtype=np.min_scalar_type(n_classes))
    doubtful = np.empty(predicted.shape, dtype=bool)
    for block, distances, positions in nearest(X_fit, points, depth, p):
        labels = y.take(positions)
        votes = distance_weights(distances) if weighted else np.ones(labels.shape)
        leaders, totals = _count(labels, votes, n_classes)
        predicted[:, block] = leaders[:, places].T
        doubts = _doubts(distances, labels, votes, leaders, totals, weighted)
        doubtful[:, block] = doubts[:, places].T
    for row in np.flatnonzero(doubtful.any(axis=1)).tolist():
        predicted[row, doubtful[row]] = referee.predict(points[doubtful[row]], ks[row])
    return predicted[:, copies]


def probabilities(
    X_fit: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    points: np.ndarray,
    ks: Sequence[int],
    weights: str,
    p: float,
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each of ``ks``, rising, with the classes' shares of the vote at each point."""
    referee, weighted = _Referee(X_fit, y, weights, p, len(points)), weights == "distance"
    points, copies = _distinct(points)
    depth = min(max(ks) + LOOK_AHEAD, len(X_fit))
    labels = np.empty((depth, len(points)), dtype=np.min_scalar_type(n_classes))
    votes = np.empty(labels.shape) if weighted else np.ones((depth, 1))
    doubtful = np.zeros((depth, len(points)), dtype=bool)
    with serial_blas():
        for block, distances, positions in nearest(X_fit, points, depth, p):
            labels[:, block] = y.take(positions).T
            if weighted:
                votes[:, block] = distance_weights(distances).T
            near = distances[:, : REFEREED_K + 1]
            tied = near[:, :-1] >= near[:, 1:] * (1 - TIED)
            doubtful[: tied.shape[1], block] = tied.T
    totals, every, wanted = np.zeros((len(points), n_classes)), np.arange(len(points)), set(ks)
    for k in range(1, max(ks) + 1):
        totals[every, labels[k - 1]] += votes[k - 1]
        if k in wanted:
            shares, unsure = totals.copy(), doubtful[k - 1]
            if unsure.any():
                shares[unsure] = referee.totals(points[unsure], k, n_classes)
            yield k, (shares / shares.sum(axis=1, keepdims=True))[copies]


def _distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows, and where each of the given rows is among them."""
    points = np.ascontiguousarray(points, dtype=float)
    keys = points.view(np.dtype((np.void, points[0].nbytes))).ravel()
    _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
    return points[first], copies


def _count(labels: np.ndarray, votes: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return, after each neighbour's vote, the leading class and the total of the voter's own."""
    boxes = np.tile(np.linspace(0, -HANDICAP, n_classes), len(labels))
    cells = (labels + n_classes * np.arange(len(labels))[:, None]).T.copy()
    running = votes.T.copy()
    for cell, total in zip(cells, running, strict=True):
        total += boxes[cell]
        boxes[cell] = total
    totals = running.T.copy()
    leads = totals == np.maximum.accumulate(totals, axis=1)
    return np.take_along_axis(labels, _last_place(leads), axis=1), totals


def _last_place(marked: np.ndarray) -> np.ndarray:
    """Return the latest marked place so far along each row, or 0."""
    return np.maximum.accumulate(marked * np.arange(marked.shape[1]), axis=1)


def _doubts(
    distances: np.ndarray,
    labels: np.ndarray,
    votes: np.ndarray,
    leaders: np.ndarray,
    totals: np.ndarray,
    weighted: bool,
) -> np.ndarray:
    """Mark where another order among tied rows, or another rounding, could change the leader."""
    doubts = np.zeros(labels.shape, dtype=bool)
    tied = distances[:, :-1] >= distances[:, 1:] * (1 - TIED)
    rows = np.flatnonzero(tied.any(axis=1) | weighted)
    tied, labels, votes, leaders, totals = (a[rows] for a in (tied, labels, votes, leaders, totals))

    top = np.maximum.accumulate(totals, axis=1)
    rival = np.where(labels == leaders, 0, totals)
    rival[:, 1:] = np.where(leaders[:, 1:] == leaders[:, :-1], rival[:, 1:], top[:, :-1])
    margin = top - np.maximum.accumulate(rival, axis=1)
    rounding = 10 * HANDICAP * top
    if weighted:
        doubts[rows] = (margin <= rounding) & (distances[rows, :1] > 0)
    if not tied.any():
        return doubts

    # Each place's run of tied rows. The last run may go on beyond the rows that were found.
    places, edge = np.arange(labels.shape[1]), np.ones((len(rows), 1), dtype=bool)
    first = _last_place(np.hstack([edge, ~tied]))
    last = places[-1] - _last_place(np.hstack([edge, ~tied[:, ::-1]]))[:, ::-1]
    endless = last == places[-1]
    changes = np.hstack([edge, labels[:, 1:] != labels[:, :-1]])
    mixed = np.take_along_axis(_last_place(changes), last, axis=1) > first
    inside = places - first + 1
    swaps = np.where(endless, inside, np.minimum(inside, last - places) * mixed)
    doubts[rows] |= (swaps * votes > 0) & (margin <= 2 * swaps * votes + rounding)
    return doubts


class _Referee:
    """Predicts a few points as ``KNeighborsClassifier`` would among ``n_points`` of them."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: str, p: float, n_points: int) -> None:
        self._X, self._y, self._weights, self._p, self._n_points = X, y, weights, p, n_points

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._X, leaf_size=KNeighborsClassifier().leaf_size, p=self._p)

    @cached_property
    def _brute(self) -> NearestNeighbors:
        return NearestNeighbors(p=self._p, algorithm="brute").fit(self._X)

    def predict(self, points: np.ndarray, k: int) -> np.ndarray:
        distances, positions = self._search(points, k)
        labels = self._y[positions]
        if self._weights == "uniform":
            return tally(labels, None, labels.max() + 1).argmax(axis=1)
        # Unscaled, and summed class by class: close votes must round as scikit-learn's do.
        with np.errstate(divide="ignore"):
            votes = np.where(distances[:, :1] == 0, distances == 0, 1 / distances)
        present = np.unique(labels)
        return present[np.argmax([(votes * (labels == c)).sum(axis=1) for c in present], axis=0)]

    def totals(self, points: np.ndarray, k: int, n_classes: int) -> np.ndarray:
        distances, positions = self._search(points, k)
        weights = distance_weights(distances) if self._weights == "distance" else None
        return tally(self._y[positions], weights, n_classes)

    def _search(self, points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        # The two searches break ties differently; this is how algorithm="auto" picks between them.
        if self._X.shape[1] <= 15 and k < len(self._X) // 2:
            return self._tree.query(points, k)
        # Threads that share out the training rows change the order of ties. The classifier's do
        # not when it has many points, or counts equal votes by a distance other than Euclid's.
        threads = max((pool.num_threads for pool in pools("openmp").lib_controllers), default=1)
        many = self._n_points > 4 * get_config()["pairwise_dist_chunk_size"] * threads
        in_order = many or (self._weights == "uniform" and self._p != 2)
        with pools("openmp").limit(limits=1 if in_order else None):
            return self._brute.kneighbors(points, k)
