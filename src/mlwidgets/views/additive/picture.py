"""The Curves view: an additive model's terms in a grid, or one of them enlarged."""

from dataclasses import replace

import numpy as np

from mlwidgets.analysis.additive.fitted import additive_of, effects_of
from mlwidgets.analysis.additive.profiles import GAP_AT, Panel, covariances, panels
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.geometry.probe import complete, probe_rows
from mlwidgets.analysis.reasons.explanation import explain_probe
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import has_direction
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.additive.links import IDENTITY
from mlwidgets.views.additive.grid import boxes, grid_scene
from mlwidgets.views.additive.layers import Box, Painter
from mlwidgets.views.browsing.monotone import DIRECTIONS
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.reasons.why import why
from mlwidgets.views.state import Picture, State
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, menu, segmented
from mlwidgets.views.toolkit.scene import Caption, Plot, Scene, Text
from mlwidgets.views.toolkit.text import number

MOST_CLASSES = 6
RAISING, LOWERING = 0, 4  #: The palette's groups, for a number.


def enlarged(state: State, fit: Fit) -> Panel | None:
    return next((each for each in panels(fit)[0] if each.term.title == state.look.term), None)


def curves_picture(state: State, fit: Fit, switch: Html, below: Html) -> Picture:
    """Draw the view. Its task gives the ``switch`` of views, and what stands below the reasons."""
    every, panel = panels(fit)[0], enlarged(state, fit)
    painter, legend = _painter(state, fit, large=panel is not None)
    titles = {"": "all curves"} | {each.term.title: each.term.title for each in every}
    chooser = menu("Curve to enlarge", "term", None, titles, panel.term.title if panel else "")
    head = tag("div.toolbar", tag("div.choosers", switch, chooser))
    if panel is None:
        left = len(every) - len(boxes(every))
        caption = tag("span.equation", painter.scale.label, title=painter.scale.label)
        plot = Plot(
            grid_scene(painter, every, dict(fit.study.problem.monotone)),
            tag("div.stack", head, tag("div.line", caption)),
            legend,
            ["click one to enlarge it", f"{counted(left, 'weaker term')} in the menu" * bool(left)],
            f"The model's leading curves. {painter.scale.label}. Choose one in the menu.",
            cursor="pointer",
        )
    else:
        head = tag("div.stack", head, _direction(state, fit, panel))
        plot = (
            _map(painter, panel, head) if panel.term.sides else _curve(painter, panel, head, legend)
        )
    names = [ruler.source.name for ruler in panel.rulers] if panel else []
    return Picture("curves", fit, plot, join(why(state, fit, names), below), axes=state.look.axes)


def _curve(painter: Painter, panel: Panel, head: Html, legend: list[Caption]) -> Plot:
    ruler, scale = panel.rulers[0], painter.scale
    layers = painter.curve(panel, Box())
    layers += [Text("gap", GAP_AT, 0.97, "missing")] * bool(ruler.has_gaps)
    exact = len(ruler.source.exact) > int(ruler.has_gaps) and not ruler.axis.levels
    return Plot(
        Scene(ruler.axis, replace(scale, label=scale.label.partition(",")[0]), layers),
        head,
        legend,
        ["95% band" * bool(painter.covariances), "bars: rows", "dots: exact values" * exact],
        f"{scale.label}, by {panel.term.title}. Arrow keys move the probe.",
    )


def _map(painter: Painter, panel: Panel, head: Html) -> Plot:
    across, up = (ruler.axis for ruler in panel.rulers)
    reach = painter.reach([panel])
    low, high = ("−" + number(reach, 2), "+" + number(reach, 2))
    if painter.scale.log:
        low, high = (f"×{number(float(np.exp(sign * reach)), 3)}" for sign in (-1, 1))
    return Plot(
        Scene(across, up, painter.maps({panel: Box()})),
        head,
        [Caption(low, painter.lowering), Caption(high, painter.groups[painter.mapped])],
        ["on top of the two curves", "pale where rows are few"],
        f"What {panel.term.title} adds to the two curves. Arrow keys move the probe.",
    )


def _direction(state: State, fit: Fit, panel: Panel) -> Html:
    """Draw the way back and, for a curve that can keep a direction, that choice and its cost."""
    study, source = fit.study, panel.rulers[0].source
    back = button("← all curves", "term", "", "link")
    can_keep = has_direction(study.table.columns[source.name]) and len(study.problem.classes) <= 2
    if panel.term.sides or source.cycle or not can_keep:
        return tag("div.line", back)
    options = [
        (f"{sign}:{source.name}", words) for sign, words in ({0: "free"} | DIRECTIONS).items()
    ]
    chosen = f"{study.options.monotone.get(source.name, 0)}:{source.name}"
    notes = state.result("notes", ("notes", fit.key)) or []
    cost = next((note.text for note in notes if note.kind == "monotone"), "")
    said = tag("span.hint.name.equation", cost.partition(":")[0], title=cost)
    return tag("div.line", back, said, segmented("Direction", "monotone", options, chosen))


def _painter(state: State, fit: Fit, large: bool) -> tuple[Painter, list[Caption]]:
    study, model, (low, high) = fit.study, additive_of(fit), panels(fit)[1]
    probe, subject = complete(study, state.look.probe), column_name(study.table.target)
    groups, mapped, lowering, legend = {0: RAISING}, 0, LOWERING, []
    if study.task.has_classes:
        key, subject = Key.of(study, state.refit is not None), "the odds of each class"
        if len(model.classes) == 2:
            groups, lowering = {0: key.styles[key.positive]}, key.styles[1 - key.positive]
            subject = f"the odds of {key.sides[1]}"
        else:
            sizes = study.problem.rows[study.problem.train].class_sizes()[model.classes]
            mapped = int(np.searchsorted(model.classes, explain_probe(fit, probe).column))
            shown = sorted({mapped, *np.argsort(-sizes)[:MOST_CLASSES].tolist()})
            groups, lowering = {n: key.styles[model.classes[n]] for n in shown}, -1
            legend = points.legend((groups[n], key.names[model.classes[n]]) for n in shown)
    room = (high - low) or 1
    low, high = low - 0.22 * room, high + 0.08 * room
    scale = Axis(f"Effect on {subject}, against an average row", low, high)
    if model.structure.link is not IDENTITY or study.problem.logarithm:
        label = f"Factor on {subject}, against an average row"
        least, most = np.exp(np.clip([low, high], -99, 99)).tolist()
        scale = Axis(label, least, most, log=True)
    row = fit.cache.get(
        ("encoded probe", study.key, *probe.items()),
        lambda: fit.trained.pipeline[:-1].transform(probe_rows(study, probe)).astype(float),
    )
    painter = Painter(
        effects_of(fit), covariances(fit), scale, row, groups, mapped, lowering, large
    )
    return painter, legend
