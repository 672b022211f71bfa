"""The background worker of one widget."""

import threading
from collections.abc import Callable

from mlwidgets.runtime.executor import Cancelled

CLOSING_SECONDS = 10  #: How long ``close`` waits for a fit that cannot be interrupted.


class Lane:
    """Runs one job after each request; requests made while it runs earn one further run.

    The job reads the newest state itself, so the latest request wins. There is a thread only while
    there is work.
    """

    def __init__(self, job: Callable[[], None], failed: Callable[[Exception], None]) -> None:
        self._job, self._failed = job, failed
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._requested = self._running = self.closed = False

    @property
    def requested(self) -> bool:
        """Whether another run is waiting."""
        return self._requested

    @property
    def busy(self) -> bool:
        return self._running

    def request(self) -> None:
        with self._changed:
            if self.closed:
                return
            self._requested = True
            self._changed.notify_all()
            if not self._running:
                self._running = True
                self._thread = threading.Thread(target=self._run, name="mlwidgets", daemon=True)
                self._thread.start()

    def pause(self, seconds: float) -> None:
        """From inside the job: wait, and give up if a newer request comes meanwhile."""
        with self._changed:
            if self._changed.wait_for(lambda: self._requested or self.closed, seconds):
                raise Cancelled

    def stop(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def join(self, seconds: float = CLOSING_SECONDS) -> None:
        with self._changed:
            thread = self._thread
        if thread is not None and thread is not threading.current_thread():
            thread.join(seconds)

    def _run(self) -> None:
        while True:
            with self._changed:
                if self.closed or not self._requested:
                    self._running = False
                    return
                self._requested = False
            try:
                self._job()
            except Cancelled:
                continue
            except Exception as error:
                self._failed(error)


class Worker:
    """Two lanes, so that a long sweep never holds up the answer to a slider."""

    def __init__(
        self,
        draw: Callable[[], None],
        refine: Callable[[], None],
        failed: Callable[[Exception], None],
    ) -> None:
        self.draw, self.refine = Lane(draw, failed), Lane(refine, failed)

    def wait(self) -> None:
        """Return once both lanes are idle."""
        while self.draw.busy or self.refine.busy or self.draw.busy:
            self.draw.join()
            self.refine.join()

    def close(self) -> None:
        self.draw.stop()
        self.refine.stop()
        self.draw.join()
        self.refine.join()
