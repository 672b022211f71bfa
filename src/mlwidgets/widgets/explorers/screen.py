"""An explorer's page in its frame of panels and charts."""

import json
from typing import Any

import ipywidgets

from mlwidgets.runtime.scheduler import has_idle_time
from mlwidgets.views.backends.axes import axis_states
from mlwidgets.views.backends.chart import chart
from mlwidgets.views.backends.snapshot import Still, still
from mlwidgets.views.frames import frames_key
from mlwidgets.views.page import Page, controls, noted, page
from mlwidgets.views.state import State
from mlwidgets.views.status import status_line
from mlwidgets.views.toolkit.html import join
from mlwidgets.widgets.actions.picture import hover_card
from mlwidgets.widgets.shell.actions import Request
from mlwidgets.widgets.shell.panel import Chart, Panel
from mlwidgets.widgets.shell.screen import Screen


class ExplorerScreen(Screen):
    name = "status"

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        own, act = self.own, self.act
        self.frame = own(ipywidgets.Box(_dom_classes=("mlw-frame",)))
        self.header, self.status = own(Panel("header", act)), self.panel
        self.rail, self.side, self.drawers = (
            own(Panel(n, act)) for n in ("rail", "side", "drawers")
        )
        self.main = own(Chart("main", act, lambda gesture: hover_card(shell._state.seen, gesture)))
        self.curve = own(Chart("curve", act))
        #: What users can place in their own layouts, in reading order.
        self.parts: dict[str, ipywidgets.Widget] = {
            "scores": self.header,
            "controls": self.rail,
            "main": self.main.box,
            "curve": self.curve.box,
            "explanation": self.side,
            "drawers": self.drawers,
            "status": self.status,
        }
        self.banner = own(Panel("banner", act))
        self.frame.children = [self.header, self.banner, *list(self.parts.values())[1:]]
        for panel in self.panels:
            panel.attentive = True
        self.draws_frames = has_idle_time()
        #: What a frame changes, in the order of ``texts``.
        self.targets = [self.header, self.rail, self.side, self.main.panel, self.curve.panel]
        self.targets += [*self.main.axes.widgets, *self.curve.axes.widgets]

    def key(self, state: State) -> str:
        """Name the frames that are true of a state; empty if it has none."""
        key = frames_key(state)
        return "" if key is None else str(hash((key, self.main.size, state.listeners)))

    def texts(self, shown: Page) -> list[str]:
        assert shown.curve is not None
        header = join(shown.header.html, self.shell._snapshot.hider)
        charts = chart(shown.main, self.main.size), chart(shown.curve)
        axes = (state for plot in (shown.main, shown.curve) for state in axis_states(plot.scene))
        return [header, shown.rail, shown.picture.side, *charts, *map(json.dumps, axes)]

    def draw(self, state: State) -> Page:
        return page(state)

    def noted(self, page: Page, painted: State, state: State) -> State:
        return noted(page, painted.look, state)

    def put(self) -> None:
        shown: Page = self.page
        self.main.show(shown.main)
        self.header.show(join(shown.header.html, self.shell._snapshot.hider))
        self.banner.show(shown.banner)
        self.rail.show(shown.rail)
        if shown.curve is not None:
            self.curve.show(shown.curve)
        self.curve.box.layout.visibility = "hidden" if shown.curve is None else None
        self.side.show(shown.picture.side)
        self.drawers.show(shown.drawers)
        self.status.frames_key = self.key(self.noted(shown, self.state, self.state))
        self.shell.children = [self.frame]

    def acknowledge(self, state: State) -> None:
        super().acknowledge(state)
        self.status.answered = max(state.answered.values(), default=0)

    def put_status(self) -> None:
        state = self.shell._state  # A sandbox has Undo in its own bar.
        stack = None if state.refit else state.undo_stack
        self.status.show(status_line(self.shell._scheduler.status, stack))

    def put_failure(self, state: State) -> None:
        """Show the controls of what failed, so that it can be taken back."""
        self.rail.show(controls(state))
        self.shell.children = [self.frame]

    def opened(self) -> None:
        if self.page is None:
            self.report()

    def connected(self) -> None:
        self.shell._act(Request("listening"))

    def caught_up(self) -> None:
        super().caught_up()
        self.shell._figures.draw(self.shell._state)

    def saved(self) -> Still:
        with self._lock:
            state, shown = self.state, self.page
        return still(state, shown) if state else Still()
