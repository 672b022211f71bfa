"""A table prepared for a forecast: its panel, its back-tests, and its table of lags."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from mlwidgets.core.features import default_features
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.findings.series import RegularSeries, columns_of, regular_series
from mlwidgets.core.objective import objective
from mlwidgets.core.options import OPTION_NAMES, Options
from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.naming import counted, listed
from mlwidgets.models.forecasting.backtest import outcomes_after, training_rows, unknown_ahead
from mlwidgets.models.forecasting.panel import Layout, Panel, to_panel
from mlwidgets.models.metric import METRICS, Metric
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.isolation import isolated
from mlwidgets.tasks import FORECASTING, REGRESSION

TEST_ORIGINS = 4  #: The latest back-tests, by which nothing is chosen.
MOST_COLUMNS, MOST_LEVELS = 12, 6  #: Other columns used unasked, and the levels of each.
TUNING_ROWS, FEWEST_ROWS = 2_000, 4
_USED = {"features", "known", "scale", "cv", "time", "horizon", "series", "random_state", "metric"}


@dataclass(frozen=True, eq=False)
class History:
    series: RegularSeries
    rows: pd.DataFrame  #: The table's, with only the columns that the panel is made of.
    panel: Panel
    features: tuple[Hashable, ...]  #: The table's columns that it uses.
    usable: list[Hashable]  #: Those that it could use, beside the time and the series.
    origins: list[int]  #: Of the back-tests: the last period that each has seen.
    training: tuple[pd.DataFrame, pd.DataFrame]
    metric: Metric

    @property
    def n_choosing(self) -> int:
        """How many of the back-tests come before the test."""
        return len(self.origins) - min(TEST_ORIGINS, len(self.origins) // 2)


def longest_horizon(n_periods: int) -> int:
    """Return the longest that leaves one back-test, with something before it to learn from."""
    return n_periods - max(6, n_periods // 4 + 5)


def unused_options(options: Options) -> list[str]:
    """List the options that are given, and that a forecast has no use for."""
    given = {name: getattr(options, name) for name in OPTION_NAMES if name not in _USED}
    given["refit"] = options.refit is False
    given |= {"time": options.time is False, "cv": not isinstance(options.cv, int)}
    given["metric"] = (
        options.metric and getattr(METRICS.get(options.metric), "task", 0) != REGRESSION
    )
    return [name for name, value in given.items() if isinstance(value, np.ndarray) or value]


def history_of(findings: Findings, options: Options) -> History:
    if unused := unused_options(options):
        raise ValueError(f"A forecast cannot use this {unused[0]}. Leave it out, or horizon.")
    table, horizon = findings.table, options.horizon or 1
    series = regular_series(findings, options.time or None, options.series)
    layout, n_periods = series.panel.layout, series.panel.y.shape[1]
    keys = [*layout.series, *layout.time]
    timed = {name for clock in findings.clocks for name in clock}
    usable = [
        name
        for name, column in table.columns.items()
        if name not in (*keys, table.target) and column.kind not in ("date", "text")
    ]
    usual = [n for n in default_features(table) if n in usable and n not in timed][:MOST_COLUMNS]
    names = [n for n in usable if n in (options.features or usual) or n in options.known]
    layout = replace(layout, columns={name: _levels(table.columns[name]) for name in names})
    rows = columns_of(table, [*keys, *names, table.target])
    with isolated():
        panel = _panel(rows, layout, series, horizon)
        unknown = unknown_ahead(panel)
        known = [n for n in names if (n in options.known if options.known else n not in unknown)]
        panel = replace(panel, layout=replace(layout, known=tuple(known)))
        training = training_rows(panel, options.random_state)
    origins = [
        origin
        for origin in _origins(n_periods, panel.horizon, options.cv + TEST_ORIGINS)
        if (training[1]["period"] <= origin).sum() >= FEWEST_ROWS
        if np.isfinite(outcomes_after(panel, [origin])[0] + panel.y[:, [origin]]).any()
    ]
    if not origins:
        raise ValueError(f"{literal(table.target)} has too few values in a row to back-test on.")
    y, named = panel.y[np.isfinite(panel.y)], options.metric or FORECASTING.default_metric
    metric = objective(REGRESSION, Rows(y), y[:0], y[:0], Options(metric=named))["metric"]
    features = tuple(name for name in table.columns if name in (*keys, *names))
    return History(series, rows, panel, features, usable, origins, training, metric)


def _panel(rows: pd.DataFrame, layout: Layout, series: RegularSeries, horizon: int) -> Panel:
    n_periods = series.panel.y.shape[1]
    if horizon > (longest := longest_horizon(n_periods)):
        remedy = f"Use horizon={longest} or less" if longest > 0 else "It needs 7 at least"
        raise ValueError(
            f"{listed(layout.time)} spans only {counted(n_periods, series.unit)}: too short a "
            f"history to back-test horizon={horizon} on. {remedy}."
        )
    return to_panel(rows, layout, horizon)


def _levels(column: Column) -> tuple:
    """Return the levels that each get an indicator: of two, only the rarer."""
    return column.levels[len(column.levels) == 2 : MOST_LEVELS]


def _origins(n_periods: int, horizon: int, count: int) -> list[int]:
    """Space origins a horizon apart, or closer to keep within the last two fifths of the time."""
    last = n_periods - 1 - horizon
    room = max(0, min(max(n_periods * 4 // 10, horizon + 8), longest_horizon(n_periods)) - horizon)
    stride = max(1, min(horizon, room // (count - 1)))
    return sorted({last - min(number * stride, room) for number in range(count)})


def lag_problem(history: History, options: Options) -> Problem:
    """Return the corrections known before any back-test. A model's parameters go by these."""
    X, outcomes = history.training
    rows = np.flatnonzero(outcomes["period"] <= history.origins[0])[:TUNING_ROWS]
    rows = rows[np.argsort(outcomes["period"].to_numpy()[rows], kind="stable")]
    folds, metric = list(TimeSeriesSplit(3).split(rows)), history.metric
    return Problem(
        task=REGRESSION,
        X=X.iloc[rows].reset_index(drop=True),
        rows=Rows(outcomes["correction"].to_numpy()[rows]),
        classes=np.array([]),
        columns={name: Column(name, "number", 0, False, len(rows)) for name in X},
        train=np.arange(len(rows)),
        test=rows[:0],
        make_folds=partial(list, folds),
        smallest_fold=len(folds[0][0]),
        # A correction is relative already, and may be 0 or less.
        metric=replace(metric, formula=METRICS["mae"].formula) if metric.refuses else metric,
        scale=options.scale,
        random_state=options.random_state,
    )
