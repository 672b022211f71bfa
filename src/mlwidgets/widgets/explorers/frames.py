"""Sends frames to the browser in idle time, nearest first."""

import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from mlwidgets.analysis.classification.estimates import estimated
from mlwidgets.analysis.settings import public_name
from mlwidgets.runtime.scheduler import Job, since
from mlwidgets.views.frames import Frames
from mlwidgets.views.page import Page, has_stand_in, is_slow, page
from mlwidgets.views.state import State

MOST_BYTES, MOST_SECONDS = 20e6, 40  #: For the frames of one state, before they are packed.
BATCH_SECONDS = 0.2
SLOWEST = 2.0  #: Seconds. Frames of a fit that takes longer are previews.


def frame_jobs(state: State, screen: Any) -> Iterator[Job]:
    if not (screen and state.listeners and (key := screen.reel(state))):
        return
    reel, name = state.result("frames"), str(state.swept)
    if not (reel and reel.key == key):
        reel = Frames(public_name(name), state.fit.params[name], key)
    if not reel.complete and reel.size < MOST_BYTES and reel.seconds < MOST_SECONDS:
        work = partial(_batch, state, reel, screen)
        yield Job("frames", (key, len(reel.done)), work, idle=True, silent=True, then=_planned)


def _batch(state: State, old: Frames, screen: Any) -> Frames:
    reel, start = old, time.perf_counter()
    draw = _whole_page if _can_afford(state, old) else page
    for stop in old.nearest_first(state):
        reel = reel.adding(state, stop, screen.texts, draw)
        if since(start) > BATCH_SECONDS:
            break
    batch = reel.batch(old) | {"targets": [widget.model_id for widget in screen.targets]}
    text = json.dumps(batch, separators=(",", ":"))
    screen.status.send({"batch": True}, [zlib.compress(text.encode(), 1)])
    return replace(reel, seconds=old.seconds + since(start))


def _can_afford(state: State, reel: Frames) -> bool:
    """Whether the next frames can be of all the rows. Otherwise they are previews."""
    quick = state.cost is not None and state.cost < SLOWEST and not state.fit.study.problem.is_bulky
    return not is_slow(state) or (quick and reel.seconds < 0.75 * MOST_SECONDS)


def _whole_page(state: State) -> Page:
    if state.complete or has_stand_in(state):
        return page(state)
    fit = estimated(state.fit, str(state.swept))
    return page(replace(state, fit=fit, framed=frozenset({fit.key})))


def _planned(state: State, reel: Frames) -> State:
    planned = {each.of: each for each in reel.done.values() if each}
    return replace(state, planned=planned, framed=reel.whole)
