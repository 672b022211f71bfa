"""Split by time, the model that predicts has seen the latest rows, and the scores have not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawn
from mlwidgets.analysis.classification.surface import verdict
from mlwidgets.analysis.geometry.probe import ROW, complete
from mlwidgets.analysis.reasons.held_out import fit_without


@pytest.fixture
def sales():
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"date": pd.date_range("2022", periods=310), "x": rng.normal(size=310)})
    df["shop"] = np.where((df.index > 270) & (df.index % 2 == 0), "new", rng.choice([*"ab"], 310))
    return df.assign(y=100 + 0.5 * df.index + 5 * df["x"] + rng.normal(0, 3, 310))


@pytest.mark.filterwarnings("error::UserWarning")
def test_new_rows_are_predicted_from_the_latest_ones(sales):
    old, new = sales[:300], sales[300:]
    w = mlw.explore(old, "y", model="tree", max_depth=5, time="date")
    assert w.refit is True and "refit" not in repr(w)
    assert abs((w.predict(new) - new["y"]).mean()) < 10 < w.scores.test.rmse
    assert "fitted on all, until 2022-10-27" in drawn(w).page.header.html
    assert_script_agrees(w, old)
    scores, frame = w.scores, w.to_frame(new[:9])
    assert (frame["low"] <= frame["predicted"]).all() and not frame["caution"].any()
    act(w, "refit", None, False)
    assert "fitted on 225, until 2022-08-13" in drawn(w).page.header.html
    pd.testing.assert_frame_equal(w.scores, scores)
    stale = w.to_frame(new[:9])
    assert (stale["predicted"] - new["y"]).mean() < -30 and stale["caution"].any()


def test_coefficients_and_summary_are_of_all_rows(sales):
    options = {"model": "least_squares", "features": ["x", "shop"], "time": "date"}
    w, whole = mlw.explore(sales, "y", **options), mlw.explore(sales, "y", test=0, **options)
    pd.testing.assert_series_equal(w.coefficients, whole.coefficients)
    pd.testing.assert_frame_equal(w.summary(), whole.summary())
    assert w.summary().attrs["rows"] == 310


def test_the_threshold_and_the_probe_go_with_it(sales):
    df = sales.assign(y=sales["x"] + np.random.default_rng(1).normal(size=310) > 1.6)
    w = mlw.explore(df, "y", n_neighbors=15, features=["x"], time="date")
    assert w.threshold == mlw.explore(df, "y", **w.get_params() | {"threshold": None}).threshold
    frame, fit = w.to_frame(), w._fit
    by_hand = KNeighborsClassifier(15).fit(df[["x"]], df["y"]).predict_proba(df[["x"]])[:, 1]
    np.testing.assert_allclose(frame["probability"], by_hand)
    assert (frame["predicted"] == (by_hand >= w.threshold)).all()
    probe = complete(fit.study, {ROW: 305})
    assert verdict(fit, probe).neighbours[0] == 305
    assert 305 not in verdict(fit_without(fit, 305), probe).neighbours


def test_a_row_that_is_moved_in_time_keeps_its_side_in_the_script(sales):
    sales.loc[1, "y"], moved = np.nan, {3: {"date": 2023.0, "y": 5.0}}
    w = mlw.explore(sales, "y", alpha=1, time="date", features=["date", "x"], moved=moved)
    assert_script_agrees(w, sales)
    assert sales.loc[3, "y"] != 5


def test_a_saved_tuning_keeps_it(sales, tmp_path):
    mlw.explore(sales, "y", alpha=1, refit=False).save(path := tmp_path / "t.json")
    assert mlw.explore(sales, "y").restore(path).refit is False


def test_reasons_add_up_with_crossed_columns_under_calibration(sales):
    df = sales.assign(y=sales["x"] + np.random.default_rng(1).normal(size=310) > 0)
    options = {"features": ["x", "shop"], "interactions": [("x", "shop")], "calibrate": "sigmoid"}
    w = mlw.explore(df, "y", model="logistic", C=1, refit=True, **options)
    np.testing.assert_allclose(w.explain(df[:3]).sum(axis=1), w.to_frame()["probability"][:3])


def test_the_header_says_that_a_sample_is_not_all(sales):
    rows = pytest.importorskip("dask.dataframe").from_pandas(sales, npartitions=2)
    w = mlw.explore(rows, "y", alpha=1, sample=200, refit=True)
    header = drawn(w).page.header.html
    assert f"{len(w.data)} of 310 rows" in header and f"fitted on {len(w.data)}" in header
