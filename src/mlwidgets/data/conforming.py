"""Read new rows as the table was read."""

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from mlwidgets.data.columns import Column
from mlwidgets.data.files.reader import load
from mlwidgets.data.headers import usable_names
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing import cleaning
from mlwidgets.data.parsing.levels import level_of_gaps
from mlwidgets.data.parsing.steps import Reading, Step, run
from mlwidgets.data.sources import Source, open_source

_NULLABLE = {"int64": Step("astype", "float64"), "bool": Step(cleaning.to_flag)}


def open_rows(rows: Any) -> Source:
    """Take whatever can be a table, or a single row."""
    if isinstance(rows, str | os.PathLike) and os.path.isfile(os.path.expanduser(rows)):
        rows = load(rows, keeps_text=True)
    elif isinstance(rows, Mapping):
        several = any(map(is_list_like, rows.values()))
        rows = pd.DataFrame(dict(rows) if several else [dict(rows)])
    elif isinstance(rows, pd.Series):
        rows = rows.astype(object).to_frame().T
    elif isinstance(rows, np.ndarray) and rows.ndim == 1 and not rows.dtype.names:
        rows = rows.reshape(1, -1)
    elif isinstance(rows, list | tuple) and rows and not any(map(is_list_like, rows)):
        rows = [rows]
    return open_source(rows, "rows")


def pick(rows: Any, features: list[Hashable], layouts: Sequence[list[Hashable]]) -> list[pd.Series]:
    """Return each feature's column of ``rows``. Bare rows may also have one of ``layouts``."""
    source = open_rows(rows)
    frame = source.frame
    names = usable_names(frame.columns)
    positions = {str(name): position for position, name in enumerate(names)}
    absent = [name for name in features if str(name) not in positions]
    numbered = not isinstance(features[0], str)
    if names == list(range(len(names))) and (source.form != "pandas" or (absent and not numbered)):
        # An array as wide as the array that made the table is laid out like it.
        layouts = [*layouts, features] if numbered else [features, *layouts]
        layout = next((layout for layout in layouts if len(layout) == len(names)), None)
        if layout is not None:
            positions = {str(name): position for position, name in enumerate(layout)}
            absent = [name for name in features if str(name) not in positions]
        elif source.form != "pandas":
            raise ValueError(
                f"The new rows have {counted(len(names), 'column')}, but the model needs "
                f"{len(features)}: {listed(features)}. Give these in order, or with their names."
            )
    if absent:
        subject = source.file.path.name if source.file else "The new table"
        raise ValueError(
            f"{subject} lacks the column{'s' * (len(absent) > 1)} {listed(absent)}, which the "
            "model needs. A value that is unknown can be left empty."
        )
    return [frame.iloc[:, positions[str(name)]] for name in features]


def for_new_rows(file_steps: Sequence[Step], reading: Reading, column: Column) -> tuple[Step, ...]:
    """Adapt a column's steps to rows that may have gaps or numbers where the table had none."""
    adapted = []
    if digits := [level for level in column.levels if isinstance(level, str) and level.isdecimal()]:
        adapted.append(Step(cleaning.to_codes, min(map(len, digits))))
    if level := level_of_gaps(column):
        adapted.append(Step(cleaning.with_level, level))
    for step in dict.fromkeys([*file_steps, *reading.new_row_steps, *reading.steps]):
        if (
            step.action is cleaning.to_number and step.keywords
        ):  # Only objects keep their decimal point.
            adapted.append(Step("astype", "object"))
        adapted.append(_NULLABLE.get(step.args[0], step) if step.action == "astype" else step)
    return tuple(adapted)


def conform_column(values: pd.Series, reading: Reading, column: Column) -> pd.Series:
    """Clean new values like those of the table, whatever dtype they come in."""
    dtype = reading.values.dtype
    if isinstance(values.dtype, pd.CategoricalDtype | pd.SparseDtype):
        values = values.astype(object).infer_objects()
    values = run(reading.new_row_steps, values)
    if reading.step(cleaning.to_text) and infer_dtype(values) == "bytes":
        values = cleaning.to_text(values.astype(object))
    if level := level_of_gaps(column):
        values = cleaning.with_level(values, level)
    clean = KINDS[column.kind].conform(values, reading, column)
    clean = run(
        [step for step in reading.steps if step.action in (cleaning.respelt, cleaning.without)],
        clean,
    )
    if dtype == "int64" and values.dtype.kind == "i" and not clean.hasnans:
        return values.astype("int64")
    if dtype in ("int64", "bool") and not clean.hasnans:
        exact = dtype == "bool" or ((clean == clean.round()) & (clean.abs() < 2**63)).all()
        return clean.astype(dtype) if exact else clean
    return clean
