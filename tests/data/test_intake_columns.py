import numpy as np
import pandas as pd
import pytest

from intake_checks import assert_reproduced, said
from mlwidgets.data.parsing.dates import date_text
from mlwidgets.data.table import intake

pytestmark = pytest.mark.filterwarnings("error")
nan = np.nan


def one(values, name="x", target=None, **options):
    given = pd.DataFrame({name: values})
    given["other"] = np.arange(len(given)) / 7
    table = intake(given, target, **options)
    assert_reproduced(table, given)
    return table


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.5", "?", " ", "n/a", " 2 ", "None", "inf"], [1.5, nan, nan, nan, 2, nan, nan]),
        (["$1,200.50", "-$3", "($40.00)", "5-"], [1200.5, -3, -40, -5]),
        (["1.200,50 €", "3,5 €", "1.000"], [1200.5, 3.5, 1000]),
        (["1 200,5", "12\xa0000", "1'000"], [1200.5, 12000, 1000]),
        (["12%", "7.5 %", "−3%"], [12, 7.5, -3]),
        (["1e3", "2.5E-2", "+.5", "3.", "1e999"], [1000, 0.025, 0.5, 3, nan]),
        (["₹1,23,456", "₹999"], [123456, 999]),
        (["0,123", "1,234"], [0.123, 1.234]),
        ([1.234, "2,5", "3,75", "4,5"], [1.234, 2.5, 3.75, 4.5]),
        (["0.30000000000000004", "2"], [0.1 + 0.2, 2]),
        ([1.0, np.inf, -np.inf], [1, nan, nan]),
    ],
)
def test_numbers(texts, numbers):
    table = one(texts)
    np.testing.assert_array_equal(table.data["x"], numbers)
    assert table.columns["x"].kind == "number"
    assert table.notes[0].column == "x"


def test_a_doubtful_comma_and_a_typing_error_are_warnings():
    doubtful = one(["1,234", "5,678", "12"])
    assert doubtful.data["x"].tolist() == [1234, 5678, 12]
    assert any(note.warning and "1,234" in note.text for note in doubtful.notes)
    typo = one([*map(str, range(30)), "1O"])
    assert typo.columns["x"].n_missing == 1
    assert any(note.warning and "1O" in note.text for note in typo.notes)


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["None", "None", "Mild"], ("None", "Mild")),
        (["Yes", "Yes", "yes ", "YES", "No"], ("Yes", "No")),
        (["café", "café", "cafe\u0301", "tea\0"], ("café", "tea")),
        (["a", "a", "b", "?", "N/A", ""], ("a", "b")),
        (["NA", "NA", "NA", "EU", "EU", "AS"], ("NA", "EU", "AS")),
        (["0"] * 9 + ["1"] * 5 + ["2"] * 3 + ["3+"] * 2, ("0", "1", "2", "3+")),
        ([True, True, False], (True, False)),
        (pd.Categorical([5, 5, 3, None]), (5, 3)),
        ([b"a", b"a", b"\xff"], ("a", "\\xff")),
    ],
)
def test_categories(texts, levels):
    column = one(texts).columns["x"]
    assert (column.kind, column.left_out) == ("category", None)
    assert repr(column.levels) == repr(levels)


def test_merged_spellings_are_noted():
    assert '"Yes", "yes " and "YES"' in said(one(["Yes", "Yes", "yes ", "YES", "No"]))


@pytest.mark.parametrize(
    "dates",
    [
        pd.to_datetime(["2020-01-01", "2020-07-02", "2020-12-31"]),
        ["2020-01-01", "2020-07-02", "2020-12-31T00:00:00Z"],
        ["01/01/2020", "02/07/2020", "31/12/2020"],
        ["1/1/20", "7/2/20", "12/31/20"],
        ["01.01.2020 00:00", "02.07.2020 00:00", "31.12.2020 00:00"],
        ["Jan 1, 2020", "Jul 2, 2020", "Dec 31, 2020"],
        ["1-Jan-20", "2-Jul-20", "31-Dec-20"],
    ],
)
def test_dates_become_years(dates):
    table = one(dates)
    assert table.data["x"].tolist() == pytest.approx([2020, 2020.5, 2021], abs=2 / 365)
    assert [date_text(x) for x in table.data["x"]] == ["2020-01-01", "2020-07-02", "2020-12-31"]
    assert table.columns["x"].kind == "date"
    assert "decimal years" in said(table)


def test_ambiguous_dates_are_not_guessed():
    dates = ["01/02/2024", "03/04/2024", "05/06/2024"]
    table = one(dates)
    assert table.columns["x"].left_out == "ambiguous date"
    assert "dayfirst" in said(table)
    with pytest.raises(ValueError, match="dayfirst"):
        table.retyped({"x": "date"})


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        *((name, range(60), "identifier") for name in ("Id", "PassengerId", "CustomerID")),
        *((name, range(60), "identifier") for name in ("user_id", "ID", "customerid")),
        *((name, range(60), "row number") for name in ("Unnamed: 0", "", "index")),
        *((name, range(60), "row number") for name in ("x", 0)),
        ("year", range(60), None),
        *((name, np.arange(60) ** 2, None) for name in ("paid", "acid", "RAPID", "index")),
        ("store_id", np.arange(60) % 4, None),
        ("Unnamed: 0", np.arange(60) / 7, None),
        ("code", [f"A{i}" for i in range(60)], "identifier"),
        ("remark", [f"visit {i}" for i in range(60)], "free text"),
        ("x", [3.0] * 59 + [nan], "constant"),
        ("x", ["ticked", None] * 30, None),
        ("x", [nan] * 60, "empty"),
        ("x", ["?"] * 60, "empty"),
    ],
)
def test_what_is_left_out(name, values, reason):
    table = one(values, name)
    column = next(iter(table.columns.values()))
    assert column.left_out == reason
    assert [n.column for n in table.notes if n.kind == "left_out"] == [column.name] * bool(reason)


@pytest.mark.parametrize(
    ("values", "kind", "labels"),
    [
        (pd.array([7, 8, None], dtype="Int8"), "number", [7, 8]),
        (pd.array([True, False, None]), "category", [True, False]),
        (pd.Categorical([-1, 1, None], ordered=True), "category", [-1, 1]),
        (["0", "1", "0", "1"], "category", ["0", "1", "0", "1"]),
        (["a", "?", "b", " "], "category", ["a", "b"]),
        (list("abcdefgh"), "category", list("abcdefgh")),
        ([5, 5], "number", [5, 5]),
        (pd.array([2**60 + 1, None], dtype="Int64"), "number", [2**60 + 1]),
    ],
)
def test_targets(values, kind, labels):
    table = one(values, "Id", "Id")
    assert (table.columns["Id"].kind, table.columns["Id"].left_out) == (kind, None)
    assert repr(table.data["Id"].dropna().tolist()) == repr(labels)


def test_missing_values_by_column():
    table = one([1, -200, 2], target="x", missing={"x": np.int64(-200)})
    assert table.missing == {"x": [-200]}
    assert table.data["x"].tolist() == [1, pd.NA, 2]
    assert "-200 in 1 row" in said(table)


def test_types_overrule():
    assert one([1, 2, 1], types={"x": "category"}).columns["x"].levels == (1, 2)
    assert one(["007", "007", "7"], types={"x": "category"}).columns["x"].levels == ("007", "7")
    assert one(range(60), "Id", types={"Id": "number"}).columns["Id"].left_out is None
    assert one(["1", "low", "high"], types={"x": "number"}).columns["x"].n_missing == 2
    dates = one([20200101, 20200702], types={"x": "date"}).data["x"]
    assert dates.map(date_text).tolist() == ["2020-01-01", "2020-07-02"]
    with pytest.raises(ValueError, match=r'column "x" cannot be read as "number".*"low"'):
        one(["low", "high"], types={"x": "number"})
    with pytest.raises(ValueError, match='Did you mean "number"'):
        one([1, 2], types={"x": "numbr"})
    with pytest.raises(TypeError, match="missing must be a dict"):
        one([1, 2], missing=[-200])


def test_summaries_look_past_the_first_rows():
    late = np.r_[np.zeros(5000), 0.5, nan]
    counter = np.r_[np.arange(5001), 0.5]
    columns = intake(pd.DataFrame({"late": late, "counter": counter})).columns
    assert (columns["late"].distinct, columns["late"].whole, columns["late"].n_missing) == (
        2,
        False,
        1,
    )
    assert columns["counter"].distinct > 1000
    assert not columns["counter"].whole
