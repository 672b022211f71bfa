"""Checks shared by the tests of the intake."""

import pandas as pd


def scripted(table, **variables):
    """What the table's exported lines leave in ``data``."""
    exec(str(table.code("df", table.columns)), variables)
    return variables["data"]


def assert_same(left, right):
    pd.testing.assert_frame_equal(left, right, check_exact=True, check_column_type=False)


def assert_reproduced(table, given):
    """The script, and ``conform``, make the table's own ``data`` out of what was given."""
    assert_same(scripted(table, df=given), table.data)
    features = [name for name in table.columns if name != table.target]
    assert_same(table.conform(given, features), table.data[features])
    assert_same(table.conform(table.data, features), table.data[features])


def said(table):
    return " ".join(map(str, table.notes))
