"""The periods to come, with whatever is known of them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.forecasting.results import back_tests, fitted_model, history, total
from mlwidgets.core.fit import Fit
from mlwidgets.data.conforming import open_rows
from mlwidgets.data.dated_index import DatedIndex
from mlwidgets.models.forecasting.backtest import forecast_table, next_periods, unknown_ahead
from mlwidgets.models.forecasting.panel import Panel, to_panel, with_rows
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated


def lacking(fit: Fit) -> list[Any]:
    """List the columns that are said to be known ahead, and whose future the table lacks."""
    panel = history(fit).panel
    return [name for name in unknown_ahead(panel) if name in panel.layout.known]


def knowing(fit: Fit, names: list[Any]) -> Fit:
    """Return the fit that takes these columns as known ahead, and any whose future it has."""
    known = history(fit).panel.layout.known
    wanted = {*names, *known} - (set(lacking(fit)) - set(names))
    if wanted == set(known):
        return fit
    changes = {"known": [name for name in history(fit).usable if name in wanted]}
    study = fit.cache.get(("knowing", *changes["known"]), lambda: fit.study.changed(changes))
    return replace(fit, study=study)


@cached
def outlook(fit: Fit) -> tuple[Fit, np.ndarray, np.ndarray]:
    """Return the fit that needs no more than the table holds, with its forecast and noise."""
    fit = knowing(fit, [])
    return fit, *next_periods(history(fit).panel, fitted_model(fit))


def forecast(fit: Fit, future: Any = None, as_total: bool = False) -> pd.DataFrame:
    """Return the next periods. Any other column that ``future`` has is taken as known ahead."""
    if future is None:
        fit, predicted, spread = outlook(fit)
        return _table(fit, history(fit).panel, predicted, spread, as_total)
    rows, offered = _clean(fit, future, outcomes=False), fit.study.options.features
    names = [n for n in history(fit).usable if n in rows and (not offered or n in offered)]
    fit = knowing(fit, [name for name in names if not fit.study.table.columns[name].left_out])
    return _table(fit, *_forecast_with(fit, rows), as_total)


def forecast_after(fit: Fit, rows: Any) -> pd.DataFrame:
    """Forecast by the model as it stands, from the last outcome in the table or these rows."""
    return _table(fit, *_forecast_with(fit, _clean(fit, rows, outcomes=True)), False)


def predict_periods(fit: Fit, rows: Any) -> pd.Series:
    """Return the forecast for each row, which must be of a live series and within the horizon."""
    clean, past = _clean(fit, rows, outcomes=False), history(fit)
    panel, predicted, _ = _forecast_with(fit, clean)
    series, places = (cells[len(past.rows) :] for cells in panel.cells)
    steps = places - panel.y.shape[1]
    if len(steps) != len(clean) or ((steps < 0) | (steps >= panel.horizon)).any():
        raise ValueError(
            f"Each row must name its series, and a period from {panel.ahead[0]} to "
            f"{panel.ahead[-1]}. For later ones, raise horizon."
        )
    return pd.Series(predicted[series, steps], open_rows(rows).frame.index, name="predicted")


def _clean(fit: Fit, rows: Any, outcomes: bool) -> pd.DataFrame:
    table, past, frame = fit.study.table, history(fit), open_rows(rows).frame
    levels = [name for name in frame.index.names if name in past.rows and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    present = {
        *frame.columns,
        *([table.dated.name] if table.dated and DatedIndex.of(frame) else []),
    }
    wanted = {*past.rows, *past.usable} - (set() if outcomes else {table.target})
    clean = table.conform(frame, [name for name in table.columns if name in wanted & present])
    keys = {n: frame[n].array for n in past.rows if n in frame and n not in table.columns}
    return pd.concat([clean.reset_index(drop=True), pd.DataFrame(keys)], axis=1)


def _forecast_with(fit: Fit, rows: pd.DataFrame) -> tuple[Panel, np.ndarray, np.ndarray]:
    past = history(fit)
    layout, horizon = past.panel.layout, len(past.panel.ahead)
    with isolated():
        panel = to_panel(with_rows(past.rows, rows, layout), layout, horizon)
        return panel, *next_periods(panel, fitted_model(fit))


def _table(
    fit: Fit, panel: Panel, predicted: np.ndarray, spread: np.ndarray, as_total: bool
) -> pd.DataFrame:
    tests, table = back_tests(fit), fit.study.table
    with isolated():
        if as_total:
            lowest = np.fmin.reduce(panel.y, axis=0, keepdims=True)  # It decides on the floor.
            whole = replace(panel, keys=pd.DataFrame(index=[0]), y=lowest)
            frame = forecast_table(whole, total(predicted), total(spread), tests.total_widths)
        else:
            frame = forecast_table(panel, predicted, spread, tests.widths)
    for name in (name for name in panel.layout.time if name in table.columns):
        if isinstance(dtype := table.given(name).dtype, pd.PeriodDtype):
            frame[name] = frame[name].dt.to_period(dtype.freq)
    return frame
