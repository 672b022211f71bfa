"""How many rows each row counts as."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.table import Table


def weights_in_force(table: Table, given: Any) -> Hashable | np.ndarray | None:
    """Return the column or array. Left out, it is the column that makes up for a sample's draw."""
    if given is None:
        return table.source.sample and table.source.sample.weight
    return None if given is False else given


def with_wild_values(table: Table, names: Iterable[Hashable]) -> Table:
    """Return the table with those columns' wild values kept: one weight may dwarf the rest."""
    kept: dict[Hashable, Any] = {name: [] for name in names if table.readings[name].wild}
    return table.retyped(table.types, table.missing | kept) if kept else table


def as_weights(values: pd.Series, used: np.ndarray) -> np.ndarray:
    """Return the values as floats, or raise an error that names the ``used`` rows at fault."""
    weights = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    what = "sample_weight" + ("" if values.name is None else f"={literal(values.name)}")
    own = weights[used]
    for fault, wrong in (
        ("missing or no number", np.isnan(own)),
        ("negative", own < 0),
        ("infinite", np.isinf(own)),
        ("0", np.full(len(own), not own.any())),
    ):
        if wrong.any():
            labels = values.index[np.sort(used[wrong])].tolist()
            raise ValueError(
                f"{what} is {fault} in row{'s' * (len(labels) > 1)} {listed(labels, 5)}. Give "
                "each row a weight of 0 or more, and some of them more, or leave those rows out."
            )
    return np.where(np.isfinite(weights), weights, 0).clip(0)


def row_weights(
    table: Table, weights: Hashable | np.ndarray | None, train: np.ndarray, test: np.ndarray
) -> np.ndarray | None:
    """Return the weight of every row, checked on the training rows and on the test rows."""
    if weights is None:
        return None
    if not isinstance(weights, np.ndarray):
        values = with_wild_values(table, [weights]).data[weights]
    elif len(weights) == len(table.data):
        values = pd.Series(weights, table.data.index)
    else:
        raise ValueError("With a table as test, sample_weight must be a column of both tables.")
    checked = as_weights(values, np.r_[train, test])
    for rows in (train, test):
        if len(rows) and not checked[rows].any():
            as_weights(values, rows)
    return checked
