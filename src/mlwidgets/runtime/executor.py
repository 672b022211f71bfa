"""Spread small tasks over cores, report their progress, and drop them when no longer wanted."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cores import one_core
from mlwidgets.runtime.quiet import quietly

Work = Callable[[Problem, Any], Any]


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


def perform(work: Work, problem: Problem, item: Any) -> Any:
    """One task, wherever it runs."""
    with quietly():
        return work(problem, item)


def _on_one_core(work: Work, problem: Problem, item: Any) -> Any:
    with one_core():
        return perform(work, problem, item)


class Runner:
    """Runs ``work(problem, item)`` for each item, on this machine's cores."""

    def each(
        self, work: Work, problem: Problem, items: Sequence[Any], *, quick: bool = False
    ) -> Iterator[tuple[int, Any]]:
        """Each item's index and result, as they finish. ``quick`` tasks do not repay a thread."""
        checkpoint()
        with closing(self._results(work, problem, items, quick)) as results:
            for done, result in enumerate(results, 1):
                yield result
                watcher().progress(done / len(items))
                if done < len(items):
                    checkpoint()

    def all(
        self, work: Work, problem: Problem, items: Sequence[Any], *, quick: bool = False
    ) -> list[Any]:
        """The results in the order of their items."""
        results = dict(self.each(work, problem, items, quick=quick))
        return [results[index] for index in range(len(items))]

    def close(self) -> None:
        """Let go of anything that is held elsewhere."""

    def _results(
        self, work: Work, problem: Problem, items: Sequence[Any], quick: bool
    ) -> Generator[tuple[int, Any], None, None]:
        # Each task on a large table holds its own encoded copy, so those take turns.
        if quick or problem.is_bulky:
            for index, item in enumerate(items):
                yield index, perform(work, problem, item)
            return
        pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="mlwidgets")
        try:
            futures = {pool.submit(_on_one_core, work, problem, x): i for i, x in enumerate(items)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)
