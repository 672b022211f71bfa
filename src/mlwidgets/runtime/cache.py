"""Caches that are bounded in bytes. Losing an entry costs time, and changes nothing else."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from mlwidgets.runtime.isolation import isolated

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
OVERHEAD = 4_000  #: Bytes charged for each entry, so that tiny ones are bounded too.


class Cache:
    """Keeps the most recently used results, and computes each once however many threads ask.

    It pickles as empty, so that an object sent to a cluster does not carry it.
    """

    def __init__(self, most_bytes: float) -> None:
        self.most_bytes, self.held_bytes = most_bytes, 0
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._computing: dict[Hashable, tuple[threading.RLock, list[Any]]] = {}

    def get(self, key: Hashable, compute: Callable[[], T], keep: bool = True) -> T:
        """Without ``keep``, the result is shared only with threads that are waiting for it."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
            turn, found = self._computing.setdefault(key, (threading.RLock(), []))
        with turn:
            try:
                if not found:
                    with isolated():
                        found.append(compute())
                    if keep:
                        self._keep(key, found[0], OVERHEAD + weight(found[0], set()))
                return found[0]
            finally:
                self._computing.pop(key, None)

    def peek(self, key: Hashable) -> Any:
        """The result if it is at hand, else None."""
        return self._entries.get(key, (None,))[0]

    def clear(self) -> None:
        self._entries, self.held_bytes = OrderedDict(), 0

    def _keep(self, key: Hashable, value: Any, size: int) -> None:
        with self._lock:
            if size <= self.most_bytes and key not in self._entries:
                self._entries[key] = value, size
                self.held_bytes += size
            while self.held_bytes > self.most_bytes and self._entries:
                self.held_bytes -= self._entries.popitem(last=False)[1][1]

    def __reduce__(self) -> tuple[type, tuple[float]]:
        return Cache, (self.most_bytes,)


def cached(function: F) -> F:
    """Declares a result that depends on its arguments alone, kept in the first one's ``cache``."""

    @wraps(function)
    def lookup(owner: Any, *arguments: Any) -> Any:
        key = function, *map(_key, (owner, *arguments))
        return owner.cache.get(key, lambda: function(owner, *arguments))

    return cast(F, lookup)


def _key(value: Any) -> Hashable:
    if isinstance(value, Mapping):
        return tuple(value.items())
    return value.tobytes() if isinstance(value, np.ndarray) else getattr(value, "key", value)


def weight(value: Any, seen: set[int]) -> int:
    """Roughly the bytes in a value's arrays and text. What has its own cache is left out."""
    if value is None or isinstance(value, int | float | type | FunctionType | ModuleType):
        return 8
    if isinstance(value, str | bytes):
        return len(value)
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | pd.Index):
        return value.size * getattr(value, "itemsize", 8)
    if isinstance(value, dict | list | tuple):
        items = list(value.values()) if isinstance(value, dict) else value
        return sum(weight(item, seen) for item in items)
    if isinstance(getattr(value, "cache", value), Cache):
        return 0
    state = getattr(value, "__dict__", None)
    if state is None and type(value).__module__.startswith("sklearn."):  # a compiled tree
        state = value.__getstate__()
        return sum(map(_bytes, state.values() if isinstance(state, dict) else state or ()))
    return weight(state, seen)


def _bytes(value: Any) -> int:
    return getattr(value, "nbytes", 8)
