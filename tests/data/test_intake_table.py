import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

from intake_checks import assert_reproduced, assert_same, said, scripted
from mlwidgets.data.table import intake

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def frame():
    columns = {"size": [1.5, 2.5, 4.0, 3.0], "colour": list("rgrg"), "price": [3, 5, 8, 6]}
    return pd.DataFrame(columns, index=[9, 4, 7, 1])


def test_a_clean_frame_needs_no_notes_or_code_and_is_copied_once(frame):
    table = intake(frame, "price")
    assert_same(table.data, frame)
    assert table.notes == ()
    assert np.shares_memory(table.data["size"], table.original["size"])
    assert table.code("df", frame).lines == ("data = df",)


def test_later_edits_do_not_reach_the_table(frame):
    array, labels = np.eye(3), np.arange(3)
    tables = intake(frame), intake(array, labels)
    frame.iloc[0, 0] = array[0, 0] = labels[0] = 99
    assert tables[0].data.iloc[0, 0] == tables[0].original.iloc[0, 0] == 1.5
    assert tables[1].data.iloc[0].tolist() == [1, 0, 0, 0]


def test_a_script_that_starts_from_data_leaves_the_users_frame_alone():
    given = pd.DataFrame({"x": ["1", "?", "2"]})
    table, variables = intake(given), {"data": given}
    exec(str(table.code("data", ["x"])), variables)
    assert_same(variables["data"], table.data)
    assert given["x"].tolist() == ["1", "?", "2"]


@pytest.mark.parametrize(
    "given",
    [
        np.array([[1, 2.5], [2, 3.5]], dtype="float32"),
        np.array([[1, "a"], [2, "b"]], dtype=object),
        np.array([["1", "a"], ["2", "b"]]),
        np.array([(1, 2.5), (2, 3.5)], dtype=[("a", int), ("b", float)]),
        [[1, "a"], [2, None]],
        ((1, 2), (2, 3)),
        [{"a": 1, "b": "x"}, {"a": 2}],
        pl.DataFrame({"a": [1, 2], "b": ["x", None]}, schema={"a": pl.Int8, "b": pl.Categorical}),
    ],
)
def test_other_forms_of_table(given):
    table = intake(given)
    assert table.data.iloc[:, 0].tolist() == [1, 2]
    assert_reproduced(table, given)


def test_polars_labels_stay_integers():
    given = pl.DataFrame({"x": [1.0, 2.0, 3.0], "y": [7, None, 8]})
    assert intake(given, "y").data["y"].dtype == "Int64"
    assert intake(given.drop("y"), given["y"]).data["y"].dtype == "Int64"


@pytest.mark.parametrize(
    ("names", "usable"),
    [
        (["a", 1, 2.5], ["a", "1", "2.5"]),
        (["a", "a", "a_2"], ["a", "a_3", "a_2"]),
        ([0, 0, 1], ["0", "0_2", "1"]),
        ([np.str_("a"), "b", None], ["a", "b", "None"]),
        (pd.MultiIndex.from_tuples([("a", "x"), ("a", "y"), ("b", "")]), ["a_x", "a_y", "b"]),
    ],
)
def test_names_are_made_usable(names, usable):
    names = names if isinstance(names, pd.Index) else pd.Index(names, dtype=object)
    given = pd.DataFrame(np.random.default_rng(0).random((5, 3)), columns=names)
    table = intake(given)
    assert list(table.data) == usable
    assert table.resolve(names[2]) == usable[2]
    assert "names" in said(table)
    assert LinearRegression().fit(table.data, np.arange(5)).n_features_in_ == 3
    assert_reproduced(table, given)


def test_targets_by_name(frame):
    assert intake(np.eye(4), "3").target == 3
    assert intake(np.eye(4), np.int64(3)).target == 3
    assert intake(frame, frame["price"]).target == "price"
    with pytest.raises(ValueError, match=r'target "Prise" is not a column.*Did you mean "price"'):
        intake(frame, "Prise")


@pytest.mark.parametrize("form", [list, tuple, np.array, pl.Series, lambda v: np.c_[v]])
def test_targets_as_arrays(frame, form):
    table = intake(frame, form([4, 3, 2, 1]))
    assert table.data[table.target].to_dict() == {9: 4, 4: 3, 7: 2, 1: 1}
    assert table.target == "target"
    assert_same(table.original, frame)
    assert_reproduced(table, frame)


def test_a_series_is_aligned_and_overwrites_nothing(frame):
    labels = pd.Series(["a", None, "c", "d"], index=[1, 4, 7, 9], name="price")
    table = intake(frame, labels)
    assert table.data["price_2"].dropna().to_dict() == {9: "d", 7: "c", 1: "a"}
    assert table.data["price"].equals(frame["price"])
    assert_reproduced(table, frame)
    assert "by position" in said(intake(frame, labels.reset_index(drop=True)))
    shuffled = pd.Series([5, 6, 7], index=[2, 0, 1])
    assert intake(np.eye(3), shuffled).data["target"].tolist() == [5, 6, 7]


@pytest.mark.parametrize("form", [list, lambda v: np.c_[v], lambda v: pd.Series(v)[::-1]])
def test_a_long_target_is_left_to_the_user(form):
    given = pd.DataFrame({"x": np.arange(3000) / 3})
    labels = form(["Yes", "yes", "No"] * 1000)
    table = intake(given, labels)
    assert "# the target, as it was passed" in str(table.code("df", table.columns))
    assert_same(scripted(table, df=given, y=labels), table.data)


@pytest.mark.parametrize(
    ("data", "target", "error", "message"),
    [
        (pd.DataFrame({"a": []}), None, ValueError, "empty"),
        ([], None, ValueError, "empty"),
        (np.ones(3), None, ValueError, "2-D.*reshape"),
        ([1, 2], None, ValueError, "2-D"),
        ([[1, 2], [3]], None, ValueError, "same length"),
        (pd.Series([1]), None, TypeError, "to_frame"),
        (pl.LazyFrame({"a": [1]}), None, TypeError, "collect"),
        (np.eye(3) * 1j, None, ValueError, "complex"),
        (np.eye(3), [1, 2], ValueError, "target has 2 values, but data has 3 rows"),
        (np.eye(3), np.eye(3), ValueError, "1-D"),
        (np.eye(3), {1, 2, 3}, TypeError, "target must be"),
        (np.broadcast_to(0.0, (10**9, 2)), None, ValueError, "rows, and the limit"),
        (np.broadcast_to(0.0, (2, 10**6)), None, ValueError, "columns, and the limit"),
        (np.broadcast_to(0.0, (10**6, 10**4)), None, ValueError, "cells, and the limit"),
    ],
)
def test_refusals(data, target, error, message):
    with pytest.raises(error, match=message):
        intake(data, target)


def test_retyping_starts_again_from_the_original(frame):
    table = intake(frame, "price")
    changed = table.retyped({"size": "category"}, {"price": [8]})
    assert changed.columns["colour"] is table.columns["colour"]
    assert (changed.columns["size"].kind, changed.columns["price"].n_missing) == ("category", 1)
    assert_same(changed.retyped(None, None).data, table.data)


@pytest.mark.parametrize(
    "rows",
    [
        {"colour": " R", "size": "2.5", "extra": 1},
        {"colour": ["r"], "size": [2.5]},
        pd.Series({"size": 2.5, "colour": "r"}),
        [2.5, "r"],
        [[2.5, "r", 99]],
        np.array([2.5, "r"]),
        pl.DataFrame({"colour": ["r"], "size": [2.5]}),
    ],
)
def test_one_new_row(frame, rows):
    row = intake(frame, "price").conform(rows, ["size", "colour"])
    assert_same(row, pd.DataFrame({"size": [2.5], "colour": ["r"]}))


def test_rows_without_names_may_have_three_widths():
    table = intake(np.arange(12.0).reshape(3, 4), 0)
    for row in ([30, 10], [10, 20, 30], [0, 10, 20, 30]):
        assert table.conform(row, [3, 1]).iloc[0].tolist() == [30, 10]
    assert table.conform([10, 20, 30], [3, 2, 1]).iloc[0].tolist() == [30, 20, 10]
    assert table.conform(table.data[[1, 3]], [3, 1]).iloc[0].tolist() == [3, 1]
    with pytest.raises(ValueError, match="lacks the column 3"):
        table.conform(table.data[[0, 1]], [3, 1])
    with pytest.raises(ValueError, match="have 5 columns, but the model needs 2"):
        table.conform([1, 2, 3, 4, 5], [3, 1])


def test_new_rows_are_checked_by_name(frame):
    table = intake(frame, "price")
    assert table.conform({"size": "?", "colour": "new"}, ["colour"]).iloc[0, 0] == "new"
    assert table.conform({"colour": "n/a"}, ["colour"]).isna().all(axis=None)
    assert table.conform(frame[:0], ["size", "colour"]).shape == (0, 2)
    with pytest.raises(ValueError, match='lacks the column "size"'):
        table.conform(frame[["colour"]], ["size", "colour"])
    with pytest.raises(ValueError, match=r'"size" must hold numbers.*"big"'):
        table.conform({"size": "big"}, ["size"])
