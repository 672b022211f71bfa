"""Simple conditions on a column, each in words, as a query and as a mask."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name

SHARES = np.r_[0.002, 0.01, 0.03, 0.05, np.arange(1, 6) / 10]  #: Of the rows, from either end.
MOST_LEVELS = 12
_WORDS = {">": "over", "<=": "up to", "==": "is", "!=": "is not"}
_WHEN = {">": "after", "<=": "up to"}


@dataclass(frozen=True)
class Condition:
    column: Column
    relation: str  #: One of ``_WORDS``, or empty for a gap.
    value: Any = None

    def mask(self, values: pd.Series) -> np.ndarray:
        if not self.relation:
            return values.isna().to_numpy()
        if self.relation in ("==", "!="):
            return values.isin([self.value]).to_numpy() == (self.relation == "==")
        numbers = values.to_numpy(float, na_value=np.nan)
        return numbers > self.value if self.relation == ">" else numbers <= self.value

    @property
    def query(self) -> str | None:
        """None where ``DataFrame.query`` cannot spell the name or the value."""
        name, plain = _quoted(self.column.name), isinstance(self.value, str | int | float | None)
        if name is None or not plain:
            return None
        if not self.relation:
            return f"{name}.isna()"
        if self.relation == "!=":  # which must hold of a gap too
            return f"{name} not in [{literal(self.value)}]"
        return f"{name} {self.relation} {literal(self.value)}"

    def __str__(self) -> str:
        name = column_name(self.column.name)
        if not self.relation:
            return f"{name} is missing"
        if self.relation in ("==", "!="):
            return f"{name} {_WORDS[self.relation]} {level_words(self.value)}"
        words = _WHEN if self.column.kind == "date" else _WORDS
        return f"{name} {words[self.relation]} {value_words(self.column, self.value)}"


def value_words(column: Column, value: float) -> str:
    """Write an amount or a date of a column as people do."""
    grouped = "," * bool(abs(value) >= 10_000)  # a year has no comma
    return KINDS[column.kind].shown(value) or f"{value:{grouped}.12g}"


def level_words(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def conditions(column: Column, values: pd.Series) -> Iterator[Condition]:
    """Yield the conditions that are worth trying on these values of a column."""
    if column.n_missing:
        yield Condition(column, "")
    if KINDS[column.kind].numeric and column.distinct > 2:
        numbers = np.sort(values.dropna().to_numpy(float))
        for relation, shares in (("<=", SHARES), (">", 1 - SHARES)):
            cuts = {round_cut(numbers, share, column) for share in shares if len(numbers) > 1}
            yield from (Condition(column, relation, cut) for cut in sorted(cuts))
    elif column.levels or column.distinct == 2:
        levels = values.value_counts().index[:MOST_LEVELS].tolist()
        yield from (Condition(column, "==", level) for level in levels)
        yield from (Condition(column, "!=", level) for level in levels[:3] if len(levels) > 2)


def round_cut(ordered: np.ndarray, share: float, column: Column) -> float:
    """Return the roundest number that leaves about this share of the values at or below it."""
    slack = min(share, 1 - share) / 4
    low, high = np.quantile(ordered, [share - slack, share + slack], method="lower")
    for digits in range(1, 13):
        if low <= (cut := float(f"{(low + high) / 2:.{digits}g}")) <= high:
            return int(cut) if column.whole else float(KINDS[column.kind].rounded(cut, column))
    return float(low)


def _quoted(name: Hashable) -> str | None:
    if not isinstance(name, str) or not name.isprintable() or set(name) & set("`#'\"\\"):
        return None
    return name if name.isidentifier() and name.isascii() and not iskeyword(name) else f"`{name}`"
