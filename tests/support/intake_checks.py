"""Checks shared by the tests of the intake."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.parsing.cleaning import as_text


def scripted(table, **variables):
    """What the table's exported lines leave in ``data``."""
    exec(str(table.code("df", table.columns)), variables)
    return variables["data"]


def with_text_dtype(frame):
    """Text that is held as pandas holds it by default, in the dtype that pandas 3 uses."""
    frame, usual = frame.copy(deep=False), pd.Series([""]).dtype
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype == usual and infer_dtype(column) == "string":
            frame.isetitem(place, as_text(column))
    return frame


def assert_same(left, right):
    left, right = with_text_dtype(left), with_text_dtype(right)
    pd.testing.assert_frame_equal(left, right, check_exact=True, check_column_type=False)


def assert_reproduced(table, given):
    """The script, and ``conform``, make the table's own ``data`` out of what was given."""
    assert_same(scripted(table, df=given), table.data)
    features = [name for name in table.columns if name != table.target]
    assert_same(table.conform(given, features), table.data[features])
    assert_same(table.conform(table.data, features), table.data[features])


def new_rows(table, values, name="x"):
    """One feature of new rows, once ``conform`` and the script have cleaned it alike."""
    rows = pd.DataFrame({name: values})
    variables = {"data": rows.copy()}
    exec(str(table.source.view_code + table.new_rows_code([name], table.source)), variables)
    clean = table.conform(rows, [name])[name]
    np.testing.assert_array_equal(variables["data"][name].tolist(), clean.tolist())
    return clean


def said(table):
    return " ".join(map(str, table.notes))
