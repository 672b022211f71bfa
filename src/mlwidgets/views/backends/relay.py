"""Sends the updates of many widgets as one message.

Each message costs over a millisecond on its way to the page, and a redraw changes a dozen widgets.
Together they also arrive in one frame, so that the picture never disagrees with the scores.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import ipywidgets

Update = tuple[ipywidgets.Widget, dict[str, Any]]
_held: ContextVar[list[Update] | None] = ContextVar("held updates", default=None)


class Relayed(ipywidgets.Widget):
    """A widget whose updates a ``Relay`` may carry."""

    def send_state(self, key: Any = None) -> None:
        if (held := _held.get()) is None:
            super().send_state(key)
        elif state := self.get_state(key):
            held.append((self, state))


@cache
def relayed(kind: type) -> Any:
    """Return the same class of widget, with its updates carried by a ``Relay``."""
    return type(kind.__name__, (Relayed, kind), {})


class Relay:
    """Until js/relay.ts answers from the ``panel`` widget, updates go their usual way."""

    def __init__(self, panel: ipywidgets.Widget) -> None:
        self._panel = panel
        self._lock = threading.RLock()
        self._listening = False
        self._carried: dict[ipywidgets.Widget, set[str]] = {}

    def connect(self) -> None:
        """Repeat what was carried to a page that begins to listen, as after a reload."""
        with self.together():
            self._listening = True
            for widget, names in self._carried.items():
                widget.send_state(names)

    @contextmanager
    def together(self) -> Iterator[None]:
        held: list[Update] = []
        with self._lock:
            token = _held.set(held if self._listening else None)
            try:
                yield
            finally:
                _held.reset(token)
                if held:
                    self._send(held)

    def _send(self, held: list[Update]) -> None:
        buffers: list[Any] = []

        def aside(buffer: Any) -> dict[str, int]:
            buffers.append(buffer)
            return {"__buffer__": len(buffers) - 1}

        for widget, state in held:
            self._carried.setdefault(widget, set()).update(state)
        updates = json.dumps([(widget.model_id, state) for widget, state in held], default=aside)
        self._panel.send({"updates": updates}, buffers)
