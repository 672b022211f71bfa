"""The sandbox's bar: its menus, tools and dials."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlwidgets.analysis.sandbox.generators import GENERATORS, PARAMS, Formula
from mlwidgets.analysis.sandbox.sketch import Sketch
from mlwidgets.analysis.sandbox.strokes import Tool
from mlwidgets.data.code import literal
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION, Task
from mlwidgets.views.rail import control
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import box, button, menu, segmented, slider
from mlwidgets.views.toolkit.text import shortened, typed

FEWEST_BRUSHES = 5
HELP = {
    "draw": "Click for one point, or drag for a trail.",
    "erase": "Drag over the points to rub out.",
    "move": "Drag a point, and watch the model follow.",
}
_INVITATIONS = {
    CLASSIFICATION: "Pick a colour, then draw on the picture.",
    REGRESSION: "The vertical coordinate is predicted from the horizontal.",
    CLUSTERING: "Clustering ignores the points' classes.",
}


def choosers(formula: Formula, models: Mapping[str, Mapping[str, str]], chosen: str) -> Html:
    titles = {name: generator.title for name, generator in GENERATORS.items()}
    data = menu("Data", "generator", None, titles, formula.name)
    model = menu("Model", "model", None, {k.capitalize(): row for k, row in models.items()}, chosen)
    return join(
        tag("label.chooser.param-generator", tag("span.label", "Data", title="generator"), data),
        tag("label.chooser.param-model", tag("span.label", "Model", title="model"), model),
    )


def tools(sketch: Sketch, task: Task, tool: Tool, undoing: Html) -> Html:
    def brush(label: int) -> Html:
        name = f"Draw class {label}"
        marks = {"title": name, "aria_label": name, "aria_pressed": flag(tool == label)}
        return button(palette.swatch(label), "tool", label, "segment", **marks)

    others, brushes = [("erase", "Erase"), ("move", "Move")], Html()
    if task.has_classes:
        count = min(max(sketch.labels.max(initial=0) + 2, FEWEST_BRUSHES), len(palette.COLOURS))
        row = tag("div.segments.brushes", map(brush, range(count)), role="group", aria_label="Draw")
        brushes = join(tag("span.label", "Draw"), row)
    else:
        others.insert(0, ("draw", "Draw"))
    return tag(
        "div.tools",
        brushes,
        segmented("Edit the points", "tool", others, tool),
        button("Clear", "clear", disabled=not len(sketch)),
        undoing,
        data_tool="draw" if isinstance(tool, int) else tool,
    )


def advice(task: Task, tool: Tool, caution: str, error: str) -> Html:
    usual = _INVITATIONS[task] if tool is None else HELP.get(str(tool), HELP["draw"])
    text, kind = error or caution or usual, "refused" if error else "cautious" if caution else ""
    return tag(f"p.advice.{kind}", text, title=text, role="alert" if error else "status")


def eased_words(eased: Mapping[str, tuple[Any, Any]]) -> str:
    def short(value: Any) -> str:
        return shortened(literal(value), 16)

    parts = [
        f"{name} is {short(used)}, not {short(asked)}" for name, (asked, used) in eased.items()
    ]
    return f"Until the points allow it, {'; '.join(parts)}." if parts else ""


def dials(formula: Formula) -> Html:
    """Draw one control for each of the generator's parameters."""
    own, values = {"cluster_std": _spread, "center_box": _range}, formula.own
    if "centers" in values:
        values["centers"] = formula.blobs
    controls = [
        own[name](formula) if name in own else control(name, PARAMS[name], value)
        for name, value in values.items()
    ]
    hint = tag("p.hint", "Nothing is generated: every point is yours.")
    return tag("div.dials", controls or hint)


def _dial(name: str, beside: Any, body: Html) -> Html:
    head = tag("div.control-head", tag("span.label", PARAMS[name].label, title=name), beside)
    return tag(f"div.control.param-{name}", head, body, data_key=name)


def _range(formula: Formula) -> Html:
    param, ends = PARAMS["center_box"], formula.values["center_box"]
    low, high = (
        box(f"Range of centres, {word} end", "end", index, ends[index])
        for index, word in enumerate(("low", "high"))
    )
    half = (ends[1] - ends[0]) / 2
    track = slider("Range of centres", "reach", None, half, param.low, param.high, integer=True)
    return _dial(param.name, tag("span.ends", low, tag("span.hint", "to"), high), track)


def _spread(formula: Formula) -> Html:
    """Draw a slider for all blobs together, and a fold-out with one for each."""
    param, spreads = PARAMS["cluster_std"], formula.spreads
    rows = (
        tag(
            "div.field",
            tag("span.name", palette.swatch(blob), f"blob {blob}"),
            slider(f"Spread of blob {blob}", "spread", blob, spread, param.low, param.high),
            box(f"Spread of blob {blob}, typed", "spread", blob, spread),
        )
        for blob, spread in enumerate(spreads)
    )
    each = tag("details.each", tag("summary", "each"), tag("div.foldout", rows), data_key="each")
    shared = typed(spreads[0]) if len(set(spreads)) == 1 else "mixed"
    mean = float(np.mean(spreads))
    track = slider(param.label, "set", param.name, mean, param.low, param.high)
    return _dial(param.name, (each, box("Spread, typed", "set", param.name, shared)), track)
