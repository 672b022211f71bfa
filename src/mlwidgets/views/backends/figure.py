"""Draws plots as native bqplot marks, on scales in the user's units."""

from collections.abc import Sequence
from typing import Any

import bqplot as bq
import ipywidgets
import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.parsing.dates import moment
from mlwidgets.views.toolkit.palette import INK, LIGHT, PAPER, RULE
from mlwidgets.views.toolkit.points import MOST_IN_LEGEND
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Points, Raster, Text, drawable
from mlwidgets.views.toolkit.text import cell
from mlwidgets.views.toolkit.ticks import ticks

Traits = dict[str, Any]
RESAMPLED = 1024  #: Pixels along an axis whose scale is not the one that a raster was drawn on.


class LiveFigure:
    """Each layer keeps its mark, and only the traits that a new plot changes are set.

    So whatever the user has added, styled or linked stays as it is.
    """

    def __init__(self) -> None:
        x, y = bq.LinearScale(), bq.LinearScale()
        self._axes = {"x": bq.Axis(scale=x), "y": bq.Axis(scale=y, side="left")}
        self.figure = bq.Figure(
            axes=list(self._axes.values()),
            scale_x=x,
            scale_y=y,
            padding_y=0,
            background_style={"fill": LIGHT[PAPER]},
            legend_style={"fill": LIGHT[PAPER], "fill-opacity": 0.7, "stroke": LIGHT[RULE]},
            legend_text={"fill": LIGHT[INK]},
        )
        self._marks: dict[tuple[type, str], bq.Mark] = {}
        #: bqplot ignores a change of an image's bytes, so each mark has two images that take turns.
        self._images: dict[str, list[ipywidgets.Image]] = {}
        self._traits: dict[ipywidgets.Widget, Traits] = {
            widget: {} for widget in (x, y, *self._axes.values())
        }

    def show(self, plot: Plot, index: pd.Index) -> None:
        """Draw a plot. Points that are rows are named by their labels in ``index``."""
        scene = plot.scene
        axes, left = (scene.x_axis, scene.y_axis), max(scene.margins["left"], 70)
        for letter, axis, offset in zip("xy", axes, (36, left - 16), strict=True):
            self._show_axis(letter, axis, _axis_traits(axis) | {"label_offset": f"{offset}px"})
        names = {f"group {key.group}": key.text for key in plot.legend if key.group is not None}
        marks = []
        for layer in scene.layers:
            kind, traits = self._drawn(layer, axes, index)
            if traits or (kind, layer.key) in self._marks:
                listed = bool(traits) and layer.key in names and 1 < len(names) <= MOST_IN_LEGEND
                traits = traits or ({"visible": False} if kind is bq.Image else {"x": [], "y": []})
                label = {"labels": [names.get(layer.key, layer.key)], "display_legend": listed}
                marks.append(self._mark(kind, layer.key, traits | label))
        theirs = [mark for mark in self.figure.marks if mark not in self._traits]
        self.figure.marks = marks + theirs
        margins = {"top": 12, "right": 24, "bottom": 46, "left": left}
        self._set(self.figure, {"fig_margin": margins})

    def close(self) -> None:
        """Close all but the scales of the user's marks, which would break a saved notebook."""
        theirs = (mark for mark in self.figure.marks if mark not in self._traits)
        kept = {scale for mark in theirs for scale in mark.scales.values()}
        images = (image for pair in self._images.values() for image in pair)
        for widget in (self.figure, *self._traits, *images):
            if widget not in kept:
                widget.close()
                if layout := getattr(widget, "layout", None):
                    layout.close()

    def _set(self, widget: ipywidgets.Widget, traits: Traits) -> None:
        last = self._traits.setdefault(widget, {})
        with widget.hold_sync():
            for name, value in traits.items():
                if name not in last or not np.array_equal(last[name], value):
                    setattr(widget, name, value)
        last.update(traits)

    def _show_axis(self, letter: str, axis: Axis, traits: Traits) -> None:
        """Set an axis. A scale of another kind replaces the old in every mark, the user's too."""
        kind = bq.DateScale if axis.dates else bq.LogScale if _is_log(axis) else bq.LinearScale
        widget = self._axes[letter]
        old = widget.scale
        scale = old if type(old) is kind else kind()
        low, high = _values(axis, [0, 1]).tolist()
        self._set(scale, {"min": low, "max": high, "allow_padding": False})
        if scale is not old:  # bqplot may keep the old kind's ticks, unless the axis is new too.
            self._axes[letter] = bq.Axis(**widget.trait_values(sync=True) | {"scale": scale})
        self._set(self._axes[letter], traits)
        if scale is not old:
            self.figure.axes = [self._axes[letter] if a is widget else a for a in self.figure.axes]
            setattr(self.figure, f"scale_{letter}", scale)
            for mark in {*self._marks.values(), *self.figure.marks}:
                if mark.scales.get(letter) is old:
                    mark.scales = mark.scales | {letter: scale}

    def _mark(self, kind: type, key: str, traits: Traits) -> bq.Mark:
        if (kind, key) not in self._marks:
            scales = {"x": self.figure.scale_x, "y": self.figure.scale_y}
            self._marks[kind, key] = mark = kind(scales=scales, **traits)
            self._traits[mark] = dict(traits)
        self._set(mark := self._marks[kind, key], traits)
        return mark

    def _drawn(self, layer: Layer, axes: Sequence[Axis], index: pd.Index) -> tuple[type, Traits]:
        """Return the kind of a layer's mark, and its traits: none if there is nothing to draw."""
        if isinstance(layer, Points):
            return bq.Scatter, _scatter(layer, axes, index)
        if isinstance(layer, Text):
            x, y = _values(axes[0], [layer.x]), _values(axes[1], [layer.y])
            look = {"colors": [LIGHT[layer.colour]], "default_size": 11, "align": layer.anchor}
            return bq.Label, {"x": x, "y": y, "text": [layer.words], "font_weight": "normal"} | look
        if isinstance(layer, Line):
            return bq.Lines, _lines(layer, axes)
        if (pixels := layer.pixels).shape[:2] == (1, 1):
            return bq.Image, {}
        if layer.key not in self._images:
            self._images[layer.key] = [ipywidgets.Image(), ipywidgets.Image()]
        pair, png = self._images[layer.key], _png(layer, pixels, axes)
        if pair[0].value != png:
            pair.reverse()
            pair[0].value = png
        x, y = (_values(axis, [0, 1]) for axis in axes)
        return bq.Image, {"image": pair[0], "x": x, "y": y, "pixelated": False, "visible": True}


def _is_log(axis: Axis) -> bool:
    """Return whether bqplot has this log scale. One that gives zero a place is drawn as linear."""
    return axis.log and not axis.shift


def _values(axis: Axis, fractions: Any, of_rows: Any = False) -> np.ndarray:
    """Return the values at these places. Those ``of_rows`` lose their jitter."""
    values = axis.value(fractions)
    if axis.ties:
        ties = np.array(axis.ties)
        nearest = ties[np.abs(values[..., None] - ties).argmin(axis=-1)]
        values = np.where(of_rows, nearest, values)
    return np.vectorize(moment, ["datetime64[s]"])(values) if axis.dates else values


def _axis_traits(axis: Axis) -> Traits:
    """Name an axis's levels and thin a logarithm's ticks. Other ticks follow a pan or a zoom."""
    named = {float(place): cell(level) for place, level in enumerate(axis.levels)}
    is_large = max(-axis.low, axis.high) >= 1e5
    if _is_log(axis):
        named = {float(f"{axis.value(at):.2g}"): text for at, text in ticks(axis, 7).items()}
    return {
        "label": axis.label if _is_log(axis) else axis.label.removesuffix(" (log scale)"),
        "visible": not axis.blank,
        "grid_lines": "none",
        "tick_format": "~%" if axis.percent else "~s" if is_large else None,
        "tick_labels": {f"{place:g}": text for place, text in named.items()} or None,
        "tick_values": list(named) or None,
    }


def _scatter(layer: Points, axes: Sequence[Axis], index: pd.Index) -> Traits:
    *places, opacity = drawable(layer)
    if not len(places[0]):
        return {}
    x, y = (_values(*each, layer.rows is not None) for each in zip(axes, places, strict=True))
    colours = [layer.colour] if isinstance(layer.colour, str) else layer.colour
    labels = None if layer.rows is None else index[layer.rows]
    if labels is not None and labels.dtype.kind not in "iu":
        labels = labels.map(str)
    return {
        "x": x,
        "y": y,
        "names": None if labels is None else np.array(labels.tolist()),
        "names_unique": False,
        "display_names": False,
        "colors": [LIGHT.get(colour, colour) for colour in colours],
        "opacities": opacity,
        "marker": layer.marker,
        "default_size": round(layer.area),
        "fill": not layer.hollow,
        "stroke": layer.stroke and LIGHT.get(layer.stroke, layer.stroke),
        "stroke_width": layer.stroke_width,
    }


def _lines(layer: Line, axes: Sequence[Axis]) -> Traits:
    """Make a curve of each unbroken run. A short one repeats its last point."""
    *places, _ = drawable(layer)
    known = np.flatnonzero(np.isfinite(places[0] + places[1]))
    runs = [run for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(run) > 1]
    if not runs:
        return {}
    longest = max(map(len, runs))
    points = np.array([np.pad(run, (0, longest - len(run)), "edge") for run in runs])
    of_rows = layer.rows is not None and layer.rows[points] >= 0
    x, y = (_values(axis, at[points], of_rows) for axis, at in zip(axes, places, strict=True))
    opacities = [layer.opacity] * len(runs)
    return {
        "x": x,
        "y": y,
        "colors": [LIGHT.get(layer.colour, layer.colour)],
        "stroke_width": 0 if layer.filled else layer.width,
        "line_style": "dashed" if layer.dashed else "solid",
        "fill": "inside" if layer.filled else "none",
        "opacities": [] if layer.filled else opacities,
        "fill_opacities": opacities,
    }


def _png(layer: Raster, pixels: np.ndarray, axes: Sequence[Axis]) -> bytes:
    """Return a raster as a PNG whose pixels are even on the figure's scales."""
    if not any(axis.shift for axis in axes):
        return layer.png
    pixels = pixels[::-1]
    for side, axis in zip((1, 0), axes, strict=True):
        if axis.shift:
            at = axis.fraction(np.linspace(axis.low, axis.high, RESAMPLED))
            pixels = pixels.take((at * pixels.shape[side]).astype(int), side, mode="clip")
    return Raster.of(layer.key, pixels[..., :3], pixels[..., 3] / 255).png
