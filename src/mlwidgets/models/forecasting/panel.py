"""Rows as a panel: a line for each series, and a place for each period."""

import calendar
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)
LONGEST_SEASON = 1_500
MOST_CELLS = 50_000_000
SECONDS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr)}


@dataclass(frozen=True)
class Layout:
    """Which columns hold what.

    ``time`` has each column's unit: ``date`` (a decimal year), ``count``, a part such as ``month``,
    ``yyyymm``, ``clock`` (a time of day as text), or that of a Unix time, such as ``ms``.
    """

    target: Hashable
    time: dict[Hashable, str]
    series: tuple[Hashable, ...] = ()
    seasons: tuple[int, ...] = ()  #: In periods, shortest first.
    zone: str | None = None
    columns: dict[Hashable, tuple[Any, ...]] = field(default_factory=dict)  #: With any levels.
    known: tuple[Hashable, ...] = ()  #: Those of the columns that are known ahead.


@dataclass(frozen=True, eq=False)
class Panel:
    """``y`` is by series and period, up to the last outcome. What is missing stays NaN."""

    layout: Layout
    keys: pd.DataFrame  #: A row for each series.
    periods: pd.Index  #: By the local clock: those of ``y``, and then those to forecast.
    y: np.ndarray
    columns: dict[Hashable, np.ndarray]  #: By level, series and period.
    cells: tuple[np.ndarray, np.ndarray]  #: Each row's series and period; -1 if it has no period.
    ahead: pd.Index  #: The times to forecast.
    steps: np.ndarray  #: How many periods ahead they are. A change of the clocks skips or repeats.

    @property
    def horizon(self) -> int:
        return int(self.steps.max())


def to_stamps(rows: pd.DataFrame, time: dict[Hashable, str]) -> pd.Index:
    """Return each row's local date, or its number where time is only counted."""
    parts = {unit: _as_numbers(rows[name], unit) for name, unit in time.items()}
    if "count" in parts:
        return pd.Index(parts["count"])
    if "yyyymm" in parts:
        parts["year"], parts["month"] = np.divmod(parts["yyyymm"], 100)
    if "date" in parts:
        seconds = 946_684_800 + (parts["date"] - 2000) * 365.2425 * 86_400
    elif "year" in parts:
        months = 12 * (parts["year"] - 1970) + parts.get("month", 3 * parts.get("quarter", 1) - 2)
        days = (months - 1).astype("datetime64[M]").astype("datetime64[D]").astype(float)
        days = days + 3 - (days + 6) % 7 if "week" in parts else days  # the Monday of week 1
        seconds = np.where(np.isnan(months), np.nan, days * 86_400)
    else:
        ((unit, ticks),) = parts.items()
        seconds = ticks / (pd.Timedelta(seconds=1) / pd.Timedelta(1, unit))
    for unit in parts.keys() & SECONDS.keys():
        seconds = seconds + (parts[unit] - (unit in ("week", "day"))) * SECONDS[unit]
    return pd.DatetimeIndex(np.round(seconds + parts.get("clock", 0)).astype("datetime64[s]"))


def _as_numbers(values: pd.Series, unit: str) -> np.ndarray:
    if unit == "clock":
        fields = values.astype("string").str.extract(r"(\d+)\D(\d+)\D?(\d+)?").astype(float)
        return fields.fillna({2: 0}).to_numpy() @ [3600, 60, 1]
    if unit == "month" and values.dtype.kind == "O":
        named = values.astype("string").str[:3].str.lower().map(MONTHS)
        values = named.fillna(pd.to_numeric(values.astype(object), errors="coerce"))
    return values.to_numpy(dtype=float, na_value=np.nan)


def from_stamps(stamps: pd.Index, time: dict[Hashable, str]) -> pd.DataFrame:
    """Return times as the table's columns hold them."""

    def column(unit: str) -> Any:
        if unit == "count":
            return stamps.astype(int) if (stamps % 1 == 0).all() else stamps
        if unit == "date":
            return stamps.normalize() if len(time) > 1 else stamps
        if unit in ("year", "week") and "week" in time.values():
            return stamps.isocalendar()[unit].to_numpy(int)
        if unit == "day" and "month" not in time.values():
            return stamps.dayofyear
        if unit in ("s", "ms", "us", "ns"):
            return stamps.as_unit(unit).asi8
        if unit == "yyyymm":
            return 100 * stamps.year + stamps.month
        return stamps.strftime("%H:%M:%S") if unit == "clock" else getattr(stamps, unit)

    return pd.DataFrame({name: column(unit) for name, unit in time.items()})


def period_grid(stamps: pd.Index, n_ahead: int) -> pd.Index:
    """Return every period from the first stamp until at least ``n_ahead`` past the last.

    Weekdays and hours that never occur, as when a shop is shut, are no periods.
    """
    stamps = stamps.dropna().unique().sort_values()
    if len(stamps) < 3:
        raise ValueError("it has fewer than three different times.")
    dated = isinstance(stamps, pd.DatetimeIndex)
    ticks = stamps.to_numpy(int if dated else float)
    if monthly := dated and np.median(np.diff(ticks)) > 28.5 * 86_400:
        ticks = np.asarray(12 * stamps.year + stamps.month)
    gaps = np.diff(ticks)
    step = np.quantile(gaps, 0.5, method="lower")
    usual = np.abs(gaps - step) < 0.1 * step
    if usual.mean() < 0.5 or np.ptp(ticks) > 20 * step * len(ticks):
        raise ValueError("its times are not evenly spaced. Total the rows by day or week first.")
    last = np.flatnonzero(usual)[-1] + 1
    step = step if dated or step % 1 == 0 else gaps[usual].mean()
    first, end = np.rint((ticks[[0, -1]] - ticks[last]) / step).astype(int)
    week = 604_800 // step if dated and not monthly else 0
    grid = ticks[last] + step * np.arange(first, end + 10 * n_ahead + min(week, 20_000) + 1)
    if not dated:
        return pd.Index(grid)
    if monthly:
        starts = (grid - 12 * 1970 - 1).astype("datetime64[M]").astype("datetime64[s]")
        ends = pd.DatetimeIndex(starts) + pd.offsets.MonthEnd(0)
        days = 31 if stamps[last].is_month_end else stamps[last].day
        return pd.DatetimeIndex(starts) + DAY * (np.minimum(ends.day, days) - 1)
    for cycle in (86_400, 604_800):
        if step < cycle <= np.ptp(ticks) / 3 and cycle % step == 0:
            seen = (np.rint((ticks - grid[0]) / step) * step + grid[0]) % cycle
            grid = grid[np.isin(grid % cycle, seen)]
    return pd.DatetimeIndex(grid.astype("datetime64[s]"))


def calendar_seasons(periods: pd.DatetimeIndex) -> dict[str, int]:
    """Return the periods in a day, a week and a year, as far as each is a season."""
    step = (periods[1:] - periods[:-1]).median()
    if step >= 7 * DAY:
        lengths = {"year": round(365.25 * DAY / step)}
    else:
        daily = int(periods.normalize().value_counts().max())
        weekly = int((periods > periods[-1] - 7 * DAY).sum())
        lengths = {"day": daily, "week": weekly, "year": 52 * weekly * (daily == 1)}
    return {name: length for name, length in lengths.items() if 1 < length <= LONGEST_SEASON}


def to_panel(rows: pd.DataFrame, layout: Layout, horizon: int) -> Panel:
    """Arrange rows by series and period. Of several in one period, the last counts."""
    stamps, names = to_stamps(rows, layout.time), list(layout.series)
    target = rows[layout.target].to_numpy(dtype=float, na_value=np.nan)
    codes = np.zeros(len(rows), dtype=int)
    if names:
        codes = rows.groupby(names, dropna=False, observed=True).ngroup().to_numpy()
    keys = rows[names].iloc[np.unique(codes, return_index=True)[1]].reset_index(drop=True)
    periods = period_grid(stamps[np.isfinite(target)], horizon + 4)
    places = periods.get_indexer(stamps.fillna(periods[0]), method="nearest")
    places[stamps.isna() | (stamps < periods[0] - (periods[1] - periods[0]) / 2)] = -1
    end = places[np.isfinite(target)].max() + 1
    if len(keys) * (end + horizon) > MOST_CELLS:
        raise ValueError(f"{len(keys):,} series of {end:,} periods are too many to hold.")

    ahead, steps = periods[end : end + horizon], np.arange(1, horizon + 1)
    if layout.zone:
        summer, winter = (
            periods[end:].tz_localize(layout.zone, np.full(len(periods) - end, is_summer), "NaT")
            for is_summer in (True, False)
        )
        ahead = summer.dropna().union(winter.dropna())[:horizon]
        steps = periods.get_indexer(ahead.tz_localize(None)) - end + 1
    periods = periods[: end + steps.max()]

    def spread(values: np.ndarray) -> np.ndarray:
        cells = np.full((len(keys), len(periods)), np.nan)
        kept = np.isfinite(values) & (places >= 0) & (places < len(periods))
        cells[codes[kept], places[kept]] = values[kept]
        return cells

    columns = {}
    for name, levels in layout.columns.items():
        parts = [rows[name].isin([level]).where(rows[name].notna()) for level in levels]
        numbers = (part.to_numpy(dtype=float, na_value=np.nan) for part in parts or [rows[name]])
        columns[name] = np.stack(list(map(spread, numbers)))
    y = spread(target)[:, :end]
    return Panel(layout, keys, periods, y, columns, (codes, places), ahead, steps)


def with_rows(history: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Add later rows to a history. Rows that name no series hold for them all."""
    if lacking := [name for name in layout.time if name not in rows]:
        raise ValueError(f"The rows need the column {lacking[0]!r}, to say which period each is.")
    rows = rows[[name for name in history if name in rows]]
    if not all(name in rows for name in layout.series):
        shared = [name for name in layout.series if name in rows]
        keys = history[list(layout.series)].drop_duplicates()
        rows = rows.drop(columns=layout.target, errors="ignore")
        rows = rows.merge(keys, "inner" if shared else "cross", shared or None)
    is_later = to_stamps(rows, layout.time) >= to_stamps(history, layout.time).min()
    return pd.concat([history, rows[is_later]], ignore_index=True)
