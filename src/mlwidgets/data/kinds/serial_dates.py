"""Tell a spreadsheet's day numbers, such as 45000, from prices, salaries and ids of that size."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtr, fdtrc

from mlwidgets.data.kinds.date import Date
from mlwidgets.data.naming import spaced
from mlwidgets.data.parsing.cleaning import from_serial
from mlwidgets.data.parsing.steps import AS_NUMBER, Reading

FIRST_DAY, LAST_DAY = 10_000, 60_000  #: In 1927 and 2064.
MAX_P_VALUE = 1e-6
MIN_DAYS = 6
MIN_DAYS_FOR_WEEKS = 28
SAMPLED_ROWS = 5_000
_NAME = re.compile(r"(?<!to )\bdate(time)?$|^date of\b")


def as_serial_dates(reading: Reading, target: Reading | None) -> Reading | None:
    """Read a feature's numbers as dates, if they follow the calendar or the target its weeks."""
    if reading.kind != "number" or reading.target:
        return None
    numbers = reading.values.to_numpy(dtype=float)
    if any(((part < FIRST_DAY) | (part > LAST_DAY)).any() for part in (numbers[:9], numbers)):
        return None
    rows = np.flatnonzero(~np.isnan(numbers))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLED_ROWS), replace=False)
    days = np.unique(numbers[rows] // 1)
    if len(days) < MIN_DAYS:
        return None
    if _follow_calendar(days):
        evidence = "they keep to working days or to the turn of a month"
    elif target and _has_weekly_cycle(numbers[rows] // 1, target.values.iloc[rows]):
        evidence = "the target follows their weekday"
    elif _NAME.search(spaced(reading.name)) and np.mean(days % 10 == 0) < 0.7:
        evidence = "its name says so"
    else:
        return None
    text = f"was taken for a spreadsheet's day numbers, since {evidence}"
    dates = Date().read(reading.noting("converted", text, undo=AS_NUMBER), asked=True)
    return dates and replace(dates, kind="date", wild=(), far=False)


def _follow_calendar(days: np.ndarray) -> bool:
    """Tell whether distinct days are all the first or last of a month, or avoid weekends."""
    dates = from_serial(pd.Series(days)).dt
    if dates.is_month_start.all() or dates.is_month_end.all():
        return True
    counts = np.bincount(dates.day_of_week, minlength=7)
    even = counts[:5].min() > counts[:5].max() / 3  # Ids in steps of 7 all fall on one weekday.
    return bool(even and bdtr(counts[5:].sum(), len(days), 2 / 7) < MAX_P_VALUE)


def _has_weekly_cycle(days: np.ndarray, y: pd.Series) -> bool:
    """Tell whether the target, less its trend, differs by weekday.

    Each day counts once, or else ids with many rows each would differ by any divisor.
    """
    ranks = y.rank().to_numpy(dtype=float, na_value=np.nan)
    daily = pd.Series(ranks).groupby(days).mean().dropna()
    residuals = daily - daily.rolling(15, center=True, min_periods=1).mean()
    weekdays = residuals.groupby(residuals.index % 7)
    if len(daily) < MIN_DAYS_FOR_WEEKS or weekdays.ngroups < 5:
        return False
    means, dof = weekdays.transform("mean"), (weekdays.ngroups - 1, len(daily) - weekdays.ngroups)
    between, within = ((means - means.mean()) ** 2).sum(), ((residuals - means) ** 2).sum()
    return bool(fdtrc(*dof, between / dof[0] / (within / dof[1] + 1e-9)) < MAX_P_VALUE)
