"""How work reports its progress, and learns that it is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any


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


def explained(error: BaseException) -> str:
    plain = isinstance(error, ValueError | TypeError | ConnectionError)
    return str(error) if plain else f"{type(error).__name__}: {error}"
