"""A made-up row that the user moves about, to see what the model says of it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import OTHER
from mlwidgets.analysis.geometry.words import telling_words
from mlwidgets.analysis.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.runtime.cache import cached

Probe = Mapping[Hashable, Any]  #: A value for every feature.
SAMPLED_ROWS = 5_000
MOST_LEVELS = 200


@dataclass(frozen=True)
class Range:
    """What the training rows hold in one feature. Categories have ``levels``, commonest first."""

    typical: Any
    low: float = 0
    high: float = 0
    spread: float = 1
    levels: tuple[Any, ...] = ()


@cached
def ranges(study: Study) -> dict[Hashable, Range]:
    problem, found = study.problem, {}
    sampled = problem.sample(study.split.train, SAMPLED_ROWS)  # the same rows in a preview
    for name, column in problem.X.items():
        known = problem.columns[name]
        if known.pattern:
            found[name] = Range("", levels=("", *telling_words(study, name)))
            continue
        if name in problem.categories:
            counts = column.iloc[sampled].value_counts()
            levels = tuple(counts[counts > 0].index[:MOST_LEVELS].tolist()) or (np.nan,)
            found[name] = Range(levels[0], levels=known.order or levels)
            continue
        values = column.to_numpy(dtype=float)
        some = values[sampled]
        if not len(some := np.sort(some[~np.isnan(some)])):
            found[name] = Range(0.0)
            continue
        seen = np.r_[some, values[problem.train]]
        low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
        spread, middle = float(some.std()) or 1.0, float(some[len(some) // 2])
        if not middle.is_integer() and known.kind != "date":  # no more digits than matter
            middle = min(max(round(middle, 2 - int(np.floor(np.log10(spread)))), low), high)
        found[name] = Range(middle, low, high, spread)
    return found


def complete(study: Study, chosen: Probe) -> dict[Hashable, Any]:
    """The chosen values, with a typical one for every other feature."""
    probe = {}
    for name, span in ranges(study).items():
        value, column = chosen.get(name, span.typical), study.problem.columns[name]
        fits = isinstance(value, str) if column.pattern else isinstance(value, float) or span.levels
        probe[name] = KINDS[column.kind].rounded(value if fits else span.typical, column)
    return probe


def probe_rows(study: Study, cells: Mapping[Hashable, Any], count: int = 1) -> pd.DataFrame:
    """Rows that the model can take. Each feature's entry is one value, or one for each row."""
    columns = {
        name: _levels(cells[name], count)
        if name in study.problem.categories
        else np.broadcast_to(np.asarray(cells[name], dtype=float), count)
        for name in study.features
    }
    return pd.DataFrame(columns)


def _levels(cells: Any, count: int) -> pd.Series:
    """The place that rarer levels share is an empty text, which no model has seen."""
    values = np.broadcast_to(np.asarray(cells, dtype=object), count)
    return pd.Series(np.where(values == OTHER, "", values), dtype=object)


def outside(study: Study, probe: Probe) -> list[Hashable]:
    """The features in which the probe lies beyond every training row."""
    return [
        name
        for name, span in ranges(study).items()
        if not span.levels and not span.low <= probe[name] <= span.high
    ]


def closeness(
    study: Study, probe: Probe, hidden: Sequence[Hashable], rows: np.ndarray
) -> np.ndarray:
    """From 1 for rows in the slice through the probe, down to 0 for those far from it."""
    if not (hidden := [name for name in hidden if not study.problem.columns[name].pattern]):
        return np.ones(len(rows))
    spans, some, squared = ranges(study), study.problem.X.iloc[rows], np.zeros(len(rows))
    for name in hidden:
        if spans[name].levels:
            squared += 2 * (some[name].to_numpy(dtype=object) != probe[name])
        else:
            away = (some[name].to_numpy(dtype=float) - probe[name]) / spans[name].spread
            squared += np.nan_to_num(away) ** 2
    return np.exp(-squared / len(hidden) / 1.5)
