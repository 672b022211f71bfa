"""What a saved notebook shows in place of a widget."""

import secrets
import threading
import weakref
from collections.abc import Callable
from datetime import datetime
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.widgets.notebook import cells


class Snapshot:
    """A second output beside a widget, hidden while the widget is live.

    A page that can reach its notebook writes each new one there itself (js/snapshot.ts), since a
    reloaded page ignores display updates. Other front ends have only those, and may lose them, so
    every snapshot says when it was taken.
    """

    def __init__(self) -> None:
        self._name = f"saved-{secrets.token_hex(6)}"
        self._metadata = {"mlwidgets": self._name}
        self._still: Still | None = None
        self._bundle: dict[str, str] = {}
        self._is_painted = False
        self._request: dict[str, Any] = {}  #: That of the cell which displayed it.
        self._writer: Callable[[], Any] = lambda: None
        self._lock = threading.Lock()
        self._repeated = self._bundle
        #: Goes into the live widget, so that it applies exactly while that is on the page.
        self.hider = tag("style", Html(f".mlw-{self._name}{{display:none}}"))

    def display(self, still: Still) -> None:
        """Display a still without its PNG, which takes a moment: `refresh` adds it."""
        with self._lock:
            self._request = cells.request()
            self._take(still, png=False)
            self._display()

    def refresh(self, saved: Callable[[], Still]) -> None:
        """Rewrite every output that was displayed."""
        if self._still is None:
            return
        still = saved()
        with self._lock:
            if still != self._still or (still.page and not self._is_painted):
                self._take(still, png=True)
                self._update()
                self._send()

    def repeat(self) -> None:
        """Update the outputs from this thread, once for each snapshot."""
        with self._lock:
            if self._repeated is not self._bundle:
                self._repeated = self._bundle
                self._update()

    def written_by(self, relay: Any) -> None:
        """Let a relay's page write the snapshots to its notebook, starting with the latest."""
        with self._lock:
            self._writer = weakref.ref(relay)
            self._send()

    def _take(self, still: Still, *, png: bool) -> None:
        now = datetime.now().astimezone()
        taken = f"Snapshot taken on {now.day} {now:%b %Y at %H:%M:%S %Z}."
        self._still = Still(still.html, still.text)  # without the page, which holds a model
        self._bundle, self._is_painted = still.bundle(self._name, taken, png=png), png

    def _update(self) -> None:
        """Update the output. VS Code needs it sent under its own cell; nbconvert, the present."""
        publisher = getattr(get_ipython(), "display_pub", None)
        session = getattr(publisher, "session", None)
        if publisher and session and not cells.is_batch(self._request):
            content = {"data": self._bundle, "metadata": self._metadata}
            session.send(
                publisher.pub_socket,
                "update_display_data",
                content | {"transient": {"display_id": self._name}},
                parent=self._request,
                ident=publisher.topic,
            )
        else:
            self._display(update=True)

    def _display(self, **more: bool) -> None:
        display(self._bundle, raw=True, display_id=self._name, metadata=self._metadata, **more)

    def _send(self) -> None:
        if self._bundle and (relay := self._writer()):
            relay.send({"snapshot": self._name, "data": self._bundle})
