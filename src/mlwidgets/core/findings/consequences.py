"""Features whose values are shaped like a consequence of the target.

An honest feature can have any of these shapes, so they are grounds for a question and no more.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import combinations, islice, product

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.date_parts import part_by_values
from mlwidgets.core.findings.leaks import (
    FEW_CUT_ROWS,
    FEWEST_ROWS,
    MANY_OTHERS,
    Leaks,
    sampled_columns,
)
from mlwidgets.core.findings.time import counts_time
from mlwidgets.core.target import guess_task
from mlwidgets.data.effects import quantile_bins
from mlwidgets.data.naming import spaced
from mlwidgets.data.relevance import FEW_VALUES
from mlwidgets.data.table import Table

Columns = dict[Hashable, np.ndarray]

MOST_DOUBTS, MOST_TWINS, MOST_LEVELS = 3, 4, 50
COMMON_OUTCOME = 0.15  #: The least share of the rows that an outcome needs to be looked at.
AMOUNT_EXCEPTIONS, LEVEL_EXCEPTIONS = 0.1, 0.02  #: Against the share among other outcomes.
NEXT_TO_NOTHING = 0.02  #: Of a large amount among the other outcomes.
AGREEMENT = 0.75  #: Cohen's kappa between neighbouring rows: about one exception in fifteen.
CUT_AGREEMENT = 0.82
CUT_MARGIN = 0.15  #: Between normal groups, that kappa is about the share of variance explained.
TWINS = 0.9  #: The share of each other's ranks that columns explain, to stand in for each other.
RELATED = 0.4  #: The same share, for measurements of one thing.
TOWERING, FAR_BEHIND = 0.95, 0.6  #: What a column explains alone, and all the others together.
FORMULA_ERROR = 0.05  #: Of what either of its two columns leaves alone.
LEADING_COLUMNS, PAIRED_COLUMNS, PAIRED_ROWS, QUANTILES = 5, 100, 400, 12


def find_consequences(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, leaks: Leaks, known: Collection
) -> list[list[Hashable]]:
    """Return sets of features that may be recorded after the outcome, the most telling first.

    The ``leaks`` are one set. Each has the features that could stand in for its first.
    Those that are ``known`` are in none.
    """
    if len(features) < 2 or len(rows) < FEWEST_ROWS:
        return []
    rows, columns, y = sampled_columns(table, features, rows)
    amounts = {name: x for name, x in columns.items() if table.columns[name].kind == "number"}
    coarse = {n: x for n, x in columns.items() if table.columns[n].distinct <= MOST_LEVELS}
    if not np.ptp(y):
        return []
    if guess_task(table).has_classes:
        names = set(_of_classes(columns, amounts, coarse, y))
    else:
        names = {*_of_amount(columns, amounts, coarse, y), *_towering(table, columns, y, rows)}
    names.difference_update(known)
    sets = [[*leaks.certain, *leaks.suspected]]
    ranked = sorted((n for n in features if n in names), key=lambda n: -_strength(columns[n], y))
    for name in ranked:
        if len(sets) <= MOST_DOUBTS and not any(name in each for each in sets):
            x, others = columns[name], {n: z for n, z in amounts.items() if n != name}
            twins = [n for n, z in (coarse | amounts).items() if _are_twins(x, z)]
            parts = _derived_parts(others, x) if name in amounts else ()
            sets.append(list(dict.fromkeys([name, *twins, *parts]))[:MOST_TWINS])
    return [kept for each in sets if (kept := [name for name in each if name not in known])]


def added_share(
    table: Table, names: Sequence[Hashable], features: Sequence[Hashable], rows: np.ndarray
) -> float:
    """Return what these features, in bands, add to the adjusted R² of a line through the others."""
    rows, columns, _ = sampled_columns(table, names, rows)
    X = sample.matrix(table, [name for name in features if name not in names], rows)
    bands = [sample.indicators(_bands(x, sample.COMMON_LEVELS)) for x in columns.values()]
    Y = sample.outcome(table, rows)
    return sample.adjusted_r2(np.hstack([X, *bands]), Y) - sample.adjusted_r2(X, Y)


def _towering(table: Table, columns: Columns, y: np.ndarray, rows: np.ndarray) -> list[Hashable]:
    """List the columns that all but rank the target, if several others come nowhere near that."""
    names = [n for n, x in columns.items() if x.dtype.kind == "f" and _are_twins(x, y, TOWERING)]
    names = [name for name in names if part_by_values(table, name) != "year"]
    others = [name for name in columns if name not in names]
    if not names or len(others) < MANY_OTHERS:
        return []
    rest = sample.adjusted_r2(sample.matrix(table, others, rows), sample.outcome(table, rows))
    return names if rest < FAR_BEHIND else []


def _of_classes(
    columns: Columns, amounts: Columns, coarse: Columns, y: np.ndarray
) -> Iterator[Hashable]:
    outcomes = [y == label for label in np.unique(y)]
    for name, x in columns.items():
        timed = name in amounts and len(outcomes) <= 3
        named = counts_time(name) or spaced(name).partition(" ")[0].endswith("time")
        if (
            (name in coarse and name not in amounts and _agreement(y, x) > AGREEMENT)
            or (name in amounts and _is_rough_cut(y, x))
            or any(_is_ruled_out(x, each) for each in outcomes)
            or (
                timed
                and any(_is_follow_up(x, each, named) for each in outcomes)
                and (named or _stands_alone(name, amounts))
            )
        ):
            yield name
    if len(outcomes) <= 3:
        yield from _compared(amounts, y)


def _of_amount(
    columns: Columns, amounts: Columns, coarse: Columns, y: np.ndarray
) -> Iterator[Hashable]:
    for name, x in coarse.items():
        bands = pd.factorize(x, use_na_sentinel=False)[0]
        if _agreement(bands, y) > AGREEMENT if bands.max() > 1 else _is_rough_cut(bands, y):
            yield name
    yield from (name for name, x in columns.items() if _is_ruled_out(x, y == 0))
    yield from (name for name, x in amounts.items() if _is_part_or_whole(x, y))
    yield from _derived_parts(amounts, y)


def _agreement(labels: np.ndarray, order: np.ndarray) -> float:
    """Return Cohen's kappa between the labels of successive rows, once sorted by ``order``."""
    shares = np.bincount(labels + 1) / len(labels)
    changes = np.mean(np.diff(labels[np.argsort(order, kind="stable")]) != 0)
    return float(1 - changes / (1 - shares @ shares)) if shares.max() < 0.97 else 0


def _is_rough_cut(labels: np.ndarray, x: np.ndarray) -> bool:
    """Tell whether the labels part ``x`` more cleanly than their distance apart explains."""
    labels, x = labels[np.isfinite(x)], x[np.isfinite(x)]
    if len(x) < FEW_CUT_ROWS or (agreement := _agreement(labels, x)) < CUT_AGREEMENT:
        return False
    return all(agreement > _explained(labels, z) + CUT_MARGIN for z in (x, np.sqrt(x - x.min())))


def _is_ruled_out(x: np.ndarray, outcome: np.ndarray) -> bool:
    """Tell whether one outcome all but fixes ``x``, as a refused card fixes the spending at 0."""
    if not COMMON_OUTCOME <= outcome.mean() < 1:
        return False
    codes = pd.factorize(x, use_na_sentinel=False)[0]
    differs, allowed = codes != np.bincount(codes[outcome]).argmax(), LEVEL_EXCEPTIONS
    if x.dtype.kind == "f" and codes.max() >= FEW_VALUES:
        allowed = AMOUNT_EXCEPTIONS
        if np.isfinite(x[outcome]).mean() > 0.5:  # A ratio of next to nothing is not quite fixed.
            distances = np.nan_to_num(abs(x - np.nanmedian(x[outcome])))
            differs &= distances > NEXT_TO_NOTHING * np.quantile(distances[~outcome], 0.75)
    exceptions, elsewhere = differs[outcome].mean(), differs[~outcome].mean()
    beyond_chance = min(elsewhere * outcome.sum(), differs.sum()) >= 15
    return bool(beyond_chance and elsewhere >= 0.25 and exceptions <= allowed * elsewhere)


def _is_follow_up(x: np.ndarray, event: np.ndarray, named: bool) -> bool:
    """Tell whether ``x`` is shaped like the time to an event, or else to the end of a study.

    Events come from the very start, and few other rows end early. Neither passes the study's end.
    Under the name of a time, it is enough that events come sooner, and from the start.
    """
    ended, censored = x[event & np.isfinite(x)], x[~event & np.isfinite(x)]
    if (
        len(censored) < max(15, COMMON_OUTCOME * len(x) * (not named))
        or len(np.unique(ended)) < FEW_VALUES
    ):
        return False
    first, early, middle, late = np.quantile(ended, [0.03, 0.1, 0.5, 0.97])
    others_early, others_middle, others_late = np.quantile(censored, [0.1, 0.5, 0.97])
    from_start = 0 <= first < 0.2 * others_middle and np.mean(ended == 0) < 0.1
    if named and from_start and middle < 0.85 * others_middle:
        return True
    sooner = early < 0.5 * others_early and middle < 0.85 * others_middle
    catches_up = early * others_late < 0.7 * late * others_early  # as a smaller amount would not
    goes_on = late > min(0.4 * others_late, 2.7 * middle)
    limited = late < 1.2 * others_late and others_late < 3.5 * others_middle
    return bool(from_start and sooner and catches_up and goes_on and limited)


def _stands_alone(name: Hashable, amounts: Columns) -> bool:
    """Tell whether at most one other amount goes with this one, unlike a family of measurements."""
    others = islice((x for other, x in amounts.items() if other != name), PAIRED_COLUMNS)
    return sum(_strength(x, amounts[name]) > RELATED for x in others) <= 1


def _is_part_or_whole(x: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether ``x`` often comes up to ``y`` but never crosses it, or mostly equals it."""
    usable = np.isfinite(x) & (y != 0)
    if usable.sum() < FEWEST_ROWS / 2:
        return False
    excess = (x[usable] - y[usable]) / y.std()
    bounded = min(np.mean(x < y), np.mean(x > y)) <= 0.01 * usable.mean()
    equal = np.mean(excess == 0) - np.mean(x[usable] == np.roll(y[usable], 1))
    touches = np.mean(abs(excess) < 0.05) > 0.15
    touches |= np.mean(np.isclose(x[usable], y[usable], rtol=0.05)) > 0.03 and _strength(x, y) > 0.3
    return bool(equal > 0.6 or (bounded and touches))


def _compared(amounts: Columns, y: np.ndarray) -> Iterator[Hashable]:
    """Yield both of two columns if the class all but says which is the larger, as a win does."""
    names = sorted(amounts, key=lambda name: -_strength(amounts[name], y))[:LEADING_COLUMNS]
    for first, second in combinations(names, 2):
        a, b = amounts[first], amounts[second]
        alone = max(_agreement(y, a), _agreement(y, b))
        if _agreement(y, np.sign(a - b)) > max(TWINS, alone + CUT_MARGIN):
            yield from (first, second)


def _derived_parts(amounts: Columns, y: np.ndarray) -> Iterator[Hashable]:
    """Yield the finer of two columns whose sum, difference, product or ratio is about ``y``.

    Either side may be in logarithms. Only rows that have both count, less their worst fifth.
    """
    names = sorted(amounts, key=lambda name: -_strength(amounts[name], y))[:PAIRED_COLUMNS]
    plain = np.column_stack([y, *(amounts[name] for name in names)])[:PAIRED_ROWS]
    scales = plain, np.log(np.where(plain > 0, plain, np.nan))
    for target, X in product((v[:, :1] for v in scales), (v[:, 1:] for v in scales)):
        alone = np.minimum(_spread(target - X), _spread(target + X)).clip(max=_spread(target))
        for first in range(min(LEADING_COLUMNS, len(names))):
            rests = target - X[:, [first]], target + X[:, [first]]
            together = np.min([_spread(rest + sign * X) for rest in rests for sign in (-1, 1)], 0)
            close = together < FORMULA_ERROR * np.minimum(alone[first], alone)
            for second in np.flatnonzero(close & (np.arange(len(names)) != first)):
                pair = names[first], names[second]
                yield max(pair, key=lambda name: len(np.unique(amounts[name])))


def _spread(X: np.ndarray) -> np.ndarray:
    """Return each column's range from its 10th to its 90th percentile; NaN if it has few values."""
    counts, ordered = np.isfinite(X).sum(axis=0), np.sort(X, axis=0)
    low, high = (ordered[counts * tenth // 10, np.arange(X.shape[1])] for tenth in (1, 9))
    return np.where(counts >= FEWEST_ROWS / 2, high - low, np.nan)


def _are_twins(x: np.ndarray, other: np.ndarray, least: float = TWINS) -> bool:
    return max(_strength(x, other), _strength(other, x)) > least


def _strength(x: np.ndarray, y: np.ndarray) -> float:
    """Return the share of the ranks of ``y`` that the levels or quantiles of ``x`` explain."""
    levels = _bands(x, QUANTILES, min(MOST_LEVELS, len(x) // 4))
    return _explained(levels, rankdata(np.nan_to_num(y, nan=np.inf)))


def _bands(x: np.ndarray, n_bands: int, most_levels: int = 0) -> np.ndarray:
    """Number the levels of ``x``, or its quantiles if it has more than so many."""
    levels = np.unique(x, return_inverse=True)[1]
    return levels if levels.max() < max(n_bands, most_levels) else quantile_bins(levels, n_bands)


def _explained(levels: np.ndarray, y: np.ndarray) -> float:
    """Return the share of the variance of ``y`` that lies between the levels."""
    means = np.bincount(levels, y) / np.maximum(np.bincount(levels), 1)
    return float(means[levels].var() / (y.var() or 1))
