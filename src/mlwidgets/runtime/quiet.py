"""Keep warnings out of the notebook, from any thread."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_lock = threading.Lock()
_listeners: dict[int, list[list[Warning]]] = {}
_installed = ExitStack()


def _install() -> None:
    show = warnings.showwarning

    def route(message: Warning, *args: Any, **kwargs: Any) -> None:
        listeners = _listeners.get(threading.get_ident())
        if listeners:
            for heard in listeners:
                heard.append(message)
        else:
            show(message, *args, **kwargs)

    _installed.enter_context(warnings.catch_warnings())
    # scikit-learn's warnings are all UserWarnings, and would otherwise be heard only once.
    warnings.filterwarnings("always", category=UserWarning)
    warnings.showwarning = route  # type: ignore[assignment]


@contextmanager
def quietly() -> Iterator[list[Warning]]:
    """Collect this thread's warnings in the list that is yielded, and show none of them.

    ``warnings.catch_warnings`` swaps global state, so threads that overlap share a single one.
    """
    thread = threading.get_ident()
    heard: list[Warning] = []
    with _lock:
        if not _listeners:
            _install()
        _listeners.setdefault(thread, []).append(heard)
    try:
        yield heard
    finally:
        with _lock:
            _listeners[thread].pop()
            if not _listeners[thread]:
                del _listeners[thread]
            if not _listeners:
                _installed.close()
