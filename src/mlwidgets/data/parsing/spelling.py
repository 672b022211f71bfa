"""Recognise gaps, numbers and dates that are written as text."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing.cleaning import to_date, to_number, to_years
from mlwidgets.data.parsing.dtypes import is_text
from mlwidgets.data.parsing.steps import Reading, Step, run

#: Text that is a gap in any column, in lower case.
GAPS = frozenset({"", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "nat", "\\n"})
#: Text that is a gap among numbers or dates, though it could be the level of a category.
NUMBER_GAPS = GAPS | {
    *("none", "missing", "unknown", "nil", "nd", "n.d."),
    *("-", "--", "---", "–", "—", ".", "..", "*"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
READ_DATES = 0.95  #: The share of a column's texts that must be dates.
_SAMPLE = 300
_CURRENCIES = (r"\$|USD", "€|EUR", "£|GBP", "CHF", "¥", "₹", "₩")
_DATE_SHAPE = re.compile(
    r"(?:\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|\d{4}-\d\d|[A-Za-z]{3,9} \d{1,2},? \d{4}"
    r"|\d{4}[- ][A-Za-z]{3,9}"
    r"|[A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3}-\d\d|\d\d?/\d{4}|\d{4}/\d\d|\d{4}年\d\d?月(?:\d\d?日)?"
    r")(?:[ T]\d{1,2}:\d\d.*)?|[12]\d{7}[T ]\d\d:?\d\d.*"
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DAYS = (
    *(f"%d{mark}%m{mark}{year}" for year in ("%Y", "%y") for mark in "/.-"),
    *(f"%m{mark}%d{mark}{year}" for year in ("%Y", "%y") for mark in "/.-"),
    *(f"%d{mark}{month}{mark}%Y" for month in ("%b", "%B") for mark in " -/"),
    *(f"{month}{rest}%Y" for month in ("%b", "%B") for rest in (" %d, ", " %d ", " ", "-")),
    *("%Y %b", "%Y-%b", "%Y %B", "%Y-%B", "%Y %b %d", "%Y-%b-%d"),
    *("%d-%b-%y", "%d %b %y", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%b-%y", "%m/%Y", "%Y/%m", "%Y年%m月"),
)


def is_gap(texts: pd.Series) -> np.ndarray:
    """Mark the texts that stand for a missing number or date."""
    return (texts.isna() | texts.str.strip().str.lower().isin(NUMBER_GAPS)).to_numpy()


def has_digits(texts: pd.Series) -> bool:
    """Tell whether the first texts have a digit, as any number, amount or date does."""
    return bool(re.search(r"\d", "".join(texts.array[:_SAMPLE].dropna().tolist())))


def has_dates(texts: pd.Series) -> bool:
    return any(map(_DATE_SHAPE.fullmatch, texts.tolist()))


def are_codes(levels: Any) -> bool:
    """Tell whether levels are the likes of "EU" and "AS", among which "NA" is no gap."""
    codes = all(len(level) == 2 and level.isalpha() and level.isupper() for level in levels)
    return codes and len(set(levels) - {"NA"}) > 1


def is_padded(texts: pd.Series) -> bool:
    """Tell whether these are codes such as ``007``, which would lose their zeros as numbers."""
    padded = bool(texts.str.fullmatch(r" *0[0-9]+ *", na=False).any())
    return padded and not texts.str.contains(r"[0-9][.,][0-9]|^ *-[0-9]", na=False).any()


def decimal_mark(texts: pd.Series) -> str | None:
    """Return the decimal mark that more of these texts need, or None if it is a tie."""
    marked = texts[texts.str.contains(".", regex=False) | texts.str.contains(",", regex=False)]
    if marked.empty:
        return None
    marked = marked.iloc[:: 1 + len(marked) // 5000]
    point, comma = (to_number(marked, mark).count() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


@dataclass(frozen=True)
class NumberFormat:
    """How a column of text reads as numbers."""

    decimal: str
    na_texts: tuple[str, ...]  #: Texts such as ``?``.
    strays: tuple[str, ...]  #: Other texts that are not numbers.
    n_missing: int  #: Rows that hold either.
    doubtful: str | None  #: A text such as ``1,234``, if nothing settles the decimal mark.


def as_numbers(
    texts: pd.Series, counts: np.ndarray, decimal: str | None = None, *, insist: bool = False
) -> NumberFormat | None:
    """Read a tally as numbers, or give None if it holds something else.

    ``decimal`` is used where the column itself does not show its mark. With ``insist``, one number
    is enough.
    """
    if not insist and not has_digits(texts):
        return None
    if not insist and len(texts) > 10 * _SAMPLE:
        sample = texts.iloc[:: len(texts) // _SAMPLE]
        if to_number(sample, decimal_mark(sample) or ".").count() < len(sample) / 2:
            return None
    if sum(texts.str.contains(sign).any() for sign in _CURRENCIES) > 1:
        return None  # Different currencies are different units.
    mark = decimal_mark(texts) or decimal
    read = to_number(texts, mark or ".").notna().to_numpy()
    gap = np.zeros(len(texts), dtype=bool)
    gap[~read] = is_gap(texts[~read])
    stray = ~read & ~gap
    distinct, stray_rows = read.sum(), counts[stray].sum()
    share = stray_rows / max(counts[~gap].sum(), 1)
    # A few levels such as 0, 1, 2 and "3+" are a category, not numbers with a typing error.
    tolerable = (stray_rows == 1 and distinct >= 4) or (
        distinct > 10 and (share <= 0.05 or (stray.sum() <= 3 and share < 0.5))
    )
    if not distinct or (stray_rows and not tolerable and not insist):
        return None
    either = texts[read & texts.str.contains("[.,]")] if mark is None else texts[:0]
    either = either[~either.str.contains(r"^\W*[$£¥₹₩]")]  # These are written with a point.
    n_missing, doubtful = int(counts[~read].sum()), next(iter(either), None)
    return NumberFormat(mark or ".", tuple(texts[gap]), tuple(texts[stray]), n_missing, doubtful)


def parse_numbers(reading: Reading, numbers: NumberFormat) -> Reading:
    """Turn a column of text into the numbers that it spells."""
    step = Step(to_number) if numbers.decimal == "." else Step(to_number, decimal=",")
    plain, texts = Step(pd.to_numeric, errors="coerce"), reading.tally[0]
    if is_text(reading.values) and plain(texts).astype("float64").equals(step(texts)):
        step = plain
    unread = numbers.strays + numbers.na_texts
    reading = reading.then(step, decimal=numbers.decimal, na_texts=unread)
    values = reading.values.to_numpy(dtype=float)
    whole = (values == np.rint(values)).all() and np.abs(values).max() < 2**53
    reading = reading.cast("int64" if whole else "float64")
    text = "holds numbers written as text, which were read as numbers"
    if unread:
        rows = counted(numbers.n_missing, "row")
        text += f", with {listed(unread, 4)} in {rows} counted as missing"
    return reading.noting("converted", text, warning=bool(numbers.strays))


def date_formats(texts: pd.Series, dayfirst: bool | None = None) -> list[str]:
    """Return the formats that best read these distinct texts: none, one, or two that disagree."""
    stripped = (text.strip() for text in texts.array[:_SAMPLE].tolist() if isinstance(text, str))
    if not (sample := list(filter(_DATE_SHAPE.fullmatch, stripped))):
        return []
    texts = texts[~is_gap(texts)]
    probe = pd.Series(sample[:: max(len(sample) // 3, 1)])
    times = _TIMES if probe.str.contains(":").any() else _TIMES[:1]
    formats = [day + time for day in _DAYS for time in times]
    if probe.str.match(r"\d{4}(?:-\d|\d{4})").any():
        formats = ["ISO8601"]
    if dayfirst is not None:
        ruled_out = "%m" if dayfirst else ("%d/%m", "%d.%m", "%d-%m")
        formats = [form for form in formats if not form.startswith(ruled_out)]
    read = {f: to_date(texts, f) for f in formats if to_date(probe, f).notna().any()}
    best = max((dates.count() for dates in read.values()), default=0)
    if best < READ_DATES * len(texts):
        return []
    first, *others = (f for f, dates in read.items() if dates.count() == best)
    return [first, *(f for f in others if not read[f].equals(read[first]))][:2]


def parse_years(values: pd.Series, reading: Reading) -> pd.Series:
    """Read dates that are written as the table's were, or in ISO 8601, as decimal years."""
    years = to_years(run(reading.date_steps or [Step(to_date, "ISO8601")], values))
    return years.fillna(to_years(to_date(values, "ISO8601"))) if years.hasnans else years
