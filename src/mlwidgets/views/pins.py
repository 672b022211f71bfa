"""Pinned settings beside the current ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlwidgets.analysis.pins import Pin, varied
from mlwidgets.data.code import literal
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import score, shortened


def pins_drawer(pins: Sequence[Pin], current: Pin) -> Html:
    names, mixed = varied([*pins, current]), any(pin.metric != current.metric for pin in pins)

    def row(pin: Pin) -> Html:
        actions = (("Go back", "restore"), ("Remove", "unpin")) if pin.number else ()
        return tag(
            "tr",
            tag("th", pin.label if pin.number else "now", scope="row"),
            tag("td", tag("div.bar", (button(*action, pin.number, "link") for action in actions))),
            mixed and tag("td", pin.metric.label),
            (tag("td.right", score(pin.metric, value)) for value in (pin.score, pin.test)),
            (tag("td", _value(pin.shown(name)) if name in pin.in_force else "") for name in names),
        )

    first = "silhouette" if not current.metric.task.supervised else "cross-validated"
    head = tag(
        "tr",
        tag("td", colspan=2),
        mixed and tag("th", "metric", scope="col"),
        (tag("th.right", name, scope="col") for name in (first, "on test rows")),
        (tag("th", name, scope="col") for name in names),
    )
    return tag("table.table", tag("thead", head), tag("tbody", map(row, (*pins, current))))


def _value(value: Any) -> str:
    return "a mask" if isinstance(value, np.ndarray) else shortened(literal(value), 48)
