"""Sends the updates of many widgets as one message, and repeats any that the page has missed.

Each message costs over a millisecond on its way to the page, and a redraw changes a dozen widgets.
Together they also arrive in one frame, so that the picture never disagrees with the scores.

Colab drops what a background thread sends. So messages are numbered, and js/relay.ts asks for what
came after the last that it has, which the kernel's own thread then sends.
"""

import base64
import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import ipywidgets

Changes = dict[ipywidgets.Widget, set[str]]  #: The names of the traits that have changed.
#: Those of the block that is running, and whether they wait for its end.
_block: ContextVar[tuple[Changes, bool] | None] = ContextVar("relayed updates", default=None)


class Relayed(ipywidgets.Widget):
    """A widget whose updates a ``Relay`` may carry."""

    def send_state(self, key: Any = None) -> None:
        changes, is_held = _block.get() or ({}, False)
        if names := {key} if isinstance(key, str) else set(self.keys if key is None else key):
            changes.setdefault(self, set()).update(names)
        if not is_held or "children" in names:  # A child may be closed before the block ends.
            super().send_state(key)


@cache
def relayed(kind: type) -> Any:
    """Return the same class of widget, with its updates carried by a ``Relay``."""
    return type(kind.__name__, (Relayed, kind), {})


class Relay:
    """Until js/relay.ts answers, updates go their usual way. ``post`` sends it a message."""

    def __init__(self, post: Callable[[dict[str, Any], bytes], None]) -> None:
        self._post = post
        self._lock = threading.RLock()
        self.listening = False
        self.lossy = False  #: Whether the page has ever missed a message.
        self._count = 1  # A page that has only just loaded has heard 0.
        self._changed: dict[tuple[ipywidgets.Widget, str], int] = {}  #: In which message, last.
        self._batches: dict[int, bytes] = {}  #: Of frames, until the page is known to have them.

    @contextmanager
    def together(self, hold: bool = True) -> Iterator[None]:
        """Number the updates that are made in the block, and ``hold`` them for one message."""
        changes: Changes = {}
        with self._lock:
            hold &= self.listening
            token = _block.set((changes, hold))
            try:
                yield
            finally:
                _block.reset(token)
                if changes:
                    self._count += 1
                    traits = ((widget, name) for widget in changes for name in changes[widget])
                    self._changed |= dict.fromkeys(traits, self._count)
                    held = {widget: names - {"children"} for widget, names in changes.items()}
                    self._send(self._count - 1, _updates(held if hold else {}))

    def send_frames(self, batch: bytes) -> None:
        with self._lock:
            self._count += 1
            self._batches[self._count] = batch
            self._send(self._count - 1, batch, frames=True)

    def repeat(self, heard: int, busy: bool, boxes: Iterable[ipywidgets.Box] = ()) -> None:
        """Send what has changed since message ``heard``, and with it the children of ``boxes``."""
        changes: Changes = {}
        with self._lock:
            for (widget, name), number in self._changed.items():
                if number > heard:
                    changes.setdefault(widget, set()).add(name)
            self._batches = {n: batch for n, batch in self._batches.items() if n > heard > 0}
            for batch in self._batches.values():
                self._post({"frames": True}, batch)
            changes |= {box: {"children"} for box in boxes if changes}
            self._send(heard, _updates(changes), busy=busy or bool(self._batches), repeated=True)

    def announce(self, busy: bool) -> None:
        """Tell the page how many messages there have been, and whether to expect more."""
        with self._lock:
            self._send(self._count, _updates({}), busy=busy)

    def _send(self, since: int, data: bytes, **more: bool) -> None:
        if self.listening:
            self._post({"since": since, "count": self._count, "busy": True, **more}, data)


def _updates(changes: Changes) -> bytes:
    def encoded(buffer: Any) -> dict[str, str]:
        return {"__bytes__": base64.b64encode(buffer).decode()}

    # In order of name, since bqplot needs its tick_labels before its tick_values.
    sent = {widget: sorted(names) for widget, names in changes.items() if names and widget.comm}
    states = [(widget.comm.comm_id, widget.get_state(names)) for widget, names in sent.items()]
    return json.dumps(states, default=encoded).encode()


def open_again(widgets: Iterable[ipywidgets.Widget]) -> None:
    """Repeat the messages that opened these widgets, for a page that has missed them."""
    for widget in widgets:
        [model] = ipywidgets.Widget.get_manager_state(widgets=[widget])["state"].values()
        buffers = model.get("buffers", [])
        widget.comm.open(
            {"state": model["state"], "buffer_paths": [buffer["path"] for buffer in buffers]},
            {"version": ipywidgets.__protocol_version__},
            [base64.b64decode(buffer["data"]) for buffer in buffers],
        )


def with_parts(widget: Any) -> Iterator[ipywidgets.Widget]:
    """Yield the widgets that one refers to, and then itself. Each comes after its own parts."""
    if isinstance(widget, list | tuple):
        for each in widget:
            yield from with_parts(each)
    elif isinstance(widget, ipywidgets.Widget):
        yield from with_parts([getattr(widget, name) for name in widget.keys])
        yield widget
