"""The picture of held-out probabilities in each true class, with the threshold across it."""

from dataclasses import replace

import numpy as np

from mlwidgets.analysis.classification.spread import Spread, spread
from mlwidgets.analysis.geometry.axes import OTHER, Axis, Window
from mlwidgets.analysis.geometry.cloud import MOST_POINTS, Cloud, make_cloud, thinned
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached
from mlwidgets.views.classification.classes import MOST_BESIDE, Key
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.palette import ACCENT, MUTED, PAPER
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Plot, Points, Scene, band
from mlwidgets.views.toolkit.text import cell, percent, shortened

CAPTION = "Each row as scored by a model that had not seen it"


def threshold_in_force(fit: Fit) -> float:
    return USUAL_THRESHOLDS[str(fit.scoring)] if fit.threshold is None else fit.threshold


@cached
def spread_cloud(fit: Fit, window: Window) -> Cloud:
    """Place the rows in their lanes, grouped by predicted class. Of many, each shows a sample."""
    scored, labels = _spread(fit), fit.study.problem.classes.tolist()
    likely, target = fit.scoring == "predict_proba", column_name(fit.study.table.target)
    of = (
        f"{target} = {shortened(cell(labels[fit.study.problem.positive]), 20)}"
        if len(labels) == 2
        else "its true class"
    )
    words = f"predicted probability of {of}" if likely else f"decision score for {of}"
    x_axis = Axis.around(words, np.array(scored.span), 0.03, percent=likely)
    levels = (OTHER,) * (len(scored.classes) < len(labels))
    levels += tuple(labels[place] for place in scored.classes[::-1])
    y_axis = Axis(f"actual {target}", -0.55, len(levels) - 0.45, levels=levels, lanes=True)
    axes, held_out = (x_axis.within(window[0]), y_axis.within(window[1])), scored.held_out
    cloud = make_cloud(*axes, held_out.rows, scored.x, scored.y, held_out.predicted, len(scored.x))
    if len(cloud.rows) <= MOST_POINTS:
        return cloud
    lanes = np.rint(axes[1].value(cloud.y))
    each = [np.flatnonzero(lanes == lane) for lane in np.unique(lanes)]
    shown = np.concatenate([thinned(own, MOST_POINTS // len(each)) for own in each])
    return replace(cloud, shown=np.sort(shown))


def spread_plot(
    fit: Fit,
    cloud: Cloud,
    key: Key,
    selection: np.ndarray,
    probed: np.ndarray,
    head: Html,
    pointer: str,
) -> Plot:
    scored, two = _spread(fit), len(key.names) == 2
    truth, x_axis, y_axis = fit.study.problem.y, cloud.x_axis, cloud.y_axis
    along = x_axis.fraction(scored.along)
    layers: list[Layer] = [
        band(f"lane {i}", along, y_axis.fraction(i - half), y_axis.fraction(i + half), MUTED, 0.13)
        for i, half in enumerate(scored.shapes)
    ]
    right = cloud.groups[cloud.shown] == truth[cloud.shown_rows]
    weights = np.where(right, 0.3 if len(right) > 400 else 0.7, 1)
    layers += points.cloud_layers(fit.study, cloud, key.styles, selection, weights, crowded=True)
    legend = [Caption("predicted:"), *key.legend()]
    if len(key.names) > MOST_BESIDE:
        legend = [Caption("colour: predicted class", tip="Most of a lane has its own class's")]
    sampled = fit.study.is_preview or len(cloud.shown) < len(cloud.rows)
    remarks = [CAPTION, "jittered" * scored.jittered, "a sample" * sampled]
    description = f"{CAPTION}, in a lane for its true class."
    if two:
        x = float(np.clip(x_axis.fraction(threshold_in_force(fit)), 0, 1))
        layers += [
            Line("cut", [x, x], [0, 1], ACCENT, 1.5),
            Points("threshold", [x], [0.5], ACCENT, area=130, stroke=PAPER),
        ]
        legend.append(_rates(fit, scored, key))
        remarks.insert(1, "drag the threshold")
        description += " Arrow keys move the threshold."
    place = cloud.find(probed)
    layers.append(points.handle("probe", cloud.x[place], cloud.y[place]))
    cursor = "ew-resize" if two and pointer == "drag" else "crosshair"
    return Plot(Scene(x_axis, y_axis, layers), head, legend, remarks, description, pointer, cursor)


def _rates(fit: Fit, scored: Spread, key: Key) -> Caption:
    truth = fit.study.problem.y[scored.held_out.rows] == key.positive
    flagged = scored.held_out.predicted == key.positive
    with np.errstate(invalid="ignore"):
        alarms, hits = np.bincount(truth, flagged, 2) / np.bincount(truth, minlength=2)
    other, sought = key.sides
    words = f"{percent(hits, 0)} found · {percent(alarms, 0)} false alarms"
    tip = f"The share of {sought} that is predicted so, and the share of {other} taken for it"
    return Caption(words, tip=tip, is_reading=True)


def _spread(fit: Fit) -> Spread:
    scored = spread(fit)
    assert scored is not None
    return scored
