"""A row that the user picks and changes, to see what the model says of it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from mlwidgets.analysis.geometry.axes import OTHER
from mlwidgets.analysis.geometry.words import telling_words
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.runtime.cache import cached

Probe = Mapping[Hashable, Any]  #: Values by feature, and then any exposure.
SAMPLED_ROWS = 5_000
MOST_LEVELS = 200
CANDIDATES, FEWEST_CANDIDATES = 400, 20  #: Rows among which the typical one is sought.
MOST_COMPARED, ALIKE = 200, 15  #: Features by which rows are compared, and rows like one.


class _Key(Enum):
    ROW = "row"


#: Among chosen values, the position of the row that gives the others. None is a made-up row.
ROW = _Key.ROW


@dataclass(frozen=True)
class Range:
    """What the training rows hold in one feature. Categories have ``levels``, commonest first."""

    typical: Any  #: The commonest level, which may be a gap, or the median in round figures.
    low: float = 0
    high: float = 0
    spread: float = 1
    levels: tuple[Any, ...] = ()


@cached
def ranges(study: Study) -> dict[Hashable, Range]:
    problem, spans = study.problem, {}
    sampled = problem.sample(study.split.train, SAMPLED_ROWS)  # the same rows in a preview
    for name, column in problem.X.items():
        known = problem.columns[name]
        if known.pattern:
            spans[name] = Range("", levels=("", *telling_words(study, name)))
            continue
        if name in problem.categories:
            counts = column.iloc[sampled].value_counts()
            levels = tuple(counts[counts > 0].index[:MOST_LEVELS].tolist()) or (np.nan,)
            mostly_gaps = len(sampled) - counts.sum() > counts.max()
            spans[name] = Range(np.nan if mostly_gaps else levels[0], levels=known.order or levels)
            continue
        values = column.to_numpy(dtype=float)
        some = values[sampled]
        if not len(some := np.sort(some[~np.isnan(some)])):
            spans[name] = Range(0.0)
            continue
        seen = np.r_[some, values[study.final.train]]
        low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
        spread, middle = float(some.std()) or 1.0, float(some[len(some) // 2])
        if known.kind != "date":
            size = min(spread, abs(middle) or spread)
            middle = min(max(round(middle, 1 - int(np.floor(np.log10(size)))), low), high)
        spans[name] = Range(middle, low, high, spread)
    return spans


def complete(study: Study, chosen: Probe) -> dict[Hashable, Any]:
    """Return the chosen values, with those of the probed row for every other feature."""
    probe = dict(_row_values(study, row := probed_row(study, chosen)))
    for name in probe.keys() & chosen.keys():
        value, column = chosen[name], study.problem.columns[name]
        kind = str if column.pattern else object if name in study.problem.categories else float
        if isinstance(value, kind):
            probe[name] = _plain(KINDS[column.kind].rounded(value, column))
    if (exposure := study.problem.rows.exposure) is not None:
        own = exposure[typical_row(study.whole) if row is None else row]
        given = chosen.get(study.exposure)
        probe[study.exposure] = given if isinstance(given, float) and given > 0 else float(own)
    return probe


def probed_row(study: Study, chosen: Probe) -> int | None:
    """Return the position of the row that the probe started from; None if it is made up."""
    row = chosen.get(ROW, -1)
    return row if row is None or 0 <= row < len(study.problem.X) else typical_row(study.whole)


def rows_in_probe(study: Study, chosen: Probe) -> np.ndarray:
    """Return the position of the row that the probe holds unchanged, or none."""
    row = probed_row(study, chosen)
    real = row is not None and complete(study, chosen) == complete(study, {ROW: row})
    return np.array([row] * real, dtype=int)


@cached
def typical_row(study: Study) -> int:
    """Return a row near the middle of the table, whichever model and features are in use.

    It is a test row, whose prediction is an honest one, if enough lie among the training rows.
    Its target is that of rows like it, so that a model is likely to get it right.
    """
    problem, split = study.problem, study.split
    train, test = (problem.sample(rows, CANDIDATES) for rows in (split.train, split.test))
    rows = np.r_[train, test]
    names = list(study.usual_features or study.features)[:MOST_COMPARED]
    away, inside = np.zeros(len(rows)), np.ones(len(rows), dtype=bool)
    marks = []
    for name, column in study.table.data.iloc[rows][names].items():
        if KINDS[study.table.columns[name].kind].numeric:
            values = column.to_numpy(dtype=float, na_value=np.nan)
            if len(known := (seen := values[: len(train)])[~np.isnan(seen)]):
                scaled = (values - np.median(known)) / (known.std() or 1)
                away += np.nan_to_num(abs(scaled), nan=2)
                marks.append(np.nan_to_num(scaled))
                inside &= ~((values < known.min()) | (values > known.max()))
        else:
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            counts = np.bincount(codes[: len(train)], minlength=len(rows))[codes]
            away += 1 - counts / counts.max()
            marks += [codes == code for code in np.argsort(-np.bincount(codes))[:4]]
    held_out = np.arange(len(rows)) >= len(train)
    wanted = inside & held_out if (inside & held_out).sum() >= FEWEST_CANDIDATES else ~held_out
    central = np.flatnonzero(wanted)[np.argsort(away[wanted], kind="stable")[:FEWEST_CANDIDATES]]
    if not (study.task.supervised and marks):
        return int(rows[central[0]])
    places, y = np.column_stack(marks).astype(float), problem.y[rows]
    nearest = cdist(places[central], places).argsort(axis=1, kind="stable")[:, :ALIKE]
    apart = y[nearest] - y[central, None]
    return int(
        rows[central[abs((apart != 0 if study.task.has_classes else apart).mean(axis=1)).argmin()]]
    )


@cached
def _row_values(study: Study, row: int | None) -> Probe:
    problem, values = study.problem, {}
    if row is None:
        known = ((problem.columns[name], span.typical) for name, span in ranges(study).items())
        return {c.name: _plain(KINDS[c.kind].rounded(value, c)) for c, value in known}
    for name, value in zip(study.features, problem.X.iloc[[row]].to_numpy(object)[0], strict=True):
        value = _plain(value.item() if isinstance(value, np.generic) else value)
        if value is np.nan:
            values[name] = "" if problem.columns[name].pattern else value
        else:
            values[name] = value if name in problem.categories else float(value)
    return values


def _plain(value: Any) -> Any:
    """Turn every gap into the one ``np.nan``, so that probes that have gaps can be equal."""
    return np.nan if pd.isna(value) else value


def probe_rows(study: Study, cells: Mapping[Hashable, Any], count: int = 1) -> pd.DataFrame:
    """Build rows for the model. Each feature's entry is one value, or one for each row."""
    columns = {
        name: _levels(cells[name], count)
        if name in study.problem.categories
        else np.broadcast_to(np.asarray(cells[name], dtype=float), count)
        for name in study.features
    }
    return pd.DataFrame(columns)


def _levels(cells: Any, count: int) -> pd.Series:
    """Build a column of levels. Rarer ones become an empty text, which no model has seen."""
    values = np.broadcast_to(np.asarray(cells, dtype=object), count)
    return pd.Series(np.where(values == OTHER, "", values), dtype=object)


def outside(study: Study, probe: Probe) -> list[Hashable]:
    """Return the features in which the probe lies beyond every training row."""
    return [
        name
        for name, span in ranges(study).items()
        if not span.levels and (probe[name] < span.low or probe[name] > span.high)
    ]


def closeness(
    study: Study, probe: Probe, hidden: Sequence[Hashable], rows: np.ndarray
) -> np.ndarray:
    """Return 1 for rows in the slice through the probe, down to 0 for those far from it."""
    if not (hidden := [name for name in hidden if not study.problem.columns[name].pattern]):
        return np.ones(len(rows))
    spans, some, squared = ranges(study), study.problem.X.iloc[rows], np.zeros(len(rows))
    for name in hidden:
        if spans[name].levels:
            cells = some[name].to_numpy(dtype=object)
            squared += 2 * (pd.notna(cells) if probe[name] is np.nan else cells != probe[name])
        else:
            away = (some[name].to_numpy(dtype=float) - probe[name]) / spans[name].spread
            squared += np.nan_to_num(away) ** 2
    return np.exp(-squared / len(hidden) / 1.5)
