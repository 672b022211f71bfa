"""Whether the picture is current, how far the work has come, and what went wrong."""

from mlwidgets.analysis.tuning import UndoStack
from mlwidgets.runtime.scheduler import Status
from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import button


def status_line(status: Status, undo_stack: UndoStack | None = None) -> Html:
    words = tag("span.settled", "not updated" if status.failed else "up to date")
    if status.behind:
        words = tag("span.settled", "updating…")
    if status.stopped:
        words = join("stopped", button("Resume", "resume"))
    elif status.doing:
        share = None if status.share is None else f"{status.share:.2f}"
        bar = tag("progress", value=share, aria_label=status.doing)
        words = join(status.doing, bar, status.stoppable and button("Stop", "stop"))
    steps = undo_stack and undo_and_redo(undo_stack.past, undo_stack.future)
    state = tag("div.state", words, data_busy=flag(status.busy), role="status")
    return join(
        status.error and tag("div.error", status.error, role="alert"),
        tag("div.status-row", state, steps) if steps else state,
    )


def undo_and_redo(can_undo: object, can_redo: object) -> Html:
    return tag(
        "div.undoing",
        button("Undo", "undo", kind="link", title="Ctrl+Z", disabled=not can_undo),
        button("Redo", "redo", kind="link", title="Ctrl+Shift+Z", disabled=not can_redo),
    )
