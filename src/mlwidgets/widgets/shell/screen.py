"""The panels that show a widget's state."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets

from mlwidgets.views.backends.axes import close_widget
from mlwidgets.views.backends.relay import Relay, open_again, with_parts
from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.widgets.shell.actions import Reply, Request
from mlwidgets.widgets.shell.panel import Chart, Panel, RelayPanel


class Screen:
    """``draw`` makes a page of values from a state, however long that takes. ``put`` sends it."""

    name: str  #: Of its own panel.

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.state: Any = None  #: What was painted last, and its page.
        self.page: Any = None
        self.owned: list[Any] = []
        self._lock = threading.RLock()
        self._closed = self._reopened = False
        self._group = uuid.uuid4().hex
        # The relay reads its group as soon as it opens.
        self.panel = self.own(RelayPanel(self.name, self.act, self._group))
        self.panel.on_msg(self._asked)
        self.relay = Relay(self.panel.post)
        shell.children = [self.panel]  # A page that misses the first picture can then ask for it.

    def draw(self, state: Any) -> Any:
        return None

    def noted(self, page: Any, painted: Any, state: Any) -> Any:
        """Return the newest state, once it knows of this page."""
        return state

    def put(self) -> None:
        raise NotImplementedError

    def put_status(self) -> None:
        """Send the status: after ``put``, and whenever it changes."""

    def put_failure(self, state: Any) -> None:
        """Send what can be shown of a state that cannot be drawn."""

    def saved(self) -> Still:
        """Return what a notebook with no kernel shows."""
        screen = (inner := self.shell._inner) and inner._screen
        return screen.saved() if screen else Still()

    def opened(self) -> None:
        """Show something, as the cell has waited long enough for the first picture."""

    def connected(self) -> None:
        """Hear that a page has begun to listen, as after a reload."""

    def caught_up(self) -> None:
        """Send what a page that drops background messages gets in no other way."""
        self.shell._snapshot.repeat()

    def own(self, part: Any) -> Any:
        for widget in part.box.children if isinstance(part, Chart) else [part]:
            if isinstance(widget, Panel):
                widget.group = self._group
        self.owned.append(part)
        return part

    def drop(self, inner: ipywidgets.Widget) -> None:
        """Take a widget out of the boxes. Left there closed, it keeps a reload from showing any."""
        with self._lock:
            for box in (self.shell, *self.owned):
                if inner in getattr(box, "children", ()):
                    box.children = [child for child in box.children if child is not inner]

    def act(self, request: Request) -> Reply | None:
        reply = self.shell._act(request)
        self.announce()
        return reply

    def announce(self) -> None:
        """Tell the page whether it has missed anything, and whether to expect more."""
        for screen in (family := self._family()):
            screen.relay.announce(any(each.shell._scheduler.is_working for each in family))

    def _family(self) -> list["Screen"]:
        """Return this screen, with any that holds it or that it holds."""
        shells = (self.shell._outer(), self.shell._inner)
        return [self, *filter(None, (shell and shell._screen for shell in shells))]

    def _asked(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """Answer js/pending.ts, js/relay.ts and js/snapshot.ts."""
        if "snapshots" in message:
            self.shell._snapshot.written_by(self.panel)
        elif "lacks" in message:
            self._reopen_inner(message["lacks"])
        elif "heard" in message:
            self.relay.listening, self.relay.lossy = True, message["lossy"]
            if "hello" in message:
                self.connected()
            self._repeat(message["heard"])

    def _repeat(self, heard: int) -> None:
        _, *others = family = self._family()
        busy = any(screen.shell._scheduler.is_working for screen in family)
        if self.relay.lossy and not self.shell._scheduler.status.busy:
            self.caught_up()
        self.relay.repeat(heard, busy, [s.shell for s in others if s.shell is self.shell._inner])
        for screen in others * self.relay.lossy:
            screen.relay.announce(False)

    def _reopen_inner(self, lacking: list[str]) -> None:
        """Repeat the opening of an explorer's screen that was built in the background."""
        inner = (shell := self.shell._inner) and shell._screen
        if not inner or inner._reopened:
            return
        parts = [part.box if isinstance(part, Chart) else part for part in inner.owned]
        parts += [shell] * (shell.model_id in lacking)
        if any(part.model_id in lacking for part in parts):
            inner._reopened, known = True, set(with_parts(self.panels))
            open_again(part for part in dict.fromkeys(with_parts(parts)) if part not in known)
            self._repeat(0)

    def paint(self, state: Any, shown: Callable[[Callable[[Any], Any]], None]) -> None:
        try:
            page = self.draw(state)
            with self.updating():
                shown(lambda now: self.noted(page, state, now))
                self.state, self.page = state, page
                if not self._closed:
                    self.put()
                    self.acknowledge(state)
                    self.put_status()
        except Exception:
            with self.updating():
                if not self._closed:
                    self.put_failure(state)
                    self.acknowledge(state)
            raise
        finally:
            if outer := self.shell._outer():
                outer._inner_changed(self.shell, True)

    def report(self) -> None:
        with self.updating():
            if not self._closed:
                self.put_status()

    def rest(self) -> None:
        inner, outer = self.shell._inner, self.shell._outer()
        if not (inner and inner._scheduler.status.busy):
            self.shell._snapshot.refresh(self.saved)
        if screen := outer and outer._screen:
            screen.rest()

    def close(self) -> None:
        with self._lock:
            self._closed, self.shell.children = True, []
            for part in self.owned:
                part.close() if isinstance(part, Chart) else close_widget(part)

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Send updates as one. The first picture goes the usual way, as a new view waits for it."""
        with self._lock, self.relay.together(hold=self.state is not None):
            yield

    @property
    def panels(self) -> list[Panel]:
        parts = (part.panel if isinstance(part, Chart) else part for part in self.owned)
        return [part for part in parts if isinstance(part, Panel)]

    def acknowledge(self, state: Any) -> None:
        for panel in self.panels:
            panel.seen = state.answered.get(panel.name, 0)


class PanelScreen(Screen):
    """One panel of ``markup``, over the explorer that it has opened."""

    _below: ipywidgets.Widget | None = None

    def markup(self) -> Html:
        raise NotImplementedError

    def draw(self, state: Any) -> Any:
        inner = state.explorer if state.explorer and not state.explorer._closed else None
        return inner and inner._show().shell

    def put(self) -> None:
        old, self._below = self._below, self.page
        self.shell.children = [self.panel, *filter(None, [self.page])]
        self.put_status()
        if old is not None and old is not self.page:
            old._release(cleared=True)

    def put_status(self) -> None:
        if self.state is not None:
            self.panel.show(join(self.markup(), self.shell._snapshot.hider))
