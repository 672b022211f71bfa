"""Keep native thread pools from fighting our own threads, without slowing the user's code.

Some limits are each thread's own: MKL, OpenBLAS built on OpenMP, and OpenMP itself except on
Windows. The thread that sets such a limit lifts it. The others are the whole process's, so they are
counted across threads, and hold only while none of the user's own code can run.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import sklearn  # noqa: F401  # Loads the libraries that ``pools`` looks for.
from threadpoolctl import LibController, ThreadpoolController

THREAD_NAME = "mlwidgets"
APIS = ("blas", "openmp")
MULTITHREADED_ROWS = 50_000

_lock = threading.RLock()
_claims = Counter[str]()  #: Open blocks: all "work", the "user" thread's, and each API's.
_usual: dict[LibController, int] = {}  #: The user's count for each process-wide library.
_limited: set[LibController] = set()
_idle = False


def started(target: Callable[[], None]) -> threading.Thread | None:
    """Start a thread that does not hold up the program's exit; None where Python has no threads."""
    thread = threading.Thread(target=target, name=THREAD_NAME, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return None
    return thread


@cache
def pools(api: str) -> ThreadpoolController:
    """Return the loaded ``"blas"`` or ``"openmp"`` libraries. Finding them takes milliseconds."""
    return ThreadpoolController().select(user_api=api)


@cache
def _is_per_thread(library: LibController) -> bool:
    """Return whether a limit that is set on this thread goes unseen on another."""

    def count_elsewhere() -> list[int]:
        counts: list[int] = []
        if thread := started(lambda: counts.append(library.num_threads)):
            thread.join()
        return counts

    limit = 2 if count_elsewhere() == [1] else 1
    with pools(library.user_api).limit(limits=limit):
        return library.num_threads == limit and count_elsewhere() != [limit]


def _libraries(apis: tuple[str, ...], per_thread: bool) -> list[LibController]:
    loaded = (library for api in apis for library in pools(api).lib_controllers)
    return [library for library in loaded if _is_per_thread(library) == per_thread]


@contextmanager
def claimed(*apis: str) -> Iterator[None]:
    """Mark work, or a wait for it, and limit ``apis`` to one thread meanwhile.

    When the last block ends, every count is as the user left it. That matters with no ``apis`` too:
    scikit-learn sets limits, and of two fits that overlap the last restores the other's.
    """
    claims = ["work", *apis] + ["user"] * (threading.current_thread().name != THREAD_NAME)
    with _lock:
        if not _claims["work"]:
            _usual.clear()
            _usual.update({library: library.num_threads for library in _libraries(APIS, False)})
        own = {library: library.num_threads for library in _libraries(apis, True)}
        _claims.update(claims)
    try:
        _apply_claims()
        for library in own:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in own.items():
            library.set_num_threads(count)
        with _lock:
            _claims.subtract(claims)
            _apply_claims()


def serial_blas() -> Any:
    """Use one thread per matrix product: shared out, small ones stall whenever a core is busy."""
    return claimed("blas")


def one_core() -> AbstractContextManager[None]:
    """Limit a task that runs beside others, each on a thread of its own."""
    return claimed(*APIS)


def threads_for(model: Any, n_rows: int) -> AbstractContextManager[None]:
    """Limit a model to one OpenMP thread if it has few rows.

    Boosting's threads wait for each other at every split, and are then a hundred times slower if a
    core is busy. A neighbour search keeps its threads, which order its ties.
    """
    while (inner := _inner(model)) is not None:
        model = inner
    serial = n_rows < MULTITHREADED_ROWS and not hasattr(model, "kneighbors")
    return claimed("openmp") if serial else claimed()


def _inner(model: Any) -> Any:
    if hasattr(model, "steps"):
        return model.steps[-1][1]
    return getattr(model, "estimator", getattr(model, "regressor", None))


def set_idle(idle: bool) -> None:
    """Say whether the notebook is between cells."""
    global _idle
    with _lock:
        _idle = idle
        if _claims["work"]:
            _apply_claims()


def _apply_claims() -> None:
    """Set or lift each process-wide limit."""
    with _lock:
        for library in _usual:
            if (count := library.num_threads) > 1:  # The user may have changed it since.
                _usual[library] = count
            if _claims[library.user_api] and (_idle or _claims["user"]):
                _limited.add(library)
                wanted = 1
            elif library in _limited or not _claims["work"]:
                _limited.discard(library)
                wanted = _usual[library]
            else:
                continue
            if count != wanted:
                library.set_num_threads(wanted)
                with pools(library.user_api).limit():  # Leaving a block lets other threads set it.
                    pass
