"""Caches that share one budget in bytes. Losing an entry costs time, and changes nothing else."""

import itertools
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from mlwidgets.runtime.isolation import isolated

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
BUDGET = 300_000_000  #: Bytes for all caches together. One entry may take half.
OVERHEAD = 4_000  #: Bytes charged for each entry, so that tiny ones are bounded too.

_SMALL = (int, float, np.generic, type, FunctionType, ModuleType)
_lock, _clock = threading.RLock(), itertools.count()
_caches: "weakref.WeakSet[Cache]" = weakref.WeakSet()  #: Weak, so that entries go with their owner.


@dataclass
class _Entry:
    value: Any
    n_bytes: int
    last_used: int


class Cache:
    """One owner's results, each computed once however many threads ask.

    Past the budget, the least recently used entry of any cache goes. A cache pickles as empty, so
    that an object sent to a cluster does not carry it.
    """

    def __init__(self) -> None:
        self.n_bytes = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._computing: dict[Hashable, tuple[threading.RLock, list[Any]]] = {}

    def get(self, key: Hashable, compute: Callable[[], T], keep: bool = True) -> T:
        """Return the result. Without ``keep``, only threads that are waiting for it share it."""
        with _lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                entry.last_used = next(_clock)
                return entry.value
            turn, result = self._computing.setdefault(key, (threading.RLock(), []))
        with turn:
            try:
                if not result:
                    with isolated():
                        result.append(compute())
                        if keep:
                            self._keep(key, result[0], OVERHEAD + size_of(result[0], {}))
                return result[0]
            finally:
                self._computing.pop(key, None)

    def peek(self, key: Hashable) -> Any:
        """Return the result if it is at hand, else None."""
        return entry.value if (entry := self._entries.get(key)) else None

    def clear(self) -> None:
        with _lock:
            self._entries, self.n_bytes = OrderedDict(), 0

    def _keep(self, key: Hashable, value: Any, n_bytes: int) -> None:
        with _lock:
            if n_bytes <= BUDGET / 2 and key not in self._entries:
                self._entries[key] = _Entry(value, n_bytes, next(_clock))
                self.n_bytes += n_bytes
                _caches.add(self)
            while cached_bytes() > BUDGET:
                oldest = min(_caches, key=Cache._oldest_use)
                if oldest._entries:
                    oldest.n_bytes -= oldest._entries.popitem(last=False)[1].n_bytes

    def _oldest_use(self) -> float:
        return next((entry.last_used for entry in self._entries.values()), np.inf)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Cache, ()


def cached_bytes() -> int:
    """Return the size of everything that the process has cached."""
    with _lock:
        return sum(cache.n_bytes for cache in _caches)


def cached(function: F) -> F:
    """Declare a result that depends on its arguments alone, kept in the first one's ``cache``."""

    @wraps(function)
    def lookup(owner: Any, *arguments: Any) -> Any:
        key = function, *map(_key, (owner, *arguments))
        return owner.cache.get(key, lambda: function(owner, *arguments))

    return cast(F, lookup)


def _key(value: Any) -> Hashable:
    if isinstance(value, Mapping):
        return tuple(value.items())
    return value.tobytes() if isinstance(value, np.ndarray) else getattr(value, "key", value)


def size_of(value: Any, visited: dict[int, Any]) -> int:
    """Estimate the bytes in a value's arrays and text. What has its own cache is left out.

    An object counts as the state that it would pickle, which holds a native model's trees.
    """
    if value is None or isinstance(value, _SMALL):
        return 8
    if isinstance(value, (str, bytes, bytearray)):
        return len(value)
    if id(value) in visited:
        return 0
    visited[id(value)] = value  # held, so that no later object takes its id
    if isinstance(value, np.ndarray) and value.size and hasattr(value.flat[0], "fit"):
        value = value.ravel().tolist()  # the members of an ensemble
    if isinstance(value, (np.ndarray, pd.DataFrame, pd.Series, pd.Index)):
        return value.size * getattr(value, "itemsize", 8)
    if isinstance(value, (dict, list, tuple)):
        items = list(value.values()) if isinstance(value, dict) else value
        return sum(size_of(item, visited) for item in items)
    if isinstance(getattr(value, "cache", value), Cache):
        return 0
    try:
        state = value.__getstate__()
    except Exception:  # The user's estimator need not pickle.
        state = getattr(value, "__dict__", None)
    return size_of(state, visited)
