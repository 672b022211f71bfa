"""The stage of k-means: that of any clusterer, plus a mode that steps through the algorithm."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering import cells
from mlwidgets.analysis.clustering.grouping import NOISE
from mlwidgets.analysis.clustering.run import Walk
from mlwidgets.analysis.fit import Fit
from mlwidgets.views.clustering.clusters import legend_keys
from mlwidgets.views.clustering.run import walk_panel
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.views.toolkit.inputs import segmented
from mlwidgets.widgets.clusters import PALETTE, ClusterPicture, ClusterStage, named
from mlwidgets.widgets.explorers.steps import Steps
from mlwidgets.widgets.session import NO_ROWS, Session
from mlwidgets.widgets.stage import NUDGE, Drawer, Gesture, Picture

VIEWS = ((False, "Clusters"), (True, "Step by step"))
GRAB_REACH = 22


class StepStage(ClusterStage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run = Steps(session, lambda: self.redraw())
        self._stepping = False
        self._held: int | None = None  #: The centre that the pointer has, or had last.

    def draw(self, fit: Fit) -> Picture:
        stepping = self._stepping
        picture = self._draw_walk(fit, self.run._walk) if stepping else super().draw(fit)
        switch = segmented("What the picture shows", "stepping", VIEWS, stepping)
        return replace(picture, side=join(switch, picture.side))

    def point(self, gesture: Gesture, picture: Picture) -> None:
        assert isinstance(picture, ClusterPicture)
        if picture.colouring is not None:
            return super().point(gesture, picture)
        walk, sheet = self.run._walk, picture.sheet
        if gesture.phase == "press":
            self._held = picture.centre_at(gesture, GRAB_REACH)
        if sheet is None or walk.fit.study.problem.X is not picture.fit.study.problem.X:
            return None
        centres, held = walk.step.centres.copy(), self._held
        if gesture.phase == "nudge" and gesture.shift:
            self._held = ((held or 0) + int(gesture.x + gesture.y)) % len(centres)
            return None
        if gesture.phase == "nudge":
            held = (held or 0) % len(centres)
            x, y = (place[held] for place in sheet.places(centres))
            to = x + NUDGE * gesture.x, y + NUDGE * gesture.y
        elif gesture.phase == "drag" and held is not None and held < len(centres):
            to = gesture.x, gesture.y
        else:
            return None
        centres[held] = sheet.moved(centres[held], *to)
        self.run._go(walk.placed(centres))
        return None

    def hover(self, gesture: Gesture) -> Html | None:
        """A row's card names its cluster in the model, which a run's picture does not show."""
        return None if self._stepping else super().hover(gesture)

    def drawers(self, fit: Fit) -> Mapping[str, Drawer]:
        """The profile is the model's, whose colours a run does not share."""
        return {} if self._stepping else super().drawers(fit)

    def close(self) -> None:
        self.run._close()

    def on_stepping(self, stepping: bool, _: Any) -> None:
        if stepping and not self._stepping:
            self.session.select(NO_ROWS)  # a run is about all the rows
            self.look, self.tool = replace(self.look, mode="pick"), None
        elif self._stepping and not stepping:
            self.run.pause()
        self._stepping = stepping
        self.modes = (("pick", "Move" if stepping else "Pick"), *ClusterStage.modes[1:])

    def on_step(self, action: str, _: Any) -> None:
        run = self.run
        actions = (run.reset, run.back, run.forward, run.play, run.pause, run.adopt)
        {method.__name__: method for method in actions}[action]()

    def on_step_start(self, how: str, _: Any) -> None:
        self.run.restart(how, random_state=self.run._walk.seed)

    def on_step_again(self, *_: Any) -> None:
        walk = self.run._walk
        self.run.restart(walk.how or "random", random_state=(walk.seed + 1) % 2**32)

    def _draw_walk(self, fit: Fit, walk: Walk) -> Picture:
        study, step, count = walk.fit.study, walk.step, len(walk.step.centres)
        plane, rows = self.plane(study), walk.data.fit_rows
        sheet = cells.sheet(walk.fit, plane)
        assert sheet is not None
        colours = np.append(np.arange(count) % len(PALETTE), NOISE).astype(np.int8)
        # The cells are those of the last assignment, so that an update visibly leaves them behind.
        assigned = walk.steps[walk.position - (step.phase == "update")]
        labels = np.full(len(rows), NOISE) if step.labels is None else step.labels
        cloud = study.heavy.get(
            ("walk", plane, None if step.labels is None else step),
            lambda: cells.grouped_cloud(study, plane, rows, colours[labels]),
        ).including(self.session.selection)
        regions = cells.nearest_cells(sheet, assigned.centres)
        centres = sheet.places(step.centres)
        keys = legend_keys(range(count), colours, {})
        plot = replace(
            self.plot(study, plane, cloud, regions, colours, centres, keys, _trails(walk, sheet)),
            description="One run of k-means. Arrow keys move a centre; with Shift, they choose it.",
            cursor="grab" if self.look.mode == "pick" and not self.tool else "crosshair",
        )
        inertia = fit.trained.estimator.inertia_ if fit.memo is walk.fit.memo else None
        side = walk_panel(walk, self.run._playing, inertia)
        return ClusterPicture(fit, plot, side, cloud, named(plane), None, sheet, regions, centres)


def _trails(walk: Walk, sheet: cells.Sheet) -> tuple[np.ndarray, np.ndarray]:
    """One broken line through the places where each centre has been."""
    visited = [sheet.places(step.centres) for step in walk.taken if step.phase != "assign"]
    places = np.array([*visited, np.full_like(visited[0], np.nan)])
    return places[:, 0].T.ravel(), places[:, 1].T.ravel()
