"""An explorer's page in its frame of panes and charts."""

from typing import Any

from mlwidgets.runtime.scheduler import has_idle_time
from mlwidgets.views.backends.chart import chart
from mlwidgets.views.backends.snapshot import Still, still
from mlwidgets.views.frames import frames_key
from mlwidgets.views.page import Page, controls, noted, page
from mlwidgets.views.state import State
from mlwidgets.views.status import status_line
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.widgets.actions.picture import hover_card
from mlwidgets.widgets.shell.actions import Request
from mlwidgets.widgets.shell.gesture import Gesture
from mlwidgets.widgets.shell.panes import Chart, Pane
from mlwidgets.widgets.shell.relay import Part
from mlwidgets.widgets.shell.screen import Screen

#: What users can place in their own layouts, with the pane of each.
PARTS = {
    "scores": "header",
    "controls": "rail",
    "main": "main",
    "curve": "curve",
    "explanation": "side",
    "drawers": "drawers",
    "status": "status",
}


class ExplorerScreen(Screen):
    def __init__(self, shell: Any) -> None:
        above = self.header, self.banner, self.rail = [Pane("header"), Pane("banner"), Pane("rail")]
        charts = self.main, self.curve = [Chart("main"), Chart("curve")]
        below = self.side, self.drawers, self.status = [*map(Pane, ("side", "drawers", "status"))]
        frame = Pane("frame", "frame", [*above, *charts, *below])
        frame.html = "mlw-opening"
        super().__init__(shell, frame, frames_key="")
        self.draws_frames = has_idle_time()
        #: What a frame changes, in the order of ``texts``.
        self.targets = [self.header, self.rail, self.side, self.main.plot, self.curve.plot]
        self._parts: dict[str, Part] = {}

    @property
    def parts(self) -> dict[str, Part]:
        source = self.relay.model_id
        self._parts = self._parts or {
            name: Part(getattr(self, pane), source=source) for name, pane in PARTS.items()
        }
        return self._parts

    def key(self, state: State) -> str:
        """Name the frames that are true of a state; empty if it has none."""
        key = frames_key(state)
        return "" if key is None else str(hash((key, self.main.size, state.listeners)))

    def texts(self, shown: Page) -> list[str]:
        assert shown.curve is not None
        header = join(shown.header.html, self.shell._snapshot.hider)
        return [
            header,
            shown.rail,
            shown.picture.side,
            chart(shown.main, self.main.size),
            chart(shown.curve),
        ]

    def draw(self, state: State) -> Page:
        return page(state)

    def noted(self, page: Page, painted: State, state: State) -> State:
        return noted(page, painted.look, state)

    def put(self) -> None:
        shown: Page = self.page
        self.main.show(shown.main)
        self.curve.show(shown.curve)
        self.header.html = join(shown.header.html, self.shell._snapshot.hider)
        self.banner.html, self.rail.html = shown.banner, shown.rail
        self.side.html, self.drawers.html, self.root.html = shown.picture.side, shown.drawers, ""
        self.values["frames_key"] = self.key(self.noted(shown, self.state, self.state))

    def put_status(self) -> None:
        state = self.shell._state  # A sandbox has Undo in its own bar.
        stack = None if state.refit else state.undo_stack
        self.status.html = status_line(self.shell._scheduler.status, stack)

    def put_failure(self, state: State) -> None:
        """Show the controls of what failed, so that it can be taken back."""
        self.rail.html, self.root.html = controls(state), ""

    def card(self, gesture: Gesture) -> Html | None:
        return hover_card(self.shell._state.seen, gesture)

    def connected(self) -> None:
        self.shell._act(Request("listening"))

    def caught_up(self) -> None:
        super().caught_up()
        self.shell._figures.draw(self.shell._state)

    def saved(self) -> Still:
        with self._lock:
            state, shown = self.state, self.page
        return still(state, shown) if state else Still()

    def close(self) -> None:
        super().close()
        for part in self._parts.values():
            part.close()
