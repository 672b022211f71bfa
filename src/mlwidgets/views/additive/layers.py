"""One term of an additive model as layers, inside a box of the picture."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlwidgets.analysis.additive.fitted import Effects
from mlwidgets.analysis.additive.profiles import Panel
from mlwidgets.analysis.geometry.axes import MOST_AXIS_LEVELS, Axis
from mlwidgets.models.additive.terms import Term
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.palette import INK, MUTED, PAPER, RULE
from mlwidgets.views.toolkit.scene import Layer, Line, Points, Raster, band, segments

PIXELS = (240, 320)  #: Of the raster that holds the maps.
ROWS_HEIGHT = 0.16  #: Of a box, for the histogram of the rows.


@dataclass(frozen=True)
class Box:
    """A part of the picture, in fractions from the bottom left."""

    left: float = 0
    bottom: float = 0
    width: float = 1
    height: float = 1

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.broadcast_arrays(np.clip(x, 0, 1), np.clip(y, 0, 1))
        return self.left + self.width * x, self.bottom + self.height * y


@dataclass(frozen=True, eq=False)
class Painter:
    """Draws terms on one ``scale``. If that is logarithmic, they are factors."""

    effects: Effects
    covariances: dict[Term, np.ndarray]
    scale: Axis
    probe: np.ndarray  #: Encoded, as one row.
    groups: dict[int, int]  #: The palette's group for each output that is drawn.
    mapped: int  #: The output that maps show.
    lowering: int  #: The group of what lowers it.
    large: bool

    def heights(self, effects: ArrayLike) -> np.ndarray:
        """Return the fractions of the scale at which effects stand."""
        return self.scale.fraction(np.exp(np.clip(effects, -99, 99)) if self.scale.log else effects)

    def curve(self, panel: Panel, box: Box) -> list[Layer]:
        title, ruler = panel.term.title, panel.rulers[0]
        line, dots = panel.traces(self.effects, self.covariances.get(panel.term))
        layers: list[Layer] = [
            Line(
                f"{title} rows", *box.at(*_bars(panel.crowding)), MUTED, opacity=0.22, filled=True
            ),
            Line(f"{title} zero", *box.at([0, 1], self.heights(0)), MUTED, 0.8, 0.45),
        ]
        few = len(dots.x) <= MOST_AXIS_LEVELS
        area, bars = (44 if self.large else 24, 0.25) if few else (10, 0.15 * self.large)
        for output, group in self.groups.items():
            key, paint = f"{title} {output}", palette.colour(group)
            x, y, low, high = self._placed(line.x, line.y[:, output], line.margin, box)
            layers += [band(f"{key} band", x, low, high, paint, 0.16), Line(key, x, y, paint, 2)]
            x, y, low, high = self._placed(dots.x, dots.y[:, output], dots.margin, box)
            layers += [
                Line(f"{key} errors", *segments(x, low, x, high), paint, area / 8, bars),
                Points(f"{key} dots", x, y, paint, area=area),
            ]
        y = self.heights(self.effects.read(panel.term, self.probe)[:, self.mapped])
        return [*layers, self._probe(title, *box.at(ruler.fractions(self.probe), y))]

    def maps(self, boxes: dict[Panel, Box]) -> list[Layer]:
        """Draw pairs in one raster, on one scale of colours. Where rows are few they fade."""
        rgb, alpha, over = np.zeros((*PIXELS, 3), np.uint8), np.zeros(PIXELS), list[Layer]()
        for panel, box in boxes.items():
            x, y = box.at([0, 1, 1, 0, 0], [0, 0, 1, 1, 0])
            rows, columns = np.rint([y[1:3] * PIXELS[0], x[:2] * PIXELS[1]]).astype(int)
            part = slice(*rows), slice(*columns)
            heights = panel.surface(self.effects, alpha[part].shape)[..., self.mapped]
            bins = [
                np.arange(n) * m // n
                for n, m in zip(heights.shape, panel.crowding.shape, strict=True)
            ]
            support = np.clip(60 * panel.crowding[np.ix_(*bins)], 0.12, 1)
            rgb[part] = palette.rgb(np.where(heights > 0, self.groups[self.mapped], self.lowering))
            alpha[part] = 0.85 * support * np.clip(abs(heights) / self.reach(boxes), 0, 1)
            probe = box.at(*(ruler.fractions(self.probe) for ruler in panel.rulers))
            title = panel.term.title
            over += [Line(f"{title} frame", x, y, RULE, 1), self._probe(title, *probe)]
        return [Raster.of("maps", rgb, alpha), *over] if boxes else []

    def reach(self, panels: Iterable[Panel]) -> float:
        """Return the effect that has the full colour in these maps."""
        return 2.5 * max(each.strength for each in panels) / len(self.effects.centre) or 1

    def _placed(
        self, x: np.ndarray, y: np.ndarray, margin: np.ndarray, box: Box
    ) -> list[np.ndarray]:
        low, high = (box.at(x, self.heights(y + sign * margin))[1] for sign in (-1, 1))
        return [*box.at(x, self.heights(y)), low, high]

    def _probe(self, title: str, x: np.ndarray, y: np.ndarray) -> Points:
        area, width = (150, 2) if self.large else (46, 1.5)
        return Points(f"{title} probe", x, y, PAPER, area=area, stroke=INK, stroke_width=width)


def _bars(crowding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the outline of a histogram."""
    x = (np.arange(len(crowding))[:, None] + [0.08, 0.08, 0.92, 0.92]) / len(crowding)
    return x.ravel(), np.outer(ROWS_HEIGHT * crowding, [0, 1, 1, 0]).ravel()
