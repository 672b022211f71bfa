"""Points drawn as one path, for rows that move or change colour with a slider.

A browser redraws one path far sooner than a thousand marks. Each point is a tiny figure, which the
width of the stroke swells into the marker.
"""

import math

import numpy as np

from mlwidgets.views.scene import Line, Points, drawable

TINY = np.array([4e-4, 5e-4])  #: A fifth of a pixel across and up, in a plot of the usual size.
#: Each marker's figure, and its stroke as a share of the diameter of a circle of the same area.
#: Polygons start and end on an edge, where the stroke's round ends are hidden.
_FIGURES: dict[str, tuple[list[tuple[float, float]], float]] = {
    "circle": ([(0, 0), (0, 0)], 1.0),
    "square": ([(0, 1), (1, 1), (1, -1), (-1, -1), (-1, 1), (0, 1)], 0.8),
    "triangle-up": ([(0, -1), (1.7, -1), (0, 2), (-1.7, -1), (0, -1)], 0.62),
    "triangle-down": ([(0, 1), (1.7, 1), (0, -2), (-1.7, 1), (0, 1)], 0.62),
    "diamond": ([(0.5, 0.8), (1, 0), (0, -1.6), (-1, 0), (0, 1.6), (0.5, 0.8)], 0.75),
    "cross": ([(-10, 0), (10, 0), (np.nan, np.nan), (0, -10), (0, 10)], 0.42),
    "ellipse": ([(-7, 0), (7, 0)], 0.7),
}


def stroked(key: str, points: Points, members: np.ndarray | slice = slice(None)) -> Line:
    """Some of ``points``, all as strong as the strongest of them."""
    x, y, opacity = drawable(points)
    figure, share = _FIGURES[points.marker]
    across, up = (np.array([*figure, (np.nan, np.nan)]) * TINY).T
    x, y = (x[members, None] + across).ravel(), (y[members, None] + up).ravel()
    width = round(2 * share * math.sqrt(points.area / math.pi), 1)
    return Line(key, x, y, str(points.colour), width, float(opacity[members].max(initial=0)))
