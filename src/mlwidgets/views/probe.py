"""The probe's values, to read and to type."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.probe import Probe, outside, ranges
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import box, menu
from mlwidgets.views.toolkit.text import cell, number

DIGITS = 7


def probe_input(study: Study, name: Hashable, value: Any) -> Html:
    span, label = ranges(study)[name], f"Probe {column_name(name)}"
    column = study.problem.columns[name]
    if column.pattern:
        hint = f"try “{span.levels[1]}”" if len(span.levels) > 1 else None
        return box(label, "probe", name, value, "words", placeholder=hint, title=value)
    if span.levels:
        levels = (*span.levels, value, *[np.nan] * bool(column.n_missing))
        options = {level: cell(level) for level in levels}
        return menu(label, "probe", name, options, value, title=cell(value))
    text = "" if value is np.nan else KINDS[column.kind].shown(value)
    if text is None:
        text = number(value, DIGITS).replace(",", "").replace("−", "-")
    hint = "missing" if column.n_missing else None
    width = f"width:max(66px,{len(text)}ch + 12px)"  # A number is never cut.
    return box(f"{label}, typed", "probe", name, text, placeholder=hint, style=width)


def probe_text(study: Study, name: Hashable, value: Any) -> Html:
    return tag("span.name.given", _written(study, name, value))


def _written(study: Study, name: Hashable, value: Any) -> str:
    return KINDS[study.problem.columns[name].kind].shown(value) or cell(value)


def slice_remark(study: Study, probe: Probe, hidden: Sequence[Hashable]) -> str:
    if len(hidden) != 1:
        return "slice through the probe" if hidden else ""
    name, value = hidden[0], probe[hidden[0]]
    plain = study.problem.columns[name].kind == "number" and value is not np.nan
    return (
        f"slice at {column_name(name)} = {number(value) if plain else _written(study, name, value)}"
    )


def beyond_the_data(study: Study, probe: Probe) -> str:
    """Return a warning if the probe lies where no training row does."""
    names = [column_name(name) for name in outside(study, probe)]
    return f"Outside the training data in {', '.join(names[:3])}." if names else ""
