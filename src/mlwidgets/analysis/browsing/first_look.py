"""Each column by itself: how its values are spread, and how the target varies along it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import COARSE_VALUES, OTHER, Axis, Span, is_skewed
from mlwidgets.analysis.geometry.ranking import strength
from mlwidgets.analysis.geometry.words import leading_words
from mlwidgets.core.study import Study
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.runtime.cache import cached

SAMPLED_ROWS, RANKED_ROWS = 10_000, 2_000
BARS, BANDS = 16, 8
MOST_LEVELS = 5
FEWEST_ROWS = 5  #: The target of fewer is not shown.


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """A histogram over ``span``, or else a list of ``levels``."""

    shares: np.ndarray  #: Of the rows that have a value, in each bar.
    #: The mean of ``target_matrix`` on the training rows of each level, or of each band of equally
    #: many rows from low to high; and last, of the gaps. None if there is no target to show.
    means: np.ndarray | None
    levels: tuple[Any, ...] = ()
    span: Span | None = None
    log: bool = False


@cached
def ranked_columns(study: Study) -> dict[Hashable, float | None]:
    """Return the share of the target's variance that each column explains alone, largest first.

    Those that are unusable come last, with None. With no target, the rest keep the table's order.
    """
    table, problem = study.table, study.problem
    names = [name for name in table.columns if name != table.target]
    shares: dict[Hashable, float] = {}
    if study.task.supervised:
        rows = problem.sample(study.split.train, RANKED_ROWS)
        sample, y = table.data.iloc[rows], study.rows[rows].rates.y
        usable = (name for name in names if _is_usable(study, name))
        shares = {name: max(strength(study, sample[name], y), 0) for name in usable}
    return {name: shares.get(name) for name in sorted(names, key=lambda n: -shares.get(n, -1))}


@cached
def column_summary(study: Study, name: Hashable) -> ColumnSummary:
    """Summarise a sample of a column. Its span is that of every row."""
    column, whole = study.table.columns[name], study.table.data[name]
    counted, fitted = (whole.iloc[rows] for rows in _samples(study))
    has_target = name != study.table.target and study.task.supervised and _is_usable(study, name)
    is_classes = name == study.table.target and study.task.has_classes
    if KINDS[column.kind].numeric and column.distinct > MOST_LEVELS and not is_classes:
        span = float(whole.min()), float(whole.max())
        shares, log = _histogram(column, counted.dropna().to_numpy(float), span)
        means = _means(study, *_bands(fitted)) if has_target else None
        return ColumnSummary(shares, means, span=span, log=log)

    if column.pattern and has_target:
        counted, fitted = (leading_words(study, v).fillna(OTHER) for v in (counted, fitted))
    shares = counted.value_counts(normalize=True).loc[lambda share: share > 0]
    levels = [level for level in shares.index if level is not OTHER]
    if len(shares) > MOST_LEVELS or len(levels) < len(shares):
        levels = [*levels[: MOST_LEVELS - 1], OTHER]
    elif column.order or KINDS[column.kind].numeric:
        levels.sort(key=column.order.index if column.order else None)
    sizes = np.bincount(_places(counted, levels), minlength=len(levels) + 1)[:-1]
    means = _means(study, _places(fitted, levels), len(levels)) if has_target else None
    return ColumnSummary(sizes / (sizes.sum() or 1), means, tuple(levels))


def _is_usable(study: Study, name: Hashable) -> bool:
    return name in study.features or not study.table.columns[name].left_out


@cached
def _samples(study: Study) -> tuple[np.ndarray, ...]:
    """Return rows of the whole table, to count, and training rows, for the target."""
    every = np.arange(len(study.table.data))
    return tuple(study.problem.sample(rows, SAMPLED_ROWS) for rows in (every, study.split.train))


def _histogram(column: Column, values: np.ndarray, span: Span) -> tuple[np.ndarray, bool]:
    """Return the share of each bar, and whether their widths are even in the logarithm."""
    low, high = span
    is_amount = column.kind != "date" and column.distinct > COARSE_VALUES and low >= 0
    if log := is_amount and is_skewed(values):
        places = Axis.logarithmic("", np.r_[values, span]).fraction(np.r_[span, values])
        values, edges = places[2:], np.linspace(places[0], places[1], BARS + 1)
    elif column.whole:  # Each bar takes equally many whole numbers.
        width = np.ceil((high - low + 1) / BARS)
        edges = low + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    else:
        edges = np.linspace(low, high, BARS + 1)
    return np.histogram(values, edges)[0] / (len(values) or 1), log


def _bands(values: pd.Series) -> tuple[np.ndarray, int]:
    """Return each row's band, and how many bands there are. Equal values share one."""
    count = int(np.clip(values.count() // (4 * FEWEST_ROWS), 2, BANDS))
    ranks = np.minimum(values.astype(float).rank(pct=True) * count // 1, count - 1)
    places, bands = pd.factorize(ranks, sort=True)
    return places % (len(bands) + 1), len(bands)


def _places(values: pd.Series, levels: list[Any]) -> np.ndarray:
    """Return each row's place among the levels. The last takes the rest, and gaps come after it."""
    places = pd.Index(levels, dtype=object).get_indexer(pd.Index(values, dtype=object))
    return np.where(values.isna(), len(levels), places % max(len(levels), 1))


def _means(study: Study, places: np.ndarray, count: int) -> np.ndarray:
    rows = study.rows[_samples(study)[1]].rates
    members = places == np.arange(count + 1)[:, None]
    weights = members * rows.weights
    known = (members.sum(axis=1) >= FEWEST_ROWS) & weights.any(axis=1)
    totals = np.where(known, weights.sum(axis=1), np.nan)
    return weights @ study.task.target_matrix(rows.y) / totals[:, None]
