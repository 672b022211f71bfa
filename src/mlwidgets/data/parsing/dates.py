"""Find dates, and move between them and the decimal years that stand for them."""

from datetime import date

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing.cleaning import as_text, from_year, to_date, to_number, to_years
from mlwidgets.data.parsing.gaps import refuse_lost
from mlwidgets.data.parsing.spelling import date_formats, is_gap
from mlwidgets.data.parsing.steps import Reading, Step

YEAR = 365.2425  #: In days.
IN_YEARS = "holds dates, which were turned into decimal years"
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_FEWEST_COMPACT = 5
_YEARS_AHEAD = 30


def as_dates(reading: Reading, asked: bool) -> Reading | None:
    """Return the column with a date dtype, or None if it holds something else."""
    code = reading.values.dtype.kind
    if code == "M":
        return reading
    if code not in "iufO" or (first := _first_text(reading.values)) is None:
        return None
    if (asked or not reading.target) and (compact := _compact(reading, first, asked)):
        return compact
    if code != "O":
        return None
    texts = reading.tally[0]
    formats = date_formats(texts)
    if len(formats) > 1 and asked:
        raise ValueError(f"types: column {literal(reading.name)} {_doubt(texts)}.")
    if len(formats) != 1:
        return None
    unread = tuple(texts[to_date(texts, formats[0]).isna()])
    reading = reading.then(Step(to_date, formats[0]), format=formats[0], na_texts=unread)
    if "%y" in formats[0]:
        reading = reading.then(Step(from_year, _first_year(reading.values)))
    if unread:
        return reading.noting("gaps", f"has {listed(unread, 4)}, counted as missing")
    return reading


def flag_ambiguous_dates(reading: Reading, plain: Reading) -> Reading:
    """Leave a column out if, as ``plain``, it holds dates that can be read in two ways."""
    if plain.values.dtype.kind != "O" or len(date_formats(plain.tally[0])) < 2:
        return reading
    return reading.noting("ambiguous", _doubt(plain.tally[0])).then(left_out="ambiguous date")


def _doubt(texts: pd.Series) -> str:
    return (
        f"has dates such as {literal(texts[~is_gap(texts)].iloc[0])} that could be day first "
        "or month first; say which with dayfirst= in read_table or pd.to_datetime"
    )


def _first_text(values: pd.Series) -> str | None:
    """Return the first value that is no gap. It is seldom far down."""
    for part in (values.array[:100], values.array):
        if len(known := part.dropna()):
            return str(known[0]).removesuffix(".0")
    return None


def _compact(reading: Reading, first: str, asked: bool) -> Reading | None:
    """Read digits such as 20140501, if every one of them is a date."""
    values, form = reading.values, _COMPACT.get(len(first))
    if not form or not first.isdecimal() or not (asked or 1800 <= int(first[:4]) <= 2100):
        return None
    if values.dtype.kind == "f":
        if not ((values.dropna() % 1 == 0).all() and values.abs().max() < 2**53):
            return None
        reading = reading.cast("Int64")
    texts = reading.tally[0]
    dates = to_date(texts, form).where(texts.str.len() == len(first))
    if dates.hasnans or not (asked or (len(texts) >= _FEWEST_COMPACT and dates.max().year <= 2100)):
        return None
    return reading.then(Step(to_date, form), format=form)


def _first_year(dates: pd.Series) -> int:
    """Choose a century in which two-digit years lie close together, and not far in the future."""
    years = np.unique(dates.dt.year.dropna().to_numpy(dtype=int) % 100)
    gaps = np.diff(years, prepend=years[-1] - 100)
    start, length, now = 2000 + years[gaps.argmax()], 100 - gaps.max(), date.today().year
    if start > now + 5 or start + length > now + _YEARS_AHEAD:
        start -= 100
    return int(start - gaps.max() // 2)


def in_years(reading: Reading) -> Reading:
    """Convert a column with a date dtype to decimal years."""
    if isinstance(reading.values.dtype, pd.ArrowDtype):
        reading = reading.then(Step(to_date, "ISO8601"))
    return reading.then(Step(to_years))


def conform_dates(values: pd.Series, reading: Reading) -> pd.Series:
    """Convert new dates to years. They may be written as the table's were, or be years already."""
    values = values.infer_objects()
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    numeric = values.dtype.kind in "biuf"
    if numeric and not (values > 9999).any():
        return values.astype("float64")
    text = values.astype("Int64") if numeric else values
    dates = to_date(text, reading.format or "ISO8601")
    if century := reading.step(from_year):
        dates = century(dates)
    clean = to_years(dates).fillna(to_years(to_date(text, "ISO8601")))
    if infer_dtype(values) != "string":
        clean = clean.fillna(to_number(as_text(values)).where(lambda year: year < 1e4))
    refuse_lost(values, clean, reading, f"dates ({reading.format or 'ISO8601'})")
    return clean


def moment(years: float) -> np.datetime64:
    """Return the date of a decimal year, to the second."""
    return np.datetime64("2000-01-01") + np.timedelta64(round((years - 2000) * YEAR * 86400), "s")


def date_text(years: float) -> str:
    """Write ``2020-07-02``, with the time of day if it has one."""
    return str(moment(years)).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
