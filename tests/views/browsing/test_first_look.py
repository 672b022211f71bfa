"""The Columns drawer."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, error_shown, picture
from mlwidgets.analysis.browsing.first_look import column_summary, ranked_columns
from mlwidgets.analysis.geometry.axes import OTHER


@pytest.fixture
def df():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(
        {
            "id": [f"r{row}" for row in range(400)],
            "noise": rng.normal(size=400),
            "age": np.arange(400) * 7 % 40 + 20,
            "<town>": rng.choice(list("abcdefg"), 400, p=[0.4, 0.2, 0.15, 0.13, 0.04, 0.04, 0.04]),
            "income": rng.lognormal(10, 1.5, 400),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 400), "D"),
        }
    )
    df["spend"] = df["age"] + 12 * (df["<town>"] == "b") + rng.normal(size=400)
    df.loc[:39, "noise"] = np.nan
    return df


def test_the_figures_are_those_of_pandas_on_the_training_rows(df):
    weights = np.arange(400) % 3 + 1
    w = mlw.RidgeExplorer(df, "spend", sample_weight=weights)
    study, train = w._fit.study, df.assign(weight=weights)[w.to_frame()["split"] == "train"]

    def mean(rows):
        return np.average(rows["spend"], weights=rows["weight"])

    ranked = ranked_columns(study)
    assert list(ranked)[:2] == ["age", "<town>"]
    assert list(ranked.items())[-1] == ("id", None)
    assert ranked["noise"] < 0.03

    towns, shares = column_summary(study, "<town>"), df["<town>"].value_counts(normalize=True)
    assert towns.levels == (*shares.index[:4], OTHER)
    np.testing.assert_allclose(towns.shares, [*shares[:4], shares[4:].sum()])
    expected = [mean(train[train["<town>"] == town]) for town in towns.levels[:4]]
    np.testing.assert_allclose(towns.means[:4, 0], expected)

    age = column_summary(study, "age")
    assert age.span == (20, 59)
    assert len(set(age.shares[:-1])) == 1  # Whole numbers fill their bars evenly.
    assert (np.diff(age.means[:-1, 0]) > 0).all()
    gaps = column_summary(study, "noise").means[-1, 0]
    assert gaps == pytest.approx(mean(train[train["noise"].isna()]))
    income = column_summary(study, "income")
    assert income.log
    assert income.shares.sum() == pytest.approx(1)


def test_the_test_rows_targets_play_no_part(df):
    mask = np.arange(400) % 4 == 0
    tables = df, df.assign(spend=df["spend"].mask(mask, df["income"]))
    one, other = (mlw.RidgeExplorer(table, "spend", test=mask)._fit.study for table in tables)
    assert ranked_columns(one) == ranked_columns(other)
    np.testing.assert_array_equal(*(column_summary(study, "age").means for study in (one, other)))


@pytest.mark.parametrize("classes", [0, 2, 4, None])
def test_a_click_puts_a_column_on_the_picture(df, classes):
    df["spend"] = pd.qcut(df["spend"], classes, list("pqrs")[:classes]) if classes else df["spend"]
    w = mlw.KMeansExplorer(df, n_clusters=3) if classes is None else mlw.explore(df, "spend")
    html = act(w, "drawer", "columns").page.drawers
    assert "&lt;town&gt;" in html
    assert df["day"].min().strftime("%Y-%m-%d") in html
    act(w, "view", "residuals" if classes == 0 else "spread")
    for name in ("income", "age"):
        act(w, "plot_column", name)
        scene = picture(w).plot.scene
        assert scene.x_axis.label.startswith(name)
        assert not scene.y_axis.label.startswith(name)
    assert not error_shown(w)
    w.close()


def test_many_columns_are_ranked_paged_and_searched():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 130))).add_prefix("x")
    w = mlw.RidgeExplorer(X.assign(y=X["x120"] + X["x7"]), "y", alpha=1, features=["x7", "x120"])

    def listed(screen):
        return [part.partition('"')[0] for part in screen.page.drawers.split("Role of ")[1:]]

    first = listed(act(w, "drawer", "columns"))
    assert {*first[:2]} == {"x120", "x7"}
    assert sorted(first + listed(act(w, "turn", ["column", 1]))) == sorted(X.columns)
    assert listed(act(w, "find", None, "x129")) == ["x129"]
    w.close()


def test_a_forecast_is_shown_by_the_tables_rows_and_not_by_its_lags():
    sales = mlw.datasets.sales()
    w = mlw.explore(sales, "units", horizon=2)
    shops = column_summary(w._fit.study, "shop")
    means = sales.groupby("shop")["units"].mean()
    np.testing.assert_allclose(shops.means[:3, 0], means[list(shops.levels[:3])])
    assert "plot_column" not in act(w, "drawer", "columns").drawers.html
    assert "Excel" not in act(w, "drawer", "save").drawers.html
    assert not error_shown(w)


def test_a_text_of_many_words_pools_the_rest():
    rng = np.random.default_rng(0)
    words = rng.choice([f"word{letter}" for letter in "abcdefghijkl"], 300)
    df = pd.DataFrame({"note": [f"the {word} of row{n}" for n, word in enumerate(words)]})
    df["y"] = pd.factorize(words)[0] + rng.normal(0, 0.1, 300)
    w = mlw.explore(df, "y", types={"note": "text"})
    assert OTHER in column_summary(w._fit.study, "note").levels
    assert "“word" in act(w, "drawer", "columns").drawers.html
    assert not error_shown(w)
