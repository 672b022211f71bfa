"""The pairs of features that a linear model crosses, and a menu that adds one by name."""

from collections.abc import Hashable, Sequence

from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.models.interactions import can_cross, crossed_width
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, menu


def partners(study: Study, first: Sequence[Hashable]) -> list[Hashable]:
    """Return the features that can start a pair, or complete the one that has a ``first``."""
    columns = study.table.columns
    if not first:
        return [name for name in study.features if crossed_width(columns[name])]
    taken = {*first, *(n for pair in study.options.interactions if first[0] in pair for n in pair)}
    others = (name for name in study.features if name not in taken)
    return [name for name in others if can_cross(columns[first[0]], columns[name])]


def pair_picker(study: Study, crossing: Sequence[Hashable]) -> Html:
    """Draw each pair, and the menu. It asks for one feature, and then for the other."""
    lines = []
    for pair in study.options.interactions:
        words = " × ".join(map(column_name, pair))
        remove = button(
            "remove", "uncross", [*map(str, pair)], "link", aria_label=f"Remove {words}"
        )
        kind = "span.name" if pair in study.problem.interactions else "span.name.hint"
        lines.append(tag("div.line.pair", tag(kind, words, title=words), remove))
    first = [name for name in crossing if name in study.features]
    start = f"{column_name(first[0])} × " if first else ""
    options = {name: f"{start}{column_name(name)}" for name in partners(study, first)}
    prompt = {"": f"{start}…" if first else "cross a feature…"}
    again = bool(first) and button("cancel", "cross", None, "link")
    return join(
        lines, tag("div.line", menu("Feature to cross", "cross", None, prompt | options, ""), again)
    )
