"""Recognise numbers that are written with a unit, as a bound, or on a clock."""

import re
from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing.cleaning import from_clock, to_quantity, to_total
from mlwidgets.data.parsing.spelling import decimal_mark, is_gap
from mlwidgets.data.parsing.steps import AS_CATEGORY, Reading, Step

#: Units that measure the same thing, with their sizes. A plural is taken for its singular.
FAMILIES: tuple[dict[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "gram": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "inch": 0.0254, "ft": 0.3048}
    | {"yd": 0.9144, "mi": 1609.344, "mile": 1609.344},
    {"ml": 1, "cc": 1, "cl": 10, "dl": 100, "l": 1e3, "litre": 1e3, "liter": 1e3},
    {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600}
    | {"hour": 3600, "day": 86400, "week": 604800, "month": 2629746, "year": 31556952},
    {"m2": 1, "m²": 1, "sqm": 1, "sqft": 0.09290304, "sq ft": 0.09290304, "ha": 1e4},
    {"w": 1, "kw": 1e3, "hp": 745.69987, "bhp": 745.69987, "ps": 735.49875},
    {"km/h": 1, "kph": 1, "mph": 1.609344, "m/s": 3.6},
    {"kb": 1, "mb": 1024, "gb": 1024**2, "tb": 1024**3},
    {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
)
MAGNITUDES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9, "万": 1e4, "亿": 1e8}
MOST_UNITS = 3  #: With more that do not convert, the letters are part of a name, as in 12A.
READ = 0.9  #: The share of rows that must have the shape.
MOST_SLOTS = 48  #: So few times, each in many rows, are slots of the day and make a category.
_SAMPLE = 300
_MONEY = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|BRL|MXN|SEK|NOK|DKK|PLN|AED|ZAR|Rs|Rp|RM|[Kk]r"
)
_SHAPE = re.compile(
    rf"([<>≤≥~= ]*)((?:{_MONEY})\.?|[A-Z]{{0,2}}[$€£¥₹₩]|)\s*"
    r"([-+−]?[\d.,]*\d(?:\s\d{3}\b[\d.,]*)*)\+?\s*((?:[^\W\d]|[°%$€£¥₹₩/])[^\d]{0,11}[23]?)?"
)
_PART = re.compile(r"\d *([a-z]+|['\"])")
_ORDINALS = {"st", "nd", "rd", "th"}


def quantity_step(reading: Reading) -> Step | None:
    """Return the step that read a column's units, parts or clock times, if one did."""
    return reading.step(to_quantity) or reading.step(to_total) or reading.step(from_clock)


def with_clock(reading: Reading, asked: bool) -> Reading | None:
    """Read times such as 1:56:07, in units of their last part."""
    texts, counts = reading.tally
    if not texts.iloc[:_SAMPLE].str.contains(":", regex=False).any():
        return None
    read = from_clock(texts).notna().to_numpy()
    if read.sum() < 3 or counts[read].sum() < READ * counts[~is_gap(texts)].sum():
        return None
    if not asked and read.sum() <= min(MOST_SLOTS, counts.sum() / 10):
        return None
    unit = "seconds" if texts.str.contains(r":\d\d:").any() else "sixtieths (1:30 is 90)"
    reading = reading.then(Step(from_clock), na_texts=tuple(texts[~read]))
    text = f"holds times, which were read as {unit}"
    return _note_unread(reading.noting("converted", text, undo=AS_CATEGORY), texts, counts)


def with_units(reading: Reading, asked: bool) -> Reading | None:
    """Read amounts such as "74 bhp" and "<0.8", all in the commonest unit."""
    texts, counts = reading.tally
    head = texts.iloc[:_SAMPLE]
    if not asked and sum(map(bool, map(_split, head))) < len(head) / 2:
        return None
    gap, rows, amounts, bounds = is_gap(texts), Counter[str](), set(), []
    for text, count in zip(texts.tolist(), counts.tolist(), strict=True):
        if match := _split(text):
            rows[(match[2] + (match[4] or "")).lower()] += count
            amounts.add(match[3])
            bounds += [text] * bool(match[1].strip())
    if not rows or not (asked or rows.total() >= READ * counts[~gap].sum()):
        return None
    units = _factors(rows)
    others = [unit for unit in rows if unit not in units]
    # A few levels such as 1, 2 and "3+", or "<50" and ">50", are a category.
    few = len(amounts) <= (2 if any(units) and not others and not bounds else 10)
    share = sum(rows[unit] for unit in others) / rows.total()
    named = share > 1 - READ and (len(others) >= MOST_UNITS or min(map(len, others)) < 2)
    named &= not all(re.fullmatch(f"[$€£¥₹₩]|{_MONEY}", unit, re.I) for unit in others)
    if not asked and (few or named or _ORDINALS.intersection(rows)):
        return None

    decimal = decimal_mark(texts.str.replace(r"[^0-9.,]", "", regex=True)) or "."
    step = Step(to_quantity, units, **({"decimal": ","} if decimal == "," else {}))
    unread = step(texts).isna().to_numpy()
    n_unread = counts[unread & ~gap].sum()
    if unread.all() or (not asked and n_unread > (share + 1 - READ) * counts.sum()):
        return None  # such as the version 1.2.3
    reading = reading.then(step, na_texts=tuple(texts[unread]), decimal=decimal)
    main = next(iter(units))
    text = f"holds amounts in {literal(main)}" if main else "holds numbers written as text"
    text += ", which were read as numbers"
    if converted := [unit for unit, factor in units.items() if factor != 1]:
        text += f", with {listed(converted, 4)} converted"
    if bounds:
        text += f"; a bound such as {literal(bounds[0])} counts as its limit"
    reading = reading.noting("converted", text, undo=None if asked else AS_CATEGORY)
    if others and main:
        count = counted(sum(rows[unit] for unit in others), "row")
        text = f"mixes units: {count} in {listed(others, 3)} cannot be converted to {literal(main)}"
        return reading.noting("units", f"{text}, and count as missing", warning=True)
    return _note_unread(reading, texts, counts)


def with_parts(reading: Reading, asked: bool) -> Reading | None:
    """Read amounts such as "2h 15m" and 5'10", in the smallest of their units."""
    texts, counts = reading.tally
    cells = [_PART.findall(text.lower()) for text in texts.iloc[:_SAMPLE].tolist()]
    written = {unit for cell in cells if len(set(cell)) > 1 for unit in cell}
    family = next((table for table in _IN_PARTS if written <= table.keys()), None)
    if not written or family is None:
        return None
    main = min(sorted(written), key=family.__getitem__)
    units = {unit: round(size / family[main], 9) for unit, size in family.items()}
    sizes = {units.get(unit) for text in texts.tolist() for unit in _PART.findall(text.lower())}
    step = Step(to_total, {unit: size for unit, size in units.items() if size in sizes})
    unread, gap = step(texts).isna().to_numpy(), is_gap(texts)
    if not asked and counts[unread & ~gap].sum() > (1 - READ) * counts.sum():
        return None
    text = f"holds amounts in several parts, which were added up in {literal(main)}"
    reading = reading.then(step, na_texts=tuple(texts[unread]))
    return _note_unread(reading.noting("converted", text, undo=AS_CATEGORY), texts, counts)


def _with_plurals(family: dict[str, float]) -> dict[str, float]:
    return {f"{unit}s": size for unit, size in family.items()} | family


_IN_PARTS = (
    _with_plurals(FAMILIES[0]),
    _with_plurals(FAMILIES[1]) | {"'": 0.3048, '"': 0.0254},
    _with_plurals(FAMILIES[3]) | {"m": 60, "d": 86400},
)


def _split(text: str) -> re.Match[str] | None:
    narrow = (normalize("NFKC", c) if "\uff01" <= c <= "\uff5e" else c for c in text)
    return _SHAPE.fullmatch((text if text.isascii() else "".join(narrow)).strip())


def _factors(rows: Counter[str]) -> dict[str, float]:
    """Map each unit to its size in the commonest, which comes first. A bare number is in that."""
    written = [unit for unit, _ in rows.most_common() if unit]
    sizes = {unit: unit.lstrip("$€£¥₹₩") for unit in written}
    one_currency = len({unit.removesuffix(size) for unit, size in sizes.items()}) == 1
    if one_currency and set(sizes.values()) <= set(MAGNITUDES) and set(written) != {"m"}:
        return {"": 1} | {unit: MAGNITUDES[size] for unit, size in sizes.items()}
    if not written:
        return {"": 1}
    main = written[0]
    family = next((table for table in map(_with_plurals, FAMILIES) if main in table), None)
    if family is None and rows[main] < rows[""] / 4:  # a slip of the finger, such as 1O
        return {"": 1}
    family = family or dict.fromkeys([main, f"{main}s", main.removesuffix("s")], 1)
    factors = {u: family[u] / family[main] for u in written if u in family} | {"": 1}
    return {unit: 1 if factor == 1 else factor for unit, factor in factors.items()}


def _note_unread(reading: Reading, texts: pd.Series, counts: np.ndarray) -> Reading:
    """Name the texts of a tally that became gaps, other than the usual ways to write one."""
    unread = texts.isin(reading.na_texts).to_numpy() & ~is_gap(texts)
    rows = counted(int(counts[unread].sum()), "row")
    text = f"has {listed(texts[unread], 4)} in {rows}, counted as missing"
    return reading.noting("gaps", text, warning=True) if unread.any() else reading
