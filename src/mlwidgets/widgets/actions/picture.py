"""The main picture, whatever it shows: its toolbar, probe, zoom and selection."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.browsing.described import described_rows
from mlwidgets.analysis.clustering.projection import COMPONENTS
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.geometry.probe import ROW, complete
from mlwidgets.analysis.selection import NO_ROWS
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, suggestion
from mlwidgets.views.drawers import tooltip
from mlwidgets.views.page import STAGES
from mlwidgets.views.probe import listed_levels
from mlwidgets.views.regression.picture import diagram
from mlwidgets.views.state import Drag, Picture, State
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.inputs import picked, read_number
from mlwidgets.widgets.shell.actions import ACTIONS, action
from mlwidgets.widgets.shell.gesture import Gesture

HOVER_COLUMNS = 8
CLICK_REACH = 6  #: Pixels within which a click is on a row.
Pointing = Callable[[State, Picture, Gesture], State]


def pointing(*views: str) -> Callable[[Pointing], Pointing]:
    """Declare what gestures do to these views, in any mode but Select and Zoom."""

    def declare(function: Pointing) -> Pointing:
        ACTIONS.update({(State, f"main {view}"): function for view in views})
        return function

    return declare


def probing(state: State, cells: Mapping[Hashable, Any]) -> State:
    return state.looking(probe={**state.look.probe, **cells})


def hover_card(seen: Picture | None, gesture: Gesture) -> Html | None:
    """Draw the card of the row under the pointer. A run has none: its clusters are its own."""
    if seen and seen.card:
        return seen.card(gesture.x)
    if seen is None or seen.cloud is None or seen.view == "steps":
        return None
    if (index := gesture.point(seen.cloud)) is None:
        return None
    first = [name for name in seen.axes if name in seen.fit.study.features]
    rows, held_out = seen.cloud.rows[[index]], seen.view in ("predicted", "spread")
    row = described_rows(seen.fit, rows, HOVER_COLUMNS, first, held_out, in_sample=not held_out)
    cells = {column_name(name): column.iloc[0] for name, column in row.items()}
    return tooltip(f"row {row.index[0]}", cells, seen.cloud.x[index], seen.cloud.y[index])


@action
def on_view(state: State, arg: str | None, value: str | None) -> State:
    state = replace(state.looking(view=arg or value), playing=False, drag=None)
    if state.look.view == "steps":  # a run is about all the rows
        return state.selecting(NO_ROWS).looking(mode="", tool=False)
    return state


@action
def on_mode(state: State, mode: str, _: Any) -> State:
    return state.looking(mode=mode, tool=False)


@action
def on_unzoom(state: State, *_: Any) -> State:
    return state.looking(zoom=None)


@action
def on_axis(state: State, index: int, text: str) -> State:
    features = state.fit.study.features
    chosen = picked(text, (*features, *COMPONENTS))
    names = list(state.look.axes or (state.seen.axes if state.seen else ()))
    if chosen in COMPONENTS:
        return state.looking(axes=COMPONENTS, zoom=None)
    if not names or names[0] in COMPONENTS:
        names = list(features[:2])
    names = [names[index] if name == chosen else name for name in names]
    names[index] = chosen
    return state.looking(axes=tuple(names), zoom=None)


@action
def on_plot_column(state: State, name: Any, _: Any) -> State:
    """Put a feature along the picture, in the view that has features for axes."""
    study = state.fit.study
    chosen = picked(name, study.features)
    others = [other for other in state.look.axes if other != chosen and other in study.features]
    state = on_view(state, next(iter(STAGES[study.task].views)), None)
    return state.looking(axes=(chosen, *others[-1:]), zoom=None)


@action
def on_probe(state: State, name: Any, text: Any) -> State:
    study = state.fit.study
    if (name := picked(name, study.inputs)) == study.exposure:
        if (exposure := read_number(text, column_name(name))) <= 0:
            raise ValueError(f"{column_name(name)} is an exposure, and must be above 0.")
        return probing(state, {name: float(exposure)})
    column = study.problem.columns[name]
    if column.n_missing and not column.pattern and not str(text).strip():
        return probing(state, {name: np.nan})
    if isinstance(text, str) and (value := KINDS[column.kind].typed(text, column)) is not None:
        return probing(state, {name: value})
    if name in study.problem.categories:
        levels = *listed_levels(study, name), complete(study, state.look.probe)[name], np.nan
        known = {str(level): level for level in levels}
        if str(text) not in known:
            raise ValueError(f"{column_name(name)} has no {text!r}. {suggestion(text, known)}")
        return probing(state, {name: known[str(text)]})
    return probing(state, {name: read_number(text, column_name(name))})


@action
def on_probe_row(state: State, row: int, _: Any = None) -> State:
    """Move the probe to the row at this position in the table."""
    return state.looking(probe={ROW: int(row)})


@action
def on_every_feature(state: State, *_: Any) -> State:
    return state.looking(every_feature=not state.look.every_feature)


@action
def on_main(state: State, _: Any, gesture: Gesture) -> State:
    seen, mode = state.seen, state.look.mode
    if seen is None or state.look.tool or gesture.phase == "resize":
        return state
    if seen.cloud is not None:
        if gesture.phase == "scale" or (
            mode == "zoom" and gesture.phase in ("box", "nudge", "double")
        ):
            return _zoomed(state, seen, gesture)
        if mode == "select":
            return _selected(state, seen, seen.cloud, gesture) if gesture.phase == "box" else state
        if (row := _clicked_row(state, seen, gesture)) is not None:
            if gesture.is_down:  # It may yet become a drag.
                return replace(state, drag=Drag(seen))
            return replace(on_probe_row(state, row), drag=None)
    point = ACTIONS.get((State, f"main {seen.view}"))
    return point(state, seen, gesture) if point else state


def _clicked_row(state: State, seen: Picture, gesture: Gesture) -> int | None:
    probes = seen.fit.study.task.supervised and state.look.mode in ("", "probe")
    return gesture.row(seen.cloud, CLICK_REACH) if probes and gesture.is_still else None


def _selected(state: State, seen: Picture, cloud: Cloud, gesture: Gesture) -> State:
    study = seen.fit.study
    if (spans := gesture.spans) is None:
        rows = NO_ROWS if (row := gesture.row(cloud)) is None else np.array([row])
    elif study.task.has_amounts and study.is_preview:  # which has drawn only its sample
        probe, window = complete(study, state.look.probe), seen.plot.scene.window
        rows = diagram(seen.view, seen.fit, seen.axes[0], probe, window, True).cloud.inside(*spans)
    else:
        rows = cloud.inside(*spans)
    return state.selecting(np.r_[state.selection.rows(seen.fit), rows] if gesture.shift else rows)


def _zoomed(state: State, seen: Picture, gesture: Gesture) -> State:
    spans = gesture.spans
    if gesture.phase == "double":
        return on_unzoom(state)
    if gesture.phase == "nudge":
        spans = (gesture.x / 10, 1 + gesture.x / 10), (gesture.y / 10, 1 + gesture.y / 10)
    elif gesture.phase == "scale":
        spans = ((0.1, 0.9),) * 2 if gesture.x > 0 else ((-0.125, 1.125),) * 2
    if spans is None:
        return state
    scene, window = seen.plot.scene, list(state.look.window(seen.units))
    for index, axis in enumerate((scene.x_axis, scene.y_axis)):
        low, high = axis.value(spans[index]).tolist()
        if not axis.blank and high - low > 1e-9 * max(abs(low), abs(high), 1e-200):
            window[index] = (low, high)
    return state.looking(zoom=(seen.units, tuple(window)))
