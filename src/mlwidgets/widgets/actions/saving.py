"""Restoring a tuning, and the banner that offers one."""

from dataclasses import replace
from typing import Any

from mlwidgets.analysis.saving.record import Record, parsed
from mlwidgets.analysis.saving.restoring import on_saved_sample, restored
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import uploaded
from mlwidgets.widgets.shell.actions import action


def restoring(state: State, record: Record) -> State:
    """Take a record's tuning. Its pins replace the state's, and keep their numbers."""
    back = restored(
        record,
        on_saved_sample(record, state.fit),
        [*state.other_models, *(p.given["model"] for p in state.pins)],
    )
    state = state.fitting(back.fit)
    return replace(
        state,
        pins=back.pins,
        pins_made=max([state.pins_made, *(pin.number or 0 for pin in back.pins)]),
        other_models={**state.other_models, **back.other_models},
        offer=None,
        not_restored=back.notes,
        dismissed=state.dismissed - {"not restored"},
    )


@action
def on_last_tuning(state: State, *_: Any) -> State:
    return restoring(state, state.offer.record) if state.offer else state


@action
def on_open_tuning(state: State, _: Any, sent: dict[str, Any]) -> State:
    name, content = uploaded(sent, "Call .restore(path) on the explorer.")
    return restoring(state, parsed(content, name))


@action
def on_dismiss(state: State, name: str, _: Any) -> State:
    return replace(state, dismissed=state.dismissed | {name})
