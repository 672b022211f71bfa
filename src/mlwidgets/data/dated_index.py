"""Dates that a table keeps in its index, which serve as a column would."""

from dataclasses import dataclass

import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.parsing.spelling import date_formats

INDEX = "index"  #: Stands for an index that has no name.
_PROBED_ROWS = 20


@dataclass(frozen=True)
class DatedIndex:
    name: str
    level: int

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "DatedIndex | None":
        """Find the first level that holds dates, unless a column has its name."""
        for level, name in enumerate(frame.index.names):
            name = INDEX if name is None else name
            first = frame.index[:_PROBED_ROWS].get_level_values(level)
            dated = first.inferred_type in ("datetime64", "datetime", "date", "period")
            if first.inferred_type == "string":
                dated = bool(date_formats(pd.Series(first.dropna().unique())))
            if dated and isinstance(name, str) and name not in frame.columns:
                return cls(name, level)
        return None

    def values(self, frame: pd.DataFrame) -> pd.Series:
        return pd.Series(frame.index.get_level_values(self.level), frame.index, name=self.name)

    def code(self, optional: bool = False) -> Code:
        """Return the line that adds the column. ``optional`` is for rows that may have it."""
        line = f"data[{literal(self.name)}] = data.index.get_level_values({self.level})"
        if optional:
            return code(f"if {literal(self.name)} not in data:", f"    {line}")
        return code(line)
