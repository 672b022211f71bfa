"""The rail, the curve, the Columns drawer and the status line."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.settings import public_name, setting
from mlwidgets.models.param import Number, Param
from mlwidgets.views.curve import places, value_at
from mlwidgets.views.frames import frames_key
from mlwidgets.views.menus import models
from mlwidgets.views.rail import controlled
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked, read_number, read_value
from mlwidgets.widgets.shell.actions import action
from mlwidgets.widgets.shell.gesture import Gesture


def _param(state: State, name: str) -> Param:
    known = controlled(state.fit)
    return known[picked(name, known)]


@action
def on_set(state: State, name: str, text: Any) -> State:
    param = _param(state, name)
    assert isinstance(param, Number)
    return state.set(**{name: read_value(text, param)})


@action
def on_auto(state: State, name: str, _: Any) -> State:
    return state.set(**{picked(name, [public_name(state.fit.algorithm.swept or "")]): None})


@action
def on_undo(state: State, *_: Any) -> State:
    if not (stack := state.undo_stack).past:
        return state
    return replace(state.tuned(stack.past[-1]), undo_stack=stack.undone(state.tuning))


@action
def on_redo(state: State, *_: Any) -> State:
    if not (stack := state.undo_stack).future:
        return state
    return replace(state.tuned(stack.future[-1]), undo_stack=stack.redone(state.tuning))


@action
def on_choose(state: State, name: str, text: str) -> State:
    param = _param(state, name)
    options = param.special if isinstance(param, Number) else param.grid()
    return state.set(**{name: picked(text, options)})


@action
def on_pick(state: State, arg: list[str], _: Any) -> State:
    return on_choose(state, *arg)


@action
def on_model(state: State, _: Any, name: str) -> State:
    offered = models(state.fit, state.other_models)
    return state.set(model=offered[picked(name, offered)])


@action
def on_metric(state: State, _: Any, name: str) -> State:
    in_force = setting(state.fit, "metric")  # It may bring a scorer with it.
    return state.set(metric=in_force if name == in_force else name)


@action
def on_test_percent(state: State, _: Any, value: Any) -> State:
    percent = read_number(str(value).rstrip("% "), "Test rows")
    if not 0 <= percent < 100:
        raise ValueError(f"Test rows takes a percentage from 0 to 99; got {percent:g}.")
    return state.set(test=round(percent / 100, 6))


@action
def on_refit(state: State, _: Any, ticked: bool) -> State:
    return state.set(refit=ticked)


@action
def on_kind(state: State, name: Any, kind: str) -> State:
    return state.set(types=setting(state.fit, "types") | {name: kind})


@action
def on_swept(state: State, _: Any, name: str) -> State:
    return state.looking(swept=name)


@action
def on_quantity(state: State, _: Any, name: str) -> State:
    return state.looking(quantity=name)


@action
def on_curve(state: State, _: Any, gesture: Gesture) -> State:
    fit, name = state.fit, state.swept
    if name is None:
        return state
    param = fit.params[name]
    grid = param.grid()
    if gesture.is_down:  # It stops where the browser holds frames.
        stops = [value for value in param.stops() if value in grid]
        return state.set(**{public_name(name): value_at(param, gesture.x, stops)})
    if gesture.phase != "nudge":
        return state
    now = (fit.values if state.is_decided else fit.fixed)[name]
    at = np.nan_to_num(places(param, [now])[0], nan=1.0)
    position = grid.index(value_at(param, at, grid)) + int(gesture.x + gesture.y)
    return state.set(**{public_name(name): grid[min(max(position, 0), len(grid) - 1)]})


@action
def on_stop(state: State, *_: Any) -> State:
    return replace(state, stopped=True)


@action
def on_resume(state: State, *_: Any) -> State:
    return replace(state, stopped=False)


@action
def on_listening(state: State, *_: Any) -> State:
    return replace(state, listeners=state.listeners + 1)


@action
def on_in_view(state: State, _: Any, in_view: bool) -> State:
    return replace(state, in_view=bool(in_view))


@action
def on_touch(state: State, *_: Any) -> State:
    return replace(state, touched=True)


@action
def on_approach(state: State, *_: Any) -> State:
    return replace(state, reached=frames_key(state), touched=True)
