"""Keep warnings out of the notebook, and leave the user's warning filters alone.

Filters belong to the whole process, and scikit-learn saves, changes and restores them in every fit.
From a background thread that would undo what the user sets meanwhile. So while any thread is quiet,
the public functions of ``warnings`` give it filters of its own, and serve other threads as usual.
"""

import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config
from joblib.parallel import ThreadingBackend

Logs = tuple[list[Warning], ...]
Filters = tuple[tuple[str, str, Any], ...]  #: Each is an action, a message and a category.


class _ThreadState(threading.local):
    logs: Logs = ()  #: One for each quiet block that the thread is in.
    filters: Filters = ()


_thread, _lock, _n_blocks = _ThreadState(), threading.RLock(), 0


def _warn(message: Any, category: Any = None, *_: Any, **__: Any) -> None:
    warning: Any = message if isinstance(message, Warning) else (category or UserWarning)(message)
    for action, pattern, kind in _thread.filters:
        if isinstance(warning, kind) and re.match(pattern, str(warning), re.I):
            if action == "error":
                raise warning
            if action == "ignore":
                return
            break
    for log in _thread.logs:
        log.append(warning)


def _filter(action: str, message: str = "", category: type = Warning, *_: Any, **more: Any) -> None:
    if not more.get("append"):  # which is how scikit-learn passes on the user's own
        _thread.filters = ((action, message, category), *_thread.filters)


def _simple_filter(action: str, category: type = Warning, *_: Any, **more: Any) -> None:
    _filter(action, "", category, **more)


@contextmanager
def _catch(record: bool = False, action: str = "", category: type = Warning, **_: Any) -> Any:
    filters = _thread.filters
    if action:
        _simple_filter(action, category)
    try:
        yield [] if record else None
    finally:
        _thread.filters = filters


class _CatchWarnings(warnings.catch_warnings):
    """A class, since a module that is imported meanwhile may derive from it."""

    def __new__(cls, *_: Any, **options: Any) -> Any:
        return _catch(**options) if _thread.logs and cls is _CatchWarnings else object.__new__(cls)


class _Dispatcher:
    """Calls a replacement on quiet threads, and the ``original`` on all others."""

    def __init__(self, original: Callable[..., Any], replacement: Callable[..., Any]) -> None:
        self.original, self._replacement = original, replacement

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return (self._replacement if _thread.logs else self.original)(*args, **kwargs)


class _WarnDispatcher(_Dispatcher):
    def __call__(
        self, message: Any, category: Any = None, stacklevel: int = 1, *args: Any, **kwargs: Any
    ) -> Any:
        """Warn in the name of the caller's frame, and not of these two."""
        return super().__call__(message, category, max(stacklevel, 1) + 2, *args, **kwargs)


_REPLACEMENTS: dict[str, Callable[..., Any]] = {
    "warn": _warn,
    "showwarning": _warn,  # for compiled code, which does not call ``warn``
    "filterwarnings": _filter,
    "simplefilter": _simple_filter,
    "resetwarnings": lambda: None,
}


def _patch(active: bool) -> None:
    """Put the dispatchers in, or take them out. A function that the user has set since is kept."""
    for name, replacement in _REPLACEMENTS.items():
        if isinstance(function := getattr(warnings, name), _Dispatcher):
            function = function.original
        kind = _WarnDispatcher if name == "warn" else _Dispatcher
        setattr(warnings, name, kind(function, replacement) if active else function)
    vars(warnings)["catch_warnings"] = _CatchWarnings if active else _CatchWarnings.__base__


class _QuietWorkers(ThreadingBackend):
    """Runs an estimator's ``n_jobs`` on threads that are as quiet as the one that made it."""

    def __init__(self, logs: Logs) -> None:
        super().__init__(nesting_level=1)  # so that its workers start no more
        self._logs = logs

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        return super().submit(_logging_to(self._logs)(func), callback)


@contextmanager
def _logging_to(logs: Logs) -> Iterator[None]:
    global _n_blocks
    outer = _thread.logs
    with _lock:
        if not _n_blocks:
            _patch(True)
        _n_blocks += 1
    try:
        _thread.logs = logs
        with _catch(), parallel_config(backend=_QuietWorkers(logs)):
            yield
    finally:
        _thread.logs = outer
        with _lock:
            _n_blocks -= 1
            if not _n_blocks:
                _patch(False)


@contextmanager
def quietly() -> Iterator[list[Warning]]:
    """Collect the warnings of this thread and of its joblib workers, and show none of them."""
    log: list[Warning] = []
    with _logging_to((*_thread.logs, log)):
        yield log
