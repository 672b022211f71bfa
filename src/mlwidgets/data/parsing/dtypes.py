"""Bring any pandas dtype down to plain numbers, flags, dates or text."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted
from mlwidgets.data.parsing.cleaning import to_date, to_flag, to_text, without
from mlwidgets.data.parsing.steps import Reading, Step

_FROM_OBJECTS = dict.fromkeys(["date", "datetime", "datetime64"], Step(to_date, "ISO8601"))
_FROM_OBJECTS |= {"bytes": Step(to_text), "timedelta": Step("astype", "timedelta64[us]")}


def unwrap_dtype(reading: Reading, kind: str | None) -> Reading:
    """Unwrap categorical, sparse and object columns to the dtype of what they hold."""
    dtype = reading.values.dtype
    if dtype.kind == "c":
        raise ValueError(
            f"Column {literal(reading.name)} holds complex numbers. "
            "Pass its real and imaginary parts."
        )
    if isinstance(dtype, np.dtype) and dtype.kind in "biufmM":
        return reading
    if isinstance(dtype, pd.PeriodDtype):
        as_dates = kind in (None, "date", "number")
        return reading.cast("datetime64[us]") if as_dates else reading.as_text()
    if isinstance(dtype, pd.CategoricalDtype):
        levels, inner = tuple(dtype.categories.tolist()), dtype.categories.dtype
        reading = replace(reading, declared=levels, order=levels if dtype.ordered else ())
        if inner.kind in "iu":
            return reading.cast("Int64")
        reading = reading.as_text() if is_text(dtype.categories) else reading.cast("object")
    elif isinstance(dtype, pd.SparseDtype) or not (dtype.kind in "biufmM" or dtype.type is str):
        reading = reading.cast("object")
    if reading.values.dtype != object:
        return reading
    inferred = infer_dtype(reading.values)
    if inferred in ("integer", "floating", "mixed-integer-float", "decimal"):
        if inferred == "integer" and reading.values.dropna().abs().max() < 2**63:
            return reading.cast("Int64")
        return reading.then(Step(pd.to_numeric, errors="coerce")).cast("float64")
    return reading.then(_FROM_OBJECTS[inferred]) if inferred in _FROM_OBJECTS else reading


def is_text(values: pd.Series | pd.Index) -> bool:
    """Tell whether it holds nothing but text and gaps, in any dtype."""
    return infer_dtype(values) == "string"


def is_flag(values: pd.Series) -> bool:
    return values.dtype.kind == "b" or (values.dtype == object and infer_dtype(values) == "boolean")


def plain_flags(reading: Reading) -> Reading:
    return reading.then(Step(to_flag)) if reading.values.hasnans else reading.cast("bool")


def plain_numbers(reading: Reading) -> Reading:
    """Cast to ``int64`` or ``float64``, with infinity as a gap. A target keeps whole labels."""
    values = reading.values
    if values.dtype.kind in "iu" and not values.hasnans:
        fits = values.dtype.kind == "i" or values.max() < 2**63
        return reading.cast("int64" if fits else "float64")
    if values.dtype.kind in "iu" and reading.target:
        return reading.cast("Int64")
    reading = reading.cast("float64")
    if infinite := int(np.count_nonzero(np.isinf(reading.values.to_numpy()))):
        text = f"has {counted(infinite, 'infinite value')}, counted as missing"
        return reading.then(Step(without, (np.inf, -np.inf))).noting("gaps", text)
    return reading


def as_labels(reading: Reading, integers: bool) -> Reading:
    """Give a target back the type of value that gaps took from it."""
    if reading.values.dtype == object:
        reading = reading.cast("boolean")
    elif integers and reading.values.dtype.kind == "f" and reading.kind != "date":
        reading = whole_labels(reading)
    kind = "number" if reading.kind in ("number", "date") else "category"
    return replace(reading, kind=kind, left_out=None)


def whole_labels(reading: Reading) -> Reading:
    """Cast whole numbers with gaps to integers, so that the label 1 is not shown as 1.0."""
    known = reading.values.dropna()
    whole = (known == known.round()).all() and known.abs().max() < 2**53
    return reading.cast("Int64") if whole and len(known) < len(reading.values) else reading
