"""The sandbox's points, and the way back to earlier ones."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis, Plane
from mlwidgets.analysis.sandbox.generators import Formula

LABEL = "label"
PAGE = (-10.0, 10.0)  #: Both axes of an empty page.
MOST_STEPS, MOST_KEPT_CELLS = 100, 30_000_000  #: How far back undo goes.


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
        """Return whether a brush has added to ``earlier``."""
        return self.origin is earlier.origin and self.issued > earlier.issued

    def column(self, name: str) -> np.ndarray:
        return self.X[:, self.names.index(name)]

    def plane(self, names: tuple[str, str]) -> Plane:
        """Return a view that holds every point."""
        across, up = (
            Axis.around(name, self.column(name)) if len(self) else Axis(name, *PAGE)
            for name in names
        )
        return Plane(names, (across, up))

    def places(self, plane: Plane) -> np.ndarray:
        """Return where each point is seen, as fractions of the two axes."""
        pairs = zip(plane.names, plane.axes, strict=True)
        return np.column_stack([axis.fraction(self.column(name)) for name, axis in pairs])

    def added(self, plane: Plane, places: np.ndarray, label: int) -> "Sketch":
        """Add points. In columns out of sight they take the median of their class, or of all."""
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


@dataclass(frozen=True, eq=False)
class History:
    """The current sketch, and those that Undo and Redo return to, nearest last."""

    sketch: Sketch
    earlier: tuple[Sketch, ...] = ()
    step: Hashable = None
    later: tuple[Sketch, ...] = ()

    def then(self, sketch: Sketch, step: Hashable = None) -> "History":
        """Record a new sketch. Changes in a row that name the same ``step`` are undone as one."""
        if sketch is self.sketch:
            return self
        earlier = self.earlier
        if step is None or step != self.step:
            earlier = (*earlier[1 - MOST_STEPS :], self.sketch)
            while sum(kept.X.size for kept in earlier) > MOST_KEPT_CELLS:
                earlier = earlier[1:]
        return History(sketch, earlier, step)

    def undone(self) -> "History":
        if not self.earlier:
            return self
        return History(self.earlier[-1], self.earlier[:-1], later=(*self.later, self.sketch))

    def redone(self) -> "History":
        if not self.later:
            return self
        return History(self.later[-1], (*self.earlier, self.sketch), later=self.later[:-1])

    def cleared(self) -> "History":
        return self.then(self.sketch.without(np.ones(len(self.sketch), dtype=bool)))
