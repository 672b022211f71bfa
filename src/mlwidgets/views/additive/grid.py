"""The leading terms of an additive model side by side, on one scale."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mlwidgets.analysis.additive.profiles import GAP_AT, Panel, Ruler
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.views.additive.layers import Box, Painter
from mlwidgets.views.browsing.monotone import DIRECTIONS
from mlwidgets.views.toolkit.palette import INK
from mlwidgets.views.toolkit.scene import Layer, Scene, Text
from mlwidgets.views.toolkit.text import cell, shortened
from mlwidgets.views.toolkit.ticks import ticks

MOST_PANELS, MOST_MAPS = 9, 3
LETTERS = 84  #: That fit across the picture.
#: Room for the scale, between panels, for a title and for the ticks under a panel.
LEFT, BETWEEN, ABOVE, BELOW = 0.08, 0.035, 0.05, 0.065
BLANK = Axis("", 0, 1, blank=True)


def boxes(panels: list[Panel]) -> dict[Panel, Box]:
    """Choose the strongest curves, then the strongest maps, and give each its place."""
    maps = [panel for panel in panels if panel.term.sides][:MOST_MAPS]
    shown = [panel for panel in panels if not panel.term.sides][: MOST_PANELS - len(maps)] + maps
    across = max(math.ceil(math.sqrt(len(shown))), 1)
    width, height = (1 - LEFT + BETWEEN / 2) / across, 1 / max(math.ceil(len(shown) / across), 1)
    return {
        panel: Box(
            LEFT + width * (n % across),
            1 - height * (n // across + 1) + BELOW,
            width - BETWEEN,
            height - ABOVE - BELOW,
        )
        for n, panel in enumerate(shown)
    }


def panel_at(panels: list[Panel], x: float, y: float) -> Panel | None:
    for panel, box in boxes(panels).items():
        if 0 <= x - box.left <= box.width and -BELOW <= y - box.bottom <= box.height + ABOVE:
            return panel
    return None


def grid_scene(painter: Painter, panels: list[Panel], monotone: dict) -> Scene:
    placed = boxes(panels)
    layers = painter.maps({panel: box for panel, box in placed.items() if panel.term.sides})
    for panel, box in placed.items():
        title, room = panel.term.title, int(LETTERS * box.width)
        sign = monotone.get(panel.rulers[0].source.name) if panel.term.direction else None
        words = f"{shortened(title, room - 13)} · {DIRECTIONS[sign]}" if sign else title
        top = box.bottom + box.height + 0.017
        layers.append(
            Text(f"{title} title", box.left, top, shortened(words, room), INK, "start", True)
        )
        layers += (
            _ends(title, panel.rulers[1], box) if panel.term.sides else painter.curve(panel, box)
        )
        layers += _labels(title, panel.rulers[0], box)
        if box.left == LEFT and not panel.term.sides:
            layers += _scale(title, painter.scale, box)
    return Scene(BLANK, BLANK, layers)


def _labels(title: str, ruler: Ruler, box: Box) -> Iterator[Layer]:
    """Write a few ticks under a panel. Of many levels, only the first and the last are named."""
    axis, room = ruler.axis, int(1.1 * LETTERS * box.width)
    names = [cell(level) or "missing" for level in axis.levels]
    share = room // max(len(names), 1)
    if not names:
        marks = ticks(axis, max(room // 7, 3) - axis.dates).items()
        last = 0.8 if ruler.has_gaps else 0.96
        labels: list[tuple[float, str, str]] = []
        for at, text in marks:  # Near zero, those of a log scale would run into each other.
            is_clear = not labels or (at - labels[-1][0]) * room > len(text + labels[-1][1]) / 2 + 1
            labels += [(at, text, "middle")] if is_clear and at <= last else []
        labels += [(GAP_AT, "gap", "middle")] * bool(ruler.has_gaps)
    elif share >= min(max(map(len, names)) + 1, 9):
        places = axis.fraction(range(len(names)))
        labels = [(places[n], shortened(name, share), "middle") for n, name in enumerate(names)]
    else:
        first, final = (shortened(names[n], room // 2) for n in (0, len(ruler.codes) - 1))
        labels = [(0, first, "start"), (len(ruler.codes) / len(names), final, "end")]
    for n, (place, text, anchor) in enumerate(labels):
        x = box.left + box.width * place
        yield Text(f"{title} tick {n}", x, box.bottom - 0.034, text, anchor=anchor)


def _ends(title: str, ruler: Ruler, box: Box) -> Iterator[Layer]:
    """Write the first and last tick of a map's upright axis, inside it."""
    marks = list(ticks(replace(ruler.axis, lanes=True), 4).items())
    for n, (at, text) in enumerate(marks[:1] + marks[1:][-1:]):
        y = box.bottom + min(max(box.height * at - 0.01, 0.01), box.height - 0.03)
        yield Text(f"{title} end {n}", box.left + 0.006, y, text or "missing", INK, "start")


def _scale(title: str, scale: Axis, box: Box) -> Iterator[Layer]:
    for n, (at, text) in enumerate(ticks(scale, 4).items()):
        y = box.bottom + box.height * at - 0.008
        yield Text(f"{title} height {n}", LEFT - 0.01, y, "×" * scale.log + text, anchor="end")
