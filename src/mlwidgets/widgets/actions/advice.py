"""Taking advice, undoing it, and stopping the search for it."""

from dataclasses import replace
from typing import Any

from mlwidgets.analysis.advice.survey import survey_key
from mlwidgets.views.state import State, Taken
from mlwidgets.widgets.shell.actions import action


@action
def on_advice(state: State, words: str, _: Any) -> State:
    survey = state.survey
    found = [each for each in (survey.found if survey else ()) if each.idea.words == words]
    if not (survey and found):
        raise ValueError("That idea was about earlier settings.")
    new = state.set(**found[0].changes)
    taken = Taken(words, state.fit, state.controls, survey, survey_key(new.fit))
    return replace(new, taken=taken, dismissed=state.dismissed - {"taken"})


@action
def on_undo_advice(state: State, *_: Any) -> State:
    if (taken := state.undoable) is None:
        return state
    old = state.fitting(taken.fit.but(executor=state.fit.executor))
    return replace(old, controls=taken.controls, surveyed=taken.survey, taken=None)


@action
def on_pause_advice(state: State, paused: bool, _: Any) -> State:
    return replace(state, advice_paused=bool(paused), stopped=state.stopped and bool(paused))
