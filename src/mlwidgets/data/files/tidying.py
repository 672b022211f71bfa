"""Strip what is not data from a table that was read from a file."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import Code, literal
from mlwidgets.data.files.layout import FIGURE
from mlwidgets.data.files.plan import ReadPlan, UnreadableError
from mlwidgets.data.files.totals import find_totals, shared_words
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing import spelling
from mlwidgets.data.parsing.cleaning import as_text, to_date
from mlwidgets.data.parsing.dtypes import is_text
from mlwidgets.data.parsing.steps import Reading, Step, list_lines

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean|合计|总计):?", re.I)
_REMARK = re.compile(r"[#*©`]|\(\d+ rows|(sources?|notes?|generated|exported|end of)\b", re.I)
_MOST_FOOTER_ROWS = 10


@dataclass
class Draft:
    """A frame on its way to being a table, with the lines of a script that do the same."""

    frame: pd.DataFrame
    script: Code = field(default_factory=Code)
    notes: list[Note] = field(default_factory=list)

    def update(self, frame: pd.DataFrame, *lines: str) -> None:
        self.frame = frame
        self.script += Code(lines)

    def apply(self, method: str, *args: Any, **keywords: Any) -> None:
        step = Step(method, *args, **keywords)
        self.update(step(self.frame), f"data = {step.source('data')}")

    def drop(self, axis: str, labels: list[Any]) -> None:
        lines = list_lines(f"data = data.drop({axis}=", labels, ")")
        self.update(self.frame.drop(**{axis: labels}), *lines)

    def note_skipped(self, what: str, count: int = 1) -> None:
        verb = "was" if count == 1 else "were"
        self.notes.append(Note("file", f"The file's {what} {verb} skipped."))


def flatten(draft: Draft, records: str | None) -> None:
    """Give each field of nested JSON objects a column, such as ``address.city``."""
    data = draft.frame
    if records is not None:
        line = f"data = pd.json_normalize(data[{literal(records)}])"
        draft.update(pd.json_normalize(data[records]), line)
    elif any(isinstance(v, dict) for _, c in data.items() if c.dtype == object for v in c):
        line = 'data = pd.json_normalize(data.to_dict("records"))'
        draft.update(pd.json_normalize(data.to_dict("records")), line)


def tidy_frame(draft: Draft, plan: ReadPlan) -> None:
    """Fill merged cells, and drop what is not a row or a column of the table.

    Numbered columns keep their numbers, unless the empty ones come from doubled tabs.
    """
    rows = len(draft.frame)
    texts = [column for _, column in draft.frame.items() if is_text(column)]
    if any(column.str.isspace().any() for column in texts):
        draft.apply("replace", r"^\s+$", np.nan, regex=True)
    for position, covered in plan.merged.items():
        _fill_down(draft, draft.frame.columns[position], covered)
    _drop_stray_cells(draft)
    if empty := int(draft.frame.isna().all(axis=1).sum()):
        draft.apply("dropna", how="all")
        draft.note_skipped(counted(empty, "empty row"), empty)
    if repeats := _repeated_headers(draft.frame):
        draft.drop("index", repeats)
        draft.note_skipped(f"{counted(len(repeats), 'repeat')} of the header", len(repeats))
    if footer := _footer(draft.frame):
        last = draft.frame.iloc[-footer:]
        starts = last.apply(lambda row: str(row.dropna().iloc[0])[:40], axis=1)
        draft.apply("head", -footer)
        draft.note_skipped(f"footer, {listed(starts, 3)},")
    _drop_totals(draft, plan.settings.decimal or ".")
    frame = draft.frame
    if len(frame) < rows and not frame.index.equals(pd.RangeIndex(len(frame))):
        draft.apply("reset_index", drop=True)
    floats = frame.select_dtypes(float) if len(frame) < rows or plan.merged else pd.DataFrame()
    if whole := [name for name, v in floats.items() if ((v % 1 == 0) & (v.abs() < 2**53)).all()]:
        draft.apply("astype", dict.fromkeys(whole, "int64"))  # Their gaps are gone.
    used, tabs = np.flatnonzero(frame.count()), plan.settings.sep == "\t"
    if len(used) and (blank := _blank_columns(frame.columns.tolist(), used.tolist(), tabs)):
        draft.drop("columns", blank)
        numbers = list(range(draft.frame.shape[1]))
        if isinstance(blank[0], int) and draft.frame.columns.tolist() != numbers:
            draft.apply("set_axis", numbers, axis=1)


def _fill_down(draft: Draft, name: Hashable, rows: list[int]) -> None:
    """Copy each merged cell's value into the ``rows`` under it. Other gaps stay gaps."""
    data, column = draft.frame, f"data[{literal(name)}]"
    filled = data[name].ffill()
    if filled.count() == data[name].count() + len(rows):
        data[name] = filled
        draft.update(data, f"{column} = {column}.ffill()")
    else:
        data.loc[rows, name] = filled
        line = f"data.loc[merged, {literal(name)}] = {column}.ffill()"
        draft.update(data, *list_lines("merged = ", rows, ""), line)


def _drop_stray_cells(draft: Draft) -> None:
    """Drop nameless columns that hold one value, and stand apart to the right of the table."""
    counts = draft.frame.count()
    last = max(np.flatnonzero(counts > 1), default=len(counts))
    beyond = counts.iloc[last + 1 :]
    apart = beyond[(beyond == 1) & (beyond == 0).cummax()].index
    if names := [name for name in apart if isinstance(name, int) or name.startswith("Unnamed: ")]:
        values = [str(draft.frame[name].dropna().iloc[0])[:40] for name in names]
        draft.drop("columns", names)
        draft.note_skipped(f"{counted(len(names), 'stray cell')}, {listed(values, 3)},", len(names))


def _drop_totals(draft: Draft, decimal: str) -> None:
    data = draft.frame
    totals = find_totals(data, decimal)
    if not (count := int(totals.sum())):
        return
    if words := shared_words(data, totals):
        name, pattern = map(literal, words)
        draft.update(data[~totals], f"data = data[~data[{name}].str.contains({pattern}, na=False)]")
    else:
        draft.drop("index", data.index[totals].tolist())
    draft.note_skipped(f"{counted(count, 'row')} of totals", count)


def _blank_columns(names: list[Any], used: list[int], tabs: bool) -> list[Hashable]:
    empty = [names[position] for position in sorted(set(range(len(names))).difference(used))]
    if isinstance(names[0], int):
        return [name for name in empty if tabs or not used[0] < name < used[-1]]
    return [name for name in empty if name.startswith("Unnamed: ")]


def _repeated_headers(frame: pd.DataFrame) -> list[int]:
    named = [name for name in frame if isinstance(name, str) and not name.startswith("Unnamed: ")]
    if len(named) < 2 or any(frame[name].dtype.kind != "O" for name in named):
        return []
    same = [as_text(frame[name]).str.strip() == name for name in named]
    return frame.index[np.all(same, axis=0)].tolist()


def _footer(frame: pd.DataFrame) -> int:
    """Count the last rows that are totals or remarks."""
    if frame.shape[1] < 2 or len(frame) < 3 or frame.iloc[:, 0].dtype.kind != "O":
        return 0
    first = as_text(frame.iloc[:, 0]).str.strip()
    head = first.iloc[: min(len(first) // 2 + 1, 50)].dropna()
    figures = sum(bool(FIGURE.fullmatch(text)) for text in head) > len(head) / 2
    for count in range(min(_MOST_FOOTER_ROWS, len(frame) - 2)):
        text = first.iloc[-1 - count]
        if pd.isna(text) or text.lower() in spelling.NUMBER_GAPS or (first == text).sum() > 1:
            return count
        sparse = frame.iloc[-1 - count].count() <= max(frame.shape[1] // 2, 1)
        remark = _REMARK.match(text) or (figures and not FIGURE.fullmatch(text))
        if not (_TOTAL.fullmatch(text) or (sparse and remark)):
            return count
    return count + 1


def tidy_column(
    name: Hashable, values: pd.Series, decimal: str | None, dayfirst: bool | None
) -> Reading:
    """Trim a column of text, and read it as numbers or dates if that loses nothing but gaps."""
    reading = Reading(name, values)
    if values.dtype == object and not is_text(values):
        reading = reading.then(Step("infer_objects"))
        if reading.values.dtype.kind != "O":
            return reading
    texts, counts = reading.tally
    numbers = None if spelling.is_padded(texts) else spelling.as_numbers(texts, counts, decimal)
    if numbers and not numbers.strays:
        return spelling.parse_numbers(reading, numbers)
    if dayfirst is not None and (formats := spelling.date_formats(texts, dayfirst)):
        unread = texts[to_date(texts, formats[0]).isna() & ~spelling.is_gap(texts)]
        if len(unread):
            raise UnreadableError(
                f"column {literal(name)} has {listed(unread, 3)} among its dates. "
                "Mend that, or leave out dayfirst="
            )
        return reading.then(Step(to_date, formats[0]))
    padded = is_text(reading.values) and (texts != texts.str.strip()).any()
    return reading.then(Step("str.strip")) if padded else reading
