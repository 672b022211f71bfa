"""The learning curve as a drawing."""

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.naming import counted
from mlwidgets.models.problem import Problem
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.diagnostics.importance import heading
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import ACCENT, MUTED
from mlwidgets.views.toolkit.scene import Layer, Line, Points, Scene, band
from mlwidgets.views.toolkit.text import number, percent

_VERDICTS = {
    None: "While it improves, more rows should help.",
    True: "More rows would help: open the table again with a larger sample=.",
    False: "That is within noise or under 1%, so more rows would help this model little.",
}


def learning_plot(frame: pd.DataFrame, problem: Problem) -> Html:
    known, classes = frame.dropna(), problem.metric.percent
    if known.empty:
        return tag("p.hint", "These settings cannot be fitted on fewer rows.")
    sizes, is_gain = known.index.to_numpy(), problem.metric.is_gain
    known = known.assign(**problem.metric.as_shown(known[["train", "cv"]]))
    ends = [known[part] + s * known[f"{part}_std"] for part in ("train", "cv") for s in (-1, 1)]
    # Wild errors on the fewest rows must not flatten the end that matters.
    floor, ceiling = 0.0, 4 * np.max(ends, axis=0)[-1] or np.inf
    if is_gain:
        floor, ceiling = -np.inf, np.inf
    x_axis = Axis.around("rows fitted on", np.r_[0, sizes], 0.02, whole=True)
    y_axis = Axis.around(
        "gain" if is_gain else problem.metric.error_label,
        np.clip(ends, floor, ceiling),
        0.08,
        percent=classes,
    )
    x, layers = x_axis.fraction(sizes), list[Layer]()
    for part, colour in (("train", MUTED), ("cv", ACCENT)):
        mean, spread = known[part].to_numpy(), known[f"{part}_std"].to_numpy()
        low, y, high = y_axis.fraction([np.maximum(mean - spread, floor), mean, mean + spread])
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
        f"{written(last['cv'])}. {_VERDICTS[frame.attrs.get('more_rows_help')]}"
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
        heading(f"{'Gain' if is_gain else 'Error'} as rows are added", frame),
        tag("div.learning", svg(Scene(x_axis, y_axis, layers), 540, 250), key),
    )
