"""The probe's values, to type or slide."""

from collections.abc import Hashable, Sequence

from mlwidgets.analysis.geometry.probe import Probe, outside, ranges
from mlwidgets.analysis.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import box, menu, slider
from mlwidgets.views.toolkit.text import cell, number

MOST_FIELDS = 40


def probe_fields(study: Study, probe: Probe, order: Sequence[Hashable], in_sight: int = 4) -> Html:
    """One line for each feature. Those after the first few are folded away."""
    fields = [probe_field(study, probe, name) for name in order[:MOST_FIELDS]]
    if len(fields) <= in_sight:
        return tag("div.probe", fields)
    in_sight -= 1
    summary = tag("summary", counted(len(fields) - in_sight, "more feature"))
    return tag("div.probe", fields[:in_sight], tag("details", summary, fields[in_sight:]))


def probe_field(study: Study, probe: Probe, name: Hashable) -> Html:
    span, label, value = ranges(study)[name], column_name(name), probe[name]
    column = study.problem.columns[name]
    if column.pattern:
        hint = f"try “{span.levels[1]}”" if len(span.levels) > 1 else None
        inputs = box(f"Probe {label}", "probe", name, value, "words", placeholder=hint)
    elif span.levels:
        levels = {level: cell(level) for level in span.levels}
        inputs = menu(f"Probe {label}", "probe", name, levels, value)
    else:
        whole = column.whole and span.high - span.low <= 150
        written = KINDS[column.kind].shown(value)
        shown = (written, "date") if written else (float(f"{value:.6g}"),)
        inputs = join(
            slider(f"Probe {label}", "probe", name, value, span.low, span.high, integer=whole),
            box(f"Probe {label}, typed", "probe", name, *shown),
        )
    return tag("div.field", tag("span.name", label, title=label), inputs, data_key=f"probe {name}")


def slice_remark(study: Study, probe: Probe, hidden: Sequence[Hashable]) -> str:
    if len(hidden) != 1:
        return "slice through the probe" if hidden else ""
    value = probe[hidden[0]]
    words = number(value) if isinstance(value, float) and value == value else cell(value)
    words = KINDS[study.problem.columns[hidden[0]].kind].shown(value) or words
    return f"slice at {column_name(hidden[0])} = {words}"


def beyond_the_data(study: Study, probe: Probe) -> str:
    """A warning if the probe lies where no training row does."""
    names = [column_name(name) for name in outside(study, probe)]
    return f"Outside the training data in {', '.join(names[:3])}." if names else ""
