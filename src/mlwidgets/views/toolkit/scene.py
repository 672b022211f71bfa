"""A picture as plain data. ``views/backends`` draws it.

Coordinates are fractions of the axes, from the bottom left. A layer's ``key`` names it.
"""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from mlwidgets.analysis.geometry.axes import Axis, Window
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, MUTED, sign, swatch
from mlwidgets.views.toolkit.text import cell, shortened


@dataclass(frozen=True, eq=False)
class Raster:
    """A translucent PNG over the whole plot."""

    key: str
    address: str  #: The PNG, as a ``data:`` address.

    @classmethod
    def of(cls, key: str, rgb: np.ndarray, alpha: np.ndarray) -> "Raster":
        """Encode a grid of colours and opacities from 0 to 1, whose first row is the bottom one."""
        pixels = np.dstack([rgb, (alpha * 255).astype(np.uint8)])[::-1]
        buffer = io.BytesIO()
        Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
        return cls(key, f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}")

    @classmethod
    def empty(cls, key: str) -> "Raster":
        return cls.of(key, np.zeros((1, 1, 3), np.uint8), np.zeros((1, 1)))

    @property
    def png(self) -> bytes:
        return base64.b64decode(self.address.partition(",")[2])

    @property
    def pixels(self) -> np.ndarray:
        """Red, green, blue and opacity as bytes, from the top row down."""
        return np.asarray(Image.open(io.BytesIO(self.png)))


@dataclass(frozen=True, eq=False)
class Points:
    key: str
    x: ArrayLike = ()
    y: ArrayLike = ()
    colour: str | tuple[str, ...] = INK  #: One for all, or one each.
    marker: str = "circle"  #: Of a ``Swarm``; other points are circles.
    area: int = 22  #: In square pixels.
    opacity: ArrayLike = 1.0  #: One for all, or one each.
    stroke: str | None = None
    stroke_width: float = 1.2
    hollow: bool = False
    rows: np.ndarray | None = None  #: Their positions in the table, if they are rows.


class Swarm(Points):
    """Up to thousands of solid points of one colour, at only a few different opacities."""


@dataclass(frozen=True, eq=False)
class Line:
    """A path, broken at each NaN. ``filled`` makes it a closed shape with no outline."""

    key: str
    x: ArrayLike = ()
    y: ArrayLike = ()
    colour: str = INK
    width: float = 1.5
    opacity: float = 1.0
    dashed: bool = False
    filled: bool = False
    rows: np.ndarray | None = None  #: The position of the row at each point, or -1.


@dataclass(frozen=True, eq=False)
class Text:
    """Small words, whose baseline starts, has its middle or ends at a place."""

    key: str
    x: float
    y: float
    words: str
    colour: str = MUTED
    anchor: str = "middle"
    bold: bool = False


Layer = Raster | Points | Line | Text


@dataclass(frozen=True, eq=False)
class Scene:
    x_axis: Axis
    y_axis: Axis
    layers: list[Layer]
    compact: bool = False  #: A small figure, with few ticks, a grid and no axis labels.

    @property
    def most_ticks(self) -> tuple[int, int]:
        return (3 if self.x_axis.dates else 5, 4) if self.compact else (7, 6)

    @property
    def labels(self) -> list[str]:
        axes = self.x_axis, self.y_axis
        return ["" if self.compact else shortened(axis.label, 56) for axis in axes]

    @property
    def window(self) -> Window:
        return (self.x_axis.low, self.x_axis.high), (self.y_axis.low, self.y_axis.high)

    @property
    def inset(self) -> str:
        """The margins, as a style."""
        sides = (f"{self.margins[side]}px" for side in ("top", "right", "bottom", "left"))
        return f"margin:{' '.join(sides)}"

    @property
    def margins(self) -> dict[str, int]:
        if self.compact:
            return {"top": 6, "right": 10, "bottom": 22, "left": 42}
        if self.x_axis.blank and self.y_axis.blank:
            return dict.fromkeys(("top", "right", "bottom", "left"), 2)
        worded = self.y_axis.dates or any(len(cell(name)) > 4 for name in self.y_axis.levels)
        return {"top": 4, "right": 6, "bottom": 42, "left": 84 if worded else 58}


@dataclass(frozen=True)
class Caption:
    """An entry of a legend. Its mark is a ``group``'s swatch, or one of ``SIGNS``, or none."""

    text: str
    group: int | None = None
    sign: str = ""
    colour: str = MUTED  #: Of the sign.
    tip: str = ""
    is_reading: bool = False  #: A figure that changes during a drag, and so has room of its own.

    @property
    def is_marked(self) -> bool:
        return self.group is not None or bool(self.sign)

    @property
    def html(self) -> Html:
        drawn = tag(
            "svg.sign", sign(self.sign, self.colour), viewBox="0 0 12 12", aria_hidden="true"
        )
        mark = swatch(self.group) if self.group is not None else bool(self.sign) and drawn
        return tag(
            f"span.key.{'reading' * self.is_reading}", mark, self.text, title=self.tip or self.text
        )


@dataclass(frozen=True, eq=False)
class Plot:
    """A scene with the markup above it, and the legend and remarks below.

    ``pointer`` is ``"drag"`` (every move is reported), ``"box"`` (a rectangle is) or ``"none"``.
    """

    scene: Scene
    head: Html = field(default_factory=Html)
    legend: Sequence[Caption] = ()
    remarks: Sequence[str] = ()
    description: str = ""  #: For screen readers.
    pointer: str = "drag"
    cursor: str = "crosshair"
    stale: bool = False  #: Shown faded while its successor is computed.

    @property
    def foot(self) -> Html:
        words = " · ".join(filter(None, self.remarks))
        remarks = tag("p.hint" if self.scene.compact else "span.hint.remarks", words, title=words)
        return join((caption.html for caption in self.legend), remarks)


def band(
    key: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, opacity: float
) -> Line:
    """Return the area between two curves."""
    x, low, high = (np.asarray(part, float) for part in np.broadcast_arrays(x, low, high))
    known = np.isfinite(x + low + high)
    x, y = np.r_[x[known], x[known][::-1]], np.r_[low[known], high[known][::-1]]
    return Line(key, x, y, colour, opacity=opacity, filled=True)


def segments(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``x`` and ``y`` of one ``Line`` that draws separate strokes."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(np.atleast_1d(x0), y0, x1, y1, np.nan)
    return np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()


def drawable(layer: Points | Line) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return ``x``, ``y`` and opacities, less points with no place, and none far off the plot."""
    x, y = (np.atleast_1d(np.asarray(values, dtype=float)) for values in (layer.x, layer.y))
    opacity = np.atleast_1d(np.round(np.asarray(layer.opacity, dtype=float), 2))
    if isinstance(layer, Points):
        known = np.isfinite(x + y)
        x, y, opacity = x[known], y[known], opacity[known] if len(opacity) > 1 else opacity
    x, y = (np.clip(values, -1e4, 1e4).astype(np.float32) for values in (x, y))
    return x, y, opacity
