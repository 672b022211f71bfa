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
            place = np.clip(axis.place(probe[name]) + move * step, 0, 1)
        elif not gesture.is_down:
            continue
        cell = axis.cell(place)
        state = probing(state, {name: float(round(cell)) if coarse else cell})
    return state


@pointing("shares")
def only_look(state: State, seen: Picture, gesture: Gesture) -> State:
    return state


@pointing("roc", "pr")
def move_threshold(state: State, seen: Picture, gesture: Gesture) -> State:
    found = tradeoff(seen.fit)
    assert found is not None
    x, y = places(found, seen.view)
    if gesture.is_down:
        away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
        point = int(np.argmin(away))
    elif gesture.phase == "nudge":
        onward = gesture.x + (gesture.y if seen.view == "roc" else -gesture.y)
        step = int(onward) * max(1, len(x) // NUDGES)
        point = int(np.clip(found.point(state.fit.threshold) + step, 0, len(x) - 1))
    else:
        return state
    return state.set(threshold=found.threshold(point))


@action
def on_threshold(state: State, _: Any, text: Any) -> State:
    written = str(text).strip()
    value = read_number(written.removesuffix("%"), "Threshold")
    return state.set(threshold=value / 100 if written.endswith("%") else value)


@action
def on_usual_threshold(state: State, *_: Any) -> State:
    return state.set(threshold=None)


@action
def on_cell(state: State, labels: list[str], _: Any) -> State:
    cell = () if state.selection.cell == tuple(labels) else tuple(labels)
    return replace(state, selection=Selection(cell=cell))
