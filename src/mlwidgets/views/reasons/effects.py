"""The Effects drawer: the partial dependence of the leading features, on one scale."""

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.reasons.dependence import Dependence, leading_effects
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import ACCENT, colour
from mlwidgets.views.toolkit.scene import Layer, Line, Points, Scene
from mlwidgets.views.toolkit.text import cell, number, percent

SIZE = (260, 130)
MOST_CLASSES = 6
FEW_PLACES = 12


def effects_drawer(state: State, fit: Fit) -> Html:
    study, effects = fit.study, leading_effects(fit)
    problem, quantity, legend = study.problem, effects[0].quantity, Html()
    paints, subject = {0: ACCENT}, f"predicted {column_name(study.table.target)}"
    if len(problem.classes):
        key, sizes = Key.of(study, state.refit is not None), np.bincount(problem.y[problem.train])
        commonest = np.sort(np.argsort(-sizes)[:MOST_CLASSES]).tolist()
        shown = [key.positive] if len(key.names) == 2 else commonest
        paints = {index: colour(key.styles[index]) for index in shown}
        subject = f"{quantity} of {key.sides[1] if len(shown) == 1 else 'each class'}"
        if len(shown) > 1:
            legend = tag("p.classes", (tag("span", key.swatch(i), key.names[i]) for i in shown))
    means = np.concatenate([each.means[:, list(paints)] for each in effects])
    axis = Axis.around("", means, 0.06, percent=quantity in ("probability", "vote"))
    averaged = tag("span.hint", " · averaged over quick cycles")
    cards = (
        tag(
            "figure",
            tag("figcaption.label.name", column_name(each.name), each.averaged and averaged),
            _dots(each, axis, paints)
            if each.grid.dtype == object
            else _lines(study, each, axis, paints),
        )
        for each in effects
    )
    if study.exposure is not None:
        subject += f" per unit of {column_name(study.exposure)}"
    hint = " · when training rows are all given one value of a column"
    return join(
        tag("p", tag("span.label", f"Mean {subject}"), tag("span.hint", hint)),
        legend,
        tag("div.effects", cards),
        tag("p.hint", "This is what the model has learnt, which need not be cause and effect."),
    )


def _lines(study: Study, effect: Dependence, y_axis: Axis, paints: dict[int, str]) -> Html:
    column = study.problem.columns[effect.name]
    x_axis = Axis.around("", effect.grid, whole=column.whole, dates=column.kind == "date")
    x, layers = x_axis.fraction(effect.grid), list[Layer]()
    for index, paint in paints.items():
        y = y_axis.fraction(effect.means[:, index])
        layers.append(Line(f"effect {index}", x, y, paint, 2))
        if len(x) <= FEW_PLACES:
            layers.append(Points(f"places {index}", x, y, paint))
    return svg(Scene(x_axis, y_axis, layers, True), *SIZE, f"Effect of {column_name(effect.name)}")


def _dots(effect: Dependence, axis: Axis, paints: dict[int, str]) -> Html:
    def line(level: object, means: np.ndarray) -> Html:
        words = cell(level) or "(empty)"
        dots = (
            tag("i", style=f"left:{100 * axis.fraction(means[i]):.1f}%;background:{paint}")
            for i, paint in paints.items()
        )
        mean = means[next(iter(paints))]
        amount = len(paints) == 1 and (percent(mean, 0) if axis.percent else number(mean))
        return join(
            tag("span.name", words, title=words), tag("span.dots", dots), tag("span.amount", amount)
        )

    return tag("div.levels", map(line, effect.grid.tolist(), effect.means))
