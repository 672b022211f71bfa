"""The panels that show a widget's state."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets

from mlwidgets.views.backends.axes import close_widget
from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.widgets.shell.actions import Reply, Request
from mlwidgets.widgets.shell.panel import Chart, Panel, StyledPanel


class Screen:
    """``draw`` makes a page of values from a state, however long that takes. ``put`` sends it."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.state: Any = None  #: What was painted last, and its page.
        self.page: Any = None
        self.owned: list[Any] = []
        self._lock = threading.RLock()
        self._closed = False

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

    def own(self, part: Any) -> Any:
        if isinstance(part, StyledPanel):
            part.snapshot = self.shell._snapshot
        self.owned.append(part)
        return part

    def drop(self, inner: ipywidgets.Widget) -> None:
        """Take a widget out of the boxes. Left there closed, it keeps a reload from showing any."""
        with self._lock:
            for box in (self.shell, *self.owned):
                if inner in getattr(box, "children", ()):
                    box.children = [child for child in box.children if child is not inner]

    def act(self, request: Request) -> Reply | None:
        return self.shell._act(request)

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
        with self._lock:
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

    name: str

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self.panel = self.own(StyledPanel(self.name, self.act))
        self._below: ipywidgets.Widget | None = None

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
