"""A regressor's probe, and what-if changes to its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.probe import ROW, complete, probed_row
from mlwidgets.analysis.regression.response import shifted
from mlwidgets.analysis.regression.summary import family_of
from mlwidgets.analysis.selection import NO_ROWS
from mlwidgets.views.regression.picture import CAPTIONS, all_excluded
from mlwidgets.views.regression.summary import FORMATS
from mlwidgets.views.state import Drag, Picture, State
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.actions.picture import on_probe_row, pointing, probing
from mlwidgets.widgets.shell.actions import Reply, action
from mlwidgets.widgets.shell.gesture import NUDGE, Gesture


@pointing(*CAPTIONS)
def point(state: State, seen: Picture, gesture: Gesture) -> State:
    if gesture.phase == "press":
        state = replace(state, drag=Drag(seen, gesture.row(seen.cloud, 12)))
    if gesture.phase == "release" and state.drag:
        return replace(state, drag=replace(state.drag, ended=(state.fit.key, state.look)))
    if state.look.mode == "move":
        return _move_row(state, seen, gesture)
    return (_slide_probe if seen.view == "fit" else _probe_row)(state, seen, gesture)


@action
def on_standardised(state: State, chosen: bool, _: Any) -> State:
    return state.looking(standardised=chosen)


@action
def on_refit_all(state: State, *_: Any) -> State:
    return state.set(refit=True)


@action
def on_copy_summary(state: State, name: str, _: Any) -> Reply:
    return Reply(FORMATS[picked(name, FORMATS if family_of(state.fit) else ())](state.fit))


@action
def on_exclude(state: State, *_: Any) -> State:
    """Exclude the selected rows or, if they all are excluded, put them back."""
    excluded = np.array(state.fit.study.options.excluded, dtype=int)
    combine = np.setdiff1d if all_excluded(state) else np.union1d
    rows = combine(excluded, state.selection.positions).tolist()
    return _edited(state, excluded=rows).selecting(NO_ROWS)


@action
def on_reset_edits(state: State, *_: Any) -> State:
    return _edited(state, moved={}, excluded=[])


def _edited(state: State, **changes: Any) -> State:
    """Edit rows. The probe starts on the typical row, which edits must not swap for another."""
    return probing(state, {ROW: probed_row(state.fit.study, state.look.probe)}).set(**changes)


def _slide_probe(state: State, seen: Picture, gesture: Gesture) -> State:
    axis, name, place = seen.plot.scene.x_axis, seen.axes[0], gesture.x
    if gesture.phase == "nudge":
        step = 1 / (axis.high - axis.low) if axis.levels else NUDGE
        place = axis.place(complete(seen.fit.study, state.look.probe)[name])
        place = np.clip(np.nan_to_num(place, nan=0.5) + (gesture.x + gesture.y) * step, 0, 1)
    elif not gesture.is_down:
        return state
    return probing(state, {name: axis.cell(place)})


def _probe_row(state: State, seen: Picture, gesture: Gesture) -> State:
    """Move the probe to the nearest row, in a picture whose axes are not features."""
    if not gesture.is_down or (row := gesture.row(seen.cloud, 60)) is None:
        return state
    return on_probe_row(state, row)


def _move_row(state: State, seen: Picture, gesture: Gesture) -> State:
    drag, selection = state.drag, state.selection.positions
    if gesture.phase == "drag" and drag and drag.held is not None:
        moved = _shifted(state, drag, drag.held, gesture.x - gesture.x0, gesture.y - gesture.y0)
        return state if moved is state else replace(moved, drag=replace(drag, moved=True))
    if gesture.phase == "nudge" and len(selection) == 1:
        now = Drag(replace(seen, fit=state.fit))
        return _shifted(state, now, int(selection[0]), gesture.x * NUDGE, gesture.y * NUDGE)
    return state


def _shifted(state: State, drag: Drag, row: int, across: float, up: float) -> State:
    """Move a row from where it was gripped, by fractions of the plot."""
    then = drag.picture
    study, scene, name = then.fit.study, then.plot.scene, then.axes[0]
    axis, cells, value = scene.y_axis, {}, study.problem.y[row]
    if up and then.view == "fit" and then.cloud and len(dot := then.cloud.find(np.array([row]))):
        drawn = then.cloud.y[dot[0]]  # which allows for the other features
        moved_to = shifted(study, value, *axis.value([drawn, drawn + up]))
        up = axis.place(moved_to) - axis.place(value) if np.isfinite(moved_to) else 0
    if up:
        cells[study.table.target] = axis.cell(axis.place(value) + up)
    if across and then.view == "fit" and name in study.numbers:
        cells[name] = scene.x_axis.cell(
            scene.x_axis.place(study.problem.X[name].iloc[row]) + across
        )
    moved = state.fit.study.options.moved
    moved = {**moved, row: {**moved.get(row, {}), **cells}}
    return _edited(state, moved=moved) if cells else state
