"""What a classifier says across a slice of its features, and at the probe."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier

from mlwidgets.analysis.geometry.axes import GRID_CELLS, Plane
from mlwidgets.analysis.geometry.probe import Probe, probe_rows, ranges
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import coded, without_rule
from mlwidgets.data.kinds.date import blurred_period
from mlwidgets.models.algorithm import fewer_rows
from mlwidgets.models.knn.votes import Votes, distance_weights, without_fixed_columns
from mlwidgets.models.preprocess import Encoding
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import threads_for
from mlwidgets.runtime.isolation import isolated

GRID = (108, 144)
FEW_NEIGHBOURS = 32  #: While a slice is dragged, its search goes no further than it must.


@dataclass(frozen=True)
class Slice(Plane):
    """A plane through the model: two features vary, and ``fixed`` holds the others."""

    fixed: tuple[tuple[Hashable, Any], ...]

    @property
    def shape(self) -> tuple[int, int]:
        return (1 if self.axes[1].blank else GRID[0], GRID[1])


@dataclass(frozen=True, eq=False)
class Surface:
    """The class predicted in each cell, and its lead from 0 to 1. The first row is the bottom."""

    classes: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True, eq=False)
class Verdict:
    """The prediction at the probe. ``neighbours`` are the rows that voted, if rows vote."""

    predicted: int
    shares: np.ndarray | None
    neighbours: np.ndarray | None = None
    counts: np.ndarray | None = None
    weighted: bool = False  #: Whether ``counts`` would mislead, as a preview's would.

    @property
    def tied(self) -> np.ndarray:
        """The classes that share the largest vote, if more than one does."""
        if self.shares is None or self.neighbours is None:
            return np.empty(0, dtype=int)
        top = np.flatnonzero(self.shares == self.shares.max())
        return top if len(top) > 1 else top[:0]


def surface(fit: Fit, plane: Slice) -> Surface:
    voter, positive = _voter(fit), fit.study.problem.positive
    shares: np.ndarray | None
    if voter is not None:
        k, cut = voter.n_neighbors, fit.threshold
        shares = _votes(fit, plane, voter, k).shares(k, voter.weights)
        classes = shares.argmax(axis=1)
        if cut is not None:
            classes = np.where(shares[:, positive] >= np.float32(cut), positive, 1 - positive)
    else:
        labels, odds = zip(*(_ask(fit, block) for block in _grid(fit, plane)), strict=True)
        classes, shares = np.concatenate(labels), None if odds[0] is None else np.vstack(odds)
    confidence = (
        np.full(len(classes), 0.7) if shares is None else _lead(shares, fit.threshold, positive)
    )
    return Surface(classes.reshape(plane.shape), confidence.reshape(plane.shape))


def prepare_every_k(fit: Fit, plane: Slice) -> None:
    """Search the grid once, far enough for any k on the slider."""
    if (voter := _voter(fit)) is not None and not fit.study.is_large:
        _votes(fit, plane, voter, _slider_end(fit))


@cached
def verdict(fit: Fit, probe: Probe) -> Verdict:
    problem, voter = fit.study.final, _voter(fit)
    point = encoded_probe(fit, probe)
    if voter is None:
        classes, shares = _ask(fit, point)
        has_odds = shares is not None and hasattr(fit.trained.estimator, "predict_proba")
        return Verdict(int(classes[0]), shares[0] if shares is not None and has_odds else None)
    distances, positions = voter.kneighbors(point)
    rows = problem.train[positions[0]]
    weighted = voter.weights == "distance"
    n = len(problem.classes)
    votes = np.bincount(problem.y[rows], distance_weights(distances)[0] if weighted else None, n)
    predicted = votes.argmax() if fit.threshold is None else _ask(fit, point)[0][0]
    counts = np.bincount(problem.y[rows], minlength=n)
    weighted = weighted or fit.study.is_preview
    return Verdict(int(predicted), votes / votes.sum(), rows, counts, weighted)


def _voter(fit: Fit) -> KNeighborsClassifier | None:
    """Return the estimator if it is plain kNN, whose votes can be counted for every k at once."""
    estimator = without_rule(fit.trained.estimator)
    plain = type(estimator) is KNeighborsClassifier
    plain = plain and estimator.metric == "minkowski"
    plain = plain and estimator.weights in ("uniform", "distance") and not estimator.metric_params
    return estimator if plain and _encoding(fit).degree == 1 else None


def _slider_end(fit: Fit) -> int:
    end = int(getattr(fit.params.get("n_neighbors"), "high", FEW_NEIGHBOURS))
    return fewer_rows(end, fit.study.problem)


def _votes(fit: Fit, plane: Slice, voter: KNeighborsClassifier, k: int) -> Votes:
    study, end = fit.study, max(_slider_end(fit), k)

    def search(most_k: int) -> Votes:
        problem = study.final
        # Each encoded column follows one feature, so the grid's two edges give all of it.
        height, width = plane.shape
        edges = _cells(fit, plane, np.r_[:width, : height * width : width])
        X, edges = without_fixed_columns(fit.recipe.encoded(problem).X_fit, edges, voter.p)
        across, up = edges[:width], edges[width:]
        grid = np.where(np.ptp(across, axis=0) > 0, across, up[:, None]).reshape(height * width, -1)
        return Votes(X, problem.y[problem.train], len(problem.classes), grid, voter.p, most_k)

    most_k = min(end, FEW_NEIGHBOURS << ((k - 1) // FEW_NEIGHBOURS).bit_length())
    key = "votes", plane, voter.p
    return study.cache.peek((key, end)) or study.cache.get((key, most_k), lambda: search(most_k))


def _grid(fit: Fit, plane: Slice) -> Iterable[np.ndarray]:
    """Encode every cell: at once and cached for a narrow table, in blocks for a wide one."""
    cells = np.arange(math.prod(plane.shape))
    width = getattr(fit.trained.estimator, "n_features_in_", len(fit.study.features))
    parts = np.array_split(cells, 1 + len(cells) * width // GRID_CELLS)
    if len(parts) > 1:
        return (_cells(fit, plane, part) for part in parts)
    return [fit.cache.get(("grid", plane, _encoding(fit)), lambda: _cells(fit, plane, cells))]


def _cells(fit: Fit, plane: Slice, cells: np.ndarray) -> np.ndarray:
    """Encode cells of the grid, which are numbered along its rows."""
    height, width = plane.shape
    places = (cells % width + 0.5) / width, (cells // width + 0.5) / height
    along = zip(plane.names, plane.axes, places, strict=True)
    values = dict(plane.fixed) | {name: axis.cells(at) for name, axis, at in along}
    for name, axis in zip(plane.named, plane.axes, strict=False):
        # A date's quick cycles are held still, where the grid is too coarse to show them.
        if period := blurred_period(fit.study.problem.columns[name], axis.high - axis.low, height):
            typical = ranges(fit.study)[name].typical
            values[name] = typical + np.rint((values[name] - typical) / period) * period
    return _encode(fit, values, len(cells))


def encoded_probe(fit: Fit, probe: Probe) -> np.ndarray:
    key = ("probe", tuple(probe.values()), _encoding(fit))
    return fit.cache.get(key, lambda: _encode(fit, probe, 1))


def _encoding(fit: Fit) -> Encoding:
    return fit.algorithm.encoding(fit.study.problem, fit.values)


def _encode(fit: Fit, cells: Probe, count: int) -> np.ndarray:
    with isolated():
        return fit.trained.pipeline[:-1].transform(probe_rows(fit.study, cells, count))


def _ask(fit: Fit, X: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the estimator's classes, and a share for each class if it can give one."""
    problem, estimator = fit.study.problem, fit.trained.estimator
    with isolated(), threads_for(estimator, len(X)):
        classes = coded(problem, estimator.predict(X))
        if hasattr(estimator, "predict_proba"):
            odds = estimator.predict_proba(X)
        elif hasattr(estimator, "decision_function"):
            scores = estimator.decision_function(X).reshape(len(X), -1)
            scores = np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
            odds = softmax(scores, axis=1)
        else:
            return classes, None
    if odds.shape[1] != len(estimator.classes_):
        return classes, None
    shares = np.zeros((len(X), len(problem.classes)))
    shares[:, coded(problem, estimator.classes_)] = np.nan_to_num(odds)
    return classes, shares


def _lead(shares: np.ndarray, threshold: float | None, positive: int) -> np.ndarray:
    """Return how far the winner is ahead of the runner-up, or of the threshold."""
    if threshold is not None and 0 < threshold < 1:
        past = shares[:, positive] - threshold
        return np.where(past > 0, past / (1 - threshold), -past / threshold)
    first = second = np.zeros(len(shares), dtype=shares.dtype)
    for column in shares.T:
        first, second = np.maximum(first, column), np.maximum(second, np.minimum(first, column))
    return first - second
