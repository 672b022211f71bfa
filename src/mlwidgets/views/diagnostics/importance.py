"""Permutation importance as bars."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.problem import Problem
from mlwidgets.views.toolkit.html import Html, join, table_row, tag
from mlwidgets.views.toolkit.text import fixed

MOST_BARS = 30


def importance_bars(frame: pd.DataFrame, problem: Problem) -> Html:
    shown, classes = frame.head(MOST_BARS), problem.metric.percent
    rises, spreads = shown["importance"].to_numpy(), shown["std"].to_numpy()
    axis = Axis.around("", np.r_[0, rises - spreads, rises + spreads], 0.005)
    decimals = max(0, 2 - int(np.floor(np.log10(axis.high - axis.low))))

    def span(kind: str, *ends: float) -> Html:
        left, right = 100 * np.sort(axis.fraction(ends))
        return tag(f"span.{kind}", style=f"left:{left:.1f}%;width:{right - left:.1f}%")

    def amount(value: float) -> str:
        return fixed(100 * value, 1) if classes else fixed(value, decimals)

    def row(name: Hashable, rise: float, spread: float) -> Html:
        bar = span(f"rise.{'slight' * bool(rise <= spread)}", 0, rise)
        track = tag("td", tag("div.track", bar, span("doubt", rise - spread, rise + spread)))
        figures = tag("td", amount(rise), tag("span.hint", f" ± {amount(spread)}"))
        return table_row(column_name(name), track, figures, title=column_name(name))

    rest = len(frame) - len(shown)
    unit = f"{problem.metric.error_label}{', in points,' * classes}"
    return join(
        heading(f"Rise in {unit} when a column is shuffled", frame),
        tag("table.importance", (row(*cells) for cells in shown.itertuples(name=None))),
        tag(
            "p.hint",
            rest > 0 and f"Not shown: {counted(rest, 'lesser column')}. ",
            "± is the spread over shuffles, and grey bars lie within it. ",
            "Similar columns cover for each other.",
        ),
    )


def heading(title: str, frame: pd.DataFrame) -> Html:
    return tag("p", tag("span.label", title), tag("span.hint", f" · on {frame.attrs['rows']}"))
