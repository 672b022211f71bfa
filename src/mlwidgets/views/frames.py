"""The page at each value of one setting, for the browser to choose among with no round trip."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.colouring import Colouring
from mlwidgets.analysis.settings import public_name
from mlwidgets.runtime.progress import checkpoint
from mlwidgets.views.curve import places
from mlwidgets.views.page import Page, is_slow, page
from mlwidgets.views.state import State


@dataclass(frozen=True, eq=False)
class Reel:
    """Frames as far as they are made. Each is some texts, cut into pieces that all frames share."""

    key: Hashable
    pieces: Mapping[str, int] = field(default_factory=dict)
    done: Mapping[int, Colouring | None] = field(default_factory=dict)  #: By stop.
    size: int = 0  #: Roughly, in bytes.
    seconds: float = 0

    def adding(
        self, stop: int, texts: Iterable[str], colouring: Colouring | None
    ) -> tuple["Reel", list[list[int]]]:
        pieces = dict(self.pieces)
        frame = [
            [pieces.setdefault(piece, len(pieces)) for piece in text.split("<")] for text in texts
        ]
        added = sum(map(len, list(pieces)[len(self.pieces) :])) + 5 * sum(map(len, frame))
        done = {**self.done, stop: colouring}
        return replace(self, pieces=pieces, done=done, size=self.size + added), frame


def reel_key(state: State) -> Hashable | None:
    """Equal between states whose pages differ only by the curve's parameter. None for no frames."""
    fit, name, look = state.fit, state.swept, state.look
    if name is None or not fit.decided or look.view == "steps":
        return None
    if state.result("curve", curve := fit.curve_key(name)) is None:
        return None
    seen = (
        repr(replace(look, drawer="")),
        state.selection,
        state.pins,
        state.edits,
        repr(state.controls),
        state.result("training", ("training", curve)) is None,
    )
    return curve, *seen, tuple(map(id, fit.namings)), is_slow(state)


def track(state: State) -> dict[str, Any]:
    """What js/frames.ts needs to know which frame a slider, or a place on the curve, asks for."""
    param = state.fit.params[str(state.swept)]
    stops, grid = param.stops(), param.grid()
    at = [
        place if stop in grid else None
        for stop, place in zip(stops, places(param, stops).tolist(), strict=True)
    ]
    numbers = [stop if isinstance(stop, int | float) else None for stop in stops]
    return {"name": public_name(param.name), "stops": numbers, "places": at}


def nearest_first(state: State) -> list[int]:
    param = state.fit.params[name := str(state.swept)]
    now = np.nan_to_num(places(param, [state.fit.values[name]])[0], nan=1.0)
    start = np.argmin(np.abs(places(param, stops := param.stops()) - now))
    return sorted(range(len(stops)), key=lambda stop: abs(stop - start))


def frame_page(state: State, reel: Reel, stop: int) -> Page | None:
    """None for a value that cannot be fitted. Clusters take their colours from the next frame."""
    checkpoint()
    name = str(state.swept)
    beside = reel.done.get(stop - 1) or reel.done.get(stop + 1) or state.colouring
    state = replace(state.looking(drawer=""), colouring=beside, planned={}, drag=None)
    try:
        return page(state.set(**{public_name(name): state.fit.params[name].stops()[stop]}))
    except Exception:  # The kernel says why, if the user does go there.
        return None
