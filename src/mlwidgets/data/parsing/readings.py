"""Decide what kind of values a column holds, and which steps clean it."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import timedelta
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing.cleaning import (
    to_category,
    to_date,
    to_flag,
    to_number,
    to_seconds,
    to_text,
    to_years,
    without,
)
from mlwidgets.data.parsing.spelling import (
    GAPS,
    Numbers,
    are_codes,
    as_numbers,
    date_formats,
    is_gap,
    tally,
)
from mlwidgets.data.parsing.steps import Reading, Step

_MOST_DIGIT_LABELS = 20
_MOST_TIDIED_TEXTS = 10_000


def read_column(
    name: Hashable,
    values: pd.Series,
    kind: str | None = None,
    missing: tuple[Any, ...] = (),
    *,
    target: bool = False,
) -> Reading:
    """Clean a column as ``kind``, or as what it looks like."""
    reading = Reading(name, values)
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    if declared and kind is None:
        kind = "category"
    reading = _plain(reading, kind)
    code = reading.values.dtype.kind
    integers = code in "iu"
    if code == "b" or (reading.values.dtype == object and infer_dtype(reading.values) == "boolean"):
        reading = _flags(reading, kind)
    elif integers and target and kind != "date" and reading.values.hasnans:
        reading = replace(reading.cast("Int64"), kind=kind or "number")
    elif code in "iuf":
        reading = _numbers(reading, kind)
    elif code == "M":
        reading = _dates(reading, kind)
    elif code == "c":
        raise ValueError(
            f"Column {literal(name)} holds complex numbers. Pass its real and imaginary parts."
        )
    elif code == "m":
        reading = reading.then(Step(to_seconds), kind="number" if kind in (None, "date") else kind)
        reading = reading.noting("converted", "holds durations, which were turned into seconds")
    else:
        reading = _texts(reading, kind, target)
    if kind is not None and reading.kind != kind:
        raise ValueError(
            f"types: column {literal(name)} cannot be read as a {kind}, because it holds values "
            f'such as {listed(values.dropna().iloc[:3].astype("str"))}. Use "category", or convert '
            "the column first."
        )
    if missing:
        reading = _blanked(reading, missing)
    return _labels(reading, integers) if target else reading


def _plain(reading: Reading, kind: str | None) -> Reading:
    """Unwrap categorical, sparse and object columns to the dtype of what they hold."""
    dtype = reading.values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufcmM":
        return reading
    if isinstance(dtype, pd.PeriodDtype):
        return reading.cast("str" if kind in ("category", "text") else "datetime64[us]")
    if isinstance(dtype, pd.CategoricalDtype):
        inner = dtype.categories.dtype
        if inner.kind in "iu":
            return reading.cast("Int64")
        reading = reading.cast("str" if inner == "str" else "object")
    elif isinstance(dtype, pd.SparseDtype) or (
        dtype.kind not in "biufmM" and dtype.type is not str
    ):
        reading = reading.cast("object")
    if reading.values.dtype != object:
        return reading
    held = infer_dtype(reading.values)
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        small = held == "integer" and reading.values.dropna().abs().max() < 2**63
        if small:
            return reading.cast("Int64")
        return reading.then(Step("fillna", np.nan)).cast("float64")
    if held in ("date", "datetime", "datetime64"):
        return reading.then(Step(to_date, "ISO8601"))
    if held == "bytes":
        return reading.then(Step(to_text))
    if held == "timedelta":
        return reading.cast("timedelta64[us]")
    return reading


def _flags(reading: Reading, kind: str | None) -> Reading:
    gaps = reading.values.hasnans
    reading = reading.then(Step(to_flag)) if gaps else reading.cast("bool")
    if kind == "number":
        return reading.cast("float64" if gaps else "int64")
    return replace(reading, kind="text" if kind == "text" else "category")


def _numbers(reading: Reading, kind: str | None) -> Reading:
    values = reading.values
    if values.dtype.kind in "iu" and not values.hasnans:
        fits = values.dtype.kind == "i" or values.max() < 2**63
        reading = reading.cast("int64" if fits else "float64")
    else:
        reading = reading.cast("float64")
        numbers = reading.values.to_numpy()
        if infinite := int(np.count_nonzero(np.isinf(numbers))):
            reading = reading.then(Step(without, (np.inf, -np.inf)))
            reading = reading.noting(
                "gaps", f"has {counted(infinite, 'infinite value')}, counted as missing"
            )
    if kind == "date":
        known = reading.values.dropna()
        if known.between(10000101, 99991231).all() and (known % 1 == 0).all():
            dated = reading.cast("Int64").then(Step(to_date, "%Y%m%d"), format="%Y%m%d")
            if dated.values.count() == len(known):
                return _dates(dated, kind)
        return reading
    return replace(reading, kind=kind) if kind else reading


def _dates(reading: Reading, kind: str | None) -> Reading:
    if kind in ("category", "text"):
        return reading.then(Step("astype", "str"), kind=kind)
    if isinstance(reading.values.dtype, pd.ArrowDtype):
        reading = reading.then(Step(to_date, "ISO8601"))
    reading = reading.then(Step(to_years), kind=kind or "date")
    return reading.noting("converted", "holds dates, which were turned into decimal years")


def parsed(reading: Reading, numbers: Numbers) -> Reading:
    """Turn a column of text into the numbers that were found in it."""
    step = Step(to_number) if numbers.decimal == "." else Step(to_number, decimal=",")
    unread = numbers.strays + numbers.gaps
    reading = reading.then(step, decimal=numbers.decimal, gaps=unread)
    values = reading.values.to_numpy()
    if (values == np.rint(values)).all() and np.abs(values).max() < 2**53:
        reading = reading.cast("int64")
    text = "holds numbers written as text, which were read as numbers"
    if unread:
        text += f", with {listed(unread, 4)} in {counted(numbers.lost, 'row')} counted as missing"
    return reading.noting("converted", text, warning=bool(numbers.strays))


def _texts(reading: Reading, kind: str | None, target: bool) -> Reading:
    texts, counts = tally(reading.values)
    if kind in (None, "number"):
        numbers = as_numbers(texts, counts, insist=kind == "number")
        if numbers and not (target and kind is None and _are_digit_labels(texts, counts)):
            reading = parsed(reading, numbers)
            if numbers.doubtful and "," in numbers.doubtful:
                reading = reading.noting(
                    "ambiguous",
                    f"has values such as {literal(numbers.doubtful)}, whose comma was taken to "
                    "mark thousands; convert the column first if it is a decimal comma",
                    warning=True,
                )
            return reading
        if kind == "number" and is_gap(texts).all():
            return reading.then(Step(to_number), gaps=tuple(texts))
    formats = date_formats(texts) if kind in (None, "date") else []
    if len(formats) == 1:
        unread = tuple(texts[to_date(texts, formats[0]).isna()])
        reading = reading.then(Step(to_date, formats[0]), format=formats[0], gaps=unread)
        if unread:
            reading = reading.noting("gaps", f"has {listed(unread, 4)}, counted as missing")
        return _dates(reading, kind)
    if formats:
        doubt = (
            f"has dates such as {literal(texts[~is_gap(texts)].iloc[0])} that could be day first "
            "or month first; say which with dayfirst= in read_table or pd.to_datetime"
        )
        if kind == "date":
            raise ValueError(f"types: column {literal(reading.name)} {doubt}.")
        reading = replace(reading.noting("ambiguous", doubt), left_out="ambiguous date")
    distinct, filled = len(texts), counts.sum()
    scattered = distinct > filled / 2 and (distinct > 20 or distinct == filled >= 5)
    if kind == "text" or (kind is None and scattered and not target):
        spaced = texts.iloc[:1000].str.strip().str.contains(" ").mean() > 0.5
        reason = reading.left_out or ("free text" if spaced or kind else "identifier")
        reading = replace(reading, kind="text", left_out=reason)
        if distinct > _MOST_TIDIED_TEXTS:
            return reading.cast("str")
    else:
        reading = replace(reading, kind="category")
    return _levels(reading, texts, counts)


def _are_digit_labels(texts: pd.Series, counts: np.ndarray) -> bool:
    """Whether a target is classes such as "0" and "1", which must come back as text."""
    if len(texts) > min(_MOST_DIGIT_LABELS, counts.sum() / 2):
        return False
    return bool(texts.str.fullmatch("-?[0-9]+").all())


def _levels(reading: Reading, texts: pd.Series, counts: np.ndarray) -> Reading:
    """Merge levels that differ only in case or spacing, under the most frequent spelling."""
    texts = texts.iloc[np.argsort(-counts, kind="stable")]
    trimmed = dict(zip(texts.tolist(), to_category(texts).fillna("").tolist(), strict=True))
    groups: dict[str, list[str]] = {}
    for text, trim in trimmed.items():
        groups.setdefault(normalize("NFKC", trim).lower(), []).append(text)
    gap_keys = sorted(GAPS & groups.keys())
    if "na" in groups and are_codes([group[0] for group in groups.values()]):
        gap_keys.remove("na")
    gaps = [text for key in gap_keys for text in groups.pop(key)]
    merged = [group for group in groups.values() if len(group) > 1]
    if not gaps and not merged and all(text == trim for text, trim in trimmed.items()):
        return reading.cast("str")
    options = {
        "spellings": tuple(trimmed[group[0]] for group in merged),
        "gaps": tuple(filter(None, gap_keys)),
    }
    step = Step(to_category, **{key: value for key, value in options.items() if value})
    reading = reading.then(step, gaps=tuple(gaps))
    if merged:
        others = f", as were those of {counted(len(merged) - 1, 'other level')}" * (len(merged) > 1)
        text = f"has the spellings {listed(merged[0], 4)}, which were read as one level{others}"
        reading = reading.noting("merged", text)
    if gaps:
        reading = reading.noting("gaps", f"has {listed(gaps, 4)}, counted as missing")
    return reading


def _blanked(reading: Reading, missing: tuple[Any, ...]) -> Reading:
    """Apply ``missing``, whose values may be spelt as in the user's table or as cleaned."""
    before = reading.values.count()
    given = pd.Series(missing, dtype=object)
    if reading.values.dtype == "str":
        keys = set(to_category(given).str.lower())
        found = tuple(level for level in reading.values.dropna().unique() if level.lower() in keys)
    elif reading.kind == "date":
        dates = to_date(given, reading.format or "ISO8601").fillna(to_date(given, "ISO8601"))
        found = tuple(to_years(dates).fillna(to_number(given)).dropna())
    else:
        numbers = given.map(_as_number)
        found = tuple(to_number(numbers, reading.decimal or ".").dropna())
        found = tuple(int(value) if value.is_integer() else value for value in found)
    if reading.values.dtype == bool:
        reading = reading.cast("object")
    reading = reading.then(Step(without, found))
    lost = counted(before - reading.values.count(), "row")
    return reading.noting("gaps", f"has {listed(missing, 4)} in {lost}, counted as missing")


def _as_number(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return int(value) if isinstance(value, bool) else value


def _labels(reading: Reading, integers: bool) -> Reading:
    """Give a target back the type of value that gaps took from it."""
    if reading.values.dtype == object:
        reading = reading.cast("boolean")
    elif integers and reading.values.dtype.kind == "f" and reading.kind != "date":
        reading = whole_labels(reading)
    kind = {"date": "number", "text": "category"}.get(reading.kind, reading.kind)
    return replace(reading, kind=kind, left_out=None)


def whole_labels(reading: Reading) -> Reading:
    """Whole numbers with gaps as integers, so that the label 1 is not shown as 1.0."""
    known = reading.values.dropna()
    whole = (known == known.round()).all() and known.abs().max() < 2**53
    return reading.cast("Int64") if whole and len(known) < len(reading.values) else reading
