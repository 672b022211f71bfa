"""Predictions as a download: for the table, or for a file of new rows."""

import re
from typing import Any

import pandas as pd

from mlwidgets.analysis.auto.search import finished
from mlwidgets.analysis.monitoring.check import check_file
from mlwidgets.analysis.reasons.explanation import is_quick
from mlwidgets.data.conforming import open_rows
from mlwidgets.data.files.reader import load_bytes
from mlwidgets.views.backends.downloads import predictions_csv
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import uploaded
from mlwidgets.widgets.shell.actions import Reply, action

MOST_DOWNLOADED_CELLS = 2_000_000
MOST_ESTIMATED_ROWS = 20_000  #: Past this, estimating reasons would hold up the page for minutes.
#: The parts of a reader's error that quote a library, or advise a keyword or a DataFrame.
_FOR_PYTHON = re.compile(r"(?<=its name says) \(.*\)|(, or pass|\. Pass|\. Read a) .*(?=\.$)")


@action
def on_reasons(state: State, _: Any, wanted: bool) -> State:
    return state.looking(reasons=wanted)


@action
def on_score_file(state: State, _: Any, sent: dict[str, Any]) -> Reply:
    finished(state.fit)
    name, content = uploaded(sent, _in_python(state, ", rows=path"))
    try:
        file = load_bytes(name, content, keeps_text=True)
    except ValueError as error:
        raise ValueError(_FOR_PYTHON.sub("", str(error))) from None
    check_download(state, file.frame, ", rows=path")
    source = open_rows(file)
    if state.fit.study.task.forecasts:
        return Reply(predictions_csv(state, source), f"{file.path.stem}-forecast.csv")
    scored, check = predictions_csv(state, source), check_file(state.fit, source, name)
    return Reply(scored, f"{file.path.stem}-predictions.csv", {"scored_file": check})


def check_download(state: State, table: pd.DataFrame, rows: str = "") -> None:
    call = _in_python(state, rows)
    if table.size > MOST_DOWNLOADED_CELLS:
        raise ValueError(
            f"The table has {table.size:,} cells, and a download is limited to "
            f"{MOST_DOWNLOADED_CELLS:,}. {call}"
        )
    if state.reasons and len(table) > MOST_ESTIMATED_ROWS and not is_quick(state.fit):
        raise ValueError(f"This model's reasons for {len(table):,} rows take a while. {call}")


def _in_python(state: State, rows: str) -> str:
    reasons = ", reasons=True" * state.reasons
    return f'Call .to_csv("predictions.csv"{rows}{reasons}) on the explorer.'
