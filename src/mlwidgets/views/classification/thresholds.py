"""The ROC, precision-recall, gains and cost curves, and what the chosen threshold does."""

from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import Tradeoff
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.predictions import USUAL_THRESHOLDS, least
from mlwidgets.models.metric import Metric
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, table_row, tag
from mlwidgets.views.toolkit.inputs import box, button
from mlwidgets.views.toolkit.palette import ACCENT, INK, MUTED
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Plot, Points, Scene, band, segments
from mlwidgets.views.toolkit.text import NONE, fixed, percent, score, shortened

MOST_POINTS = 600
_SHARE = Axis("", -0.03, 1.03)


def places(curve: Tradeoff, view: str) -> tuple[np.ndarray, np.ndarray]:
    """Return where each point of the curve stands in the picture."""
    x = curve.flagged if view == "gains" else curve.false_alarm_rate
    x, y = (curve.recall, curve.precision) if view == "pr" else (x, curve.recall)
    return _SHARE.fraction(x), _SHARE.fraction(y)


def tradeoff_plot(
    curve: Tradeoff, view: str, point: int, names: tuple[str, str], head: Html
) -> Plot:
    x, y = places(curve, view)
    drawn = np.union1d(np.linspace(0, len(x) - 1, MOST_POINTS).astype(int), [point])
    path, (zero, one) = (x[drawn], y[drawn]), _SHARE.fraction([0, 1])
    other, sought = (f"“{shortened(name, 14)}”" for name in names)
    recall = f"recall: share of {sought} found"
    if view == "roc":
        labels = f"false alarms: share of {other} taken for {sought}", recall
        title, area, chance, by_chance = "ROC AUC", curve.auc, (0.0, 1.0), 0.5
    elif view == "gains":
        labels = f"share of all rows, from the likeliest to be {sought}", recall
        title, chance, by_chance = "Lift", (0.0, 1.0), 1.0
        area = curve.recall[point] / curve.flagged[point] if point else np.nan
    else:
        labels = recall, f"precision: share of {sought} guesses that are right"
        by_chance = curve.precision[-1]
        title, area, chance = "Average precision", curve.average_precision, (by_chance, by_chance)
        path = np.repeat(path[0], 2)[:-1], np.repeat(path[1], 2)[1:]  # steps, as the average is
    guides = segments([zero, x[point]], [y[point], zero], x[point], y[point])
    layers: list[Layer] = [
        Line("edge", [zero, one, one, zero, zero], [zero, zero, one, one, zero], MUTED, 1, 0.3),
        band("area", path[0], zero, path[1], ACCENT, 0.08),
        Line("chance", [zero, one], _SHARE.fraction(chance), MUTED, 1.2, dashed=True),
        Line("guides", *guides, MUTED, 1, 0.5),
        Line("tradeoff", *path, ACCENT, 2),
        points.handle("threshold", [x[point]], [y[point]]),
    ]
    x_axis, y_axis = (Axis(label, _SHARE.low, _SHARE.high, percent=True) for label in labels)

    def written(value: float) -> str:
        return f"{fixed(value, 1)}×" if view == "gains" else fixed(value)

    legend = [
        Caption(f"{title} {written(area)}", sign="line", colour=ACCENT),
        Caption(f"chance {written(by_chance)}", sign="dashed"),
    ]
    remarks = _remarks(curve)
    description = f"{title} is {written(area)}. Arrow keys move the threshold."
    return Plot(Scene(x_axis, y_axis, layers), head, legend, remarks, description, cursor="pointer")


def cost_plot(curve: Tradeoff, metric: Metric, threshold: float | None, head: Html) -> Plot:
    """Plot a metric of classes against the threshold."""
    at = USUAL_THRESHOLDS[curve.method] if threshold is None else threshold
    cuts = np.union1d(np.linspace(*curve.span, MOST_POINTS), np.clip(at, *curve.span))
    everywhere = curve.measured(metric)
    errors, heights = metric.as_error(everywhere), everywhere[curve.points(cuts)]
    best, now = least(errors), everywhere[curve.point(threshold)]
    constant = metric.as_error(min(errors[0], errors[-1]))
    plain = "calling nobody" if errors[0] <= errors[-1] else "calling everyone"
    score_name = "probability" if curve.method == "predict_proba" else "decision score"
    x_axis = Axis.around(f"threshold on the {score_name}", np.array(curve.span), 0.03)
    y_axis = Axis.around(
        metric.label, metric.as_shown(np.r_[heights, constant]), 0.06, percent=metric.percent
    )
    x = x_axis.fraction(np.clip([at, curve.threshold(best)], *curve.span))

    def y(scores: Any) -> np.ndarray:
        return y_axis.fraction(metric.as_shown(np.asarray(scores)))

    layers: list[Layer] = [
        Line("chance", [0, 1], y([constant, constant]), MUTED, 1.2, dashed=True),
        Line("guides", x[[0, 0]], [0, 1], MUTED, 1, 0.5),
        Line("tradeoff", x_axis.fraction(cuts), y(heights), ACCENT, 2),
        Points("best", x[1:], y(everywhere[[best]]), INK, area=56, hollow=True),
        points.handle("threshold", x[:1], y([now])),
    ]
    legend = [
        Caption(f"here {score(metric, now)}", sign="line", colour=ACCENT),
        Caption(f"{plain} {score(metric, constant)}", sign="dashed"),
    ]
    description = f"The {metric.label} against the threshold. Arrow keys move the threshold."
    scene = Scene(x_axis, y_axis, layers)
    return Plot(scene, head, legend, _remarks(curve), description, cursor="ew-resize")


def _remarks(curve: Tradeoff) -> list[str]:
    rows = f"{'a sample of ' * curve.sampled}{curve.rows:,} cross-validated training rows"
    return [f"on {rows}", "drag to choose the threshold"]


def threshold_field(curve: Tradeoff, threshold: float | None, given: bool) -> Html:
    value = USUAL_THRESHOLDS[curve.method] if threshold is None else threshold
    return tag(
        "div.threshold",
        tag("label", tag("span.label", "Threshold"), box("Threshold", "threshold", None, value)),
        button("Reset", "usual_threshold", disabled=not given),
    )


def outcome(curve: Tradeoff, threshold: float | None, key: Key) -> Html:
    """Draw the rule in words, then its counts and rates."""
    point = curve.point(threshold)
    hits, alarms = curve.hits[point], curve.false_alarms[point]
    right = round(curve.accuracy[point] * curve.rows)
    rates = (
        ("Recall", hits, curve.hits[-1]),
        ("Precision", hits, hits + alarms),
        ("False alarms", alarms, curve.false_alarms[-1]),
        ("Accuracy", right, curve.rows),
    )
    rows = []
    for label, part, whole in rates:
        share = tag("td", percent(part / whole) if whole else NONE)
        rows.append(table_row(label, tag("td.hint", f"{part:,.0f} of {whole:,.0f}"), share))
    what = "probability" if curve.method == "predict_proba" else "decision score"
    usual = USUAL_THRESHOLDS[curve.method]
    rule = f"is at least {usual if threshold is None else threshold:.8g}"
    rule = f"is above {usual:g}" if threshold is None and curve.positive else rule
    sought = tag("b", key.sought)
    return tag(
        "section",
        tag("div.label", "At this threshold"),
        tag("p.verdict", "Predict ", sought, f" if its {what} {rule}."),
        tag("table.rates", rows),
        tag("p.hint", "Counted on training rows, each scored by a model that never saw it."),
    )
