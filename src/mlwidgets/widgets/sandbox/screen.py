"""The sandbox on screen: its bar, over the explorer or a plain page in the same place."""

from typing import Any

import numpy as np

from mlwidgets.analysis.sandbox.refit import still_eased
from mlwidgets.analysis.tuning import UndoStack
from mlwidgets.models.catalogue import NAMES, algorithm_for
from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.sandbox import canvas, toolbar
from mlwidgets.views.status import undo_and_redo
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.widgets.sandbox.actions import OWN
from mlwidgets.widgets.sandbox.state import SandboxState, task_for
from mlwidgets.widgets.shell.panes import Chart, Pane
from mlwidgets.widgets.shell.screen import Screen

NO_PLANE = "To draw, put two of the numbered columns on the picture's axes."


class SandboxScreen(Screen):
    """The page and the explorer lie one over the other, and the one not in use is only hidden.

    A stroke that began on either therefore keeps the pointer when the other takes its place.
    """

    def __init__(self, shell: Any) -> None:
        self.bar, self.words, self.main = Pane("sandbar"), Pane("page-words"), Chart("page-chart")
        page = Pane("page", "page", [self.words, self.main])
        super().__init__(shell, Pane("easel", "easel", [self.bar, page]))

    def put(self) -> None:
        state: SandboxState = self.state
        algorithm, screen = state.algorithm, state.explorer and state.explorer._screen
        if state.hint or not self.words.html:
            sketch = state.sketch if state.hint else state.history.cleared().sketch
            self.words.html = canvas.page_words(algorithm.title, sketch, state.hint)
            self.main.show(canvas.page_plot(sketch, state.page_plane, algorithm.task.has_classes))
        if screen:
            with screen.updating():
                screen.main.ink.html = _ink(state)
        front = "mlw-fitted" if screen and not state.hint else "mlw-unfitted"
        self.root.html = f"{front} mlw-for-{algorithm.task}"
        self.put_inner(state.explorer if screen else None)

    def saved(self) -> Still:
        """Return the explorer's still, unless it is of points that have gone."""
        if hint := self.shell._state.hint:
            words = f"The sandbox has no model. {hint}"
            return Still(tag("p", words), words)
        return super().saved()

    def put_status(self) -> None:
        if self.state is not None:
            status = self.shell._scheduler.status
            bar = _bar(self.state, status.error, self.state.followed != self.state.wanted)
            self.bar.html = join(bar, self.shell._snapshot.hider)


def _bar(state: SandboxState, error: str, busy: bool) -> Html:
    sketch, task, inner = state.sketch, state.algorithm.task, state.inner
    models: dict[str, dict[str, str]] = {
        each: {
            n: algorithm.title
            for n in names
            if task_for(n, sketch.formula) == each
            and not (algorithm := algorithm_for(n, each)).for_counts
        }
        for each, names in NAMES.items()
    }
    if state.own:
        models["your estimator"] = {OWN: state.own[1].title}
    eased = still_eased(inner.refit, inner.fit) if inner and inner.refit else {}
    caution = NO_PLANE if state.tool is not None and not state.plane else toolbar.eased_words(eased)
    chosen = state.chosen if isinstance(state.chosen, str) else OWN
    stack = inner.undo_stack if inner else UndoStack()
    can_undo, can_redo = state.history.earlier or stack.past, state.history.later or stack.future
    top = tag(
        "div.bar-top",
        toolbar.choosers(sketch.formula, models, chosen),
        toolbar.advice(task, state.tool, caution, error),
        toolbar.tools(sketch, task, state.tool, undo_and_redo(can_undo, can_redo)),
        data_busy=busy and "true",
    )
    return join(top, toolbar.dials(sketch.formula))


def _ink(state: SandboxState) -> Html:
    """Draw the points that a slow model has yet to show."""
    sketch, scene, plane = state.sketch, state.scene, state.plane
    refit = state.inner and state.inner.refit
    if not (scene and plane and refit and sketch.is_drawn_on(refit.sketch)):
        return Html()
    wet = sketch.without(sketch.ids < refit.sketch.issued)
    styles = wet.labels if isinstance(state.tool, int) else np.full(len(wet), -1)
    return canvas.wet_ink(wet.places(plane), styles, scene)
