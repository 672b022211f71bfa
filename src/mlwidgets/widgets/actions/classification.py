"""A classifier's probe, confusion matrix and threshold."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import tradeoff
from mlwidgets.analysis.geometry.axes import is_coarse
from mlwidgets.analysis.geometry.probe import complete
from mlwidgets.analysis.selection import Selection
from mlwidgets.views.classification.spread import threshold_in_force
from mlwidgets.views.classification.thresholds import places
from mlwidgets.views.state import Drag, Picture, State
from mlwidgets.views.toolkit.inputs import picked, read_number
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


@pointing("roc", "pr", "cost", "gains")
def move_threshold(state: State, seen: Picture, gesture: Gesture) -> State:
    curve = tradeoff(seen.fit)
    assert curve is not None
    last = len(curve.scores)
    if gesture.is_down and seen.view == "cost":
        ends = np.clip(seen.plot.scene.x_axis.cell(gesture.x), *curve.span)
        return _at_threshold(state, float(f"{ends:.3g}"))
    if gesture.is_down:
        x, y = places(curve, seen.view)
        away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
        point = int(np.argmin(away))
    elif gesture.phase == "nudge":
        onward = gesture.x + (-gesture.y if seen.view == "pr" else gesture.y)
        step = int(-onward if seen.view == "cost" else onward) * max(1, (last + 1) // NUDGES)
        point = int(np.clip(curve.point(state.fit.threshold) + step, 0, last))
    else:
        return state
    return _at_threshold(state, curve.threshold(point))


@pointing("spread")
def drag_threshold(state: State, seen: Picture, gesture: Gesture) -> State:
    if len(seen.fit.study.problem.classes) != 2:
        return state
    axis, likely = seen.plot.scene.x_axis, seen.fit.scoring == "predict_proba"
    decimals = 2 - round(np.log10(axis.high - axis.low))
    if gesture.phase == "nudge" and gesture.x + gesture.y:
        given = state.fit.given_threshold
        value = threshold_in_force(seen.fit) if given is None else given
        value += (gesture.x + gesture.y) * 10.0**-decimals
    elif gesture.phase == "press":
        return replace(state, drag=Drag(seen))
    elif gesture.phase == "drag" and (not gesture.is_still or (state.drag and state.drag.moved)):
        state, value = replace(state, drag=Drag(seen, moved=True)), float(axis.value(gesture.x))
    else:
        return state
    return _at_threshold(state, round(min(max(value, 0.0), 1.0) if likely else value, decimals))


def _at_threshold(state: State, threshold: float) -> State:
    """Give a threshold that was picked on this model's picture, and with it this model."""
    fit = state.fit.with_chosen_value() if state.is_decided else state.fit
    return state.fitting(fit).set(threshold=threshold)


@action
def on_threshold(state: State, offered: Any, typed: Any) -> State:
    written = str(offered or typed).strip()
    value = read_number(written.removesuffix("%"), "Threshold")
    return state.set(threshold=value / 100 if written.endswith("%") else value)


@action
def on_top_rows(state: State, _: Any, typed: Any) -> State:
    """Set the threshold that flags about so many of the table's rows, or such a percentage."""
    written, n_rows = str(typed).strip(), len(state.fit.study.table.data)
    value = read_number(written.removesuffix("%"), "The top")
    if not 0 <= (share := value / (100 if written.endswith("%") else n_rows)) <= 1:
        raise ValueError(f"The top takes 0 to {n_rows:,} rows, or a percentage; got {written}.")
    if (curve := tradeoff(state.seen.fit if state.seen else state.fit)) is None:
        return state
    return _at_threshold(state, curve.threshold(int(np.argmin(abs(curve.flagged - share)))))


@action
def on_cost(state: State, outcome: str, text: Any) -> State:
    """Set one cost. A threshold that suited the old costs is chosen again, but for a top N."""
    cost = read_number(str(text).strip() or 0, "A cost")
    costs = {**(state.fit.study.options.costs or {}), outcome: cost}
    kept = state.fit.given_threshold if state.look.view == "gains" else None
    return state.set(costs={name: c for name, c in costs.items() if c} or None, threshold=kept)


@action
def on_positive(state: State, _: Any, label: str) -> State:
    """Seek the other class. A threshold on the old one's score is chosen again."""
    return state.set(
        positive=picked(label, state.fit.study.problem.classes.tolist()), threshold=None
    )


@action
def on_usual_threshold(state: State, *_: Any) -> State:
    return state.set(threshold=None)


@action
def on_cell(state: State, labels: list[str], _: Any) -> State:
    cell = () if state.selection.cell == tuple(labels) else tuple(labels)
    return replace(state, selection=Selection(cell=cell))
