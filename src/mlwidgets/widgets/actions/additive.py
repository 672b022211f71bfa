"""An additive model's picture: enlarge a term, and move the probe along it."""

from typing import Any

import numpy as np

from mlwidgets.analysis.additive.profiles import GAP_AT, Ruler, panels
from mlwidgets.analysis.geometry.axes import OTHER
from mlwidgets.analysis.geometry.probe import complete
from mlwidgets.views.additive.grid import panel_at
from mlwidgets.views.additive.picture import enlarged
from mlwidgets.views.state import Picture, State
from mlwidgets.widgets.actions.picture import pointing, probing
from mlwidgets.widgets.shell.actions import action
from mlwidgets.widgets.shell.gesture import NUDGE, Gesture


@action
def on_term(state: State, title: str | None, picked_in_menu: str | None) -> State:
    return state.looking(term=title or picked_in_menu or "")


@pointing("curves")
def point(state: State, seen: Picture, gesture: Gesture) -> State:
    if (panel := enlarged(state, seen.fit)) is None:
        clicked = gesture.phase == "release" and panel_at(panels(seen.fit)[0], gesture.x, gesture.y)
        return state.looking(term=clicked.term.title) if clicked else state
    if not (gesture.is_down or gesture.phase == "nudge"):
        return state
    probe, cells = complete(seen.fit.study, state.look.probe), {}
    for ruler, at in zip(panel.rulers, (gesture.x, gesture.y), strict=False):
        name, axis = ruler.source.name, ruler.axis
        if ruler.source.cycle or (gesture.phase == "nudge" and not at):
            continue
        if gesture.phase == "nudge":
            start = np.nan_to_num(axis.place(probe[name]), nan=GAP_AT)
            at = start + at * (1 / len(axis.levels) if axis.levels else NUDGE)
        if (value := _cell(ruler, at)) is not OTHER:
            cells[name] = value
    return probing(state, cells)


def _cell(ruler: Ruler, at: float) -> Any:
    return np.nan if ruler.has_gaps and at > GAP_AT - 0.03 else ruler.axis.cell(np.clip(at, 0, 1))
