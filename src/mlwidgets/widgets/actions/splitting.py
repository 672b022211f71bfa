"""The header's menu of ways to test."""

from typing import Any

from mlwidgets.views.splitting import ways
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.shell.actions import action


@action
def on_tested_on(state: State, _: Any, label: str) -> State:
    offered = ways(state.fit.study)
    return state.set(**offered[picked(label, offered)])
