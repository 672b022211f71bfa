"""The one description of a fitted model from which a query and a workbook are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlwidgets.analysis.formula.fields import Field
from mlwidgets.data.headers import unused
from mlwidgets.data.kinds.date import CYCLES
from mlwidgets.models.wrapper import LOG, Wrapper

ROUNDING = 5e-7  #: A date this near to the next place in a cycle is at it.


@dataclass(frozen=True)
class Axis:
    """What a table runs along: a column, or the place of its dates in a ``cycle``."""

    field: Field
    cycle: str = ""

    @property
    def title(self) -> str:
        return self.field.header + f": {self.cycle}" * bool(self.cycle)

    def position(self, years: str, floor: str) -> str:
        """Write the place of a date in the cycle, given the name of the function that floors."""
        count, turned = len(CYCLES[self.cycle].places), f"{years} * {per_year(self.cycle)}"
        turned = f"{floor}({turned} + {ROUNDING})" if isinstance(self, Levels) else turned
        return f"({turned} - {count} * {floor}({turned} / {count}.0))"


@dataclass(frozen=True)
class Line(Axis):
    """One place, whose amount is multiplied by the number less ``centre``."""

    gap: float = 0  #: What a gap counts as.
    centre: float = 0


@dataclass(frozen=True)
class Knots(Axis):
    """A place for each point, joined by lines and flat beyond the ends, and one for a gap."""

    points: tuple[float, ...] = ()


@dataclass(frozen=True)
class Levels(Axis):
    """A place for each level or exact number, then one for a gap and one for any other value."""

    points: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Term:
    """A table of amounts, with a dimension for each axis and a last one for each sum."""

    axes: tuple[Axis, ...]
    amounts: np.ndarray

    @property
    def title(self) -> str:
        return " × ".join(axis.title for axis in self.axes)


@dataclass(frozen=True, eq=False)
class Leaf:
    """A tree's answer for the rows that no earlier leaf takes, and that meet its conditions."""

    conditions: tuple[tuple[Term, str, float], ...]  #: Each with ``<`` or ``<=``, and a limit.
    predicted: Any
    probability: float


@dataclass(frozen=True, eq=False)
class Formula:
    """Sums of terms, or else a tree's ``leaves``.

    A number and two classes have one sum. More classes, and clusters, have one each, and the
    highest wins.
    """

    fields: list[Field]
    exposure: Field | None
    wrapper: Wrapper
    labels: list[Any]  #: Classes or clusters. Of two classes, the positive one is the second.
    has_probability: bool  #: If so, sums are logarithms of odds.
    #: ``>`` or ``>=``, and what the probability, or else the sum, of the positive class must pass.
    cut: tuple[str, float]
    clusters: list[Any]  #: What each is called, if they are clusters.
    taken: frozenset[str]  #: The names of the table's columns, in lower case.
    intercept: Sequence[float] = ()
    terms: Sequence[Term] = ()
    log_link: bool = False
    leaves: Sequence[Leaf] = ()

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2 and not self.clusters

    def output(self, name: str) -> str:
        """Return the name of an added column, with a suffix if the table has that one."""
        return unused(name, self.taken)

    def restored(self, total: str, greatest: str, number: Callable[[float], str]) -> str:
        """Write the steps from a sum to a predicted rate, as ``Wrapper.restore`` takes them."""
        wrapper = self.wrapper
        if self.log_link:
            total = f"EXP({total})"
        if wrapper.logarithm:
            total = f"EXP({total})" if wrapper.logarithm == LOG else f"(EXP({total}) - 1)"
        if wrapper.floor:
            total = f"{greatest}({total}, 0)"
        return f"{total} * {number(wrapper.smearing)}" if wrapper.smearing else total


def per_year(cycle: str) -> float:
    """Return the places of a cycle in a year, as its encoder has them."""
    return round(CYCLES[cycle].per_year, 4)
