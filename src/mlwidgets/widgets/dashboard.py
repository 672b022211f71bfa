"""Keeps the page in step with the session, on the background worker."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from mlwidgets.analysis.curve import Curve
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.settings import same
from mlwidgets.runtime.executor import Cancelled, Watcher, checkpoint, watching
from mlwidgets.views.backends.static import Page, snapshot
from mlwidgets.views.header import header, title
from mlwidgets.views.rail import rail
from mlwidgets.views.status import Status, explained, status_line
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.widgets.controls import Controls
from mlwidgets.widgets.details import Details
from mlwidgets.widgets.explorers.frame import Frame
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.shell.panel import Reply
from mlwidgets.widgets.shell.snapshot import Snapshot
from mlwidgets.widgets.stage import Gesture, Stage
from mlwidgets.widgets.worker import Worker

INSTANT = 0.12  #: Seconds within which a result feels immediate, so is shown even if overtaken.
PATIENCE = 2.0  #: Seconds that a cell waits for its first picture.
BREATH = 0.04  #: Seconds that the browser gets to paint before the next values are fitted.
CALM = 0.25  #: Seconds without a change before background work starts.


class Dashboard:
    """The draw lane paints what is ready. The refine lane computes the rest, for it to paint."""

    def __init__(
        self, session: Session, stage: Stage, details: Details, snapshot: Snapshot
    ) -> None:
        self._session, self._stage, self._details = session, stage, details
        self._snapshot = snapshot
        self._actors = (self, stage, details, Controls(session))
        self.controls: list[str] | None = None  #: The controls to show, if not all.
        self.page: Page | None = None  #: What was painted last.
        self.worker = Worker(self._draw, self._refine, self._failed)
        self.frame = Frame(self._act, self.redraw)
        self._painting = threading.RLock()
        self._status = Status(busy=True)
        self._cost = float("inf")  #: Seconds that the last fit on all rows took to draw.
        self._quick = False  #: Whether the last new model, or preview of one, was drawn at once.
        self._exact: Fit | None = None  #: The last fit that is computed on all rows.
        self._stopped: Fit | None = None
        self._curve: Curve | None = None  #: Shown, faded, until its successor is complete.
        self._painted: Fit | None = None
        self._place: Callable[[Any], None] | None = None  #: Set until the frame is on show.
        self._acting = False
        stage.redraw = self.redraw
        session.listeners.append(self._changed)

    def open(self, place: Callable[[Any], None]) -> None:
        """Wait for the first picture, then ``place`` the frame. If slow, show progress first."""
        self._place = place
        self.redraw()
        try:
            self.worker.draw.join(PATIENCE)
        finally:
            with self._painting:
                if self._place is not None:
                    self._report(doing="fitting")
                    place(self.frame.status)

    def _reveal(self) -> None:
        place, self._place = self._place, None
        if place is not None:
            place(self.frame.box)

    def redraw(self) -> None:
        self.worker.draw.request()

    def saved(self) -> Html:
        """What was painted last, for a notebook with no kernel."""
        if self.page is None:
            return Html()
        return snapshot(replace(self.page, call=self._session.call(wait=False)))

    def close(self, remove: Callable[[], None]) -> None:
        """``remove`` takes the frame off the page."""
        self._session.listeners.remove(self._changed)
        with self._painting:
            self._place = None
            remove()
        self.worker.close()
        with self._painting:
            self.frame.close()

    def on_stop(self, *_: Any) -> None:
        self._stopped = self._session.fit
        self._report(stopped=True)

    def on_resume(self, *_: Any) -> None:
        self._stopped = None
        self._report(stopped=False)

    def _act(self, action: str, arg: Any, value: Any) -> Reply | None:
        try:
            if action in ("main", "curve"):
                gesture = Gesture(**value)
                self.frame.main.hover(self._stage.hover(gesture) if action == "main" else None)
                if gesture.phase in ("hover", "leave"):
                    return None
            self._report(error="")
            name, self._acting = f"on_{action}", True
            return next(getattr(a, name) for a in self._actors if hasattr(a, name))(arg, value)
        except Exception as error:
            self._report(error=explained(error))
            return None
        finally:
            self._acting = False

    def _changed(self, old: Fit, new: Fit) -> None:
        # A panel marks itself busy when it sends an action, and has a redraw follow it.
        self._report(not self._acting, busy=True, error="", stopped=self._stopped is new)
        if not self._acting:
            self.redraw()

    def _failed(self, error: Exception) -> None:
        fit = self._session.fit
        with self._updating():
            if not self.worker.draw.closed:  # the controls must show what failed, to undo it
                values = fit.values if fit.decided else fit.fixed
                self.frame.rail.show(rail(fit, values, self.controls))
                for panel in self.frame.panels:
                    panel.seen = panel.received
                self._reveal()
        self._report(error=explained(error), doing="", busy=False)

    @contextmanager
    def _updating(self) -> Iterator[None]:
        """The first picture goes the usual way, since a new view waits only for updates sent so."""
        with self._painting, nullcontext() if self._place else self.frame.status.relay.together():
            yield

    def _report(self, at_once: bool = True, **changes: Any) -> None:
        with self._updating():
            status = replace(self._status, **changes)
            if status != self._status and not self.worker.draw.closed:
                self._status = status
                if at_once:
                    self.frame.status.show(status_line(status))

    def _draw(self) -> None:
        fit, start = self._session.fit, time.perf_counter()

        def wanted() -> bool:
            overtaken = self._session.fit is not fit and time.perf_counter() - start > INSTANT
            return not (overtaken or self.worker.draw.closed)

        def progress(share: float | None) -> None:
            if time.perf_counter() - start > CALM or share is None:
                self._report(doing="fitting", share=share, stoppable=False)

        last = self._painted
        if fit is not last and not fit.study.is_large and self._cost > CALM:
            progress(None)
        with watching(Watcher(wanted, progress)):
            self._paint(fit, wanted)
        if not self._status.stoppable:
            self._report(doing="")
        self.worker.refine.request()

    def _paint(self, fit: Fit, wanted: Callable[[], bool] = lambda: True) -> None:
        frame, start = self.frame, time.perf_counter()
        seen = {panel: panel.received for panel in frame.panels}
        if self._session.fit is not fit:  # those stamps may be of actions that this fit predates
            raise Cancelled
        shown = fit.preview if self._needs_preview(fit) else fit
        picture, top = self._stage.draw(shown), header(shown, *self._session.pins[-1:])
        if not self._is_computed(shown):
            cost = time.perf_counter() - start
            self._quick = cost < 2 * INSTANT
            if shown is fit:
                self._cost = cost
        curve = self._curve_plot(fit, shown)
        controls = rail(fit, shown.values | dict(fit.given), self.controls)
        details = self._details.draw(fit, shown)
        with self._updating():
            if not wanted():
                raise Cancelled
            self._painted = shown
            self.page = Page(title(fit), "", top, controls, picture.plot, curve, picture.side)
            self._stage.shown(picture)
            frame.main.show(picture.plot, seen[frame.main.panel])
            frame.header.show(join(top, self._snapshot.hider), seen[frame.header])
            frame.rail.show(controls, seen[frame.rail])
            if curve is not None:
                frame.curve.show(curve, seen[frame.curve.panel])
            frame.side.show(picture.side, seen[frame.side])
            frame.drawers.show(details, seen[frame.drawers])
            frame.status.show(status_line(self._status), seen[frame.status])
            self._reveal()

    def _is_computed(self, fit: Fit) -> bool:
        return any(known and known.memo is fit.memo for known in (self._exact, self._painted))

    def _needs_preview(self, fit: Fit) -> bool:
        if not fit.study.is_large or self._is_computed(fit):
            return False
        same_study = self._exact is not None and self._exact.study is fit.study
        return not (same_study and fit.decided and self._cost < INSTANT)

    def _curve_plot(self, fit: Fit, shown: Fit) -> Plot | None:
        if (name := self._stage.swept) is None:
            return None
        ready = fit.ready_curve(name)
        old = self._curve if self._curve and self._curve.name == name else None
        self._curve = ready or old or shown.ready_curve(name)
        plot = self._stage.draw_curve(shown, name, self._curve)
        return replace(plot, stale=ready is None)

    def _refine(self) -> None:
        fit, name, lane = self._session.fit, self._stage.swept, self.worker.refine
        if self._stopped is fit:
            return self._report(doing="", stoppable=False, busy=False)

        def current() -> bool:
            return self._session.fit is fit

        def same_curve() -> bool:
            now = self._session.fit
            unmoved = now.study is fit.study and name is not None and self._stage.swept == name
            return unmoved and now.curve_key(str(name)) == fit.curve_key(str(name))

        def exact() -> None:
            start = time.perf_counter()
            self._stage.draw(fit), header(fit)
            self._cost, self._exact = time.perf_counter() - start, fit

        if not fit.decided:
            self._step("choosing", lambda: fit.values, lambda: current() or same_curve())
        if name is not None and self._quick and fit.ready_curve(name) is not None:
            lane.pause(BREATH)
            self._look_ahead(fit, name)
        if self._needs_preview(fit):
            lane.pause(CALM)
            self._step("fitting all rows", exact, current)
        if name is not None and fit.ready_curve(name) is None:
            self._step("curve", lambda: fit.curve(name=name), same_curve)
        if (slow := self._details.pending(fit)) is not None:
            self._step("computing", slow, current)
        self._report(doing="", stoppable=False)
        lane.pause(CALM)
        with watching(Watcher(lambda: current() and not lane.closed)):
            self._stage.prepare(fit)
            if self._details.update_notes(fit):
                return self.redraw()
        if current() and not (lane.requested or self.worker.draw.requested):
            self._snapshot.refresh(self.saved)
            with self._session.lock:
                self._report(busy=not current())

    def _look_ahead(self, fit: Fit, name: str) -> None:
        """Fit the values next to the slider's, so that the next step finds its model ready."""

        def wanted() -> bool:
            now = self._session.fit
            arrived = now.study is fit.study and same(now.fixed[name], neighbour.fixed[name])
            return (now is fit or arrived) and not self.worker.refine.closed

        for neighbour in fit.neighbours(name):
            # A failure will be reported if the user does go there.
            with watching(Watcher(wanted)), suppress(Exception):
                checkpoint()
                shown = neighbour.preview if self._needs_preview(neighbour) else neighbour
                if shown.study.keeps_fits:
                    fit.algorithm.check(shown.study.problem, shown.values)
                    self._stage.draw(shown), header(shown)

    def _step(self, doing: str, work: Callable[[], Any], needed: Callable[[], bool]) -> None:
        """Do one piece of background work, then have it drawn. That draw starts the next."""
        start = streamed = time.perf_counter()

        def wanted() -> bool:
            stopped = self._stopped is self._session.fit or self.worker.refine.closed
            return needed() and not stopped

        def progress(share: float | None) -> None:
            if share is None or time.perf_counter() - start > CALM:
                self._report(doing=doing, share=share and round(share, 2), stoppable=True)

        def partial(curve: Curve) -> None:
            nonlocal streamed
            if time.perf_counter() - streamed > CALM:
                streamed, self._curve = time.perf_counter(), curve
                self.redraw()

        self._report(busy=True)
        if self._session.fit.study.is_large:
            progress(None)
        with watching(Watcher(wanted, progress, partial)):
            work()
        self.redraw()
        raise Cancelled
