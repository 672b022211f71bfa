"""Predictions to hand over: their doubt, their reasons, and new rows."""

import base64
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import mlwidgets as mlw
from explorers import run_script
from mlwidgets.analysis.regression.intervals import coverage, interval
from mlwidgets.widgets.actions.predictions import on_reasons, on_score_file

RIDGE = {"model": "ridge", "alpha": 1.0}


def fanning(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 10, rows)
    return pd.DataFrame({"x": x, "y": 10 * x * rng.lognormal(0, 0.2, rows)})


@pytest.fixture
def orders():
    rng, n = np.random.default_rng(0), 120
    amount, shop = rng.integers(900, 5000, n), rng.choice(["north", "south", "west"], n)
    return pd.DataFrame(
        {
            "amount": [f"${value:,}" for value in amount],
            "weight": [f"{value:.1f}".replace(".", ",") for value in rng.uniform(1, 9, n)],
            "profit": amount / 10 + 90 * (shop == "west") + rng.normal(0, 9, n),
            "shop": np.where(rng.random(n) < 0.2, np.char.add(shop, " "), shop),
        }
    )


@pytest.mark.parametrize(
    "options", [RIDGE, RIDGE | {"log_target": True}, {"model": DecisionTreeRegressor(max_depth=3)}]
)
def test_intervals_hold_nine_in_ten_and_widen_with_the_errors(options):
    w = mlw.explore(fanning(2000, 0), "y", **options)
    new = w.to_frame(fanning(5000, 1))
    held, width = new["y"].between(new["low"], new["high"]), new["high"] - new["low"]
    assert held.mean() == pytest.approx(0.9, abs=0.025)
    assert held[new["x"] > 8].mean() > 0.84
    assert width[new["x"] > 8].mean() > 2.5 * width[new["x"] < 3].mean()
    test = w.to_frame().query("split == 'test'")
    assert coverage(w._fit) == test["y"].between(test["low"], test["high"]).mean()


def test_even_errors_give_an_even_width_and_an_exact_fit_gives_none():
    x = np.random.default_rng(0).normal(size=(2000, 2))
    low, high = interval(mlw.explore(x[:, :1], 5 * x[:, 0] + x[:, 1], **RIDGE)._fit, [-5, 0, 5])
    np.testing.assert_allclose(high - low, 2 * 1.645, rtol=0.2)
    exact = mlw.explore(x[:40, :1], 5 * x[:40, 0], model="least_squares", test=0)._fit
    np.testing.assert_allclose(interval(exact, [2.0]), 2.0)
    assert coverage(exact) is None


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_held_out_and_probability_are_scikit_learns(classes):
    df, folds = fanning(120, 0), KFold(4, shuffle=True, random_state=0)
    df["y"] = pd.qcut(df["y"], classes, labels=False) if classes else df["y"]
    w = mlw.explore(df, "y", cv=folds, **({"model": LogisticRegression()} if classes else RIDGE))
    frame = w.to_frame()
    doubt = ["probability"] if classes else ["low", "high"]
    assert list(frame) == ["x", "y", "predicted", *doubt, "held_out", "caution", "split"]
    train, test = frame.query("split == 'train'"), frame.query("split == 'test'")
    crossed = cross_val_predict(clone(w.model), train[["x"]], train["y"], cv=folds)
    np.testing.assert_allclose(train["held_out"], crossed)
    np.testing.assert_array_equal(test["held_out"], test["predicted"])
    if classes:
        odds = w.model.predict_proba(df[["x"]])
        np.testing.assert_allclose(
            frame["probability"], odds[:, 1] if classes == 2 else odds.max(1)
        )


def test_rows_that_no_fold_held_back_have_no_held_out():
    df = fanning(120, 0).assign(y=lambda d: d["y"] > 50, day=pd.date_range("2024", periods=120))
    held = mlw.explore(df, "y", time="day", model=LogisticRegression()).to_frame()["held_out"]
    assert held[:5].isna().all()
    assert set(held[-60:]) == {False, True}


def test_new_rows_keep_their_columns_and_get_cautions_and_reasons(orders):
    w = mlw.explore(orders, "profit", **RIDGE)
    new = pd.DataFrame(
        {"id": ["p", "q"], "amount": ["$3,000", "$90,000"], "weight": "2,5", "shop": "west"}, [7, 7]
    )
    frame = w.to_frame(new, reasons=True)
    reasons = ["reason_1", "reason_2", "reason_3"]
    assert list(frame) == [*new, "predicted", "low", "high", *reasons, "caution"]
    pd.testing.assert_frame_equal(frame[list(new)], new)
    assert frame["caution"].str.startswith("amount = 90000 is far").tolist() == [False, True]
    assert frame["reason_1"].str.split(" = ").str[0].tolist() == ["shop", "amount"]
    assert frame["reason_1"].iloc[1].endswith(f"({w.explain(new)['amount'].iloc[1]:+,.0f})")


@pytest.mark.parametrize("form", ["frame", "file", "tuples"])
def test_the_scripts_predict_takes_raw_rows(orders, form, tmp_path):
    new = orders[:4].drop(columns="profit")
    new.loc[0, "amount"], new["weight"] = None, [1.5, 2.5, 3.5, 4.5]
    table, target = orders, "profit"
    if form == "file":
        orders.to_csv(table := tmp_path / "orders.csv", index=False)
    expected = mlw.explore(table, target, **RIDGE).predict(new)
    if form == "tuples":
        table, new = (
            each.set_axis(pd.MultiIndex.from_product([["q1"], each.columns]), axis=1)
            for each in (orders, new)
        )
        target = ("q1", "profit")
    before = new.copy()
    predict = run_script(mlw.explore(table, target, **RIDGE), table)["predict"]
    pd.testing.assert_series_equal(predict(new), expected)
    pd.testing.assert_frame_equal(new, before)


def test_a_file_is_scored_from_the_page_and_from_python(orders, tmp_path):
    w, content = mlw.explore(orders, "profit", **RIDGE), orders[:9].to_csv(index=False).encode()
    sent = {"name": "may.csv", "data": f"data:;base64,{base64.b64encode(content).decode()}"}
    reply = on_score_file(on_reasons(w._state, None, True), None, sent)
    assert reply.filename == "may-predictions.csv"
    scored = pd.read_csv(io.StringIO(reply.content))
    np.testing.assert_allclose(scored["predicted"], w.predict(orders[:9]))
    (path := tmp_path / "may.csv").write_bytes(content)
    w.to_csv(tmp_path / "out.csv", path, reasons=True)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), scored)
    with pytest.raises(ValueError, match="is the file that was read"):
        w.to_csv(path, path)
    with pytest.raises(ValueError, match="limit for an upload is 25 MB"):
        on_score_file(w._state, None, {"name": "may.csv", "size": 8e7})
