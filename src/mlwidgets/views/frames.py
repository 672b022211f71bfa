"""The page at each value of one setting, for the browser to choose among with no round trip."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.colouring import Colouring
from mlwidgets.analysis.settings import setting
from mlwidgets.models.param import Number, Param
from mlwidgets.runtime.progress import checkpoint
from mlwidgets.views.curve import places
from mlwidgets.views.page import Page
from mlwidgets.views.state import State


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames as far as they are made. Each is some texts, cut into pieces that all frames share."""

    name: str  #: Of the setting.
    param: Param
    key: Hashable = None
    curve: Hashable = None  #: The ``curve_key`` of the fits that they are of.
    pieces: Mapping[str, int] = field(default_factory=dict)
    frames: Mapping[int, list[list[int]]] = field(default_factory=dict)  #: By stop.
    done: Mapping[int, Colouring | None] = field(default_factory=dict)  #: Failures too.
    whole: frozenset[Hashable] = frozenset()  #: The fits that were drawn from all their rows.
    size: int = 0  #: Roughly, in bytes.
    seconds: float = 0

    @property
    def complete(self) -> bool:
        return len(self.done) == len(self.param.stops())

    def adding(
        self,
        state: State,
        stop: int,
        texts: Callable[[Page], Iterable[str]],
        draw: Callable[[State], Page],
    ) -> "Frames":
        """Draw one more frame. Clusters take their colours from the frame beside it."""
        checkpoint()
        beside = self.done.get(stop - 1) or self.done.get(stop + 1) or state.colouring
        state = replace(state.looking(drawer=""), colouring=beside, planned={}, drag=None)
        try:
            shown = draw(state := state.set(**{self.name: self.param.stops()[stop]}))
        except Exception:  # The kernel says why, if the user does go there.
            return replace(self, done={**self.done, stop: None})
        pieces = dict(self.pieces)
        frame = [
            [pieces.setdefault(piece, len(pieces)) for piece in text.split("<")]
            for text in texts(shown)
        ]
        added = sum(map(len, list(pieces)[len(self.pieces) :])) + 5 * sum(map(len, frame))
        return replace(
            self,
            pieces=pieces,
            frames={**self.frames, stop: frame},
            done={**self.done, stop: shown.picture.colouring},
            whole=self.whole
            if shown.picture.fit.study.is_preview
            else self.whole | {state.fit.key},
            size=self.size + added,
        )

    def nearest_first(self, state: State) -> list[int]:
        """Return the stops that are still to do."""
        param = self.param
        now = np.nan_to_num(places(param, [setting(state.fit, self.name)])[0], nan=0.5)
        start = np.argmin(np.abs(places(param, stops := param.stops()) - now))
        return sorted(set(range(len(stops))) - set(self.done), key=lambda stop: abs(stop - start))

    def batch(self, since: "Frames | None" = None) -> dict[str, Any]:
        """Return what it has gained, as js/frames.ts reads it."""
        param, since = self.param, since or Frames(self.name, self.param)
        stops, grid = param.stops(), param.grid()
        at = zip(stops, places(param, stops).tolist(), strict=True)
        return {
            "key": self.key,
            "name": self.name,
            "stops": stops if isinstance(param, Number) else [str(stop) for stop in stops],
            "places": [place if stop in grid else None for stop, place in at],
            "first": len(since.pieces),
            "pieces": list(self.pieces)[len(since.pieces) :],
            "pages": {stop: f for stop, f in self.frames.items() if stop not in since.frames},
        }


def frames_key(state: State) -> Hashable | None:
    """Return what is equal between pages that differ only by the curve's parameter, or by pins.

    It is None for a page that has no frames.
    """
    fit, name, look = state.fit, state.swept, state.look
    if name is None or fit.auto_param not in (None, name) or look.view == "steps":
        return None
    if state.result("curve", curve := fit.curve_key(name)) is None:
        return None
    waiting = state.result("training", ("training", curve)) is None
    names = tuple(map(id, fit.namings))
    shown = repr(replace(look, drawer="")), repr(state.controls)
    return curve, shown, state.selection, waiting, names
