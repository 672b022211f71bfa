"""The sandbox's points, the strokes that change them, and the way back."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.sandbox.generators import Formula

LABEL = "label"
PAGE = (-10.0, 10.0)  #: Both axes of an empty page.
SPACING, SCATTER = 14, 6  #: Pixels between a brush's points, and their spread about its path.
RUBBER, GRIP = 16, 12  #: Pixels within which the eraser, and the hand, reach a point.
MOST_STEPS, MOST_KEPT_CELLS = 100, 30_000_000  #: How far back undo goes.


@dataclass(frozen=True)
class Plane:
    """Two columns, and the axes on which they are seen."""

    names: tuple[str, str]
    axes: tuple[Axis, Axis]

    @property
    def window(self) -> tuple[tuple[float, float], tuple[float, float]]:
        across, up = self.axes
        return (across.low, across.high), (up.low, up.high)


@dataclass(frozen=True, eq=False)
class Sketch:
    """Points that a formula made and a hand may have changed. ``ids`` follow rows through edits."""

    formula: Formula
    X: np.ndarray
    labels: np.ndarray
    ids: np.ndarray
    issued: int  #: How many ids have been given out.
    origin: object = field(default_factory=object)  #: Shared by all edits of one generated set.

    @classmethod
    def of(cls, formula: Formula) -> "Sketch":
        X, labels = formula.make()
        return cls(formula, X, labels.astype(np.int64), np.arange(len(X)), len(X))

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def names(self) -> list[str]:
        return [f"x{number + 1}" for number in range(self.X.shape[1])]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.X, columns=self.names, copy=True).assign(**{LABEL: self.labels})

    def is_drawn_on(self, earlier: "Sketch") -> bool:
        """Whether a brush has added to ``earlier``."""
        return self.origin is earlier.origin and self.issued > earlier.issued

    def column(self, name: str) -> np.ndarray:
        return self.X[:, self.names.index(name)]

    def plane(self, names: tuple[str, str]) -> Plane:
        """A view that holds every point."""
        across, up = (
            Axis.around(name, self.column(name)) if len(self) else Axis(name, *PAGE)
            for name in names
        )
        return Plane(names, (across, up))

    def places(self, plane: Plane) -> np.ndarray:
        """Where each point is seen, as fractions of the two axes."""
        pairs = zip(plane.names, plane.axes, strict=True)
        return np.column_stack([axis.fraction(self.column(name)) for name, axis in pairs])

    def added(self, plane: Plane, places: np.ndarray, label: int) -> "Sketch":
        """In columns out of sight, new points take the median of their class, or else of all."""
        rows = np.zeros((len(places), self.X.shape[1]))
        if len(self) and self.X.shape[1] > 2:
            alike = self.labels == label
            rows[:] = np.median(self.X[alike] if alike.any() else self.X, axis=0)
        self._put(rows, plane, places)
        return replace(
            self,
            X=np.vstack([self.X, rows]),
            labels=np.r_[self.labels, np.full(len(rows), label)],
            ids=np.r_[self.ids, self.issued + np.arange(len(rows))],
            issued=self.issued + len(rows),
        )

    def moved(self, row: int, plane: Plane, place: np.ndarray) -> "Sketch":
        X = self.X.copy()
        self._put(X[row : row + 1], plane, place[None])
        return replace(self, X=X)

    def without(self, gone: np.ndarray) -> "Sketch":
        if not gone.any():
            return self
        return replace(self, X=self.X[~gone], labels=self.labels[~gone], ids=self.ids[~gone])

    def _put(self, rows: np.ndarray, plane: Plane, places: np.ndarray) -> None:
        for name, axis, fractions in zip(plane.names, plane.axes, places.T, strict=True):
            rows[:, self.names.index(name)] = [axis.cell(fraction) for fraction in fractions]


class Stroke:
    """One use of a tool, from press to release. Places are fractions of ``size`` pixels."""

    def __init__(self, plane: Plane, size: tuple[float, float]) -> None:
        self.plane, self._size = plane, np.array(size, dtype=float)
        self._last: np.ndarray | None = None

    def to(self, sketch: Sketch, x: float, y: float) -> Sketch:
        """The sketch once the pointer has come here; the same object if nothing changes."""
        return self._reach(sketch, np.array([x, y]) * self._size)

    def _reach(self, sketch: Sketch, at: np.ndarray) -> Sketch:
        raise NotImplementedError

    def _distances(self, sketch: Sketch, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Pixels from each point to a straight piece of the path. Those out of view are far."""
        places = sketch.places(self.plane)
        offsets, path = places * self._size - start, end - start
        along = np.clip(offsets @ path / (path @ path or 1), 0, 1)
        away = np.hypot(*(offsets - along[:, None] * path).T)
        return np.where(((places >= 0) & (places <= 1)).all(axis=1), away, np.inf)


class Brush(Stroke):
    """A click leaves one point, and a drag an even trail. No ``label`` means the nearest one's."""

    def __init__(self, plane: Plane, size: tuple[float, float], label: int | None) -> None:
        super().__init__(plane, size)
        self._label = label

    def _reach(self, sketch: Sketch, at: np.ndarray) -> Sketch:
        if self._label is None:
            away = self._distances(sketch, at, at)
            self._label = int(sketch.labels[away.argmin()]) if len(away) else 0
        if self._last is None:
            self._last, dabs = at, at[None]
        else:
            length = float(np.hypot(*(at - self._last)))
            if length < SPACING:
                return sketch
            steps = np.arange(1, length // SPACING + 1)[:, None] * SPACING / length
            path = self._last + steps * (at - self._last)
            self._last = path[-1]
            dabs = path + np.random.default_rng(sketch.issued).normal(0, SCATTER, path.shape)
        return sketch.added(self.plane, np.clip(dabs / self._size, 0.002, 0.998), self._label)


class Eraser(Stroke):
    def _reach(self, sketch: Sketch, at: np.ndarray) -> Sketch:
        start, self._last = at if self._last is None else self._last, at
        return sketch.without(self._distances(sketch, start, at) <= RUBBER)


class Hand(Stroke):
    """Carries the point that was under the press."""

    _held = -1  #: Its id.

    def _reach(self, sketch: Sketch, at: np.ndarray) -> Sketch:
        last, self._last = self._last, at
        if last is None:
            away = self._distances(sketch, at, at)
            if len(away) and away.min() <= GRIP:
                self._held = int(sketch.ids[away.argmin()])
            return sketch
        rows = np.flatnonzero(sketch.ids == self._held)
        if not len(rows) or (at == last).all():
            return sketch
        return sketch.moved(int(rows[0]), self.plane, np.clip(at / self._size, 0.002, 0.998))


class History:
    """The current sketch, and those that undo returns to. Hold ``lock`` from reading to writing."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self.lock = threading.RLock()
        self._earlier: list[Sketch] = []
        self._step: Hashable = None

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def record(self, sketch: Sketch, step: Hashable = None) -> None:
        """Changes in a row that name the same ``step`` are undone as one."""
        if sketch is self.sketch:
            return
        if step is None or step != self._step:
            self._earlier = [*self._earlier[1 - MOST_STEPS :], self.sketch]
            while sum(kept.X.size for kept in self._earlier) > MOST_KEPT_CELLS:
                del self._earlier[0]
        self.sketch, self._step = sketch, step

    def undo(self) -> None:
        if self._earlier:
            self.sketch, self._step = self._earlier.pop(), None

    def clear(self) -> None:
        self.record(self.sketch.without(np.ones(len(self.sketch), dtype=bool)))

    def forget(self) -> None:
        self._earlier.clear()
