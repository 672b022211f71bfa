"""Looks for advice in idle time: for a moment before the frames, and to the end after them."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from mlwidgets.analysis.advice.survey import Survey, survey, survey_key
from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.progress import Cancelled, checkpoint
from mlwidgets.runtime.scheduler import Job, since
from mlwidgets.views.state import State
from mlwidgets.widgets.explorers.frames import is_watched

HEAD_START = 2.0  #: Seconds for which frames wait, unless the main slider is already in use.
PAUSE = 1.0  #: Seconds without a change before it goes on. A fit in hand slows the next picture.


def with_advice(state: State, frames: Iterable[Job]) -> Iterator[Job]:
    watched = is_watched(state) and state.seen and "advice" not in state.dismissed
    wanted = state.shows_advice and not (state.survey or state.advice_paused)
    if not (watched and wanted) or is_pending(fit := state.fit):
        yield from frames
        return
    key = survey_key(fit)
    yield Job("untouched", (first := ("untouched", key)), lambda: fit.key, idle=True, silent=True)
    if state.result("untouched", first) == fit.key:
        briefly = partial(_briefly, fit)
        yield Job("head start", ("head start", key), briefly, idle=True, then=_surveyed)
    yield from frames
    yield Job("advice", key, partial(survey, fit), delay=PAUSE, idle=True, then=_surveyed)


def _briefly(fit: Fit) -> Survey | None:
    """Survey until the time is up. The idea in hand is finished, or its work would be lost."""
    start = time.perf_counter()

    def before_idea() -> None:
        checkpoint()
        if since(start) > HEAD_START:
            raise Cancelled

    try:
        return survey(fit, before_idea)
    except Cancelled:
        checkpoint()
        return None


def _surveyed(state: State, result: Survey | None) -> State:
    """Keep the survey in one place, so that a return to earlier settings asks for it again."""
    if result is None:
        return state
    results = {n: r for n, r in state.results.items() if n not in ("head start", "advice")}
    return replace(state, surveyed=result, results=results)
