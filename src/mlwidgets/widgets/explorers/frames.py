"""Sends frames to the browser in idle time, nearest first."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from mlwidgets.runtime.scheduler import Job
from mlwidgets.views.frames import Reel, frame_page, nearest_first, track
from mlwidgets.views.state import State

MOST_BYTES, MOST_SECONDS = 8e6, 40  #: For the frames of one state.
BATCH_SECONDS = 0.2


def frame_jobs(state: State, screen: Any) -> Iterator[Job]:
    if not (screen and state.listeners and (key := screen.reel(state))):
        return
    reel = state.result("frames")
    reel = reel if reel and reel.key == key else Reel(key)
    if len(reel.done) < len(state.fit.params[str(state.swept)].stops()):
        work = partial(_batch, state, reel, screen)
        yield Job("frames", (key, len(reel.done)), work, idle=True, silent=True, then=_planned)


def _batch(state: State, old: Reel, screen: Any) -> Reel:
    reel, frames, start = old, {}, time.perf_counter()
    order = nearest_first(state)
    for stop in (stop for stop in order if stop not in old.done):
        if (page := frame_page(state, reel, stop)) is None:
            reel = replace(reel, done={**reel.done, stop: None})
        else:
            reel, frames[stop] = reel.adding(stop, screen.texts(page), page.picture.colouring)
        if time.perf_counter() - start > BATCH_SECONDS:
            break
    reel = replace(reel, seconds=old.seconds + time.perf_counter() - start)
    if reel.size > MOST_BYTES or reel.seconds > MOST_SECONDS:
        reel = replace(reel, done=dict.fromkeys(order) | dict(reel.done))
    batch = track(state) | {
        "key": reel.key,
        "targets": [widget.model_id for widget in screen.targets],
        "first": len(old.pieces),
        "pieces": list(reel.pieces)[len(old.pieces) :],
        "frames": frames,
        "complete": len(reel.done) == len(order),
    }
    screen.status.send({"batch": True}, [json.dumps(batch, separators=(",", ":")).encode()])
    return reel


def _planned(state: State, reel: Reel) -> State:
    return replace(state, planned={each.of: each for each in reel.done.values() if each})
