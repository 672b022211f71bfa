"""The target column as a task sees it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.relevance import FEW_VALUES, MOST_CLASSES
from mlwidgets.data.table import Table
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION, Task


@dataclass(frozen=True, eq=False)
class Target:
    """``y`` and ``classes`` as in ``Problem``, and which rows have a value."""

    y: np.ndarray
    classes: np.ndarray
    known: np.ndarray


def guess_task(table: Table) -> Task:
    if table.target is None:
        return CLUSTERING
    column = table.columns[table.target]
    if column.kind != "number" or column.unordered:
        return CLASSIFICATION
    repeats = column.distinct <= 2 or len(table.data) - column.n_missing >= 3 * column.distinct
    few = column.whole and column.distinct <= FEW_VALUES and repeats
    return CLASSIFICATION if few else REGRESSION


def possible_tasks(table: Table) -> list[Task]:
    """The likelier first. Whole numbers with few values may be classes or amounts."""
    task = guess_task(table)
    if not task.supervised:
        return [task]
    column = table.columns[table.target]
    if task.has_classes:
        return [task, REGRESSION] if column.kind == "number" else [task]
    return [task, CLASSIFICATION] if column.whole and column.distinct <= MOST_CLASSES else [task]


def read_target(table: Table, task: Task) -> Target:
    rows = len(table.data)
    if not task.supervised:
        return Target(np.zeros(rows, dtype=np.int8), np.array([]), np.ones(rows, dtype=bool))
    if table.target is None:
        raise ValueError(f"{task.capitalize()} needs a target. Pass target=, a column's name.")
    name, column = literal(table.target), table.columns[table.target]
    values = table.data[table.target]
    numeric = column.kind in ("number", "date")
    if column.n_missing == rows:
        raise ValueError(f"The target {name} is empty in every row. Choose another target.")

    if task.has_amounts:
        if not numeric:
            raise ValueError(
                f"The target {name} holds categories, not numbers. Use KNNExplorer to classify it, "
                f'or pass types={{{name}: "number"}}.'
            )
        y = values.to_numpy(dtype=float, na_value=np.nan)
        if column.distinct < 2:
            raise ValueError(f"The target {name} has only one value. Choose a target that varies.")
        return Target(y, np.array([]), ~np.isnan(y))

    codes, found = pd.factorize(values)
    advice = "Use RidgeExplorer to predict a number." if numeric else "Choose another target."
    if numeric and not column.whole:
        raise ValueError(f"The target {name} holds fractions, which cannot be classes. {advice}")
    if len(found) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(found):,} different values, and the limit is "
            f"{MOST_CLASSES} classes. {advice}"
        )
    labels = found.tolist()
    if len(labels) < 2:
        raise ValueError(
            f"The target {name} has only one class, {literal(labels[0])}. "
            "Add rows of another class, or choose another target."
        )
    if len(labels) == rows - column.n_missing > 10:
        raise ValueError(f"The target {name} differs in every row, so has no classes. {advice}")
    classes, order = np.unique(
        np.array(labels, dtype=object if isinstance(labels[0], str) else None), return_inverse=True
    )
    return Target(np.append(order, -1)[codes], classes, codes >= 0)
