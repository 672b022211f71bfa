"""Everything that is found in one table. No seed, parameter or model changes it."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlwidgets.core.features import default_features
from mlwidgets.core.findings.copies import has_copies
from mlwidgets.core.findings.groups import GroupColumn, candidates, groupings, may_be_certain
from mlwidgets.core.findings.leaks import Leaks, find_leaks
from mlwidgets.core.findings.time import clocks, find_time
from mlwidgets.core.splitting.keys import Time
from mlwidgets.data.table import Table

QUICK_CANDIDATES = 3  #: Tried before the first picture. More are tried for the notes.
MOST_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class Findings:
    """Each is worked out when it is first asked for."""

    table: Table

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
        return find_time(self.table, self._features, self.rows, self.clocks)

    @cached_property
    def group_columns(self) -> list[Hashable]:
        return candidates(self.table, self.clocks)[:MOST_CANDIDATES]

    @cached_property
    def groups(self) -> GroupColumn | None:
        names = [n for n in self.group_columns[:QUICK_CANDIDATES] if may_be_certain(self.table, n)]
        columns = groupings(self.table, self._features, self.rows, names, self.clocks)
        return next((grouping for grouping in columns if grouping.certain), None)

    @cached_property
    def possible_groups(self) -> GroupColumn | None:
        names = self.group_columns
        return next(groupings(self.table, self._features, self.rows, names, self.clocks), None)

    @cached_property
    def copies(self) -> bool:
        names = [*default_features(self.table), self.table.target]
        return has_copies(self.table, names, self.rows)

    @property
    def _features(self) -> list[Hashable]:
        return [name for name in default_features(self.table) if name not in self.leaks.certain]
