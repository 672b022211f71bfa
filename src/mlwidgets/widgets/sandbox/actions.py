"""What the sandbox's menus, dials and tools do."""

from dataclasses import replace
from typing import Any

from mlwidgets.analysis.sandbox.generators import PARAMS
from mlwidgets.analysis.sandbox.strokes import Stroke, Tool
from mlwidgets.views.toolkit.inputs import read_number, read_value
from mlwidgets.widgets.sandbox.state import SandboxState
from mlwidgets.widgets.shell.actions import ACTIONS, action
from mlwidgets.widgets.shell.gesture import Gesture

OWN = "own"  #: Stands in the menu for the user's estimator.


@action
def on_generator(state: SandboxState, _: Any, name: str) -> SandboxState:
    return state.changed({"generator": name})


@action
def on_model(state: SandboxState, _: Any, name: str) -> SandboxState:
    return state.changed({"model": state.own[0] if name == OWN and state.own else name})


@action
def on_set(state: SandboxState, name: str, text: Any) -> SandboxState:
    formula = state.sketch.formula
    changes = {name: PARAMS[name].check(read_value(text, PARAMS[name]))}
    # What was given blob by blob, or feature by feature, has to follow the new count.
    if name == "centers" and isinstance(spreads := formula.values["cluster_std"], tuple):
        changes["cluster_std"] = (spreads + spreads[-1:] * changes[name])[: changes[name]]
    if name == "n_features":
        changes["centers"] = formula.blobs
    return state.changed(changes, name)


@action
def on_spread(state: SandboxState, blob: int, text: Any) -> SandboxState:
    spreads = list(state.sketch.formula.spreads)
    spreads[blob] = read_number(text, "Spread")
    return state.changed({"cluster_std": spreads}, ("cluster_std", blob))


@action
def on_end(state: SandboxState, index: int, text: Any) -> SandboxState:
    formula = state.sketch.formula
    ends = list(formula.values["center_box"])
    ends[index] = read_number(text, "Range")
    return state.changed({"center_box": ends, "centers": formula.blobs})


@action
def on_reach(state: SandboxState, _: Any, text: Any) -> SandboxState:
    formula, half = state.sketch.formula, read_number(text, "Range")
    middle = sum(formula.values["center_box"]) / 2
    changes = {"center_box": (middle - half, middle + half), "centers": formula.blobs}
    return state.changed(changes, "center_box")


@action
def on_tool(state: SandboxState, tool: Tool, _: Any) -> SandboxState:
    return state.holding(None if tool == state.tool and state.live else tool)


@action
def on_undo(state: SandboxState, *_: Any) -> SandboxState:
    return replace(state, history=state.history.undone())


@action
def on_redo(state: SandboxState, *_: Any) -> SandboxState:
    return replace(state, history=state.history.redone())


@action
def on_answered(state: SandboxState, *_: Any) -> SandboxState:
    """Change nothing: the explorer has done what the bar was asked."""
    return state


@action
def on_clear(state: SandboxState, *_: Any) -> SandboxState:
    return replace(state.locking(), history=state.history.cleared())


@action
def on_main(state: SandboxState, _: Any, gesture: Gesture) -> SandboxState:
    if gesture.phase == "press" and state.tool is not None and (plane := state.plane):
        stroke = Stroke(state.tool, plane, (gesture.width, gesture.height))
        state = replace(state.locking(), stroke=stroke)
    if state.stroke is None or not (gesture.is_down or gesture.phase == "release"):
        return state
    if not gesture.is_down or not set(state.stroke.plane.names) <= set(state.sketch.names):
        return replace(state, stroke=None)
    stroke, sketch = state.stroke.to(state.sketch, gesture.x, gesture.y)
    return replace(state, stroke=stroke, history=state.history.then(sketch, stroke.step))


ACTIONS[SandboxState, "inner_main"] = on_main


@action
def on_inner_mode(state: SandboxState, *_: Any) -> SandboxState:
    return state.holding(None)


@action
def on_inner_view(state: SandboxState, view: str | None, _: Any) -> SandboxState:
    return state.holding(None) if view == "steps" else state
