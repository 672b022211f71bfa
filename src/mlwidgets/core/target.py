"""The target column as a task sees it."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.relevance import FEW_VALUES, MOST_CLASSES
from mlwidgets.data.table import Table
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION, Task

COUNTED_ROWS, COMPARED_ROWS, COMPARED_COLUMNS = 30_000, 1_000, 30
THIN_TAIL = 0.15  #: The most rows that a count's highest value has, against its commonest.
MOST_RATINGS = 7


@dataclass(frozen=True, eq=False)
class Target:
    """``y`` and ``classes`` as in ``Problem``, and which rows have a value."""

    y: np.ndarray
    classes: np.ndarray
    known: np.ndarray
    #: The positions in ``classes``, which are sorted as scikit-learn has them, in the order shown.
    order: tuple[int, ...] = ()


def guess_task(table: Table) -> Task:
    if table.target is None:
        return CLUSTERING
    column = table.columns[table.target]
    if column.kind != "number" or column.unordered:
        return CLASSIFICATION
    if not has_few_values(table):
        return REGRESSION
    amounts = column.distinct > 3 and _look_like_amounts(table) and not _name_kinds(table)
    return REGRESSION if amounts else CLASSIFICATION


def has_few_values(table: Table) -> bool:
    """Tell whether a numeric target holds a few whole numbers that repeat."""
    column = table.columns[table.target]
    repeats = column.distinct <= 2 or len(table.data) - column.n_missing >= 3 * column.distinct
    return column.whole and column.distinct <= FEW_VALUES and repeats


def _look_like_amounts(table: Table) -> bool:
    """Tell whether the target's few values are spread like counts or ages, not like ratings."""
    y = _sampled(table, table.target, COUNTED_ROWS)
    values, sizes = np.unique(y[~np.isnan(y)], return_counts=True)
    if len(values) < 4:
        return False
    low, high, peak = values[0], values[-1], sizes.argmax()
    if low >= 4:  # Ages are close together, and codes such as 10, 20, 30 are not.
        return bool(low < 100 and high - low < 2.5 * len(values))
    if low == 0 and peak == 0 and values[1] == 1 and 4 < len(values) < high - 1:
        return True  # Mostly none, and then ever wider steps: 0, 1, 2, 3, 7, 12.
    slack = 2 * np.sqrt(sizes) + 0.02 * sizes.sum()
    # A count starts at 0 or 1, and thins out upwards further than it does downwards.
    falls = np.diff(sizes[peak:]) <= slack[peak:-1]
    if len(values) > MOST_RATINGS and sizes[[0, -1]].min() < 2 * THIN_TAIL * sizes[peak]:
        rises = np.diff(sizes[: peak + 1]) >= -slack[:peak]  # one mode, as marks out of ten have
        if rises.all() and falls.all() and high - low < len(values) + 2:
            return True
    thin = sizes[-1] < THIN_TAIL * sizes[peak] and 2 * peak < len(values)
    return bool(low in (0, 1) and high >= 3 + 3 * low and thin and falls.all())


def _name_kinds(table: Table) -> bool:
    """Tell whether a feature differs much between the target's values, but not along them."""
    names = [n for n, c in table.columns.items() if c.kind == "number" and not c.left_out]
    y = _sampled(table, table.target, COMPARED_ROWS)
    for name in names[:COMPARED_COLUMNS]:
        x = _sampled(table, name, COMPARED_ROWS)
        x, labels = x[known := np.isfinite(x + y)], np.unique(y[known], return_inverse=True)[1]
        if len(x) and np.ptp(x) and labels.any():
            sizes = np.bincount(labels)
            between = (np.bincount(labels, x) / sizes)[labels].var() / x.var()
            trend = max(np.corrcoef(x, z)[0, 1] ** 2 for z in (y[known], sizes.cumsum()[labels]))
            if between - trend > max(trend, 0.15) + 3 * len(sizes) / len(x):
                return True
    return False


def _sampled(table: Table, name: Hashable, n_rows: int) -> np.ndarray:
    values = table.arrays[name][:: len(table.data) // n_rows + 1]
    return values.to_numpy(dtype=float, na_value=np.nan)


def possible_tasks(table: Table) -> list[Task]:
    """List the tasks, the likelier first. A few whole numbers may be classes or amounts."""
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

    codes, uniques = pd.factorize(values)
    advice = "Use RidgeExplorer to predict a number." if numeric else "Choose another target."
    if numeric and not column.whole:
        raise ValueError(f"The target {name} holds fractions, which cannot be classes. {advice}")
    if len(uniques) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(uniques):,} different values, and the limit is "
            f"{MOST_CLASSES} classes. {advice}"
        )
    labels = uniques.tolist()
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
    places = {label: place for place, label in enumerate(classes.tolist())}
    shown = dict.fromkeys(places[label] for label in (*column.order, *places) if label in places)
    return Target(np.append(order, -1)[codes], classes, codes >= 0, tuple(shown))
