"""Holds a widget's state, paints it, and runs the work that it asks for."""

import atexit
import os
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from mlwidgets.runtime.cores import claimed
from mlwidgets.runtime.executor import started
from mlwidgets.runtime.progress import Cancelled, Watcher, explained, watching

CALM = 0.25  #: Seconds after which work is long enough to mention.
OVERTAKEN = 0.6  #: Seconds for which a picture is finished though newer settings are waiting.
CLOSING_SECONDS = 10  #: How long ``close`` waits for a fit that cannot be interrupted.


@dataclass(frozen=True, eq=False)
class Job:
    """Background work. It is done once ``results[name]`` has its ``key``.

    It goes on through any change after which the state still needs a job with this key.
    """

    name: str
    key: Hashable
    work: Callable[[], Any]
    doing: str = ""  #: What the status line says of it. With no words, it cannot be stopped.
    long: bool = False  #: Whether to say so from the start.
    delay: float = 0  #: Seconds without a change before it starts.
    idle: bool = False  #: Nobody waits for it, and it gives way to anything else.
    silent: bool = False  #: Whether the page is the same without it.
    streams: bool = False  #: Whether partial results are shown.
    then: Callable[[Any, Any], Any] = lambda state, value: state  #: Takes its value into the state.


@dataclass(frozen=True, eq=False)
class Result:
    key: Hashable  #: None for a partial one.
    value: Any = None
    error: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseState:
    """What the state of every widget has."""

    results: Mapping[str, Result] = field(default_factory=dict)  #: Of each job, the last.
    answered: float = 0  #: The stamp of the page's last action.
    error: str = ""  #: Why that action failed.
    stopped: bool = False
    visible: bool = False  #: Whether it has a screen.

    @property
    def subject(self) -> Hashable:
        """A slow picture is given up when this changes."""
        return None

    def result(self, name: str, key: Hashable = ...) -> Any:
        """Return a job's value: for this ``key``, or else whichever came last."""
        last = self.results.get(name)
        return last.value if last and key in (..., last.key) else None

    def has(self, job: Job) -> bool:
        return job.name in self.results and self.results[job.name].key == job.key


@dataclass(frozen=True)
class Status:
    busy: bool = False
    behind: bool = False  #: Whether the picture is of an earlier state.
    doing: str = ""  #: Said only of work that takes long enough to notice.
    share: float | None = None
    stoppable: bool = False
    stopped: bool = False
    error: str = ""
    failed: bool = False  #: Whether the error has kept the page from showing the state.


S = TypeVar("S", bound=BaseState)


class Screen(Protocol):
    def paint(self, state: Any, shown: Callable[[Callable[[Any], Any]], None]) -> None:
        """Draw a state. Just before it goes out, ``shown`` takes what the state is to note."""

    def report(self) -> None:
        """Show the scheduler's status."""

    def rest(self) -> None:
        """Hear that nothing is left to do."""


class Scheduler(Generic[S]):
    """Two lanes, so that a long sweep never holds up the answer to a slider.

    One paints the newest state. The other runs the first job that the state ``needs`` and has not
    got. Each has a thread only while it has work; with no threads, ``update`` does that work.
    ``committed`` hears of each change under the lock, and ``settled`` after it.
    """

    def __init__(
        self,
        state: S,
        needs: Callable[[S], Iterable[Job]],
        committed: Callable[[S, S], None],
        settled: Callable[[], None],
    ) -> None:
        self.state, self._asked, self._committed, self._settled = state, needs, committed, settled
        self.screen: Screen | None = None
        self.closed = self._idling = self._inline = False
        self._changed = threading.Condition()
        self._lanes: dict[str, threading.Thread | None] = {}
        self._painted: S | None = None
        self._rested: S | None = None
        self._jobs: tuple[S | None, list[Job]] = None, []
        self._fault = ""  #: Why ``_painted`` could not be drawn.
        self._progress: dict[str, tuple[str, float | None]] = {}
        _living.add(self)

    def update(self, change: Callable[[S], S], *, visible: bool = True) -> S:
        """Commit a change. It runs outside the lock, and again if the state has moved meanwhile."""
        while True:
            old = self.state
            new = change(old)
            with self._changed:
                if self.state is old:
                    if new is not old:
                        self.state = new
                        if not visible:
                            self._painted = new if self._painted is old else self._painted
                            self._rested = new if self._rested is old else self._rested
                        self._committed(old, new)
                        self._changed.notify_all()
                    break
        self.wake()
        return new

    def show(self, screen: Screen | None) -> None:
        with self._changed:
            self.screen, self._painted, self._fault = screen, None, ""
            self.state = replace(self.state, visible=screen is not None)
        self.wake()

    @property
    def status(self) -> Status:
        state, behind = self.state, self._is_behind()
        jobs = [] if behind else self._needs(state)
        errors = [state.results[job.name].error for job in jobs if state.has(job) and not job.idle]
        fault = ("" if behind else self._fault) or next(filter(None, errors), "")
        waiting = any(not (state.has(job) or job.idle) for job in jobs) and not self._fault
        unstoppable = self._progress.get("caller") or self._progress.get("paint")
        doing, share = unstoppable or self._progress.get("work") or ("", None)
        return Status(
            busy=behind or (self._rested is not state and not self._fault),
            behind=behind,
            doing=doing,
            share=share,
            stoppable=not unstoppable,
            stopped=state.stopped and waiting,
            error=state.error or fault,
            failed=bool(fault),
        )

    @property
    def is_working(self) -> bool:
        """Whether either lane has work, even of the idle kind."""
        return bool(self._lanes)

    def wake(self) -> None:
        for name, step in (("paint", self._paint), ("work", self._work)):
            with self._changed:
                if self.closed or name in self._lanes or not self._has_work(name):
                    continue
                self._lanes[name] = thread = started(partial(self._run, name, step))
            if thread is None:
                self._inline = True
                self._run(name, step)

    def wait(self, until: Callable[[], Any] = lambda: False, seconds: float | None = None) -> None:
        """Return once nothing is left to do, or ``until`` holds."""
        me = threading.current_thread()

        def done() -> bool:
            lanes = dict(self._lanes)
            if self._idling and self._rested is self.state:
                lanes.pop("work", None)
            return until() or all(thread in (me, None) for thread in lanes.values())

        with claimed(), self._changed:
            self._changed.wait_for(done, seconds)

    def wait_for_paint(self, seconds: float | None = None) -> None:
        self.wait(lambda: not self._is_behind(), seconds)

    def close(self, seconds: float = CLOSING_SECONDS) -> None:
        with self._changed:
            self.closed, threads = True, list(self._lanes.values())
            self._changed.notify_all()
        for thread in threads:
            if thread and thread is not threading.current_thread():
                thread.join(seconds)

    def _needs(self, state: S) -> list[Job]:
        if (jobs := self._jobs)[0] is not state:
            jobs = self._jobs = state, list(self._asked(state))
        return jobs[1]

    def _is_behind(self) -> bool:
        return self.screen is not None and self._painted is not self.state

    def _has_work(self, lane: str) -> bool:
        if lane == "paint":
            return self._is_behind()
        unrested = self.screen is not None and self._rested is not self.state
        return not (self._is_behind() or self._fault) and (unrested or bool(self._next(self.state)))

    def _next(self, state: S) -> Job | None:
        """Return the first job to do. An idle one needs a thread, and no cell to be running."""
        waiting = (job for job in self._needs(state) if not state.has(job))
        job = next(waiting, None)
        is_held = job and job.idle and (self._inline or _cell_running.is_set())
        return None if state.stopped or is_held else job

    def _run(self, lane: str, step: Callable[[S], None]) -> None:
        while True:
            with self._changed:
                if self.closed or not self._has_work(lane):
                    del self._lanes[lane]
                    return self._changed.notify_all()
            try:
                step(self.state)
            except Cancelled:
                self._say(lane, None)
            except BaseException:
                with self._changed:
                    del self._lanes[lane]
                raise
            self.wake()
            self._settled()

    def follow(self, doing: str, work: Callable[[], Any]) -> Any:
        """Do work on the caller's thread, with its progress in the status line."""
        start = time.perf_counter()

        def progress(share: float) -> None:
            if since(start) > CALM:
                self._say("caller", (doing, round(share, 2)))

        try:
            with watching(Watcher(progress=progress)):
                return work()
        finally:
            self._say("caller", None)

    def _say(self, lane: str, progress: tuple[str, float | None] | None) -> None:
        if self._progress.get(lane) != progress:
            self._progress = {n: p for n, p in {**self._progress, lane: progress}.items() if p}
            self._report()

    def _report(self) -> None:
        if (screen := self.screen) and not self.closed:
            screen.report()

    def _paint(self, state: S) -> None:
        screen, start = self.screen, time.perf_counter()

        def wanted() -> bool:
            overtaken = self.state.subject != state.subject and since(start) > OVERTAKEN
            return not (overtaken or self.closed or self.screen is not screen)

        def progress(share: float) -> None:
            if since(start) > CALM:
                self._say("paint", ("fitting", round(share, 2)))

        def shown(note: Callable[[S], S], fault: str = "") -> None:
            with self._changed:
                if not wanted():
                    raise Cancelled
                old, self.state, self._fault = self.state, note(self.state), fault
                self._painted = self.state if old is state else state
                self._progress = {n: p for n, p in self._progress.items() if n != "paint"}

        try:
            with watching(Watcher(wanted, progress)):
                if screen:
                    screen.paint(state, shown)
        except Exception as error:  # The user's estimator may raise anything.
            shown(lambda now: now, explained(error))
            self._report()
        with self._changed:
            self._changed.notify_all()

    def _work(self, state: S) -> None:
        job, self._idling = self._next(state), False
        if job is None or (job.idle and self._rested is not state):
            self._rested = state
            if screen := self.screen:
                screen.rest()
            return self._report()
        with self._changed:
            self._idling = job.idle
            self._changed.notify_all()
            if self._lanes["work"] and self._changed.wait_for(
                lambda: self.state is not state or self.closed, job.delay
            ):
                return None
        start = streamed = time.perf_counter()

        def wanted() -> bool:
            now = self.state
            others = [self._next(now)] * (not self._is_behind()) if job.idle else self._needs(now)
            needed = (other and other.key == job.key for other in others)
            return not (self.closed or now.stopped) and any(needed)

        def progress(share: float | None) -> None:
            if job.doing and (job.long or since(start) > CALM):
                self._say("work", (job.doing, share and round(share, 2)))

        def keep(result: Result) -> None:
            def change(now: S) -> S:
                now = replace(now, results={**now.results, job.name: result})
                return now if result.key is None or result.error else job.then(now, result.value)

            has_news = result.value is not None or bool(result.error)
            self.update(change, visible=has_news and not job.silent)

        def stream(value: Any) -> None:
            nonlocal streamed
            if job.streams and since(streamed) > CALM:
                streamed = time.perf_counter()
                keep(Result(None, value))

        try:
            progress(None)
            with watching(Watcher(wanted, progress, stream)):
                result = Result(job.key, job.work())
        except Exception as error:
            result = Result(job.key, error=explained(error))
        self._say("work", None)
        return keep(result)


def since(start: float) -> float:
    return time.perf_counter() - start


_living: weakref.WeakSet[Scheduler[Any]] = weakref.WeakSet()
_cell_running = threading.Event()


def cell_is_running(running: bool) -> None:
    """Hold back all idle work, which ends at its next checkpoint, or let it go on."""
    _cell_running.set() if running else _cell_running.clear()
    for scheduler in () if running else list(_living):
        scheduler.wake()


def has_idle_time(purpose: str = "IDLE") -> bool:
    """Return whether Python has threads, and no environment variable turns this idle work off."""
    turned_off = any(os.environ.get(f"MLWIDGETS_{name}") == "0" for name in ("IDLE", purpose))
    if turned_off or not (thread := started(lambda: None)):
        return False
    thread.join()
    return True


@atexit.register
def _stop_all() -> None:
    """Close every scheduler. A fit gets a moment to end, as native code may crash if cut off."""
    for seconds in (0, 1):
        for scheduler in list(_living):
            scheduler.close(seconds)
