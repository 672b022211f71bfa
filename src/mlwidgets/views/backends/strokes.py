"""Many points as a few paths, which a browser redraws far sooner than a mark for each.

Each point is a tiny figure, which the width of the stroke swells into the marker.
"""

import math
from typing import NamedTuple

import numpy as np

from mlwidgets.views.toolkit.scene import Swarm, drawable

TINY = 0.21  #: The unit of the figures, in pixels.
GAP = (np.nan, np.nan)
#: Each marker's figure, and its stroke as a share of the diameter of a circle of the same area.
#: Polygons start and end on an edge, where the stroke's round ends are hidden.
_FIGURES: dict[str, tuple[list[tuple[float, float]], float]] = {
    "circle": ([(0, 0)], 1.0),
    "square": ([(0, 0)], 0.88),
    "triangle-up": ([(0, -1), (1.7, -1), (0, 2), (-1.7, -1), (0, -1)], 0.62),
    "triangle-down": ([(0, 1), (1.7, 1), (0, -2), (-1.7, 1), (0, 1)], 0.62),
    "diamond": ([(0, 0), (0.1, 0.1)], 0.88),
    "cross": ([(-10, 0), (10, 0), GAP, (0, -10), (0, 10)], 0.42),
    "ellipse": ([(-7, 0), (7, 0)], 0.7),
}
SQUARE_ENDED = {"square", "diamond"}  #: The strokes of the other markers have round ends.


class Strokes(NamedTuple):
    """``x`` and ``y`` have a row for each opacity, faintest first. Every row ends on a point."""

    x: np.ndarray
    y: np.ndarray
    opacities: list[float]
    width: float


def stroked(swarm: Swarm, size: tuple[float, float]) -> Strokes:
    """For a plot of ``size`` pixels. The swarm must have a point."""
    x, y, opacity = drawable(swarm)
    figure, share = _FIGURES[swarm.marker]
    corners = (np.array([GAP, *figure]) * TINY / size).astype(np.float32)
    opacity = np.broadcast_to(opacity, len(x))
    levels, sizes = np.unique(opacity, return_counts=True)
    places = np.full((2, len(levels), sizes.max()), np.nan, np.float32)
    for row, (level, size) in enumerate(zip(levels, sizes, strict=True)):
        places[:, row, -size:] = x[opacity == level], y[opacity == level]
    paths = places[..., None] + corners.T[:, None, None]
    across, up = paths.reshape(2, len(levels), -1)
    width = round(2 * share * math.sqrt(swarm.area / math.pi), 1)
    return Strokes(across, up, levels.tolist(), width)
