"""An explorer's state as a page of values. The widget, the snapshot and the report all show it."""

from dataclasses import dataclass, replace

from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.analysis.diagnostics.importance import importance
from mlwidgets.analysis.diagnostics.learning_curve import learning_curve
from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.export.call import call
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.pins import Pin
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.scheduler import Result
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, FORECASTING, REGRESSION
from mlwidgets.views import drawers
from mlwidgets.views.banner import banner
from mlwidgets.views.browsing.columns import columns_drawer
from mlwidgets.views.browsing.rows import rows_drawer
from mlwidgets.views.classification import picture as classification
from mlwidgets.views.clustering import picture as clustering
from mlwidgets.views.curve import unmarked
from mlwidgets.views.diagnostics.advice import idea_list, on_offer
from mlwidgets.views.diagnostics.groups import group_table
from mlwidgets.views.diagnostics.importance import importance_bars
from mlwidgets.views.diagnostics.learning_curve import learning_plot
from mlwidgets.views.diagnostics.scored_file import scored_file
from mlwidgets.views.diagnostics.weak_spots import spot_list
from mlwidgets.views.forecasting import picture as forecasting
from mlwidgets.views.forecasting.controls import forecast_rail
from mlwidgets.views.header import Header, compared, header, with_menus
from mlwidgets.views.pins import pins_drawer
from mlwidgets.views.rail import rail
from mlwidgets.views.reasons.effects import effects_drawer
from mlwidgets.views.regression import picture as regression
from mlwidgets.views.stage import Drawer, training_jobs
from mlwidgets.views.state import Picture, State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.scene import Plot

STAGES = {
    CLASSIFICATION: classification.STAGE,
    REGRESSION: regression.STAGE,
    CLUSTERING: clustering.STAGE,
    FORECASTING: forecasting.STAGE,
}
#: Seconds of fitting that are waited for: where the table's size promised a moment, and elsewhere.
MOMENT, INSTANT = 0.6, 0.1


@dataclass(frozen=True, eq=False)
class Page:
    header: Header
    rail: Html
    picture: Picture
    curve: Plot | None
    drawers: Html
    banner: Html

    @property
    def main(self) -> Plot:
        return self.picture.plot


def page(state: State) -> Page:
    fit = shown_fit(state)
    drawn, top = picture(state, fit), with_menus(header(fit, compared(state, fit)), state)
    failing = tag("div.failing", spot_list(state, drawn.has_room), group_table(state))
    drawn = replace(drawn, side=join(drawn.side, failing))
    return Page(
        top,
        controls(state, not fit.study.is_preview),
        drawn,
        _curve(state, fit),
        _drawers(state, fit),
        banner(state, fit),
    )


def controls(state: State, drawn: bool = False) -> Html:
    """Draw the rail. A chosen value is known once its curve is in, or its model ``drawn``."""
    if state.fit.study.task.forecasts:
        return forecast_rail(state.fit, state.controls)
    return rail(state.fit, state.controls, state.look.feature_filter, drawn or state.is_decided)


def finished_page(state: State) -> Page:
    return page(finished_state(state))


def finished_state(state: State) -> State:
    """Compute all that a saved page shows, from the settings and the look alone."""
    fit, look = state.fit, state.look
    # A run by hand is not the model, so the model's own picture takes its place.
    look = replace(look, drawer="", view="" if look.view == "steps" else look.view)
    results = {"spots": Result(None), "notes": Result(("notes", fit.key), notes(fit))}
    results |= _curve_results(state)
    return replace(state, look=look, results=results, controls=None, exact=True, drag=None)


def finished_curve(state: State) -> Plot | None:
    return _curve(replace(state, results={**state.results, **_curve_results(state)}), state.fit)


def _curve_results(state: State) -> dict[str, Result]:
    if (name := state.swept) is None:
        return {}
    curve = Result(state.fit.curve_key(name), state.fit.curve(name=name))
    jobs = training_jobs(replace(state, stopped=False))
    return {"curve": curve} | {job.name: Result(job.key, job.work()) for job in jobs}


def noted(drawn: Page, look_was: object, state: State) -> State:
    """Return the state once a page is on screen. Its axes stay, whatever the settings do next."""
    seen = drawn.picture
    if state.look is look_was and seen.axes != state.look.axes:
        follows_features = not seen.fit.study.task.supervised and not state.look.axes
        state = state if follows_features else state.looking(axes=seen.axes)
    cost = state.cost if seen.fit.study.is_preview or seen.fit.study.history else seen.fit.seconds
    return replace(state, seen=seen, colouring=seen.colouring or state.colouring, cost=cost)


def shown_fit(state: State) -> Fit:
    """Return the state's own fit, or the preview that takes its place until that is computed."""
    fit = state.fit
    if not needs_preview(state):
        return fit
    earlier = tuple(naming for naming in fit.namings if naming[0].key != fit.key)
    return replace((fit.with_chosen_value() if state.is_decided else fit).preview, namings=earlier)


def needs_preview(state: State) -> bool:
    ready = state.exact or state.is_complete or state.fit.key in state.framed
    return not ready and is_slow(state.fit, state.cost if state.is_decided else None)


def is_slow(fit: Fit, cost: float | None = None) -> bool:
    """Judge by the ``cost`` of the last fit, in seconds, or else by the table's size."""
    study = fit.study
    if not study.is_large:
        return False
    quick = len(study.split.train) * max(len(study.features), 10) <= fit.algorithm.quick_cells
    return not quick if cost is None else cost > (MOMENT if quick else INSTANT)


def picture(state: State, fit: Fit) -> Picture:
    views = STAGES[fit.study.task].views
    wanted = [views[state.look.view]] if state.look.view in views else []
    wanted += [*(view for view in views.values() if view.opens(fit)), *views.values()]
    return next(view for view in wanted if view.offered(fit)).draw(state, fit)


def all_drawers(state: State) -> dict[str, Drawer]:
    def supervised(_: State, fit: Fit) -> bool:
        return fit.study.task.explains

    return {
        "notes": Drawer("Notes", _notes),
        "rows": Drawer("Rows", rows_drawer, lambda _, fit: not fit.study.task.forecasts),
        "columns": Drawer("Columns", columns_drawer),
        **STAGES[state.fit.study.task].drawers,
        "effects": Drawer("Effects", effects_drawer, supervised, True),
        "importance": Drawer("Importance", _importance, supervised, True),
        "learning_curve": Drawer("Learning curve", _learning_curve, supervised, True),
        "pinned": Drawer("Pinned", _pinned, lambda state, _: state.pins),
        "code": Drawer("Code", _code),
        "save": Drawer("Save", _save),
    }


def _curve(state: State, shown: Fit) -> Plot | None:
    """Draw the curve. Until this fit's is in, the parameter's last one stands there, faded."""
    fit, name = state.fit, state.swept
    if name is None:
        return forecasting.step_curve(fit) if fit.study.task.forecasts else None
    chooses, is_whole = name == fit.auto_param, not shown.study.is_preview
    ready = fit.curve() if chooses and is_whole else state.result("curve", fit.curve_key(name))
    curve = ready or state.result("curve")
    if curve is None or curve.name != name:
        curve = shown.curve() if name == shown.auto_param else None
    value = None if name == shown.auto_param and not is_whole else shown.values[name]
    plot = STAGES[fit.study.task].curve(state, shown, name, curve, value)
    return replace(plot if state.look.best else unmarked(plot), stale=ready is None)


def _drawers(state: State, shown: Fit) -> Html:
    known = {name: each for name, each in all_drawers(state).items() if each.offered(state, shown)}
    name, selected = state.look.drawer, len(state.selection.rows(shown))
    listed = [*state.notes, *(offer.note for offer in on_offer(state, shown))]
    tabs = drawers.tabs({key: each.title for key, each in known.items()}, name, listed, selected)
    if name not in known:
        return tabs
    if is_pending(state.fit) and name != "columns":
        body = tag("p.hint", "Waiting for the search…")
    elif known[name].slow:
        body = state.result("drawer", (name, state.fit.key)) or tag("p.hint", "Computing…")
    else:
        body = known[name].render(state, shown)
    label = known[name].title
    frame = tag("div.drawer", body, role="region", aria_label=label, tabindex=0, data_key=name)
    return join(tabs, frame)


def _notes(state: State, shown: Fit) -> Html:
    ideas = idea_list(state, shown)
    return join(ideas, (state.notes or not ideas) and drawers.notes_drawer(state.notes))


def _importance(_: State, fit: Fit) -> Html:
    return importance_bars(importance(fit), fit.study.problem)


def _learning_curve(_: State, fit: Fit) -> Html:
    return learning_plot(learning_curve(fit), fit.study.problem)


def _pinned(state: State, fit: Fit) -> Html:
    return pins_drawer(state.pins, Pin.of(fit))


def _code(state: State, shown: Fit) -> Html:
    fit, source, is_whole = state.fit, state.source, not shown.study.is_preview
    if not (is_whole or state.is_decided):
        return tag("p.hint", "Waiting for the curve…")
    return drawers.code_drawer(script(fit, source), call(fit, source, imports=True, names=is_whole))


def _save(state: State, shown: Fit) -> Html:
    task = shown.study.task
    dialect = None if task.forecasts else state.look.dialect
    buttons = drawers.save_drawer(state.reasons if task.explains else None, dialect)
    return join(buttons, scored_file(state.scored_file, shown))
