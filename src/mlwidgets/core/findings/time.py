"""Time: where a table keeps it, and whether shuffling would let a model see the future."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.date_parts import PARTS, date_parts, part_by_values, part_of
from mlwidgets.core.splitting.keys import Time, key_column, text_index, time_values
from mlwidgets.data.dated_index import INDEX
from mlwidgets.data.effects import label_effect, quantile_bins
from mlwidgets.data.naming import name_words
from mlwidgets.data.table import Table

FEWEST_ROWS, FEWEST_ASKED_ROWS = 36, 20
FEWEST_TIMES = 20
FEWEST_PANEL_TIMES = 6
SAMPLED_ROWS = 1_500
MOST_TRIED, MOST_SERIES_COLUMNS = 3, 4
AUTOCORRELATION = 0.3  #: The correlation between successive errors that makes order matter.
ERAS, DRIFT = 20, 0.04  #: So does this share of the residual variance, between stretches of time.
MOST_LAG = 31
WANDERING = 0.6  #: The autocorrelation of most columns, in rows that may be in time order.
LINGERING = 0.7  #: With residuals so autocorrelated, one wandering column is enough.
_COUNTS = {*PARTS["year"], "month", "week", "day", "hour", "date", "time", "timestamp", "period"}
_COUNTS |= {"step", "elapsed", "timestep", "zeit", "时间"}
_UNITS = {"s", "sec", "seconds", "ms", "min", "h", "no", "number", "index", "id"}
_STAMPS = {"timestamp", "ts", "time", "datetime", "date", "epoch", "unix", "unixtime", "utc", "at"}
_YEAR_FIRST = re.compile(r"(1[89]|20)\d\d([-/ ]?[QWM]\d\d?|[-/](20)?\d\d([-/][0-3]\d([ T].*)?)?)")
_YEAR_LAST = re.compile(r"[QW]\d\d?[-/ ](1[89]|20)\d\d")


def clocks(table: Table) -> list[Time]:
    """Return every way to tell the time of a row, likeliest first."""
    columns = {n: c for n, c in table.columns.items() if n != table.target and c.distinct > 1}
    times: list[Time] = []
    for level, name in enumerate(table.data.index.names):
        index = table.data.index
        values = index.levels[level] if isinstance(index, pd.MultiIndex) else index
        if isinstance(values, pd.DatetimeIndex | pd.PeriodIndex) and name not in table.columns:
            times.append((INDEX if name is None else name,))
    times += [(name,) for name, column in columns.items() if column.kind == "date"]
    days = [name for name, column in columns.items() if column.daily][:1]
    times += [(day, n) for day in days for n in columns if n != day and _is_time_of_day(n)][:1]
    times += [(n,) for n in (*text_index(table), *columns) if _holds_dates(table, n)]
    times += date_parts(table)
    counts = [n for n in columns if sample.is_number(table, n) and columns[n].kind == "number"]
    times += [(n,) for n in counts if counts_time(n)]
    times = times or [(n,) for n in counts if part_by_values(table, n) == "year"]
    return list(dict.fromkeys(times))


def is_stamp(table: Table, name: Hashable) -> bool:
    """Tell whether a clock's column holds dates, rather than a count such as a week or a year."""
    column = table.columns.get(name)
    return column is None or column.kind == "date" or _holds_dates(table, name)


def is_calendar(table: Table, time: Time) -> bool:
    """Tell whether a clock is the same for everyone, unlike the weeks since a subject's entry."""
    return len(time) > 1 or is_stamp(table, time[0]) or part_of(table, time[0]) == "year"


def _is_time_of_day(name: Hashable) -> bool:
    return "".join(name_words(name)) in (*PARTS["hour"], "time", "uhrzeit", "zeit", "时间")


def counts_time(name: Hashable) -> bool:
    """Tell whether a name is like ``week``, ``t`` or ``Time (s)``, unlike ``cooking_time``."""
    words = {word.removesuffix("s") for word in set(name_words(name)) - _UNITS}
    return name == "t" or (bool(words) and words <= _COUNTS)


def _holds_dates(table: Table, name: Hashable) -> bool:
    """Tell whether it holds Unix times, months such as 202007, or text such as ``2020Q3``."""
    column = table.columns.get(name)
    if column is None or column.kind in ("text", "category"):
        first = key_column(table, name).array[:20]
        texts = [text for text in first if isinstance(text, str)]
        return bool(texts) and any(all(map(f.fullmatch, texts)) for f in (_YEAR_FIRST, _YEAR_LAST))
    return _holds_months(table, name) or ticks_a_second(table, name) is not None


def _holds_months(table: Table, name: Hashable) -> bool:
    column = table.columns[name]
    if not (column.whole and FEWEST_PANEL_TIMES <= column.distinct <= 1000):
        return False
    years, months = np.divmod(
        sample.numbers(table, name, np.arange(min(100, len(table.data)))), 100
    )
    return bool(np.all((years >= 1900) & (years <= 2100) & (months >= 1) & (months <= 53)))


def ticks_a_second(table: Table, name: Hashable) -> float | None:
    """Return the unit of a column of Unix times, and None for any other column."""
    column = table.columns.get(name)
    if not (column and column.kind == "number" and _STAMPS.intersection(name_words(name))):
        return None
    x = sample.numbers(table, name, np.arange(min(20, len(table.data))))
    if not len(x := x[np.isfinite(x)]):
        return None
    return next((n for n in (1, 1e3, 1e6, 1e9) if 3e8 < x.min() / n <= x.max() / n < 4e9), None)


def find_time(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, clocks: list[Time]
) -> Time | None:
    """Return the first clock along which the residuals are autocorrelated."""
    return next(
        (clock for clock in clocks[:MOST_TRIED] if _order_matters(table, features, rows, clock)),
        None,
    )


def _order_matters(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, clock: Time
) -> bool:
    others = [name for name in features if name not in clock]
    counted = len(clock) == 1 and not is_stamp(table, clock[0])
    if counted and not others:  # a curve to fit, with time along its axis
        return False
    first = table.columns.get(clock[0])
    timed = bool(first and first.kind == "date" and not first.daily)
    times = time_values(table, clock)
    rows = rows[np.isfinite(times)[rows]]
    if len(rows) < FEWEST_ROWS:
        return False
    spread = sample.some(rows, SAMPLED_ROWS)
    samples: list[tuple[np.ndarray, Sequence[Hashable]]] = [(spread, ())]
    if len(rows) > SAMPLED_ROWS:  # a thin sample hides a short memory
        ordered = np.sort(times[spread])
        start, end = ordered[
            len(ordered) // 3 + np.array([0, SAMPLED_ROWS**2 // len(rows) // 2 + 1])
        ]
        stretch = rows[((times >= start) & (times <= end))[rows]]
        samples.append((sample.some(stretch, SAMPLED_ROWS), ()))
    for names in _series_columns(table, times, spread)[:2]:
        picked = sample.whole_groups(key_column(table, names[0]), rows, SAMPLED_ROWS, 2)
        samples.append((picked, names))

    for picked, unit in samples:
        when, series = times[picked], _series_codes(table, unit, picked)
        steps = np.diff(np.unique(when))
        if len(steps) < (FEWEST_PANEL_TIMES if unit else FEWEST_TIMES) - 1:
            continue
        regular = np.mean(steps < 1.2 * steps.min()) > 0.8 and is_panel(series, when)
        if counted and not regular:  # a year of make, or a duration
            continue
        X = sample.matrix(table, [name for name in others if name not in unit], picked)
        Y, in_order = sample.outcome(table, picked), sample.is_sorted(times[np.sort(picked)])
        events = regular or in_order or timed or len(picked) > 2 * len(steps)
        if not events:  # such as a date of birth
            X = np.column_stack([X, (when - when.mean()) / when.std()])
        if _is_autocorrelated(X, Y, series, when):
            return True
        if events and not counted and picked is spread and _drifts(X, Y, when):
            return True
    return False


def serial_correlation(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, clocks: list[Time]
) -> float | None:
    """Return the residuals' autocorrelation from row to row, if the rows may be in time order.

    They may be if the target and the numbers wander, and not only as sorting makes them.
    """
    names, rows = sample.fine_numbers(table, features), rows[:SAMPLED_ROWS]
    if not names or len(rows) < FEWEST_ASKED_ROWS:
        return None
    Y = sample.outcome(table, rows)
    least = max(AUTOCORRELATION, 3 / np.sqrt(len(rows)))
    if sample.is_sorted(Y[:, 0], slips=0.02) or _autocorrelation(Y) < least:
        return None
    X = sample.matrix(table, names, rows)[:, 1:]
    kinds = sample.matrix(table, [n for n in features if not sample.is_number(table, n)], rows)
    wandering = [
        np.mean(np.diff(x) != 0) > 0.5 and _autocorrelation(within) > WANDERING
        for x, within in zip(X.T, sample.unexplained(kinds, X).T, strict=True)
    ]
    lingers = _autocorrelation(sample.unexplained(sample.matrix(table, features, rows), Y))
    by_column = [not clocks and sample.is_sorted(x) for x in X.T]
    is_curve = len(names) < 3 and all(by_column)
    if is_curve or (any(by_column) and lingers < AUTOCORRELATION):
        return None
    dated = any(sample.is_sorted(time_values(table, c, rows)) for c in clocks[:MOST_TRIED])
    enough = np.mean(wandering) >= 0.5 or ((dated or any(wandering)) and lingers > LINGERING)
    return lingers if enough else None


def _autocorrelation(Y: np.ndarray) -> float:
    return float(1 - np.sum(np.diff(Y, axis=0) ** 2) / (2 * np.sum(Y**2) or 1))


def _drifts(X: np.ndarray, Y: np.ndarray, times: np.ndarray) -> bool:
    """Tell whether the residuals' level moves, which many noisy rows a day hide from neighbours."""
    if _is_sorted_by_class(Y[np.argsort(times)]):
        return False
    residuals = sample.unexplained(X, Y)
    drift = label_effect(quantile_bins(times, ERAS), residuals).share
    return bool(drift >= DRIFT and np.sum(residuals**2) > 1e-3 * np.sum(Y**2))


def _is_sorted_by_class(Y: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.diff(Y, axis=0).any(axis=1)) < Y.shape[1])


def _is_lag(X: np.ndarray, y: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Mask the columns that follow an earlier target more closely than that of their own row."""
    unexplained = []
    for lag in range(min(MOST_LAG, np.bincount(series + 1).max() // 2) + 1):
        later = lag + np.flatnonzero(series[lag:] == series[: len(y) - lag])
        rows, earlier = X[later], y[later - lag]
        norms = np.einsum("ij,ij->j", rows, rows) * (earlier @ earlier) + 1e-12
        unexplained.append(1 - (earlier @ rows) ** 2 / norms)
    return np.min(unexplained, axis=0) < 0.75 * unexplained[0]


def is_panel(series: np.ndarray, times: np.ndarray) -> bool:
    """Tell whether each series has, but for a few slips, one row at a time."""
    return _count_ties(series, times) <= 0.02 * len(times)


def _series_columns(table: Table, times: np.ndarray, rows: np.ndarray) -> list[list[Hashable]]:
    """Return the sets of columns that tell apart the rows of one time, coarsest first."""
    when = times[rows]
    if (tied := _count_ties(np.zeros(len(rows)), when)) < 0.1 * len(rows):
        return []
    names = [
        name
        for name, column in table.columns.items()
        if name != table.target and (column.whole or column.kind in ("category", "text"))
        if 1 < column.distinct <= len(table.data) / FEWEST_PANEL_TIMES
    ]
    names = sorted(names, key=lambda name: table.columns[name].distinct)[: sample.MOST_COLUMNS]
    levels = [n for n in table.data.index.names if n is not None and n not in table.columns]
    n_ties = {
        name: _count_ties(sample.codes(table, name, rows), when) for name in (*levels, *names)
    }
    panels = [[name] for name in n_ties if n_ties[name] <= 0.005 * tied]
    if panels and sample.codes(table, panels[0][0], rows).max() < len(rows) / 2:
        return panels
    labels = [name for name in names if not table.columns[name].whole]
    singles = panels or [[name] for name in labels if n_ties[name] < 0.7 * tied]
    parts = sorted((*levels, *labels), key=n_ties.__getitem__)
    for count in range(2, min(len(parts), MOST_SERIES_COLUMNS) + 1):
        if _count_ties(_series_codes(table, parts[:count], rows), when) <= 0.005 * tied:
            return [parts[:count], *singles]
    return singles


def _series_codes(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> np.ndarray:
    series = np.zeros(len(rows), dtype=int)
    for name in names:
        series = pd.factorize(series * (len(rows) + 1) + sample.codes(table, name, rows))[0]
    return series


def _count_ties(series: np.ndarray, times: np.ndarray) -> int:
    order = np.lexsort((times, series))
    return int(np.count_nonzero((np.diff(series[order]) == 0) & (np.diff(times[order]) == 0)))


def _is_autocorrelated(X: np.ndarray, Y: np.ndarray, series: np.ndarray, times: np.ndarray) -> bool:
    both = pd.DataFrame(np.column_stack([X, Y]))
    within = (both - both.groupby(series).transform("mean")).to_numpy()
    order = np.lexsort((times, series))
    X_within, Y_within = np.hsplit(within[order], [X.shape[1]])
    X_within = X_within[:, ~_is_lag(X_within, Y_within[:, 0], series[order])]
    errors = sample.unexplained(X_within, Y_within)
    if np.sum(errors**2) <= 1e-3 * np.sum(Y**2):  # Tell a law from series that rise together.
        errors = Y_within - X_within @ np.linalg.lstsq(X_within, Y_within, rcond=None)[0]
    steps = np.diff(errors, axis=0)[np.diff(series[order]) == 0]
    if len(steps) < FEWEST_ROWS - 1 or np.sum(errors**2) <= 1e-5 * np.sum(Y**2):
        return False
    if _is_sorted_by_class(Y[order]):
        return False
    autocorrelation = 1 - np.sum(steps**2) / 2 / np.sum(errors**2)
    return bool(autocorrelation >= max(AUTOCORRELATION, 4 / np.sqrt(len(steps))))
