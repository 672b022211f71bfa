"""A classifier's views: rows over decision regions, shares over time, and the trade-offs."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np

from mlwidgets.analysis.additive.fitted import is_additive
from mlwidgets.analysis.classification.calibration import calibration, has_probabilities
from mlwidgets.analysis.classification.odds import linear_scores, may_be_linear
from mlwidgets.analysis.classification.over_time import shares_over_time
from mlwidgets.analysis.classification.spread import can_spread, spread
from mlwidgets.analysis.classification.surface import (
    Slice,
    prepare_every_k,
    surface,
    verdict,
)
from mlwidgets.analysis.classification.thresholds import score_method, tradeoff
from mlwidgets.analysis.geometry.axes import Plane, is_tied, spread_out
from mlwidgets.analysis.geometry.cloud import Cloud, make_cloud, thinned
from mlwidgets.analysis.geometry.probe import Probe, closeness, complete, rows_in_probe
from mlwidgets.analysis.geometry.ranking import ranked_features, telling_pair
from mlwidgets.analysis.geometry.timeline import is_ordered
from mlwidgets.analysis.metrics import confusion
from mlwidgets.analysis.selection import NO_ROWS
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.models.metric import METRICS
from mlwidgets.models.problem import at_rows
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views import stage
from mlwidgets.views.additive.picture import curves_picture
from mlwidgets.views.classification import classes, thresholds
from mlwidgets.views.classification.calibration import calibration_plot, calibration_reading
from mlwidgets.views.classification.costs import cost_boxes
from mlwidgets.views.classification.gains import top_rows
from mlwidgets.views.classification.odds import odds_table
from mlwidgets.views.classification.over_time import shares_plot
from mlwidgets.views.classification.spread import spread_cloud, spread_plot
from mlwidgets.views.probe import slice_remark
from mlwidgets.views.reasons.why import why
from mlwidgets.views.regression.summary import has_summary, summary_drawer, summary_jobs
from mlwidgets.views.stage import Drawer, Stage, View
from mlwidgets.views.state import Look, Picture, State
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Scene, segments

MODES = {"probe": "Probe", **stage.BOXES}
LABELS = {
    "curves": "Curves",
    "regions": "Regions",
    "spread": "Predicted",
    "shares": "Time",
    "gains": "Gains",
    "roc": "ROC",
    "pr": "PR",
    "cost": "Cost",
}
FURTHER = {"calibration": "Calibration"}  #: Beside the axes, it has no room.
MOST_LINES = 200


def slice_of(study: Study, look: Look) -> Slice:
    """Return the slice through the probe, on the chosen axes or else the most predictive."""
    names = [name if name in study.features else None for name in (*look.axes, None, None)[:2]]
    if None in names:
        spare = (name for name in telling_pair(study) if name not in names)
        names = [next(spare, None) if name is None else name for name in names]
    named = tuple(name for name in names if name is not None)
    x, y, *_ = *named, None
    across, up = look.window(named)
    x_axis, y_axis = (spread_out(study.whole, name).axis for name in (x, y))
    fixed = tuple(item for item in complete(study, look.probe).items() if item[0] not in named)
    return Slice((x, y), (x_axis.within(across), y_axis.within(up)), fixed)


def _regions(state: State, fit: Fit) -> Picture:
    study, problem, look = fit.study, fit.study.problem, state.look
    probe, plane = complete(study, look.probe), slice_of(study, look)
    hidden = [name for name in ranked_features(study) if name not in plane.names]
    selection, vote, held_out = state.selection.rows(fit), verdict(fit, probe), fit.held_out
    cloud = _cloud(study.whole, Plane(plane.names, plane.axes)).including(selection)
    key = classes.Key.of(study, state.refit is not None)
    mistakes = held_out.rows[held_out.predicted != problem.y[held_out.rows]]
    mistakes = mistakes[np.isin(mistakes, selection)] if len(selection) else mistakes

    def rows() -> list[Layer]:
        near = closeness(study, probe, hidden, cloud.shown_rows)
        return points.cloud_layers(study, cloud, key.styles, selection, near)

    def regions() -> Layer:
        return classes.regions(surface(fit, plane), key)

    voters = None if look.private else vote.neighbours
    layers: list[Layer] = [
        fit.cache.get(("regions", fit.key, plane), regions),
        *(rows() if len(selection) else fit.cache.get(("rows", plane), rows)),
        points.rings("mistakes", cloud, mistakes),
        *_probe_layers(study, plane, probe, voters),
    ]
    judged = "test" if len(problem.test) else "cross-validation"
    jitter = "jittered" * any(is_tied(study, name) for name in plane.names)
    menus = (stage.axis_menu(i, study.features, name) for i, name in enumerate(plane.named))
    # In a sandbox's own plane, a second line of menus would move the picture under the brush.
    axes = not (state.refit and len(study.features) == 2) and tag("div.axes", menus)
    sliced = slice_remark(study, probe, hidden)
    plot = Plot(
        Scene(*plane.axes, layers),
        stage.toolbar(look, MODES, plane.named, _switch(fit, "regions"), axes),
        key.legend(),
        [f"ringed: {judged} mistakes", sliced, jitter, *points.remarks(cloud, study)],
        "Rows over the model's decision regions. Arrow keys move the probe.",
        stage.pointer(look),
    )
    side = join(why(state, fit, plane.named), _matrix(state, fit, key))
    return Picture("regions", fit, plot, side, cloud, plane.named, plane.named)


def _curves(state: State, fit: Fit) -> Picture:
    matrix = _matrix(state, fit, classes.Key.of(fit.study, state.refit is not None))
    return curves_picture(state, fit, _switch(fit, "curves"), matrix)


def _spread(state: State, fit: Fit) -> Picture:
    look, selection = state.look, state.selection.rows(fit)
    key = classes.Key.of(fit.study, state.refit is not None)
    cloud = spread_cloud(fit, look.window("spread")).including(selection)
    head = stage.toolbar(look, MODES, "spread", _switch(fit, "spread"))
    probed = rows_in_probe(fit.study, look.probe)
    plot = spread_plot(fit, cloud, key, selection, probed, head, stage.pointer(look))
    side = join(why(state, fit), _matrix(state, fit, key))
    return Picture("spread", fit, plot, side, cloud, look.axes, "spread")


@cached
def _cloud(study: Study, plane: Plane) -> Cloud:
    rows = study.included
    x, y = (at_rows(spread_out(study, name).values, rows) for name in plane.names)
    return make_cloud(*plane.axes, rows, x, y, at_rows(study.problem.y, rows).astype(np.int8))


def _probe_layers(study: Study, plane: Slice, probe: Probe, voters: Any) -> list[Layer]:
    rows = NO_ROWS if voters is None else thinned(voters, MOST_LINES)
    pairs: list[tuple[Hashable, Any]] = list(zip(plane.names, plane.axes, strict=True))
    x, y = (axis.place(probe.get(name)) for name, axis in pairs)
    ends = (axis.fraction(spread_out(study.whole, name).values[rows]) for name, axis in pairs)
    opacity = 0.5 if len(rows) <= 30 else 0.3
    joined = np.column_stack(np.broadcast_arrays(-1, rows, -1)).ravel()
    lines = Line("neighbours", *segments(x, y, *ends), INK, 0.8, opacity, rows=joined)
    return [lines, points.handle("probe", [x], [y])]


def _matrix(state: State, fit: Fit, key: classes.Key) -> Html:
    study = fit.study
    rows = "Test rows" if len(study.problem.test) else "Cross-validated rows"
    rows += " (sample)" * (study.is_preview or len(fit.tested.test.rows) < len(study.split.test))
    many = len(key.names) > classes.MOST_BESIDE
    words = "commonest mistakes" if many else "click a cell"
    draw = classes.mistakes if many else classes.matrix
    return tag(
        "section",
        tag("div", tag("span.label", rows), tag("span.hint.invitation", f" · {words}")),
        draw(confusion(study.problem, fit.held_out), key, state.selection.cell),
    )


def _whole_matrix(state: State, fit: Fit) -> Html:
    key = classes.Key.of(fit.study, state.refit is not None)
    return classes.matrix(confusion(fit.study.problem, fit.held_out), key, state.selection.cell)


def _tradeoff(view: str, state: State, fit: Fit) -> Picture:
    curve, threshold = tradeoff(fit), fit.threshold
    assert curve is not None
    key = classes.Key.of(fit.study, state.refit is not None)
    field = thresholds.threshold_field(curve, threshold, fit.given_threshold is not None)
    head = tag("div.toolbar", _switch(fit, view), field)
    side, point = thresholds.outcome(curve, threshold, key), curve.point(threshold)
    prices = tag(
        "section", tag("div.label", "What does each outcome cost?"), cost_boxes(fit.study, key)
    )
    if view == "cost":
        problem = fit.study.problem
        metric = problem.metric if problem.metric.reads == "classes" else METRICS["accuracy"]
        plot = thresholds.cost_plot(curve, problem.cost or metric, threshold, head)
        side = join(prices, side)
    else:
        plot = thresholds.tradeoff_plot(curve, view, point, key.sides, head)
        side = join(top_rows(fit.study, curve, point, key), prices) if view == "gains" else side
    return Picture(view, fit, plot, side, axes=state.look.axes)


def _calibration(state: State, fit: Fit) -> Picture:
    bins, key = calibration(fit), classes.Key.of(fit.study, state.refit is not None)
    assert bins is not None
    plot = calibration_plot(bins, key.sides[1], tag("div.toolbar", _switch(fit, "calibration")))
    notes = state.result("notes", ("notes", fit.key)) or []
    note = next((note for note in notes if note.kind == "calibration"), None)
    side = calibration_reading(bins, note, fit.study.problem.calibration)
    return Picture("calibration", fit, plot, side, axes=state.look.axes)


def _shares(state: State, fit: Fit) -> Picture:
    key = classes.Key.of(fit.study, state.refit is not None)
    plot = shares_plot(shares_over_time(fit), key, tag("div.toolbar", _switch(fit, "shares")))
    return Picture("shares", fit, plot, _matrix(state, fit, key), axes=state.look.axes)


def _switch(fit: Fit, view: str) -> Html:
    labels = LABELS if view in ("curves", "regions", "spread") else LABELS | FURTHER
    offered = {"regions": True, "shares": is_ordered(fit), "calibration": has_probabilities(fit)}
    offered |= {"spread": can_spread(fit), "curves": is_additive(fit)}
    choices = {name: text for name, text in labels.items() if offered.get(name, score_method(fit))}
    return stage.view_switch(choices, view) if len(choices) > 1 else Html()


def _coefficients(state: State, fit: Fit) -> Html:
    if (scores := linear_scores(fit)) is None:
        return tag("p.hint", "This model's scores are not a weighted sum of the columns.")
    return summary_drawer(state, fit) if has_summary(fit) else odds_table(fit, scores)


def _jobs(state: State) -> Iterator[Job]:
    fit, look = state.fit, state.look
    yield from summary_jobs(state)
    yield from stage.training_jobs(state)
    if state.seen and state.seen.view == "regions":
        key = "every k", fit.key, look.axes, look.zoom, *look.probe.items()
        yield Job("every k", key, lambda: prepare_every_k(fit, slice_of(fit.study, look)))


STAGE = Stage(
    {
        "curves": View(_curves, is_additive, is_additive),
        "regions": View(_regions),
        "spread": View(_spread, spread, stage.is_wide),
        **{v: View(partial(_tradeoff, v), tradeoff) for v in ("roc", "pr", "cost", "gains")},
        "shares": View(_shares, is_ordered),
        "calibration": View(_calibration, calibration),
    },
    stage.error_curve,
    {
        "coefficients": Drawer("Coefficients", _coefficients, lambda _, fit: may_be_linear(fit)),
        classes.DRAWER: Drawer(
            "Matrix",
            _whole_matrix,
            lambda _, fit: len(fit.study.problem.classes) > classes.MOST_BESIDE,
        ),
    },
    _jobs,
)
