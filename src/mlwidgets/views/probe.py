"""The probe's values, to read and to type."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.probe import Probe, outside, ranges
from mlwidgets.core.study import Study
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import box, menu
from mlwidgets.views.toolkit.text import cell, number

DIGITS = 7
MOST_UNSORTED, MOST_LISTED = 12, 1_000  #: Levels in a menu. One of more is typed.


def probe_input(study: Study, name: Hashable, value: Any) -> Html:
    span, label = ranges(study)[name], f"Probe {column_name(name)}"
    column = study.problem.columns[name]
    if column.pattern:
        hint = f"try “{span.levels[1]}”" if len(span.levels) > 1 else None
        return box(label, "probe", name, value, "words", placeholder=hint, title=value)
    if span.levels:
        if len(column.levels) > MOST_LISTED:
            return box(label, "probe", name, cell(value), "words", title=cell(value))
        levels = (*listed_levels(study, name), value, *[np.nan] * bool(column.n_missing))
        options = {level: cell(level) for level in levels}
        return menu(label, "probe", name, options, value, title=cell(value))
    text = "" if value is np.nan else KINDS[column.kind].shown(value)
    if text is None:
        text = number(value, DIGITS).replace(",", "").replace("−", "-")
    hint = "missing" if column.n_missing else None
    width = f"width:max(66px,{len(text)}ch + 12px)"  # A number is never cut.
    return box(f"{label}, typed", "probe", name, text, placeholder=hint, style=width)


@cached
def listed_levels(study: Study, name: Hashable) -> Sequence[Any]:
    """Return every level: in their own order, commonest first, or alphabetically if many."""
    column = study.problem.columns[name]
    levels = column.order or column.levels or ranges(study)[name].levels
    if column.order or len(levels) <= MOST_UNSORTED:
        return levels
    return sorted(levels, key=lambda v: (0, v) if isinstance(v, Real) else (1, str(v).casefold()))


def probe_text(study: Study, name: Hashable, value: Any) -> Html:
    return tag("span.name.given", written(study.problem.columns[name], value))


def written(column: Column, value: Any) -> str:
    return KINDS[column.kind].shown(value) or cell(value)


def slice_remark(study: Study, probe: Probe, hidden: Sequence[Hashable]) -> str:
    if len(hidden) != 1:
        return "other features held at the probe's values" if hidden else ""
    column, value = study.problem.columns[hidden[0]], probe[hidden[0]]
    plain = column.kind == "number" and value is not np.nan
    return (
        f"{column_name(column.name)} held at {number(value) if plain else written(column, value)}"
    )


def beyond_the_data(study: Study, probe: Probe) -> str:
    """Return a warning if the probe lies where no training row does."""
    names = [column_name(name) for name in outside(study, probe)]
    return f"Outside the training data in {', '.join(names[:3])}." if names else ""
