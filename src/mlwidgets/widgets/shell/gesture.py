"""The pointer and the keyboard on a chart. js/pad.ts sends these."""

from dataclasses import dataclass

from mlwidgets.analysis.geometry.axes import Span
from mlwidgets.analysis.geometry.cloud import Cloud

REACH = 10  #: Pixels within which the pointer is on a point.
NUDGE = 0.02  #: How far an arrow key moves something, as a fraction of the picture.


@dataclass(frozen=True)
class Gesture:
    """Places are fractions of the plot, from its bottom left.

    ``phase`` is ``press``, ``drag``, ``release``, ``box`` (a finished rectangle), ``hover``,
    ``leave``, ``double``, ``resize``, ``nudge`` (arrow keys: ``x`` and ``y`` are −1, 0 or 1) or
    ``scale`` (plus and minus keys: ``x`` is 1 or −1).
    """

    phase: str
    x: float = 0
    y: float = 0
    x0: float = 0  #: Where the press was.
    y0: float = 0
    width: float = 1  #: Of the plot, in pixels.
    height: float = 1
    shift: bool = False

    @property
    def is_down(self) -> bool:
        return self.phase in ("press", "drag")

    @property
    def is_still(self) -> bool:
        """Whether it is part of a click: the pointer is, or was until now, where it was pressed."""
        away = max(abs(self.x - self.x0) * self.width, abs(self.y - self.y0) * self.height)
        return self.phase == "press" or (self.phase in ("drag", "release") and away < 3)

    @property
    def spans(self) -> tuple[Span, Span] | None:
        """The rectangle that was dragged out, unless it was only a click."""
        (left, right), (low, high) = sorted((self.x0, self.x)), sorted((self.y0, self.y))
        big = min((right - left) * self.width, (high - low) * self.height) >= 4
        return ((left, right), (low, high)) if big else None

    def point(self, cloud: Cloud | None, pixels: float = REACH) -> int | None:
        """Return the index of the nearest point in reach."""
        reach = pixels / self.width, pixels / self.height
        return cloud.nearest(self.x, self.y, reach) if cloud else None

    def row(self, cloud: Cloud | None, pixels: float = REACH) -> int | None:
        index = self.point(cloud, pixels)
        return None if cloud is None or index is None else int(cloud.rows[index])
