"""Shows scenes in a bqplot figure, sending only what changed."""

from typing import Any

import bqplot as bq
import ipywidgets
import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.views.backends.relay import relayed
from mlwidgets.views.backends.strokes import SQUARE_ENDED, stroked
from mlwidgets.views.toolkit.palette import INK
from mlwidgets.views.toolkit.scene import Layer, Line, Points, Raster, Scene, Swarm, drawable
from mlwidgets.views.toolkit.text import shortened
from mlwidgets.views.toolkit.ticks import ticks

#: Spares bqplot its search for each mark's extremes, and its own hovering.
INERT = {"preserve_domain": {"x": True, "y": True}, "enable_hover": False}
OFF_STAGE = np.full(2, -1, np.float32)  #: bqplot needs a line to end on a point, even an empty one.


class Figure:
    """Both scales run from 0 to 1 for good, so that no change makes bqplot lay out afresh."""

    def __init__(self) -> None:
        self._scales = {name: bq.LinearScale(min=0, max=1, allow_padding=False) for name in "xy"}
        self._x = relayed(bq.Axis)(scale=self._scales["x"], grid_lines="none", label_offset="34px")
        self._y = relayed(bq.Axis)(scale=self._scales["y"], grid_lines="none", side="left")
        self._marks: dict[tuple[type, str], bq.Mark] = {}
        self._layers: dict[tuple[type, str], Any] = {}  #: What each mark shows, and at what size.
        self.size = (540.0, 410.0)  #: Of the plot, in pixels: a guess, until the page says.
        self._images: dict[str, list[ipywidgets.Image]] = {}
        self.widget = relayed(bq.Figure)(
            axes=[self._x, self._y],
            scale_x=self._scales["x"],
            scale_y=self._scales["y"],
            padding_y=0,
            display_toolbar=False,
            background_style={"fill": "none"},
        )
        self.widget.add_class("mlw-figure")

    def show(self, scene: Scene) -> None:
        margins = scene.margins
        _label(self._x, scene.x_axis, scene.most_ticks[0])
        _label(self._y, scene.y_axis, scene.most_ticks[1])
        _update(
            self._y,
            {"grid_lines": "solid" if scene.compact else "none"}
            | {"label_offset": f"{margins['left'] - 14}px"},
        )
        # Marks that leave are kept for reuse: the browser may still be drawing them.
        marks = [self._mark(layer) for layer in scene.layers]
        _update(self.widget, {"marks": marks, "fig_margin": margins})

    def close(self) -> None:
        images = [image for pair in self._images.values() for image in pair]
        parts = [self._x, self._y, *self._marks.values(), *self._scales.values(), *images]
        for widget in [self.widget, *parts]:
            close_widget(widget)

    def _mark(self, layer: Layer) -> bq.Mark:
        key = type(layer), layer.key
        if self._layers.get(key) == (layer, size := self.size):
            return self._marks[key]
        if isinstance(layer, Raster):
            kind, state = bq.Image, {"image": self._image(layer), "pixelated": False}
        elif isinstance(layer, Swarm):
            kind, state = bq.Lines, _swarm(layer, size)
        elif isinstance(layer, Points):
            kind, state = bq.Scatter, _points(layer)
        else:
            kind, state = bq.Lines, _line(layer)
        if key in self._marks:
            _update(self._marks[key], state)
        else:
            self._marks[key] = relayed(kind)(scales=self._scales, **INERT, **state)
        self._layers[key] = layer, size
        return self._marks[key]

    def _image(self, layer: Raster) -> ipywidgets.Image:
        """bqplot ignores new bytes in the image that it shows, so two images take turns.

        They hold ``data:`` addresses, since bqplot revokes a blob even while it is loading.
        """
        address = layer.address.encode()
        if layer.key not in self._images:
            self._images[layer.key] = [
                relayed(ipywidgets.Image)(value=address, format="url") for _ in range(2)
            ]
        pair = self._images[layer.key]
        if pair[0].value != address:
            pair.reverse()
            pair[0].value = address
        return pair[0]


def close_widget(widget: ipywidgets.Widget) -> None:
    """Close a widget, and the layout that it made for itself."""
    layout = getattr(widget, "layout", None)
    widget.close()
    if layout is not None:
        layout.close()


def _update(widget: ipywidgets.Widget, state: dict[str, Any]) -> None:
    def differs(old: Any, new: Any) -> bool:
        if isinstance(new, np.ndarray):
            return old is None or old.shape != new.shape or old.tobytes() != new.tobytes()
        return bool(old != new)

    if news := {name: new for name, new in state.items() if differs(getattr(widget, name), new)}:
        with widget.hold_sync():
            for name, value in news.items():
                setattr(widget, name, value)


def _label(widget: bq.Axis, axis: Axis, most: int) -> None:
    # With no tick values bqplot would choose its own, so a blank axis gets one with no text.
    labels = ticks(axis, most) or {0.0: ""}
    # The words go first, since bqplot writes new ticks with the words that it had when they came.
    _update(widget, {"tick_labels": {f"{place:g}": text for place, text in labels.items()}})
    _update(widget, {"label": shortened(axis.label, 56), "tick_values": np.array(list(labels))})


def _points(layer: Points) -> dict[str, Any]:
    x, y, opacity = drawable(layer)
    return {
        "x": x,
        "y": y,
        "colors": [layer.colour] if isinstance(layer.colour, str) else list(layer.colour) or [INK],
        "marker": layer.marker,
        "default_size": layer.area,
        "opacities": opacity if len(opacity) else np.ones(1),
        "stroke": layer.stroke,
        "stroke_width": layer.stroke_width if layer.stroke or layer.hollow else 0.0,
        "fill": not layer.hollow,
    }


def _swarm(layer: Swarm, size: tuple[float, float]) -> dict[str, Any]:
    if not np.size(layer.x):
        return {"x": OFF_STAGE, "y": OFF_STAGE}
    x, y, opacities, width = stroked(layer, size)
    look = {"colors": [layer.colour], "stroke_width": width, "opacities": opacities}
    # bqplot has no setting for a stroke's ends, so the style sheet gives dotted lines square ones.
    ends = "dotted" if layer.marker in SQUARE_ENDED else "solid"
    return {"x": x.squeeze(), "y": y.squeeze(), "line_style": ends, **look}


def _line(layer: Line) -> dict[str, Any]:
    x, y, _ = drawable(layer)
    y = np.where(np.isnan(x), x, y)  # bqplot breaks a line only where y is missing
    end = np.flatnonzero(np.isfinite(x + y))[-1:] + 1
    x, y = (x[: end[0]], y[: end[0]]) if len(end) else (OFF_STAGE, OFF_STAGE)
    return {
        "x": x,
        "y": y,
        "colors": [layer.colour],
        "stroke_width": 0.0 if layer.filled else layer.width,
        "opacities": [layer.opacity],
        "line_style": "dashed" if layer.dashed else "solid",
        "fill": "inside" if layer.filled else "none",
        "fill_colors": [layer.colour],
        "close_path": layer.filled,
    }
