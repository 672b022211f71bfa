"""The explorer in a file: its page, and the frames that js/live.ts shows as a control moves."""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from mlwidgets.analysis.settings import THRESHOLD, public_name, setting
from mlwidgets.core.predictions import USUAL_THRESHOLDS
from mlwidgets.models.param import Number, Param
from mlwidgets.runtime.scheduler import since
from mlwidgets.views.backends.static import CURVE, MAIN, STATIC
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.curve import places, sweepable
from mlwidgets.views.frames import Frames
from mlwidgets.views.page import Page, finished_page, finished_state, is_slow, noted, page
from mlwidgets.views.rail import control, controlled
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, on, tag
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Points

SCRIPT = Html((STATIC / "live.js").read_text(encoding="utf-8"))
MOST_BYTES, MOST_SECONDS = 3.5e6, 20  #: For all frames. Sliders have fewer stops to keep to them.
FEW = 12
CUT = replace(THRESHOLD, special=(), values=tuple(n / 100 for n in range(1, 100)))
PARTS = ("header", "rail", "chart.main", "chart.curve", "side")


def live_explorer(state: State) -> tuple[Page, Html]:
    """Return the opening page, and its markup with the frames. It can be read with scripts off."""
    state = replace(finished_state(state), controls=state.controls)
    opening = finished_page(state)
    # Another control must not choose the main parameter anew.
    state = replace(noted(opening, state.look, state), fit=state.fit.with_chosen_value())
    params = _movable(state)
    movable = [_frames(state, name, params).batch() for name in params]
    texts = _texts(params, state.swept, opening)
    parts = (
        tag(f"fieldset.part.{part}", text, disabled=True)
        for part, text in zip(PARTS, texts, strict=True)
    )
    data = json.dumps(movable, separators=(",", ":")).replace("<", "\\u003c")
    return opening, join(
        tag("div.frame", parts),
        tag("script.frames", Html(data), type="application/json"),
        tag("script", SCRIPT, type="module"),
    )


def _movable(state: State) -> dict[str, Param]:
    """Return the controls that were asked for, or else the curve's parameter and the threshold."""
    fit = state.fit
    if is_slow(fit):
        return {}
    known = controlled(fit)
    if len(fit.study.problem.classes) == 2 and fit.scoring == "predict_proba":
        known["threshold"] = CUT
    usual = [public_name(state.swept or ""), "threshold"]
    names = usual if state.controls is None else state.controls
    return {name: known[name] for name in names if name in known}


def _frames(state: State, name: str, params: Mapping[str, Param]) -> Frames:
    """Draw one control's frames. The curve follows a slider that it can show."""
    slides = isinstance(param := params[name], Number)
    if slides and param.name in sweepable(state.fit):
        state = state.looking(swept=param.name)
    state = finished_state(state)
    draw = page if slides else finished_page  # A new curve for each stop would take too long.
    texts = partial(_texts, params, state.swept)
    frames, start = Frames(name, param), time.perf_counter()
    for stop in _coarse_first(frames, state):
        frames = frames.adding(state, stop, texts, draw)
        if max(frames.size / MOST_BYTES, since(start) / MOST_SECONDS) * len(params) > 1:
            break
    return frames


def _coarse_first(frames: Frames, state: State) -> Iterator[int]:
    """Yield each stop farthest from those before it. A few go in order, to keep their colours."""
    order = frames.nearest_first(state)
    if len(order) <= FEW:
        yield from order
        return
    at = places(frames.param, frames.param.stops())
    away, stop = np.full(len(at), np.inf), order[0]
    for _ in order:
        yield stop
        away = np.minimum(away, np.abs(at - at[stop]))
        stop = int(away.argmax())


def _texts(params: Mapping[str, Param], swept: str | None, shown: Page) -> list[Html]:
    """Return a text for each of ``PARTS``."""
    fit = shown.picture.fit
    values = {name: setting(fit, name) for name in params}
    if values.get("threshold", 0) is None:
        values["threshold"] = USUAL_THRESHOLDS["predict_proba"]
    controls = (control(name, param, values[name]) for name, param in params.items())
    hint = len(params) > 1 and tag("p.hint", "One setting moves at a time; the others go back.")
    dragged = public_name(swept or "")
    return [
        shown.header.html,
        join(controls, hint),
        _chart(shown.main, MAIN),
        _chart(shown.curve, CURVE, dragged if dragged in params else "") if shown.curve else Html(),
        shown.picture.side,
    ]


def _by_place(layer: Layer) -> Layer:
    """Order a layer's points or strokes by where they lie, so that none tells which row it is."""
    if not isinstance(layer, Points | Line) or np.size(layer.x) < 2:
        return layer
    x, y = np.asarray(layer.x, dtype=float), np.asarray(layer.y, dtype=float)
    if isinstance(layer, Line):
        if len(x) % 3 or not np.isnan(x[2::3]).all():  # as ``segments`` draws them
            return layer
        order = (3 * np.lexsort((y[1::3], x[1::3]))[:, None] + np.arange(3)).ravel()
        return replace(layer, x=x[order], y=y[order])
    order, colour, opacity = np.lexsort((y, x)), layer.colour, np.asarray(layer.opacity)
    if not isinstance(colour, str):
        colour = tuple(np.resize(colour, len(x))[order].tolist())
    opacity = opacity[order] if opacity.size > 1 else opacity
    return replace(layer, x=x[order], y=y[order], colour=colour, opacity=opacity)


def _chart(plot: Plot, size: tuple[int, int], dragged: str = "") -> Html:
    margins, (width, height) = plot.scene.margins, size
    spans = {"top": height, "right": width, "bottom": height, "left": width}
    inset = " ".join(f"{margins[side] / span:.2%}" for side, span in spans.items())
    pad = dragged and tag("div.pad", style=f"inset:{inset}", **on("curve", dragged))
    drawing = svg(
        replace(plot.scene, layers=list(map(_by_place, plot.scene.layers))), *size, plot.description
    )
    return join(
        tag("div.head", plot.head),
        tag(f"div.sheet.{'stale' * plot.stale}", drawing, pad),
        tag("div.foot", plot.foot),
    )
