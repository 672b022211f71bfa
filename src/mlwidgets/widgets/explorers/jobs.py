"""What an explorer computes in the background, most urgent first."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mlwidgets.analysis.auto.plan import plan_of
from mlwidgets.analysis.auto.search import is_pending, settled
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.saving.autosave import Autosave, is_ready, offer_of, tuning_key
from mlwidgets.analysis.weak_spots.spots import weak_spots
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.scheduler import CALM, Job
from mlwidgets.views.browsing.rows import sorting_jobs
from mlwidgets.views.clustering.picture import current_run
from mlwidgets.views.header import header
from mlwidgets.views.page import STAGES, all_drawers, has_stand_in, is_passing, picture
from mlwidgets.views.state import State
from mlwidgets.widgets.actions.clustering import running

BEAT = 0.6  #: Seconds between the half-steps of a run that is playing.


def needs(state: State) -> Iterator[Job]:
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
        "curve", fit.curve_key(name), partial(_curve, fit, name), "curve", large, streams=True
    )
    if not fit.decided:
        choice = Job("choice", ("choice", key), lambda: fit.values, "choosing", large)
        yield replace(curve, doing="choosing") if curve and name == fit.undecided else choice
    if large:  # whose other work may outlast the kernel
        yield from _keeping(state)
    if is_passing(state):
        long = not has_stand_in(state)
        yield Job("exact", key, partial(_drawn, state, fit), "fitting all rows", long, CALM)
    if curve:
        yield curve
    if cell := state.selection.cell:
        yield Job("selection", (key, cell), lambda: state.selection.rows(fit))
    yield from sorting_jobs(state)
    drawer = all_drawers(state).get(state.look.drawer)
    if drawer and drawer.slow and drawer.offered(state, fit):
        render = partial(drawer.render, state, fit)
        yield Job("drawer", (state.look.drawer, key), render, "computing", large)
    yield Job(
        "calm",
        ("calm", key, seen.plot.scene.window, *state.look.probe.items()),
        lambda: None,
        delay=CALM,
    )
    if not large:
        yield from _keeping(state)
    yield from STAGES[fit.study.task].jobs(state)
    yield Job("notes", ("notes", key), lambda: notes(fit, state.guessed))
    if fit.study.task.supervised and state.controls is None and state.refit is None:
        yield Job("spots", ("spots", key), partial(weak_spots, fit))
    if (
        state.listeners
        and (main := fit.algorithm.swept)
        and fit.algorithm.stand_in(fit.study.problem)
    ):
        work = partial(_stood_in, state)
        yield Job("stand-in", ("stand-in", fit.curve_key(main)), work, silent=True)


def _keeping(state: State) -> Iterator[Job]:
    fit, pins, autosave = state.fit, state.pins, state.autosave
    if autosave and is_ready(fit):
        key = tuning_key(fit, pins)
        yield Job("keep", ("keep", key), partial(_keep, autosave, state), then=_offering)


def _keep(autosave: Autosave, state: State) -> bool | None:
    """True if the notebook's code has come to the very tuning that is on offer."""
    autosave.keep(state.fit, state.pins, state.by_hand)
    offer = None if state.by_hand else state.offer
    return True if offer and not offer_of(offer.record, state.fit, state.pins) else None


def _offering(state: State, reached: bool | None) -> State:
    return replace(state, offer=None) if reached else state


def _searched(fit: Fit) -> Fit:
    """The winner comes fitted, unless the table is so large that a preview is worth its cost."""
    winner = settled(fit)
    if plan_of(fit.study).problem.share == 1:
        header(winner)
    return winner


def _won(pending: Fit, state: State, winner: Fit) -> State:
    return state.won(pending, winner)


def _curve(fit: Fit, name: str) -> object:
    curve, _ = fit.curve(name=name), fit.values
    return curve


def _drawn(state: State, fit: Fit) -> Fit:
    """The largest fit comes first, while least is held, and the picture's arrays last."""
    fit.trained, header(fit), picture(state, fit)
    return fit


def _stood_in(state: State) -> bool:
    return bool((twin := state.fit.stand_in) and _drawn(state, twin))


def _played(before: State, state: State, run: Run) -> State:
    unmoved = state.playing and state.run is before.run and state.fit.key == before.fit.key
    return running(state, run, playing=True) if unmoved else state
