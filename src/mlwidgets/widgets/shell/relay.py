"""The one widget that carries a screen to the page, and the page's messages back.

Each widget and each message costs the browser milliseconds. So a screen is one widget, and a
redraw is one message, in which the picture can never disagree with the scores.

Colab drops what a background thread sends. So messages are numbered, and js/pending.ts asks for
what came after the last that it has, which the kernel's own thread then sends.
"""

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import anywidget
import ipywidgets
from traitlets import Dict, Unicode

from mlwidgets.views.backends.static import STATIC, STYLE
from mlwidgets.widgets.shell.panes import Pane

PIECE_BYTES = 3_000_000  #: Even in base64, a message is under Databricks' limit of 5 MB.


class Part(anywidget.AnyWidget):
    """Shows a pane, with those inside it, from the relay whose id is ``source``."""

    _esm = (STATIC / "widget.js").read_text(encoding="utf-8")

    tree = Dict(help="The pane, as js/protocol.ts reads it.").tag(sync=True)
    source = Unicode(help="Empty for the relay itself.").tag(sync=True)

    def __init__(self, pane: Pane, **traits: Any) -> None:
        super().__init__(_dom_classes=pane.classes, tree=pane.tree, **traits)

    def close(self) -> None:
        super().close()
        self.layout.close()


class Relay(Part):
    """Until js/relay.ts answers, values go as a trait. ``hear`` takes each message of the page."""

    _css = STYLE

    values = Dict(help="Each pane's markup, and the number of the last change.").tag(sync=True)

    def __init__(self, pane: Pane, hear: Callable[[Any], None], values: Mapping[str, Any]) -> None:
        super().__init__(pane, values={**values, "count": 1})
        self.listening = False
        self.lossy = False  #: Whether the page has ever missed a message.
        self._hear, self._pieces = hear, ""
        self._lock = threading.RLock()
        self._count = 1
        self._changed: dict[str, int] = {}  #: In which message each value changed, last.
        self._batches: dict[int, bytes] = {}  #: Of frames, until the page is known to have them.
        self.on_msg(self._received)

    def publish(self, values: Mapping[str, Any]) -> None:
        """Send those values that have changed."""
        with self._lock:
            news = {name: each for name, each in values.items() if self.values[name] != each}
            if not news:
                return
            self._count += 1
            self._changed |= dict.fromkeys(news, self._count)
            self.values.update(news, count=self._count)  # in place, which sends nothing
            if not self.listening:
                self.send_state("values")
            self._post_since(self._count - 1, json.dumps(news).encode())

    def send_frames(self, batch: bytes) -> None:
        with self._lock:
            self._count += 1
            self._batches[self._count] = batch
            self._post_since(self._count - 1, batch, frames=True)

    def repeat(self, heard: int, busy: bool) -> None:
        """Send what has changed since message ``heard``."""
        with self._lock:
            news = {name: self.values[name] for name, at in self._changed.items() if at > heard}
            self._batches = {n: batch for n, batch in self._batches.items() if n > heard}
            for batch in self._batches.values():
                self.post({"frames": True}, batch)
            busy = busy or bool(self._batches)
            self._post_since(heard, json.dumps(news).encode(), busy=busy, repeated=True)

    def announce(self, busy: bool) -> None:
        """Tell the page how many messages there have been, and whether to expect more."""
        with self._lock:
            self._post_since(self._count, b"{}", busy=busy)

    def post(self, message: dict[str, Any], data: bytes) -> None:
        """Send data of any size, in pieces that js/wire.ts joins."""
        for at in range(0, len(data) or 1, PIECE_BYTES):
            self.send(message | {"at": at, "size": len(data)}, [data[at : at + PIECE_BYTES]])

    def _post_since(self, since: int, data: bytes, **more: bool) -> None:
        if self.listening:
            self.post({"since": since, "count": self._count, "busy": True, **more}, data)

    def _received(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "piece" in message:
            self._pieces = self._pieces * bool(message["at"]) + message["piece"]
            if not message["last"]:
                return
            message, self._pieces = json.loads(self._pieces), ""
        self._hear(message)


def open_again(widgets: Iterable[ipywidgets.DOMWidget]) -> None:
    """Repeat the messages that opened these widgets, for a page that has missed them."""
    for opened in (each for widget in widgets for each in (widget.layout, widget)):
        opened.comm.open(
            {"state": opened.get_state(), "buffer_paths": []},
            {"version": ipywidgets.__protocol_version__},
        )
