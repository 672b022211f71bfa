"""The stage of a regressor: its fit and residuals, a probe, and what-if changes to the rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.curve import Curve
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.probe import Probe, complete
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.analysis.regression import diagrams
from mlwidgets.analysis.regression.coefficients import leading_terms, linear, paths
from mlwidgets.analysis.regression.diagrams import Diagram, Window
from mlwidgets.analysis.regression.effects import explain
from mlwidgets.analysis.study import Study
from mlwidgets.runtime.executor import Watcher, watching
from mlwidgets.views.curve import curve_head
from mlwidgets.views.probe import slice_remark
from mlwidgets.views.regression import coefficients
from mlwidgets.views.regression.layers import regression_layers, regression_legend
from mlwidgets.views.regression.paths import paths_plot
from mlwidgets.views.regression.what_if import IN_SIGHT, what_if
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.scene import Plot, Scene
from mlwidgets.widgets.editing import Edits
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import NUDGE, Drawer, Gesture, Look, Picture, Stage

FIT, PREDICTED, RESIDUALS = VIEWS = ("Fit", "Predicted", "Residuals")
CAPTIONS = {
    FIT: "The line is the prediction along one feature.",
    PREDICTED: "Predicted against actual values. Rows on the line are predicted exactly.",
    RESIDUALS: "What the model misses. A pattern here is something that it has not learnt.",
}


@dataclass(frozen=True, eq=False)
class Hold:
    """Axes that stay put: during a drag, and after it until something else changes."""

    window: Window
    ended: tuple[Fit, Look] | None = None

    def lasts(self, fit: Fit, look: Look) -> bool:
        return self.ended is None or (self.ended[0] is fit and self.ended[1] is look)


@dataclass(frozen=True, eq=False)
class Grip:
    """A row as it was when the pointer took hold of it."""

    row: int
    picture: Picture
    moved: bool = False


class RegressionStage(Stage):
    modes = (("probe", "Probe"), ("move", "Move"), ("select", "Select"), ("zoom", "Zoom"))

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = FIT
        self._standardised = self._show_paths = self._closed = False
        self._paths: pd.DataFrame | None = None  #: Kept on screen until the next are ready.
        self._edits = Edits(session)
        self._hold: Hold | None = None
        self._grip: Grip | None = None

    def draw(self, fit: Fit) -> Picture:
        study, view, model = fit.study, self.view, linear(fit)
        probe, name = complete(study, self.look.probe), self._feature(study)
        diagram, found = self._diagram(fit, view, name, probe), explain(fit, probe)
        cloud = diagram.cloud.including(self.session.selection)
        x = cloud.x_axis.place(probe[name] if view == FIT else found.predicted)
        y = cloud.y_axis.place(0 if view == RESIDUALS else found.predicted)
        layers = regression_layers(fit, diagram, cloud, self.session.selection)
        hidden = [other for other in ranked_features(study) if other != name]
        remark = slice_remark(probe, hidden) if view == FIT else ""
        words = coefficients.equation(fit, model) if model else CAPTIONS[view]
        toolbar = self.toolbar(
            menu("Picture", "view", None, VIEWS, VIEWS.index(view)),
            view == FIT and self.axis_menu(0, study.features, name),
        )
        caption = tag("div.line", tag("span.equation", words, title=words), self._edits.buttons())
        moving = self.look.mode == "move" and not self.tool
        plot = Plot(
            Scene(cloud.x_axis, cloud.y_axis, [*layers, points.handle("probe", [x], [y])]),
            tag("div.stack", toolbar, caption),
            regression_legend(fit, diagram, "drag a row to move it" * moving, remark),
            f"{CAPTIONS[view]} Arrow keys move the {'selected row' if moving else 'probe'}.",
            self.pointer,
            "grab" if moving else "crosshair",
        )
        order = study.features if len(study.features) <= IN_SIGHT else [name, *hidden]
        side = join(
            what_if(study, probe, order, found),
            coefficients.coefficient_bars(fit, model, self._standardised, self._show_paths)
            if model
            else coefficients.swing_bars(fit),
        )
        return Picture(fit, plot, side, cloud, (name,))

    def shown(self, picture: Picture) -> None:
        super().shown(picture)
        if self.look.axes[0] not in self.session.fit.study.features:
            self.look = replace(self.look, axes=picture.axes, window=(None, None))

    def draw_curve(self, fit: Fit, name: str, curve: Curve | None) -> Plot:
        if (model := linear(fit)) is None:
            return super().draw_curve(fit, name, curve)
        chooser = menu(
            "Quantity on the curve", "paths", None, ["RMSE", "Effects"], self._show_paths
        )
        head = curve_head(fit, name, chooser)
        if not self._show_paths:
            return replace(super().draw_curve(fit, name, curve), head=head)
        found = self._paths if self._paths is not None and self._paths.index.name == name else None
        leading = model.terms.names[leading_terms(model)].tolist()
        return paths_plot(fit.params[name], fit.values[name], found, leading, head)

    def prepare(self, fit: Fit) -> None:
        if not self._show_paths or (name := self.swept) is None or linear(fit) is None:
            return

        def wanted() -> bool:
            now = self.session.fit
            unmoved = now.study is fit.study and now.curve_key(name) == fit.curve_key(name)
            return unmoved and self._show_paths and self.swept == name and not self._closed

        with watching(Watcher(wanted)):
            found = paths(fit, name)
        if found is not self._paths:
            self._paths = found
            self.redraw()

    def drawers(self, fit: Fit) -> Mapping[str, Drawer]:
        if self.picture is not None:  # which is trained already, as ``fit`` may not be
            fit = self.picture.fit
        elif fit.study.is_large:
            fit = fit.preview
        return {coefficients.DRAWER: Drawer(_table)} if linear(fit) else {}

    def close(self) -> None:
        self._closed = True

    def point(self, gesture: Gesture, picture: Picture) -> None:
        if gesture.phase == "press":
            axes = picture.plot.scene.x_axis, picture.plot.scene.y_axis
            self._hold = Hold(((axes[0].low, axes[0].high), (axes[1].low, axes[1].high)))
        try:
            if self.look.mode == "move":
                self._move_row(gesture, picture)
            elif self.view == FIT:
                self._slide_probe(gesture, picture)
            elif gesture.phase in ("press", "drag"):
                self._probe_row(gesture, picture)
        finally:
            if gesture.phase == "release" and self._hold:
                self._hold = replace(self._hold, ended=(self.session.fit, self.look))

    def on_view(self, _: Any, position: Any) -> None:
        self.view, self.look = VIEWS[int(position)], replace(self.look, window=(None, None))

    def on_axis(self, _: Any, position: Any) -> None:
        name = self.session.fit.study.features[int(position)]
        self.look = replace(self.look, axes=(name,), window=(None, None))

    def on_standardised(self, chosen: bool, _: Any) -> None:
        self._standardised = chosen

    def on_paths(self, _: Any, position: Any) -> None:
        self._show_paths = bool(int(position))

    def on_exclude(self, *_: Any) -> None:
        self._hold_probe(self.session.fit.study)
        self._edits.toggle_selected()

    def on_undo(self, *_: Any) -> None:
        self._edits.undo()

    def on_reset_edits(self, *_: Any) -> None:
        self._edits.reset()

    def _hold_probe(self, study: Study) -> None:
        """The probe starts at typical values, which must not follow edits to the rows."""
        self.move_probe(complete(study, self.look.probe))

    def _feature(self, study: Study) -> Hashable:
        if self.look.axes and self.look.axes[0] in study.features:
            return self.look.axes[0]
        return min(ranked_features(study), key=lambda name: name in study.problem.categories)

    def _diagram(self, fit: Fit, view: str, name: Hashable, probe: Probe) -> Diagram:
        hold, window = self._hold, self.look.window
        if hold and hold.lasts(self.session.fit, self.look):
            window = hold.window
        if view == FIT:
            window = window if self.look.axes[:1] == (name,) else (None, None)
            return diagrams.fit_diagram(fit, name, probe, window)
        draw = diagrams.predicted_diagram if view == PREDICTED else diagrams.residual_diagram
        return draw(fit, window)

    def _slide_probe(self, gesture: Gesture, picture: Picture) -> None:
        axis, name = picture.plot.scene.x_axis, picture.axes[0]
        if gesture.phase in ("press", "drag"):
            self.move_probe({name: axis.cell(gesture.x)})
        elif gesture.phase == "nudge":
            step = 1 / (axis.high - axis.low) if axis.levels else NUDGE
            place = axis.place(complete(picture.fit.study, self.look.probe)[name])
            self.move_probe(
                {name: axis.cell(np.clip(place + (gesture.x + gesture.y) * step, 0, 1))}
            )

    def _probe_row(self, gesture: Gesture, picture: Picture) -> None:
        """These axes are not features, so the probe takes the values of the nearest row."""
        if (row := _row_at(gesture, picture, 60)) is None:
            return
        problem = picture.fit.study.problem
        cells = problem.X.iloc[[row]].dropna(axis=1).astype(object).iloc[0].items()
        probe = {
            name: value if name in problem.categories else float(value) for name, value in cells
        }
        self.look = replace(self.look, probe=probe)

    def _move_row(self, gesture: Gesture, picture: Picture) -> None:
        grip, selection = self._grip, self.session.selection
        if gesture.phase == "press":
            row = _row_at(gesture, picture, 12)
            self._grip = None if row is None else Grip(row, picture)
        elif gesture.phase == "drag" and grip:
            if self._shift(grip, gesture.x - gesture.x0, gesture.y - gesture.y0):
                self._grip = replace(grip, moved=True)
        elif gesture.phase == "nudge" and len(selection) == 1:
            now = replace(picture, fit=self.session.fit)
            self._shift(Grip(int(selection[0]), now), gesture.x * NUDGE, gesture.y * NUDGE)

    def _shift(self, grip: Grip, across: float, up: float) -> bool:
        """Move a row from where it was gripped, by fractions of the plot. False if it cannot go."""
        study, scene, name = grip.picture.fit.study, grip.picture.plot.scene, grip.picture.axes[0]
        axis, by = (scene.x_axis, across) if self.view == PREDICTED else (scene.y_axis, up)
        cells = {}
        if by:
            cells[study.table.target] = axis.cell(axis.place(study.problem.y[grip.row]) + by)
        if across and self.view == FIT and name in study.numbers:
            start = scene.x_axis.place(study.problem.X[name].iloc[grip.row])
            cells[name] = scene.x_axis.cell(start + across)
        if cells:
            self._hold_probe(study)
            self._edits.move(grip.row, cells, continuing=grip.moved)
        return bool(cells)


def _row_at(gesture: Gesture, picture: Picture, pixels: float) -> int | None:
    assert picture.cloud is not None
    index = picture.cloud.nearest(gesture.x, gesture.y, gesture.reach(pixels))
    return None if index is None else int(picture.cloud.rows[index])


def _table(fit: Fit) -> Html:
    model = linear(fit)
    return coefficients.coefficient_table(fit, model) if model else Html()


def make_stage(session: Session) -> Stage:
    return RegressionStage(session)
