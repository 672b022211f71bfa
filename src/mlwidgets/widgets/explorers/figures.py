"""The bqplot figures that follow an explorer."""

import threading
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial

import bqplot as bq

from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.naming import suggestion
from mlwidgets.runtime.progress import checkpoint
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views.backends.figure import LiveFigure
from mlwidgets.views.page import STAGES, finished_curve, picture
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.scene import Plot, Scene

_BLANK = Axis("", 0, 1, blank=True)


class Figures:
    """They show the fit on all rows, never a preview or a frame."""

    def __init__(self) -> None:
        self._views: dict[LiveFigure, str | None] = {}
        self._drawn: dict[LiveFigure, Hashable] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._open())

    def add(self, state: State, view: str | None) -> bq.Figure:
        views = STAGES[state.fit.study.task].views
        known = [name for name, each in views.items() if each.offered(state.fit)]
        known += ["curve"] * (state.swept is not None or state.fit.study.task.forecasts)
        if view is not None and view not in known:
            raise ValueError(f"This model has no view {view!r}. {suggestion(view, known)}")
        live = LiveFigure()
        self._views = self._views | {live: view}
        self.draw(state)
        return live.figure

    def jobs(self, state: State) -> Iterator[Job]:
        if self and not is_pending(state.fit):
            large = state.fit.study.is_large
            yield Job("figures", _key(state), partial(self.draw, state), "drawing", large)

    def draw(self, state: State) -> None:
        key, table = _key(state), state.fit.study.table
        behind = {live: view for live, view in self._open().items() if self._drawn.get(live) != key}
        plots = {view: _plot(state, view) for view in set(behind.values())}
        with self._lock:
            checkpoint()  # A newer state may have been drawn meanwhile.
            for live, view in behind.items():
                live.show(plots[view], table.data.index)
                self._drawn[live] = key

    def close(self) -> None:
        for live in self._views:
            live.close()

    def _open(self) -> dict[LiveFigure, str | None]:
        return {live: view for live, view in self._views.items() if live.figure.comm is not None}


def _key(state: State) -> Hashable:
    fit = state.fit
    return fit.key, fit.namings, state.look, state.selection, state.run, state.results.get("paths")


def _plot(state: State, view: str | None) -> Plot:
    if view != "curve":
        shown = replace(state.looking(view=view or state.look.view), exact=True)
        return picture(shown, state.fit).plot
    return finished_curve(state) or Plot(Scene(_BLANK, _BLANK, []))
