"""The functions that clean a column. Exported scripts print them, so they need only each other."""

import numpy as np
import pandas as pd


def as_text(column: pd.Series) -> pd.Series:
    """Convert any values to text. Gaps stay gaps."""
    old = pd.__version__.startswith("2.2.")  # It has the same type under another name.
    return column.astype("string[pyarrow_numpy]" if old else pd.StringDtype(na_value=np.nan))


TEXT = as_text(pd.Series(dtype=object)).dtype  #: That of every clean column of text.
#: pandas 2.2 misses some of the matches when it replaces a list or dict of values in that dtype.
CAN_REPLACE_TEXT = TEXT.storage != "pyarrow_numpy"


def to_number(column: pd.Series, decimal: str = ".") -> pd.Series:
    """Read text such as "$1,200.50" or "12%" as numbers. Anything else becomes a gap."""
    if column.dtype == object:
        column = column.map(lambda v: v if isinstance(v, str) else str(v).replace(".", decimal))
    codes, values = pd.factorize(column)
    text = as_text(pd.Series(values))
    plain = text.str.fullmatch(f"-?[0-9]+(?:[{decimal}][0-9]+)?")
    odd = text[~plain].str.replace("\u2212", "-").str.replace("[\xa0\u202f]", " ", regex=True)
    odd = odd.str.replace(r"\s*(?:(?:US|R)?\$|[€£¥₹₩%]|USD|EUR|GBP|CHF)\s*", "", regex=True)
    odd = odd.str.strip().str.replace(r"^\((.+)\)$|^([0-9.,]+)-$", r"-\1\2", regex=True)
    group, lakhs = ("[, '’]", "(?:,[0-9]{2})*") if decimal == "." else ("[. '’]", "")
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}{lakhs}(?:{group}[0-9]{{3}})+)"
    number = f"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    odd = odd.where(odd.str.fullmatch(number)).str.replace(group, "", regex=True)
    numbers = np.full(len(text) + 1, np.nan)
    for part in (text[plain], odd):
        numbers[part.index] = part.str.replace(decimal, ".").astype("float64")
    numbers[np.isinf(numbers)] = np.nan
    return pd.Series(numbers[codes], index=column.index)


def to_quantity(column: pd.Series, units: dict, decimal: str = ".") -> pd.Series:
    """Read text such as "74 bhp" or "<0.8", times its unit's factor. Other units become gaps."""
    codes, values = pd.factorize(as_text(column))
    narrow = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x2212: "-"}
    text = pd.Series(values, dtype=object).str.translate(narrow).str.strip()
    amount = r"([-+]?[\d.,]*\d(?:\s\d{3}\b[\d.,]*)*)\+?"
    parts = text.str.extract(rf"^[<>≤≥~= ]*((?:[A-Za-z]+\.?)?[$€£¥₹₩]?)\s*{amount}\s*(.*)$")
    digits = parts[1].str.replace(r"[,\s]" if decimal == "." else r"[.\s]", "", regex=True)
    digits = digits.str.replace(decimal, ".")
    factors = (parts[0] + parts[2]).str.lower().map(units).astype("float64")
    numbers = np.append(pd.to_numeric(digits, errors="coerce") * factors, np.nan)
    return pd.Series(numbers[codes], index=column.index)


def to_total(column: pd.Series, units: dict) -> pd.Series:
    """Add up the parts of text such as "2h 15m", each times its unit's factor."""
    codes, values = pd.factorize(as_text(column))
    text, part = pd.Series(values, dtype=object).str.lower(), r"(\d+(?:\.\d+)?) *([a-z]+|['\"])"
    parts = text[text.str.replace(part, "", regex=True).str.strip(" ,") == ""].str.extractall(part)
    sizes = parts[0].astype("float64") * parts[1].map(units).astype("float64")
    totals = sizes.fillna(np.inf).groupby(level=0).sum().replace(np.inf, np.nan).reindex(text.index)
    return pd.Series(np.append(totals, np.nan)[codes], index=column.index)


def from_clock(column: pd.Series) -> pd.Series:
    """Read m:ss or h:mm:ss, perhaps after "2 days", as seconds. Anything else becomes a gap."""
    clock = r"^\s*(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)\s*$"
    parts = as_text(column).str.extract(clock)
    days, hours, minutes, seconds = (parts[place].astype("float64") for place in range(4))
    return (days.fillna(0) * 24 + hours.fillna(0)) * 3600 + minutes * 60 + seconds


def trimmed(column: pd.Series) -> pd.Series:
    """Strip text of stray spaces and invisible marks."""
    codes, values = pd.factorize(as_text(column))
    texts = [" ".join(text.strip("\0\u200b\ufeff").split()) for text in values.tolist()]
    return pd.Series(pd.array(texts, values.dtype).take(codes, allow_fill=True), index=column.index)


def respelt(column: pd.Series, usual: dict) -> pd.Series:
    """Replace many spellings at once."""
    return as_text(column.map(usual)).fillna(column)


def recode(column: pd.Series, mapping: dict) -> pd.Series:
    """Replace codes by their labels, or labels by their codes. Other values stay."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    mapped = pd.Series([mapping.get(value, value) for value in values.tolist()])
    return mapped.take(codes).set_axis(column.index)


def to_text(column: pd.Series) -> pd.Series:
    """Decode bytes."""
    return as_text(column.str.decode("utf-8", errors="backslashreplace"))


def without_offset(column: pd.Series) -> pd.Series:
    """Strip times of their offset from UTC, which leaves what the local clock showed."""
    offset = r"([T ]\d\d:?\d\d[\d:.]*) ?(?:Z|UTC|[+-]\d\d[\d:]*)$"
    return as_text(column).str.strip().str.replace(offset, r"\1", regex=True)


def to_date(column: pd.Series, format: str) -> pd.Series:
    """Read text as dates, by the local clock. Anything else becomes a gap."""
    dates = pd.to_datetime(without_offset(column), format=format, errors="coerce", utc=True)
    return dates.dt.tz_localize(None)


def to_instant(column: pd.Series) -> pd.Series:
    """Read the times that have an offset, in UTC. Anything else becomes a gap."""
    text = as_text(column).str.strip()
    zoned = text.where(text != without_offset(text))
    return pd.to_datetime(zoned, format="ISO8601", errors="coerce", utc=True)


def to_zone(column: pd.Series, zone: str) -> pd.Series:
    """Convert the times that have an offset to a time zone. Others are local already."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_convert(zone)
    moved = to_instant(column).dt.tz_convert(zone)
    return as_text(moved).fillna(as_text(column)) if moved.count() else column


def utc_offsets(column: pd.Series) -> pd.Series:
    """Return the hours by which each time is ahead of UTC, or a gap if it does not say."""
    ahead = to_date(column, "ISO8601") - to_instant(column).dt.tz_localize(None)
    return ahead.dt.total_seconds() / 3600


def to_offset(column: pd.Series, hours: tuple) -> pd.Series:
    """Convert times to the table's offset, unless they are at it but for daylight saving."""
    given = utc_offsets(column)
    local = given.isna() | given.isin(hours) | ((given - hours[0]).abs().eq(1) & given.ne(0))
    if local.all():
        return column
    if len(hours) > 1:
        raise ValueError(
            f"Column {column.name!r} has times at UTC{given[~local].iloc[0]:+g}, but the table's "
            f"are at UTC{hours[0]:+g} and UTC{hours[1]:+g}. Convert them to its time zone."
        )
    moved = to_date(column, "ISO8601") + pd.to_timedelta(hours[0] - given, unit="h")
    return as_text(column).where(local, as_text(moved))


def range_end(column: pd.Series) -> pd.Series:
    """Keep the last date of a range, such as "3-5 May 2020" or "2020-05-03 to 2020-05-05"."""
    month = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    text = as_text(column).str.strip()
    for start in (
        rf"^({month} )\d\d? ?[-–] ?(\d\d?,? \d+$)",
        rf"^()[\d ,./:T-]{{0,20}}(?:{month})?[\d ,./-]{{0,10}}(?: to | - |[–—~]) *(.)",
        rf"^()(?:\d\d?|\d\d? {month}|{month} \d\d?)-(\d\d? {month} |{month} \d\d?,? )",
        r"^()(?:\d+[/.]\d+[/.]\d+-|\d{4}-\d\d-\d\d/)(\d+[-/.]\d)",
    ):
        text = text.str.replace(start, r"\1\2", regex=True)
    return text


def from_period(column: pd.Series) -> pd.Series:
    """Read the likes of "1981 Q1", "Q1-1981", "1975M01" and "1991 W06" as their first days."""
    codes, values = pd.factorize(as_text(column))
    text = pd.Series(values).str.strip().str.upper()
    text = text.str.replace(r"^([QMW]\d\d?)\W?(\d{4})$", r"\2\1", regex=True)
    parts = text.str.extract(r"^(\d{4})\W?(?:Q([1-4])|M(\d\d?)|W([0-4]?\d|5[0-3]))$")
    year, quarter, month, week = (parts[place].astype("float64") for place in range(4))
    month = month.fillna(3 * quarter - 2).fillna(1)
    first = to_date((10_000 * year + 100 * month + 1).astype("Int64"), "%Y%m%d")
    days = 7 * (week - 1) + 3 - (first.dt.day_of_week + 3) % 7  # Week 1 holds 4 January.
    dates = first + pd.to_timedelta(days.fillna(0), unit="D")
    return pd.Series(dates.array.take(codes, allow_fill=True), index=column.index)


def from_serial(column: pd.Series) -> pd.Series:
    """Read a spreadsheet's day numbers, such as 45000, as dates. Dates stay as they are."""
    days = pd.to_numeric(column.astype(object), errors="coerce").astype("float64")
    seconds = (86_400 * days.where(days.between(10_000, 80_000))).round()
    dates = pd.Timestamp("1899-12-30") + pd.to_timedelta(seconds, unit="s")
    return dates.where(days.notna(), to_date(column.where(days.isna()), "ISO8601"))


def from_year(dates: pd.Series, first: int) -> pd.Series:
    """Move dates that had two-digit years into the hundred years that start with ``first``."""
    century = pd.DateOffset(years=100)
    dates = dates.mask(dates.dt.year < first, dates + century)
    return dates.mask(dates.dt.year >= first + 100, dates - century)


def to_years(column: pd.Series) -> pd.Series:
    """Convert local dates to years of equal length: the start of July 2020 is 2020.5."""
    if column.dtype.kind != "M":
        column = without_offset(column)
    dates = pd.to_datetime(column).dt.tz_localize(None).to_numpy("datetime64[us]")
    days = (dates - np.datetime64("2000-01-01")) / np.timedelta64(1, "D")
    return pd.Series(2000 + days / 365.2425, index=column.index)


def to_seconds(column: pd.Series) -> pd.Series:
    """Convert durations to seconds."""
    return pd.to_timedelta(column).dt.total_seconds().astype("float64")


def to_flag(column: pd.Series) -> pd.Series:
    """Read booleans, their names, or 1 and 0 as True, False or a gap."""
    flags = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
    return as_text(column).str.strip().str.lower().map(flags).astype(object)


def with_level(column: pd.Series, level: str) -> pd.Series:
    """Put back a level such as "None", which pandas reads from a file as NaN."""
    values = column.astype(object)
    lost = np.array([isinstance(v, float) and np.isnan(v) for v in values], dtype=bool)
    return values.mask(lost, level)


def to_codes(column: pd.Series, width: int) -> pd.Series:
    """Put back codes such as "007", which pandas reads from a file as numbers."""
    if column.dtype.kind not in "iuf":
        return column
    return as_text(column).str.removesuffix(".0").str.zfill(width)


def without(column: pd.Series, values: tuple) -> pd.Series:
    """Turn the given values into gaps."""
    return column.mask(column.isin(values))
