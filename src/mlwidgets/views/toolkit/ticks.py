"""Where an axis has ticks, and what they say."""

import math
from functools import lru_cache

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.parsing.cleaning import to_years
from mlwidgets.data.parsing.dates import moment
from mlwidgets.views.toolkit.text import cell, number, shortened

_UNITS = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
_DATE_STEPS = (
    *((n / 1440, f"{n}min", "%H:%M") for n in (1, 5, 15)),
    *((n / 24, f"{n}h", "%d %b %H:%M") for n in (1, 3, 6, 12)),
    *((n, f"{n}D", "%d %b") for n in (1, 2, 7, 14)),
    *((30 * n, f"{n}MS", "%b %Y") for n in (1, 2, 3, 6, 12)),
)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@lru_cache(maxsize=64)
def ticks(axis: Axis, most: int) -> dict[float, str]:
    """Return labels by their fraction of the axis."""
    if axis.blank:
        return {}
    if axis.levels:
        room = 11 if axis.lanes else max(5, min(11, 60 // len(axis.levels)))
        labels = {float(i): shortened(cell(level), room) for i, level in enumerate(axis.levels)}
    elif axis.dates and 1700 < axis.low < axis.high < min(axis.low + 4, 2200):
        labels = _date_ticks(axis, most) or _even_ticks(axis, most)
    else:
        labels = (_log_ticks(axis, most) if axis.log else {}) or _even_ticks(axis, most)
    places = np.round(axis.fraction(list(labels)), 3).tolist()
    return {at: text for at, text in zip(places, labels.values(), strict=True) if 0 <= at <= 1}


def round_step(span: float, most: int) -> float:
    """Return the smallest of 1, 2, 5, 10, … that cuts ``span`` into at most ``most`` parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * m for m in (1, 2, 5, 10) if span / (power * m) <= most * (1 + 1e-9))


def _even_ticks(axis: Axis, most: int) -> dict[float, str]:
    step = round_step(axis.high - axis.low, most)
    if axis.whole and axis.high - axis.low > 1:
        step = max(step, 1)
    values = np.arange(math.ceil(axis.low / step), math.floor(axis.high / step) + 1) * step
    largest = max(abs(axis.low), abs(axis.high))
    unit, suffix = (0.01, "%") if axis.percent else (1, "")
    if largest >= 1e4:
        unit, suffix = next(
            ((u, s) for u, s in _UNITS if largest >= u and step >= u / 100), (1, "")
        )
    if largest >= 1e13 or step < 1e-5:
        return {value: number(value) for value in values}
    decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    return {
        value: f"{value / unit:.{decimals}f}{suffix}".replace("-", "−")
        if value or axis.percent
        else "0"
        for value in values
    }


def _date_ticks(axis: Axis, most: int) -> dict[float, str]:
    days = (axis.high - axis.low) * 365
    if not (fitting := [each for each in _DATE_STEPS if days / each[0] <= most]):
        return {}
    length, step, form = fitting[0]
    start = pd.Timestamp(moment(axis.low)).floor("h" if length < 1 / 24 else "D")
    start = start.replace(month=1, day=1) if length > 20 else start
    dates = pd.Series(pd.date_range(start, periods=most + 60, freq=step))
    each = zip(to_years(dates), dates.dt.strftime(form), strict=True)
    return {at: text for at, text in each if 0 <= axis.fraction(at) <= 0.96}  # room for the words


def _log_ticks(axis: Axis, most: int) -> dict[float, str]:
    least = max(axis.low, axis.shift / 2)  # Smaller values would crowd against zero.
    if least >= axis.high:
        return {}
    first, last = math.floor(math.log10(least)), math.ceil(math.log10(axis.high))
    powers = range(first, last + 1)
    choices = [[m * 10.0**p for p in powers for m in marks] for marks in ((1, 2, 5), (1, 3))]
    choices += [[10.0**p for p in powers if p % every == 0] for every in range(1, len(powers) + 1)]
    within = ([v for v in choice if least * 0.999 <= v <= axis.high * 1.001] for choice in choices)
    values = next((choice for choice in within if len(choice) <= most), [])
    write = _amount if least >= 0.1 else _power
    labels = {0.0: "0"} if axis.low <= 0 else {}
    return labels | {value: write(value) for value in values} if len(values) > 1 else {}


def _amount(value: float) -> str:
    unit, suffix = next(((u, s) for u, s in _UNITS if value >= u), (1, ""))
    return f"{value / unit:g}{suffix}" if 1e3 < value < 1e12 else _power(value)


def _power(value: float) -> str:
    if 1e-2 <= value <= 1e3:
        return f"{value:g}"
    mantissa, exponent = f"{value:.0e}".split("e")
    return f"{mantissa}×".removeprefix("1×") + "10" + str(int(exponent)).translate(_RAISED)
