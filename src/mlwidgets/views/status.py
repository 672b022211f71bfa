"""Whether the picture is current, how far the work has come, and what went wrong."""

from dataclasses import dataclass

from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import button


@dataclass(frozen=True)
class Status:
    busy: bool = False
    doing: str = ""  #: Said only of work that takes long enough to notice.
    share: float | None = None
    stoppable: bool = False
    stopped: bool = False
    error: str = ""


def status_line(status: Status) -> Html:
    words = join("not updated" if status.error else "up to date")
    if status.stopped:
        words = join("stopped", button("Resume", "resume"))
    elif status.doing:
        share = None if status.share is None else f"{status.share:.2f}"
        bar = tag("progress", value=share, aria_label=status.doing)
        words = join(status.doing, bar, status.stoppable and button("Stop", "stop"))
    return join(
        status.error and tag("div.error", status.error, role="alert"),
        tag("div.state", words, data_busy=flag(status.busy), role="status"),
    )


def explained(error: Exception) -> str:
    plain = isinstance(error, ValueError | TypeError | ConnectionError)
    return str(error) if plain else f"{type(error).__name__}: {error}"
