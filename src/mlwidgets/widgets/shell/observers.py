"""Tells a widget's observers of its changes: in order, after each is made, under no lock."""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any


class Observers:
    def __init__(self, widget: Any) -> None:
        self._widget = weakref.ref(widget)
        self._changes: deque[tuple[Any, Any]] = deque()
        self._calls: deque[Callable[[], Any]] = deque()
        self._turn = threading.RLock()  # Nobody waits for it: its holder tells of later changes.

    def note(self, old: Any, new: Any) -> None:
        self._changes.append((old, new))

    def tell(self) -> None:
        """Call the observers. One that raises does not keep the news from the others."""
        errors = []
        while (self._calls or self._changes) and self._turn.acquire(blocking=False):
            try:
                if self._calls:
                    self._calls.popleft()()
                elif self._changes:
                    change, widget = self._changes.popleft(), self._widget()
                    self._calls.extend(widget._consequences(*change) if widget else ())
            except Exception as error:
                errors.append(error)
            finally:
                self._turn.release()
        if errors:
            raise errors[0]
