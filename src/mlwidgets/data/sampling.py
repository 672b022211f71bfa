"""Draw rows from a Dask DataFrame or a folder of Parquet files. Scripts print these functions."""

from typing import Any

import numpy as np
import pandas as pd


def parquet_dataset(folder: str) -> Any:
    """Open the Parquet files under a folder, in the order of the numbers in their names."""
    import re
    from pathlib import Path

    from pyarrow import dataset

    names = (path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.p*"))
    names = (name for name in names if not re.search(r"(^|/)[._]", name))
    paths = [Path(folder, name) for name in names if name.endswith((".parquet", ".parq", ".pq"))]
    files = [path.as_posix() for path in paths if path.is_file()]
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file))
    return dataset.dataset(files, partitioning="hive", partition_base_dir=Path(folder).as_posix())


def map_partitions(table: Any, function: Any, columns: list | None = None) -> list:
    """Call a function with each partition of a table, and with a number for its first row."""
    if not isinstance(table, str):
        import dask

        parts = table if columns is None else table[[name for name in columns if name in table]]
        tasks = (dask.delayed(function)(p, n << 40) for n, p in enumerate(parts.to_delayed()))
        return list(dask.compute(*tasks))
    results, start, files = [], 0, parquet_dataset(table)
    for file in files.get_fragments():
        for batch in file.to_batches(files.schema, columns, batch_readahead=1):
            part = batch.to_pandas()
            if part.index.name is None and isinstance(part.index, pd.RangeIndex):
                part.index = pd.RangeIndex(start, start + len(part))
            results.append(function(part, start))
            start += len(part)
    return results


def row_keys(part: pd.DataFrame, start: int, groups: Any) -> np.ndarray:
    """Return a number from 0 to 1 for each row, which looks random and is shared by its group."""
    keys = np.arange(start + 1, start + 1 + len(part), dtype="uint64")
    if groups is not None:
        labels = part[groups] if groups in part else part.index.get_level_values(groups).to_series()
        if labels.dtype.kind in "iuf":  # One gap turns a partition's integers into floats.
            labels = labels.astype("float64")
        hashes = pd.util.hash_pandas_object(labels, index=False).to_numpy()
        keys = np.where(labels.isna(), keys, hashes + np.uint64(1))
    return pd.util.hash_array(keys) / 2**64


def sample_rows(
    table: Any,
    size: int,
    total: int,
    groups: Any = None,
    target: Any = None,
    boosts: dict | None = None,
    weight: str | None = None,
) -> pd.DataFrame:
    """Draw up to ``size`` of a table's ``total`` rows from all its partitions, in their order.

    Each of ``groups`` is drawn whole or not at all. A class of ``target`` is so many times likelier
    to be drawn as ``boosts`` says; the column ``weight`` then says how many rows each stands for.
    """

    def row_boosts(part: pd.DataFrame, start: int) -> pd.Series:
        values = part[target].map(boosts).astype("float64").to_numpy() if boosts else 1.0
        return pd.Series(values, row_keys(part, start, groups))

    by_group = None
    if boosts and groups is not None:
        rare = map_partitions(table, lambda *args: row_boosts(*args).dropna(), [target, groups])
        by_group = pd.concat(rare).groupby(level=0).max()

    def draw(part: pd.DataFrame, start: int) -> tuple:
        own = row_boosts(part, start).fillna(1.0)
        boost = own if by_group is None else np.fmax(own, by_group.reindex(own.index).to_numpy())
        priority = own.index.to_numpy() / boost.to_numpy()
        drawn = priority < 1.5 * size / total
        return part[drawn], priority[drawn], boost.to_numpy()[drawn]

    parts, priorities, factors = zip(*map_partitions(table, draw), strict=True)
    priority = np.concatenate(priorities)
    share = np.sort(priority)[size] if len(priority) > size else 1.5 * size / total
    rows = pd.concat([part for part in parts if len(part)] or parts)
    if weight:
        rows[weight] = 1 / np.minimum(share * np.concatenate(factors), 1)
    return rows[priority < share]
