"""The functions that clean a column. Exported scripts print them, so each stands alone."""

import numpy as np
import pandas as pd


def to_number(column: pd.Series, decimal: str = ".") -> pd.Series:
    """Read text such as "$1,200.50" or "12%" as numbers. Anything else becomes a gap."""
    if column.dtype == object:
        column = column.map(lambda v: v if isinstance(v, str) else str(v).replace(".", decimal))
    codes, values = pd.factorize(column)
    text = pd.Series(values).astype("str").str.replace("\u2212", "-")
    signs = r"\s*(?:(?:US|R)?\$|[€£¥₹₩%]|USD|EUR|GBP|CHF)\s*"
    text = text.str.replace("[\xa0\u202f]", " ", regex=True).str.replace(signs, "", regex=True)
    text = text.str.strip().str.replace(r"^\((.+)\)$|^([0-9.,]+)-$", r"-\1\2", regex=True)
    group = "[, '’]" if decimal == "." else "[. '’]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*{group}[0-9]{{3}})+)"
    number = f"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    text = text.where(text.str.fullmatch(number)).str.replace(group, "", regex=True)
    numbers = np.append(text.str.replace(decimal, ".").astype("float64"), np.nan)
    numbers[np.isinf(numbers)] = np.nan
    return pd.Series(numbers[codes], index=column.index)


def to_category(column: pd.Series, spellings: tuple = (), gaps: tuple = ()) -> pd.Series:
    """Trim text, match it to the usual spellings whatever its case, and blank out the gaps."""
    codes, values = pd.factorize(column.astype("str"))
    usual = {text.lower(): text for text in spellings} | dict.fromkeys(("", *map(str.lower, gaps)))
    texts = [" ".join(text.split()) for text in values.tolist()]
    levels = pd.array([usual.get(text.lower(), text) for text in texts], dtype="str")
    return pd.Series(levels.take(codes, allow_fill=True), index=column.index)


def to_date(column: pd.Series, format: str) -> pd.Series:
    """Read text as dates. Anything else becomes a gap."""
    text = column.astype("str").str.strip()
    return pd.to_datetime(text, format=format, errors="coerce", utc=True).dt.tz_localize(None)


def to_years(column: pd.Series) -> pd.Series:
    """Dates as decimal years: the start of July 2020 is 2020.5."""
    dates = pd.to_datetime(column, utc=True).dt
    days = dates.dayofyear - 1 + (dates.hour + dates.minute / 60 + dates.second / 3600) / 24
    return (dates.year + (days + dates.microsecond / 864e8) / (365 + dates.is_leap_year)) * 1.0


def to_seconds(column: pd.Series) -> pd.Series:
    """Durations as seconds."""
    return pd.to_timedelta(column).dt.total_seconds().astype("float64")


def to_flag(column: pd.Series) -> pd.Series:
    """True, False or a gap, from booleans, their names, or 1 and 0."""
    flags = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
    return column.astype("str").str.strip().str.lower().map(flags).astype(object)


def without(column: pd.Series, values: tuple) -> pd.Series:
    """Turn the given values into gaps."""
    return column.mask(column.isin(values))
