"""Permutation importance as bars, and the learning curve as a drawing."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.problem import Problem
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import ACCENT, MUTED
from mlwidgets.views.toolkit.scene import Layer, Line, Points, Scene, band
from mlwidgets.views.toolkit.text import fixed, number, percent

MOST_BARS = 30


def importance_bars(frame: pd.DataFrame, problem: Problem) -> Html:
    shown, classes = frame.head(MOST_BARS), problem.task == "classification"
    rises, spreads = shown["importance"].to_numpy(), shown["std"].to_numpy()
    axis = Axis.around("", np.r_[0, rises - spreads, rises + spreads], 0.005)
    decimals = max(0, 2 - int(np.floor(np.log10(axis.high - axis.low))))

    def span(kind: str, *ends: float) -> Html:
        left, right = 100 * np.sort(axis.fraction(ends))
        return tag(f"span.{kind}", style=f"left:{left:.1f}%;width:{right - left:.1f}%")

    def amount(value: float) -> str:
        return fixed(100 * value, 1) if classes else fixed(value, decimals)

    def row(name: Hashable, rise: float, spread: float) -> Html:
        bar = span(f"rise.{'slight' * (rise <= spread)}", 0, rise)
        return tag(
            "tr",
            tag("th", column_name(name), title=column_name(name), scope="row"),
            tag("td", tag("div.track", bar, span("doubt", rise - spread, rise + spread))),
            tag("td", amount(rise), tag("span.hint", f" ± {amount(spread)}")),
        )

    rest = len(frame) - len(shown)
    return join(
        _heading(
            f"Rise in {_error_name(problem)}{', in points,' * classes} when a column is shuffled",
            frame,
        ),
        tag("table.importance", (row(*cells) for cells in shown.itertuples(name=None))),
        tag(
            "p.hint",
            rest > 0 and f"Not shown: {counted(rest, 'lesser column')}. ",
            "± is the spread over shuffles, and grey bars lie within it. ",
            "Similar columns cover for each other.",
        ),
    )


def learning_plot(frame: pd.DataFrame, problem: Problem) -> Html:
    known, classes = frame.dropna(), problem.task == "classification"
    if known.empty:
        return tag("p.hint", "These settings cannot be fitted on fewer rows.")
    sizes = known.index.to_numpy()
    ends = [known[part] + s * known[f"{part}_std"] for part in ("train", "cv") for s in (-1, 1)]
    # Wild errors on the fewest rows must not flatten the end that matters.
    ceiling = 4 * np.max(ends, axis=0)[-1] or np.inf
    x_axis = Axis.around("rows fitted on", np.r_[0, sizes], 0.02, whole=True)
    y_axis = Axis.around(_error_name(problem), np.clip(ends, 0, ceiling), 0.08, percent=classes)
    x, layers = x_axis.fraction(sizes), list[Layer]()
    for part, colour in (("train", MUTED), ("cv", ACCENT)):
        mean, spread = known[part].to_numpy(), known[f"{part}_std"].to_numpy()
        low, y, high = y_axis.fraction([np.maximum(mean - spread, 0), mean, mean + spread])
        layers += [
            band(f"{part} spread", x, low, high, colour, 0.14),
            Line(part, x, y, colour, 2, dashed=part == "train"),
            Points(f"{part} sizes", x, y, colour),
        ]

    written = percent if classes else number
    middle = known.iloc[int(np.argmin(np.abs(sizes - sizes[-1] / 2)))]
    last, skipped = known.iloc[-1], len(frame) - len(known)
    trend = (
        f"From {middle.name:,} to {last.name:,} rows, it goes from {written(middle['cv'])} to "
        f"{written(last['cv'])}. While it falls, more rows should help."
    )
    key = tag(
        "div.reading",
        tag("p", tag("span.stroke"), tag("b", written(last["cv"])), " on rows held back"),
        len(known) > 1 and tag("p.hint", trend),
        tag("p", tag("span.stroke.dashed"), tag("b", written(last["train"])), " on rows fitted"),
        tag("p.hint", "A wide gap between the lines means overfitting."),
        skipped > 0
        and tag("p.hint", f"Too few rows for these settings at {counted(skipped, 'size')}."),
    )
    return join(
        _heading("Error as rows are added", frame),
        tag("div.learning", svg(Scene(x_axis, y_axis, layers), 540, 250), key),
    )


def _heading(title: str, frame: pd.DataFrame) -> Html:
    return tag("p", tag("span.label", title), tag("span.hint", f" · on {frame.attrs['rows']}"))


def _error_name(problem: Problem) -> str:
    if problem.task == "regression":
        return "RMSE"
    return "error per class" if problem.balanced else "error"
