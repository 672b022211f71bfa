"""The header's menu of ways to test."""

from typing import Any

from mlwidgets.analysis.baseline import forecast_offer
from mlwidgets.analysis.diagnostics.rows import split_changes
from mlwidgets.views.splitting import FORECAST, ROWS, offered_splits
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.shell.actions import action


@action
def on_tested_on(state: State, _: Any, key: str) -> State:
    study = state.fit.study.whole
    if study.history:
        return state.set(horizon=None) if key == ROWS else state
    if key == FORECAST and (offer := forecast_offer(study)):
        return state.set(**offer[1])
    offered = offered_splits(study)
    strategy = offered[picked(key, offered)]
    if strategy is study.split.strategy:
        return state
    return state.set(**split_changes(state.fit, strategy))
