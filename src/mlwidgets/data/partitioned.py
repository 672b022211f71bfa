"""Tables that need not fit in memory: a Dask DataFrame, or a folder of Parquet files."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.sampling import map_partitions, parquet_dataset, row_keys, sample_rows


def is_dask(value: Any) -> bool:
    return hasattr(type(value), "__dask_graph__") and type(value).__module__.startswith("dask")


def as_partitioned(data: Any) -> Any:
    """Return a Dask DataFrame safe from later edits, or a folder's full path; else None."""
    if is_dask(data) and hasattr(data, "columns") and data.ndim == 2:
        return data.copy()
    if not isinstance(data, str | os.PathLike) or not os.path.isdir(os.path.expanduser(data)):
        return None
    return os.path.abspath(os.path.expanduser(data))


def head_and_length(table: Any) -> tuple[pd.DataFrame, int]:
    """Return a partitioned table's columns as an empty frame, and its number of rows."""
    if not isinstance(table, str):
        from dask.dataframe.utils import make_meta

        return make_meta(table), len(table)
    try:
        files = parquet_dataset(table)
        if files.files:
            return files.schema.empty_table().to_pandas(), files.count_rows()
    except (pa.ArrowException, OSError) as error:
        raise unreadable(table, error) from None
    raise ValueError(
        f"{literal(table)} is a folder with no Parquet files. Pass the path of a file in it."
    )


def unreadable(folder: str, error: Exception) -> ValueError:
    return ValueError(
        f"Cannot read the folder {literal(folder)}: {str(error).splitlines()[0].rstrip('.')}. "
        "Its Parquet files must be whole, and agree on the type of each column."
    )


def value_counts(table: Any, name: Hashable) -> pd.Series:
    """Count a column's values over all partitions."""
    counts = map_partitions(table, lambda part, _: part[name].value_counts(), [name])
    return pd.concat(each[each > 0] for each in counts).groupby(level=0, observed=True).sum()


@dataclass(frozen=True, eq=False)
class Sample:
    """Which rows of a partitioned table are used. The draw has a fixed seed."""

    table: Any  #: A Dask DataFrame or a folder. It stays behind when this is pickled.
    size: int
    total: int
    given: Mapping[str, Any]  #: What the user said of ``rows`` and ``groups``.
    groups: Hashable | None = None  #: The column whose groups are drawn whole.
    target: Hashable | None = None
    boosts: Mapping[Any, float] = field(default_factory=dict)  #: By the target's value as given.
    rare_counts: Mapping[Any, int] = field(default_factory=dict)  #: In the whole table, by class.
    weight: str | None = None  #: The added column that makes up for ``boosts``.

    @property
    def is_whole(self) -> bool:
        return self.total <= self.size

    @property
    def _keywords(self) -> dict[str, Any]:
        rare = {"target": self.target, "boosts": self.boosts, "weight": self.weight}
        groups = {} if self.groups is None else {"groups": self.groups}
        return {"size": self.size, "total": self.total, **groups, **(rare if self.boosts else {})}

    def draw(self) -> pd.DataFrame:
        if not isinstance(self.table, str):
            return (
                self.table.compute() if self.is_whole else sample_rows(self.table, **self._keywords)
            )
        try:
            if self.is_whole:
                return parquet_dataset(self.table).to_table().to_pandas()
            return sample_rows(self.table, **self._keywords)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(self.table, error) from None

    def code(self, name: str) -> Code:
        """Return lines that leave the same rows in ``data``, from the variable ``name``."""
        if not isinstance(self.table, str) and self.is_whole:
            return code(f"data = {name}.compute()")
        name = literal(self.table) if isinstance(self.table, str) else name
        if self.is_whole:
            lines = [f"data = parquet_dataset({name}).to_table().to_pandas()"]
            helpers: tuple[Any, ...] = (parquet_dataset,)
        else:
            keywords = (f"    {key}={literal(value)}," for key, value in self._keywords.items())
            lines = ["data = sample_rows(", f"    {name},", *keywords, ")"]
            helpers = (map_partitions, row_keys, sample_rows)
        return Code(tuple(lines), frozenset({"typing.Any"}), helpers)

    def argument(self, groups: Any) -> Any:
        """Return the ``sample=`` that draws these rows again beside this ``groups=``."""
        given, name = dict(self.given), group_option(groups)
        if self.is_whole or name == given.get("groups") or (name and name == self.groups):
            given.pop("groups", None)
        else:
            given["groups"] = False if self.groups is None else self.groups
        return given if "groups" in given else given.get("rows")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"table": None}


def group_option(groups: Any) -> Any:
    """Return ``groups=`` as far as a draw can follow it: a name, False for none, or None."""
    return groups if isinstance(groups, str | int) else None
