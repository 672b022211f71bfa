"""What an explorer computes in the background, most urgent first."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mlwidgets.analysis.auto.plan import plan_of
from mlwidgets.analysis.auto.search import is_pending, settled
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.saving.autosave import offer_of
from mlwidgets.analysis.weak_spots.groups import group_scores
from mlwidgets.analysis.weak_spots.spots import weak_spots
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.scheduler import CALM, Job, Result, Screen
from mlwidgets.views.browsing.rows import sorting_jobs
from mlwidgets.views.clustering.picture import current_run
from mlwidgets.views.diagnostics.groups import SHOWN_LEVELS, chosen_column
from mlwidgets.views.header import header
from mlwidgets.views.page import STAGES, all_drawers, needs_preview, picture
from mlwidgets.views.state import State
from mlwidgets.widgets.actions.clustering import running

BEAT = 0.6  #: Seconds between the half-steps of a run that is playing.


def needs(state: State, screen: Screen | None) -> Iterator[Job]:
    fit, name, seen = state.fit, state.swept, state.seen
    key, large = fit.key, fit.study.is_large
    if state.playing:
        then = partial(_played, state)
        yield Job(
            "step", (key, state.run), lambda: current_run(state).forward(), delay=BEAT, then=then
        )
    if seen is None:
        return
    if is_pending(fit):
        won = partial(_won, fit)
        yield Job("search", ("search", key), partial(_searched, fit), "searching", True, then=won)
        return
    curve = name and Job(
        "curve", fit.curve_key(name), lambda: fit.curve(name=name), "curve", large, streams=True
    )
    if not state.is_decided and (auto := fit.auto_param):
        choice = Job("choice", fit.curve_key(auto), fit.curve, "choosing", large)
        yield replace(curve, doing="choosing") if curve and name == auto else choice
    if large:  # whose other work may outlast the kernel
        yield from _keeping(state)
    if needs_preview(state):
        yield Job("exact", key, partial(_drawn, state, fit), "fitting all rows", True, CALM)
    if curve:
        yield curve
    if cell := state.selection.cell:
        yield Job("selection", (key, cell), lambda: state.selection.rows(fit))
    yield from sorting_jobs(state)
    drawer = all_drawers(state).get(state.look.drawer)
    if drawer and drawer.slow and drawer.offered(state, fit):
        if screen:  # The snapshot has no drawer, and does not wait for one.
            yield Job("snapshot", ("snapshot", key), screen.rest)
        render = partial(drawer.render, state, fit)
        yield Job("drawer", (state.look.drawer, key), render, "computing", large)
    if (by := chosen_column(state)) is not None and fit.study.task.explains:
        yield Job("groups", ("groups", key, by), partial(group_scores, fit, by, SHOWN_LEVELS))
    looked_at = seen.plot.scene.window, *state.look.probe.items()
    yield Job("calm", ("calm", key, *looked_at), lambda: None, delay=CALM)
    if not large:
        yield from _keeping(state)
    yield from STAGES[fit.study.task].jobs(state)
    yield Job("notes", ("notes", key), partial(notes, fit))
    if fit.study.task.explains and state.controls is None and state.refit is None:
        yield Job("spots", ("spots", key), partial(weak_spots, fit))


def _keeping(state: State) -> Iterator[Job]:
    if state.autosave and can_keep(state):
        yield Job("keep", ("keep", state.tuning), partial(keep, state), then=_offering)


def can_keep(state: State) -> bool:
    """Return whether the record can be made with no further fit."""
    return not is_pending(state.fit) and (state.is_complete or not state.fit.namings)


def keep(state: State) -> bool | None:
    """Write the automatic record. Returns True if the notebook's code has reached the offer."""
    assert state.autosave
    unanswered = state.offer if "last tuning" not in state.dismissed else None
    state.autosave.keep(state.fit, state.tuning, state.by_hand, unanswered)
    offer = None if state.by_hand else state.offer
    return True if offer and not offer_of(offer.record, state.fit, state.pins) else None


def _offering(state: State, reached: bool | None) -> State:
    return replace(state, offer=None) if reached else state


def _searched(fit: Fit) -> tuple[Fit, bool]:
    """Return the winner, and whether it comes fitted: not where a preview is worth its cost."""
    winner, is_small = settled(fit), plan_of(fit.study).problem.share == 1
    if is_small:
        header(winner)
    return winner, is_small


def _won(pending: Fit, state: State, result: tuple[Fit, bool]) -> State:
    winner, is_fitted = result
    new = state.won(pending, winner)
    fitted = {"exact": Result(winner.key, winner)}
    return replace(new, results=fitted) if is_fitted and new is not state else new


def _drawn(state: State, fit: Fit) -> Fit:
    """Compute a page. The largest fit comes first, while least is held, and the picture last."""
    fit.trained, header(fit), picture(state, fit)
    return fit


def _played(before: State, state: State, run: Run) -> State:
    unmoved = state.playing and state.run is before.run and state.fit.key == before.fit.key
    return running(state, run, playing=True) if unmoved else state
