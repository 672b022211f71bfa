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
from mlwidgets.data.kinds.number import Numeric
from mlwidgets.data.kinds.ordered import Ordered
from mlwidgets.data.kinds.text import Text
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing.cleaning import as_text, to_years
from mlwidgets.data.parsing.dates import flag_ambiguous_dates, with_zone
from mlwidgets.data.parsing.dtypes import as_labels, unwrap_dtype
from mlwidgets.data.parsing.gaps import mask_missing, mask_outliers
from mlwidgets.data.parsing.steps import Reading

#: In the order in which they are tried. Whatever is nothing else is a category.
KINDS: dict[str, Kind] = {
    kind.name: kind() for kind in (Date, Numeric, Ordered, Answers, Text, Category)
}


def read_column(
    name: Hashable,
    values: pd.Series,
    kind: str | None = None,
    missing: list[Any] | None = None,
    *,
    target: bool = False,
) -> Reading:
    """Clean a column as ``kind``, or as what it looks like. ``missing`` names all its gap codes."""
    plain = unwrap_dtype(Reading(name, values, target=target), kind)
    for candidate in [kind] if kind else ["ordered", "category"] if plain.declared else KINDS:
        if reading := KINDS[candidate].read(plain, kind is not None):
            reading = replace(reading, kind=candidate)
            break
    else:
        raise ValueError(
            f"types: column {literal(name)} cannot be read as {literal(kind)}, because it holds "
            f'values such as {listed(as_text(values.dropna().iloc[:3]))}. Use "category", or '
            "convert the column first."
        )
    if not (kind or plain.declared or KINDS[reading.kind].numeric):
        reading = flag_ambiguous_dates(reading, plain)
    if reading.step(to_years):
        reading = with_zone(reading, values)
    if missing:
        reading = mask_missing(reading, missing)
    elif missing is None and reading.kind == "number":
        reading = mask_outliers(reading)
    return as_labels(reading, plain.values.dtype.kind in "iu") if target else reading
