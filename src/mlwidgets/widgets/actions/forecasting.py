"""A forecast's list of series, and its columns."""

from typing import Any

from mlwidgets.analysis.forecasting.results import history
from mlwidgets.views.state import State
from mlwidgets.widgets.shell.actions import action


@action
def on_show_series(state: State, name: str, _: Any) -> State:
    return state.looking(series=name)


@action
def on_series(state: State, name: Any, ticked: bool) -> State:
    others = [each for each in history(state.fit).panel.layout.series if each != name]
    return state.set(series=others + [name] * ticked)


@action
def on_role(state: State, name: Any, role: str) -> State:
    """Leave a column out, use it as last seen, or take it as known ahead."""
    past = history(state.fit)
    features = [each for each in past.features if each != name] + [name] * bool(role)
    known = [each for each in past.panel.layout.known if each != name] + [name] * (role == "known")
    return state.set(features=features, known=known)
