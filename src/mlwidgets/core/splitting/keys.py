"""The values that rows are split by: their groups and their times."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN

from mlwidgets.data.code import Code, literal
from mlwidgets.data.dated_index import INDEX
from mlwidgets.data.table import Table

Time = tuple[Hashable, ...]  #: One column, or the parts of a date from the largest down.
_PROBED_ROWS = 200


def stems(names: Any) -> pd.Series:
    """Drop the last parts of each name: "S01_3" and "S01_4_left.wav" both give "S01"."""
    last = r"[^0-9A-Za-z]+[0-9A-Za-z]+(\.[A-Za-z]\w{1,3})?$|([0-9])[A-Za-z]+[0-9]*$"
    names = pd.Series(names).astype("string").str.replace(last, r"\2", regex=True)
    while True:
        codes, uniques = pd.factorize(names)
        shorter = uniques.str.replace(last, r"\2", regex=True)
        if shorter.nunique() < 15 or shorter.equals(uniques):
            return names
        names = pd.Series(shorter.array.take(codes, allow_fill=True), names.index)


def group_numbers(labels: Any) -> np.ndarray:
    """Number each row's group. A row with no label is a group by itself."""
    numbers = pd.factorize(pd.Series(labels))[0]
    numbers[numbers < 0] = numbers.max() + 1 + np.arange(np.count_nonzero(numbers < 0))
    return numbers


def near_copies(rows: pd.DataFrame, radius: float) -> np.ndarray:
    """Label alike the rows that lie within ``radius`` of one another, in z-scores."""
    rows = rows.astype(float)
    scores = ((rows - rows.mean()) / rows.std()).fillna(0).to_numpy()
    distinct, places = np.unique(scores, axis=0, return_inverse=True)
    return DBSCAN(radius, min_samples=1, algorithm="kd_tree").fit_predict(distinct)[places.ravel()]


def time_numbers(*parts: Any) -> np.ndarray:
    """Return a number that rises with each row's time. A row with no time comes first."""
    months = "jan|ene|gen f[eé][bv] m[aä]r a[pvb]r ma[yig] jui?n|giu jui?l|lug aug|ao|ago se[pt]"
    months += " o[cktu]t nov d[eéi][cz]"
    times: Any = None
    for part in map(pd.Series, parts):
        if isinstance(part.dtype, pd.PeriodDtype):
            part = part.dt.start_time
        if part.dtype.kind == "M":
            part = (part - part.min()).dt.total_seconds()
        elif part.dtype.kind not in "iuf":
            codes, names = pd.factorize(part)
            texts = names.astype(str).str.replace(r"^([QW]\d+)\W(\d{4})$", r"\2\1", regex=True)
            known = np.array([texts.str.match(f"(?:{m})", case=False) for m in months.split()])
            if known.any():
                numbered = np.where(known.any(axis=0), known.argmax(axis=0), -1)
            elif texts.str.match(r"(\d{4}([-/ ]?[QWM]\d|[-/]\d)|\d+:)").all():  # big unit first
                padded = texts.str.replace(r"(?<!\d)(\d)(?!\d)", r"0\1", regex=True)
                numbered = pd.factorize(padded, sort=True)[0]
            else:
                numbered = pd.to_numeric(names)
            part = pd.Series(np.append(numbered, np.nan)[codes])
        values = part.to_numpy(dtype=float, na_value=np.nan)
        if times is not None and np.any(times % 1 > 0):  # dates in years, before a time of day
            times = pd.Series(times).rank(method="dense").to_numpy()
        times = values if times is None else times * (part.max() - part.min() + 1) + values
    return np.where(np.isnan(times), -np.inf, times)


def is_index(table: Table, name: Any) -> bool:
    names = [INDEX if level is None else level for level in table.data.index.names]
    return isinstance(name, Hashable) and name not in table.columns and name in names


def key_column(table: Table, name: Hashable) -> pd.Series:
    """Return a column, or a level of the index."""
    if name in table.columns:
        return table.data[name]
    return pd.Series(table.data.index.get_level_values(_level(table, name)))


def key_source(table: Table, name: Hashable) -> str:
    if name in table.columns:
        return f"data[{literal(name)}]"
    return f"data.index.get_level_values({_level(table, name)})"


def _level(table: Table, name: Hashable) -> int:
    names = list(table.data.index.names)
    return names.index(name if name in names else None)


def text_index(table: Table) -> list[Hashable]:
    """List the name of the index, if it holds text."""
    index = table.data.index
    name = INDEX if index.name is None else index.name
    text = index.nlevels == 1 and len(index) and isinstance(index[0], str)
    return [name] if text and name not in table.columns else []


def has_stems(table: Table, name: Hashable) -> bool:
    """Tell whether a column names single rows, so that only its stems could name groups."""
    if column := table.columns.get(name):
        labels = column.kind in ("text", "category")
        if not labels or column.distinct < 0.9 * (len(table.data) - column.n_missing):
            return False
    elif name not in text_index(table) or not table.data.index.is_unique:
        return False
    first = key_column(table, name).iloc[:_PROBED_ROWS].dropna().astype(str)
    return len(first) > 0 and first.str.len().mean() < 80 and not first.str.contains(", ").any()


def time_values(table: Table, time: Time, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    try:
        return time_numbers(*(key_column(table, name).iloc[rows] for name in time))
    except (ValueError, TypeError):  # words that are not months
        return np.full(len(table.data), -np.inf)[rows]


def time_code(table: Table, time: Time) -> Code:
    line = f"times = time_numbers({', '.join(key_source(table, name) for name in time)})"
    return Code((line,), frozenset({"typing.Any"}), (time_numbers,))
