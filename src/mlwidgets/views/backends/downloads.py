"""An explorer as files."""

from collections.abc import Callable

from mlwidgets.analysis.export.predictions import result_frame
from mlwidgets.analysis.export.spreadsheet import safe_csv
from mlwidgets.analysis.saving.record import record_of, written
from mlwidgets.views.backends import static
from mlwidgets.views.page import finished_page
from mlwidgets.views.report.document import report
from mlwidgets.views.state import State


def _picture(state: State) -> str:
    return static.picture(finished_page(state))


#: By suffix: a name, and the content. The CSV's first mark tells a spreadsheet that it is UTF-8.
DOWNLOADS: dict[str, tuple[str, Callable[[State], str]]] = {
    "png": ("picture", _picture),
    "svg": ("picture", _picture),
    "csv": ("predictions", lambda state: "\ufeff" + safe_csv(result_frame(state.fit))),
    "json": ("tuning", lambda state: written(record_of(state.fit, state.pins))),
    "html": ("report", report),
}
