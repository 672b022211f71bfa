"""How work reports its progress, and learns that it is no longer wanted."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

PATIENCE = 2  #: Seconds after which work that nobody watches prints its progress.


class Cancelled(BaseException):
    """The result is no longer wanted. Not an ``Exception``, so nothing takes it for a fault."""


@dataclass(frozen=True)
class Watcher:
    """Follows the work that is done inside ``watching``."""

    wanted: Callable[[], bool] = lambda: True
    progress: Callable[[float], None] = lambda share: None
    partial: Callable[[Any], None] = lambda result: None


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def watcher() -> Watcher:
    return _watcher.get() or Watcher()


@contextmanager
def watching(follower: Watcher) -> Iterator[None]:
    token = _watcher.set(follower)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    """Give up here if the result is no longer wanted."""
    if not watcher().wanted():
        raise Cancelled


def tracked(steps: range, doing: str) -> Iterator[int]:
    """Yield each step, and report progress: to the watcher, or with none on the error stream."""
    start, shown = time.perf_counter(), ""
    for done, step in enumerate(steps):
        checkpoint()
        watcher().progress(share := done / len(steps))
        is_long = _watcher.get() is None and time.perf_counter() - start >= PATIENCE
        if is_long and (line := f"\r{doing}: {share:.0%}") != shown:
            print(shown := line, end="", file=sys.stderr, flush=True)
        yield step
    if shown:
        print(f"\r{doing}: 100%", file=sys.stderr)


def explained(error: BaseException) -> str:
    plain = isinstance(error, ValueError | TypeError | ConnectionError)
    return str(error) if plain else f"{type(error).__name__}: {error}"
