"""An explorer's state, brought in line with a sandbox's."""

from dataclasses import replace

from mlwidgets.analysis.sandbox.refit import first_fit, next_fit
from mlwidgets.analysis.selection import Selection
from mlwidgets.analysis.tuning import UndoStack
from mlwidgets.models.catalogue import NAMES, algorithm_for
from mlwidgets.views.state import State
from mlwidgets.widgets.sandbox.state import SandboxState, task_for


def following(sandbox: SandboxState, inner: State | None) -> State:
    """Bring an explorer's state in line. Raises ``ValueError`` if the points will not do."""
    sketch, (last, _, locked, _) = sandbox.sketch, sandbox.followed
    relocked = locked != sandbox.locked
    reframed = inner is None or sandbox.hint or relocked or last.origin is not sketch.origin
    if inner is None or inner.refit is None:
        refit = first_fit(sketch, sandbox.algorithm, sandbox.columns)
        inner = State(fit=refit.fit, refit=refit)
    elif inner.refit.sketch is not sketch:
        refit = next_fit(inner.refit, inner.fit, sketch)
        inner = inner.fitting(refit.fit)
        inner = replace(inner, refit=refit, selection=Selection(), undo_stack=UndoStack())
    return framed(sandbox, inner) if reframed else inner


def framed(sandbox: SandboxState, inner: State) -> State:
    """Give an explorer the page's columns and, if they are locked, its axes."""
    plane, locked = sandbox.page_plane, sandbox.locked_plane
    names = plane.names[: 1 if inner.fit.study.task.has_amounts else 2]
    axes = names if locked or not inner.look.axes else inner.look.axes
    return inner.looking(
        axes=axes, zoom=locked and (names, plane.window), tool=sandbox.tool is not None
    )


def with_tool(sandbox: SandboxState, inner: State) -> State:
    """Give the pointer to the tool. A projection cannot be drawn on, so two columns replace it."""
    if sandbox.tool is not None and sandbox.plane is None:
        return framed(sandbox, inner.looking(axes=()))
    return inner.looking(tool=sandbox.tool is not None)


def switched(sandbox: SandboxState, inner: State) -> SandboxState:
    """Return the sandbox, once its explorer has been given another model."""
    algorithm, formula = inner.fit.algorithm, sandbox.sketch.formula
    names = (
        n for n in NAMES[algorithm.task] if algorithm_for(n, task_for(n, formula)) is algorithm
    )
    state = sandbox.changed({"model": next(names, algorithm)})
    return replace(state, followed=(sandbox.followed[0], algorithm, *sandbox.followed[2:]))
