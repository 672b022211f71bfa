"""The panes that show a widget's state, and what the page says of them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ipywidgets

from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.widgets.shell.actions import Request
from mlwidgets.widgets.shell.gesture import Gesture
from mlwidgets.widgets.shell.panes import Chart, Pane
from mlwidgets.widgets.shell.relay import Relay, open_again


class Screen:
    """``draw`` makes a page of values from a state, however long that takes. ``put`` sends it."""

    main: Chart  #: Of a screen that has a picture.

    def __init__(self, shell: Any, root: Pane, **values: Any) -> None:
        self.shell, self.root = shell, root
        self.state: Any = None  #: What was painted last, and its page.
        self.page: Any = None
        #: What the page is told beside the markup.
        self.values = {"answered": 0, "inner": ""} | values
        self._lock = threading.RLock()
        self._closed = False
        self._inner_widgets: list[Any] = []  #: Of the inner explorer. The page may lack them.
        self.relay = Relay(root, self.hear, self._all_values())
        shell.children = [self.relay]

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

    def put_inner(self, inner: Any) -> None:
        """Show an explorer below the panes, or none."""
        self._inner_widgets = [*inner.children[:1], inner] if inner else []
        self.shell.children = [self.relay, *self._inner_widgets[-1:]]
        self.values["inner"] = " ".join(each.model_id for each in self._inner_widgets)

    def card(self, gesture: Gesture) -> Html | None:
        """Return what a pointer that rests on the picture shows."""
        return None

    def saved(self) -> Still:
        """Return what a notebook with no kernel shows."""
        screen = (inner := self.shell._inner) and inner._screen
        return screen.saved() if screen else Still()

    def connected(self) -> None:
        """Hear that a page has begun to listen, as after a reload."""

    def caught_up(self) -> None:
        """Send what a page that drops background messages gets in no other way."""
        self.shell._snapshot.repeat()

    def drop(self, inner: ipywidgets.Widget) -> None:
        """Take an explorer out of the box, where a closed one would spoil a reload."""
        with self.updating():
            if inner in self.shell.children:
                self.put_inner(None)

    def hear(self, message: dict[str, Any]) -> None:
        """Answer a message of the page."""
        if "action" in message:
            self._act(Request(**message))
        elif "snapshots" in message:
            self.shell._snapshot.written_by(self.relay)
        elif "lacks" in message:
            self._repeat_inner(message["lacks"])
        elif "heard" in message:
            self.relay.listening, self.relay.lossy = True, message["lossy"]
            if "hello" in message:
                self.connected()
            self._repeat(message["heard"])

    def _act(self, request: Request) -> None:
        if request.action in ("main", "curve"):
            request = replace(request, value=(gesture := Gesture(**request.value)))
            if request.action == "main":
                card = self.card(gesture) if gesture.phase == "hover" else None
                with self.updating():
                    self.main.show_card(card)
            if gesture.phase in ("hover", "leave"):
                return
            if gesture.phase == "resize":
                self.main.size = gesture.width, gesture.height
        if (reply := self.shell._act(request)) is not None:
            data = reply.content.encode() if isinstance(reply.content, str) else reply.content
            self.relay.post({"stamp": request.stamp, "filename": reply.filename}, data)
        self.announce()

    def announce(self) -> None:
        """Tell the page whether it has missed anything, and whether to expect more."""
        for screen in (family := self._family()):
            screen.relay.announce(any(each.shell._scheduler.is_working for each in family))

    def _family(self) -> list["Screen"]:
        """Return this screen, with any that holds it or that it holds."""
        shells = (self.shell._outer(), self.shell._inner)
        return [self, *filter(None, (shell and shell._screen for shell in shells))]

    def _repeat(self, heard: int) -> None:
        _, *others = family = self._family()
        if self.relay.lossy and not self.shell._scheduler.status.busy:
            self.caught_up()
        self.relay.repeat(heard, any(screen.shell._scheduler.is_working for screen in family))
        for screen in others * self.relay.lossy:
            screen.relay.announce(False)

    def _repeat_inner(self, lacking: list[str]) -> None:
        """Repeat the messages that show an explorer which was opened in the background."""
        with self._lock:
            opened = [each for each in self._inner_widgets if each.comm]
            open_again(each for each in opened if each.model_id in lacking)
            for box in (*opened[1:], self.shell):
                box.send_state("children")

    def paint(self, state: Any, shown: Callable[[Callable[[Any], Any]], None]) -> None:
        try:
            page = self.draw(state)
            with self.updating():
                shown(lambda now: self.noted(page, state, now))
                self.state, self.page, self.values["answered"] = state, page, state.answered
                if not self._closed:
                    self.put()
                    self.put_status()
        except Exception:
            with self.updating():
                self.values["answered"] = state.answered
                self.put_failure(state)
            raise
        finally:
            if outer := self.shell._outer():
                outer._inner_changed(self.shell, True)

    def report(self) -> None:
        with self.updating():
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
            self.relay.close()

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Send all that changes in the block as one message."""
        with self._lock:
            yield
            if not self._closed:
                self.relay.publish(self._all_values())

    def _all_values(self) -> dict[str, Any]:
        return {pane.name: pane.html for pane in self.root} | self.values


class CardScreen(Screen):
    """One pane of ``markup``, over the explorer that it has opened."""

    name: str  #: Of the pane.

    def __init__(self, shell: Any) -> None:
        super().__init__(shell, Pane(self.name))
        self._below: ipywidgets.Widget | None = None

    def markup(self) -> Html:
        raise NotImplementedError

    def draw(self, state: Any) -> Any:
        inner = state.explorer if state.explorer and not state.explorer._closed else None
        return inner and inner._show().shell

    def put(self) -> None:
        old, self._below = self._below, self.page
        self.put_inner(self.page)
        self.put_status()
        if old is not None and old is not self.page:
            old._release(cleared=True)

    def put_status(self) -> None:
        if self.state is not None:
            self.root.html = join(self.markup(), self.shell._snapshot.hider)
