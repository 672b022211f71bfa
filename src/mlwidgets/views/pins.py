"""Pinned settings beside the current ones."""

import math
from typing import Any

import numpy as np

from mlwidgets.analysis.pins import Pin
from mlwidgets.data.code import literal
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import fixed, number, percent, shortened


def _score(metric: str, value: float) -> str:
    return {"rmse": number, "silhouette": fixed}.get(metric, percent)(value)


def lead(current: Pin, pin: Pin) -> Html:
    """How the current score stands against the last pin's."""
    gain = current.score - pin.score
    if not current.judged_alike(pin) or not math.isfinite(gain):
        return tag(
            "div.tile.baseline", tag("div.figure-value", "–"), tag("div.hint", "pin on other rows")
        )
    size = f"{100 * abs(gain):.1f}" if "accuracy" in pin.metric else _score(pin.metric, abs(gain))
    better = gain < 0 if pin.metric == "rmse" else gain > 0
    word = "same as" if gain == 0 else "better than" if better else "worse than"
    value = tag("div.figure-value", "=" if gain == 0 else "+−"[gain < 0] + size)
    return tag("div.tile.lead", value, tag("div.hint", f"{word} pinned"))


def pins_drawer(pins: list[Pin], current: Pin) -> Html:
    varied = list(dict.fromkeys(name for pin in pins for name in pin.differences(current)))

    def row(label: str, pin: Pin, *actions: Html) -> Html:
        return tag(
            "tr",
            tag("th", label, scope="row"),
            (tag("td.right", _score(pin.metric, value)) for value in (pin.score, pin.test)),
            (tag("td", _value(pin.settings[name])) for name in varied),
            tag("td", tag("div.bar", actions)),
        )

    first = "silhouette" if current.metric == "silhouette" else "cross-validated"
    head = tag(
        "tr",
        tag("td"),
        (tag("th.right", name, scope="col") for name in (first, "on test rows")),
        (tag("th", name, scope="col") for name in varied),
        tag("td"),
    )
    rows = [
        row(
            f"pin {n + 1}",
            pin,
            button("Go back", "restore", n, "link"),
            button("Remove", "unpin", n, "link"),
        )
        for n, pin in enumerate(pins)
    ]
    return tag("table.table", tag("thead", head), tag("tbody", rows, row("now", current)))


def _value(value: Any) -> str:
    return "a mask" if isinstance(value, np.ndarray) else shortened(literal(value), 48)
