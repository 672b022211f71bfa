import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import HuberRegressor

import mlwidgets as mlw
from explorers import drawn
from mlwidgets.analysis.forecasting.results import back_tests
from mlwidgets.views.page import finished_page
from mlwidgets.widgets.shell.actions import Request
from series import panel


def forecaster(table, horizon=3, **options):
    return mlw.explore(table, "units", horizon=horizon, **options)


def note(w, kind):
    assert not [n.text for n in w.notes if n.kind == "check_failed"]
    return next((n for n in w.notes if n.kind == kind), None)


def act(w, *request):
    w._act(Request(*request))
    assert not w._state.error


@pytest.fixture(scope="module")
def promoted():
    table = mlw.datasets.sales()
    ahead = table["week"] > table["week"].unique()[-5]
    return table[~ahead], table[ahead]


def test_it_finds_the_series_and_beats_last_year_on_periods_that_it_never_had():
    table = panel(30, 78)
    past, later = table[:-180], table[-180:]
    w = forecaster(past.sample(frac=1, random_state=0), 6)
    assert (w.time, w.series, w.horizon, w.metric) == ("date", "shop", 6, "mae")
    frame = w.forecast()
    assert list(frame) == ["shop", "date", "predicted", "low", "high"]
    both = frame.merge(later, validate="1:1").assign(
        last_year=table[-540:-360].sort_values(["shop", "date"])["units"].to_numpy()
    )
    assert len(both) == 180
    misses = both[["predicted", "last_year"]].div(both["units"], axis=0).sub(1).abs().mean()
    assert misses["predicted"] < 0.85 * misses["last_year"]
    assert 0.82 < both["units"].between(both["low"], both["high"]).mean() < 0.98
    assert (np.diff((frame["high"] - frame["low"]).to_numpy().reshape(30, 6)) > 0).all()
    assert w.scores.loc["mae", "test"] < w.scores.loc["mae", "baseline"]
    assert list(w.sweep()) == ["error", "baseline"] and list(w.sweep().index) == [1, 2, 3, 4, 5, 6]

    total, sums = w.forecast(total=True), frame.groupby("date")[["predicted", "low", "high"]].sum()
    np.testing.assert_allclose(total["predicted"], sums["predicted"])
    assert ((total["high"] - total["low"]).array < (sums["high"] - sums["low"]).array).all()


@pytest.mark.parametrize("model", ["ridge", "tree"])
def test_changing_the_future_changes_no_forecast(model):
    table = panel().assign(visits=lambda d: d["units"] * 2 + d.index % 7)
    first = forecaster(table, model=model)._fit
    origins = first.study.history.origins
    later = table["date"] > table["date"].unique()[origins[4]]
    changed = table.copy()
    changed.loc[later, ["units", "visits"]] *= -7
    before, after = (back_tests(fit) for fit in (first, forecaster(changed, model=model)._fit))
    np.testing.assert_array_equal(before.predicted[:5], after.predicted[:5])
    assert not np.allclose(before.predicted[5], after.predicted[5])


def test_the_naive_forecast_is_a_member_of_the_search():
    pattern = np.random.default_rng(0).uniform(1, 100, 12)
    table = panel(1).assign(units=np.tile(pattern, 6))
    w = forecaster(table, 14)
    np.testing.assert_array_equal(w.forecast()["predicted"], np.tile(pattern, 2)[:14])
    assert "the same month last year" in note(w, "search").text


def test_a_column_is_known_ahead_only_when_the_user_says_so(promoted):
    past, later = promoted
    w, future = forecaster(past, 4), later.drop(columns="units")

    def miss(frame):
        both = frame.merge(later, validate="1:1")
        return (both["predicted"] - both["units"]).abs().mean()

    informed = w.forecast(future)
    assert miss(informed) < 0.7 * miss(w.forecast()) and w.known == []
    pd.testing.assert_frame_equal(w.forecast(later.assign(units=0)), informed)
    asked, plain = w.notes[0], w.forecast()
    assert asked.question and asked.column == "promotion"
    w.set_params(**asked.fix.changes)
    assert w.scores.loc["mae", "cv"] == pytest.approx(asked.fix.score)
    assert note(w, "no_future").warning
    pd.testing.assert_frame_equal(w.forecast(), plain)
    np.testing.assert_allclose(w.predict(future), future.merge(informed)["predicted"])
    with pytest.raises(ValueError, match="'promotion' is taken as known ahead"):
        w.forecast(future[:-1])
    for_all = future[["week"]].drop_duplicates().assign(promotion=True)
    assert (w.forecast(for_all)["predicted"] > plain["predicted"]).all()

    in_table = forecaster(pd.concat([past, future]), 4)
    assert in_table.known == ["promotion"]
    assert miss(in_table.forecast()) == pytest.approx(miss(informed))


@pytest.mark.parametrize(
    ("freq", "season", "n_periods", "seasons"),
    [
        ("QE", 4, 40, (4,)),
        ("ME", 12, 50, (12,)),
        ("W-SAT", 52, 120, (52,)),
        ("B", 5, 60, (5,)),
        ("h", 24, 120, (24,)),
        ("YS", 1, 20, ()),
        (None, 9, 150, (9,)),
    ],
)
def test_it_goes_on_at_the_tables_own_step(freq, season, n_periods, seasons):
    table = panel(2, n_periods + 6, freq, season, noise=0.01)
    w = forecaster(table[:-12], 6, model="naive")
    assert w.forecast().iloc[:6, 1].tolist() == table.iloc[-12::2, 0].tolist()
    assert w._fit.study.history.panel.layout.seasons == seasons


@pytest.mark.parametrize(
    ("written", "last"),
    [
        (lambda d: d.assign(date=d["date"].dt.to_period("M")), [pd.Period("2022-01", "M")]),
        (lambda d: d.set_index(["date", "shop"]), [pd.Timestamp("2022-01")]),
        (lambda d: d.assign(date=d["date"].dt.strftime("%Y-%m-%d")), [pd.Timestamp("2022-01")]),
        (lambda d: d.assign(year=d["date"].dt.year, month=d.pop("date").dt.month), [2022, 1]),
        (lambda d: d.assign(date=d["date"].dt.year * 100 + d["date"].dt.month), [202201]),
    ],
)
def test_time_is_read_and_given_back_as_the_table_has_it(written, last):
    w = forecaster(table := written(panel()), model="naive")
    assert w.forecast().iloc[0, : 1 + len(last)].tolist() == ["shop 000", *last]
    exec(w.to_code("df"), names := {"df": table})
    np.testing.assert_array_equal(names["forecast"]["predicted"], w.forecast()["predicted"])


def test_series_are_told_apart_by_their_numbers_and_not_by_other_counts():
    rng = np.random.default_rng(0)
    table = panel(12, 40)
    number = table.pop("shop").str[-3:].astype(int)
    table = table.assign(visits=rng.integers(0, 60, len(table)), flag=rng.random(len(table)) < 0.1)
    table = table.assign(store=number // 3 + 101, item=number % 3)
    w = forecaster(table, model="naive")
    assert w.series == ["store", "item"]
    assert len(w.forecast().merge(table[["store", "item"]].drop_duplicates())) == 36


def test_missing_late_and_ended_series_are_named_and_nothing_is_filled():
    table = panel(4)
    period, shop = table.index // 4, table["shop"]
    gone = (shop == "shop 000") & period.isin([30, 31, 70])
    gone |= ((shop == "shop 001") & (period < 70)) | ((shop == "shop 002") & (period > 50))
    w = forecaster(table[~gone])
    frame = w.forecast()
    assert frame["shop"].unique().tolist() == ["shop 000", "shop 001", "shop 003"]
    ratios = frame.groupby("shop")["predicted"].mean() / table[-4:].set_index("shop")["units"]
    assert ratios.dropna().between(0.7, 1.6).all() and (frame["low"] < frame["high"]).all()
    assert "3 months" in note(w, "missing_periods").text
    assert "shop 001" in note(w, "late_start").text and "shop 002" in note(w, "ended").text
    act(w, "show_series", "shop 002")
    assert "this series has ended" in finished_page(w._state).main.remarks


def test_many_zeros_give_their_rate_and_negative_values_stay_possible():
    rng, table = np.random.default_rng(0), panel(20)
    w = forecaster(table.assign(units=rng.poisson(0.3, len(table)) * (table["shop"] > "shop 000")))
    frame = w.forecast()
    assert frame["low"].min() == 0 == frame["predicted"][:3].max() and note(w, "zeros")
    assert 0.15 < frame["predicted"].mean() < 0.4
    frame = forecaster(panel(1).assign(units=rng.normal(-20, 1, 72))).forecast()
    assert frame["predicted"].between(-22, -18).all() and frame["low"].between(-25, -20).all()


def test_a_short_history_says_what_it_allows():
    with pytest.raises(ValueError, match=r"only 10 months: too short .* Use horizon=3 or less"):
        forecaster(panel(1, 10), 4)
    w = forecaster(panel(1, 10), 3)
    assert np.isfinite(w.forecast()[["low", "high"]]).all(axis=None)
    assert note(w, "short_history").warning and finished_page(w._state)


def test_rows_that_form_no_series_are_refused_with_the_cause():
    table = panel()
    with pytest.raises(ValueError, match=r"144 rows share a period .*groupby"):
        forecaster(table.drop(columns="shop"))
    with pytest.raises(ValueError, match="not evenly spaced"):
        seconds = np.random.default_rng(0).exponential(9e4, len(table)).cumsum()
        forecaster(table.assign(date=pd.to_datetime(1.6e9 + seconds.round(), unit="s")))
    with pytest.raises(ValueError, match="Name its column with time="):
        forecaster(table.drop(columns="date"))
    with pytest.raises(ValueError, match="cannot use this log_target"):
        forecaster(table, log_target=True)
    with pytest.raises(ValueError, match="horizon needs a model of a number"):
        forecaster(table, model="logistic")
    with pytest.raises(ValueError, match="horizon must be"):
        forecaster(table, 0)
    repeated = forecaster(pd.concat([table, table[5:6]]), model="naive")
    assert note(repeated, "repeated_periods").warning


@pytest.mark.parametrize("end", ["2024-03-30 23:00", "2024-10-26 23:00", "2024-10-30 23:00"])
def test_daylight_saving_keeps_to_the_local_clock(end):
    past = pd.date_range(end=end, periods=300, freq="h", tz="Europe/Berlin")
    ahead = pd.date_range(past[-1], periods=13, freq="h")[1:]
    w = forecaster(pd.DataFrame({"when": past, "units": 10.0 + past.hour}), 12)
    assert w.forecast()["when"].tolist() == ahead.tolist()
    np.testing.assert_allclose(w.forecast()["predicted"], 10 + ahead.hour, rtol=0.02)
    assert bool(note(w, "repeated_periods")) == ("10-30" in end) and finished_page(w._state)


@pytest.mark.parametrize("options", [{}, {"model": HuberRegressor(), "metric": "mape"}])
def test_the_script_and_a_saved_tuning_give_the_same_forecast(options, tmp_path):
    w = forecaster(table := panel(), **options)
    script = w.to_code("history")
    assert "mlwidgets" not in script
    exec(script, names := {"history": table})
    assert names["history"] is table
    as_text = {"shop": "string"}  # pandas 2 has two dtypes for it
    pd.testing.assert_frame_equal(names["forecast"].astype(as_text), w.forecast().astype(as_text))
    assert names["test_score"] == pytest.approx(w.scores.loc[w.metric, "test"])
    w.save(tmp_path / "tuning.json")
    other = mlw.explore(table, "units", model=options.get("model"))
    pd.testing.assert_frame_equal(other.restore(tmp_path / "tuning.json").forecast(), w.forecast())
    again = mlw.explore(table, "units", model=options.get("model"), **w.get_params())
    pd.testing.assert_frame_equal(again.forecast(), w.forecast())


def test_an_export_forecasts_from_newer_outcomes(promoted, tmp_path):
    past, later = promoted
    w = forecaster(past, 2, known=["promotion"], model="ridge")
    rows = later.assign(units=later["units"].where(later["week"] < later["week"].unique()[2]))
    w.export(tmp_path)
    rows.to_csv(tmp_path / "new.csv", index=False)
    subprocess.run([sys.executable, "predict.py", "new.csv", "out.csv"], cwd=tmp_path, check=True)
    written, expected = pd.read_csv(tmp_path / "out.csv", parse_dates=["week"]), w.to_frame(rows)
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)
    assert expected["week"].max() == later["week"].max()
    assert b"mlwidgets" not in (tmp_path / "model.pkl").read_bytes()


def test_the_page_and_its_files_serve_a_forecast(tmp_path):
    w = mlw.explore(panel(), "units", log_target=True)
    assert w.horizon is None
    act(w, "tested_on", None, "forecast")
    act(w, "set", "horizon", 5)
    assert repr(w).endswith('model="auto", horizon=5)') and len(w.forecast()) == 15
    side = finished_page(w._state).picture.side
    assert side.index("shop 002") < side.index("shop 001") < side.index("shop 000")
    act(w, "find", None, "001")
    assert "shop 002" not in finished_page(w._state).picture.side
    w.to_csv(tmp_path / "next.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "next.csv")["high"], w.forecast()["high"])
    w.to_html(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Forecasting units" in report and "the same month last year" in report
    with pytest.raises(AttributeError, match="this is a forecast"):
        w.importance()
    act(w, "tested_on", None, "rows")
    assert w.horizon is None and w.undo().horizon == 5
    assert w.undo().undo().log_target is True


def test_compare_ranks_forecasts_by_the_explorers_own_scores():
    board = mlw.compare(panel(), "units", models=["auto", "ridge"], horizon=3)
    assert board.scores.index[-1] == "baseline" and board.best.horizon == 3
    assert board.scores["mae"].iloc[0] == pytest.approx(board.best.scores.loc["mae", "cv"])
    board.close()


def test_the_notes_on_missing_periods_are_drawn():
    w = mlw.explore(mlw.datasets.sales().sample(frac=0.9, random_state=0), "units", horizon=2)
    assert [note.warning for note in w.notes if note.kind == "missing_periods"] == [True]
    act(w, "drawer", "notes")
    assert "within a series" in drawn(w).drawers.html
