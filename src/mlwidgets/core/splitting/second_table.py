"""Test rows that come as a table of their own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.dated_index import DatedIndex
from mlwidgets.data.naming import listed
from mlwidgets.data.sources import Source, open_source
from mlwidgets.data.table import Table, intake


@dataclass(frozen=True, eq=False)
class SecondTable:
    given: Any  #: As the user passed it.
    source: Source

    def under(self, table: Table) -> Table:
        """Join both tables, with these rows last."""
        first, second = table.original, self.source.frame
        if table.target_is_apart:
            raise ValueError("With a table as test, the target must be a column of both tables.")
        if second.empty:
            raise ValueError("test has no rows. Pass a table with some, or test=0.")
        if not second.columns.equals(first.columns):
            if lacking := [name for name in first.columns if name not in second.columns]:
                raise ValueError(
                    f"test lacks {listed(lacking, 4)}. Test rows need every column of the table, "
                    "with the target; for rows that have none, use predict."
                )
            second = second[first.columns]
        if table.dated and not DatedIndex.of(second):
            raise ValueError("test needs dates in its index, as the table has.")
        both = pd.concat([first, second], ignore_index=self._renumbered(table))
        if table.dated and both.index.nlevels == first.index.nlevels:
            both.index = both.index.set_names(first.index.names)
        joined = intake(both, table.target, types=table.types, missing=table.missing)
        files = filter(None, [table.source.file, self.source.file])
        read = {note.text: note for file in files for note in file.notes}
        return replace(joined, notes=(*read.values(), *joined.notes))

    def mask(self, both: Table) -> np.ndarray:
        return np.arange(len(both.data)) >= len(both.data) - len(self.source.frame)

    def code(self, table: Table) -> Code:
        """Return lines that leave both tables, not yet cleaned, in ``data``."""
        names = table.original.columns
        same = self.source.frame.columns.equals(names)
        second = "test_rows" if same else f"test_rows[{literal(names.tolist())}]"
        options = ", ignore_index=True" * self._renumbered(table)
        return (
            self.source.code("TEST_TABLE", self.source.frame.columns)
            + code("test_rows = data")
            + table.source.code("TABLE", names)
            + code(f"data = pd.concat([data, {second}]{options})")
        )

    def _renumbered(self, table: Table) -> bool:
        index = table.data.index
        return index.dtype.kind == "i" and index.name is None


def second_table(value: Any) -> SecondTable:
    return SecondTable(value, open_source(value, "test"))
