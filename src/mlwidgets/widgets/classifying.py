"""The stage of a classifier: rows over decision regions, a probe, and the confusion matrix."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.classification.surface import (
    Slice,
    Verdict,
    prepare_every_k,
    surface,
    verdict,
)
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.axes import is_coarse, spread_out
from mlwidgets.analysis.geometry.cloud import Cloud, make_cloud, thinned
from mlwidgets.analysis.geometry.probe import Probe, closeness, complete
from mlwidgets.analysis.geometry.ranking import ranked_features, telling_pair
from mlwidgets.analysis.metrics import confusion
from mlwidgets.analysis.study import Study
from mlwidgets.views.classification import classes
from mlwidgets.views.probe import beyond_the_data, probe_fields, slice_remark
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Scene, segments
from mlwidgets.widgets.session import NO_ROWS, Session
from mlwidgets.widgets.stage import NUDGE, Gesture, Picture, Stage

MOST_LINES = 200


class ClassStage(Stage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cell: tuple[tuple[int, int], np.ndarray] | None = None

    def draw(self, fit: Fit) -> Picture:
        study, problem = fit.study, fit.study.problem
        probe = complete(study, self.look.probe)
        plane = self._plane(study, probe)
        hidden = [name for name in ranked_features(study) if name not in plane.names]
        cloud = self._cloud(study, plane)
        found = fit.lately(("verdict", *probe.values()), lambda: verdict(fit, probe))
        key, held_out = classes.Key.of(fit.study, self.styles), fit.held_out
        mistakes = held_out.rows[held_out.predicted != problem.y[held_out.rows]]
        selection, view = self.session.selection, (plane, *key.styles)
        mistakes = mistakes[np.isin(mistakes, selection)] if len(selection) else mistakes

        def regions() -> Layer:
            return classes.regions(surface(fit, plane), key)

        def rows() -> list[Layer]:
            near = closeness(study, probe, hidden, cloud.shown_rows)
            return points.cloud_layers(cloud, key.styles, selection, near)

        layers: list[Layer] = [
            fit.lately(("regions", view), regions),
            *(rows() if len(selection) else study.memo.get(("rows", cloud, view), rows)),
            points.rings("mistakes", cloud, mistakes),
            *self._probe_layers(study, plane, probe, found),
        ]
        judged = "test" if len(problem.test) else "cross-validation"
        jitter = "jittered" * any(is_coarse(study, name) for name in plane.names)
        remarks = f"ringed: {judged} mistakes", slice_remark(probe, hidden), jitter
        on_axes = tuple(name for name in plane.names if name is not None)
        menus = (self.axis_menu(i, study.features, name) for i, name in enumerate(on_axes))
        plot = Plot(
            Scene(*plane.axes, layers),
            self.toolbar(*menus),
            points.legend(zip(key.styles, key.names, strict=True), cloud, *remarks),
            "Rows over the model's decision regions. Arrow keys move the probe.",
            self.pointer,
        )
        side = join(
            tag(
                "section",
                tag("div.label", "Why this prediction?"),
                classes.vote(found, key),
                probe_fields(study, probe, [*on_axes, *hidden]),
                tag("p.caution", beyond_the_data(study, probe)),
            ),
            self._matrix(fit),
        )
        return Picture(fit, plot, side, cloud, on_axes)

    def prepare(self, fit: Fit) -> None:
        prepare_every_k(fit, self._plane(fit.study, complete(fit.study, self.look.probe)))

    def point(self, gesture: Gesture, picture: Picture) -> None:
        scene, probe = picture.plot.scene, complete(picture.fit.study, self.look.probe)
        axes, moves = (scene.x_axis, scene.y_axis), (gesture.x, gesture.y)
        for name, axis, move in zip(picture.axes, axes, moves, strict=False):
            coarse, place = is_coarse(picture.fit.study, name), move
            if gesture.phase == "nudge" and move:
                step = 1 / (axis.high - axis.low) if axis.levels or coarse else NUDGE
                place = np.clip(axis.place(probe[name]) + move * step, 0, 1)
            elif gesture.phase not in ("press", "drag"):
                continue
            cell = axis.cell(place)
            self.move_probe({name: float(round(cell)) if coarse else cell})

    def on_axis(self, index: int, position: Any) -> None:
        study = self.session.fit.study
        names, chosen = self._names(study), study.features[int(position)]
        if chosen in names:
            names[names.index(chosen)] = names[index]
        names[index] = chosen
        self.look = replace(self.look, axes=tuple(names), window=(None, None))

    def on_cell(self, cell: list[int], _: Any) -> None:
        if self.picture is None:
            return
        held_out, y = self.picture.fit.held_out, self.picture.fit.study.problem.y
        rows = held_out.rows[(y[held_out.rows] == cell[0]) & (held_out.predicted == cell[1])]
        self.session.select(NO_ROWS if self._chosen_cell() == tuple(cell) else rows)
        self._cell = (cell[0], cell[1]), self.session.selection

    def _chosen_cell(self) -> tuple[int, int] | None:
        selection = self.session.selection
        return (
            self._cell[0] if self._cell and self._cell[1] is selection and len(selection) else None
        )

    def _names(self, study: Study) -> list[Hashable]:
        kept = [name if name in study.features else None for name in (*self.look.axes, None, None)]
        if None in kept[:2]:
            pair = study.results.get("pair", lambda: telling_pair(study))
            spare = iter(name for name in pair if name not in kept)
            kept = [next(spare, None) if name is None else name for name in kept[:2]]
        return [name for name in kept[:2] if name is not None]

    def _plane(self, study: Study, probe: Probe) -> Slice:
        x, y, *_ = *self._names(study), None
        axes = spread_out(study, x).axis, spread_out(study, y).axis
        if self.look.axes == tuple(name for name in (x, y) if name is not None):
            axes = self.windowed(*axes)
        fixed = tuple((name, value) for name, value in probe.items() if name not in (x, y))
        return Slice((x, y), axes, fixed)

    def shown(self, picture: Picture) -> None:
        last = self.picture
        super().shown(picture)
        if last is not None and last.axes == self.look.axes != picture.axes:  # a feature has gone
            self.look = replace(self.look, axes=picture.axes, window=(None, None))

    def _cloud(self, study: Study, plane: Slice) -> Cloud:
        def compute() -> Cloud:
            rows = study.split.usable
            if study.options.excluded:
                rows = np.setdiff1d(rows, study.options.excluded)
            x, y = (spread_out(study, name).values[rows] for name in plane.names)
            return make_cloud(*plane.axes, rows, x, y, study.problem.y[rows])

        cloud = study.clouds.get((plane.names, plane.axes), compute)
        return cloud.including(self.session.selection)

    def _probe_layers(
        self, study: Study, plane: Slice, probe: Probe, found: Verdict
    ) -> list[Layer]:
        rows = NO_ROWS if found.neighbours is None else thinned(found.neighbours, MOST_LINES)
        pairs = list(zip(plane.names, plane.axes, strict=True))
        x, y = (axis.place(probe.get(name)) for name, axis in pairs)
        ends = (axis.fraction(spread_out(study, name).values[rows]) for name, axis in pairs)
        faintness = 0.5 if len(rows) <= 30 else 0.3
        return [
            Line("neighbours", *segments(x, y, *ends), INK, 0.8, faintness),
            points.handle("probe", [x], [y]),
        ]

    def _matrix(self, fit: Fit) -> Html:
        problem = fit.study.problem
        key = classes.Key.of(fit.study, self.styles)
        rows = "Test rows" if len(problem.test) else "Cross-validated rows"
        rows += " (sample)" * (0 < len(fit.trained.test.rows) < len(fit.study.split.test))
        return tag(
            "section",
            tag("div", tag("span.label", rows), tag("span.hint.invitation", " · click a cell")),
            classes.matrix(confusion(problem, fit.held_out), key, self._chosen_cell()),
        )
