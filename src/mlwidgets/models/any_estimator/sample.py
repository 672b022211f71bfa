"""A few training rows as an estimator sees them: enough to size its ranges and to try it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import Pipeline

from mlwidgets.models.any_estimator.inspection import core_of, encoding_for, parts_of
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem

MEASURED_ROWS = 300
DENSITY_ROWS = 2_000
#: The share of rows that DBSCAN's own ``eps`` may leave as noise, and that a measured one leaves.
MOST_NOISE, USUAL_NOISE = 0.25, 0.1


def some_rows(problem: Problem, size: int) -> np.ndarray:
    """Sample about ``size`` training rows, with every class among them."""
    rows = problem.sample(problem.train, size)
    if problem.task.has_classes:
        y = problem.y[problem.train]
        missing = np.setdiff1d(y, problem.y[rows])
        rows = np.concatenate([rows, *(problem.train[y == label][:2] for label in missing)])
    return rows


def growing_rows(problem: Problem, size: int) -> Iterator[np.ndarray]:
    """Yield ever larger samples, and at last the fewest rows that a real fit will get."""
    while size < problem.smallest_fold:
        yield some_rows(problem, size)
        size *= 8
    yield min((rows for rows, _ in problem.folds), key=len, default=problem.train)


def sample(problem: Problem, encoding: Encoding, rows: np.ndarray) -> tuple[Any, np.ndarray]:
    """Return the rows encoded, and their targets."""
    if encoding.raw:
        X = Pipeline(problem.steps(encoding)).fit_transform(problem.X.iloc[rows], problem.y[rows])
    else:
        X = problem.encode_rows(encoding, rows, rows[:0]).X_fit
    return X, problem.classes[problem.y[rows]] if len(problem.classes) else problem.y[rows]


@dataclass(frozen=True, eq=False)
class Shape:
    """The sizes that sensible ranges depend on, in the units that reach the model."""

    rows: int = 100
    columns: int = 2
    spread: float = 1.0  #: The standard deviation of a numeric target.
    pull: float = 1.0  #: The largest covariance of a column with it; a lasso's useful limit.
    #: Between pairs of sampled rows.
    distances: np.ndarray = field(default_factory=lambda: np.ones(1))

    def distance(self, share: float) -> float:
        """Return the distance within which this share of the pairs of distinct rows lies."""
        below, beyond = divmod(share * (len(self._apart) - 1), 1)
        pair = self._apart[int(below) : int(below) + 2]
        return float(pair[0] + beyond * (pair[-1] - pair[0])) if len(pair) else 1.0

    @cached_property
    def _apart(self) -> np.ndarray:
        return np.sort(self.distances[self.distances > 0])


def usual_eps(problem: Problem, estimator: Any) -> float:
    """Return DBSCAN's own ``eps`` if it suits the rows, or else one that clusters most of them."""
    model, X = core_of(estimator)[1], _model_input(problem, estimator, DENSITY_ROWS)[0]
    count = min(max(2, round(model.min_samples * len(X) / len(problem.train))), len(X))
    metric = {name: getattr(model, name) for name in ("metric", "metric_params")}
    search = NearestNeighbors(n_neighbors=count, p=model.p or 2, **metric)
    distances, neighbours = search.fit(X).kneighbors(X)
    # A row joins a cluster once a core row, which may be itself, is within reach.
    needed = np.maximum(distances, distances[neighbours, -1]).min(axis=1)
    if np.mean(needed > model.eps) <= MOST_NOISE:
        return model.eps
    return math.ceil(100.01 * np.quantile(needed, 1 - USUAL_NOISE)) / 100


def _model_input(problem: Problem, estimator: Any, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return about ``size`` rows as they reach the estimator's last step, and their targets."""
    encoding, rows = encoding_for(estimator, problem, problem.scale), some_rows(problem, size)
    X, y = sample(problem, Encoding(encoding.scale), rows)
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        # Steps that fail leave the ranges approximate; the trial fit reports why they failed.
        with suppress(Exception):
            made = clone(estimator[:-1]).fit_transform(*sample(problem, encoding, rows))
            X = np.nan_to_num(np.asarray(made.toarray() if issparse(made) else made, dtype=float))
    return X, y


def measure(problem: Problem, estimator: Any) -> Shape:
    X, y = _model_input(problem, estimator, MEASURED_ROWS)
    spread = pull = 1.0
    if problem.task.has_amounts and y.std() > 0:
        if any(isinstance(part, TransformedTargetRegressor) for part in parts_of(estimator)):
            y = y / y.std()
        spread, pull = y.std(), np.abs((y - y.mean()) @ X).max() / len(y) or 1.0
    return Shape(problem.smallest_fold, X.shape[1], float(spread), float(pull), pdist(X))
