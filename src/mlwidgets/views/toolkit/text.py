"""Numbers and values as people read them."""

import math
from typing import Any

import pandas as pd

from mlwidgets.models.metric import Metric

NONE = "–"


def number(value: float, digits: int = 3, zeros: bool = False) -> str:
    """Write about ``digits`` significant figures, never rounding the whole part.

    Figures that are compared with each other keep their last ``zeros``.
    """
    if not math.isfinite(value):
        return NONE
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}".replace("e-0", "e-").replace("e+", "e").replace("-", "−")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals and not zeros else text).replace("-", "−")


def fixed(value: float, decimals: int = 3) -> str:
    if abs(value) >= 1000:
        return number(value)
    return f"{value:z.{decimals}f}".replace("-", "−") if math.isfinite(value) else NONE


def percent(share: float, decimals: int = 1) -> str:
    return f"{100 * share:.{decimals}f}%" if math.isfinite(share) else NONE


def score(metric: Metric, value: float) -> str:
    if metric.percent:
        return percent(value)
    return fixed(value) if metric.higher_is_better else number(metric.as_shown(value), zeros=True)


def deviation(metric: Metric, value: float) -> str:
    """Write what follows a score and "±"."""
    return f"{100 * value:.1f}" if metric.percent else number(value, 2)


def typed(value: Any) -> str:
    """Write a value as it would be typed into a box."""
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def cell(value: Any) -> str:
    """Write a value of the user's table."""
    if pd.isna(value) is True:
        return "(missing)"
    if isinstance(value, float):
        return number(value, 6).replace(",", "") if abs(value) < 1e4 else number(value, 6)
    return str(value)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
