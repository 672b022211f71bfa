"""What is known about a clean column, and whether it is used by default."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.steps import Reading

KINDS = ("number", "category", "date", "text")
EXACT_DISTINCT = 1000
_HEAD = 1500
_ROW_NUMBER = re.compile(
    r"(unnamed: ?\d+.*|index|idx|level_0|row[ _.]?(num|number|no|names?)?|#|no\.?|nr\.?|)", re.I
)
_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)($|[\W_]))|[a-z0-9](Id|ID)$|^(Id|ID)[A-Z][a-z]"
)
_WHY = {
    "empty": "it has no values",
    "constant": "it is constant",
    "row number": "it only numbers the rows",
    "identifier": "it looks like an identifier",
    "free text": "it is free text",
    "ambiguous date": "its dates are ambiguous",
}


@dataclass(frozen=True)
class Column:
    """A summary of one column of ``Table.data``."""

    name: Hashable
    kind: str  #: One of ``KINDS``.
    gaps: int
    whole: bool  #: Every value is a whole number.
    distinct: int  #: Exact up to ``EXACT_DISTINCT``; past that, some larger number.
    left_out: str | None = None  #: Why it is not used by default.
    levels: tuple[Any, ...] = ()  #: Of a category, most frequent first.


def describe(reading: Reading, *, target: bool, overruled: bool) -> Column:
    """Summarise a clean column. One whose kind the user ``overruled`` is meant to be used."""
    values, kind = reading.values, reading.kind
    levels: tuple[Any, ...] = ()
    whole = False
    if values.dtype.kind in "iuf":
        numbers = (
            values if isinstance(values.dtype, np.dtype) else values.astype(float)
        ).to_numpy()
        gaps, whole, distinct = _summary(numbers)
    else:
        gaps = len(values) - int(values.count())
        distinct = values.nunique() if kind == "text" else 0
    if kind == "category":
        found = values.value_counts().index
        levels = tuple(map(int, found) if whole else found.tolist())
        distinct = len(levels)

    left_out = reading.left_out
    if target:
        left_out = None
    elif distinct == 0:
        left_out = "empty"
    elif distinct == 1 and not (gaps and kind == "category"):
        left_out = "constant"
    elif kind == "text":
        left_out = _by_name(reading, distinct) or left_out or "free text"
    elif not overruled and (whole or kind == "category"):
        left_out = _by_name(reading, distinct) or left_out
    return Column(reading.name, kind, gaps, whole, distinct, left_out, levels)


def left_out_note(column: Column) -> Note:
    """Say why a column is not used by default."""
    text = f"{subject(column.name)} is left out, because {_WHY[str(column.left_out)]}."
    return Note("left_out", text, column.name)


def _summary(numbers: np.ndarray) -> tuple[int, bool, int]:
    """Gaps, wholeness and distinct values. The first rows usually settle the last two."""
    floats = numbers.dtype.kind == "f"
    gaps = int(np.count_nonzero(np.isnan(numbers))) if floats else 0
    known = numbers[~np.isnan(numbers)] if gaps else numbers
    seen = np.sort(known[:_HEAD])
    distinct = int(np.count_nonzero(seen[1:] != seen[:-1])) + bool(len(seen))
    if len(known) > _HEAD and distinct <= EXACT_DISTINCT:
        seen = known = pd.unique(known)
        distinct = len(seen)
    whole = not floats or all((part == np.rint(part)).all() for part in (seen, known))
    return gaps, whole and distinct > 0, distinct


def _by_name(reading: Reading, distinct: int) -> str | None:
    """Values alone never make a number an identifier: ``year`` and ``x`` count up too."""
    if not isinstance(reading.name, str):
        return None
    name, values = reading.name.strip(), reading.values
    if _ROW_NUMBER.fullmatch(name) and values.dtype.kind in "if" and values.is_unique:
        unnamed = not name or name.lower().startswith("unnamed")
        if unnamed or values.max() - values.min() < 2 * len(values):
            return "row number"
    if name.lower().startswith("unnamed: 0") and values.dtype.kind == "i":
        return "row number" if (values.diff() == 1).mean() > 0.5 else None
    if _IDENTIFIER.search(name) and (distinct > 50 or distinct > values.count() / 2):
        return "identifier"
    if name.lower().endswith("id") and values.dtype.kind == "i" and len(values) >= 10:
        return "identifier" if (values.diff().iloc[1:] == 1).all() else None
    return None
