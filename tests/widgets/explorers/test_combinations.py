"""Features that work alone must work together."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import mlwidgets as mlw
from explorers import act, error_shown, run_script
from mlwidgets.analysis.export.redacting import shared_code
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.reasons.dependence import dependence


@pytest.fixture
def table():
    rng, n = np.random.default_rng(0), 240
    found = pd.DataFrame(
        {"area": rng.normal(80, 15, n).round(), "garage": rng.choice(["None", "one", "two"], n)}
    )
    effect = 0.01 * found["area"] - 0.5 * (found["garage"] == "None")
    return found.assign(rent=np.exp(6 + effect + rng.normal(0, 0.1, n)).round())


def through_csv(frame):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)))


def test_a_log_target_has_a_table_of_percentages(table):
    w = mlw.RidgeExplorer(table, "rent", alpha=1, log_target=True)
    screen = act(w, "drawer", "coefficients")
    assert not error_shown(w)
    assert any("change per unit" in pane.html for pane in screen.root)


def test_many_levels_and_many_classes_have_coefficients(table):
    table["street"] = [f"street {n % 60}" for n in range(len(table))]
    table["rent"] = pd.qcut(table["rent"], 3, labels=["cheap", "fair", "dear"])
    w = mlw.explore(table, "rent", model="logistic", features=["area", "street"], C=1)
    assert len(w.coefficients) == 4
    rows = table.head()
    np.testing.assert_allclose(w.explain(rows).sum(axis=1), w.to_frame(rows)["probability"])


def test_a_level_that_pandas_reads_as_a_gap_is_predicted_as_itself(table):
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    script = run_script(w, table)["predict"]
    for rows in (table.head(9), table[table["garage"] == "None"]):
        assert through_csv(rows)["garage"].hasnans
        np.testing.assert_allclose(w.predict(through_csv(rows)), w.predict(rows))
        np.testing.assert_allclose(script(through_csv(rows)), w.predict(rows))


def test_a_gap_stays_one_where_the_table_has_gaps(table):
    table.loc[::5, "garage"] = None
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    assert w.predict({"area": [80, 80], "garage": ["None", None]}).nunique() == 2


def test_a_wild_value_earns_a_caution(table):
    table.loc[7, "area"] = 8100
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    assert np.flatnonzero(w.to_frame()["caution"]).tolist() == [7]
    with pytest.warns(UserWarning, match="1 prediction: area = 8100 .* counted as missing"):
        w.predict(table.head(9))


def test_durations_survive_a_csv(table):
    table["vacant"] = pd.to_timedelta(np.random.default_rng(1).integers(0, 9**6, len(table)), "s")
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    np.testing.assert_allclose(w.predict(through_csv(table)), w.predict(table))
    again = mlw.RidgeExplorer(through_csv(table), "rent", alpha=1)
    np.testing.assert_allclose(again.data["vacant"], table["vacant"].dt.total_seconds())


@pytest.mark.parametrize(("sign", "doubted"), [("$", False), ("£", False), ("", True)])
def test_a_currency_settles_what_a_comma_means(table, sign, doubted):
    table["rent"] = [f"{sign}{rent:,.0f}" for rent in table["rent"]]
    kinds = [note.kind for note in mlw.RidgeExplorer(table, "rent", alpha=1).notes]
    assert ("ambiguous" in kinds) == doubted


@pytest.fixture
def daily():
    rng, days = np.random.default_rng(0), pd.date_range("2022", periods=400)
    sold = 50 + 30 * (days.day_of_week > 4) + rng.normal(size=400)
    return pd.DataFrame({"day": days, "price": rng.normal(size=400), "sold": sold})


def test_weekends_are_no_slow_wave_in_the_effect_of_a_date(daily):
    w = mlw.RidgeExplorer(daily, "sold", alpha=0.01, time="day")
    assert np.ptp(dependence(w._fit, "day").means) < 1


@pytest.mark.parametrize("jump", [0, 10])
def test_intervals_that_miss_the_later_rows_earn_a_warning(daily, jump):
    daily.loc[320:, "sold"] += jump
    w = mlw.RidgeExplorer(daily, "sold", alpha=0.01, time="day")
    assert any(note.kind == "drift" and note.warning for note in w.notes) == bool(jump)


def test_a_series_with_only_an_index_is_told_how_to_use_it(daily):
    with pytest.raises(ValueError, match="reset_index"):
        mlw.explore(daily[["sold"]].set_axis(daily.index / 2), "sold")


@pytest.mark.parametrize(("wander", "time"), [(0.3, "day"), (0, None)])
def test_series_that_rise_together_are_split_by_time_and_a_law_is_not(daily, wander, time):
    rng = np.random.default_rng(1)
    daily["price"] = rng.normal(1, 1, 400).cumsum()
    daily["sold"] = 2 * daily["price"] + wander * rng.normal(size=400).cumsum()
    assert mlw.RidgeExplorer(daily, "sold", alpha=1, features=["price"]).time == time


def test_the_script_of_two_files_cleans_new_rows(table, tmp_path):
    table["area"] = [f"${area:,.2f}" for area in 20 * table["area"]]
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    table[:180].to_csv(first, index=False)
    table[180:].to_csv(second, index=False)
    w, left = mlw.RidgeExplorer(first, "rent", alpha=1, test=second), {}
    exec(w.to_code(), left)
    np.testing.assert_allclose(left["predict"](pd.read_csv(second)), w.predict(second))


def test_a_second_table_keeps_the_notes_on_the_file(table, tmp_path):
    path = tmp_path / "first.csv"
    table[:180].assign(area=[f"${area:,.2f}" for area in 20 * table["area"][:180]]).to_csv(
        path, index=False
    )
    alone, both = (mlw.explore(path, "rent", alpha=1, test=test) for test in (0.2, table[180:]))
    read = {note.text for note in alone.notes if note.kind == "converted"}
    assert read
    assert read <= {note.text for note in both.notes}


def test_no_new_rows_get_no_predictions(table):
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    assert w.to_frame(table[:0], reasons=True).empty
    assert w.explain(table[:0]).empty


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%b %d, %Y"])
def test_written_dates_can_be_read_as_a_plain_trend(daily, form):
    written = daily.assign(day=daily["day"].dt.strftime(form))
    w = mlw.RidgeExplorer(written, "sold", alpha=1, time="day")
    (note,) = (note for note in w.notes if note.kind == "converted")
    w.set_params(**note.fix.changes)
    assert w.coefficients.index.tolist() == ["day", "price"]
    assert w.data["day"].iloc[0] == pytest.approx(2022, abs=0.01)
    np.testing.assert_allclose(run_script(w, written)["predict"](written), w.predict(written))


def test_neither_of_two_files_is_written_over(table, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    table[:180].to_csv(first, index=False)
    table[180:].to_csv(second, index=False)
    w = mlw.RidgeExplorer(first, "rent", alpha=1, test=second)
    for path in (first, second):
        with pytest.raises(ValueError, match="the file that was read"):
            w.to_csv(path)


def test_a_script_leaves_the_table_alone_whatever_its_name(table):
    table["rent"] = pd.qcut(table["rent"], 3, labels=["cheap", "fair", "dear"])
    table["area"], table["deposit"] = (table["area"].map(f"${{:,.{n}f}}".format) for n in (0, 2))
    w = mlw.explore(table, "rent", metric="roc_auc", n_neighbors=9, drop_duplicates=True)
    left = run_script(w, table)
    for name in {"table", "model", "name"} | {n for n in left if n.islower() and n[0] != "_"}:
        if name not in ("df", "np", "pd", "test_score") and not callable(left.get(name)):
            variables = {name: table}
            exec(w.to_code(name), variables)
            assert variables[name] is table, name


@pytest.mark.parametrize("codes", [["00501", "02210", "90210"], ["1", "2", "3+"]])
def test_the_script_knows_codes_that_pandas_has_read_as_numbers(table, codes):
    table["zone"] = np.resize(codes, len(table))
    w, rows = mlw.RidgeExplorer(table, "rent", alpha=1), table.iloc[[0, 1, 3]]
    predict = run_script(w, table)["predict"]
    for new in (rows, through_csv(rows)):
        np.testing.assert_allclose(predict(new), w.predict(rows))


def test_a_gap_earns_a_caution_only_in_a_column_that_had_none(table):
    table.loc[::5, "garage"] = None
    w = mlw.RidgeExplorer(table, "rent", alpha=1)
    found = w.to_frame({"area": [None, 80, np.inf], "garage": ["one", None, "one"]})["caution"]
    assert found.tolist() == [found[0], "", found[0]]
    assert found[0] == "area = (missing) is in no training row"


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv.gz", "out.ZIP"])
def test_a_csv_is_not_written_under_the_name_of_another_format(table, tmp_path, name):
    with pytest.raises(ValueError, match="writes plain text"):
        mlw.RidgeExplorer(table, "rent", alpha=1).to_csv(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_clustering_switches_to_the_task_of_its_target(table):
    w = mlw.KMeansExplorer(table, "rent", n_clusters=2)
    with pytest.raises(AttributeError, match="set_params"):
        w.model = "tree"
    assert w.set_params(model="tree").metric == "rmse"


def test_a_report_holds_no_row_that_k_means_started_from(table, tmp_path):
    table["area"] += np.arange(len(table)) / 1024
    start = table.loc[[7, 101], ["area", "rent"]]
    w = mlw.KMeansExplorer(table, init=start, controls=[])
    w.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(str(area) in page for area in start["area"])
    left = {"df": table}
    exec(shared_code(w._fit, Source())[1], left)
    np.testing.assert_array_equal(left["labels"], w.labels)


def test_the_call_of_an_explorer_with_edited_test_rows_opens_it_again(table):
    w = mlw.RidgeExplorer(table[:180], "rent", alpha=1, test=table[180:])
    w.set_params(excluded=[3, 200], moved={210: {"area": 50}})
    again = mlw.RidgeExplorer(table[:180], "rent", **w.get_params())
    pd.testing.assert_frame_equal(again.scores, w.scores)


def test_a_restored_pin_has_the_same_splitter(table, tmp_path):
    w = mlw.RidgeExplorer(table, "rent", alpha=1, cv=KFold(3))
    w.pin()
    w.save(tmp_path / "tuning.json")
    assert "cv" not in w.restore(tmp_path / "tuning.json").pinned
    assert "cv" in w.set_params(cv=KFold(4)).pinned


def test_a_class_of_few_rows_is_calibrated_on_fewer_folds(table):
    def opened(rare):
        rows = table.assign(rent=np.arange(len(table)) < rare)
        return mlw.explore(rows, "rent", model="logistic", test=0, time=False), rows

    w, rows = opened(5)
    assert w.set_params(calibrate="sigmoid").scores["cv"].notna().all()
    assert run_script(w, rows)["model"][-1].cv.n_splits == 4
    w, _ = opened(2)
    with pytest.raises(ValueError, match="only one of True"):
        w.calibrate = "sigmoid"
    assert w.calibrate is None
