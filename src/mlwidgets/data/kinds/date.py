"""Dates: a trend in years, and the cycles that the rows span."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import SplineTransformer

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.kind import Kind, Part, Use, calling
from mlwidgets.data.kinds.number import amount_parts
from mlwidgets.data.naming import column_name
from mlwidgets.data.parsing.cleaning import to_date, to_years
from mlwidgets.data.parsing.dates import YEAR, as_dates, conformed_dates, date_text, in_years
from mlwidgets.data.parsing.steps import Reading

_SAMPLED_ROWS = 2000
_ROWS_PER_PLACE = 3
_TRACED = 10  #: Places to a period that show its shape. Fewer make false, slow waves.


@dataclass(frozen=True)
class Cycle:
    """A period with a name for each of its places. The year 0 starts at the first of them."""

    places: tuple[str, ...]
    per_year: float  #: Places in a year.
    days: float  #: What the rows must span.

    def place(self, years: np.ndarray) -> np.ndarray:
        return np.floor(np.round(years * self.per_year, 4)) % len(self.places)


CYCLES = {
    "hour": Cycle(tuple(f"{hour:02d}:00" for hour in range(24)), 24 * YEAR, 2),
    "weekday": Cycle(tuple(calendar.day_name[(5 + day) % 7] for day in range(7)), YEAR, 14),
    "month": Cycle(tuple(f"around 1 {month}" for month in calendar.month_abbr[1:]), 12, 350),
}


class Date(Kind):
    name = "date"
    numeric = True

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        if (dated := as_dates(reading, asked)) is None:
            return None
        years = in_years(dated, noted=False)
        some = years.values.sample(min(len(years.values), _SAMPLED_ROWS), random_state=0).dropna()
        span = (years.values.max() - years.values.min()) * YEAR
        cycles = () if reading.target else _cycles(some.unique(), span)
        years = replace(years, daily=bool(((some * YEAR).round(6) % 1 == 0).all()))
        text = "holds dates, which were turned into decimal years"
        if not cycles:
            compact = dated.format == "%Y%m%d" and not asked
            undo = ("Read as a number", "types", "number") if compact else None
            return years.noting("converted", text, undo=undo)
        text += f"; a model of the target can also use their {' and '.join(cycles)}"
        undo = "Read as a number", "types", "number"
        return replace(years, cycles=cycles).noting("converted", text, undo=undo)

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        return conformed_dates(values, reading)

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        yield from amount_parts(column, use)
        if use.task.supervised:
            yield from (_cycle_part(column, name, use) for name in column.cycles)

    def shown(self, value: Any) -> str | None:
        return date_text(value) if np.isfinite(value) else None

    def typed(self, text: str, column: Column) -> Any:
        years = to_years(to_date(pd.Series([text]), "ISO8601")).iloc[0]
        if np.isnan(years):
            raise ValueError(
                f"{column_name(column.name)} takes a date, such as 2024-03-31; got {text!r}."
            )
        return float(years)

    def rounded(self, value: Any, column: Column) -> Any:
        per_year = YEAR * (1 if column.daily else 24 * 60)
        return 2000 + float(np.rint((value - 2000) * per_year)) / per_year


def blurred_period(column: Column, years: float, places: int) -> float:
    """In years, the longest of a day and a week that so many places cannot trace; else 0."""
    periods = [days / YEAR for name, days in (("hour", 1), ("weekday", 7)) if name in column.cycles]
    return max((each for each in periods if places * each < _TRACED * years), default=0)


def _cycles(some: np.ndarray, span: float) -> tuple[str, ...]:
    """Those that the rows span, and in which they fall at several places."""
    gaps = np.diff(np.sort(some)) * YEAR
    found = []
    for name, cycle in CYCLES.items():
        count = len(cycle.places)
        if not span >= cycle.days or len(some) < _ROWS_PER_PLACE * count:
            continue
        places = np.unique(cycle.place(some))
        # Monthly rows fall on every weekday by accident, and summer time moves midnight by an hour.
        if len(places) > 2 and gaps.min() < 0.9 * count * YEAR / cycle.per_year:
            found.append(name)
    return tuple(found)


def _cycle_part(column: Column, name: str, use: Use) -> Part:
    """An indicator of each place, which fades into the next. Only weekdays change at a stroke."""
    cycle = CYCLES[name]
    steps: list[tuple[str, Any]] = [(f"{name}s", calling("mul", round(cycle.per_year, 4)))]
    if name == "weekday" or use.native:
        steps += [("exact", calling("round", 6)), ("whole", calling("floordiv", 1))]
    if use.native:
        steps += [("cycle", calling("mod", len(cycle.places))), ("fill", calling("fillna", -1))]
        return Part(name, column, 1, steps, lambda _: [f"{column.name}: {name}"])
    spline = SplineTransformer(
        degree=1,
        knots=np.arange(len(cycle.places) + 1)[:, None],
        extrapolation="periodic",
        include_bias=not use.linear,
    )
    steps += [("impute", SimpleImputer(keep_empty_features=True)), ("cycle", spline)]
    names = [f"{column.name}: {place}" for place in cycle.places[: -1 if use.linear else None]]
    return Part(name, column, len(names), steps, lambda _: names, apart=True)
