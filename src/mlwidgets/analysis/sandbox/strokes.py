"""What a brush, the eraser and the hand do to a sketch."""

from dataclasses import dataclass, field, replace

import numpy as np

from mlwidgets.analysis.geometry.axes import Plane
from mlwidgets.analysis.sandbox.sketch import Sketch

Tool = int | str | None  #: A class's brush, "draw" (a brush of no class), "erase" or "move".
SPACING, SCATTER = 14, 6  #: Pixels between a brush's points, and their spread about its path.
RUBBER, GRIP = 16, 12  #: Pixels within which the eraser, and the hand, reach a point.


@dataclass(frozen=True, eq=False)
class Stroke:
    """One use of a tool, from press to release, on a plot of ``size`` pixels."""

    tool: Tool
    plane: Plane
    size: tuple[float, float]
    last: np.ndarray | None = None
    held: int = -1  #: The id of the point that the hand carries.
    step: object = field(default_factory=object)  #: The whole stroke is undone as one.

    def to(self, sketch: Sketch, x: float, y: float) -> tuple["Stroke", Sketch]:
        """Continue the stroke to these fractions of the plot."""
        at = np.array([x, y]) * self.size
        if self.tool == "erase":
            away = self._distances(sketch, at if self.last is None else self.last, at)
            return replace(self, last=at), sketch.without(away <= RUBBER)
        return self._carry(sketch, at) if self.tool == "move" else self._paint(sketch, at)

    def _paint(self, sketch: Sketch, at: np.ndarray) -> tuple["Stroke", Sketch]:
        """Add a point for a click, or a trail for a drag. "draw" takes the nearest's class."""
        if not isinstance(label := self.tool, int):
            away = self._distances(sketch, at, at)
            label = int(sketch.labels[away.argmin()]) if len(away) else 0
        path = dabs = at[None]
        if self.last is not None:
            if (length := float(np.hypot(*(at - self.last)))) < SPACING:
                return self, sketch
            steps = np.arange(1, length // SPACING + 1)[:, None] * SPACING / length
            path = self.last + steps * (at - self.last)
            dabs = path + np.random.default_rng(sketch.issued).normal(0, SCATTER, path.shape)
        drawn = sketch.added(self.plane, self._inside(dabs), label)
        return replace(self, tool=label, last=path[-1]), drawn

    def _carry(self, sketch: Sketch, at: np.ndarray) -> tuple["Stroke", Sketch]:
        held = self.held
        if self.last is None:
            away = self._distances(sketch, at, at)
            held = int(sketch.ids[away.argmin()]) if len(away) and away.min() <= GRIP else -1
        elif len(rows := np.flatnonzero(sketch.ids == held)) and (at != self.last).any():
            sketch = sketch.moved(int(rows[0]), self.plane, self._inside(at))
        return replace(self, last=at, held=held), sketch

    def _inside(self, pixels: np.ndarray) -> np.ndarray:
        return np.clip(pixels / self.size, 0.002, 0.998)

    def _distances(self, sketch: Sketch, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return the pixels from each point to a piece of the path. Those out of view are far."""
        places = sketch.places(self.plane)
        offsets, path = places * self.size - start, end - start
        along = np.clip(offsets @ path / (path @ path or 1), 0, 1)
        away = np.hypot(*(offsets - along[:, None] * path).T)
        return np.where(((places >= 0) & (places <= 1)).all(axis=1), away, np.inf)
