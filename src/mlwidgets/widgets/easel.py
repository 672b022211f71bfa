"""The picture that a sandbox is drawn on: the explorer's, or a plain page in the same place."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import ipywidgets
import numpy as np
from traitlets import Bunch

from mlwidgets.analysis.sandbox.generators import Formula
from mlwidgets.analysis.sandbox.sketch import Brush, Eraser, Hand, History, Plane, Sketch, Stroke
from mlwidgets.analysis.target import MOST_CLASSES
from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.views.sandbox import toolbar as views
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.scene import Scene
from mlwidgets.widgets.dashboard import Dashboard
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.follower import Follower
from mlwidgets.widgets.shell.panel import Chart, Panel
from mlwidgets.widgets.shell.snapshot import Snapshot
from mlwidgets.widgets.stage import Gesture, Picture, Stage

Edit = Callable[[Callable[[History], None]], None]  #: Runs a change, and tells of it.
NO_PLANE = "To draw, put two of the numbered columns on the picture's axes."


class Easel:
    """The page and the explorer lie one over the other, and the one not in use is only hidden.

    A stroke that began on either therefore keeps the pointer when the other takes its place.
    """

    def __init__(
        self,
        history: History,
        follower: Follower,
        edit: Edit,
        changed: Callable[[], None],
        snapshot: Snapshot,
    ) -> None:
        self._history, self._follower, self._edit, self._changed = history, follower, edit, changed
        self.tool: views.Tool = None
        self.snapshot = snapshot  #: Each explorer in turn writes to it.
        self._stroke: Stroke | None = None
        self._locked: tuple[object, Plane] | None = None  #: Axes that stay, for one generated set.
        self._dashboard: Dashboard | None = None
        self._stage: Stage | None = None
        self._arranged: Sketch | None = None
        self._painted: Sketch | None = None  #: The explorer's sketch, while that is in front.
        self._words = Panel("page-words", self._act, changed)
        self._ink = Panel("hover", self._act, changed)
        self._chart = Chart("page-chart", self._act, changed)
        self.page_panel = self._chart.panel
        self._page = ipywidgets.Box([self._words, self._chart.box], _dom_classes=("mlw-page",))
        self.box = ipywidgets.Box([self._page], _dom_classes=("mlw-easel",))
        empty = Sketch.of(Formula())
        self._chart.show(views.page_plot(empty, self._page_plane(empty), False), 0)

    @property
    def caution(self) -> str:
        return NO_PLANE if self.tool is not None and self._plane() is None else ""

    def pick(self, tool: views.Tool) -> None:
        """Take up a tool. A projection cannot be drawn on, so it gives way to two columns."""
        if (stage := self._stage) is not None:
            stage.tool = None if tool is None else self._on_picture
            if tool is not None and self._plane() is None:
                stage.look = replace(stage.look, axes=())
                self._frame(stage, self._history.sketch)
            stage.redraw()
        self.tool = tool

    def lock(self) -> Plane | None:
        """Keep the axes as they are seen, so that they do not follow the points."""
        if plane := self._plane():
            self._locked = self._history.sketch.origin, plane
            self._follower.look_at(plane.names)
            if self._stage is not None:
                self._frame(self._stage, self._history.sketch)
        return plane

    def arrange(self, sketch: Sketch) -> None:
        """Before a sketch is fitted: set the axes that its picture will have."""
        last, self._arranged = self._arranged, sketch
        if self._scene and (plane := self._plane()):
            self._follower.look_at(plane.names)
        if not len(sketch) and not self._is_locked(sketch):
            self._locked = sketch.origin, sketch.plane(self._follower.names(sketch))
        if self._stage and (not self._follower.live or (last and last.origin is not sketch.origin)):
            self._frame(self._stage, sketch)

    def prepare(self) -> None:
        """Ready the explorer if it has a fit, and else the page, with a brush that suits."""
        follower, sketch = self._follower, self._history.sketch
        explorer, algorithm = follower.live, follower.in_use.algorithm
        classes = algorithm.task == "classification"
        if self.tool not in ("erase", "move") and (self.tool is not None or explorer is None):
            brush = self.tool if isinstance(self.tool, int) else 0
            if (tool := brush if classes else "draw") != self.tool:
                self.pick(tool)
        if explorer is not None:
            return self._attach(explorer, sketch)
        self._words.show(views.page_words(algorithm.title, sketch, follower.hint))
        plot = views.page_plot(sketch, self._page_plane(sketch), classes)
        self._chart.show(plot, self.page_panel.seen)

    def reveal(self) -> None:
        """Once the newest fit is painted. Without that wait, a stroke would outrun a slow model."""
        follower, dashboard, stage = self._follower, self._dashboard, self._stage
        refit, explorer, task = follower.refit, follower.live, follower.in_use.algorithm.task
        fitted = explorer is not None and explorer._dashboard is dashboard
        if fitted and refit and dashboard and stage:
            lane, table = dashboard.worker.draw, refit.fit.study.table
            while lane.busy and follower.refit is refit and not self._shows(stage, table):
                lane.join(0.005)
        self._painted = refit.sketch if fitted and refit else None
        shown = follower.explorer if follower.explorer and follower.explorer.children else None
        with self.box.hold_sync():
            self.box.children = [self._page, *filter(None, [shown])]
            state = "fitted" if fitted else "unfitted"
            self.box._dom_classes = ("mlw-easel", f"mlw-{state}", f"mlw-for-{task}")
        self._show_ink()

    def close(self) -> None:
        for widget in (self.box, self._page, self._words, self._ink):
            close_widget(widget)
        self._chart.close()

    @property
    def _scene(self) -> Scene | None:
        """The explorer's, if that is in front."""
        picture = self._stage and self._painted is not None and self._stage.picture
        return picture.plot.scene if picture else None

    @staticmethod
    def _shows(stage: Stage, table: object) -> bool:
        return stage.picture is not None and stage.picture.fit.study.table is table

    def _is_locked(self, sketch: Sketch) -> bool:
        return self._locked is not None and self._locked[0] is sketch.origin

    def _page_plane(self, sketch: Sketch) -> Plane:
        if self._locked and self._is_locked(sketch):
            return self._locked[1]
        return sketch.plane(self._follower.names(sketch))

    def _plane(self) -> Plane | None:
        """What the user sees, unless its axes are not two columns."""
        if (scene := self._scene) is None:
            return self._page_plane(self._history.sketch)
        names = scene.x_axis.label, scene.y_axis.label
        known = len(set(names) & set(self._history.sketch.names)) == 2
        return Plane(names, (scene.x_axis, scene.y_axis)) if known else None

    def _frame(self, stage: Stage, sketch: Sketch) -> None:
        """Give a stage the page's columns and, if they are locked, its axes."""
        plane = self._page_plane(sketch)
        window = plane.window if self._is_locked(sketch) else (None, None)
        stage.look = replace(stage.look, window=window)
        if self._is_locked(sketch) or not stage.look.axes:
            features = 1 if stage.session.fit.study.task == "regression" else 2
            stage.look = replace(stage.look, axes=plane.names[:features])

    def _attach(self, explorer: BaseExplorer, sketch: Sketch) -> None:
        stage = explorer._stage
        if stage is self._stage:
            return
        stage.styles = {label: label for label in range(MOST_CLASSES)}
        stage.tool = None if self.tool is None else self._on_picture
        self._frame(stage, sketch)
        if explorer._dashboard is None:
            explorer._snapshot = self.snapshot
        self._dashboard = dashboard = explorer._show()
        self._stage = stage
        main = dashboard.frame.main
        main.box.children = [*main.box.children, self._ink]
        for panel in (main.panel, dashboard.frame.rail):  # the bar speaks of modes and settings
            panel.observe(self._repainted, "html")
        explorer.observe(self._rebuilt, "children")

    def _repainted(self, _: Bunch) -> None:
        if self._stage is not None and self._stage.tool is None and self._scene:
            self.tool = None  # one of the picture's own modes was chosen
        self._changed()

    def _rebuilt(self, change: Bunch) -> None:
        if change.new:
            self._changed()

    def _act(self, action: str, arg: Any, value: Any) -> None:
        self._on_gesture(Gesture(**value))

    def _on_picture(self, gesture: Gesture, _: Picture) -> None:
        self._on_gesture(gesture)

    def _on_gesture(self, gesture: Gesture) -> None:
        if gesture.phase == "press":
            plane = self.lock()
            self._stroke = self._begin(plane, (gesture.width, gesture.height)) if plane else None
        if (stroke := self._stroke) is None or gesture.phase not in ("press", "drag", "release"):
            return
        if gesture.phase == "release" or not set(stroke.plane.names) <= {
            *self._history.sketch.names
        }:
            self._stroke = None
            return
        self._edit(lambda past: past.record(stroke.to(past.sketch, gesture.x, gesture.y), stroke))
        self._show_ink()

    def _begin(self, plane: Plane, size: tuple[float, float]) -> Stroke:
        if self.tool in ("erase", "move"):
            return (Eraser if self.tool == "erase" else Hand)(plane, size)
        return Brush(plane, size, self.tool if isinstance(self.tool, int) else None)

    def _show_ink(self) -> None:
        """A slow model must not leave the user drawing blind."""
        with self._history.lock:
            sketch, painted, ink = self._history.sketch, self._painted, Html()
            scene, plane = self._scene, self._plane()
            if scene and plane and painted and sketch.is_drawn_on(painted):
                wet = sketch.without(sketch.ids < painted.issued)
                styles = wet.labels if isinstance(self.tool, int) else np.full(len(wet), -1)
                ink = views.wet_ink(wet.places(plane), styles, scene.margins)
            self._ink.show(ink)
