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
from mlwidgets.data.parsing import dates
from mlwidgets.data.parsing.cleaning import to_date, to_years
from mlwidgets.data.parsing.steps import AS_NUMBER, Reading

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
    "hour": Cycle(tuple(f"{hour:02d}:00" for hour in range(24)), 24 * dates.YEAR, 2),
    "weekday": Cycle(tuple(calendar.day_name[(5 + day) % 7] for day in range(7)), dates.YEAR, 14),
    "month": Cycle(tuple(f"around 1 {month}" for month in calendar.month_abbr[1:]), 12, 350),
}


class Date(Kind):
    name = "date"
    numeric = True

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        if (dated := dates.as_dates(reading, asked)) is None:
            return None
        years = dates.in_years(dated)
        sample = years.values.sample(min(len(years.values), _SAMPLED_ROWS), random_state=0).dropna()
        span = (years.values.max() - years.values.min()) * dates.YEAR
        cycles = () if reading.target else _cycles(sample.unique(), span)
        years = replace(years, daily=bool(((sample * dates.YEAR).round(6) % 1 == 0).all()))
        text = dates.IN_YEARS
        if cycles:
            text += f"; a model of the target can also use their {' and '.join(cycles)}"
        undo = AS_NUMBER if cycles or (dated.format == "%Y%m%d" and not asked) else None
        return replace(years, cycles=cycles).noting("converted", text, undo=undo)

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        return dates.conform_dates(values, reading)

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        yield from amount_parts(column, use)
        if use.task.supervised:
            yield from (_cycle_part(column, name, use) for name in column.cycles)

    def shown(self, value: Any) -> str | None:
        return dates.date_text(value) if np.isfinite(value) else None

    def typed(self, text: str, column: Column) -> Any:
        years = to_years(to_date(pd.Series([text]), "ISO8601")).iloc[0]
        if np.isnan(years):
            name = column_name(column.name)
            raise ValueError(f"{name} takes a date, such as 2024-03-31; got {text!r}.")
        return float(years)

    def rounded(self, value: Any, column: Column) -> Any:
        per_year = dates.YEAR * (1 if column.daily else 24 * 60)
        return 2000 + float(np.rint((value - 2000) * per_year)) / per_year


def blurred_period(column: Column, years: float, places: int) -> float:
    """Return, in years, the longer of a day and a week that so many places miss; else 0."""
    periods = [
        days / dates.YEAR for name, days in (("hour", 1), ("weekday", 7)) if name in column.cycles
    ]
    return max((each for each in periods if places * each < _TRACED * years), default=0)


def _cycles(years: np.ndarray, span: float) -> tuple[str, ...]:
    """Return the cycles that the rows span, and in which they fall at several places."""
    intervals = np.diff(np.sort(years)) * dates.YEAR
    spanned = []
    for name, cycle in CYCLES.items():
        count = len(cycle.places)
        if not span >= cycle.days or len(years) < 2:
            continue
        places = np.unique(cycle.place(years))
        steps = (
            count * dates.YEAR / cycle.per_year / intervals.min()
        )  # Quarters fill four of the months.
        enough = len(years) >= _ROWS_PER_PLACE * min(count, round(steps))
        # Monthly rows fall on every weekday by accident, and summer time moves midnight by an hour.
        if enough and len(places) > 2 and 0.9 * steps > 1:
            spanned.append(name)
    return tuple(spanned)


def _cycle_part(column: Column, name: str, use: Use) -> Part:
    """Encode each place as an indicator that fades into the next; weekdays do not fade."""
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
