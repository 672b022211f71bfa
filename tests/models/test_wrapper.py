"""The steps between an estimator and a prediction, and the folds inside a model."""

import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Lasso
from sklearn.preprocessing import TargetEncoder

import mlwidgets as mlw
from explorers import assert_script_agrees


def noise(n):
    rng = np.random.default_rng(0)
    return rng, pd.DataFrame(rng.normal(size=(n, 3))).add_prefix("x")


def cv(w):
    return w.scores.loc[w.metric, "cv"]


def assert_curve_agrees(w, name):
    error = w.sweep([getattr(w, name)])["error"].iloc[0]
    assert error == pytest.approx(1 - cv(w) if w.metric == "r2" else cv(w), rel=1e-4)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "alpha"),
        ({"log_target": True}, "alpha"),
        ({"model": "boosting", "max_iter": 40}, "max_iter"),
        ({"model": Lasso()}, "alpha"),
    ],
)
def test_a_target_that_is_never_negative_gets_no_negative_prediction(options, name):
    rng, df = noise(300)
    df["claim"] = np.maximum(0, 100 * (df.x0 + df.x1 / 2 - 0.7 + rng.normal(0, 0.4, 300)))
    w = mlw.explore(df, "claim", **options)
    assert w.to_frame()[["predicted", "low"]].min().min() == 0
    assert b"mlwidgets" not in pickle.dumps(w.model)
    assert_script_agrees(w, df)
    assert_curve_agrees(w, name)
    reasons = w.explain(df.head(20))
    np.testing.assert_allclose(reasons.sum(axis=1), w.predict(df.head(20)), atol=1e-6)


def test_least_squares_keeps_its_line_and_gives_a_caution(tmp_path):
    _, df = noise(100)
    w = mlw.LeastSquaresExplorer(df.assign(y=np.maximum(df.x0, 0)), "y")
    with pytest.warns(UserWarning, match="the prediction is negative"):
        assert w.predict(df).min() < 0
    frame = w.to_frame()
    assert frame.caution.str.contains("negative").equals(frame.predicted < 0)
    w.export(tmp_path)
    scored = runpy.run_path(tmp_path / "predict.py")["predict"](df)
    assert scored.caution.tolist() == frame.caution.tolist()
    assert_curve_agrees(w, "degree")


@pytest.mark.parametrize(
    "options", [{"log_target": True}, {"log_target": True, "metric": "r2", "shuffle": False}]
)
def test_a_log_target_keeps_the_total(options):
    rng, df = noise(3000)
    df["cost"] = np.exp(5 + df.x0 / 2 + rng.normal(size=3000))
    w = mlw.explore(df, "cost", **options)
    assert w.predict(df).sum() / df.cost.sum() == pytest.approx(1, abs=0.06)
    assert_script_agrees(w, df)
    assert_curve_agrees(w, "alpha")
    assert w.set_params(metric="mae").predict(df).sum() / df.cost.sum() < 0.7


def test_a_search_that_takes_a_logarithm_keeps_the_total():
    rng, df = noise(400)
    df["cost"] = np.exp(5 + df.x0 + df.x1 / 2 + 0.7 * rng.normal(size=400))
    w = mlw.explore(df, "cost", model="auto", test=0)
    assert w.predict(df).sum() / df.cost.sum() == pytest.approx(1, abs=0.08)
    assert w._fit.algorithm.logs_target
    assert_script_agrees(w, df)


@pytest.mark.skipif(TargetEncoder().get_params().get("shuffle") is True, reason="needs 1.9")
def test_target_encoding_keeps_groups_apart():
    rng, people = noise(300)
    people["town"] = [f"t{number}" for number in rng.integers(0, 250, 300)]
    people["y"] = people.x0 + 0.7 * rng.normal(size=300)
    df = people.reset_index(names="who").loc[np.arange(300).repeat(5)].reset_index(drop=True)
    df["y"] += rng.normal(0, 0.1, len(df))
    w = mlw.explore(df, "y", groups="who", metric="r2", features=["x0", "town"])
    assert_script_agrees(w, df)
    assert clone(w.model).fit(df[w.features][:999], df.y[:999]).score(df[w.features], df.y) > 0
    assert cv(w) > cv(w.set_params(features=["x0"])) - 0.03


def test_calibration_keeps_groups_apart():
    rng, people = noise(120)
    people["y"] = people.x0 + rng.normal(size=120) > 0
    df = people.reset_index(names="who").loc[rng.permutation(720) // 6].reset_index(drop=True)
    df[["x0", "x1", "x2"]] += rng.normal(0, 0.05, (720, 3))
    options = {"n_neighbors": 30, "weights": "distance", "metric": "log_loss", "threshold": 0.4}
    w = mlw.explore(df, "y", groups="who", calibrate="sigmoid", test=0, **options)
    assert cv(w) < 0.7
    assert_script_agrees(w, df)


def test_calibration_shuffles_a_sorted_table():
    rng, df = noise(400)
    df = df.assign(y=np.abs(df.x0 + rng.normal(0, 0.1, 400)) > 0.7).sort_values("x0")
    w = mlw.explore(df, "y", n_neighbors=9, shuffle=True)
    assert cv(w) - 0.03 < cv(w.set_params(calibrate="sigmoid"))
