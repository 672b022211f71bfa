"""Picking and naming clusters, and stepping through a run of k-means."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.grouping import labels_at, members
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.clustering.profile import profile
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.selection import NO_ROWS
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import SEED
from mlwidgets.views.clustering.picture import ClusterPicture, chosen_clusters, current_run
from mlwidgets.views.state import Drag, Picture, State
from mlwidgets.widgets.actions.picture import pointing
from mlwidgets.widgets.shell.actions import action
from mlwidgets.widgets.shell.gesture import NUDGE, Gesture

CENTRE_REACH, GRAB_REACH = 14, 22


@pointing("clusters")
def pick_cluster(state: State, seen: Picture, gesture: Gesture) -> State:
    assert isinstance(seen, ClusterPicture)
    if gesture.phase == "press":
        return _picked(state, _cluster_at(seen, gesture), gesture.shift)
    if gesture.phase != "nudge":
        return state
    numbers = profile(seen.fit).numbers
    chosen = chosen_clusters(seen.fit, state.selection.positions)
    at = numbers.index(chosen[0]) + int(gesture.x + gesture.y) if chosen else 0
    return _picked(state, numbers[at % len(numbers)])


@action
def on_cluster(state: State, cluster: int, _: Any) -> State:
    return _picked(state, cluster)


@action
def on_rename(state: State, cluster: int, text: str) -> State:
    names = cluster_names(_settled(state, "renamed")) | {cluster: text.strip()}
    return state.set(names={number: name for number, name in names.items() if name})


def _settled(state: State, doing: str) -> Fit:
    """Return the current fit, provided that the cluster numbers on the page are its own."""
    if state.seen is None or state.seen.fit.key != state.fit.key:
        raise ValueError(f"Clusters can be {doing} once all rows are fitted.")
    return state.fit


def _picked(state: State, cluster: int | None, add: bool = False) -> State:
    fit, selection = _settled(state, "selected"), state.selection.positions
    (rows, labels), chosen = members(fit), chosen_clusters(fit, selection)
    picked = NO_ROWS if cluster is None or chosen == [cluster] else rows[labels == cluster]
    return state.selecting(np.r_[selection, picked] if add else picked)


def _centre_at(seen: ClusterPicture, gesture: Gesture, pixels: float) -> int | None:
    x, y = seen.centres
    away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
    return int(away.argmin()) if len(away) and away.min() <= pixels else None


def _cluster_at(seen: ClusterPicture, gesture: Gesture) -> int | None:
    """Return the cluster of the centre under the pointer, or else of the row or the cell."""
    if (centre := _centre_at(seen, gesture, CENTRE_REACH)) is not None:
        return centre
    if (row := gesture.row(seen.cloud)) is not None:
        return int(labels_at(seen.fit, np.array([row]))[0])
    if seen.regions is None:
        return None
    height, width = (grid := seen.regions.clusters).shape
    return int(grid[int(gesture.y * (height - 0.5)), int(gesture.x * (width - 0.5))])


def running(state: State, run: Run, playing: bool = False) -> State:
    return replace(state, run=run, playing=playing and not run.step.stop, stopped=False)


def restarted(state: State, init: Any, seed: int | None) -> State:
    fit = state.fit
    seed = fit.study.problem.random_state if seed is None else SEED.check(seed)
    return running(state, Run.begun(fit, fit.values["init"] if init is None else init, seed))


@pointing("steps")
def move_centre(state: State, seen: Picture, gesture: Gesture) -> State:
    assert isinstance(seen, ClusterPicture)
    if gesture.phase == "press":
        return replace(state, drag=Drag(seen, _centre_at(seen, gesture, GRAB_REACH)))
    run, sheet, held = current_run(state), seen.sheet, state.drag.held if state.drag else None
    if sheet is None or run.fit.study.problem.X is not seen.fit.study.problem.X:
        return state
    centres = run.step.centres.copy()
    if gesture.phase == "nudge":
        turn = int(gesture.x + gesture.y) * gesture.shift
        held = ((held or 0) + turn) % len(centres)
        state = replace(state, drag=Drag(seen, held))
        if gesture.shift:
            return state
        x, y = (place[held] for place in sheet.places(centres))
        to = x + NUDGE * gesture.x, y + NUDGE * gesture.y
    elif gesture.phase == "drag" and held is not None and held < len(centres):
        to = gesture.x, gesture.y
    else:
        return state
    centres[held] = sheet.moved(centres[held], *to)
    return running(state, run.placed(centres))


@action
def on_step(state: State, how: str, _: Any = None) -> State:
    run = current_run(state)
    if how == "adopt":
        # With no earlier colours to follow, the model's clusters take the run's.
        state, position = replace(state.set(**run.as_settings()), colouring=None), run.position
        run = run.under(state.fit)
        for _ in range(position - run.position):
            run = run.forward()
    elif how in ("forward", "finish"):
        run = run.forward()
        while how == "finish" and not run.step.stop:
            run = run.forward()
    elif how == "back":
        run = run.at(run.position - 1)
    elif how == "reset" or (how == "play" and run.step.stop):
        run = run.at(0)
    return running(state, run, how == "play")


@action
def on_step_start(state: State, how: str, _: Any) -> State:
    return restarted(state, how, current_run(state).seed)


@action
def on_step_again(state: State, *_: Any) -> State:
    run = current_run(state)
    return restarted(state, run.how or "random", (run.seed + 1) % 2**32)
