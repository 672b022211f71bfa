"""Whatever the user passed as ``data`` or ``target``, as pandas objects."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.files.arrow import plain_views, view_code
from mlwidgets.data.files.reader import File, load
from mlwidgets.data.limits import check_size
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Note
from mlwidgets.data.partitioned import Sample, is_dask

_TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Source:
    """The user's table, safe from their later edits."""

    frame: pd.DataFrame
    form: str  #: "pandas", "polars", "array", "file" or "partitioned".
    file: File | None = None
    view_code: Code = field(default_factory=Code)  #: Converts its ``string_view`` columns.
    sample: Sample | None = None  #: How ``frame`` was drawn from a partitioned table.

    def code(self, name: str, columns: Iterable[Hashable]) -> Code:
        """Return lines that leave it in ``data``, from its file or from the variable ``name``."""
        if self.file:
            return self.file.code(columns)
        if self.sample:
            return self.sample.code(name) + self.view_code
        forms = {"pandas": name, "polars": f"{name}.to_pandas()", "array": f"pd.DataFrame({name})"}
        start = Code() if forms[self.form] == "data" else code(f"data = {forms[self.form]}")
        return start + self.view_code


@dataclass(frozen=True, eq=False)
class Labels:
    """A target that came apart from the table, on the table's index."""

    values: pd.Series
    source: str  #: The expression that makes ``values`` out of ``y``, which the user passed.
    notes: tuple[Note, ...] = ()


def _is_polars(value: Any, name: str) -> bool:
    bases = type(value).__mro__
    return any(base.__module__.startswith("polars.") and base.__name__ == name for base in bases)


def _from_polars(data: Any, what: str) -> pd.DataFrame:
    for name, dtype in data.schema.items():
        if "Int128" in str(dtype):
            raise ValueError(
                f"Column {literal(name)} of {what} has the type {dtype}, which pandas cannot hold. "
                "Cast it to pl.Int64, pl.Float64 or pl.String."
            )
    return data.to_pandas()


def _from_rows(rows: Any, what: str) -> pd.DataFrame:
    try:
        return _checked(pd.DataFrame(rows, copy=True), what)
    except UnicodeEncodeError:
        return _checked(pd.DataFrame(rows, dtype=object), what)


def _checked(frame: pd.DataFrame, what: str) -> pd.DataFrame:
    """Return the frame, if all its text can be encoded, as pandas and the browser need it to be."""
    _check_text(frame.columns, f"A column name of {what}")
    for position, (name, dtype) in enumerate(frame.dtypes.items()):
        if dtype.kind == "O" and getattr(dtype, "storage", None) != "pyarrow":
            values = getattr(dtype, "categories", frame.iloc[:, position])
            _check_text(values, f"Column {literal(name)} of {what}")
    return frame


def _check_text(values: Any, where: str) -> None:
    cells = np.asarray(values, dtype=object)
    for start in range(0, len(cells), _TEXTS_AT_ONCE):
        texts = [cell for cell in cells[start : start + _TEXTS_AT_ONCE] if isinstance(cell, str)]
        try:
            "".join(texts).encode()
        except UnicodeEncodeError as error:
            raise ValueError(
                f"{where} holds {error.object[error.start]!r}, a lone surrogate, which is half of "
                "a character. Read the text again in its right encoding, or mend each value with "
                'text.encode(errors="replace").decode().'
            ) from None


def open_source(data: Any, what: str = "data") -> Source:
    """Take a DataFrame, a 2-D array, a list of rows or a path."""
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike | File):
        file = data if isinstance(data, File) else load(data)
        return Source(file.frame, "file", file)
    if isinstance(data, pd.DataFrame):
        check_size(len(data), data.shape[1], what)
        views = view_code(data)
        data = plain_views(data) if views.lines else data
        # Copy-on-write is not enough: the frame may be built on an array that the user edits.
        return Source(_checked(data, what).copy(), "pandas", view_code=views)
    if _is_polars(data, "DataFrame"):
        check_size(data.height, data.width, what)
        return Source(_from_polars(data, what).copy(), "polars")
    if isinstance(data, np.ndarray):
        if data.ndim != 2 and not (data.ndim == 1 and data.dtype.names):
            raise ValueError(
                f"{what} must be 2-D, with one row per example, but has shape {data.shape}. "
                "For a single column, pass array.reshape(-1, 1)."
            )
        check_size(len(data), len(data.dtype.names or ()) or data.shape[1], what)
        return Source(_from_rows(data, what), "array")
    if isinstance(data, list | tuple):
        if not all(isinstance(row, list | tuple | dict | np.ndarray) for row in data):
            raise ValueError(
                f"{what} must be 2-D, a list of rows, but holds single values. "
                "For a single column, pass [[value] for value in values]."
            )
        widths = {len(row) for row in data if not isinstance(row, dict)}
        if len(widths) > 1:
            raise ValueError(
                f"{what} has rows of {listed(sorted(widths))} values. Give every row the same "
                "length, with None for a gap."
            )
        check_size(len(data), max(widths, default=0), what)
        return Source(_from_rows(list(data), what), "array")
    if is_dask(data):
        raise TypeError(
            f"{what} is a Dask {type(data).__name__}, whose rows are not in memory. Pass "
            f"{what}.compute(), or a sample of it if it is too large."
        )
    calls = ("toarray", "to_frame", "collect", "compute", "to_pandas")
    fix = next((f"{what}.{call}()" for call in calls if hasattr(data, call)), None)
    raise TypeError(
        f"{what} must be a pandas or Polars DataFrame, a 2-D array or a file path, not "
        f"{type(data).__name__}. Pass {fix or f'pd.DataFrame({what})'}."
    )


def open_labels(target: Any, source: Source) -> Labels:
    """Take a 1-D array, list or Series with one value per row."""
    index = source.frame.index
    y = "y"
    if isinstance(target, pd.DataFrame) and target.shape[1] == 1:
        target, y = target.iloc[:, 0], "y.iloc[:, 0]"
    indexed = isinstance(target, pd.Series) and source.form == "pandas"
    if _is_polars(target, "Series"):
        target = _from_polars(target.to_frame(), "target").iloc[:, 0]
        y = "y.to_pandas()"
    if is_dask(target):
        raise TypeError("target is a Dask collection. Pass target.compute(), or a column name.")
    if isinstance(target, np.ndarray) and target.shape[1:] == (1,):
        target, y = np.asarray(target)[:, 0], "np.ravel(y)"
    if not isinstance(target, list | range) and not hasattr(target, "shape"):
        raise TypeError(
            f"target must be a column name or a 1-D array, not {type(target).__name__}."
        )
    nested = isinstance(target, list) and any(isinstance(v, list | np.ndarray) for v in target[:1])
    if nested or len(getattr(target, "shape", [0])) != 1:
        raise ValueError("target must be 1-D, with one value per row. Pass a single column.")
    if len(target) != len(index):
        names = isinstance(target, list) and any(str(v) in source.frame for v in target[:5])
        fix = "Pass one column name, not a list of them" if names else "Pass one value per row"
        raise ValueError(
            f"target has {len(target):,} values, but data has {len(index):,} rows. {fix}."
        )
    kind = getattr(getattr(target, "dtype", None), "kind", None)
    if isinstance(target, list) or kind in ("O", "U"):
        _check_text(target, "target")
    values = pd.Series(target, copy=True)
    in_order = f"pd.Series({y}).set_axis(data.index)"
    if not indexed or values.index.equals(index):
        return Labels(values.set_axis(index), in_order)
    comparable = index.nlevels == values.index.nlevels and index.is_unique
    if comparable and values.index.is_unique and index.isin(values.index).all():
        return Labels(values.reindex(index), f"{y}.reindex(data.index)")
    text = "The target's index differs from the table's, so their rows were matched by position."
    return Labels(values.set_axis(index), in_order, (Note("target", text, warning=True),))
