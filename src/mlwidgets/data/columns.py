"""What is known about a clean column, and whether it is used by default."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.headers import subject
from mlwidgets.data.identifiers import naming_rows
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.steps import Reading

EXACT_DISTINCT = 1000
_HEAD = 1500
_AS_READ = ("declared", "order", "coded", "cycles", "daily", "pattern")
_WHY = {
    "empty": "it has no values",
    "constant": "it is constant",
    "row number": "it only numbers the rows",
    "identifier": "it looks like an identifier",
    "free text": "it is free text whose words add little",
    "index": "it is the index, and its dates add little",
    "ambiguous date": "its dates are ambiguous",
    "sampling weight": "it says how many rows of the whole table each row stands for",
}


@dataclass(frozen=True)
class Column:
    """A summary of one column of ``Table.data``."""

    name: Hashable
    kind: str  #: The name of a ``Kind``.
    n_missing: int
    whole: bool  #: Every value is a whole number.
    distinct: int  #: Exact up to ``EXACT_DISTINCT``; past that, some larger number.
    left_out: str | None = None  #: Why it is not used by default.
    levels: tuple[Any, ...] = ()  #: Of a category, most frequent first.
    declared: tuple[Any, ...] = ()  #: Its categories, if it came as a pandas categorical.
    order: tuple[Any, ...] = ()  #: Of ordered levels.
    coded: bool = False  #: Some of its gaps were a code such as -999.
    cycles: tuple[str, ...] = ()  #: Those that its dates span.
    daily: bool = False  #: Its dates have no time of day.
    pattern: str = ""  #: What counts as a word, in a column that is read word by word.
    patchy: bool = False  #: So many gaps that a fold may hold none of its values.
    unordered: bool = False  #: A target's numbers only name its classes.


def describe(reading: Reading, *, overruled: bool) -> Column:
    """Summarise a clean column. One whose kind the user ``overruled`` is meant to be used."""
    values, kind = reading.values, reading.kind
    levels: tuple[Any, ...] = ()
    whole = False
    if values.dtype.kind in "iuf":
        numbers = values if isinstance(values.dtype, np.dtype) else values.astype(float)
        n_missing, whole, distinct = _summary(numbers.to_numpy())
    else:
        n_missing = len(values) - int(values.count())
        distinct = values.nunique() if reading.pattern else 0
    if kind in ("category", "ordered"):
        by_frequency = values.value_counts().index
        levels = tuple(map(int, by_frequency) if whole else by_frequency.tolist())
        distinct = len(levels)

    left_out = reading.left_out
    if reading.target:
        left_out = None
    elif distinct == 0:
        left_out = "empty"
    elif distinct == 1 and not (n_missing and (kind == "category" or reading.coded)):
        left_out = "constant"
    elif not overruled and kind != "date":
        left_out = naming_rows(reading, distinct, whole) or left_out
    details = {name: getattr(reading, name) for name in _AS_READ}
    return Column(reading.name, kind, n_missing, whole, distinct, left_out, levels, **details)


def left_out_note(column: Column) -> Note:
    text = f"{subject(column.name)} is left out, because {_WHY[str(column.left_out)]}."
    return Note("left_out", text, column.name)


def _summary(numbers: np.ndarray) -> tuple[int, bool, int]:
    """Count gaps, test wholeness and count distinct values, where possible from the head."""
    floats = numbers.dtype.kind == "f"
    n_missing = int(np.count_nonzero(np.isnan(numbers))) if floats else 0
    known = numbers[~np.isnan(numbers)] if n_missing else numbers
    head = np.sort(known[:_HEAD])
    distinct = int(np.count_nonzero(head[1:] != head[:-1])) + bool(len(head))
    if len(known) > _HEAD and distinct <= EXACT_DISTINCT:
        head = known = pd.unique(known)
        distinct = len(head)
    whole = not floats or all((part == np.rint(part)).all() for part in (head, known))
    return n_missing, whole and distinct > 0, distinct
