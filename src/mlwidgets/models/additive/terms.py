"""The terms of an additive model: each a table of heights, on one encoded column or two."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlwidgets.data.kinds.date import CYCLES
from mlwidgets.data.kinds.kind import Part
from mlwidgets.data.naming import column_name
from mlwidgets.models.additive import steps

#: For each row, some places in a table and the row's weight at each.
Located = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Axis:
    """An encoded column's places: its ``knots``, and then each of the values in its ``steps``.

    A number is shared between the two knots around it, or goes to the nearer end. It also gets any
    step that it equals, of which NaN is the one for gaps. A category has only steps, at its codes.
    """

    part: Part
    column: int  #: Its position among the encoded columns.
    labels: tuple[Any, ...] = ()  #: The levels that 0, 1, 2, … stand for, or a text's words.
    knots: tuple[float, ...] = ()
    steps: tuple[tuple[float, ...], ...] = ()
    gap: float = 0  #: The number that a gap counts as.
    trend: bool = False  #: Whether its first and last knots lie far beyond the rows.

    @property
    def name(self) -> Hashable:
        return self.part.column.name

    @property
    def cycle(self) -> str:
        """The cycle of a date that it runs along, if it does."""
        return next((name for name in CYCLES if self.part.group.startswith(name)), "")

    @property
    def title(self) -> str:
        return column_name(self.name) + f": {self.cycle}" * bool(self.cycle)

    @property
    def is_text(self) -> bool:
        """Whether it is a run of columns, one for each word, which are its places."""
        return self.part.flat

    @cached_property
    def exact(self) -> np.ndarray:
        return np.concatenate([[], *self.steps])

    @property
    def size(self) -> int:
        return len(self.labels) if self.is_text else len(self.knots) + len(self.exact)

    @property
    def arguments(self) -> dict[str, Any]:
        """As the functions in ``steps`` take it."""
        given = {"knots": list(self.knots), "gap": self.gap, "trend": self.trend}
        given["steps"] = [_as_range(each) for each in self.steps]
        return {name: value for name, value in given.items() if value}

    @cached_property
    def grid(self) -> tuple[np.ndarray, np.ndarray]:
        return steps.on_grid(**self.arguments)

    def locate(self, X: np.ndarray) -> Located:
        """Return the places of encoded rows."""
        if self.is_text:
            weights = X[:, self.column : self.column + self.size]
            most = max(np.count_nonzero(weights, axis=1).max(initial=1), 1)
            places = np.argpartition(-weights, most - 1, axis=1)[:, :most]
            return places, np.take_along_axis(weights, places, axis=1)
        return self._places(X[:, self.column])

    def weights(self, values: np.ndarray) -> np.ndarray:
        """Return the weight of each of some encoded values at every place."""
        places, weights = self._places(values)
        return ((places[..., None] == np.arange(self.size)) * weights[..., None]).sum(axis=1)

    def _places(self, x: np.ndarray) -> Located:
        places, weights = [], []
        if self.knots:
            at = np.interp(np.where(np.isnan(x), self.gap, x), self.knots, range(len(self.knots)))
            left = np.minimum(at.astype(int), len(self.knots) - 2)
            places, weights = [left, left + 1], [left + 1 - at, at - left]
        if self.steps:
            order = np.argsort(self.exact)
            step = order[np.searchsorted(self.exact[order], x).clip(max=len(order) - 1)]
            places.append(len(self.knots) + step)
            weights.append((self.exact[step] == x) | np.isnan(self.exact[step]) & np.isnan(x))
        return np.transpose(places), np.transpose(weights).astype(float)


def _as_range(values: tuple[float, ...]) -> Any:
    return range(len(values)) if values == tuple(range(len(values))) else list(values)


@dataclass(frozen=True, eq=False)
class Term:
    """Blocks of shapes, each of a kind and with a scale. A pair's one block crosses its sides.

    Terms are equal if they read the same columns, so a model that is learnt again has the same.
    """

    axes: tuple[Axis, ...]
    kinds: tuple[str, ...]
    scales: tuple[float, ...]
    sides: tuple[dict[str, Any], ...] = ()  #: Of a pair, as ``steps.shapes`` takes them.
    direction: int = 0  #: 1 if it may only rise, and -1 if it may only fall.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.columns == other.columns

    def __hash__(self) -> int:
        return self.axes[0].column

    @cached_property
    def blocks(self) -> list[np.ndarray]:
        """Those with a scale: the height of each of their shapes at each place."""
        if self.sides:
            every = [np.kron(*(steps.shapes(**side) for side in self.sides))]
        else:
            axis = self.axes[0]
            every = [np.eye(axis.size)] if axis.is_text else steps.blocks(**axis.arguments)
        return [block * scale for block, scale in zip(every, self.scales, strict=True) if scale]

    @cached_property
    def shapes(self) -> np.ndarray:
        return np.hstack(self.blocks)

    @property
    def used_kinds(self) -> list[str]:
        return [kind for kind, scale in zip(self.kinds, self.scales, strict=True) if scale]

    @property
    def title(self) -> str:
        return " × ".join(axis.title for axis in self.axes)

    @property
    def columns(self) -> Any:
        """The encoded columns that it reads."""
        first = self.axes[0]
        if first.is_text:
            return slice(first.column, first.column + first.size)
        return [axis.column for axis in self.axes]

    def locate(self, X: np.ndarray) -> Located:
        """Return the places of encoded rows. A pair's table is flattened."""
        first, *second = (axis.locate(X) for axis in self.axes)
        return crossed(first, second[0], self.axes[1].size) if second else first

    def shares(self, X: np.ndarray) -> np.ndarray:
        """Return the average weight of encoded rows at each place."""
        return totals(self.locate(X), np.full(len(X), 1 / len(X)), len(self.shapes))

    def read(self, heights: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Return what ``heights``, by place and output, give each encoded row."""
        places, weights = self.locate(X)
        return np.einsum("rp,rpo->ro", weights, heights[places])


def crossed(first: Located, second: Located, width: int) -> Located:
    """Return the places in the flattened table of two axes, of which the second has ``width``."""
    (i, u), (j, v), shape = first, second, (len(first[0]), -1)
    cells = i[:, :, None] * width + j[:, None, :]
    return cells.reshape(shape), (u[:, :, None] * v[:, None, :]).reshape(shape)


def totals(located: Located, by_row: np.ndarray, size: int) -> np.ndarray:
    """Share out a number for each row among the places."""
    return np.bincount(located[0].ravel(), (located[1] * by_row[:, None]).ravel(), size)
