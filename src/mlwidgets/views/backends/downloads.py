"""An explorer as files."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from mlwidgets.analysis.export.folder import export_zip
from mlwidgets.analysis.export.predictions import result_frame
from mlwidgets.analysis.export.spreadsheet import safe_csv
from mlwidgets.analysis.formula.writing import query, workbook
from mlwidgets.analysis.saving.record import record_of, written
from mlwidgets.views.backends import static
from mlwidgets.views.page import finished_page
from mlwidgets.views.report.document import report
from mlwidgets.views.state import State


def table_csv(frame: pd.DataFrame) -> str:
    """Write a CSV whose first mark tells a spreadsheet that it is UTF-8."""
    return "\ufeff" + safe_csv(frame)


def predictions_csv(state: State, rows: Any = None) -> str:
    return table_csv(result_frame(state.fit, rows, state.reasons))


def _picture(state: State) -> str:
    return static.picture(finished_page(state))


def _query(state: State) -> str:
    """Write the query for a table that is named as the user's file or variable is."""
    path, name = state.fit.study.findings.table.path, state.source.table
    name = path.name.partition(".")[0] if path else name if name.isidentifier() else ""
    return query(state.fit, name or "your_table", state.look.dialect)


#: By suffix: a name, and the content.
DOWNLOADS: dict[str, tuple[str, Callable[[State], str | bytes]]] = {
    "png": ("picture", _picture),
    "svg": ("picture", _picture),
    "csv": ("predictions", predictions_csv),
    "json": ("tuning", lambda state: written(record_of(state.fit, state.tuning))),
    "zip": ("model", lambda state: export_zip(state.fit)),
    "xlsx": ("model", lambda state: workbook(state.fit)),
    "sql": ("model", _query),
    "html": ("report", report),
}
