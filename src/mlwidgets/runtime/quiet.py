"""Keep warnings out of the notebook, and leave the user's warning filters alone.

Filters belong to the whole process, and scikit-learn saves, changes and restores them in every fit.
From a background thread that would undo what the user sets meanwhile. So while any thread is quiet,
the functions of ``warnings`` give it filters of its own, and serve other threads as usual.
"""

import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class _Local(threading.local):
    def __init__(self) -> None:
        self.listeners: list[list[Warning]] = []
        self.filters: list[tuple[str, str, Any]] = []
        self.saved: list[list[tuple[str, str, Any]]] = []


_local, _lock, _quiet_blocks = _Local(), threading.RLock(), 0


def _warn(message: Any, category: Any = None, *_: Any, **__: Any) -> None:
    warning: Any = message if isinstance(message, Warning) else (category or UserWarning)(message)
    for action, pattern, kind in _local.filters:
        if isinstance(warning, kind) and re.match(pattern, str(warning), re.I):
            if action == "error":
                raise warning
            if action == "ignore":
                return
            break
    for heard in _local.listeners:
        heard.append(warning)


def _filter(action: str, message: str = "", category: type = Warning, *_: Any, **more: Any) -> None:
    if not more.get("append"):  # which is how scikit-learn passes on the user's own
        _local.filters = [(action, message, category), *_local.filters]


def _enter(block: Any) -> list[Any] | None:
    _local.saved.append(_local.filters)
    if block._filter:
        _filter(block._filter[0], "", block._filter[1])
    return [] if block._record else None


_STAND_INS: dict[tuple[Any, str], Callable[..., Any]] = {
    (warnings, "warn"): _warn,
    (warnings, "_showwarnmsg"): lambda shown: _warn(shown.message),  # from compiled code
    (warnings, "filterwarnings"): _filter,
    (warnings, "simplefilter"): lambda action, category=Warning, *_, **more: _filter(
        action, "", category, **more
    ),
    (warnings, "resetwarnings"): lambda: None,
    (warnings.catch_warnings, "__enter__"): _enter,
    (warnings.catch_warnings, "__exit__"): lambda *_: setattr(
        _local, "filters", _local.saved.pop()
    ),
}
_originals: dict[tuple[Any, str], Any] = {}


def _by_thread(name: str, original: Callable[..., Any], stand_in: Callable[..., Any]) -> Any:
    def call(*arguments: Any, **keywords: Any) -> Any:
        if _local.listeners:
            return stand_in(*arguments, **keywords)
        if name == "warn":  # this frame must not take the blame
            keywords |= dict(zip(("stacklevel", "source"), arguments[2:], strict=False))
            arguments, keywords["stacklevel"] = arguments[:2], keywords.get("stacklevel", 1) + 1
        return original(*arguments, **keywords)

    return call


def _count(change: int) -> None:
    global _quiet_blocks
    with _lock:
        if not _quiet_blocks:
            for (owner, name), stand_in in _STAND_INS.items():
                original = _originals[owner, name] = getattr(owner, name)
                setattr(owner, name, _by_thread(name, original, stand_in))
        _quiet_blocks += change
        if not _quiet_blocks:
            for (owner, name), original in _originals.items():
                setattr(owner, name, original)


@contextmanager
def quietly() -> Iterator[list[Warning]]:
    """Collect this thread's warnings in the list that is yielded, and show none of them."""
    heard: list[Warning] = []
    _count(1)
    _local.listeners.append(heard)
    try:
        yield heard
    finally:
        _local.listeners.pop()
        _count(-1)
