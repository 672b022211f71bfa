"""Sends frames to the browser in idle time, nearest first."""

import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from mlwidgets.analysis.frame_fit import frame_fit
from mlwidgets.analysis.settings import public_name
from mlwidgets.runtime.scheduler import Job, since
from mlwidgets.views.frames import Frames, frames_key
from mlwidgets.views.page import Page, is_slow, page
from mlwidgets.views.state import State

MOST_BYTES, MOST_SECONDS = 20e6, 40  #: For the frames of one state, before they are packed.
UNTOUCHED_SECONDS = 0.5  #: The others wait until the pointer or the focus comes to the page.
BATCH_SECONDS = 0.2
SLOWEST = 2.0  #: Seconds. Frames of a fit that takes longer are previews.


def is_watched(state: State) -> bool:
    return state.visible and bool(state.listeners) and state.in_view


def frame_jobs(state: State, screen: Any) -> Iterator[Job]:
    """Ask for the next frames. After a change of look, they wait until the slider is reached."""
    if not (screen and screen.draws_frames and is_watched(state) and (key := screen.key(state))):
        return
    frames, name = state.result("frames"), str(state.swept)
    curve = state.fit.curve_key(name), state.listeners
    if not (frames and frames.key == key):
        if frames and frames.curve == curve and state.reached != frames_key(state):
            return
        frames = Frames(public_name(name), state.fit.params[name], key, curve)
    seconds = MOST_SECONDS if state.touched else UNTOUCHED_SECONDS
    if not frames.complete and frames.size < MOST_BYTES and frames.seconds < seconds:
        work = partial(_batch, state, frames, screen)
        yield Job("frames", (key, len(frames.done)), work, idle=True, silent=True, then=_planned)


def _batch(state: State, old: Frames, screen: Any) -> Frames:
    frames, start = old, time.perf_counter()
    draw = partial(_frame, _can_afford(state, old))
    for stop in old.nearest_first(state):
        frames = frames.adding(state, stop, screen.texts, draw)
        if since(start) > BATCH_SECONDS:
            break
    batch = frames.batch(old) | {"targets": [pane.name for pane in screen.targets]}
    text = json.dumps(batch, separators=(",", ":"))
    screen.relay.send_frames(zlib.compress(text.encode(), 1))
    return replace(frames, seconds=old.seconds + since(start))


def _can_afford(state: State, frames: Frames) -> bool:
    """Return whether the next frames can be of all the rows. Otherwise they are previews."""
    quick = state.cost is not None and state.cost < SLOWEST and not state.fit.study.problem.is_bulky
    return not is_slow(state.fit, state.cost) or (quick and frames.seconds < 0.75 * MOST_SECONDS)


def _frame(whole: bool, state: State) -> Page:
    if whole and not state.is_complete:
        state = replace(state, fit=frame_fit(state.fit, str(state.swept)), exact=True)
    drawn = page(replace(state, pins=()))
    return replace(drawn, header=replace(drawn.header, compared=None))


def _planned(state: State, frames: Frames) -> State:
    planned = {each.of: each for each in frames.done.values() if each}
    return replace(state, planned=planned, framed=frames.whole)
