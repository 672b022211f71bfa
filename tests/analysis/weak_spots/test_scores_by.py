"""Held-out scores by the levels of any column."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import mlwidgets as mlw
from explorers import act


@pytest.fixture
def df():
    rng, n = np.random.default_rng(0), 800
    df = pd.DataFrame({"senior": rng.choice([0, 1], n, p=[0.8, 0.2]), "age": rng.normal(50, 9, n)})
    df["x"] = df["senior"] + rng.normal(size=n)
    df["area"] = rng.choice(["north", "south", None], n)
    df["day"] = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 300, n), "D")
    df["amount"] = df["x"] + rng.normal(size=n) * (1 + df["senior"])
    return df.assign(left=df["amount"] > 1)


def test_two_classes_agree_with_scikit_learn_on_a_column_that_is_not_used(df):
    w = mlw.explore(df, "left", model="logistic", features=["x"], time=False, metric="accuracy")
    table, frame = w.scores_by("senior"), w.to_frame()
    shares = ["actual", "predicted", "selected", "found", "false_alarms"]
    assert list(table) == ["rows", "accuracy", "low", "high", *shares]
    for level, part in frame.groupby("senior"):
        row, (actual, held) = table.loc[level], (part["left"], part["held_out"].astype(bool))
        assert row["rows"] == len(part)
        assert row["low"] < row["accuracy"] == metrics.accuracy_score(actual, held) < row["high"]
        assert (row["actual"], row["selected"]) == (actual.mean(), held.mean())
        assert row["found"] == metrics.recall_score(actual, held)
        assert row["false_alarms"] == held[~actual].mean()
        assert row["predicted"] == pytest.approx(part["probability"].mean(), abs=0.01)
    act(w, "scores_by", None, "senior")
    side = act(w, "threshold", "0.3").side.html
    assert all(f"<b>{share:.0%}</b>" in side for share in w.scores_by("senior")["selected"])
    assert "<b>" not in act(w, "scores_by", None, "").side.html.partition("Scores by")[2]
    w.close()


def test_numbers_and_dates_come_in_bands_and_gaps_apart(df):
    w = mlw.explore(df, "amount", model="ridge", alpha=1.0, features=["x"], time=False)
    frame, bands = w.to_frame(), w.scores_by("age")
    assert (len(bands), bands["rows"].sum()) == (5, len(df))
    young = frame[frame["age"] <= float(bands.index[0].removeprefix("up to "))]
    rmse = metrics.root_mean_squared_error(young["amount"], young["held_out"])
    expected = [len(young), rmse, young["amount"].mean(), young["held_out"].mean()]
    np.testing.assert_allclose(bands.iloc[0][["rows", "rmse", "actual", "predicted"]], expected)
    assert w.scores_by("day").index[-1].startswith("after 2024-")
    assert w.scores_by("area").loc["(missing)", "rows"] == df["area"].isna().sum()
    rest = w.scores_by("senior").loc[0]
    error = rest["rmse"] / np.sqrt(2 * rest["rows"])
    assert rest["high"] - rest["low"] == pytest.approx(2 * 1.96 * error, rel=0.25)
    with pytest.raises(ValueError, match='Did you mean "senior"'):
        w.scores_by("senoir")


def test_rows_of_a_group_widen_the_interval(df):
    table = pd.concat([df[:100]] * 8).rename_axis("who").reset_index()
    options = {"model": "ridge", "alpha": 1.0, "features": ["x"], "time": False}
    apart, grouped = (
        mlw.explore(table, "amount", groups=groups, **options).scores_by("senior").loc[0]
        for groups in (False, "who")
    )
    assert grouped["high"] - grouped["low"] > 2 * (apart["high"] - apart["low"])


def test_many_classes_give_the_commonest():
    table = mlw.explore(mlw.datasets.dating(), "liking", n_neighbors=5).scores_by("liking")
    assert table["actual"].tolist() == table["predicted"].tolist() == table.index.tolist()
