"""Rows as points in a picture. Beyond a few thousand, a density and a sample stand for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis

MOST_POINTS = 2_000  #: Up to this many rows are all drawn as points.
SAMPLE_POINTS = 600
RARE_POINTS = 200  #: The allowance for small groups, and again for outliers.
DENSITY_SHAPE = (150, 210)
BLOCK_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Density:
    """Rows per cell, and the group that has most of them. The first row is the bottom one."""

    counts: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True, eq=False)
class Cloud:
    """The rows in view, in table order. ``x`` and ``y`` are fractions of the axes."""

    x_axis: Axis
    y_axis: Axis
    rows: np.ndarray
    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray  #: A class or cluster index for each row; -1 for none.
    shown: np.ndarray  #: Indices into the arrays above of those drawn as points.
    density: Density | None
    with_gaps: int  #: Rows that have no place, for want of a value.

    @cached_property
    def shown_rows(self) -> np.ndarray:
        return self.rows[self.shown]

    def find(self, rows: np.ndarray) -> np.ndarray:
        """Return the indices of those of ``rows`` that are in view."""
        if not len(self.rows):
            return np.empty(0, dtype=int)
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return places[self.rows[places] == rows]

    def including(self, rows: np.ndarray) -> "Cloud":
        """Return the cloud with some of ``rows`` added to its sample."""
        if len(self.shown) == len(self.rows) or not len(rows):
            return self
        return replace(self, shown=np.union1d(self.shown, thinned(self.find(rows), RARE_POINTS)))

    def inside(self, x: tuple[float, float], y: tuple[float, float]) -> np.ndarray:
        """Return every row in a rectangle, whether or not it is drawn as a point."""
        return self.rows[(self.x >= x[0]) & (self.x <= x[1]) & (self.y >= y[0]) & (self.y <= y[1])]

    def nearest(self, x: float, y: float, reach: tuple[float, float]) -> int | None:
        """Return the index of the point nearest to a place, if it is within reach on each axis."""
        away = np.hypot((self.x[self.shown] - x) / reach[0], (self.y[self.shown] - y) / reach[1])
        return int(self.shown[away.argmin()]) if len(away) and away.min() <= 1 else None


def thinned(items: np.ndarray, most: int) -> np.ndarray:
    """Return at most ``most`` items, evenly spaced."""
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).astype(int)]


def make_cloud(
    x_axis: Axis,
    y_axis: Axis,
    rows: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None = None,
    most_points: int = MOST_POINTS,
) -> Cloud:
    """Place ``rows``, which are sorted positions in the table, at ``x`` and ``y``."""
    x, y = _fractions(x_axis, x), _fractions(y_axis, y)
    groups = np.zeros(len(rows), dtype=np.int8) if groups is None else groups
    with_gaps = int(np.count_nonzero(np.isnan(x + y)))
    in_view = (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)
    if not in_view.all():
        rows, x, y, groups = rows[in_view], x[in_view], y[in_view], groups[in_view]
    if len(rows) <= most_points:
        return Cloud(x_axis, y_axis, rows, x, y, groups, np.arange(len(rows)), None, with_gaps)

    height, width = DENSITY_SHAPE
    cells = (y * (height - 1e-3)).astype(np.int32) * width + (x * (width - 1e-3)).astype(np.int32)
    n_groups = min(int(groups.max()) + 2, 102)
    tally = np.bincount(
        cells * n_groups + np.minimum(groups + 1, n_groups - 1), minlength=height * width * n_groups
    ).reshape(-1, n_groups)
    counts = tally.sum(axis=1)
    density = Density(
        counts.reshape(DENSITY_SHAPE), tally.argmax(axis=1).reshape(DENSITY_SHAPE) - 1
    )
    shown = _sample(x, y, groups, np.flatnonzero((counts == 1)[cells]), tally.sum(axis=0))
    return Cloud(x_axis, y_axis, rows, x, y, groups, shown, density, with_gaps)


def _fractions(axis: Axis, values: np.ndarray) -> np.ndarray:
    result = np.empty(len(values), dtype=np.float32)
    for at in range(0, len(values), BLOCK_ROWS):
        result[at : at + BLOCK_ROWS] = axis.fraction(values[at : at + BLOCK_ROWS])
    return result


def _sample(
    x: np.ndarray, y: np.ndarray, groups: np.ndarray, alone: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Return a random sample, with the small groups and the furthest lone rows added."""
    chosen = np.random.default_rng(0).choice(len(x), SAMPLE_POINTS, replace=False)
    away = sum(((v[alone] - v[chosen].mean()) / (v[chosen].std() + 1e-6)) ** 2 for v in (x, y))
    parts = [chosen, alone[np.argsort(away)[-RARE_POINTS:]]]
    small = np.flatnonzero((sizes > 0) & (sizes < len(x) / 20)) - 1
    for group in small:
        parts.append(thinned(np.flatnonzero(groups == group), RARE_POINTS // len(small)))
    return np.unique(np.concatenate(parts))
