"""Strip what is not data from a table that was read from a file."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.files.layout import FIGURE
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.cleaning import to_date
from mlwidgets.data.parsing.readings import parsed
from mlwidgets.data.parsing.spelling import NUMBER_GAPS, as_numbers, date_formats, is_gap, tally
from mlwidgets.data.parsing.steps import Reading, Step

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean|合计|总计):?", re.I)
_REMARK = re.compile(r"[#*©`]|\(\d+ rows|(sources?|notes?|generated|exported|end of)\b", re.I)
_MOST_FOOTER_ROWS = 10


def tidy_frame(frame: pd.DataFrame, tabs: bool) -> tuple[pd.DataFrame, list[Step], list[Note]]:
    """Drop empty rows and nameless empty columns, repeats of the header, and a footer.

    Numbered columns keep their numbers, unless the empty ones come from doubled ``tabs``.
    """
    steps: list[Step] = []
    notes: list[Note] = []
    rows = len(frame)

    def apply(step: Step, said: str = "") -> None:
        nonlocal frame
        frame = step(frame)
        steps.append(step)
        if said:
            notes.append(Note("file", f"The file's {said} skipped."))

    texts = [column for _, column in frame.items() if column.dtype == "str"]
    if any(column.str.isspace().any() for column in texts):
        apply(Step("replace", r"^\s+$", np.nan, regex=True))
    if empty := int(frame.isna().all(axis=1).sum()):
        apply(Step("dropna", how="all"), f"{counted(empty, 'empty row')} {_was(empty)}")
    if repeats := _repeated_headers(frame):
        said = f"{counted(len(repeats), 'repeat')} of the header {_was(len(repeats))}"
        apply(Step("drop", index=repeats), said)
    if footer := _footer(frame):
        starts = frame.iloc[-footer:].apply(lambda row: str(row.dropna().iloc[0])[:40], axis=1)
        apply(Step("head", -footer), f"footer, {listed(starts, 3)}, was")
    if len(frame) < rows and not frame.index.equals(pd.RangeIndex(len(frame))):
        apply(Step("reset_index", drop=True))
    floats = frame.select_dtypes(float) if len(frame) < rows else pd.DataFrame()
    if whole := [name for name, v in floats.items() if ((v % 1 == 0) & (v.abs() < 2**53)).all()]:
        apply(Step("astype", dict.fromkeys(whole, "int64")))  # Only the dropped rows had gaps.
    used = np.flatnonzero(frame.count())
    if len(used) and (blank := _blank_columns(frame.columns.tolist(), used.tolist(), tabs)):
        apply(Step("drop", columns=blank))
        numbers = list(range(frame.shape[1]))
        if isinstance(blank[0], int) and frame.columns.tolist() != numbers:
            apply(Step("set_axis", numbers, axis=1))
    return frame, steps, notes


def _blank_columns(names: list[Any], used: list[int], tabs: bool) -> list[Hashable]:
    empty = [names[position] for position in sorted(set(range(len(names))).difference(used))]
    if isinstance(names[0], int):
        return [name for name in empty if tabs or not used[0] < name < used[-1]]
    return [name for name in empty if name.startswith("Unnamed: ")]


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def _repeated_headers(frame: pd.DataFrame) -> list[int]:
    named = [name for name in frame if isinstance(name, str) and not name.startswith("Unnamed: ")]
    if len(named) < 2 or any(frame[name].dtype.kind != "O" for name in named):
        return []
    same = [frame[name].astype("str").str.strip() == name for name in named]
    return frame.index[np.all(same, axis=0)].tolist()


def _footer(frame: pd.DataFrame) -> int:
    """How many of the last rows are totals or remarks."""
    if frame.shape[1] < 2 or len(frame) < 3 or frame.iloc[:, 0].dtype.kind != "O":
        return 0
    first = frame.iloc[:, 0].astype("str").str.strip()
    head = first.iloc[: min(len(first) // 2 + 1, 50)].dropna()
    figures = sum(bool(FIGURE.fullmatch(text)) for text in head) > len(head) / 2
    for count in range(min(_MOST_FOOTER_ROWS, len(frame) - 2)):
        text = first.iloc[-1 - count]
        if pd.isna(text) or text.lower() in NUMBER_GAPS or (first == text).sum() > 1:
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
    if values.dtype == object:
        reading = reading.then(Step("infer_objects"))
        if reading.values.dtype.kind != "O":
            return reading
    texts, counts = tally(values)
    numbers = as_numbers(texts, counts, decimal)
    if numbers and not numbers.strays:
        return parsed(reading, numbers)
    if dayfirst is not None and (formats := date_formats(texts, dayfirst)):
        unread = texts[to_date(texts, formats[0]).isna() & ~is_gap(texts)]
        if len(unread):
            raise ValueError(
                f"column {literal(name)} has {listed(unread, 3)} among its dates. "
                "Mend that, or leave out dayfirst="
            )
        return reading.then(Step(to_date, formats[0]))
    padded = reading.values.dtype == "str" and (texts != texts.str.strip()).any()
    return reading.then(Step("str.strip")) if padded else reading
