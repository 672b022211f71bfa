"""The sweep as a picture that can be dragged."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.curve import Curve
from mlwidgets.core.fit import Fit
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.palette import ACCENT, INK, MUTED, PAPER
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Plot, Points, Scene, band
from mlwidgets.views.toolkit.text import number, percent


def sweepable(fit: Fit) -> list[str]:
    """Return the parameters that the curve can show."""
    return [
        name
        for name, param in fit.params.items()
        if isinstance(param, Choice | Number)
        and (not param.advanced or name == fit.algorithm.swept)
    ]


def short_name(param: Param) -> str:
    """Return a label to stand in a sentence: ``penalty``, or ``k`` for "Neighbours (k)"."""
    words, _, symbol = (param.label or param.name).removesuffix(")").partition(" (")
    if len(symbol) == 1:
        return symbol
    return words[0].lower() + words[1:] if words[1:2].islower() else words


def sweep_axis(param: Param) -> Axis:
    """Return the horizontal axis of every curve of this parameter."""
    grid, label = param.grid(), param.label or param.name
    if not isinstance(param, Number):
        labels = dict(param.options) if isinstance(param, Choice) else {}
        levels = tuple(labels.get(value, value) for value in grid)
        return Axis(label, -0.5, len(grid) - 0.5, levels=levels)
    low, high = min(grid), max(grid)
    if param.log and 0 < low < high:
        room = (high / low) ** 0.02
        return Axis(label, low / room, high * room, log=True, whole=param.integer)
    return Axis.around(label, np.array([low, high]), 0.03, whole=param.integer)


def places(param: Param, values: list[Any]) -> np.ndarray:
    """Return where values stand on ``sweep_axis``; NaN for one that has no place."""
    grid = param.grid()
    if isinstance(param, Number):
        numbers = [value if isinstance(value, Real) else np.nan for value in values]
    else:
        numbers = [grid.index(v) if np.ndim(v) == 0 and v in grid else np.nan for v in values]
    return sweep_axis(param).fraction(numbers)


def value_at(param: Param, fraction: float, among: list[Any]) -> Any:
    """Return the one of some values that is nearest to a place on the curve."""
    return among[int(np.argmin(np.abs(places(param, among) - fraction)))]


def written(param: Param, values: list[Any], index: int) -> str:
    """Write one of the swept values as the axis does."""
    return sweep_axis(param).levels[index] if isinstance(param, Choice) else number(values[index])


def cursor(param: Param, value: Any, x: np.ndarray, y: np.ndarray) -> list[Layer]:
    """Draw an upright line at the current value, and a dot where it crosses ``x``, ``y``.

    Above the picture, the dot is an arrowhead at its edge.
    """
    at = places(param, [value])[0]
    height = _height(at, x, y)
    dot, arrow = (np.nan, [0.88, 0.99, 0.88]) if height > 1 else (height, [np.nan] * 3)
    return [
        Line("cursor", [at, at], [0, 1], ACCENT),
        Points("dot", [at], [dot], ACCENT, area=64, stroke=PAPER, stroke_width=1.5),
        Line("beyond", [at - 0.022, at, at + 0.022], arrow, ACCENT, 2.2),
    ]


def _height(at: float, x: np.ndarray, y: np.ndarray) -> float:
    known = np.isfinite(y)
    reached = known.any() and x[known].min() - 1e-9 <= at <= x[known].max() + 1e-9
    return float(np.interp(at, x[known], y[known])) if reached else np.nan


def curve_head(fit: Fit, name: str, what: Any) -> Html:
    """Draw the line above a curve. ``what`` is the quantity drawn, as text or as a menu."""
    labels = {other: short_name(fit.params[other]) for other in sweepable(fit)}
    chooser = menu("Parameter on the curve", "swept", None, labels, name)
    invitation = tag("span.hint.invitation", "· drag to choose")
    return join(tag("span.label", what, " against"), chooser, invitation)


def curve_plot(
    fit: Fit,
    name: str,
    curve: Curve | None,
    value: Any,
    training: Curve | None = None,
    fresh: bool = True,
) -> Plot:
    """Plot the error against one parameter. With no curve, draw only its axes.

    ``training`` is drawn faintly unless it is ``fresh``.
    """
    param, metric = fit.params[name], fit.study.problem.metric
    values = [] if curve is None else curve.values
    errors = np.empty(0) if curve is None else curve.columns["error"]
    spread = 0 if curve is None else curve.columns["std"]
    fitted = np.full(len(errors), np.nan)
    if training is not None and training.values == values:
        fitted = training.columns["error"]
    x, errors, fitted = places(param, values), metric.as_shown(errors), metric.as_shown(fitted)
    y_axis = _height_axis(errors, spread, fitted, 4 if metric.percent else 1.6)
    if metric.is_gain:  # Its best end is the top, which must not be cut off.
        y_axis = Axis.around("", np.r_[errors - spread, errors + spread, fitted], 0.08)
    what = "Gain" if metric.is_gain else metric.error_label[0].upper() + metric.error_label[1:]
    y_axis = replace(y_axis, label=what, percent=metric.percent)
    low, y, high = y_axis.fraction([errors - spread, errors, errors + spread])
    low = np.fmax(low, y - 1)  # A runaway value's spread would flood the plot.

    best = [] if curve is None or curve.best is None else [curve.best]
    good = None if curve is None or not isinstance(param, Number) else curve.about_as_good
    dotted = slice(None if len(x) <= 16 else 0)
    layers: list[Layer] = [
        band("good", x[list(good or ())], 0, 1, ACCENT, 0.09),
        band("spread", x, low, high, MUTED, 0.2),
        Line("training", x, y_axis.fraction(fitted), MUTED, 1.2, 1 if fresh else 0.3, dashed=True),
        Line("error", x, y, INK),
        Points("values", x[dotted], y[dotted], area=14),
        Points("best", x[best], y[best], INK, area=56, hollow=True),
        *cursor(param, value, x, y),
    ]
    caption = "Computing…" if curve is None else "No value could be scored."
    if best:
        words = written(param, values, best[0])
        shaded = "; shaded are close" if good and good[0] < good[1] else ""
        named = f" {short_name(param)}" * (len(short_name(param)) <= 3)
        caption = f"Best{named} is {words}{shaded}."
        at, now = places(param, [value])[0], f"{short_name(param)} = {value}"
        if _height(at, x, y) > 1:
            error = (percent if metric.percent else number)(_height(at, x, errors))
            caption = f"Now {error}, off the scale. Best: {words}."
        elif isinstance(param, Number) and (at < 0 or at > 1):
            caption = f"{now} is off the scale. Best: {words}."
    key = Caption("training", sign="dashed", tip="On the rows it was fitted on")
    return Plot(
        Scene(sweep_axis(param), y_axis, layers, compact=True),
        curve_head(fit, name, what),
        legend=[key] * bool(best),
        remarks=[caption],
        description=f"{what} against {short_name(param)}. {caption} Arrow keys change the value.",
        cursor="ew-resize",
    )


def unmarked(plot: Plot) -> Plot:
    """Remove the marks of a curve's best value, for the reader to find it."""
    layers = [layer for layer in plot.scene.layers if layer.key not in ("best", "good")]
    scene, description = replace(plot.scene, layers=layers), plot.description.partition(". ")[0]
    return replace(plot, scene=scene, remarks=(), description=description)


def _height_axis(errors: np.ndarray, spread: Any, fitted: np.ndarray, headroom: float) -> Axis:
    if not np.isfinite(errors).any():
        return Axis("", 0, 1, blank=True)
    low, high = np.nanmin(errors - spread), np.nanmax(errors + spread)
    # A runaway end of the curve must not flatten the part that matters.
    ceiling = max(headroom * np.nanmin(errors + spread), 1.2 * np.nanpercentile(errors, 40))
    if np.nanmin(errors) >= 0:  # a cost can be a gain
        low, high = max(low, 0), min(high, ceiling or high)
    low = np.nanmin(np.r_[low, fitted])
    return Axis.around("", np.array([low, high]), 0.08)
