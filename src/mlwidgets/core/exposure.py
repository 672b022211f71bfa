"""The time or size over which a count arose. Models fit the rate, and predictions multiply it."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.table import Table


def row_exposures(table: Table, name: Hashable, used: np.ndarray) -> np.ndarray | None:
    """Return every row's exposure, checked on the ``used`` rows. Others that lack one get 1."""
    if name is None:
        return None
    values = table.data[name]
    if values.dtype.kind not in "iuf" or table.columns[name].kind == "date":
        raise ValueError(f"exposure needs amounts, and {literal(name)} holds none.")
    exposure = values.to_numpy(float, na_value=np.nan)
    own = exposure[used]
    for fault, wrong in (("missing", np.isnan(own)), ("negative", own < 0), ("0", own == 0)):
        _refuse(values, used[wrong], fault)
    return np.where(exposure > 0, exposure, 1)


def split_exposure(data: pd.DataFrame, name: Hashable) -> tuple[pd.DataFrame, np.ndarray | int]:
    """Return clean rows without their exposure, and what their predictions are multiplied by."""
    if name is None:
        return data, 1
    exposure = data[name].to_numpy(float, na_value=np.nan)
    _refuse(data[name], np.flatnonzero(exposure < 0), "negative")
    return data.drop(columns=name), exposure


def _refuse(values: pd.Series, rows: np.ndarray, fault: str) -> None:
    if labels := values.index[np.sort(rows)].tolist():
        raise ValueError(
            f"exposure={literal(values.name)} is {fault} in row{'s' * (len(labels) > 1)} "
            f"{listed(labels, 5)}. Give each row an exposure above 0, or leave those rows out."
        )
