"""Axes in the user's names and units, and where rows fall on them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.words import leading_word, leading_words, telling_words
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached

MOST_AXIS_LEVELS = 12  #: A category's rarer levels share one place on an axis.
COARSE_VALUES = 25
JITTER = 0.3
CROWDED = 0.15  #: A column is skewed if three quarters of its rows lie in this share of its range.
MEASURED_ROWS = 20_000
GRID_CELLS = 1_000_000  #: Numbers of a picture's grid that are handed to an estimator at a time.
Span = tuple[float, float]
Window = tuple[Span | None, Span | None]  #: The ends of both axes, where they are set.


@dataclass(frozen=True)
class Axis:
    """With ``levels``, the axis is a row of categories that stand at 0, 1, 2, …"""

    label: str
    low: float
    high: float
    log: bool = False
    shift: float = 0  #: Added before the logarithm, to give zero a place.
    levels: tuple[Any, ...] = ()
    lanes: bool = False  #: Its levels stand one above another, with room for their names.
    percent: bool = False
    whole: bool = False  #: Ticks fall on whole numbers.
    dates: bool = False  #: Its values are decimal years.
    blank: bool = False  #: It measures nothing, and only spreads the points out.
    ties: tuple[float, ...] = ()  #: The few values around which its rows are jittered.
    words: tuple[str, ...] = ()  #: The levels of a text, which stands at the first that it holds.
    pattern: str = ""  #: What counts as a word.

    @classmethod
    def around(cls, label: str, values: np.ndarray, margin: float = 0.05, **more: Any) -> "Axis":
        """Return an axis that holds every finite value, with some room at each end."""
        values = np.asarray(values, dtype=float)
        finite = _finite(values)
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        room = (high - low) * margin if high > low else abs(low) * 0.1 or 1.0
        return cls(label, low - room, high + room, **more)

    @classmethod
    def logarithmic(cls, label: str, values: np.ndarray, **more: Any) -> "Axis":
        """Return a log axis around values of which none is negative and some are positive."""
        small = np.quantile(values[values > 0], 0.05)
        shift = float(small) if np.nanmin(values) < small / 100 else 0.0
        ends = cls.around(label, np.log(values + shift), 0.04)
        low, high = (np.exp([ends.low, ends.high]) - shift).tolist()
        return cls(f"{label} (log scale)", low, high, True, shift, **more)

    def fraction(self, values: Any) -> np.ndarray:
        """Return how far along the axis each value lies, from 0 to 1."""
        values = np.asarray(values, dtype=float)
        if self.log:
            low, high = self.low + self.shift, self.high + self.shift
            return np.log(np.maximum(values + self.shift, 1e-300) / low) / np.log(high / low)
        return (values - self.low) / (self.high - self.low)

    def value(self, fractions: Any) -> np.ndarray:
        fractions = np.asarray(fractions, dtype=float)
        if self.log:
            low, high = self.low + self.shift, self.high + self.shift
            return low * (high / low) ** fractions - self.shift
        return self.low + fractions * (self.high - self.low)

    def cells(self, fractions: Any) -> np.ndarray:
        """Return what the column would hold at these places: numbers, or the nearest levels."""
        values = self.value(fractions)
        if not self.levels:
            return values
        nearest = np.clip(np.rint(values), 0, len(self.levels) - 1).astype(int)
        return np.array(self.levels, dtype=object)[nearest]

    def cell(self, fraction: float) -> Any:
        """Return the column's value at one place, no finer than a pointer can mean it."""
        value = self.cells([fraction])[0]
        if self.levels:
            return "" if value is OTHER and self.words else value
        span = min(self.high - self.low, 10 * (value + self.shift) if self.log else np.inf)
        return round(float(value), 3 - int(np.floor(np.log10(span))))

    def place(self, cell: Any) -> float:
        """Return the fraction at which a value of the column stands."""
        if self.blank:
            return 0.5
        if self.words:
            cell = leading_word(cell, self.words, self.pattern)
        if self.levels:
            cell = self.levels.index(cell) if cell in self.levels else len(self.levels) - 1
        return float(self.fraction(cell))

    def within(self, span: Span | None) -> "Axis":
        return self if span is None else replace(self, low=span[0], high=span[1])


@dataclass(frozen=True)
class Plane:
    """Two things that rows are drawn by, such as features, and the axes on which they are seen."""

    names: tuple[Any, Any]
    axes: tuple[Axis, Axis]

    @property
    def named(self) -> tuple[Any, ...]:
        return tuple(name for name in self.names if name is not None)

    @property
    def window(self) -> Window:
        across, up = self.axes
        return (across.low, across.high), (up.low, up.high)


@dataclass(frozen=True, eq=False)
class Dimension:
    """An axis, and the coordinate on it of every row of the table. Gaps are NaN."""

    axis: Axis
    values: np.ndarray


class _Other:
    """Stands for a category's rarer levels."""

    def __str__(self) -> str:
        return "other"


OTHER = _Other()


@cached
def dimension(study: Study, name: Hashable | None) -> Dimension:
    """Return a feature as an axis. ``None`` gives a blank one."""
    problem = study.problem
    if name is None:
        spread = np.random.default_rng(0).uniform(0.15, 0.85, len(problem.X))
        return Dimension(Axis("", 0, 1, blank=True), spread)
    column, known = problem.X[name], problem.columns[name]
    if name not in problem.categories:
        # The range is the table's own, so that moving a point does not move the axis.
        axis = Axis.around(column_name(name), study.table.data[name].to_numpy(dtype=float))
        axis = replace(axis, whole=known.whole, dates=known.kind == "date")
        return Dimension(axis, column.to_numpy(float))
    if known.pattern:
        return _by_word(study, name)

    codes, uniques = pd.factorize(column, use_na_sentinel=False)
    common = np.argsort(-np.bincount(codes), kind="stable")[:MOST_AXIS_LEVELS].tolist()
    ranks = {level: rank for rank, level in enumerate(known.order)}
    common.sort(key=lambda c: (pd.isna(uniques[c]), ranks.get(uniques[c], 0), str(uniques[c])))
    levels = [np.nan if pd.isna(level) else level for level in uniques[common].tolist()]
    places = np.full(len(uniques), len(levels))
    places[common] = np.arange(len(levels))
    if len(uniques) > len(levels):
        levels.append(OTHER)
    axis = Axis(column_name(name), -0.5, len(levels) - 0.5, levels=tuple(levels))
    return Dimension(axis, places[codes] + _jitter(study, name))


def _by_word(study: Study, name: Hashable) -> Dimension:
    """Place texts by word, from the lowest mean target up. Those with none come last."""
    means, problem = telling_words(study, name), study.problem
    words = sorted(means, key=means.__getitem__)
    places = pd.Index(words, dtype=object).get_indexer(leading_words(study, problem.X[name]))
    label = f"{column_name(name)}, by most telling word"
    axis = Axis(label, -0.5, len(words) + 0.5, levels=(*words, OTHER))
    axis = replace(axis, words=tuple(means), pattern=problem.columns[name].pattern)
    return Dimension(axis, np.where(places < 0, len(words), places) + _jitter(study, name))


def is_tied(study: Study, name: Hashable | None) -> bool:
    """Return whether a numeric feature has so few values that its rows would hide each other."""
    if name is None or name in study.problem.categories:
        return False
    return study.table.columns[name].distinct <= min(COARSE_VALUES, len(study.problem.X) / 5)


def is_coarse(study: Study, name: Hashable | None) -> bool:
    """Return whether a numeric feature has only a few values, all of them whole."""
    return is_tied(study, name) and study.table.columns[name].whole


@cached
def spread_out(study: Study, name: Hashable | None) -> Dimension:
    """Return ``dimension`` with tied rows jittered, and a skewed feature on a log scale."""
    plain = dimension(study, name)
    if name is None or name in study.problem.categories:
        return plain
    axis, given = plain.axis, _finite(study.table.data[name].to_numpy(dtype=float))
    if is_tied(study, name):
        steps = np.diff(ties := np.sort(pd.unique(given)))
        step = float(min(np.median(steps), 2 * steps.min())) if len(steps) else 1.0
        low, high = axis.low - JITTER * step, axis.high + JITTER * step
        axis = replace(axis, low=low, high=high, ties=tuple(ties.tolist()))
        return Dimension(axis, plain.values + 0.8 * step * _jitter(study, name))
    if not (axis.dates or study.table.sketched) and is_skewed(given):
        return replace(plain, axis=Axis.logarithmic(axis.label, given, whole=axis.whole))
    return plain


def _finite(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    return values if known.all() else values[known]


def is_skewed(values: np.ndarray) -> bool:
    """Return whether most rows crowd at the low end, and a logarithm would spread them."""
    if len(values) <= COARSE_VALUES or values.min() < 0 or not np.ptp(values):
        return False
    quartiles = np.quantile(values[:: 1 + len(values) // MEASURED_ROWS], [0.25, 0.75])
    plain = (quartiles - values.min()) / np.ptp(values)
    logged = Axis.logarithmic("", values).fraction(quartiles)
    return bool(plain[1] < CROWDED and logged[1] > 2 * plain[1])


def _jitter(study: Study, name: Hashable) -> np.ndarray:
    seed = list(study.table.columns).index(name)
    return np.random.default_rng(seed).uniform(-JITTER, JITTER, len(study.problem.X))
