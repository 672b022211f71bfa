import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mlwidgets as mlw
from intake_checks import assert_reproduced, new_rows, scripted
from mlwidgets.data.sources import open_source
from mlwidgets.data.table import intake

BROKEN = ["fine", "half \ud83d"]


@pytest.mark.parametrize(
    ("data", "target", "message"),
    [
        (pd.DataFrame({"a": BROKEN}, dtype=object), None, 'Column "a".*surrogate'),
        ([{"a": text} for text in BROKEN], None, 'Column "a".*surrogate'),
        (np.array([BROKEN]), None, "Column 1.*surrogate"),
        (pd.DataFrame([[1, 2]], columns=pd.Index(BROKEN, dtype=object)), None, "name.*surrogate"),
        ([[1], [2]], BROKEN, "target.*surrogate"),
        (pl.DataFrame({"a": pl.Series([1, 2], dtype=pl.Int128)}), None, 'Column "a".*Int128'),
        ([[1], [2]], pl.Series("y", [1, 2], dtype=pl.Int128), "target.*Int128"),
        (dd.from_pandas(pd.DataFrame({"a": [1, 2]})), None, r"Dask DataFrame.*data\.compute\(\)"),
    ],
    ids=range(8),
)
def test_what_pandas_cannot_hold_is_named(data, target, message):
    with pytest.raises((ValueError, TypeError), match=message):
        intake(data, target)


@pytest.mark.parametrize(
    "build",
    [
        lambda array: pd.DataFrame(array, copy=False),
        lambda array: pd.DataFrame(array[1:, :2], copy=False).iloc[1:],
        lambda array: pd.DataFrame(array, copy=False).assign(more="x"),
        lambda array: pd.DataFrame({"a": array[:, 0], "b": np.ones(4)}, copy=False),
        lambda array: pd.DataFrame(array.view("datetime64[ns]"), copy=False),
        lambda array: pd.DataFrame(
            {"a": pd.arrays.IntegerArray(array[:, 0], np.zeros(4, bool))}, copy=False
        ),
    ],
)
@pytest.mark.parametrize("make", [np.ones, lambda shape, dtype: np.ones(12, dtype).reshape(shape)])
def test_edits_to_an_array_under_the_frame_are_not_followed(build, make, copy_on_write):
    array = make((4, 3), "int64")
    frame = build(array)
    before, source = frame.copy(), open_source(frame)
    array[:] = 99
    assert not frame.equals(before)
    pd.testing.assert_frame_equal(source.frame, before)


def test_string_views_are_text_in_a_frame_and_in_its_file(tmp_path):
    views = pd.arrays.ArrowExtensionArray(pa.array(["a", "b", None] * 4, pa.string_view()))
    frame = pd.DataFrame({"x": views})
    frame.to_feather(tmp_path / "t.feather")
    for given in tmp_path / "t.feather", frame:
        table = intake(given)
        assert (table.columns["x"].levels, table.columns["x"].n_missing) == (("a", "b"), 4)
        assert_reproduced(table, given)
    assert new_rows(table, views[:2]).tolist() == ["a", "b"]
    assert frame["x"].dtype == views.dtype


def test_the_table_is_held_once():
    table = intake(pd.DataFrame({"a": [1.5, 2.5, 4], "b": ["1", "2", "?"]}))
    assert np.shares_memory(table.data["a"], table.source.frame["a"])


def test_edits_pass_neither_into_an_explorer_nor_out_of_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=40), "b": list("xy") * 20, "y": rng.normal(size=40)})
    before, w = frame.copy(), mlw.explore(frame, "y")
    data, results = w.data.copy(), w.to_frame().copy()
    for handed in (w.data, w.to_frame(), w.to_frame(frame)):
        handed.iloc[0, :2] = [99.0, "z"]
    pd.testing.assert_frame_equal(frame, before)
    frame.iloc[1, :2] = [99.0, "z"]
    pd.testing.assert_frame_equal(w.data, data)
    pd.testing.assert_frame_equal(w.to_frame(), results)
    w.close()


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_gaps_among_text_objects_stay_gaps(gap):
    frame = pd.DataFrame({"a": ["x", "y", gap, "x"]}, dtype=object)
    table = intake(frame)
    assert (set(table.columns["a"].levels), table.columns["a"].n_missing) == ({"x", "y"}, 1)
    assert scripted(table, df=frame)["a"].to_numpy(object)[2] is np.nan
