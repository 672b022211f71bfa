"""The Rows drawer: the selection or the whole table, sorted and a page at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlwidgets.analysis.browsing import paging
from mlwidgets.analysis.browsing.described import shows_folds
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import counted
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views.drawers import table
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import box, button

DRAWER = "rows"


def sorting_jobs(state: State) -> Iterator[Job]:
    """Yield the job that sorts a large table by a prediction, which is too slow to wait for."""
    fit, by, descending = state.fit, state.paging.by, state.paging.descending
    if state.look.drawer == DRAWER and fit.study.is_large and paging.needs_model(fit, by):
        key = "order", fit.key, by, descending
        yield Job("order", key, lambda: paging.row_order(fit, by, descending), "sorting", True)


def rows_drawer(state: State, fit: Fit) -> Html:
    chosen, selection = state.paging, state.selection.rows(fit)
    if job := next(sorting_jobs(state), None):
        order = state.result("order", job.key)
    else:
        order = paging.row_order(fit, chosen.by, chosen.descending)
    rows = paging.row_order(fit, None, False) if order is None else order
    is_narrowed = len(selection) > 0 or bool(state.selection.cell)
    rows = rows[np.isin(rows, selection)] if is_narrowed else rows
    clear = is_narrowed and button("Clear selection", "clear_selection", kind="link")
    if not len(rows):
        return tag("div.bar.paging", tag("span.hint", "That cell holds no rows."), clear)
    start = chosen.first_row(state.selection, len(rows))
    width = len(paging.other_columns(fit.study))
    column = chosen.first_column if chosen.first_column < width else 0
    shown = rows[start : start + paging.PAGE_ROWS]
    frame = paging.page_of(fit, shown, column)

    words = counted(len(rows), "row") + " selected" * is_narrowed + "."
    words += " Each is predicted by a model that had not seen it." * shows_folds(fit)
    words += " Sorting…" * (order is None)
    bar = tag(
        "div.bar.paging",
        pager("row", start, paging.PAGE_ROWS, len(rows)),
        pager("column", column, paging.PAGE_COLUMNS, width),
        tag("span.hint", words),
        clear,
    )

    def head(name: Any) -> tuple[Html, dict[str, Any]]:
        way = str(name) == chosen.by and ("descending" if chosen.descending else "ascending")
        return button(str(name), "sort", str(name), "sort", title="Sort"), {"aria_sort": way}

    labels = [
        button(str(label), "probe_row", row, "link", title="Explain this row")
        for label, row in zip(frame.index, shown.tolist(), strict=True)
    ]
    return join(bar, table(frame, head, labels if fit.study.task.supervised else ()))


def pager(what: str, start: int, size: int, count: int) -> Html:
    if count <= size:
        return Html()

    def step(sign: str, words: str, to: int, possible: bool) -> Html:
        label = f"{words} {what}s"
        more = {"aria_label": label, "title": label, "disabled": not possible}
        return button(sign, "turn", [what, to], "button", **more)

    return tag(
        "div.pager",
        step("‹", "Previous", -1, start > 0),
        step("›", "Next", 1, start + size < count),
        f"{what}s",
        box(f"First {what} shown", "go_to", what, start + 1),
        f"to {min(start + size, count):,}",
    )
