"""The bins in which a column's old and new values are counted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS

QUANTILES = np.r_[0.01, np.arange(1, 10) / 10, 0.99, 1]
MOST_LEVELS = 12
SMOOTHING = 0.001  #: Added to every share, so that an empty bin has a logarithm.


@dataclass(frozen=True, eq=False)
class Bins:
    """The bin of each old and each new value. Bin 0 holds the gaps."""

    old: np.ndarray
    new: np.ndarray

    @classmethod
    def of(cls, column: Column, old: pd.Series, new: pd.Series, is_time: bool) -> "Bins":
        """Bin amounts by the old quantiles, and levels one by one. Time is expected to move on."""
        both = pd.concat([old, new], ignore_index=True)
        if is_time:
            codes = np.zeros(len(both), dtype=int)
        elif (values := amounts(column, both)) is not None:
            known = values[: len(old)][old.notna().to_numpy()]
            edges = np.nextafter(known.min(keepdims=True), -np.inf) if len(known) else known
            if len(known) and column.kind != "date":
                edges = np.union1d(edges, np.quantile(known, QUANTILES, method="lower"))
            codes = np.searchsorted(edges, values)
        else:
            codes = both.value_counts().index[:MOST_LEVELS].get_indexer(pd.Index(both))
            codes = codes % (MOST_LEVELS + 1)
        codes = np.where(both.isna(), 0, codes + 1)
        return cls(codes[: len(old)], codes[len(old) :])

    @property
    def counts(self) -> np.ndarray:
        """A line of old counts and one of new, for each bin that holds a row."""
        size = max(self.old.max(), self.new.max()) + 1
        counts = np.array([np.bincount(codes, minlength=size) for codes in (self.old, self.new)])
        return counts[:, counts.any(axis=0)]

    @property
    def shift(self) -> float:
        """The population stability index."""
        counts = self.counts
        old, new = counts / counts.sum(axis=1, keepdims=True) + SMOOTHING
        return float(np.sum((new - old) * np.log(new / old)))


def amounts(column: Column, values: pd.Series) -> np.ndarray | None:
    """Return numbers as they are, and free text as its count of words; None for levels."""
    if column.pattern:
        values = values.astype(object).str.count(column.pattern)
    elif not KINDS[column.kind].numeric:
        return None
    return values.to_numpy(dtype=float, na_value=np.nan)
