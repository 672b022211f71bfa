"""The functions that clean a column. Exported scripts print them, so they need only each other."""

import numpy as np
import pandas as pd


def as_text(column: pd.Series) -> pd.Series:
    """Convert any values to text. Gaps stay gaps."""
    return column.astype(pd.StringDtype(na_value=np.nan))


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


def to_text(column: pd.Series) -> pd.Series:
    """Decode bytes."""
    return as_text(column.str.decode("utf-8", errors="backslashreplace"))


def to_date(column: pd.Series, format: str) -> pd.Series:
    """Read text as dates. Anything else becomes a gap."""
    text = as_text(column).str.strip()
    return pd.to_datetime(text, format=format, errors="coerce", utc=True).dt.tz_localize(None)


def from_year(dates: pd.Series, first: int) -> pd.Series:
    """Move dates that had two-digit years into the hundred years that start with ``first``."""
    century = pd.DateOffset(years=100)
    dates = dates.mask(dates.dt.year < first, dates + century)
    return dates.mask(dates.dt.year >= first + 100, dates - century)


def to_years(column: pd.Series) -> pd.Series:
    """Convert dates to years of equal length: the start of July 2020 is 2020.5."""
    dates = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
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
