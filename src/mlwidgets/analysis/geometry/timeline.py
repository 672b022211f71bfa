"""The axis of the time that a study is split by."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.findings.date_parts import part_of
from mlwidgets.core.findings.time import ticks_a_second
from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.keys import key_column, time_numbers
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.data.parsing.cleaning import to_years
from mlwidgets.data.parsing.dates import YEAR, date_text
from mlwidgets.runtime.cache import cached


def is_ordered(fit: Fit) -> bool:
    return not fit.study.split.strategy.shuffle


@cached
def timeline(study: Study) -> tuple[Axis, np.ndarray]:
    """Return the time axis, and each row's place on it. Dates are in decimal years."""
    table, time, times = study.table, study.split.strategy.time, study.split.splitter.times
    if time is None or times is None:
        rows = np.arange(len(table.data), dtype=float)
        return Axis.around("row", rows, whole=True), rows
    values, times = key_column(table, time[0]), np.where(np.isfinite(times), times, np.nan)
    dates = time[0] in table.columns and table.columns[time[0]].kind == "date"
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    if len(time) > 1 and dates:  # a day, and a time of day
        within = pd.Series(time_numbers(key_column(table, time[1]))).rank(method="dense") - 1
        times = values.to_numpy() + within.to_numpy() / (within.max() + 1) / YEAR
    elif len(time) > 1:
        values, dates = _assembled(study, time), False
    elif ticks := ticks_a_second(table, time[0]):
        values = pd.to_datetime(pd.Series(times / ticks), unit="s", errors="coerce")
    elif values.dtype.kind == "O" and not dates:
        written = pd.to_datetime(values.astype("string"), format="mixed", errors="coerce", utc=True)
        values = written if written.count() == values.count() else values
    if values.dtype.kind == "M":
        times, dates = to_years(values).to_numpy(), True
    axis = Axis.around("-".join(map(column_name, time)), times, margin=0.02)
    return replace(axis, dates=dates, whole=not dates and bool(np.all(times % 1 == 0))), times


def until(study: Study) -> str:
    """Return words such as ", until 2024-03-10" for the rows of the model that predicts."""
    if not study.split.strategy.time:
        return ""
    axis, times = timeline(study)
    last = study.final.train[np.nan_to_num(times[study.final.train], nan=-np.inf).argmax()]
    if axis.dates and np.isfinite(times[last]):
        return f", until {date_text(times[last])}"
    parts = (key_column(study.table, name).iloc[last] for name in study.split.strategy.time)
    return f", until {axis.label} {'-'.join(str(p).removesuffix('.0') for p in parts)}"


def _assembled(study: Study, time: tuple) -> pd.Series:
    """Return the dates that the parts make, or no dates if they make none."""
    parts = {part_of(study.table, name): key_column(study.table, name).to_numpy() for name in time}
    try:
        if "month" in parts and str(parts["month"][0])[:1].isalpha():
            parts["month"] = time_numbers(parts["month"]) + 1
        elif "quarter" in parts:
            parts.setdefault("month", 3 * parts.pop("quarter") - 2)
        return pd.to_datetime(pd.DataFrame({"day": 1} | parts))
    except (ValueError, TypeError):
        return pd.Series(dtype=float)
