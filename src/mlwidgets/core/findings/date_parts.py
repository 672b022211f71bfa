"""A date that is spread over several columns, known by their names or by their values."""

from collections.abc import Hashable, Iterator

import numpy as np

from mlwidgets.core.findings import sample
from mlwidgets.core.splitting.keys import Time, time_values
from mlwidgets.data.effects import is_balanced, is_in_runs
from mlwidgets.data.naming import name_words
from mlwidgets.data.table import Table

PARTS = {
    "year": ("year", "yr", "yy", "yyyy", "jahr", "année", "año", "ano", "年", "年份"),
    "quarter": ("quarter", "qtr", "quartal", "trimestre", "季度"),
    "month": ("month", "mnth", "mon", "mo", "mm", "monat", "mois", "mes", "月", "月份"),
    "week": ("week", "wk"),
    "day": ("day", "dd", "doy", "tag", "jour", "día", "dia", "giorno", "日"),
    "hour": ("hour", "hr", "hh", "stunde", "heure", "hora"),
    "minute": ("minute",),
    "second": ("second",),
}
_RANGES = {"quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 31), "hour": (0, 24)}
_FILLED = {12: "month", 24: "hour", 52: "week", 53: "week"} | dict.fromkeys(range(28, 32), "day")
_INITIALS = {part[0]: part for part in ("year", *_RANGES)}
_WITHIN = {"day": "month", "hour": "day"}
_YEARS = 1800, 2100
_PROBED_ROWS = 1_000


def date_parts(table: Table) -> Iterator[Time]:
    """Yield each date's columns, from the largest unit down."""
    for family in (*_named_alike(table), *_side_by_side(table)):
        if "month" in family:
            family.pop("week", None)
        if _is_date(table, family):
            yield _in_order(family)


def part_of(table: Table, name: Hashable) -> str | None:
    """Return the unit of a column that is known to be part of a date."""
    words = name_words(name)
    named = (part for part, spellings in PARTS.items() if set(words).intersection(spellings))
    return next(named, None) or part_by_values(table, name)


def part_by_values(table: Table, name: Hashable) -> str | None:
    """Return the unit that its values could be: months, if they fill the range of no other."""
    column = table.columns.get(name)
    if not (column and column.kind == "number") or name == table.target:
        return None
    if column.distinct > (_YEARS[1] - _YEARS[0]) * (1 if column.whole else 12):
        return None
    initial = _INITIALS.get(str(name).lower())
    values = table.arrays[name][:: len(table.data) // _PROBED_ROWS + 1]
    values = values.to_numpy(dtype=float, na_value=np.nan)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if _YEARS[0] <= low <= high <= _YEARS[1] or (initial == "year" and 0 <= low <= high < 100):
        return "year"
    if not column.whole:  # Only years come in fractions, such as 1950.25.
        return None
    part = initial if initial in _RANGES else _FILLED.get(column.distinct, "month")
    return part if _RANGES[part][0] <= low <= high <= _RANGES[part][1] else None


def _named_alike(table: Table) -> Iterator[dict[str, Hashable]]:
    """Yield units whose names otherwise agree, as ``Yr Sold`` and ``Mo Sold`` do."""
    families: dict[frozenset[str], dict[str, Hashable]] = {}
    for name, column in table.columns.items():
        words = set(name_words(name))
        for part, spellings in PARTS.items():
            usable = column.whole or (part == "month" and column.kind == "category")
            if usable and name != table.target and words.intersection(spellings):
                families.setdefault(frozenset(words - set(spellings)), {}).setdefault(part, name)
        if (unit := _INITIALS.get(str(name).lower())) and unit == part_by_values(table, name):
            families.setdefault(frozenset(), {}).setdefault(unit, name)
    yield from families.values()


def _side_by_side(table: Table) -> Iterator[dict[str, Hashable]]:
    """Yield neighbouring columns whose values make a calendar, whatever their names."""
    names = list(table.columns)
    anchors = [at for at, column in enumerate(table.columns.values()) if column.distinct in _FILLED]
    for anchor in anchors[: sample.MOST_COLUMNS]:
        if (unit := part_by_values(table, names[anchor])) is None:
            continue
        family = {unit: names[anchor]}
        for side in (reversed(names[:anchor]), names[anchor + 1 :]):
            for name in side:
                if (unit := part_by_values(table, name)) is None or unit in family:
                    break
                family[unit] = name
        month = table.columns.get(family.get("month"))
        if month and month.distinct < 12 and "day" not in family:
            family.pop("month")
        full = month and month.distinct == 12 and {"year", "day"} <= family.keys()
        if _is_date(table, family) and (full or _fills_a_calendar(table, family)):
            yield family


def _is_date(table: Table, family: dict[str, Hashable]) -> bool:
    """Tell whether the parts hold a year, or a day that is known beyond its month."""
    dated = "day" in family and ("month" in family or table.columns[family["day"]].distinct > 31)
    return len(family) > 1 and ("year" in family or dated)


def _in_order(family: dict[str, Hashable]) -> Time:
    return tuple(family[part] for part in PARTS if part in family)


def _fills_a_calendar(table: Table, family: dict[str, Hashable]) -> bool:
    """Tell whether the rows run in this order, or each time has as many rows as the next.

    Subjects that are numbered up to 12, 24 or 30 are no months, hours or days.
    """
    time = _in_order(family)
    if any(part in family and larger not in family for part, larger in _WITHIN.items()):
        return False
    if is_in_runs(table.arrays[time[-1]]) and not is_in_runs(table.arrays[time[0]]):
        return False
    if "year" not in family and is_balanced(table.data[family["month"]]):  # Months differ.
        return False
    times = time_values(table, time)
    distinct, sizes = np.unique(times := times[np.isfinite(times)], return_counts=True)
    if len(distinct) < 2:
        return False
    even = np.mean(sizes == np.median(sizes)) > 0.8 and np.mean(np.diff(distinct) == 1) > 0.7
    return bool(even or sample.is_sorted(times))
