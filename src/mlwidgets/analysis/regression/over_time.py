"""Actual and predicted values along the time that a study is split by."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlwidgets.analysis.findings.sample import words
from mlwidgets.analysis.findings.time import PARTS
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.axes import Axis, Window
from mlwidgets.analysis.regression.diagrams import Diagram, covering, diagram_of, target_axis
from mlwidgets.analysis.regression.response import Response, residuals
from mlwidgets.analysis.splitting.keys import key_column
from mlwidgets.analysis.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.data.parsing.cleaning import to_years
from mlwidgets.runtime.cache import cached

STEPS = 400  #: Predictions are averaged over this many stretches of the axis.


def is_ordered(fit: Fit) -> bool:
    return not fit.study.split.basis.shuffle


@cached
def time_diagram(fit: Fit, window: Window, every: bool = False) -> Diagram:
    """Each row's actual value, around the line of the predictions."""
    found, (x_axis, times) = residuals(fit, every), _timeline(fit.study.whole)
    x_axis, x = x_axis.within(window[0]), times[found.rows]
    y_axis = covering(target_axis(fit.study.whole), found.predicted).within(window[1])
    stretch = np.clip(np.floor(x_axis.fraction(x) * STEPS), -1, STEPS)
    line = pd.DataFrame({"x": x, "y": found.predicted}).groupby(stretch).mean()
    guide = Response(line["x"].to_numpy(), line["y"].to_numpy())
    return diagram_of(found, x_axis, y_axis, x, found.actual, guide)


@cached
def _timeline(study: Study) -> tuple[Axis, np.ndarray]:
    """Dates are in decimal years."""
    table, time, times = study.table, study.split.basis.time, study.split.splitter.times
    if time is None or times is None:
        rows = np.arange(len(table.data), dtype=float)
        return Axis.around("row", rows, whole=True), rows
    values, times = key_column(table, time[0]), np.where(np.isfinite(times), times, np.nan)
    dates = time[0] in table.columns and table.columns[time[0]].kind == "date"
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    if len(time) > 1:
        values, dates = _assembled(study, time), False
    if values.dtype.kind == "M":
        times, dates = to_years(values).to_numpy(), True
    axis = Axis.around("-".join(map(column_name, time)), times, margin=0.02)
    return replace(axis, dates=dates, whole=not dates and bool(np.all(times % 1 == 0))), times


def _assembled(study: Study, time: tuple) -> pd.Series:
    """The dates that the parts make, or no dates if they make none."""
    parts = {
        part: key_column(study.table, name).to_numpy()
        for name in time
        for part, spellings in PARTS.items()
        if set(spellings).intersection(words(name))
    }
    try:
        return pd.to_datetime(pd.DataFrame({"day": 1, **parts}))
    except (ValueError, TypeError):
        return pd.Series(dtype=float)
