"""The functions that clean a column. Exported scripts print them, so each stands alone."""

import numpy as np
import pandas as pd


def to_number(column: pd.Series, decimal: str = ".") -> pd.Series:
    """Read text such as "$1,200.50" or "12%" as numbers. Anything else becomes a gap."""
    if column.dtype == object:
        column = column.map(lambda v: v if isinstance(v, str) else str(v).replace(".", decimal))
    codes, values = pd.factorize(column)
    text = pd.Series(values).astype("str")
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


def to_category(column: pd.Series, spellings: tuple = (), gaps: tuple = ()) -> pd.Series:
    """Trim text, match it to the usual spellings whatever its case, and blank out the gaps."""
    codes, values = pd.factorize(column.astype("str"))
    texts = [" ".join(text.strip("\0\u200b\ufeff").split()) for text in values.tolist()]
    every = pd.Series([*spellings, "", *gaps, *texts], dtype=object)
    keys = every.str.normalize("NFKC").str.lower().tolist()
    usual = dict(zip(keys, [*spellings, None, *[None] * len(gaps)], strict=False))
    levels = pd.array(list(map(usual.get, keys[len(keys) - len(texts) :], texts)), dtype="str")
    return pd.Series(levels.take(codes, allow_fill=True), index=column.index)


def to_text(column: pd.Series) -> pd.Series:
    """Bytes as text."""
    return column.str.decode("utf-8", errors="backslashreplace").astype("str")


def to_date(column: pd.Series, format: str) -> pd.Series:
    """Read text as dates. Anything else becomes a gap."""
    text = column.astype("str").str.strip()
    return pd.to_datetime(text, format=format, errors="coerce", utc=True).dt.tz_localize(None)


def to_years(column: pd.Series) -> pd.Series:
    """Dates as decimal years: the start of July 2020 is 2020.5."""
    dates = pd.to_datetime(column, utc=True).dt
    days = dates.day_of_year - 1 + (dates.hour + dates.minute / 60 + dates.second / 3600) / 24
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
