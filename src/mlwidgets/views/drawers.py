"""The details under an explorer: tabs, notes, tables and code."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.notes import Note
from mlwidgets.views.toolkit.html import Html, flag, join, table_row, tag
from mlwidgets.views.toolkit.inputs import button, checkbox, menu, upload
from mlwidgets.views.toolkit.text import cell, shortened

Head = Callable[[Any], tuple[Any, dict[str, Any]]]  #: A column's heading, and its attributes.
DIALECTS = {
    "duckdb": "DuckDB",
    "sqlite": "SQLite",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "tsql": "SQL Server",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "databricks": "Databricks",
}
WAITING = "Working…"  #: On a button, until its file comes.


def tabs(
    titles: Mapping[str, str], chosen: str | None, notes: Sequence[Note], selected: int
) -> Html:
    warned = any(note.warning for note in notes)
    counts = {
        "notes": notes and tag(f"span.count.{'alert' * warned}", len(notes)),
        "rows": selected > 0 and tag("span.count", f"{selected:,} selected"),
    }
    return tag(
        "div.tabs",
        (
            button(
                [title, counts.get(name)], "drawer", name, "tab", aria_expanded=flag(name == chosen)
            )
            for name, title in titles.items()
        ),
    )


def notes_drawer(notes: Sequence[Note]) -> Html:
    items = [
        tag(
            f"li.note.{'alert' * note.warning}",
            tag("span", note.text),
            (button(fix.label, "fix", fix.key) for fix in note.answers),
        )
        for note in notes
    ]
    return tag("ul.notes", items) if items else tag("p.hint", "Nothing to report.")


def table(
    frame: pd.DataFrame, heading: Head = lambda name: (str(name), {}), labels: Sequence[Html] = ()
) -> Html:
    """Draw a frame as a table. ``labels`` stand in for its index."""
    sides = ["right" * (dtype.kind in "iuf") for dtype in frame.dtypes]
    heads = zip(map(heading, frame.columns), sides, strict=True)
    titles = (tag(f"th.{side}", words, scope="col", **more) for (words, more), side in heads)
    head = tag("tr", tag("th", frame.index.name or "row", scope="col"), titles)
    body = []
    for place, (index, *values) in enumerate(frame.itertuples(name=None)):
        texts = (shortened(cell(value), 60) for value in values)
        cells = (tag(f"td.{side}", text) for text, side in zip(texts, sides, strict=True))
        body.append(table_row(labels[place] if labels else str(index), cells))
    return tag("table.table", tag("thead", head), tag("tbody", body))


def code_drawer(script: str, call: str) -> Html:
    def block(caption: str, what: str, text: str) -> Html:
        copy = button(f"Copy {what}", "copy", what, data_reply=True)
        return join(tag("div.bar", tag("span.hint", caption), copy), tag("pre.code", text))

    return join(
        block("This call opens the explorer as it is now.", "call", call),
        block("This script builds the same model with plain scikit-learn.", "code", script),
    )


def save_drawer(reasons: bool | None, dialect: str | None) -> Html:
    """Draw the buttons. None stands for a model with no reasons, or with no formula."""
    files = {
        "zip": "Model with predict.py (ZIP)",
        "png": "Picture (PNG)",
        "svg": "Picture (SVG)",
        "html": "Report (HTML)",
        "json": "Tuning (JSON)",
    }
    buttons = (button(label, "save", kind, data_reply=WAITING) for kind, label in files.items())
    tip = "Go back to the model, settings, edits and pins in a saved file"
    opener = upload("Restore a tuning…", "open_tuning", tip)
    tip = "Download predictions for a file of new rows"
    predictions = (
        button("Table with predictions (CSV)", "save", "csv", data_reply=WAITING),
        upload("Score a file…", "score_file", tip, data_reply=WAITING),
        reasons is not None
        and checkbox("with each row's top three reasons", "reasons", None, reasons),
    )
    formulas = dialect and (
        button("Workbook that predicts (Excel)", "save", "xlsx", data_reply=WAITING),
        button("Query that predicts (SQL)", "save", "sql", data_reply=WAITING),
        menu("SQL dialect", "dialect", None, DIALECTS, dialect),
    )
    rows = predictions, formulas, (buttons, opener)
    return join(tag("div.actions.saves", row) for row in rows if row)


def tooltip(title: str, cells: Mapping[str, Any], x: float, y: float) -> Html:
    """Draw a card beside the point at fractions ``x``, ``y`` of the plot."""
    lines = (
        tag("tr", tag("th", shortened(name, 28)), tag("td", shortened(cell(value), 32)))
        for name, value in cells.items()
    )
    x, y = np.round([100 * x, 100 * y], 1)
    place = f"right:{100 - x:.1f}%;" if x > 50 else f"left:{x:.1f}%;"
    place += f"top:{100 - y:.1f}%" if y > 50 else f"bottom:{y:.1f}%"
    card = tag("div.tip", tag("b", title), tag("table", lines), role="tooltip", style=place)
    return join(tag("div.halo", style=f"left:{x:.1f}%;bottom:{y:.1f}%"), card)
