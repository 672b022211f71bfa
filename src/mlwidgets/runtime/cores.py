"""Keep native thread pools from fighting each other, and our own threads, for the cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import sklearn  # noqa: F401  # Loads the libraries that ``pools`` looks for.
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_holders = 0
_held = ExitStack()


@cache
def pools(api: str) -> ThreadpoolController:
    """The loaded ``"blas"`` or ``"openmp"`` libraries. Finding them takes milliseconds."""
    return ThreadpoolController().select(user_api=api)


@contextmanager
def serial_blas() -> Iterator[None]:
    """One thread per matrix product: shared out, small products stall whenever a core is busy.

    The limit is the whole process's, so threads that overlap share a single one.
    """
    global _holders
    with _lock:
        if not _holders:
            _held.enter_context(pools("blas").limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _held.close()


@contextmanager
def one_core() -> Iterator[None]:
    """For a task that runs beside others, each on a thread of its own."""
    with serial_blas(), pools("openmp").limit(limits=1):
        yield
