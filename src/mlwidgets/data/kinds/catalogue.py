"""Every kind of column, and the reading of a column as one of them."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.kinds.answers import Answers
from mlwidgets.data.kinds.category import Category
from mlwidgets.data.kinds.date import Date
from mlwidgets.data.kinds.kind import Kind
from mlwidgets.data.kinds.number import Number
from mlwidgets.data.kinds.ordered import Ordered
from mlwidgets.data.kinds.text import Text
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing.cleaning import as_text
from mlwidgets.data.parsing.dates import doubting_dates
from mlwidgets.data.parsing.dtypes import as_labels, unwrapped
from mlwidgets.data.parsing.gaps import blanked, without_strays
from mlwidgets.data.parsing.steps import Reading

#: In the order in which they are tried. Whatever is nothing else is a category.
KINDS: dict[str, Kind] = {
    kind.name: kind() for kind in (Date, Number, Ordered, Answers, Text, Category)
}


def read_column(
    name: Hashable,
    values: pd.Series,
    kind: str | None = None,
    missing: tuple[Any, ...] | None = None,
    *,
    target: bool = False,
) -> Reading:
    """Clean a column as ``kind``, or as what it looks like. ``missing`` names all its gap codes."""
    plain = unwrapped(Reading(name, values, target=target), kind)
    if kind:
        tried = [KINDS[kind]]
    else:
        tried = [KINDS["ordered"], KINDS["category"]] if plain.declared else list(KINDS.values())
    for each in tried:
        if reading := each.read(plain, kind is not None):
            reading = replace(reading, kind=each.name)
            break
    else:
        raise ValueError(
            f"types: column {literal(name)} cannot be read as {literal(kind)}, because it holds "
            f'values such as {listed(as_text(values.dropna().iloc[:3]))}. Use "category", or '
            "convert the column first."
        )
    if not (kind or plain.declared or KINDS[reading.kind].numeric):
        reading = doubting_dates(reading, plain)
    if missing:
        reading = blanked(reading, missing)
    elif missing is None and reading.kind == "number":
        reading = without_strays(reading)
    return as_labels(reading, plain.values.dtype.kind in "iu") if target else reading
