"""Run small tasks: on this thread, or on this machine's cores."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cache
from queue import SimpleQueue
from typing import Any

from joblib import cpu_count

from mlwidgets.runtime.cores import claimed, one_core
from mlwidgets.runtime.cores import started as started
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import checkpoint, watcher

Work = Callable[[Any, Any], Any]  #: Takes a ``Problem`` and an item.
Results = Generator[tuple[int, Any], None, None]

LONG = 0.5  #: Seconds after which tasks are worth sharing evenly between the cores.

cores = cache(cpu_count)


def usable_cores() -> int:
    """Return how many threads a library may start: one where Python has none."""
    if thread := started(lambda: None):
        thread.join()
    return cores() if thread else 1


def perform(work: Work, problem: Any, item: Any) -> Any:
    """Run one task, wherever that is."""
    with isolated():
        return work(problem, item)


class Executor:
    """Runs ``work(problem, item)`` for each item, one after another."""

    client: Any = None

    def each(
        self, work: Work, problem: Any, items: Sequence[Any], *, quick: bool = False
    ) -> Iterator[tuple[int, Any]]:
        """Yield each item's index and result as it finishes. ``quick`` tasks get no thread."""
        checkpoint()
        with closing(self._results(work, problem, items, quick)) as results:
            for done, result in enumerate(results, 1):
                yield result
                watcher().progress(done / len(items))
                if done < len(items):
                    checkpoint()

    def all(
        self, work: Work, problem: Any, items: Sequence[Any], *, quick: bool = False
    ) -> list[Any]:
        """Return the results in the order of their items."""
        results = dict(self.each(work, problem, items, quick=quick))
        return [results[index] for index in range(len(items))]

    def close(self) -> None:
        """Let go of anything that is held elsewhere."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Pickle as a plain executor, so that a fit can be sent to a worker."""
        return Executor, ()

    def _results(self, work: Work, problem: Any, items: Sequence[Any], quick: bool) -> Results:
        for index, item in enumerate(items):
            yield index, perform(work, problem, item)


class ThreadExecutor(Executor):
    def _results(self, work: Work, problem: Any, items: Sequence[Any], quick: bool) -> Results:
        waiting, finished = deque(enumerate(items)), SimpleQueue[tuple[int, Any, Any]]()

        def serve() -> None:
            with one_core():
                while task := _next(waiting):
                    try:
                        finished.put((task[0], perform(work, problem, task[1]), None))
                    except BaseException as error:
                        finished.put((task[0], None, error))

        def assist() -> None:
            if not over.wait(LONG):
                serve()

        # Each task on a large table holds its own encoded copy, so those take turns.
        count = 0 if quick or getattr(problem, "is_bulky", False) else min(cores(), len(items))
        jobs, over = [serve] * count + [assist] * _spare(len(items), count), threading.Event()
        with claimed():
            threads = list(filter(None, map(started, jobs)))
            if not threads:
                yield from super()._results(work, problem, items, quick)
                return
            try:
                for _ in items:
                    index, result, error = finished.get()
                    if error is not None:
                        raise error
                    yield index, result
            except KeyboardInterrupt:
                threads = []  # They end by themselves, after the fits in hand.
                raise
            finally:
                waiting.clear()
                over.set()
                for thread in threads:
                    thread.join()


def _spare(tasks: int, threads: int) -> int:
    """Count the extra threads that leave no core idle: five folds on two go three, then two."""
    return int(tasks / (tasks // threads) + 0.5) - threads if threads else 0


def _next(waiting: deque[Any]) -> Any:
    try:
        return waiting.popleft()
    except IndexError:
        return None
