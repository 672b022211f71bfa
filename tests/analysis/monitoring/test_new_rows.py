"""Next month's rows: whether they have drifted, and how the model scores on them."""

import base64
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import mlwidgets as mlw
from explorers import act, error_shown
from mlwidgets.widgets.actions.predictions import on_score_file

RIDGE = {"model": "ridge", "alpha": 1.0}


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    df = pd.DataFrame(
        {
            "charges": rng.normal(65, 25, rows),
            "usage": rng.uniform(0, 100, rows),
            "noise": rng.normal(size=rows),
            "refund": rng.exponential(50, rows) * (rng.random(rows) < 0.1),
            "plan": rng.choice(["month", "year", "two years"], rows, p=[0.5, 0.3, 0.2]),
            "town": [f"town {n}" for n in rng.zipf(1.3, rows) % 400],
        }
    )
    risk = df["charges"] / 25 - df["usage"] / 40 + (df["plan"] == "month") + rng.normal(size=rows)
    return df.assign(risk=risk, left=np.where(risk > 2.5, "yes", "no"))


@pytest.fixture(scope="module")
def w():
    return mlw.explore(customers(1500, 0).drop(columns="risk"), "left", model="logistic", C=1.0)


@pytest.mark.parametrize("rows", [10, 30, 100, 1000, 200_000])
def test_rows_from_the_same_source_raise_nothing(w, rows):
    for seed in range(1, 2 if rows > 1000 else 9):
        assert not w.drift(customers(rows, seed))["drifted"].any()


@pytest.mark.parametrize(
    ("column", "change", "rows"),
    [
        ("charges", lambda v: v * 1.3, 562),
        ("usage", lambda v: v / 100, 20),
        ("usage", lambda v: v.mask(v.index % 2 == 0), 300),
        ("plan", lambda v: v.replace("month", "monthly"), 100),
    ],
)
def test_a_change_that_matters_is_named_first_and_warned_of(w, column, change, rows):
    new = customers(rows, 1)
    new[column] = change(new[column])
    table = w.drift(new)
    assert list(table) == ["shift", "drifted", "before", "now"]
    assert table.index[table["drifted"]].tolist() == [column] == [table.index[0]]
    with pytest.warns(UserWarning, match=f"drifted.*{column} was") as caught:
        w.to_frame(new)
    assert caught[0].filename == __file__


def test_harm_decides_the_order_and_before_and_now_are_means():
    w = mlw.explore(customers(4000, 0)[["charges", "usage", "noise", "risk"]], "risk", **RIDGE)
    new = customers(2000, 1).assign(noise=lambda d: d.noise + 0.8, charges=lambda d: d.charges + 12)
    table = w.drift(new)
    assert table.index[:2].tolist() == ["charges", "noise"]
    assert table["drifted"].tolist() == [True, False, False]
    assert table.loc["noise", "shift"] == pytest.approx(0.8**2, rel=0.2)
    assert table.loc["charges", "now"] == pytest.approx(new["charges"].mean())
    assert table.loc["charges", "before"] == pytest.approx(65, abs=1)


def test_time_and_the_seasons_are_no_drift():
    rng, day = np.random.default_rng(0), np.arange(1300)
    heat = 15 + 10 * np.sin(day / 365.25 * 2 * np.pi) + rng.normal(0, 2, 1300)
    df = pd.DataFrame({"date": pd.date_range("2020", periods=1300), "heat": heat})
    df["sales"] = 3 * heat + day / 50 + rng.normal(size=1300)
    w = mlw.explore(df[:1100], "sales", time="date", **RIDGE)
    for start in range(1100, 1280, 30):
        assert not w.drift(df[start : start + 30])["drifted"].any()
    assert w.drift(df[1160:1190].assign(heat=lambda d: d.heat * 1.8 + 32)).loc["heat", "drifted"]


def test_a_few_new_groups_are_no_drift():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(140), 20)
    df = pd.DataFrame({"who": who, "age": rng.normal(50, 10, 140)[who], "x": rng.random(2800)})
    df["y"] = df["age"] + df["x"] + rng.normal(size=2800)
    w = mlw.explore(df[:2000], "y", groups="who", **RIDGE)
    for start in range(2000, 2800, 100):
        assert not w.drift(df[start : start + 100])["drifted"].any()


def test_a_clustering_drifts_too_and_has_no_outcomes():
    w = mlw.explore(customers(300, 0)[["charges", "usage"]], model="kmeans", n_clusters=3)
    assert w.drift(customers(200, 1).eval("usage = usage / 100")).loc["usage", "drifted"]
    with pytest.raises(AttributeError, match="Only a classifier or a regressor has evaluate"):
        w.evaluate(customers(20, 1))


def test_evaluate_gives_scikit_learns_scores_and_skips_rows_with_no_outcome():
    w = mlw.explore(customers(400, 0).drop(columns="risk"), "left", model="tree", metric="roc_auc")
    new, before = customers(300, 1), w.scores
    scored = w.to_frame(new)[50:]
    table = w.evaluate(new.assign(left=new["left"].str.upper().mask(new.index < 50)))
    pd.testing.assert_frame_equal(table.drop(columns="new"), before)
    assert table.loc["accuracy", "new"] == np.mean(scored["left"] == scored["predicted"])
    auc = metrics.roc_auc_score(scored["left"], scored["probability"])
    assert table.loc["roc_auc", "new"] == pytest.approx(auc)
    with pytest.raises(ValueError, match=r'no outcomes.*"left"'):
        w.evaluate(new.drop(columns="left"))
    with pytest.raises(ValueError, match='"maybe" in "left", and the model knows only'):
        w.evaluate(new.assign(left="maybe"))


def test_evaluate_takes_numbers_and_counts_a_new_class_as_missed():
    df, new = customers(300, 0).drop(columns="left"), customers(100, 1)
    w = mlw.explore(df, "risk", **RIDGE)
    rmse = metrics.root_mean_squared_error(new["risk"], w.to_frame(new)["predicted"])
    assert w.evaluate(new).loc["rmse", "new"] == pytest.approx(rmse)
    w = mlw.explore(df, "plan", model="tree", metric="log_loss")
    new.loc[:9, "plan"] = "trial"
    right = np.mean(w.to_frame(new)["predicted"] == new["plan"])
    assert w.evaluate(new).loc["accuracy", "new"] == right


def upload(w, frame):
    content = base64.b64encode(frame.to_csv(index=False).encode()).decode()
    sent = {"name": "may.csv", "data": f"data:;base64,{content}"}
    return act(w, "score_file", None, sent).drawers.html


def test_the_page_says_what_became_of_a_scored_file():
    df, new = customers(500, 0).drop(columns="left"), customers(200, 1)
    w = mlw.explore(df, "risk", **RIDGE)
    act(w, "drawer", "save")
    with warnings.catch_warnings(action="error", category=UserWarning):
        shown = upload(w, new)
    assert "No column has moved" in shown
    assert f"<b>{w.evaluate(new).loc['rmse', 'new']:#.3g}</b>" in shown
    shown = upload(w, new.assign(usage=new["usage"] / 100, plan="<i>", risk="soon"))
    assert (shown.count("<figure"), "<i>" in shown, error_shown(w)) == (2, False, "")
    assert "2 columns have moved" in shown
    assert "must hold numbers" in shown
    w.alpha = 2.0
    assert "may.csv" not in act(w, "dismiss", "nothing").drawers.html
    w.close()


def test_a_scored_file_keeps_its_text_and_is_refused_in_plain_words(tmp_path):
    w = mlw.explore(customers(200, 0).drop(columns="left"), "risk", **RIDGE)
    new = customers(3, 1).assign(region=["NA", "Europe", "null"], usage=["NA", "3", "4"])
    new.to_csv(tmp_path / "may.csv", index=False)
    frame = w.to_frame(tmp_path / "may.csv")
    assert frame["region"].tolist() == ["NA", "Europe", "null"]
    assert frame["caution"][0].startswith("usage = (missing)")
    upload(w, new.drop(columns="plan"))
    assert error_shown(w).startswith('may.csv lacks the column "plan", which the model needs.')
    w.close()


@pytest.mark.parametrize(
    ("name", "content", "ending"),
    [
        ("a.xlsx", b"not a zip", "that its name says. Save it again."),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0", "Save it as CSV, Excel or Parquet."),
        ("a.csv", b"x,z\n1,2\n", "can be left empty."),
    ],
)
def test_a_file_that_cannot_be_scored_is_refused_in_a_users_words(name, content, ending):
    w = mlw.explore(mlw.datasets.iris(), "species", n_neighbors=3)
    sent = {"name": name, "size": len(content), "data": f",{base64.b64encode(content).decode()}"}
    with pytest.raises(ValueError, match=f"{name}.*{ending}$"):
        on_score_file(w._state, None, sent)
