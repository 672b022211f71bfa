"""The columns that a formula reads, and how their raw cells become the model's values."""

import re
import string
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.study import Study
from mlwidgets.data.conforming import conform_column
from mlwidgets.data.parsing.cleaning import as_text, to_years, without
from mlwidgets.data.parsing.spelling import GAPS
from mlwidgets.data.table import Table

MOST_LEVELS = 5_000
MOST_GAP_TEXTS = 50
CHECKED_CELLS = 5_000
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_FLAGS = ("true", "false", "1", "0", "1.0", "0.0")


class UnwritableError(ValueError):
    """A formula cannot do what the model does. ``changes`` would take the obstacle away."""

    def __init__(self, reason: str, **changes: Any) -> None:
        super().__init__(reason)
        self.changes = changes


@dataclass(frozen=True, eq=False)
class Field:
    """A column of numbers, of dates, or else of text that is looked up in ``spellings``."""

    name: Hashable
    header: str  #: Its name in the user's own table.
    levels: tuple[Any, ...] = ()  #: Of a category.
    is_date: bool = False
    gap_codes: tuple[float, ...] = ()
    gap_texts: tuple[str, ...] = ()  #: Among numbers or dates: trimmed, and in lower case.
    #: Each text's place in ``levels``, or the place after them for a gap.
    spellings: dict[str, int] = field(default_factory=dict)
    trims: bool = False  #: Whether a text is trimmed before it is looked up.
    lowers: bool = False  #: And put in lower case.


def field_of(study: Study, name: Hashable) -> Field:
    """Describe a feature or the exposure, or say why its cells cannot be read."""
    table = study.table
    column = study.problem.columns.get(name, table.columns[name])
    if column.pattern:
        raise UnwritableError("is read word by word")
    if len(column.levels) > MOST_LEVELS:
        raise UnwritableError(f"has over {MOST_LEVELS:,} levels")
    given = dict(zip(table.columns, table.source.frame.columns, strict=False)).get(name)
    levels = column.order or tuple(sorted(column.levels))
    described = Field(name, given if isinstance(given, str) else str(name), levels)
    return (_numbers if table.data[name].dtype.kind in "iuf" else _texts)(table, described)


def _numbers(table: Table, described: Field) -> Field:
    """Add what stands for a gap, once a plain cast is seen to give the clean values."""
    reading = table.readings[described.name]
    raw, clean = table.given(described.name), table.data[described.name].to_numpy(dtype=float)
    is_date, texts = bool(reading.step(to_years)), set(reading.na_texts)
    codes = [code for step in reading.steps if step.action is without for code in step.args[0]]
    if raw.dtype.kind == "O":
        texts |= {"", *as_text(raw[np.isnan(clean)].dropna()).unique()}
    known = np.flatnonzero(~np.isnan(clean))
    known = known[:: len(known) // CHECKED_CELLS + 1]
    cells = raw.iloc[known].astype(object)
    if is_date:
        is_plain = cells.map(str).str.fullmatch(_ISO_DATE) & ~cells.map(_is_period)
        cast = to_years(pd.to_datetime(cells.map(str).where(is_plain), format="ISO8601"))
    else:
        is_plain = cells.map(lambda cell: not isinstance(cell, pd.Timedelta))
        cast = pd.to_numeric(cells.where(is_plain), errors="coerce")
    is_misread = ~np.isclose(cast.to_numpy(dtype=float), clean[known], rtol=1e-12, atol=0)
    if is_misread.any() or len(texts) > MOST_GAP_TEXTS:
        cell = cells.iloc[is_misread.argmax()] if is_misread.any() else max(texts)
        wanted = "a local date as in 2024-03-31" if is_date else "a plain number"
        raise UnwritableError(f"holds “{cell}”, which must first be made {wanted}")
    gaps = {key for text in texts for key in _keys(text, True, True)}
    return replace(described, is_date=is_date, gap_codes=tuple(codes), gap_texts=(*sorted(gaps),))


def _is_period(cell: Any) -> bool:
    return isinstance(cell, pd.Period)


def _texts(table: Table, described: Field) -> Field:
    """Add every known spelling, under the boldest rule that confuses no two levels."""
    name, levels = described.name, described.levels
    reading, is_flag = table.readings[name], not table.is_text(name)
    texts = {"", *as_text(table.given(name).drop_duplicates().dropna()), *reading.na_texts}
    if is_flag:
        texts.update(_FLAGS)
    else:  # A code such as 007 may come as a number.
        codes = (level.lstrip("0") or "0" for level in levels if level.isdecimal())
        texts.update(levels, GAPS, map(str.upper, GAPS), *((code, f"{code}.0") for code in codes))
    cells = pd.Series(sorted(texts), dtype=object)
    clean = conform_column(cells, reading, table.columns[name]).tolist()
    places = {level: place for place, level in enumerate(levels)}
    rules = [(True, True)] * (is_flag or reading.merges) + [(True, False), (False, False)]
    for trims, lowers in rules:
        pairs = {
            (key, places.get(level, len(levels)))
            for text, level in zip(cells, clean, strict=True)
            for key in _keys(text, trims, lowers)
            if level in places or pd.isna(level)
        }
        if len(spellings := dict(sorted(pairs))) == len(pairs):
            break
    return replace(described, spellings=spellings, trims=trims, lowers=lowers)


def _keys(text: str, trims: bool, lowers: bool) -> set[str]:
    """Return what ``TRIM`` and ``LOWER`` make of a text. Databases and spreadsheets differ."""
    keys = {text.strip(" "), re.sub(" +", " ", text).strip(" ")} if trims else {text}
    if not lowers:
        return keys
    by_letter = {"".join(letter.lower()[0] for letter in key) for key in keys}
    return by_letter | {key.lower() for key in keys} | {key.translate(_ASCII_LOWER) for key in keys}
