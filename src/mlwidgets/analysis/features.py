"""The columns that a model is given."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.analysis.options import Options
from mlwidgets.analysis.target import Target
from mlwidgets.data.table import Table
from mlwidgets.models.preprocess import MOST_LEVELS
from mlwidgets.models.problem import Task

MOST_ENCODED_COLUMNS = 10_000
MOST_ENCODED_CELLS = 1_000_000_000


def default_features(table: Table) -> tuple[Hashable, ...]:
    return tuple(
        name for name, col in table.columns.items() if not col.left_out and name != table.target
    )


def model_columns(
    table: Table, task: Task, target: Target, options: Options
) -> tuple[pd.DataFrame, np.ndarray, frozenset[Hashable]]:
    """The features and the target with any what-if values, and which features are categories."""
    features = options.features or default_features(table)
    if not features:
        reasons = [f"{c.name} ({c.left_out})" for c in table.columns.values() if c.left_out]
        left_out = f" Left out: {', '.join(reasons[:8])}." if reasons else ""
        raise ValueError(f"No column can serve as a feature.{left_out} Name some with features=.")
    X, y = table.data[list(features)], target.y
    for row, cells in options.moved.items():
        for name, value in cells.items():
            if name in features:
                X[name] = X[name].astype(float)
                X.iloc[row, features.index(name)] = value
            elif name == table.target and task == "regression" and target.known[row]:
                y = y.copy() if y is target.y else y
                y[row] = value

    categories = frozenset(
        name
        for name, dtype in X.dtypes.items()
        if table.columns[name].kind in ("category", "text") or dtype.kind not in "iuf"
    )
    width = sum(
        min(table.columns[name].distinct + 1, MOST_LEVELS) if name in categories else 1
        for name in features
    )
    rows = np.count_nonzero(target.known)
    if width > MOST_ENCODED_COLUMNS or width * rows > MOST_ENCODED_CELLS:
        raise ValueError(
            f"The features encode to {width:,} columns of {rows:,} rows. The limits "
            f"are {MOST_ENCODED_COLUMNS:,} columns and {MOST_ENCODED_CELLS:,} cells: choose fewer "
            "with features=."
        )
    return X, y, categories
