"""Taking advice, and stopping the search for it."""

from dataclasses import replace
from typing import Any

from mlwidgets.data.notes import Fix
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.shell.actions import action


@action
def on_advice(state: State, key: str, _: Any) -> State:
    ideas = {each.idea.key: each for each in (state.survey.better if state.survey else ())}
    best = ideas[picked(key, ideas)]
    new = state.set(**state.in_full(Fix("", best.changes)).changes)
    return replace(new, taken=(best.idea.words, new.fit.key), dismissed=state.dismissed - {"taken"})


@action
def on_pause_advice(state: State, paused: bool, _: Any) -> State:
    return replace(state, advice_paused=bool(paused), stopped=state.stopped and bool(paused))
