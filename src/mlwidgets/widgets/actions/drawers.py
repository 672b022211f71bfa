"""The drawers under an explorer, and the buttons in its header."""

from dataclasses import replace
from typing import Any

from mlwidgets.analysis.auto.search import finished
from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.export.call import call
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.selection import Selection
from mlwidgets.analysis.settings import reopened
from mlwidgets.views.backends.downloads import DOWNLOADS
from mlwidgets.views.drawers import DIALECTS
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.actions.predictions import check_download
from mlwidgets.widgets.shell.actions import Reply, action

MOST_ZIP_BYTES = 20_000_000


@action
def on_drawer(state: State, name: str, _: Any) -> State:
    return state.looking(drawer="" if state.look.drawer == name else name)


@action
def on_fix(state: State, key: str, _: Any) -> State:
    fixes = {fix.key: fix for note in notes(state.fit) for fix in note.answers}
    return state.set(**state.in_full(fixes[picked(key, fixes)]).changes)


@action
def on_copy(state: State, what: str, _: Any) -> Reply:
    fit, source = finished(state.fit), state.source
    return Reply(call(fit, source, imports=True) if what == "call" else script(fit, source))


@action
def on_save(state: State, kind: str, _: Any) -> Reply:
    if kind == "csv" and not state.fit.study.task.forecasts:
        check_download(state, state.fit.study.table.data)
    finished(state.fit)
    name, content = DOWNLOADS[kind]
    file = content(state)
    if kind == "zip" and len(file) > MOST_ZIP_BYTES:
        raise ValueError(
            f"The model takes {len(file) / 1e6:,.0f} MB, and a download is limited to "
            f'{MOST_ZIP_BYTES / 1e6:.0f} MB. Call .export("model") on the explorer.'
        )
    return Reply(file, f"{name}.{kind}")


@action
def on_dialect(state: State, _: Any, name: str) -> State:
    return state.looking(dialect=picked(name, DIALECTS))


@action
def on_pin(state: State, *_: Any) -> State:
    number = state.pins_made + 1
    return replace(state, pins=(*state.pins, Pin.of(state.fit, number)), pins_made=number)


@action
def on_unpin(state: State, number: int, _: Any) -> State:
    return replace(state, pins=tuple(pin for pin in state.pins if pin.number != number))


@action
def on_restore(state: State, number: int, _: Any) -> State:
    pins = {pin.number: pin for pin in state.pins}
    return state.fitting(reopened(state.fit, pins[picked(number, pins)].given))


@action
def on_clear_selection(state: State, *_: Any) -> State:
    return replace(state, selection=Selection())


@action
def on_spot(state: State, query: str, _: Any) -> State:
    """Select a weak spot's rows, or on a second click let them go."""
    spot = next((spot for spot in state.result("spots") or () if spot.query == query), None)
    if spot is None or state.selection.positions is spot.rows:
        return replace(state, selection=Selection())
    return replace(state, selection=Selection(spot.rows))


@action
def on_scores_by(state: State, _: Any, name: str) -> State:
    return state.looking(scores_by=picked(name, state.fit.study.table.columns) if name else None)
