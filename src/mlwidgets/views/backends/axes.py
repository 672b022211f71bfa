"""A scene's axes in a bqplot figure, which lays them out as the page resizes."""

from typing import Any

import bqplot as bq
import ipywidgets
import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.views.backends.relay import relayed
from mlwidgets.views.toolkit.scene import Scene
from mlwidgets.views.toolkit.ticks import ticks


class Axes:
    """Both scales run from 0 to 1 for good, so that no change makes bqplot lay out afresh."""

    def __init__(self) -> None:
        x, y = self._scales = [bq.LinearScale(min=0, max=1, allow_padding=False) for _ in "xy"]
        axes = [
            relayed(bq.Axis)(scale=x, grid_lines="none", label_offset="34px"),
            relayed(bq.Axis)(scale=y, grid_lines="none", side="left"),
        ]
        self.figure = relayed(bq.Figure)(
            axes=axes,
            scale_x=x,
            scale_y=y,
            padding_y=0,
            background_style={"fill": "none"},
        )
        self.figure.display_toolbar = False  # As a keyword, bqplot 0.12 would refuse it.
        self.figure.add_class("mlw-figure")
        self.widgets = [*axes, self.figure]

    def show(self, scene: Scene) -> None:
        for widget, state in zip(self.widgets, axis_states(scene), strict=True):
            for name, value in state.items():
                if not np.array_equal(getattr(widget, name), value):
                    setattr(widget, name, value)

    def close(self) -> None:
        for widget in (self.figure, *self.widgets[:2], *self._scales):
            close_widget(widget)


def axis_states(scene: Scene) -> list[dict[str, Any]]:
    """Return the traits that show a scene, for each of ``Axes.widgets``."""
    grid, offset = "solid" if scene.compact else "none", f"{scene.margins['left'] - 14}px"
    x, y = map(_labelled, (scene.x_axis, scene.y_axis), scene.labels, scene.most_ticks)
    return [x, y | {"grid_lines": grid, "label_offset": offset}, {"fig_margin": scene.margins}]


def close_widget(widget: ipywidgets.Widget) -> None:
    """Close a widget, and the layout that it made for itself."""
    layout = getattr(widget, "layout", None)
    widget.close()
    if layout is not None:
        layout.close()


def _labelled(axis: Axis, label: str, most: int) -> dict[str, Any]:
    # With no tick values bqplot would choose its own, so a blank axis gets one with no text.
    labels = ticks(axis, most) or {0.0: ""}
    # The words go first, since bqplot writes new ticks with the words that it had when they came.
    return {
        "tick_labels": {f"{place:g}": text for place, text in labels.items()},
        "label": label,
        "tick_values": list(labels),
    }
