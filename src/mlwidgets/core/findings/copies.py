"""Rows that are too alike, and too detailed, to have repeated by chance."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import Table

CHANCE = 0.01  #: A row less likely than this to have a twin was copied.
NOTABLE_SHARE = 0.015
FEWEST_COPIES = 5
SAMPLED_ROWS = 4_000
HASHED_ROWS = 50_000  #: At a time.
NEAR_ROWS, FEWEST_NEAR_COLUMNS, MOST_NEAR_COLUMNS = 600, 3, 20
FEWEST_NEAR_ROWS, MOST_NEAR_COPIES = 20, 20  #: Rows that have near copies, and copies of each.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class CopyRule:
    """Rows are copies if they agree in these columns, to within ``radius`` in z-scores."""

    columns: tuple[Hashable, ...]
    radius: float = 0


def find_copies(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, stamps: Sequence[Hashable]
) -> CopyRule | None:
    """Return the loosest rule that finds copies. They may differ in their time ``stamps``."""
    unstamped = tuple(name for name in features if name not in stamps)
    numbers = sample.fine_numbers(table, unstamped)[:MOST_NEAR_COLUMNS]
    if len(numbers) >= FEWEST_NEAR_COLUMNS and (radius := _jitter(table, numbers, rows)):
        return CopyRule(tuple(numbers), radius)
    choices = dict.fromkeys((*names, table.target) for names in (unstamped, features) if names)
    return next((CopyRule(names) for names in choices if _has_copies(table, names, rows)), None)


def _jitter(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> float:
    """Return a radius that holds rows of like targets, with hardly a row just beyond it, or 0."""
    spread = sample.some(rows, SAMPLED_ROWS // 4)
    scales = pd.DataFrame({n: sample.numbers(table, n, spread) for n in names}).std().to_numpy()
    if len(rows) > NEAR_ROWS:  # a slice along one column keeps near copies together
        rows = rows[: 10 * HASHED_ROWS]
        x = sample.numbers(table, max(names, key=lambda n: table.columns[n].distinct), rows)
        rows = rows[np.argpartition(np.abs(x - np.nanmedian(x)), NEAR_ROWS)[:NEAR_ROWS]]
    X = pd.DataFrame({name: sample.numbers(table, name, rows) for name in names}, index=rows)
    X = X.drop_duplicates()
    distances = sample.squared_distances(((X - X.mean()) / scales).fillna(0).to_numpy())
    if len(X) <= 2 * MOST_NEAR_COPIES:
        return 0
    nearest = np.partition(distances, MOST_NEAR_COPIES, axis=1)[:, : MOST_NEAR_COPIES + 1]
    Y = sample.outcome(table, X.index.to_numpy())
    n_classes = guess_task(table).has_classes * table.columns[table.target].distinct
    fewest_originals = max(FEWEST_NEAR_ROWS, 4 * n_classes)  # Tight classes are no copies.
    for radius in 1.2 ** np.arange(2, -26, -1):
        inside = nearest < radius**2
        if inside.any(axis=1).sum() < max(FEWEST_NEAR_ROWS, 0.05 * len(X)):
            break
        if np.sum(1 / (1 + inside.sum(axis=1))) < fewest_originals:
            continue
        if inside[:, -1].mean() < 0.02 and np.sum(nearest < 3 * radius**2) < 1.1 * inside.sum():
            first, second = np.nonzero(distances < radius**2)
            if np.mean((Y[first] - Y[second]) ** 2) < 0.2 * np.mean(Y**2):
                # All the rows lie closer than this slice of them, so take no more than is needed.
                needed = 2 * np.quantile(nearest[inside].clip(0), 0.99) ** 0.5
                return float(f"{np.clip(needed, 0.01, radius):.2g}")
    return 0


def _has_copies(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> bool:
    """Tell whether many rows agree in all of these columns."""
    fine = [name for name in names if table.columns[name].distinct > sample.FINE_VALUES]
    if not fine:
        return False
    fine.sort(key=lambda name: -table.columns[name].distinct)
    picked = _sample_by_value(table, fine, rows)
    fewest = max(FEWEST_COPIES, NOTABLE_SHARE * len(picked))
    identity, levels = np.zeros(len(picked), dtype=int), []
    for name in dict.fromkeys([*fine, *names]):
        codes = sample.codes(table, name, picked) + 1
        identity, uniques = pd.factorize(identity * (len(picked) + 1) + codes)
        if len(picked) - len(uniques) < fewest:
            return False
        levels.append(codes)
    repeats = pd.Series(identity).duplicated().to_numpy()
    expected = np.log(len(uniques) * len(rows) / len(picked))
    for codes in levels[: len(fine)]:
        expected += np.log((np.bincount(codes[~repeats])[codes[repeats]] - 0.5) / len(uniques))
    return bool(np.count_nonzero(expected < np.log(CHANCE)) >= max(fewest, repeats.sum() / 2))


def _sample_by_value(table: Table, fine: Sequence[Hashable], rows: np.ndarray) -> np.ndarray:
    """Sample rows by their values, so that copies are in the sample or out of it together."""
    if len(rows) <= SAMPLED_ROWS:
        return rows
    numeric = [name for name in fine if sample.is_number(table, name)]
    if not numeric:
        return sample.whole_groups(table.data[fine[0]], rows, SAMPLED_ROWS, 1)
    chosen = []
    for block in np.array_split(rows, 1 + len(rows) // HASHED_ROWS):
        hashes = np.zeros(len(block), dtype=np.uint64)
        for name in numeric[: 1 if table.columns[numeric[0]].distinct > 1000 else 3]:
            hashes ^= sample.numbers(table, name, block).view(np.uint64)
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MIXER
        chosen.append(block[hashes < np.uint64(2**64 * SAMPLED_ROWS // len(rows))])
    return np.concatenate(chosen)[: 2 * SAMPLED_ROWS]
