"""Everything that is found in one table. No seed, parameter or model changes it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from mlwidgets.core.features import default_features
from mlwidgets.core.findings.copies import CopyRule, find_copies
from mlwidgets.core.findings.groups import GroupColumn, group_candidates, group_column
from mlwidgets.core.findings.interpolation import interpolated_rows
from mlwidgets.core.findings.leaks import Leaks, find_leaks
from mlwidgets.core.findings.time import (
    clocks,
    find_time,
    is_calendar,
    is_stamp,
    serial_correlation,
)
from mlwidgets.core.splitting.keys import Time
from mlwidgets.data.table import Table
from mlwidgets.runtime.cache import Cache

QUICK_CANDIDATES = 3  #: Tried before the first picture. More are tried for the notes.
MOST_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class Findings:
    """Each is worked out when it is first asked for."""

    table: Table
    cache: Cache = field(default_factory=Cache, init=False)
    key: object = field(default_factory=object, init=False)

    @property
    def rows(self) -> np.ndarray:
        """The positions of the rows that have a target."""
        table, rows = self.table, np.arange(len(self.table.data), dtype=np.int32)
        n_missing = table.columns[table.target].n_missing
        return rows[table.data[table.target].notna().to_numpy()] if n_missing else rows

    @cached_property
    def leaks(self) -> Leaks:
        return find_leaks(self.table, default_features(self.table), self.rows, self.clocks)

    @cached_property
    def clocks(self) -> list[Time]:
        return clocks(self.table)

    @cached_property
    def time(self) -> Time | None:
        clocks = [time for time in self.clocks if is_calendar(self.table, time) or not self.groups]
        return find_time(self.table, self._features, self.rows, clocks)

    @cached_property
    def serial_correlation(self) -> float | None:
        """How alike successive rows are, if no time is found and yet they may be in its order."""
        if self.time or self.groups:
            return None
        return serial_correlation(self.table, self._features, self.rows, self.clocks)

    @cached_property
    def group_candidates(self) -> list[Hashable]:
        return group_candidates(self.table, self.clocks)[:MOST_CANDIDATES]

    @cached_property
    def groups(self) -> GroupColumn | None:
        """The first that is certain. One that shows in the values goes before a mere id."""
        certain = (each for each in self._groupings(QUICK_CANDIDATES) if each.certain)
        first = next(certain, None)
        return next((each for each in chain([first], certain) if each and each.shows), first)

    @cached_property
    def possible_groups(self) -> list[GroupColumn]:
        return list(self._groupings(MOST_CANDIDATES))

    @cached_property
    def copies(self) -> CopyRule | None:
        stamps = [time[0] for time in self.clocks if is_stamp(self.table, time[0])]
        return find_copies(self.table, default_features(self.table), self.rows, stamps)

    @cached_property
    def interpolated(self) -> list[int]:
        return interpolated_rows(self.table, self._features, self.rows)

    def _groupings(self, n_candidates: int) -> Iterator[GroupColumn]:
        for name in self.group_candidates[:n_candidates]:
            if grouping := group_column(self.table, self._features, self.rows, name, self.clocks):
                yield grouping

    @property
    def _features(self) -> list[Hashable]:
        return [name for name in default_features(self.table) if name not in self.leaks.certain]
