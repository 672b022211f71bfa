"""Bounded samples of a table, which depend on no setting."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from mlwidgets.core.splitting.keys import key_column
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import Table

MOST_COLUMNS = 40
COMMON_LEVELS = 8
FINE_VALUES = 10  #: Columns with no more values than this repeat by chance.


def some(rows: np.ndarray, most: int) -> np.ndarray:
    """Sample at most so many rows, in a fixed order that has nothing to do with the table's."""
    return rows[np.random.default_rng(0).choice(len(rows), min(most, len(rows)), replace=False)]


def whole_groups(values: pd.Series, rows: np.ndarray, most: int, fewest: int) -> np.ndarray:
    """Sample at most ``most`` rows, from as few groups as will do but at least ``fewest``."""
    if len(rows) <= most:
        return some(rows, most)
    picked = values.iloc[some(rows, most // 3)].dropna().unique()
    members = rows[values.isin(picked).to_numpy()[rows]]
    members = some(members, 20 * most)
    codes = pd.factorize(values.iloc[members])[0]
    enough = np.searchsorted(np.bincount(codes).cumsum(), most)
    return members[codes < max(enough, fewest)][:most]


def is_number(table: Table, name: Hashable) -> bool:
    return table.columns[name].kind in ("number", "date") and table.arrays[name].dtype.kind in "iuf"


def fine_numbers(table: Table, names: Sequence[Hashable]) -> list[Hashable]:
    """List the columns that hold numbers with many values, other than dates."""
    columns = (table.columns[name] for name in names if is_number(table, name))
    return [c.name for c in columns if c.kind == "number" and c.distinct > FINE_VALUES]


def numbers(table: Table, name: Hashable, rows: np.ndarray) -> np.ndarray:
    return table.arrays[name].take(rows).to_numpy(dtype=float, na_value=np.nan)


def codes(table: Table, name: Hashable, rows: np.ndarray) -> np.ndarray:
    values = table.arrays[name] if name in table.columns else key_column(table, name).array
    return values.take(rows).factorize()[0]


def matrix(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> np.ndarray:
    """Encode centred columns: numbers as z-scores, and an indicator for each common level."""
    parts = [np.zeros(len(rows))]
    for name in names[:MOST_COLUMNS]:
        if not is_number(table, name):
            parts.append(indicators(codes(table, name, rows)))
            continue
        x = numbers(table, name, rows)
        if (known := np.isfinite(x)).any():
            x = np.where(known, x - x[known].mean(), 0)
            parts.append(x / (x.std() or 1))
    return np.column_stack(parts)


def outcome(table: Table, rows: np.ndarray) -> np.ndarray:
    """Encode the target as centred columns."""
    if guess_task(table).has_classes:
        return indicators(codes(table, table.target, rows))
    return matrix(table, [table.target], rows)[:, 1:]


def unexplained(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return the residuals of ``Y`` under a linear model of ``X``."""
    return Y - X @ np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ Y)


def adjusted_r2(X: np.ndarray, Y: np.ndarray) -> float:
    """Return the share of ``Y`` that a linear model of ``X`` explains beyond chance."""
    left = np.sum(unexplained(X, Y) ** 2) / np.sum(Y**2)
    return float(1 - left * len(X) / max(len(X) - X.shape[1], 1))


def squared_distances(X: np.ndarray) -> np.ndarray:
    """Return the distances between all rows, with each row infinitely far from itself."""
    X = X.astype(np.float32)
    lengths = np.sum(X**2, axis=1)
    distances = lengths - 2 * X @ X.T + lengths[:, None]
    np.fill_diagonal(distances, np.inf)
    return distances


def is_sorted(values: np.ndarray, slips: float = 0.05) -> bool:
    """Tell whether values run upwards or downwards, but for a share of slips."""
    steps = np.diff(values)
    return bool(min(np.mean(steps < 0), np.mean(steps > 0)) <= slips)


def indicators(levels: np.ndarray) -> np.ndarray:
    """Encode the commonest levels as centred columns."""
    common = np.argsort(-np.bincount(levels + 1), kind="stable")[:COMMON_LEVELS] - 1
    matches = levels[:, None] == common
    return matches - matches.mean(axis=0)
