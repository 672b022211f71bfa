"""Features that give the target away.

Predicting well is no fault, so a feature must also look derived from the target, or the target
from it.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.identities import parts
from mlwidgets.core.splitting.keys import Time, time_values
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import Table

FEWEST_ROWS = 40
SAMPLED_ROWS, SAMPLED_CELLS, FEWEST_SAMPLED_ROWS = 1_500, 100_000, 400
EQUATION_ROWS, EQUATION_COLUMNS = 300, 100
UNEXPLAINED = 0.01  #: The most of the target's variation that a leak leaves.
UNEXPLAINED_NUMBER = 0.004
FEW_CUT_ROWS = 150  #: With fewer, a valley between natural classes need not show.
TREND = 0.95  #: The correlation with time from which all that grows rises with the target.
FAR_BEHIND = 0.95  #: A perfect feature is suspect only if the others explain less than this.
MOST_BANDS = 20
VALLEY = 1.7  #: Rows are this much sparser between natural classes than on either side.
MANY_OTHERS = 4  #: Beside this many weak features, a perfect one is suspect whatever its shape.


@dataclass(frozen=True)
class Leaks:
    certain: tuple[Hashable, ...] = ()  #: Copies, cuts and parts of the target.
    suspected: tuple[Hashable, ...] = ()  #: All but perfect, which an honest feature can be.


def find_leaks(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, clocks: Sequence[Time]
) -> Leaks:
    if len(features) < 2 or len(rows) < FEWEST_ROWS:
        return Leaks()
    rows, columns, y = sampled_columns(table, features, rows)
    classify = guess_task(table).has_classes
    if np.ptp(y) == 0:
        return Leaks()
    ranks = y if classify else rankdata(y)
    suspects = {n: x for n, x in columns.items() if _determines(x, ranks, classify)}
    bands = [] if classify else [n for n in features if table.columns[n].distinct <= MOST_BANDS]
    bands = [name for name in bands if _is_band(columns[name], y)]
    others = [name for name in features if name not in suspects]
    for clock in clocks[:2] if not classify and (suspects or bands) else ():
        if _agree(rankdata(time_values(table, clock, rows)), ranks) > TREND:
            bands, suspects = [], {n: x for n, x in suspects.items() if _agree(x, y) > 1 - 1e-5}
            others = [name for name in features if name not in (*suspects, *clock)]
    rest = 0.0
    if suspects:
        rest = sample.adjusted_r2(sample.matrix(table, others, rows), sample.outcome(table, rows))
    if classify:
        certain = {n for n, x in suspects.items() if _recodes(x, y) or _is_cut(x, y)}
        if sample.is_number(table, table.target):
            labels = sample.numbers(table, table.target, rows)
            certain |= {n for n, x in suspects.items() if _rounds_to(x, labels)}
        towering = len(suspects) == 1 and len(others) >= MANY_OTHERS and rest < 0.5
        suspected = list(suspects) * towering
    else:
        # Where nothing else tells the target, a perfect feature is the law to be learnt.
        lawful = rest < 0.05 and len(others) < MANY_OTHERS
        certain = {n for n, x in suspects.items() if _is_copy(x, y, converted=not lawful)}
        certain.update(bands)
        odd = (n for n, x in suspects.items() if rest > 0.2 or _is_near(x, y))
        rivals = (_agree(columns[name], y) ** 2 for name in others if suspects)
        suspected = list(odd) if max([rest, *rivals]) < FAR_BEHIND else []
    amounts = [n for n, x in columns.items() if x.dtype.kind == "f" and n not in certain]
    counted = sample.is_number(table, table.target) and table.columns[table.target].distinct > 2
    if len(amounts := amounts[:EQUATION_COLUMNS]) > 1 and counted:
        X = np.column_stack([columns[name][:EQUATION_ROWS] for name in amounts])
        total = sample.numbers(table, table.target, rows[:EQUATION_ROWS])
        certain |= {amounts[place] for place in parts(X, total)}
    return Leaks(
        tuple(name for name in features if name in certain),
        tuple(name for name in suspected if name not in certain),
    )


def sampled_columns(
    table: Table, features: Sequence[Hashable], rows: np.ndarray
) -> tuple[np.ndarray, dict[Hashable, np.ndarray], np.ndarray]:
    """Return a sample of the rows, and its features and target: floats, or codes of levels."""
    most = np.clip(SAMPLED_CELLS // len(features), FEWEST_SAMPLED_ROWS, SAMPLED_ROWS)
    rows = sample.some(rows, int(most))
    columns = {
        name: (sample.numbers if sample.is_number(table, name) else sample.codes)(table, name, rows)
        for name in features
    }
    read = sample.codes if guess_task(table).has_classes else sample.numbers
    return rows, columns, read(table, table.target, rows)


def _determines(x: np.ndarray, y: np.ndarray, classify: bool) -> bool:
    """Return whether, sorted by ``x``, each row's target is told by the row before it."""
    known = x >= 0 if x.dtype.kind == "i" else ~np.isnan(x)
    if 0.5 < known.mean() < 1 and np.ptp(y[known]) and _determines(x[known], y[known], classify):
        return True
    order = np.argsort(x)
    if not (np.diff(x[order]) > 0).all():  # Only ties need the slower sort.
        order = np.argsort(x, kind="stable")
    x, steps = x[order], np.diff(y[order])
    tied = (x[1:] == x[:-1]) | np.isnan(x[:-1])
    coarse = x.dtype.kind == "i" or tied.mean() > 0.8
    if coarse:
        if tied.mean() < 0.5:
            return False
        steps = steps[tied]
    if not classify:
        return bool(np.mean(steps**2) / 2 <= UNEXPLAINED_NUMBER * y.var())
    shares = np.bincount(y) / len(y)
    borders = 0 if coarse else np.count_nonzero(shares) - 1
    by_chance = (1 - shares @ shares) * len(steps)
    enough = by_chance >= 4 * max(borders, 3)
    return bool(enough and np.count_nonzero(steps) - borders <= 2 * UNEXPLAINED * by_chance)


def _recodes(x: np.ndarray, y: np.ndarray) -> bool:
    """Return whether ``x`` is a category, missing or fixed for a class, or steady within each."""
    if x.dtype.kind == "i":  # the codes of a category
        return True
    by_class = pd.Series(x).groupby(y)
    fixed = (by_class.count() == 0) | ((by_class.count() >= 10) & (by_class.nunique() == 1))
    return bool(fixed.any() or by_class.var().mean() < 0.001 * np.nanvar(x))


def _rounds_to(x: np.ndarray, labels: np.ndarray) -> bool:
    return bool(np.mean(np.rint(x) == labels) >= 1 - UNEXPLAINED)


def _is_cut(x: np.ndarray, y: np.ndarray) -> bool:
    """Return whether classes meet cleanly amid crowded values, as when ``x`` was cut to make them.

    Natural classes overlap where they meet, or meet where rows are sparse.
    """
    order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    x, borders = x[order], np.flatnonzero(np.diff(y[order]))
    if len(x) < FEWEST_ROWS or not 0 < len(borders) < len(np.unique(y)) + len(x) // 300:
        return False
    steps, reach = np.diff(x), max(8, len(x) // 60)
    if not steps.any():
        return False
    finest = steps[steps > 0].min()
    if len(x) < FEW_CUT_ROWS and not _is_unimodal(x, y[order], finest):
        return False
    places = (borders[:, None] + reach * np.arange(-3, 4, 2)).astype(int).clip(0, len(x) - 1)
    widths, counts = np.diff(x[places]), np.maximum(np.diff(places), 1)
    usual = (widths[:, 1] - steps[borders] + finest) / counts[:, 1]
    touching = np.mean((steps[borders] - finest) / usual) <= 2 + 6 / np.sqrt(len(borders))
    before, around, after = ((widths + finest * np.array([1, 0, 1])) / counts).T
    return bool(touching and np.mean(around / np.maximum(before, after)) <= VALLEY)


def _is_unimodal(x: np.ndarray, y: np.ndarray, finest: float) -> bool:
    """Return whether one normal, flat or log-normal mode is likelier than one for each class."""

    def surprise(values: np.ndarray, step: float = finest) -> float:
        return float((1 + np.log(2 * np.pi * (values.var() + step**2 / 12))) / 2)

    labels, sizes = np.unique(y, return_counts=True)
    shares = sizes / len(y)
    apart = shares @ ([surprise(x[y == label]) for label in labels] - np.log(shares))
    heaps = [surprise(x), np.log(np.ptp(x) + finest) + 2 / len(x)]
    if x.min() > 0:
        heaps.append(surprise(np.log(x), finest / x.mean()) + np.log(x).mean())
    return bool(min(heaps) < apart - 0.02)


def _is_band(x: np.ndarray, y: np.ndarray) -> bool:
    """Return whether ``x`` names ranges of a numeric target."""
    bands = pd.factorize(x)[0]
    if np.bincount(bands + 1).max() > 0.95 * len(y):
        return False
    changes = np.count_nonzero(np.diff(bands[np.argsort(y)]))
    return bool(changes <= bands.max() + len(y) // 300 and _is_cut(y, bands))


def _agree(x: np.ndarray, y: np.ndarray) -> float:
    """Return the size of their correlation."""
    known = np.isfinite(x)
    varied = known.any() and np.ptp(x[known]) and np.ptp(y[known])
    return float(abs(np.corrcoef(x[known], y[known])[0, 1])) if varied else 0


def _is_near(x: np.ndarray, y: np.ndarray) -> bool:
    return bool(np.nanmean((x - y) ** 2) <= UNEXPLAINED_NUMBER * y.var())


def _is_copy(x: np.ndarray, y: np.ndarray, converted: bool) -> bool:
    """Return whether it is ``y``, perhaps rounded or, if ``converted``, on another scale."""
    known = np.isfinite(x)
    x, y = x[known], y[known]
    if x.dtype.kind == "i" or len(x) < FEWEST_ROWS / 2:
        return False
    return sample.is_sorted(x[np.argsort(y)], UNEXPLAINED) and (converted or _is_near(x, y))
