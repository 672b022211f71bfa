"""Run the same tasks on a Dask cluster."""

import queue
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

import pandas as pd

from mlwidgets.runtime.executor import Executor, Results, ThreadExecutor, Work, perform
from mlwidgets.runtime.progress import checkpoint

ATTEMPTS = 4  #: How often lost data is sent again before giving up.
KEPT = 4  #: Tables, and problems built on them, that stay on the cluster.
POLL_SECONDS = 0.1


def executor_for(client: Any) -> Executor:
    """Return the executor for a Dask ``client``, or for this machine if there is none."""
    if client is None:
        return ThreadExecutor()
    if not all(hasattr(client, name) for name in ("scatter", "submit", "scheduler")):
        raise TypeError(
            f"client must be a dask.distributed.Client or None; got a {type(client).__name__}. "
            "For a cluster or an address, pass Client(cluster)."
        )
    executor = DaskExecutor(client)
    executor.check_connection()
    return executor


class DaskExecutor(Executor):
    """Sends each table once, and keeps it on the cluster until ``close``."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._lock = threading.Lock()
        self._sent: dict[int, tuple[Any, Any]] = {}  #: An object and its future, by its id.

    def close(self) -> None:
        self._sent.clear()

    def check_connection(self) -> None:
        if self.client.status != "running":
            raise ConnectionError(
                "The Dask scheduler cannot be reached. Set client to a new Client, or to None to "
                "go on with this machine."
            )

    def _results(self, work: Work, problem: Any, items: Sequence[Any], quick: bool) -> Results:
        waiting = dict(enumerate(items))
        for _ in range(ATTEMPTS):
            self.check_connection()
            try:
                yield from self._attempt(work, problem, waiting)
                return
            except (CancelledError, OSError):  # the data died with its worker, or the scheduler did
                self._sent.clear()
            except Exception:
                self.check_connection()
                raise
        self.check_connection()
        raise ConnectionError(
            f"The Dask cluster lost this work {ATTEMPTS} times. Check that its workers are alive "
            "and have the memory, or set client to None to go on with this machine."
        )

    def _attempt(self, work: Work, problem: Any, waiting: dict[int, Any]) -> Results:
        """Yield results as they finish, taking each out of ``waiting``."""
        self._await_worker()
        remote, finished = self._remote(problem), queue.SimpleQueue[Any]()
        futures = {}
        try:
            for index, item in waiting.items():
                order = {"pure": False, "priority": -index}
                future = self.client.submit(perform, work, remote, item, **order)
                futures[future.key] = index, future
                future.add_done_callback(finished.put)
            while waiting:
                try:
                    done = finished.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    self.check_connection()
                    checkpoint()
                    continue
                result = done.result()
                index, _ = futures.pop(done.key)
                del waiting[index]
                yield index, result
        finally:
            if futures and self.client.status == "running":
                self.client.cancel([future for _, future in futures.values()])

    def _await_worker(self) -> None:
        """Wait for a worker. An adaptive cluster starts one for a task, but not for data."""
        if self.client.nthreads():
            return
        task = self.client.submit(int, pure=False)
        while not task.done():
            self.check_connection()
            checkpoint()
            time.sleep(POLL_SECONDS)

    def _remote(self, problem: Any) -> Any:
        """Send a problem to the cluster once. Those that differ only in options share a table."""
        with self._lock:
            if (table := self._kept(problem.X)) is None:
                [table] = self.client.scatter([problem.X], hash=False)
                self._sent.pop(id(problem), None)
            if (whole := self._kept(problem)) is None:
                [rest] = self.client.scatter([replace(problem, X=pd.DataFrame())], hash=False)
                whole = self.client.submit(replace, rest, X=table, pure=False)
            for thing, future in ((problem.X, table), (problem, whole)):
                self._sent.pop(id(thing), None)
                self._sent[id(thing)] = thing, future
            for key in list(self._sent)[: -2 * KEPT]:
                del self._sent[key]
            return whole

    def _kept(self, thing: Any) -> Any:
        _, future = self._sent.get(id(thing), (None, None))
        return future if future is not None and future.status in ("finished", "pending") else None
