"""The part of an explorer that follows its task: the picture, its gestures and its explanation."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.curve import Curve
from mlwidgets.analysis.export.predictions import described_rows
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.geometry.probe import Probe, ranges
from mlwidgets.analysis.settings import public_name
from mlwidgets.data.naming import column_name
from mlwidgets.views.curve import curve_plot, places, sweepable, value_at
from mlwidgets.views.drawers import tooltip
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button, menu, read_number, segmented
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.widgets.session import NO_ROWS, Session

Span = tuple[float, float]
REACH = 10  #: Pixels within which the pointer is on a point.
NUDGE = 0.02  #: How far an arrow key moves something, as a fraction of the picture.
HOVER_COLUMNS = 8


@dataclass(frozen=True)
class Gesture:
    """The pointer on a chart. Places are fractions of the plot, from its bottom left.

    ``phase`` is ``press``, ``drag``, ``release``, ``box`` (a finished rectangle), ``hover``,
    ``leave``, ``double``, ``nudge`` (arrow keys: ``x`` and ``y`` are −1, 0 or 1) or ``scale``
    (plus and minus keys: ``x`` is 1 or −1).
    """

    phase: str
    x: float = 0
    y: float = 0
    x0: float = 0  #: Where the press was.
    y0: float = 0
    width: float = 1  #: Of the plot, in pixels.
    height: float = 1
    shift: bool = False

    def reach(self, pixels: float = REACH) -> Span:
        return pixels / self.width, pixels / self.height


@dataclass(frozen=True)
class Look:
    """How the user has set up the picture. None of it changes the model."""

    mode: str
    axes: tuple[Any, ...] = ()  #: What the stage has on its axes; empty for its own choice.
    window: tuple[Span | None, Span | None] = (None, None)  #: The zoom, in the axes' units.
    probe: Probe = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Picture:
    """The main chart and the explanation beside it."""

    fit: Fit
    plot: Plot
    side: Html
    cloud: Cloud | None = None  #: The rows in the plot, for hovering and selecting.
    axes: tuple[Any, ...] = ()  #: What is on the axes, as in ``Look``.


@dataclass(frozen=True)
class Drawer:
    """A tab of details. A ``slow`` one is computed in the background, once for each fit."""

    render: Callable[[Fit], Html]
    slow: bool = False


class Stage:
    """Holds no widgets. ``draw`` runs on a worker thread and must change nothing.

    Each ``on_`` method answers the action of that name, given its argument and value; a redraw
    follows by itself. Gestures are read against ``picture``, which is what the user sees.
    """

    modes: tuple[tuple[str, str], ...] = (
        ("probe", "Probe"),
        ("select", "Select"),
        ("zoom", "Zoom"),
    )

    def __init__(self, session: Session) -> None:
        self.session = session
        self.look = Look(self.modes[0][0])
        self.picture: Picture | None = None
        #: While set, this takes the main picture's gestures, as a sandbox's brush does.
        self.tool: Callable[[Gesture, Picture], None] | None = None
        self.styles: Mapping[Any, int] = {}  #: Palette places for classes, if not their order.
        self.swept = session.fit.algorithm.swept or next(iter(sweepable(session.fit)), None)
        self.redraw: Callable[[], None] = lambda: None  #: For changes that no action caused.

    def draw(self, fit: Fit) -> Picture:
        raise NotImplementedError

    def point(self, gesture: Gesture, picture: Picture) -> None:
        """A gesture in one of the stage's own modes."""

    def shown(self, picture: Picture) -> None:
        """The picture is on screen. Its axes stay, whatever the settings do next."""
        self.picture = picture
        if not self.look.axes:
            self.look = replace(self.look, axes=picture.axes)

    def draw_curve(self, fit: Fit, name: str, curve: Curve | None) -> Plot:
        return curve_plot(fit, name, curve, fit.values[name])

    def prepare(self, fit: Fit) -> None:
        """Use idle time to make the next change quicker."""

    def drawers(self, fit: Fit) -> Mapping[str, Drawer]:
        return {}

    def close(self) -> None:
        """Stop anything that the stage has started."""

    def toolbar(self, *choosers: Any) -> Html:
        """The given menus on the left, and the pointer's modes on the right."""
        zoomed = any(self.look.window) and button("Reset zoom", "unzoom", kind="link")
        modes = segmented(
            "What dragging does", "mode", self.modes, None if self.tool else self.look.mode
        )
        return tag("div.toolbar", tag("div.choosers", choosers), zoomed, modes)

    def axis_menu(self, index: int, names: Sequence[Hashable], chosen: Hashable) -> Html:
        """A menu whose choice reaches ``on_axis`` as a position in ``names``."""
        letter = "xy"[index]
        labels = [f"{letter}: {column_name(name)}" for name in names]
        return menu(f"{letter} axis", "axis", index, labels, names.index(chosen))

    def windowed(self, x_axis: Axis, y_axis: Axis) -> tuple[Axis, Axis]:
        return x_axis.within(self.look.window[0]), y_axis.within(self.look.window[1])

    @property
    def pointer(self) -> str:
        return "box" if self.look.mode in ("select", "zoom") and not self.tool else "drag"

    def hover(self, gesture: Gesture) -> Html | None:
        """The card for the row under the pointer."""
        picture = self.picture
        if picture is None or (cloud := picture.cloud) is None or gesture.phase != "hover":
            return None
        if (index := cloud.nearest(gesture.x, gesture.y, gesture.reach())) is None:
            return None
        first = [name for name in picture.axes if name in picture.fit.study.features]
        row = described_rows(picture.fit, cloud.rows[[index]], HOVER_COLUMNS, first)
        cells = {column_name(name): column.iloc[0] for name, column in row.items()}
        return tooltip(f"row {row.index[0]}", cells, cloud.x[index], cloud.y[index])

    def move_probe(self, cells: Mapping[Hashable, Any]) -> None:
        self.look = replace(self.look, probe={**self.look.probe, **cells})

    def on_mode(self, mode: str, _: Any) -> None:
        self.look, self.tool = replace(self.look, mode=mode), None

    def on_unzoom(self, *_: Any) -> None:
        self.look = replace(self.look, window=(None, None))

    def on_probe(self, position: int, value: Any) -> None:
        name = self.session.fit.study.features[position]
        self.move_probe({name: read_number(value, column_name(name))})

    def on_probe_level(self, position: int, value: Any) -> None:
        study = self.picture.fit.study if self.picture else self.session.fit.study
        name = study.features[position]
        self.move_probe({name: ranges(study)[name].levels[int(value)]})

    def on_swept(self, _: Any, position: Any) -> None:
        self.swept = sweepable(self.session.fit)[int(position)]

    def on_curve(self, _: Any, value: dict[str, Any]) -> None:
        gesture, fit, name = Gesture(**value), self.session.fit, self.swept
        if name is None or self.picture is None:
            return
        param = fit.params[name]
        if gesture.phase in ("press", "drag"):
            self.session.change({public_name(name): value_at(param, gesture.x)})
        elif gesture.phase == "nudge":
            now = (fit if fit.decided else self.picture.fit).values[name]
            grid, at = param.grid(), np.nan_to_num(places(param, [now])[0], nan=1.0)
            position = grid.index(value_at(param, at)) + int(gesture.x + gesture.y)
            self.session.change({public_name(name): grid[min(max(position, 0), len(grid) - 1)]})

    def on_main(self, _: Any, value: dict[str, Any]) -> None:
        gesture, picture = Gesture(**value), self.picture
        if picture is None:
            return
        zooming = self.look.mode == "zoom" and picture.cloud is not None
        if self.tool:
            self.tool(gesture, picture)
        elif gesture.phase == "scale" or (zooming and gesture.phase in ("box", "nudge", "double")):
            self._zoom(gesture, picture)
        elif self.look.mode == "select" and picture.cloud is not None:
            self._select(gesture, picture.cloud)
        else:
            self.point(gesture, picture)

    def _select(self, gesture: Gesture, cloud: Cloud) -> None:
        if gesture.phase != "box":
            return
        if (spans := _spans(gesture)) is not None:
            rows = cloud.inside(*spans)
        else:
            index = cloud.nearest(gesture.x, gesture.y, gesture.reach())
            rows = NO_ROWS if index is None else cloud.rows[[index]]
        self.session.select(np.union1d(self.session.selection, rows) if gesture.shift else rows)

    def _zoom(self, gesture: Gesture, picture: Picture) -> None:
        spans = _spans(gesture) if gesture.phase == "box" else None
        if gesture.phase == "nudge":
            spans = (gesture.x / 10, 1 + gesture.x / 10), (gesture.y / 10, 1 + gesture.y / 10)
        elif gesture.phase == "scale":
            spans = ((0.1, 0.9),) * 2 if gesture.x > 0 else ((-0.125, 1.125),) * 2
        elif gesture.phase == "double":
            self.on_unzoom()
        if spans is None:
            return
        scene, window = picture.plot.scene, list(self.look.window)
        for index, axis in enumerate((scene.x_axis, scene.y_axis)):
            low, high = axis.value(spans[index]).tolist()
            if not axis.blank and high - low > 1e-9 * max(abs(low), abs(high), 1e-200):
                window[index] = (low, high)
        self.look = replace(self.look, window=(window[0], window[1]))


def _spans(gesture: Gesture) -> tuple[Span, Span] | None:
    """The rectangle that was dragged out, unless it was only a click."""
    across, up = sorted((gesture.x0, gesture.x)), sorted((gesture.y0, gesture.y))
    if (across[1] - across[0]) * gesture.width < 4 or (up[1] - up[0]) * gesture.height < 4:
        return None
    return (across[0], across[1]), (up[0], up[1])
