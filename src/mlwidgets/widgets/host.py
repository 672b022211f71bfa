"""A panel with an explorer below it: the shape of the launcher and of a comparison."""

import threading
from typing import Any

import ipywidgets

from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.views.status import explained
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.shell.panel import Reply, StyledPanel
from mlwidgets.widgets.shell.snapshot import Snapshot


class Host(ipywidgets.Box):
    """A subclass writes ``_markup``, and an ``_on_<action>`` for each action of its panel."""

    def __init__(self, name: str) -> None:
        self._lock = threading.RLock()
        self._error = ""  #: Why the last action failed.
        self._snapshot = Snapshot()
        self._panel = StyledPanel(name, self._act, self._answered)
        super().__init__([self._panel], _dom_classes=("mlw", "mlw-host"))

    def close(self) -> None:
        if self.comm is None:
            return
        self._snapshot.close()
        with self._lock:
            super().close()
            close_widget(self.layout)
            close_widget(self._panel)

    def _markup(self) -> Html:
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        self._snapshot.display(self, self._saved, self._wait)

    def _saved(self) -> Html:
        """What a notebook with no kernel shows."""
        raise NotImplementedError

    def _wait(self) -> None:
        """Return once the work in the background is done."""

    def _below(self, explorer: BaseExplorer | None) -> None:
        if explorer is not None:
            explorer._show()
        self.children = [self._panel] if explorer is None else [self._panel, explorer]

    def _paint(self, seen: float | None = None) -> None:
        with self._lock:
            if self.comm is not None:
                self._panel.show(join(self._markup(), self._snapshot.hider), seen)

    def _answered(self) -> None:
        self._paint(self._panel.received)

    def _act(self, action: str, arg: Any, value: Any) -> Reply | None:
        self._error = ""
        try:
            return getattr(self, f"_on_{action}")(arg, value)
        except Exception as error:
            self._error = explained(error)
            return None
