"""A regressor's views: its fit along one feature, predicted against actual, and residuals."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlwidgets.analysis.additive.fitted import is_additive
from mlwidgets.analysis.geometry.axes import Window, is_tied
from mlwidgets.analysis.geometry.probe import Probe, complete, probed_row, rows_in_probe
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.analysis.geometry.timeline import is_ordered
from mlwidgets.analysis.reasons.explanation import explain_probe
from mlwidgets.analysis.reasons.held_out import fit_without
from mlwidgets.analysis.regression import diagrams
from mlwidgets.analysis.regression.coefficients import leading_terms, linear, paths
from mlwidgets.analysis.regression.levels import crossed_pairs
from mlwidgets.analysis.regression.over_time import time_diagram
from mlwidgets.core.curve import Curve
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views import stage
from mlwidgets.views.additive.picture import curves_picture
from mlwidgets.views.curve import curve_head
from mlwidgets.views.probe import slice_remark, written
from mlwidgets.views.reasons.why import why
from mlwidgets.views.regression import coefficients
from mlwidgets.views.regression.layers import regression_layers, regression_legend
from mlwidgets.views.regression.paths import paths_plot
from mlwidgets.views.regression.summary import has_summary, summary_drawer, summary_jobs
from mlwidgets.views.stage import Drawer, Stage, View
from mlwidgets.views.state import Picture, State
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, menu
from mlwidgets.views.toolkit.scene import Plot, Scene

MODES = {"probe": "Probe", "move": "Move", **stage.BOXES}
CAPTIONS = {
    "fit": "The line is the prediction along one feature.",
    "predicted": "Each row as predicted by a model that had not seen it.",
    "residuals": "What the model misses. A pattern here is something that it has not learnt.",
    "time": "Actual values over time. The line is the prediction, averaged where rows crowd.",
}


def diagram(
    view: str, fit: Fit, name: Hashable, probe: Probe, window: Window, every: bool = False
) -> diagrams.Diagram:
    if view == "fit":
        return diagrams.fit_diagram(fit, name, probe, window, every)
    if view == "time":
        return time_diagram(fit, window, every)
    draw = diagrams.predicted_diagram if view == "predicted" else diagrams.residual_diagram
    return draw(fit, window, every)


def all_excluded(state: State) -> bool:
    return bool(np.isin(state.selection.positions, state.fit.study.options.excluded).all())


def _draw(view: str, state: State, fit: Fit) -> Picture:
    study, look, model, drag = fit.study, state.look, linear(fit), state.drag
    probe, ranked = complete(study, look.probe), ranked_features(study)
    chosen = [name for name in look.axes[:1] if name in study.features]
    candidates = [*crossed_pairs(fit), ranked][0]
    name = min(chosen or candidates, key=lambda n: bool(study.problem.columns[n].levels))
    units = (name,) if view == "fit" else view
    window = look.window(units)
    # The axes stay put during a drag, and after it until something else changes.
    if drag and drag.picture.units == units and drag.ended in (None, (state.fit.key, look)):
        window = drag.picture.plot.scene.window
    explained = fit_without(fit, probed_row(study, look.probe)) if view == "predicted" else fit
    drawn, reason = diagram(view, fit, name, probe, window), explain_probe(explained, probe)
    selection = state.selection.positions
    cloud = drawn.cloud.including(selection).including(np.array(list(study.options.moved), int))
    x = cloud.x_axis.place(probe[name] if view == "fit" else reason.value)
    x = np.nan if view == "time" else x  # the probe has no time
    y = cloud.y_axis.place(0 if view == "residuals" else reason.value)
    if view == "predicted" and len(own := cloud.find(rows_in_probe(study, look.probe))):
        x, y = cloud.x[own[0]], cloud.y[own[0]]
    layers = [*regression_layers(fit, drawn, cloud, selection), points.handle("probe", [x], [y])]
    hidden = [other for other in ranked if other not in (name, drawn.crossed)]
    remark = slice_remark(study, probe, hidden) if view == "fit" and len(hidden) == 1 else ""
    averaged = "line averaged over quick cycles: zoom in for them" * drawn.guide.averaged
    remark = CAPTIONS[view].rstrip(".") if view == "predicted" else remark
    if fit.is_refitted and view in ("residuals", "time"):
        remark = "as tested, before the refit"
    jitter = "jittered" * (view == "fit" and is_tied(study, name))
    words = coefficients.equation(fit, model) if model else CAPTIONS[view]
    words = CAPTIONS[view] if view == "time" else words
    views = _switch(fit, view)
    tools = stage.toolbar(
        look, MODES, units, views, view == "fit" and stage.axis_menu(0, study.features, name)
    )
    words = _edit(state) or words
    caption = tag("div.line", tag("span.equation", words, title=words), _edit_buttons(state))
    if view == "predicted":
        caption = tag("div.line.floating", tag("span.hint", _edit(state)), _edit_buttons(state))
    moving = stage.mode(look, MODES) == "move"
    plot = Plot(
        Scene(cloud.x_axis, cloud.y_axis, layers),
        tag("div.stack", tools, caption),
        *regression_legend(fit, drawn, "drag a row to move it" * moving, remark, averaged, jitter),
        f"{CAPTIONS[view]} Arrow keys move the {'selected row' if moving else 'probe'}.",
        stage.pointer(look),
        "grab" if moving else "crosshair",
    )
    side = why(state, fit, {"fit": [name], "predicted": None}.get(view, []))
    coloured = look.quantity == "effects"
    has_room = view in ("predicted", "residuals") and not (model and coloured)
    if model and not has_room:
        side = join(side, coefficients.coefficient_bars(fit, model, look.standardised, coloured))
    elif not has_room:
        side = join(side, coefficients.swing_bars(fit))
    return Picture(view, fit, plot, side, cloud, (name,), units, has_room=has_room)


def _switch(fit: Fit, view: str) -> Html:
    return stage.view_switch(
        {v: v.title() for v in STAGE.views if STAGE.views[v].offered(fit)}, view
    )


def _curves(state: State, fit: Fit) -> Picture:
    return curves_picture(state, fit, _switch(fit, "curves"), Html())


def _edit(state: State) -> str:
    """Say what is stored for the row in hand, since its dot need not lie at its value."""
    study = state.fit.study
    held = [state.drag.held if state.drag else None, *state.selection.positions[:1]]
    if (row := next((row for row in held if row in study.options.moved), None)) is None:
        return ""
    cells = (
        f"{column_name(name)} = {written(study.table.columns[name], value)}"
        for name, value in study.options.moved[row].items()
    )
    return f"Row {study.table.data.index[row]} now has {' and '.join(cells)}."


def _edit_buttons(state: State) -> Html:
    """Draw the buttons for row edits that have something to act on."""
    options, selected = state.fit.study.options, len(state.selection.positions)
    verb = "Put back" if selected and all_excluded(state) else "Exclude"
    reset = button("Reset", "reset_edits", title="Put every row back")
    return join(
        selected > 0 and button(f"{verb} {counted(selected, 'row')}", "exclude"),
        bool(options.moved or options.excluded) and reset,
    )


def _curve(state: State, fit: Fit, name: str, curve: Curve | None, value: Any) -> Plot:
    if (model := linear(fit)) is None:
        return stage.error_curve(state, fit, name, curve, value)
    labels = {"error": fit.study.problem.metric.error_label, "effects": "Effects"}
    quantity = state.look.quantity or "error"
    head = curve_head(fit, name, menu("Quantity on the curve", "quantity", None, labels, quantity))
    if quantity == "error":
        return replace(stage.error_curve(state, fit, name, curve, value), head=head)
    effects = state.result("paths")
    effects = effects if effects is not None and effects.index.name == name else None
    leading = model.terms.names[leading_terms(model)].tolist()
    return paths_plot(fit.params[name], value, effects, leading, head)


def _jobs(state: State) -> Iterator[Job]:
    fit, name = state.fit, state.swept
    yield from summary_jobs(state)
    yield from stage.training_jobs(state)
    if name and state.look.quantity == "effects":
        yield Job("paths", ("paths", fit.curve_key(name)), lambda: linear(fit) and paths(fit, name))


def _table(state: State, fit: Fit) -> Html:
    if (model := linear(fit)) is None:
        return Html()
    if has_summary(fit):
        return join(summary_drawer(state, fit), coefficients.formula(fit, model))
    return join(coefficients.formula(fit, model), coefficients.coefficient_table(fit, model))


STAGE: Stage = Stage(
    {"curves": View(_curves, is_additive, is_additive)}
    | {view: View(partial(_draw, view)) for view in CAPTIONS}
    | {"predicted": View(partial(_draw, "predicted"), opens=stage.is_wide)}
    | {"time": View(partial(_draw, "time"), is_ordered)},
    _curve,
    {coefficients.DRAWER: Drawer("Coefficients", _table, lambda _, fit: linear(fit))},
    _jobs,
)
