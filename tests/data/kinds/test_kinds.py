"""What each kind of column is read as, and what must not be taken for it."""

import re

import numpy as np
import pandas as pd
import pytest

from intake_checks import assert_reproduced, said
from mlwidgets.core.target import guess_task
from mlwidgets.data.parsing.dates import date_text
from mlwidgets.data.table import intake

pytestmark = pytest.mark.filterwarnings("error")
nan = np.nan


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def read(values, name="x", **options):
    given = pd.DataFrame({name: values}).assign(other=lambda t: np.sin(np.arange(len(t))))
    table = intake(given, **options)
    assert_reproduced(table, given)
    return table


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["74 hp", "103.5 hp", "90hp", None], [74, 103.5, 90, nan]),
        (["1.2 kg", "800 g", "3 kg", "2 kg"], [1.2, 0.8, 3, 2]),
        (["1,5 m²", "20,25 m²", "7 m²"], [1.5, 20.25, 7]),
        (["$3k", "$1.5M", "$40k"], [3e3, 1.5e6, 4e4]),
        (["1:00:01", "0:59:30", "12:05:00"], [3601, 3570, 43500]),
        (["≤5", *map(str, range(6, 20))], list(range(5, 20))),
        (["１２．５", *map(str, range(6, 20))], [12.5, *range(6, 20)]),
    ],
)
def test_amounts(texts, numbers):
    np.testing.assert_allclose(read(texts).data["x"], numbers)


def test_units_that_do_not_convert_are_named_and_not_mixed():
    table = read([f"{n} mpg" for n in range(20, 40)] + ["4 mi/kWh"] * 2)
    assert table.columns["x"].n_missing == 2
    assert [note.warning for note in table.notes if "mi/kwh" in note.text] == [True]


@pytest.mark.parametrize(
    "texts",
    [
        [f"1.{n % 4}.{n}" for n in range(15)],
        [f"{n}{'ABCDEF'[n % 6]}" for n in range(1, 16)],
        ["1st", "2nd", "3rd", "4th"],
        ["<50", ">50"],
        ["08:00", "12:00", "16:00", "20:00"],
        ["Oslo, Norway", "Bergen, Norway", "Lyon, France", "Paris, France"],
    ],
)
def test_lookalikes_stay_categories(texts):
    assert read(texts * 12).columns["x"].kind == "category"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "category") for name in ("PLZ", "postal_code", "BranchID", "Store")),
        *((name, "number") for name in ("lines of code", "number_of_stores", "area", "paid")),
    ],
)
def test_codes_are_told_from_counts_by_name(name, kind, rng):
    assert read(rng.integers(100, 130, 300), name).columns[name].kind == kind


def test_padded_codes_are_found_again_without_their_zeros():
    table = read(["0042", "0100", "1200"] * 5)
    assert table.conform({"x": 42}, ["x"])["x"].tolist() == ["0042"]


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["Paid", "paid", "PAID", "paid.", "open"], 2),
        (["Bb", "bb", "BB"], 3),
        (["mW", "MW", "kW"], 3),
        (pd.Categorical(["Paid", "paid", "open"]), 3),
    ],
)
def test_spellings(texts, levels):
    assert read(pd.Series(texts).repeat(10).array).columns["x"].distinct == levels


@pytest.mark.parametrize("mark", [";", ", ", "|"])
def test_the_order_of_a_targets_answers_makes_no_new_class(mark):
    cells = [mark.join(letters) for letters in ["ba", "ab", "ba", "a", "cab", "abc", "abc", "ac"]]
    table = read(cells * 3, target="x")
    assert set(table.data["x"]) == {mark.join(letters) for letters in ["ba", "a", "abc", "ac"]}
    assert table.conform({"x": cells[1]}, ["x"])["x"].tolist() == cells[:1]
    assert table.retyped(**table.notes[0].fix.changes).columns["x"].distinct == 6
    assert not read(["Oslo, Norway", "Lyon, France"] * 5, target="x").notes


@pytest.mark.parametrize(
    "words",
    [
        ["दिन", "दान", "हिन्दी"],
        ["ভালো", "நல்லது", "ಚೆನ್ನಾಗಿದೆ"],
        ["كَتَبَ", "שָׁלוֹם", "cafe\u0301"],
        ["ดี", "ดู"],
        ["plain", "Köln"],
    ],
)
def test_words_keep_their_vowel_signs(words):
    text = f"{', '.join(words)}। 2"
    column = read(["no signs yet"] * 5 + [text], types={"x": "text"}).columns["x"]
    assert re.findall(column.pattern, text) == [*words, "2"]


@pytest.mark.parametrize("form", ["{}a", "{}b", "{}-B", "C{}"])
@pytest.mark.parametrize("repeats", [1, 4])
def test_ids_with_a_letter_are_no_gaps(form, repeats):
    ids = np.repeat([form.format(n) if n % 40 == 7 else str(n) for n in range(200, 400)], repeats)
    assert read(ids).data["x"].tolist() == ids.tolist()


@pytest.mark.parametrize("slips", [["41a"], ["4O"], ["6m"] * 5])
def test_slips_among_amounts_stay_gaps(slips, rng):
    for amounts in rng.integers(20, 70, 200), rng.integers(1e5, 9e5, 200):
        assert read([*map(str, amounts), *slips]).columns["x"].kind == "number"


def test_types_keep_spellings_apart():
    assert read(["Paid", "paid"] * 9, types={"x": "category"}).columns["x"].distinct == 2


@pytest.mark.parametrize(
    ("dates", "cycles"),
    [
        (pd.date_range("2021", periods=500, freq="h"), ("hour", "weekday")),
        (pd.date_range("2021", periods=800), ("weekday", "month")),
        (pd.date_range("2001", periods=120, freq="MS"), ("month",)),
        (pd.date_range("1950", periods=70, freq="YS"), ()),
        (pd.date_range("2021", periods=10), ()),
    ],
)
def test_cycles_are_those_that_the_rows_span(dates, cycles):
    assert read(dates).columns["x"].cycles == cycles


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%dT%H%M%S", "%d.%m.%y"])
def test_dates_come_back_as_they_were(form):
    dates = pd.date_range("1951-03-17", periods=60, freq="290D")
    years = read(dates.strftime(form)).data["x"]
    assert years.map(date_text).tolist() == dates.strftime("%Y-%m-%d").tolist()


def test_a_code_becomes_a_gap_and_can_be_kept(rng):
    values = np.r_[rng.normal(50, 5, 200), [-9999] * 8]
    table = read(values)
    assert (table.columns["x"].n_missing, table.columns["x"].coded) == (8, True)
    assert table.retyped(**table.notes[0].fix.changes).columns["x"].n_missing == 0


def test_a_wild_value_is_named_by_its_row_but_kept_in_a_target(rng):
    values = rng.normal(70, 9, 300).round()
    values[41] = 7100
    assert "7100 in row 41" in said(read(values))
    assert read(values, target="x").data["x"].max() == 7100


def test_heavy_tails_are_left_alone(rng):
    draws = [rng.lognormal(0, 2, 500), rng.pareto(1.2, 500), rng.standard_t(2, 500)]
    sparse = np.where(rng.random(500) < 0.03, rng.lognormal(5, 1, 500), 0)
    assert intake(np.column_stack([*draws, sparse])).data.notna().all(axis=None)


def test_counters_are_left_out_unless_they_are_all_there_is(rng):
    counter = np.arange(1, 201)
    counter[77] = 7
    assert read(counter, "obs").columns["obs"].left_out == "row number"
    assert read(counter[:12], "obs").columns["obs"].left_out is None
    alone = pd.DataFrame({"obs": counter, "y": rng.normal(size=200)})
    assert intake(alone, "y").columns["obs"].left_out is None


def test_numbered_classes_are_told_from_counts(rng):
    y = rng.integers(1, 26, 900)
    noise = rng.normal(size=(900, 3))
    assert guess_task(intake(rng.normal(0, 5, (26, 3))[y] + noise, y)) == "classification"
    assert guess_task(intake(y[:, None] * [1, -2, 0] + noise, y)) == "regression"
    assert guess_task(intake(noise, y)) == "regression"


def test_names_that_predict_nothing_stay_out(rng):
    names = [f"first{a} last{b}" for a, b in rng.integers(0, 60, (600, 2))]
    given = pd.DataFrame({"name": names, "x": rng.normal(size=600), "y": rng.normal(size=600)})
    assert intake(given, "y").columns["name"].left_out == "free text"


@pytest.mark.parametrize(
    ("file", "target", "left_out", "kinds"),
    [
        ("ames_housing.csv", "SalePrice", {"Unnamed: 0", "Order", "PID"}, {"Lot Area": "number"}),
        ("kc_house_data.csv", "price", {"id"}, {"zipcode": "category", "date": "date"}),
        ("Car_details_v3.csv", "selling_price", set(), {"max_power": "number"}),
        ("hour.csv", "cnt", {"instant"}, {"dteday": "date"}),
        ("glass.data", 10, {0}, {}),
        ("AirQualityUCI.csv", "T", set(), {"Time": "category"}),
        ("titanic.csv", "Survived", {"PassengerId", "Name", "Ticket", "Cabin"}, {}),
    ],
)
def test_public_files(reference, file, target, left_out, kinds):
    table = intake(reference / file, target)
    assert {name for name, column in table.columns.items() if column.left_out} == left_out
    assert {name: table.columns[name].kind for name in kinds} == kinds
    assert "wild" not in {note.kind for note in table.notes}


def test_vowels_that_differ_by_case_stay_apart(reference):
    assert intake(reference / "Vowel.csv", "Class").columns["Class"].distinct == 11


def test_plain_numbers_need_one_line_of_cleaning(reference):
    table = intake(reference / "Telco-Customer-Churn.csv", "Churn")
    script = table.code("df", table.columns)
    assert not script.helpers
    assert str(script).count("pd.to_numeric") == 1
