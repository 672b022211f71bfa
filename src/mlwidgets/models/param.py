"""A tunable parameter: its range, its wording and its check."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed

EVERY_STOP, STOP_RATIO = 30, 1.1  #: Whole numbers are stops up to the first, and then thin out.


@dataclass(frozen=True, kw_only=True)
class Param:
    """A parameter under scikit-learn's ``name``, shown as ``label``.

    A plain ``Param`` has no control and takes any value.
    """

    name: str
    label: str = ""
    default: Any = None
    hint: str = ""  #: A few words under the control.
    advanced: bool = False  #: Shown under "More settings".

    def check(self, value: Any) -> Any:
        """Return the value in plain Python form, or raise an error that says what is allowed."""
        return value

    def grid(self) -> list[Any]:
        """Return the values that a sweep tries by default."""
        raise ValueError(f"{self.name} has no range to sweep. Pass the values to try.")

    def stops(self) -> list[Any]:
        """Return the values that dragging gives, where this is the main parameter."""
        return self.grid()


@dataclass(frozen=True, kw_only=True)
class Choice(Param):
    """One of a few values, each with its label."""

    options: tuple[tuple[Any, str], ...]
    strict: bool = True  #: If false, Python may pass other values for the estimator to judge.

    def check(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        for option in self.grid():
            if option is value or (np.isscalar(value) and option == value):
                return option
        if not self.strict:
            return value
        allowed = listed(self.grid()).replace(" and ", " or ")
        raise ValueError(f"{self.name} must be {allowed}; got {literal(value)}.")

    def grid(self) -> list[Any]:
        return [value for value, _ in self.options]


@dataclass(frozen=True, kw_only=True)
class Number(Param):
    """A number. Its slider runs from ``low`` to ``high``; ``least`` and ``most`` are limits."""

    low: float
    high: float
    integer: bool = False
    log: bool = False
    least: float = -math.inf
    most: float = math.inf
    positive: bool = False  #: Zero is refused too.
    why_most: str = ""  #: Completes "must be at most N, …".
    special: tuple[Any, ...] = ()  #: Other allowed values, such as None or "scale".
    values: tuple[Any, ...] = ()  #: The default sweep, where an even spread will not do.

    def check(self, value: Any) -> Any:
        if (value is None or isinstance(value, str)) and value in self.special:
            return value
        if isinstance(value, bool) or not isinstance(value, Integral if self.integer else Real):
            kind = "a whole number" if self.integer else "a number"
            others = "".join(f" or {literal(other)}" for other in self.special)
            raise TypeError(f"{self.name} must be {kind}{others}; got {literal(value)}.")
        number = int(value) if isinstance(value, Integral) and self.integer else float(value)
        if not math.isfinite(number):
            raise ValueError(f"{self.name} must be a finite number; got {number}.")
        if self.positive and number <= 0:
            raise ValueError(f"{self.name} must be above 0; got {number}.")
        if number < self.least:
            raise ValueError(f"{self.name} must be at least {self.least:g}; got {number}.")
        if number > self.most:
            why = f", {self.why_most}" if self.why_most else ""
            raise ValueError(f"{self.name} must be at most {self.most:.10g}{why}; got {number}.")
        return number

    def grid(self) -> list[Any]:
        if self.values:
            return list(self.values)
        spread = (np.geomspace if self.log else np.linspace)(self.low, self.high, 21)
        return sorted({round(v) if self.integer else float(f"{v:.3g}") for v in spread})

    def stops(self) -> list[Any]:
        grid = self.grid()
        if self.integer and self.high - self.low < 2 * EVERY_STOP:
            return list(range(int(self.low), int(self.high) + 1))
        stops = grid[:EVERY_STOP]
        for value in grid[EVERY_STOP:]:
            if not self.integer or value >= STOP_RATIO * stops[-1] or value == grid[-1]:
                stops.append(value)
        return stops


def switch(name: str, label: str, default: bool) -> Choice:
    """Return a yes-or-no parameter."""
    options = ((True, "yes"), (False, "no"))
    return Choice(name=name, label=label, default=default, options=options, advanced=True)
