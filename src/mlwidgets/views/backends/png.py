"""Paints scenes as a PNG, for the readers of a notebook that cannot show SVG."""

import io
import math
from itertools import cycle
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from mlwidgets.views.backends.fonts import font_for
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.palette import INK, LIGHT, MUTED, PAPER, RULE, corners
from mlwidgets.views.toolkit.scene import Caption, Points, Raster, Scene, Text, drawable
from mlwidgets.views.toolkit.ticks import ticks

ZOOM = 2  #: It is painted this much larger and then reduced, which smooths the edges.
DASH = 6 * ZOOM
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


class PngCanvas:
    """A white page. Places and sizes are in the pixels of the finished picture."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * ZOOM, height * ZOOM), LIGHT[PAPER])
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def text(
        self, words: str, x: float, y: float, size: int = 12, colour: str = INK, anchor: str = "ls"
    ) -> None:
        """Write one line of text, with ``y`` as its baseline."""
        _write(self._pen, (x * ZOOM, y * ZOOM), words, size, colour, anchor)

    heading = text  # It has no bold font.

    def width_of(self, words: str) -> float:
        return font_for(_one_line(words), 12 * ZOOM).getlength(_one_line(words)) / ZOOM

    def mark(self, caption: Caption, x: float, y: float) -> None:
        """Draw a legend's mark in the square whose top left corner is given."""
        if caption.group is not None:
            shape = (corners(palette.marker(caption.group), 56) + np.array([x, y]) + 6) * ZOOM
            self._pen.polygon(shape.ravel().tolist(), _ink(palette.colour(caption.group)))
        opacity, radius, boxes = palette.SIGNS[caption.sign]
        for left, top, width, height in boxes:
            box = np.array([x + left, y + top, x + left + width, y + top + height]) * ZOOM
            self._pen.rounded_rectangle(box.tolist(), radius * ZOOM, _ink(caption.colour, opacity))

    def scene(self, scene: Scene, x: int, y: int, width: int, height: int) -> None:
        margins = scene.margins
        left, top = x + margins["left"], y + margins["top"]
        across = width - margins["left"] - margins["right"]
        up = height - margins["top"] - margins["bottom"]
        plot = Image.new("RGB", (across * ZOOM, up * ZOOM), LIGHT[PAPER])
        pen = ImageDraw.Draw(plot, "RGBA")
        for at, label in ticks(scene.x_axis, scene.most_ticks[0]).items():
            self.text(label, left + at * across, top + up + 17, 11, MUTED, "ms")
        for at, label in ticks(scene.y_axis, scene.most_ticks[1]).items():
            self.text(label, left - 8, top + (1 - at) * up + 4, 11, MUTED, "rs")
            if scene.compact:
                level = (1 - at) * plot.height
                pen.line((0, level, plot.width, level), _ink(RULE), ZOOM)
        for layer in scene.layers:
            if isinstance(layer, Raster):
                _raster(plot, layer)
            elif isinstance(layer, Text):
                place = layer.x * plot.width, (1 - layer.y) * plot.height
                _write(pen, place, layer.words, 11, layer.colour, _ANCHORS[layer.anchor])
            else:
                xs, ys, opacity = drawable(layer)
                places = np.column_stack([xs, 1 - ys]).astype(float) * plot.size
                (_points if isinstance(layer, Points) else _line)(pen, layer, places, opacity)
        self._image.paste(plot, (left * ZOOM, top * ZOOM))
        if not scene.compact:
            x_label, y_label = scene.labels
            self.text(x_label, left + across / 2, top + up + 36, anchor="ms")
            strip = PngCanvas(up, 18)
            strip.text(y_label, up / 2, 13, anchor="ms")
            self._image.paste(strip._image.rotate(90, expand=True), (x * ZOOM, top * ZOOM))

    def png(self, height: int) -> bytes:
        """Return the page down to ``height`` as a PNG."""
        buffer = io.BytesIO()
        box = (0, 0, self._image.width, min(height * ZOOM, self._image.height))
        self._image.reduce(ZOOM, box).save(buffer, "PNG", compress_level=3)
        return buffer.getvalue()


def _one_line(words: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in words)


def _write(pen: Any, place: Any, words: str, size: int, colour: str, anchor: str) -> None:
    words = _one_line(words)
    pen.text(place, words, _ink(colour), font_for(words, size * ZOOM), anchor)


def _ink(colour: str, opacity: float = 1) -> tuple[int, ...]:
    return (*ImageColor.getrgb(LIGHT.get(colour, colour))[:3], round(255 * opacity))


def _raster(plot: Image.Image, layer: Raster) -> None:
    if (image := Image.fromarray(layer.pixels)).size != (1, 1):
        image = image.resize(plot.size, Image.Resampling.NEAREST)
        plot.paste(image, mask=image)


def _points(pen: Any, layer: Any, places: np.ndarray, opacity: np.ndarray) -> None:
    colours = [layer.colour] if isinstance(layer.colour, str) else layer.colour
    shapes = places[:, None] + corners(layer.marker, layer.area) * ZOOM
    for shape, colour, level in zip(shapes, cycle(colours), cycle(opacity.tolist())):
        path = shape.ravel().tolist()
        if not layer.hollow:
            pen.polygon(path, _ink(colour, level))
        if edge := colour if layer.hollow else layer.stroke:
            pen.line(path + path[:2], _ink(edge, level), round(layer.stroke_width * ZOOM))


def _line(pen: Any, layer: Any, places: np.ndarray, _: np.ndarray) -> None:
    ink, known = _ink(layer.colour, layer.opacity), np.isfinite(places).all(axis=1)
    for run in np.split(places, np.flatnonzero(~known)):
        if len(run := run[np.isfinite(run).all(axis=1)]) < 2:
            continue
        if layer.filled:
            pen.polygon(run.ravel().tolist(), ink)
        else:
            for stroke in _dashes(run) if layer.dashed else [run]:
                pen.line(stroke.ravel().tolist(), ink, max(1, round(layer.width * ZOOM)))


def _dashes(run: np.ndarray) -> np.ndarray:
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(run, axis=0).T))]
    ends = np.linspace(0, along[-1], 2 * min(math.ceil(along[-1] / DASH / 2), 1000))
    return np.column_stack([np.interp(ends, along, part) for part in run.T]).reshape(-1, 2, 2)
