"""The columns that a model is given."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from mlwidgets.core.options import Options
from mlwidgets.core.target import Target
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.kind import Use
from mlwidgets.data.table import Table
from mlwidgets.models.preprocess import grouped
from mlwidgets.tasks import Task

PATCHY, PATCHY_BY_TIME = 0.5, 0.05  #: Shares of gaps. A reading may begin after the first fold.
SEASONAL_YEARS = 1.9  #: To forecast by the month, a model must have met each month before.
MOST_ENCODED_COLUMNS = 10_000
MOST_ENCODED_CELLS = 1_000_000_000


def default_features(table: Table) -> tuple[Hashable, ...]:
    return tuple(
        name for name, col in table.columns.items() if not col.left_out and name != table.target
    )


def model_columns(
    table: Table, task: Task, target: Target, options: Options, by_time: bool
) -> tuple[pd.DataFrame, np.ndarray, dict[Hashable, Column]]:
    """Return the features and the target with any what-if values, and what each feature is."""
    features = options.features or default_features(table)
    if not features:
        reasons = [f"{c.name} ({c.left_out})" for c in table.columns.values() if c.left_out]
        left_out = f" Left out: {', '.join(reasons[:8])}." if reasons else ""
        remedy = "Name some with features=."
        if not reasons and not isinstance(table.data.index, pd.RangeIndex):
            remedy = "To use the index as one, pass df.reset_index()."
        raise ValueError(f"No column can serve as a feature.{left_out} {remedy}")
    X, y = table.data[list(features)].copy(deep=False), target.y
    for row, cells in options.moved.items():
        for name, value in cells.items():
            if name in features:
                X[name] = X[name].astype(float)
                X.iloc[row, features.index(name)] = value
            elif name == table.target and task.has_amounts and target.known[row]:
                y = y.copy() if y is target.y else y
                y[row] = value

    columns = {name: _as_modelled(table.columns[name], X[name], task, by_time) for name in features}
    groups = grouped(list(columns.values()), Use(task, len(X), len(target.classes), linear=True))
    width = sum(part.width for parts in groups.values() for part in parts)
    rows = np.count_nonzero(target.known)
    if width > MOST_ENCODED_COLUMNS or width * rows > MOST_ENCODED_CELLS:
        raise ValueError(
            f"The features encode to {width:,} columns of {rows:,} rows. The limits "
            f"are {MOST_ENCODED_COLUMNS:,} columns and {MOST_ENCODED_CELLS:,} cells: choose fewer "
            "with features=."
        )
    return X, y, columns


def _as_modelled(column: Column, values: pd.Series, task: Task, by_time: bool) -> Column:
    if column.n_missing > len(values) * (PATCHY_BY_TIME if by_time else PATCHY):
        column = replace(column, patchy=True)
    if by_time and "month" in column.cycles and values.max() - values.min() < SEASONAL_YEARS:
        return replace(column, cycles=tuple(name for name in column.cycles if name != "month"))
    # 0 and 1 are taken as "no" and "yes" would be, wherever that makes a difference.
    two = column.kind == "number" and column.distinct == 2 and not column.coded
    if two and (not task.supervised or column.n_missing) and values.dropna().isin((0, 1)).all():
        return replace(column, kind="category", levels=(0, 1))
    return column
