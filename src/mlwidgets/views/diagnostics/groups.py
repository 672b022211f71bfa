"""Scores by the levels of a column, under the list of where the model fails."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from mlwidgets.analysis.weak_spots.conditions import level_words
from mlwidgets.data.naming import column_name
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.text import cell, number, percent, score

SHOWN_LEVELS = 6


def chosen_column(state: State) -> Hashable | None:
    """Return the column that the page shows scores by, while the table has it."""
    name = state.look.scores_by
    return name if name in state.fit.study.table.columns else None


def group_table(state: State) -> Html:
    """Draw the menu of columns, and the chosen one's scores. The last fit's stand faded."""
    study, name = state.fit.study, chosen_column(state)
    if not study.task.explains or state.controls is not None or state.refit or state.look.private:
        return Html()
    names = {"": "a column…"} | {each: column_name(each) for each in study.table.columns}
    chooser = menu("Scores by", "scores_by", None, names, "" if name is None else name)
    head = tag("div.by", tag("span.label", "Scores by"), chooser)
    frame: pd.DataFrame | None = state.result("groups")
    if name is None or frame is None or frame.index.name != name:
        return tag("div.groups", head, data_key="groups")
    if state.result("groups", ("groups", state.fit.key, name)) is None:
        return tag("div.groups", head, tag("table.outdated"), data_key="groups")
    return tag("div.groups", head, _table(state, frame), data_key="groups")


def _table(state: State, frame: pd.DataFrame) -> Html:
    """Give a bar to the share that is selected of two classes, and otherwise to the metric."""
    problem = state.fit.study.problem
    metric, is_binary = problem.metric, "selected" in frame
    heights = frame["selected" if is_binary else metric.name].clip(lower=0).fillna(0)
    heads = ["actual", "found"] if is_binary else ["actual", "predicted"] * problem.task.has_amounts

    def line(level: Any, row: dict[str, Any], height: float) -> Html:
        def shown(name: str) -> str:
            return percent(row[name], 0) if is_binary else number(row[name])

        value, low, high = (score(metric, row[name]) for name in (metric.name, "low", "high"))
        tip = f"{level_words(level)}: {metric.label} {value} ({low} to {high}). "
        if is_binary:
            tip += f"False alarms: {shown('false_alarms')}."
        bar = tag("span.rise", style=f"width:{100 * height / (heights.max() or 1):.0f}%")
        return tag(
            "tr",
            tag("th", cell(level), scope="row"),
            tag("td.hint", f"{row['rows']:,}"),
            tag("td.wide", tag("div.track", bar)),
            tag("td", tag("b", shown("selected") if is_binary else value)),
            (tag("td", shown(name)) for name in heads),
            title=tip.strip(),
        )

    chief = f"called {problem.pos_label}" if is_binary else metric.label
    head = (
        tag("td"),
        tag("th", "rows", scope="col"),
        tag("th", chief, scope="col", colspan=2),
        (tag("th", name, scope="col") for name in heads),
    )
    body = map(line, frame.index, frame.to_dict("records"), heights)
    return tag("table.by-level", tag("thead.hint", tag("tr", head)), tag("tbody", body))
