"""Where a clustering's rows, centres and cells fall in a plane."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.clustering.grouping import NOISE, labels_at, members
from mlwidgets.analysis.clustering.projection import COMPONENTS, along
from mlwidgets.analysis.geometry.axes import GRID_CELLS, Axis, Plane
from mlwidgets.analysis.geometry.cloud import DENSITY_SHAPE, Cloud, Density, make_cloud, thinned
from mlwidgets.analysis.geometry.probe import complete, probe_rows
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import at_rows
from mlwidgets.runtime.cache import cached

GRID = (130, 170)  #: Rows and columns of the picture of the cells.
PLACED_ROWS = 2_000  #: Enough to find the components' directions in the encoded space.


@dataclass(frozen=True, eq=False)
class Direction:
    """How an encoded row changes along an axis.

    ``steps`` has a line for each level of a category, or else one for the whole length of the axis.
    """

    axis: Axis
    steps: np.ndarray

    def offsets(self, fractions: np.ndarray) -> np.ndarray:
        if not self.axis.levels:
            return np.outer(fractions, self.steps[0])
        levels = np.rint(self.axis.value(fractions)).astype(int)
        return self.steps[np.clip(levels, 0, len(self.steps) - 1)]

    def places(self, offsets: np.ndarray) -> np.ndarray:
        """Return the fractions of the axis that come nearest to these offsets."""
        along = offsets @ self.steps.T
        if self.axis.levels:
            return self.axis.fraction(along.argmax(axis=1))
        length = np.square(self.steps).sum()
        return along[:, 0] / length if length else np.full(len(offsets), 0.5)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A plane in the estimator's space, through the mean row. ``corner`` is its bottom left."""

    corner: np.ndarray
    x: Direction
    y: Direction

    def places(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.x.places(centres - self.corner), self.y.places(centres - self.corner)

    def moved(self, centre: np.ndarray, x: float, y: float) -> np.ndarray:
        """Return the centre at another place in the picture, and otherwise as it was."""
        for direction, to in ((self.x, x), (self.y, y)):
            now = (centre - self.corner)[None]
            if direction.axis.levels:
                own = direction.steps.any(axis=0)
                centre = np.where(own, direction.offsets(np.array([to]))[0], centre)
            else:
                centre = centre + direction.offsets(to - direction.places(now))[0]
        return centre


@dataclass(frozen=True, eq=False)
class Cells:
    """The cluster at each place of a grid whose first row is the bottom one."""

    clusters: np.ndarray
    depth: np.ndarray  #: From 0 on a border to 1 inside a cell.


def own_centres(fit: Fit) -> np.ndarray | None:
    """Return the estimator's centres, encoded, if it has any."""
    estimator = fit.trained.estimator
    centres = getattr(estimator, "cluster_centers_", getattr(estimator, "means_", None))
    return None if centres is None or not len(centres) else np.asarray(centres)


def sheet(fit: Fit, plane: Plane) -> Sheet | None:
    """Place a plane among the encoded rows; None if the estimator reads the table itself."""
    encoding = fit.algorithm.encoding(fit.study.problem, fit.values)
    return None if encoding.raw else _sheet(fit.study, plane, encoding)


@cached
def _sheet(study: Study, plane: Plane, encoding: Encoding) -> Sheet:
    preprocessor, mean, rows, X = _encoded_sample(study, encoding)
    pairs = list(zip(plane.names, plane.axes, strict=True))
    if plane.names != COMPONENTS:
        corner = mean.copy()
        return Sheet(corner, *(_direction(study, preprocessor, *pair, corner) for pair in pairs))
    at = np.column_stack([axis.fraction(along(study, name).values[rows]) for name, axis in pairs])
    mean, middle = X.mean(axis=0), at.mean(axis=0)
    steps = np.linalg.lstsq(at - middle, X - mean, rcond=None)[0]
    x, y = Direction(plane.axes[0], steps[:1]), Direction(plane.axes[1], steps[1:])
    return Sheet(mean - middle @ steps, x, y)


@cached
def _encoded_sample(study: Study, encoding: Encoding) -> tuple[Any, ...]:
    """Return the preprocessor, the mean encoded row, and a sample's positions and encoded rows."""
    data = study.problem.encoded(encoding)
    some = thinned(np.arange(len(data.fit_rows)), PLACED_ROWS)
    return data.preprocessor, data.X_fit.mean(axis=0), data.fit_rows[some], data.X_fit[some]


def _direction(
    study: Study, preprocessor: Pipeline, name: Hashable, axis: Axis, corner: np.ndarray
) -> Direction:
    """Return a feature's direction, and move ``corner`` to the start of its axis."""
    if axis.blank:
        return Direction(axis, np.zeros((1, len(corner))))
    cells = list(axis.levels) or [axis.low, axis.high]
    cells = [cell if np.isscalar(cell) else np.nan for cell in cells]  # rare levels, as a gap
    rows = probe_rows(study, complete(study, {}) | {name: cells}, len(cells))
    ends = preprocessor.transform(rows)
    own = np.ptp(ends, axis=0) > 0
    corner[own] = 0 if axis.levels else ends[0, own]
    return Direction(axis, ends * own if axis.levels else np.diff(ends, axis=0))


def nearest_cells(plane: Sheet, centres: np.ndarray) -> Cells:
    """Return the cell of each centre. Squared distance splits into a term for each axis."""
    height, width = GRID
    centres = centres - plane.corner
    across = -2 * centres @ plane.x.offsets(_middles(width)).T
    up = np.square(centres).sum(axis=1, keepdims=True)
    up = up - 2 * centres @ plane.y.offsets(_middles(height)).T
    best, second = np.full(GRID, np.inf), np.full(GRID, np.inf)
    clusters, rivals = np.zeros(GRID, dtype=int), np.zeros(GRID, dtype=int)
    for cluster in range(len(centres)):
        away = up[cluster][:, None] + across[cluster]
        wins = away < best
        np.copyto(rivals, cluster, where=away < second)
        np.copyto(rivals, clusters, where=wins)
        np.copyto(clusters, cluster, where=wins)
        np.minimum(second, np.maximum(best, away), out=second)
        np.minimum(best, away, out=best)
    sx, sy = (np.median(np.diff(part), axis=1) for part in (across, up))
    steepness = np.hypot(sx[:, None] - sx, sy[:, None] - sy)[clusters, rivals]
    return Cells(clusters, np.minimum(second - best, steepness + 1e-300) / (steepness + 1e-300))


@cached
def model_cells(fit: Fit, plane: Sheet) -> Cells | None:
    """Return what the model predicts all over the plane, if it can predict."""
    estimator = fit.trained.estimator
    if isinstance(estimator, KMeans):
        return nearest_cells(plane, estimator.cluster_centers_)
    if not hasattr(estimator, "predict"):
        return None
    coarse = max(1, np.sqrt(np.prod(GRID) * len(plane.corner) / GRID_CELLS))
    height, width = (int(np.ceil(side / coarse)) for side in GRID)
    grid = plane.y.offsets(_middles(height))[:, None] + plane.x.offsets(_middles(width))
    clusters = estimator.predict((grid + plane.corner).reshape(height * width, -1))
    return Cells(clusters.reshape(height, width), np.ones((height, width)))


def _middles(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count


def grouped_cloud(study: Study, plane: Plane, rows: np.ndarray, groups: np.ndarray | None) -> Cloud:
    x, y = (at_rows(along(study, name).values, rows) for name in plane.names)
    return make_cloud(*plane.axes, rows, x, y, groups)


def cluster_cloud(fit: Fit, plane: Plane, groups: np.ndarray, selection: np.ndarray) -> Cloud:
    """Return the rows, each in the group of its cluster. The last of ``groups`` is for noise."""
    study, key = fit.study, (plane, groups.tobytes())
    if not study.is_preview:
        rows, labels = members(fit)
        cloud = study.cache.get(
            ("cloud", fit.key, key), lambda: grouped_cloud(study, plane, rows, groups[labels])
        )
        return cloud.including(selection)

    # A preview keeps the shape of all the rows, and colours it from those that it has fitted.
    all_rows = partial(grouped_cloud, study, plane, study.included, None)
    cloud = study.whole.cache.get(("cloud", plane), all_rows).including(selection)
    paints = np.full(len(cloud.rows), NOISE, dtype=groups.dtype)
    paints[cloud.shown] = groups[labels_at(fit, cloud.shown_rows)]
    if cloud.density is None:
        return replace(cloud, groups=paints)
    rows, labels = members(fit)
    nearest = study.cache.get(("nearest", plane), lambda: _nearest_rows(study, plane, rows))
    shading = groups[labels][nearest]
    return replace(cloud, groups=paints, density=Density(cloud.density.counts, shading))


def _nearest_rows(study: Study, plane: Plane, rows: np.ndarray) -> np.ndarray:
    """Return the position in ``rows`` of the row drawn nearest to each cell of the density."""
    pairs = zip(plane.names, plane.axes, strict=True)
    places = np.column_stack([ax.fraction(along(study, name).values[rows]) for name, ax in pairs])
    grid = np.dstack(np.meshgrid(*map(_middles, DENSITY_SHAPE[::-1])))
    return KDTree(np.nan_to_num(places, nan=1e9)).query(grid)[1]
