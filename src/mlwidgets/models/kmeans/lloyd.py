"""Lloyd's algorithm in half-steps, ending where ``KMeans`` ends from the same start.

Everything here is in the encoded space that the estimator sees.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from sklearn.cluster import kmeans_plusplus

Phase = Literal["start", "assign", "update"]
Stop = Literal["no row moved", "centres within tol", "max_iter"]


@dataclass(frozen=True, eq=False, kw_only=True)
class HalfStep:
    """The state after one half-step. Its arrays are read-only."""

    phase: Phase
    centres: np.ndarray
    labels: np.ndarray | None = None  #: None at the start.
    inertia: float = np.nan  #: NaN at the start.
    iteration: int = 0  #: Rounds begun; at the end, ``KMeans.n_iter_``.
    moved: int = 0  #: Rows that an assignment put in another cluster; at first, all of them.
    #: Clusters that the latest assignment left with no rows. The update moves each to a far row.
    emptied: tuple[int, ...] = ()
    stop: Stop | None = None  #: Why the run has ended, if it has.

    _weights: np.ndarray = field(repr=False)
    #: The centres less the mean row. ``KMeans`` works on these, and rounding decides its ties.
    _centred: np.ndarray = field(repr=False)
    _assigned: np.ndarray = field(repr=False)  #: Labels before any move to an emptied cluster.
    _ending: Stop | None = field(default=None, repr=False)  #: Only a last assignment is to come.

    def __post_init__(self) -> None:
        for array in (self.centres, self.labels):
            if array is not None:
                array.setflags(write=False)


def start_centres(
    X: np.ndarray, k: int, how: str, random_state: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the rows that ``KMeans`` starts from with ``init=how`` and this seed."""
    if not 1 <= k <= len(X):
        raise ValueError(f"n_clusters must be from 1 to {len(X)}, the number of rows; got {k}.")
    if how == "k-means++":
        centred = X - X.mean(axis=0)
        return X[kmeans_plusplus(centred, k, sample_weight=weights, random_state=random_state)[1]]
    if how == "random":
        p = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
        return X[np.random.RandomState(random_state).choice(len(X), k, replace=False, p=p)]
    raise ValueError(f'init must be "k-means++" or "random"; got {how!r}.')


def first_step(X: np.ndarray, centres: np.ndarray, weights: np.ndarray | None = None) -> HalfStep:
    """Return the start: centres, and no row assigned yet."""
    centres = np.array(centres, dtype=float)
    if centres.shape[1:] != X.shape[1:] or not 1 <= len(centres) <= len(X):
        raise ValueError(
            f"centres must have 1 to {len(X)} rows and {X.shape[1]} columns; "
            f"got shape {centres.shape}."
        )
    if not np.isfinite(centres).all():
        raise ValueError("centres must be finite numbers; got a missing or infinite value.")
    unassigned = np.full(len(X), -1, dtype=np.min_scalar_type(-len(centres)))
    centred = centres - np.ascontiguousarray(X, dtype=float).mean(axis=0)
    weights = np.ones(len(X)) if weights is None else weights
    return HalfStep(
        phase="start", centres=centres, _weights=weights, _centred=centred, _assigned=unassigned
    )


def next_step(X: np.ndarray, step: HalfStep, tol: float, max_iter: int) -> HalfStep:
    """Return the following half-step, or ``step`` itself if the run has ended."""
    if step.stop:
        return step
    X = np.array(X, dtype=float, order="C")
    mean = X.mean(axis=0)
    X -= mean
    return _update(X, mean, step, tol, max_iter) if step.phase == "assign" else _assign(X, step)


def _assign(X: np.ndarray, step: HalfStep) -> HalfStep:
    centres = step._centred
    norms = np.einsum("ij,ij->i", centres, centres)
    nearest = [(norms - 2 * (X[part] @ centres.T)).argmin(axis=1) for part in _row_blocks(X)]
    labels = np.concatenate(nearest).astype(step._assigned.dtype)
    moved = int(np.count_nonzero(labels != step._assigned))
    emptied = np.flatnonzero(np.bincount(labels, step._weights, len(centres)) == 0)
    return replace(
        step,
        phase="assign",
        labels=labels,
        inertia=float(_squared_distances(X, centres, labels) @ step._weights),
        iteration=step.iteration + (step._ending is None),
        moved=moved,
        emptied=tuple(emptied.tolist()),
        stop=step._ending if moved or len(emptied) else "no row moved",
        _assigned=labels,
    )


def _update(X: np.ndarray, mean: np.ndarray, step: HalfStep, tol: float, max_iter: int) -> HalfStep:
    k, labels = len(step.centres), step._assigned.copy() if step.emptied else step._assigned
    weights = step._weights
    sizes = np.bincount(labels, weights, k)
    centres = np.column_stack([np.bincount(labels, weights * column, k) for column in X.T])
    if step.emptied and (squares := _squared_distances(X, step._centred, labels)).any():
        farthest = np.argpartition(squares, -len(step.emptied))[::-1]
        for cluster, row in zip(step.emptied, farthest, strict=False):
            centres[labels[row]] -= weights[row] * X[row]
            sizes[labels[row]] -= weights[row]
            centres[cluster] = weights[row] * X[row]
            sizes[cluster], labels[row] = weights[row], cluster
    for cluster, size in enumerate(sizes):
        # In place and in this order, as in scikit-learn, for a cluster that is still empty.
        centres[cluster] = centres[cluster] * (1 / size) if size else centres[sizes.argmax()]

    ending: Stop | None = None
    if not step.moved:
        labels = step._assigned
    elif np.square(centres - step._centred).sum() <= tol * np.vdot(X, X) / X.size:
        ending = "centres within tol"  # tol is a share of the columns' mean variance.
    elif step.iteration >= max_iter:
        ending = "max_iter"
    return replace(
        step,
        phase="update",
        centres=centres + mean,
        labels=labels,
        inertia=float(_squared_distances(X, centres, labels) @ weights),
        moved=0,
        stop=None if step.moved else "no row moved",
        _centred=centres,
        _ending=ending,
    )


def _squared_distances(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each row's squared distance from its centre."""
    parts = [np.square(X[part] - centres[labels[part]]).sum(axis=1) for part in _row_blocks(X)]
    return np.concatenate(parts)


def _row_blocks(X: np.ndarray, size: int = 8192) -> list[slice]:
    return [slice(start, start + size) for start in range(0, len(X), size)]
