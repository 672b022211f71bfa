"""A run of k-means that is stepped through by hand, from Python or from the page."""

from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.clustering.run import Run
from mlwidgets.views.clustering.picture import current_run
from mlwidgets.views.state import State
from mlwidgets.widgets.actions.clustering import on_step, restarted
from mlwidgets.widgets.shell.shell import Shell


class Steps:
    """One start of k-means on an explorer's training rows, in half-steps: assign, then update.

    It leaves the explorer's model alone until `adopt`. A change of the explorer's settings takes it
    back to the start. Each method returns the run, so calls can be chained.
    """

    def __init__(self, explorer: Shell[State]) -> None:
        self._explorer = explorer

    def restart(self, init: Any = None, *, random_state: int | None = None) -> "Steps":
        """Begin again from ``init``, as the explorer takes it. The defaults are the explorer's."""
        self._explorer._change(lambda state: restarted(state, init, random_state))
        return self

    def forward(self) -> "Steps":
        """Take the next half-step, unless the run has stopped."""
        return self._step("forward")

    def back(self) -> "Steps":
        """Undo a half-step."""
        return self._step("back")

    def reset(self) -> "Steps":
        """Return to the starting centres."""
        return self._step("reset")

    def finish(self) -> "Steps":
        """Step until the run stops."""
        return self._step("finish")

    def play(self) -> "Steps":
        """Step in the background, slowly enough to watch. A finished run plays from its start."""
        return self._step("play")

    def pause(self) -> "Steps":
        """Stop playing."""
        return self._step("pause")

    def adopt(self) -> "Steps":
        """Refit the explorer's model from this run's start, so that it ends where the run ends."""
        return self._step("adopt")

    @property
    def phase(self) -> str:
        """The last half-step: ``"start"``, ``"assign"`` or ``"update"``."""
        return self._run.step.phase

    @property
    def centers(self) -> pd.DataFrame:
        """The centres' numeric features, in original units."""
        run = self._run
        columns = pd.Index(run.fit.study.numbers, tupleize_cols=False)
        frame = pd.DataFrame(run.decoded(run.step.centres), columns=columns)
        return frame.rename_axis("cluster")

    @property
    def labels(self) -> pd.Series:
        """The cluster of each training row, on the user's index; -1 at the start."""
        run = self._run
        index = run.fit.study.table.data.index[run.data.fit_rows]
        labels = -1 if run.step.labels is None else run.step.labels.astype(int)
        return pd.Series(labels, index=index, name="cluster")

    @property
    def inertia(self) -> float:
        """As the explorer's ``scores`` measure it; NaN at the start."""
        return self._run.step.inertia

    @property
    def stop_reason(self) -> str | None:
        """``"no row moved"``, ``"centres within tol"``, ``"max_iter"``, or None before the end."""
        return self._run.step.stop

    @property
    def history(self) -> pd.DataFrame:
        """Each half-step so far: ``round``, ``phase``, ``inertia``, rows ``moved``, ``emptied``."""
        rows = [(s.iteration, s.phase, s.inertia, s.moved, s.emptied) for s in self._run.taken]
        return pd.DataFrame(rows, columns=["round", "phase", "inertia", "moved", "emptied"])

    def __repr__(self) -> str:
        step = self._run.step
        if np.isnan(step.inertia):
            return "<k-means at its start>"
        ending = f", stopped: {step.stop}" if step.stop else ""
        return f"<k-means round {step.iteration}, {step.phase}, inertia {step.inertia:.6g}{ending}>"

    @property
    def _run(self) -> Run:
        return current_run(self._explorer._state)

    def _step(self, how: str) -> "Steps":
        self._explorer._change(lambda state: on_step(state, how))
        return self
