"""The features that a model must follow in one direction, and a menu that adds one."""

from mlwidgets.core.options import has_direction
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, menu

DIRECTIONS = {1: "only rises", -1: "only falls"}


def direction_picker(study: Study) -> Html:
    """Draw each constraint, and the menu; nothing if the table can have none."""
    given, columns, lines = study.options.monotone, study.table.columns, []
    for name, sign in given.items():
        words = f"{column_name(name)}: {DIRECTIONS[sign]}"
        remove = button("remove", "monotone", f"0:{name}", "link", aria_label=f"Remove {words}")
        lines.append(tag("div.line.pair", tag("span.name", words, title=words), remove))
    options = {
        f"{sign}:{name}": f"{column_name(name)}: {words}"
        for name in study.features
        if name not in given and has_direction(columns[name]) and len(study.problem.classes) <= 2
        for sign, words in DIRECTIONS.items()
    }
    adding = menu("Direction to keep", "monotone", None, {"": "keep a direction…"} | options, "")
    return join(lines, bool(options) and tag("div.line", adding))
