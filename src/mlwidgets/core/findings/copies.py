"""Identical rows that are too detailed to have repeated by chance."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.data.table import Table

FINE_VALUES = 10  #: Columns with no more values than this repeat by chance.
CHANCE = 0.01  #: A row less likely than this to have a twin was copied.
NOTABLE_SHARE = 0.015
FEWEST_COPIES = 5
SAMPLED_ROWS = 4_000
HASHED_ROWS = 50_000  #: At a time.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def has_copies(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> bool:
    """Tell whether many rows agree in all of these columns."""
    fine = [name for name in names if table.columns[name].distinct > FINE_VALUES]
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
