"""A run of k-means that is stepped through by hand, from Python or from the page."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.clustering.run import Walk
from mlwidgets.analysis.options import SEED
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.worker import Lane

BEAT = 0.6  #: Seconds between half-steps while playing.


class Steps:
    """One start of k-means on an explorer's training rows, in half-steps: assign, then update.

    It leaves the explorer's model alone until `adopt`. A change of the explorer's settings takes it
    back to the start. Each method returns the run, so calls can be chained.
    """

    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        self._session, self._changed = session, changed
        self._lock = threading.RLock()
        self._last: Walk | None = None
        self._playing = False
        self._player = Lane(self._play, self._failed)
        self._error: Exception | None = None

    def restart(self, init: Any = None, *, random_state: int | None = None) -> "Steps":
        """Begin again from ``init``, as the explorer takes it. The defaults are the explorer's."""
        fit = self._session.fit
        seed = fit.study.problem.random_state if random_state is None else SEED.check(random_state)
        return self._go(Walk.begun(fit, fit.values["init"] if init is None else init, seed))

    def forward(self) -> "Steps":
        """Take the next half-step, unless the run has stopped."""
        with self._lock:
            return self._go(self._walk.forward())

    def back(self) -> "Steps":
        """Undo a half-step."""
        with self._lock:
            return self._go(self._walk.at(self._walk.position - 1))

    def reset(self) -> "Steps":
        """Return to the starting centres."""
        with self._lock:
            return self._go(self._walk.at(0))

    def finish(self) -> "Steps":
        """Step until the run stops."""
        walk = self.pause()._walk
        while not walk.step.stop:
            walk = walk.forward()
        return self._go(walk)

    def play(self) -> "Steps":
        """Step in the background, slowly enough to watch. A finished run plays from its start."""
        with self._lock:
            self._go(self._walk.at(0) if self.stop_reason else self._walk, playing=True)
            self._player.request()
        return self

    def pause(self) -> "Steps":
        """Stop playing."""
        with self._lock:
            return self._go(self._walk)

    def adopt(self) -> "Steps":
        """Refit the explorer's model from this run's start, so that it ends where the run ends."""
        walk = self._walk
        if (changes := walk.as_settings()) is None:
            raise ValueError(
                "init cannot hold this start, as its centres differ in their categories. "
                "Leave the categories out of features, or start from centres given as numbers."
            )
        self._session.change(changes, wait=True)
        walk_again = self._walk
        for _ in range(walk.position - walk_again.position):
            walk_again = walk_again.forward()
        return self._go(walk_again)

    @property
    def phase(self) -> str:
        """The last half-step: ``"start"``, ``"assign"`` or ``"update"``."""
        return self._walk.step.phase

    @property
    def centers(self) -> pd.DataFrame:
        """The centres' numeric features, in original units."""
        walk = self._walk
        columns = pd.Index(walk.fit.study.numbers, tupleize_cols=False)
        frame = pd.DataFrame(walk.decoded(walk.step.centres), columns=columns)
        return frame.rename_axis("cluster")

    @property
    def labels(self) -> pd.Series:
        """The cluster of each training row, on the user's index; -1 at the start."""
        walk = self._walk
        index = walk.fit.study.table.data.index[walk.data.fit_rows]
        labels = -1 if walk.step.labels is None else walk.step.labels.astype(int)
        return pd.Series(labels, index=index, name="cluster")

    @property
    def inertia(self) -> float:
        """As the explorer's ``scores`` measure it; NaN at the start."""
        return self._walk.step.inertia

    @property
    def stop_reason(self) -> str | None:
        """``"no row moved"``, ``"centres within tol"``, ``"max_iter"``, or None before the end."""
        return self._walk.step.stop

    @property
    def history(self) -> pd.DataFrame:
        """Each half-step so far: ``round``, ``phase``, ``inertia``, rows ``moved``, ``emptied``."""
        rows = [(s.iteration, s.phase, s.inertia, s.moved, s.emptied) for s in self._walk.taken]
        return pd.DataFrame(rows, columns=["round", "phase", "inertia", "moved", "emptied"])

    def __repr__(self) -> str:
        step = self._walk.step
        if np.isnan(step.inertia):
            return "<k-means at its start>"
        ending = f", stopped: {step.stop}" if step.stop else ""
        return f"<k-means round {step.iteration}, {step.phase}, inertia {step.inertia:.6g}{ending}>"

    @property
    def _walk(self) -> Walk:
        with self._lock:
            fit, last = self._session.fit, self._last
            if error := self._error:
                self._error = None
                raise error
            if last is None:
                last = Walk.begun(fit, fit.values["init"], fit.study.problem.random_state)
            elif last.fit.memo is not fit.memo:
                last = last.under(fit)
            self._last = last
            return last

    def _go(self, walk: Walk, playing: bool = False) -> "Steps":
        with self._lock:
            self._last, self._playing = walk, playing and not walk.step.stop
        self._changed()
        return self

    def _play(self) -> None:
        while self._playing:
            self._player.pause(BEAT)
            with self._lock:
                if self._playing:
                    self._go(self._walk.forward(), playing=True)

    def _failed(self, error: Exception) -> None:
        """Whoever next reads the run hears of it."""
        self._error, self._playing = error, False
        self._changed()

    def _close(self) -> None:
        self._player.stop()
        self._player.join()
