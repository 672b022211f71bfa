"""Find dates, and move between them and the decimal years that stand for them."""

import re
from datetime import date

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing import cleaning
from mlwidgets.data.parsing.gaps import refuse_lost
from mlwidgets.data.parsing.spelling import READ_DATES, date_formats, has_dates, is_gap, parse_years
from mlwidgets.data.parsing.steps import Reading, Step, run

YEAR = 365.2425  #: In days.
IN_YEARS = "holds dates, which were turned into decimal years"
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_FEWEST_COMPACT = 5
_YEARS_AHEAD = 30
_SAMPLE = 300
_PERIOD = re.compile(r"(1[6-9]|20)\d\d\W?[QMW]\d\d?|[QMW]\d\d?\W(1[6-9]|20)\d\d", re.I)
_RANGE = re.compile(r".{0,20}\d.{0,10}(?: to |[-–—~/]).{6,30}\d *")
_ZONE_NAME = re.compile(r"[A-Za-z]\w*(/[\w+-]+)*")


def as_dates(reading: Reading, asked: bool) -> Reading | None:
    """Return the column with a date dtype, or None if it holds something else."""
    code = reading.values.dtype.kind
    if code == "M":
        return reading
    if code not in "iufO" or (first := _first_text(reading.values)) is None:
        return None
    if (asked or not reading.target) and (compact := _compact(reading, first, asked)):
        return compact
    if code == "O" and (dated := dates_from_text(reading, asked)):
        return dated
    if asked and cleaning.from_serial(reading.values).count() == reading.values.count():
        return _parse(reading, "a spreadsheet's day numbers", Step(cleaning.from_serial))
    return None


def _parse(reading: Reading, form: str, *steps: Step) -> Reading:
    return reading.then(*steps, format=form, date_steps=reading.date_steps + steps)


def dates_from_text(reading: Reading, asked: bool) -> Reading | None:
    texts = reading.tally[0]
    before, formats = _text_formats(texts)
    if len(formats) > 1 and asked:
        raise ValueError(f"types: column {literal(reading.name)} {_doubt(texts)}.")
    if len(formats) == 1:
        reading = _parse(reading, formats[0], *before, Step(cleaning.to_date, formats[0]))
    elif period := _first_period(texts):
        reading = _parse(reading, f"periods such as {period}", Step(cleaning.from_period))
    else:
        return None
    unread = tuple(texts[run(reading.date_steps, texts).isna()])
    reading = reading.then(na_texts=unread)
    if formats and "%y" in formats[0]:
        reading = _parse(reading, formats[0], Step(cleaning.from_year, _first_year(reading.values)))
    if before:
        reading = reading.noting("converted", "has ranges of dates, which count as their last day")
    if unread:
        return reading.noting("gaps", f"has {listed(unread, 4)}, counted as missing")
    return reading


def _text_formats(texts: pd.Series) -> tuple[tuple[Step, ...], list[str]]:
    """Return the step that ends ranges of dates, if there are any, and the formats after it."""
    formats = date_formats(texts)
    unread = texts[cleaning.to_date(texts, formats[0]).isna()] if formats else texts
    suspects = [text for text in unread.array[:_SAMPLE].tolist() if _RANGE.fullmatch(text)]
    if suspects and has_dates(cleaning.range_end(pd.Series(suspects))):
        ends = cleaning.range_end(texts)
        if (ends != texts.str.strip()).any() and (ranged := date_formats(ends)):
            return (Step(cleaning.range_end),), ranged
    return (), formats


def _first_period(texts: pd.Series) -> str | None:
    """Return the first text, if the texts are quarters, months or weeks of a year."""
    first = next(filter(_PERIOD.fullmatch, texts.array[:20].tolist()), None)
    read = first and cleaning.from_period(texts).count() >= READ_DATES * np.count_nonzero(
        ~is_gap(texts)
    )
    return first if read else None


def flag_ambiguous_dates(reading: Reading, plain: Reading) -> Reading:
    """Leave a column out if, as ``plain``, it holds dates that can be read in two ways."""
    if plain.values.dtype.kind != "O" or len(_text_formats(plain.tally[0])[1]) < 2:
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
    dates = cleaning.to_date(texts, form).where(texts.str.len() == len(first))
    if dates.hasnans or not (asked or (len(texts) >= _FEWEST_COMPACT and dates.max().year <= 2100)):
        return None
    return _parse(reading, form, Step(cleaning.to_date, form))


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
        reading = reading.then(Step(cleaning.to_date, "ISO8601"))
    return reading.then(Step(cleaning.to_years))


def with_zone(reading: Reading, values: pd.Series) -> Reading:
    """Add the step that brings new rows to the clock of ``values``, the column as it was given."""
    zone = getattr(getattr(values.dtype, "pyarrow_dtype", values.dtype), "tz", None)
    if not (zone and _ZONE_NAME.fullmatch(str(zone))):
        if not zone and values.dtype.kind != "O":
            return reading
        sample = values.iloc[:: len(values) // _SAMPLE + 1]
        hours = tuple(sorted(cleaning.utc_offsets(sample).dropna().unique().tolist()))
        if not hours or hours[-1] - hours[0] > 1:  # Rows from many places each keep their clock.
            return reading
        if hours != (0,):
            return reading.then(new_row_steps=(Step(cleaning.to_offset, hours),))
        zone = "UTC"
    if str(zone) == "UTC" and "hour" in reading.cycles:
        text = "is in UTC; if its rows follow a local clock, convert it to that time zone first"
        reading = reading.noting("converted", text)
    return reading.then(new_row_steps=(Step(cleaning.to_zone, str(zone)),))


def conform_dates(values: pd.Series, reading: Reading) -> pd.Series:
    """Convert new dates to years. They may be written as the table's were, or be years already."""
    values = values.infer_objects()
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    numeric = values.dtype.kind in "biuf"
    if numeric and not (values > 9999).any():
        return values.astype("float64")
    compact = numeric and not reading.step(cleaning.from_serial)
    clean = parse_years(values.astype("Int64") if compact else values, reading)
    if infer_dtype(values) != "string":
        clean = clean.fillna(
            cleaning.to_number(cleaning.as_text(values)).where(lambda year: year < 1e4)
        )
    refuse_lost(values, clean, reading, f"dates ({reading.format or 'ISO8601'})")
    return clean


def moment(years: float) -> np.datetime64:
    """Return the date of a decimal year, to the second."""
    return np.datetime64("2000-01-01") + np.timedelta64(round((years - 2000) * YEAR * 86400), "s")


def date_text(years: float) -> str:
    """Write ``2020-07-02``, with the time of day if it has one."""
    return str(moment(years)).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
