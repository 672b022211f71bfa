"""Amounts: plain, written as text, with a unit, or as a duration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.impute import MissingIndicator, SimpleImputer

from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.identifiers import are_numbered_levels
from mlwidgets.data.kinds.kind import NUMBERS, Kind, Part, Use
from mlwidgets.data.naming import name_words
from mlwidgets.data.parsing import cleaning, spelling
from mlwidgets.data.parsing.dates import IN_YEARS, conform_dates, dates_from_text, in_years
from mlwidgets.data.parsing.dtypes import is_flag, plain_flags, plain_numbers
from mlwidgets.data.parsing.gaps import refuse_lost
from mlwidgets.data.parsing.quantities import quantity_step, with_clock, with_parts, with_units
from mlwidgets.data.parsing.steps import Reading, Step

_MOST_DIGIT_LABELS = 20


class Numeric(Kind):
    name = "number"
    numeric = True

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        values = reading.values
        if is_flag(values):
            dtype = "float64" if values.hasnans else "int64"
            return plain_flags(reading).cast(dtype) if asked else None
        text_dates = asked and values.dtype.kind == "O" and dates_from_text(reading, asked)
        if text_dates or values.dtype.kind == "M":
            return in_years(text_dates or reading).noting("converted", IN_YEARS)
        if values.dtype.kind == "m":
            text = "holds durations, which were turned into seconds"
            return reading.then(Step(cleaning.to_seconds)).noting("converted", text)
        clean = plain_numbers(reading) if values.dtype.kind in "iuf" else _from_text(reading, asked)
        return None if clean and not asked and are_numbered_levels(clean) else clean

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        if reading.step(cleaning.to_years):
            return conform_dates(values, reading)
        return conformed_numbers(values, reading)

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        yield from amount_parts(column, use)


def amount_parts(column: Column, use: Use) -> Iterator[Part]:
    """Yield the column and any flag of its gaps. Boosting needs a patchy one filled."""
    filled = use.native and column.patchy and not use.all_codes
    if filled:
        yield Part("patchy", column, 1, [("impute", SimpleImputer(keep_empty_features=True))])
    else:
        yield Part(NUMBERS, column)
    if filled or (column.coded and use.task.supervised and not use.native):
        steps = [("flag", MissingIndicator(features="all"))]
        yield Part("gaps", column, 1, steps, lambda _: [f"{column.name} = (missing)"])


def conformed_numbers(values: pd.Series, reading: Reading) -> pd.Series:
    """Convert new values to numbers, whatever dtype they come in."""
    values = values.infer_objects()
    inferred = infer_dtype(values)
    if values.dtype.kind in "biuf":
        clean = values.astype("float64")
        return (
            cleaning.without(clean, (np.inf, -np.inf))
            if np.isinf(clean.to_numpy()).any()
            else clean
        )
    if reading.step(cleaning.to_seconds) and (values.dtype.kind == "m" or inferred == "timedelta"):
        return cleaning.to_seconds(values)
    if inferred == "boolean":
        return cleaning.to_flag(values).astype("float64")
    decimal = reading.decimal or spelling.decimal_mark(cleaning.as_text(values.dropna())) or "."
    clean = cleaning.to_number(
        values if values.dtype == object else cleaning.as_text(values), decimal
    )
    expected = "numbers"
    if step := reading.step(cleaning.to_quantity):
        clean = step(values).where(values.map(lambda v: isinstance(v, str)).astype(bool), clean)
        expected += f" in {literal(unit)}" if (unit := next(iter(step.args[0]))) else ""
    elif (step := quantity_step(reading)) or reading.step(cleaning.to_seconds):
        clean = (step or cleaning.from_clock)(values).fillna(clean)
        if not step:  # A duration as pandas writes it, such as "3 days".
            clean = clean.fillna(cleaning.to_seconds(pd.to_timedelta(values, errors="coerce")))
    refuse_lost(values, clean, reading, expected)
    return clean


def _from_text(reading: Reading, asked: bool) -> Reading | None:
    texts, counts = reading.tally
    if not (asked or spelling.has_digits(texts)):
        return None
    if not asked and (
        _are_digit_labels(texts, counts) if reading.target else spelling.is_padded(texts)
    ):
        return None
    numbers = spelling.as_numbers(texts, counts, insist=asked)
    if not numbers or numbers.strays:
        if not asked and _are_lettered_ids(reading):
            return None
        readers = with_clock, with_parts, with_units
        amounts = next(filter(None, (read(reading, asked) for read in readers)), None)
        if amounts and (not numbers or amounts.values.isna().sum() < numbers.n_missing):
            return amounts
    if not numbers:
        empty = asked and spelling.is_gap(texts).all()
        return reading.then(Step(cleaning.to_number), na_texts=tuple(texts)) if empty else None
    reading = spelling.parse_numbers(reading, numbers)
    if numbers.doubtful and "," in numbers.doubtful:
        text = (
            f"has values such as {literal(numbers.doubtful)}, whose comma was taken to mark "
            "thousands; convert the column first if it is a decimal comma"
        )
        return reading.noting("ambiguous", text, warning=True)
    return reading


def _are_digit_labels(texts: pd.Series, counts: np.ndarray) -> bool:
    """Tell whether a target is classes such as "0" and "1", which must come back as text."""
    if len(texts) > min(_MOST_DIGIT_LABELS, counts.sum() / 2):
        return False
    return bool(texts.str.fullmatch("-?[0-9]+").all())


def _are_lettered_ids(reading: Reading) -> bool:
    """Tell whether "207a" and "C310" stand among whole numbers as ids do, and not as slips."""
    texts, counts = reading.tally
    plain = texts.str.fullmatch("[0-9]+").to_numpy(dtype=bool)
    lettered = ~plain & ~spelling.is_gap(texts)
    others = texts[lettered]
    if not plain.any() or not others.str.fullmatch("([0-9]+[-_]?[A-Za-z]|[A-Za-z][0-9]+)").all():
        return False
    if "id" in name_words(reading.name):
        return True
    if not others.str.contains("^[A-Za-z]|[ABab]$").any():  # Other letters are units.
        return False
    if (usual := np.median(counts[plain])) > 1:
        return bool(np.median(counts[lettered]) >= max(2, usual / 2))
    numbers = cleaning.to_number(texts[plain])
    return bool(counts[plain].mean() < 1.02 and numbers.max() - numbers.min() < 3 * len(numbers))
