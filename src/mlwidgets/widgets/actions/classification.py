"""A classifier's probe, confusion matrix and threshold."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import tradeoff
from mlwidgets.analysis.geometry.axes import is_coarse
from mlwidgets.analysis.geometry.probe import complete
from mlwidgets.analysis.selection import Selection
from mlwidgets.views.classification.thresholds import places
from mlwidgets.views.state import Picture, State
from mlwidgets.views.toolkit.inputs import read_number
from mlwidgets.widgets.actions.picture import pointing, probing
from mlwidgets.widgets.shell.actions import action
from mlwidgets.widgets.shell.gesture import NUDGE, Gesture

NUDGES = 100  #: Presses of an arrow key that cross a whole ROC curve, at most.


@pointing("regions")
def move_probe(state: State, seen: Picture, gesture: Gesture) -> State:
    scene, probe = seen.plot.scene, complete(seen.fit.study, state.look.probe)
    axes, moves = (scene.x_axis, scene.y_axis), (gesture.x, gesture.y)
    for name, axis, move in zip(seen.axes, axes, moves, strict=False):
        coarse, place = is_coarse(seen.fit.study, name), move
        if gesture.phase == "nudge" and move:
            step = 1 / (axis.high - axis.low) if axis.levels or coarse else NUDGE
            place = np.clip(np.nan_to_num(axis.place(probe[name]), nan=0.5) + move * step, 0, 1)
        elif not gesture.is_down:
            continue
        cell = axis.cell(place)
        state = probing(state, {name: float(round(cell)) if coarse else cell})
    return state


@pointing("shares", "calibration")
def only_look(state: State, seen: Picture, gesture: Gesture) -> State:
    return state


@pointing("roc", "pr", "cost", "gains")
def move_threshold(state: State, seen: Picture, gesture: Gesture) -> State:
    found = tradeoff(seen.fit)
    assert found is not None
    last = len(found.scores)
    if gesture.is_down and seen.view == "cost":
        ends = np.clip(seen.plot.scene.x_axis.cell(gesture.x), *found.span)
        return state.set(threshold=float(f"{ends:.3g}"))
    if gesture.is_down:
        x, y = places(found, seen.view)
        away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
        point = int(np.argmin(away))
    elif gesture.phase == "nudge":
        onward = gesture.x + (-gesture.y if seen.view == "pr" else gesture.y)
        step = int(-onward if seen.view == "cost" else onward) * max(1, (last + 1) // NUDGES)
        point = int(np.clip(found.point(state.fit.threshold) + step, 0, last))
    else:
        return state
    return state.set(threshold=found.threshold(point))


@action
def on_threshold(state: State, _: Any, text: Any) -> State:
    written = str(text).strip()
    value = read_number(written.removesuffix("%"), "Threshold")
    return state.set(threshold=value / 100 if written.endswith("%") else value)


@action
def on_threshold_at(state: State, text: str, _: Any) -> State:
    return on_threshold(state, None, text)


@action
def on_cost(state: State, outcome: str, text: Any) -> State:
    """A threshold that suited the old costs is chosen again."""
    cost = read_number(str(text).strip() or 0, "A cost")
    costs = {**(state.fit.study.options.costs or {}), outcome: cost}
    return state.set(costs={name: c for name, c in costs.items() if c} or None, threshold=None)


@action
def on_usual_threshold(state: State, *_: Any) -> State:
    return state.set(threshold=None)


@action
def on_cell(state: State, labels: list[str], _: Any) -> State:
    cell = () if state.selection.cell == tuple(labels) else tuple(labels)
    return replace(state, selection=Selection(cell=cell))
