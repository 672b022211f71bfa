"""Small caches for results that several threads may ask for."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the most recently used results, and computes each one once however many threads ask.

    It keeps ``size`` of them or, with ``weigh``, that much weight. It pickles as empty, so that an
    object sent to a cluster does not carry its caches.
    """

    def __init__(self, size: int, weigh: Callable[[Any], int] | None = None) -> None:
        self._size, self._weigh = size, weigh
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.RLock, list[Any]]] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            lock, result = self._slots.setdefault(key, (threading.RLock(), []))
            self._slots.move_to_end(key)
            while len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with lock:
            if not result:
                result.append(compute())
                self._lighten()
            return result[0]

    def peek(self, key: Hashable) -> Any:
        """The result if it is ready, else None."""
        _, result = self._slots.get(key, (None, []))
        return result[0] if result else None

    def _lighten(self) -> None:
        if self._weigh is None:
            return
        with self._lock:
            weights = [sum(map(self._weigh, result)) for _, result in self._slots.values()]
            while sum(weights) > self._size:
                self._slots.popitem(last=False)
                del weights[0]

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Memo, (self._size, self._weigh)
