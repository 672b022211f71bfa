"""Keep native thread pools from fighting our own threads, without slowing the user's code."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import sklearn  # noqa: F401  # Loads the libraries that ``pools`` looks for.
from threadpoolctl import ThreadpoolController

THREAD_NAME = "mlwidgets"
TEAM_ROWS = 50_000

_lock = threading.RLock()
_claims = Counter[str]()
_usual: list[int] = []  #: Each BLAS library's threads before the present work began.
_idle = _limited = False


@cache
def pools(api: str) -> ThreadpoolController:
    """The loaded ``"blas"`` or ``"openmp"`` libraries. Finding them takes milliseconds."""
    return ThreadpoolController().select(user_api=api)


@contextmanager
def claimed(*more: str) -> Iterator[None]:
    """Around any work, or any wait for it. When the last ends, BLAS is as the first found it.

    scikit-learn limits BLAS too, and where its fits overlap the last restores the other's limit.
    """
    claims = ["work", *more] + ["user"] * (threading.current_thread().name != THREAD_NAME)
    with _lock:
        if not _claims["work"]:
            _usual[:] = _threads()
        _claims.update(claims)
        _apply()
    try:
        yield
    finally:
        with _lock:
            _claims.subtract(claims)
            _apply()
            if not _claims["work"] and 1 in (now := _threads()) and now != _usual:
                _set(_usual)


@contextmanager
def serial_blas() -> Iterator[None]:
    """One thread per matrix product: shared out, small products stall whenever a core is busy.

    The limit is the whole process's, so it holds only while none of the user's own code can run.
    """
    with claimed("serial"):
        yield


@contextmanager
def one_core() -> Iterator[None]:
    """For a task that runs beside others, each on a thread of its own."""
    with serial_blas(), pools("openmp").limit(limits=1):
        yield


def threads_for(model: Any, rows: int) -> AbstractContextManager[Any]:
    """One for few rows. Boosting's threads wait for each other at every split, and are then a
    hundred times slower if a core is busy. A neighbour search keeps its own, which order its ties.
    """
    while (inner := _inner(model)) is not None:
        model = inner
    alone = rows < TEAM_ROWS and not hasattr(model, "kneighbors")
    return pools("openmp").limit(limits=1 if alone else None)


def _inner(model: Any) -> Any:
    if hasattr(model, "steps"):
        return model.steps[-1][1]
    return getattr(model, "estimator", getattr(model, "regressor", None))


def set_idle(idle: bool) -> None:
    """Say whether the notebook is between cells."""
    global _idle
    with _lock:
        _idle = idle
        _apply()


def _apply() -> None:
    global _limited
    if _limited != (wanted := bool(_claims["serial"] and (_idle or _claims["user"]))):
        _limited = wanted
        _set([1] * len(_usual) if wanted else _usual)


def _threads() -> list[int]:
    return [library.num_threads for library in pools("blas").lib_controllers]


def _set(counts: list[int]) -> None:
    for library, count in zip(pools("blas").lib_controllers, counts, strict=True):
        library.set_num_threads(count)
    with pools("blas").limit():  # No other thread may set a limit until this one has left a block.
        pass
