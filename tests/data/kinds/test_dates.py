"""Local times, periods, ranges and serial numbers: in the table, new rows and the script."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import run_script
from intake_checks import assert_reproduced, new_rows, said
from mlwidgets.data.parsing.dates import date_text
from mlwidgets.data.table import intake

LOCAL = ["2023-01-09 08:00", "2023-07-10 17:00"]
NEW_YORK = pd.Series(pd.to_datetime(LOCAL)).dt.tz_localize("America/New_York")
TOKYO = pd.Series(pd.to_datetime(LOCAL)).dt.tz_localize("Asia/Tokyo")
FORMS = {
    "dtype": lambda times: times,
    "text": lambda times: times.astype(str),
    "objects": lambda times: times.astype(object),
    "arrow": lambda times: times.astype(f"timestamp[us, tz={times.dt.tz}][pyarrow]"),
}


def read(values, name="x", target=None, **options):
    given = pd.DataFrame({name: values})
    if target is not None:
        given["y"] = target
    table = intake(given, None if target is None else "y", **options)
    assert_reproduced(table, given)
    return table


def texts(years):
    return years.map(date_text, na_action="ignore").tolist()


@pytest.mark.parametrize("form", FORMS)
def test_times_are_read_by_their_own_clock(form):
    assert texts(read(FORMS[form](NEW_YORK)).data["x"]) == LOCAL


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (NEW_YORK, NEW_YORK.dt.tz_convert("UTC")),
        (FORMS["arrow"](NEW_YORK), NEW_YORK.dt.tz_convert("Asia/Kolkata")),
        (NEW_YORK.dt.tz_localize(None), NEW_YORK),
        (NEW_YORK.astype(str), NEW_YORK),
        (["2023-01-02 09:00-05:00", "2023-01-03 09:00-05:00"], NEW_YORK),
        (TOKYO.astype(str), TOKYO.dt.tz_convert("UTC")),
        (["2023-01-02T09:00+01:00"], (TOKYO + pd.Timedelta(hours=8)).dt.tz_convert("UTC")),
        (["2023-01-02T09:00Z"], TOKYO + pd.Timedelta(hours=9)),
        (["2023-01-02T09:00+09:00", "2023-01-02T09:00+01:00"], NEW_YORK),
    ],
    ids=["zone", "arrow", "naive", "offsets", "winter", "offset", "hour_ahead", "utc", "places"],
)
def test_new_rows_come_to_the_tables_clock(table, rows, form):
    assert texts(new_rows(read(table), FORMS[form](rows))) == LOCAL


def test_new_rows_with_no_offset_are_local():
    assert texts(new_rows(read(NEW_YORK), LOCAL)) == LOCAL


def test_offsets_that_change_with_the_season_cannot_place_a_time_in_utc():
    with pytest.raises(ValueError, match=r"at UTC\+0, but the table's are at UTC-5 and UTC-4"):
        read(NEW_YORK.astype(str)).conform({"x": "2023-07-10T21:00Z"}, ["x"])


def test_only_hours_in_utc_are_doubted():
    hours = pd.date_range("2023", periods=200, freq="h", tz="UTC")
    assert "is in UTC" in said(read(hours))
    assert "UTC" not in said(read(hours.tz_convert("Europe/Paris")))


def test_rush_hours_hold_across_daylight_saving():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2023", tz="UTC") + pd.to_timedelta(rng.integers(0, 8760, 1200), "h")
    local = when.tz_convert("America/New_York")
    df = pd.DataFrame({"when": local, "y": 10 * local.hour.isin([8, 17]) + rng.normal(size=1200)})
    w, in_utc = mlw.explore(df, "y"), pd.DataFrame({"when": when})
    assert w.scores["cv"]["r2"] > 0.8
    np.testing.assert_allclose(w.predict(in_utc), w.predict(df))
    np.testing.assert_allclose(run_script(w, df)["predict"](in_utc), w.predict(df))


@pytest.mark.parametrize(
    ("periods", "starts"),
    [
        (["1981 Q1", "1981Q4", "1982-q2"], ["1981-01-01", "1981-10-01", "1982-04-01"]),
        (["Q3 2020", "Q1-2021", "?"], ["2020-07-01", "2021-01-01", None]),
        (["1975 Jan", "1975 May", "1976 Dec"], ["1975-01-01", "1975-05-01", "1976-12-01"]),
        (["1975-March", "1975-May"], ["1975-03-01", "1975-05-01"]),
        (["1975M01", "1975M12"], ["1975-01-01", "1975-12-01"]),
        (["1991 W06", "2020-W01", "2020-W53"], ["1991-02-04", "2019-12-30", "2020-12-28"]),
        (["2021 W1", "2016 W01"], ["2021-01-04", "2016-01-04"]),
    ],
)
def test_a_period_is_its_first_day(periods, starts):
    table = read(periods)
    assert texts(table.data["x"].dropna()) == list(filter(None, starts))
    assert texts(new_rows(table, periods[1:2])) == starts[1:2]


@pytest.mark.parametrize("periods", [["1975 Jan", "1975 Jul"], ["1975 Q1", "1975 Q3"]])
def test_periods_asked_for_as_numbers_are_years(periods):
    years = read(periods, types={"x": "number"}).data["x"]
    np.testing.assert_allclose(years, [1975, 1975.5], atol=0.01)


def test_a_few_years_of_quarters_have_their_season():
    quarters = [f"{year} Q{n}" for year in range(2019, 2023) for n in range(1, 5)]
    assert read(quarters).columns["x"].cycles == ("month",)


@pytest.mark.parametrize("n_dates", [3, 200])
@pytest.mark.parametrize(
    ("form", "ranges"),
    [
        (
            "%Y-%m-%d",
            ["2020-05-03 to 2020-05-15", "2020-05-03/2020-05-15", "2020-05-03~2020-05-15"],
        ),
        ("%d/%m/%Y", ["03/05/2020 - 15/05/2020", "03/05/2020-15/05/2020", "3–15/05/2020"]),
        ("%d %b %Y", ["3-15 May 2020", "28 Apr – 15 May 2020", "28 Apr-15 May 2020"]),
        ("%B %d, %Y", ["May 3-15, 2020", "April 28 - May 15, 2020", "April 28-May 15, 2020"]),
    ],
)
def test_a_range_among_dates_is_its_last_day(form, ranges, n_dates):
    dates = pd.date_range("2020-01-13", periods=n_dates)
    table = read([*dates.strftime(form), *ranges])
    assert texts(table.data["x"]) == [*dates.strftime("%Y-%m-%d"), *["2020-05-15"] * 3]
    assert texts(new_rows(table, ranges)) == ["2020-05-15"] * 3
    assert "ranges of dates" in said(table)


@pytest.mark.parametrize(
    "values",
    [
        ["18 - 24", "25 - 34", "35 to 44"],
        ["2018-2019", "2019 - 2020", "2020–2021"],
        ["Report 3 - Jan 2020", "Report 4 - Feb 2020"],
        ["2019 Q7", "2020 Q5", "2021 Q3"],
        ["2019 Ford", "2020 Audi", "2018 Mar"],
        ["4711M1", "4712M2"],
    ],
)
def test_lookalikes_are_no_dates(values):
    assert read(values * 5).columns["x"].kind == "category"


def serials(dates):
    return (dates - pd.Timestamp("1899-12-30")).days.to_numpy()


@pytest.mark.parametrize(
    ("name", "dates", "weekly"),
    [
        ("x", pd.date_range("2023-03-15", periods=120), True),
        ("x", pd.bdate_range("2023-03-15", periods=60), False),
        ("x", pd.date_range("2023-03-31", periods=8, freq="ME"), False),
        ("OrderDate", pd.date_range("2023-03-15", periods=30, freq="7D"), False),
    ],
)
def test_serial_dates_are_found_by_their_evidence(name, dates, weekly):
    noise = np.random.default_rng(0).normal(size=len(dates))
    table = read(serials(dates), name, noise + 3 * weekly * (dates.day_of_week > 4))
    assert texts(table.data[name]) == dates.strftime("%Y-%m-%d").tolist()
    for rows in [45000.5], ["2023-03-15 12:00"], pd.to_datetime(["2023-03-15 12:00"]):
        assert texts(new_rows(table, rows, name)) == ["2023-03-15 12:00"]
    assert table.retyped(**table.notes[0].fix.changes).columns[name].kind == "number"


def test_serial_dates_follow_the_target_and_can_be_asked_for():
    days = np.arange(45000, 45200)
    given = pd.DataFrame({"x": days, "y": np.where(days % 7 < 2, "shut", "open"), "z": days % 2})
    table = intake(given, "y")
    assert table.columns["x"].kind == "date"
    assert table.aimed("z").columns["x"].kind == "number"
    assert table.aimed("z").aimed("y").columns["x"].kind == "date"
    assert texts(read([45000, 45001], types={"x": "date"}).data["x"]) == [
        "2023-03-15",
        "2023-03-16",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_amounts_and_ids_of_that_size_are_no_dates(seed):
    rng = np.random.default_rng(seed)
    who = rng.integers(0, 150, 900)
    columns = {
        "price": rng.uniform(30_000, 50_000, 900).round(2),
        "salary": 100 * rng.integers(300, 500, 900),
        "listed": 500 * rng.integers(60, 100, 900) - 1,
        "sales_to_date": rng.integers(40_000, 46_000, 900),
        "budget_at_date": 1000 * rng.integers(20, 50, 900),
        "member": 44_000 + who,
        "stepped": 44_001 + 7 * who,
        "counter": np.arange(45_000, 45_900),
    }
    for y in [rng.normal(size=150)[who], who % 2, *columns.values()]:
        table = intake(pd.DataFrame(columns).assign(y=y + 0.5), "y")
        assert "date" not in {column.kind for column in table.columns.values()}
