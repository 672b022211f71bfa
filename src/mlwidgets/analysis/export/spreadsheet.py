"""A table as CSV in which no cell can become a formula."""

import csv
import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.parsing.cleaning import as_text

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
#: Where a spreadsheet that splits at semicolons or tabs, and so misses the quotes, starts a cell.
_INNER_FORMULA = re.compile(r'([;\t\r\n])(?=(?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])')
#: Nearly every cell, told at once. pandas 2.2 anchors alternatives only if they are in a group.
_HARMLESS = r"(?:-[0-9]+(?:\.[0-9]+)?|[0-9A-Za-z][^;\t\r\n]*|)"
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?%?")


def safe_csv(frame: pd.DataFrame) -> str:
    """Write a CSV, with an apostrophe before text that would run, and no index of 0, 1, …."""
    counted_rows = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counted_rows else range(frame.index.nlevels)
    columns = [(frame.index.names[n] or "row", frame.index.get_level_values(n)) for n in levels]
    columns += list(frame.items())
    safe = pd.DataFrame(
        {n: safe_column(pd.Series(values.array)) for n, (_, values) in enumerate(columns)}
    )
    header = [_cell(str(name)) for name, _ in columns]
    return safe.to_csv(index=False, header=header, quoting=csv.QUOTE_NONNUMERIC)


def safe_column(values: pd.Series) -> pd.Series:
    """Put an apostrophe before each text that a spreadsheet would run."""
    if values.dtype.kind in "biufM":
        return values
    texts = as_text(values) if infer_dtype(values) != "bytes" else values.map(str)
    suspects = ~texts.str.fullmatch(_HARMLESS, na=True).to_numpy(bool)
    if not suspects.any():
        return values
    cells = values.to_numpy(object, copy=True)
    cells[suspects] = np.fromiter(map(_cell, cells[suspects]), object)
    return pd.Series(cells, values.index, object)


def _cell(value: Any) -> Any:
    text = str(value)
    runs = (
        not isinstance(value, int | float) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    )
    safe = "'" * bool(runs) + _INNER_FORMULA.sub(r"\1'", text)
    return value if safe == text else safe
