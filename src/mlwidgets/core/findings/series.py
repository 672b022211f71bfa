"""Regular series in a table: their time, its step and seasons, and what tells them apart."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.findings.date_parts import part_of
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.findings.time import is_stamp, ticks_a_second
from mlwidgets.core.splitting.keys import Time, key_column
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.table import Table
from mlwidgets.models.forecasting import panel as panels
from mlwidgets.models.forecasting.lags import known_mean
from mlwidgets.models.forecasting.panel import Layout, Panel
from mlwidgets.runtime.cache import cached

SEARCHED_ROWS, SEARCHED_COLUMNS = 50_000, 20
TIED = 0.02  #: The share of rows that may repeat a period of their series.
_COUNTED = {"quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}
_DAYS = {"year": 365, "quarter": 91, "month": 30.5, "week": 7, "day": 1, "hour": 1 / 24}
_DAYS |= {"half-hour": 1 / 48, "minute": 1 / 1440}
_TICKS = {1: "s", 1e3: "ms", 1e6: "us", 1e9: "ns"}
_BEFORE = {"day": "the day before", "week": "last week", "year": "last year"}


@dataclass(frozen=True, eq=False)
class RegularSeries:
    panel: Panel  #: With no other column, and a horizon of one.
    unit: str  #: A period, as in "week".
    naive: dict[int, str]  #: Each naive forecast in words, by its lag.

    @cached_property
    def names(self) -> list[str]:
        """Of each series, by its keys. A number comes with the name of its column."""
        parts = [
            [f"{name} {key}" if str(key)[:1].isdigit() else str(key) for key in keys]
            for name, keys in self.panel.keys.items()
        ]
        return [" · ".join(each) for each in zip(*parts, strict=True)] or ["the series"]

    def span(self, n_periods: int) -> str:
        return self.unit if n_periods == 1 else counted(n_periods, self.unit)

    def when(self, period: Any) -> str:
        """Write a period as briefly as its length allows."""
        if not isinstance(period, pd.Timestamp):
            return f"{period:.10g}"
        forms = {"year": "%Y", "quarter": f"%Y Q{period.quarter}", "month": "%b %Y"}
        forms |= dict.fromkeys(("week", "day"), "%d %b %Y")
        return period.strftime(forms.get(self.unit, "%d %b %H:%M"))

    @property
    def usual_horizon(self) -> int:
        season = min(self.panel.layout.seasons, default=4)
        return max(1, min(season if season <= 48 else 8, self.panel.y.shape[1] // 5))


def columns_of(table: Table, names: list[Hashable]) -> pd.DataFrame:
    """Return columns, or levels of the index, by position."""
    return pd.DataFrame({name: key_column(table, name).reset_index(drop=True) for name in names})


@cached
def regular_series(
    findings: Findings, time: Time | None, series: tuple[Hashable, ...] | None
) -> RegularSeries:
    """Find what is not given. Raises an error that names the cause if the rows form no series."""
    clocks, errors = [time] if time else findings.clocks[:5], []
    if not clocks:
        raise ValueError("A forecast needs to know each row's time. Name its column with time=.")
    sizes = {c: len(columns_of(findings.table, list(c)).drop_duplicates()) for c in clocks}
    for clock in sorted(clocks, key=lambda clock: -sizes[clock]):
        try:
            return _series_on(findings, clock, series)
        except ValueError as error:
            errors.append(f"{listed(clock)} gives no regular series: {error}")
    raise ValueError(errors[0])


@cached
def possible_series(
    findings: Findings, time: Time | None, series: tuple[Hashable, ...] | None
) -> RegularSeries | None:
    """Return the series along this time, or else along any, if there are some."""
    for clock in dict.fromkeys([time, None]):
        with suppress(ValueError):
            return regular_series(findings, clock, series)
    return None


def _series_on(
    findings: Findings, clock: Time, series: tuple[Hashable, ...] | None
) -> RegularSeries:
    table, time = findings.table, _units(findings.table, clock)
    stamps = panels.to_stamps(columns_of(table, list(clock)), time)
    rows = findings.rows[stamps.notna()[findings.rows]]
    periods = panels.period_grid(stamps[rows], 1)
    if series is None:
        series = _series_columns(
            findings, clock, rows, periods.get_indexer(stamps[rows], "nearest")
        )
    dtype = table.given(clock[0]).dtype if clock[0] in table.columns else None
    zone = getattr(dtype, "tz", None)
    layout = Layout(table.target, time, series, zone=zone and str(zone))
    panel = panels.to_panel(columns_of(table, [*clock, *series, table.target]), layout, 1)
    if (tied := len(rows) - np.isfinite(panel.y).sum()) > TIED * len(rows):
        keys = literal([*series, *clock])
        raise ValueError(
            f"{counted(tied, 'row')} share a period with another, and nothing is summed unasked. "
            "Name the columns that tell them apart with series=, or total them first: "
            f"df.groupby({keys}, as_index=False)[{literal(table.target)}].sum()."
        )
    unit, naive = _calendar(table, panel)
    naive = {lag: words for lag, words in naive.items() if lag + 8 <= panel.y.shape[1]}
    layout = replace(layout, seasons=tuple(naive))
    return RegularSeries(replace(panel, layout=layout), unit, {1: "the last value"} | naive)


def _units(table: Table, clock: Time) -> dict[Hashable, str]:
    def unit(name: Hashable) -> str:
        column = table.columns.get(name)
        if column and column.kind == "date":
            return "date"
        if len(clock) > 1:
            part, is_number = part_of(table, name), column and column.kind == "number"
            return part if part and (is_number or part == "month") else "clock"
        if ticks := ticks_a_second(table, name):
            return _TICKS[ticks]
        return "yyyymm" if column and column.whole and is_stamp(table, name) else "count"

    time = {name: unit(name) for name in clock}
    units = list(time.values())
    if len(clock) > 1 and (units[0] not in ("date", "year") or "date" in units[1:]):
        raise ValueError("its parts do not make a date. Join them with pd.to_datetime.")
    if units == ["count"] and key_column(table, clock[0]).dtype.kind not in "iuf":
        raise ValueError("it is not a column of dates or numbers. Convert it with pd.to_datetime.")
    return time


def series_candidates(findings: Findings) -> list[Hashable]:
    """List the columns that could name series: levels of the index, then labels, then numbers."""
    table, timed = findings.table, {name for clock in findings.clocks for name in clock}
    levels = [n for n in table.data.index.names if n is not None and n not in table.columns]
    columns = [
        column
        for column in table.columns.values()
        if column.kind != "date" and (column.whole or column.kind != "number")
        if 1 < column.distinct <= len(table.data) / 3 and column.name != table.target
    ]
    names = [*levels, *(c.name for c in sorted(columns, key=lambda c: c.kind == "number"))]
    return [name for name in names if name not in timed][:SEARCHED_COLUMNS]


def _series_columns(
    findings: Findings, clock: Time, rows: np.ndarray, places: np.ndarray
) -> tuple[Hashable, ...]:
    """Add the column that parts most rows of one period, while the series still run on."""
    latest = np.argsort(places, kind="stable")[-SEARCHED_ROWS:]
    rows, places, span = rows[latest], places[latest], places.max() + 2

    def judged(names: list[Hashable]) -> tuple[int, float]:
        """Return the rows that repeat a period, and the share that follow on from another."""
        series = np.zeros(len(rows), dtype=np.int64)
        for name in names:
            series = pd.factorize(series * (len(rows) + 1) + codes[name])[0]
        gaps = np.diff(np.sort(series * span + places))
        return int(np.sum(gaps == 0)), np.sum(gaps == 1) / max(np.sum(gaps > 0), 1)

    chosen: list[Hashable] = []
    if (ties := judged(chosen)[0]) <= TIED * len(rows):
        return ()
    codes = {
        name: pd.factorize(key_column(findings.table, name).iloc[rows], use_na_sentinel=False)[0]
        for name in series_candidates(findings)
        if name not in clock
    }
    while ties:
        tried = {name: judged([*chosen, name]) for name in codes if name not in chosen}
        fewer = {n: each for n, each in tried.items() if each[0] < ties and each[1] > 0.5}
        name = min(fewer, key=lambda n: (-round(fewer[n][1], 1), fewer[n][0]), default=None)
        if name is None or (ties <= TIED * len(rows) and fewer[name][1] < judged(chosen)[1] - 1e-3):
            break
        chosen, ties = [*chosen, name], fewer[name][0]
    for name in chosen[::-1]:
        if judged(others := [n for n in chosen if n != name])[0] == ties:
            chosen = others
    return tuple(name for name in codes if name in chosen)


def _calendar(table: Table, panel: Panel) -> tuple[str, dict[int, str]]:
    """Return what a period is called, and the words for each season's naive forecast."""
    periods = panel.periods
    if isinstance(periods, pd.DatetimeIndex):
        days = (periods[1:] - periods[:-1]).median() / panels.DAY
        unit = next((unit for unit, n in _DAYS.items() if abs(days / n - 1) < 0.05), "period")
        seasons = panels.calendar_seasons(periods).items()
        return unit, {lag: f"the same {unit} {_BEFORE[cycle]}" for cycle, lag in seasons}
    (name,) = panel.layout.time
    unit = (periods[1] - periods[0] == 1 and part_of(table, name)) or "period"
    lag = None if unit == "year" else _measured_season(panel.y) or _COUNTED.get(unit)
    return unit, {lag: f"the value {lag} {unit}s before"} if lag else {}


def _measured_season(y: np.ndarray) -> int | None:
    """Return the lag at which changes clearly repeat, in the periods before any back-test."""
    changes = np.diff(y[:200, : min(y.shape[1] * 6 // 10, 3_000)])
    changes = np.nan_to_num(changes - known_mean(changes))
    changes /= np.sqrt((changes**2).sum(1, keepdims=True)) + 1e-300
    n = changes.shape[1]
    correlations = np.fft.irfft(np.abs(np.fft.rfft(changes, 2 * n)) ** 2).mean(0)[: n // 2 + 1]
    if len(correlations) < 4:
        return None
    lag = 3 + int(correlations[3:].argmax())
    dips = correlations[1:lag].min() < 0
    return lag if dips and correlations[lag] > max(0.15, 3.5 / np.sqrt(changes.size)) else None
