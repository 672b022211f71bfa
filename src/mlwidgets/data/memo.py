"""Small caches for results that several threads may ask for."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the most recently used results, and computes each one once however many threads ask.

    It pickles as empty, so that an object sent to a cluster does not carry its caches.
    """

    def __init__(self, size: int) -> None:
        self._size = size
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
            return result[0]

    def peek(self, key: Hashable) -> Any:
        """The result if it is ready, else None."""
        _, result = self._slots.get(key, (None, []))
        return result[0] if result else None

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memo, (self._size,)
