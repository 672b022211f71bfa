"""Clusters are real, stable, sensibly many, and described by more than their features."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.cluster import DBSCAN, KMeans, MiniBatchKMeans
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

import mlwidgets as mlw
from explorers import act, drawn, run_script

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def blobs(centres, rows=80, spread=0.1):
    X, _ = datasets.make_blobs(
        rows if np.ndim(rows) else [rows] * len(centres),
        centers=centres,
        cluster_std=spread,
        random_state=1,
        shuffle=False,
    )
    return pd.DataFrame(X).add_prefix("x")


def heavy(r, rows, columns, freedom):
    return r.normal(size=(rows, columns)) / np.sqrt(r.chisquare(freedom, (rows, 1)) / freedom)


def kinds(w):
    return {note.kind: note for note in w.notes}


NO_GROUPS = {
    "uniform": lambda r: r.random((400, 2)),
    "one column": lambda r: r.random((300, 1)),
    "correlated": lambda r: r.normal(size=(400, 4)) @ r.normal(size=(4, 4)),
    "skewed": lambda r: r.lognormal(size=(400, 3)),
    "rounded": lambda r: r.integers(18, 45, (800, 2)),
    "ratings": lambda r: r.integers(1, 6, (300, 4)),
    "far values": lambda r: r.standard_cauchy((400, 2)),
    "far together": lambda r: heavy(r, 500, 10, 5),
    "far and correlated": lambda r: heavy(r, 500, 3, 2) @ r.normal(size=(3, 3)),
    "spending": lambda r: np.round(r.exponential(size=(500, 4)) * r.lognormal(3, 1, (500, 1))),
    "mixed": lambda r: pd.DataFrame(
        {"a": r.normal(size=300), "b": r.random(300), "c": r.choice(list("uvw"), 300)}
    ).mask(r.random((300, 3)) < 0.05),
}
GROUPS = {
    "a grid": lambda r: blobs(SQUARE, 50, 0.2),
    "few rows": lambda r: blobs(SQUARE[:3], 12),
    "a rare group": lambda r: blobs(SQUARE[::3], [480, 20]),
    "among idle columns": lambda r: np.c_[blobs(SQUARE[:3], 100, 0.15), r.normal(size=(300, 12))],
    "with heavy tails": lambda r: heavy(r, 450, 8, 3) + r.normal(0, 2, (3, 8)).repeat(150, 0),
    "big spenders": lambda r: np.exp(
        r.normal(np.c_[np.repeat([0, 2.5], [450, 50])], 0.5, (500, 3))
    ),
    "moons": lambda r: datasets.make_moons(300, noise=0.06, random_state=0)[0],
    "rings": lambda r: datasets.make_circles(300, noise=0.05, factor=0.5, random_state=0)[0],
    "iris": lambda r: datasets.load_iris().data,
    "wine": lambda r: datasets.load_wine().data,
}


@pytest.mark.parametrize("name", [*NO_GROUPS, *GROUPS])
def test_only_a_table_without_groups_is_warned_of(name):
    table = (NO_GROUPS | GROUPS)[name](np.random.default_rng(5))
    note = kinds(mlw.KMeansExplorer(table, n_clusters=3)).get("no_clusters")
    assert bool(note and note.warning) == (name in NO_GROUPS)


@pytest.mark.parametrize("file", ["Mall_Customers.csv", "penguins.csv", "seeds_dataset.txt"])
def test_real_tables_open_at_a_few_real_clusters(reference, file):
    w = mlw.explore(reference / file)
    assert 2 <= w.n_clusters <= 6
    assert "no_clusters" not in kinds(w)


def test_a_cut_through_a_round_group_is_unstable():
    table = blobs([[0, 0], [0, 3], [3, 0]], [400, 60, 60], 0.3)
    assert mlw.KMeansExplorer(table, n_clusters=3).profile["stability"].min() > 0.99
    w = mlw.KMeansExplorer(table, n_clusters=5, scale=None)
    stable = w.profile["stability"]
    assert stable[w.labels.iloc[400:].unique()].min() > 0.99
    assert stable[w.labels.iloc[:400].unique()].max() < 0.85
    assert drawn(w).page.picture.side.count("stable 1.00") == 2


@pytest.mark.parametrize("model", ["adopted", "KMeans", "GaussianMixture"])
@pytest.mark.parametrize("trapped", [True, False])
def test_stability_comes_from_fresh_starts(model, trapped):
    table = blobs([[0, 0], [0, 1], [3, 0], [3, 1]], spread=0.05)
    start = np.array([[1.5, 0], [1.5, 1]] if trapped else [[0, 0.5], [3, 0.5]])
    if model == "adopted":
        w = mlw.KMeansExplorer(table, n_clusters=2, scale=None)
        w.steps(start).finish().adopt()
    else:
        mixture = GaussianMixture(2, means_init=start, precisions_init=[9 * np.eye(2)] * 2)
        own = KMeans(2, init=start) if model == "KMeans" else mixture
        w = mlw.Explorer(table, estimator=own, scale=None)
    assert (w.labels[0] != w.labels[80]) == trapped
    assert w.profile["stability"].between(*(0, 0.5) if trapped else (0.99, 1)).all()


def mixed_groups():
    r = np.random.default_rng(0)
    table = blobs(4 * np.eye(3, 6), 100, 0.3)
    return table.assign(**{name: r.choice(list("uvw"), 300) for name in "abc"})


@pytest.mark.parametrize("model", ["dbscan", make_pipeline(RobustScaler(), DBSCAN())])
def test_dbscan_takes_its_reach_from_the_rows(model):
    table = mixed_groups()
    w = mlw.explore(table, model=model)
    assert (w.labels == -1).mean() <= 0.1
    np.testing.assert_array_equal(run_script(w, table)["labels"], w.labels)


def test_dbscan_finds_groups_in_any_units():
    w = mlw.explore(blobs(SQUARE) * 1000, model="dbscan", scale=None)
    assert (w.profile.drop(-1)["size"] > 60).sum() == 4


def test_a_reach_that_is_given_or_that_works_is_kept():
    table = mixed_groups()
    assert mlw.explore(table, model=DBSCAN(eps=0.4)).eps == 0.4
    w = mlw.explore(table, model="dbscan", eps=0.5)
    assert (w.labels == -1).mean() > 0.95 and "eps=0.5" in repr(w)
    assert mlw.explore(blobs(SQUARE), model="dbscan").eps == 0.5


def test_noise_has_no_stability():
    stable = mlw.Explorer(mlw.datasets.customers(), estimator=DBSCAN(eps=0.45)).profile["stability"]
    assert np.isnan(stable[-1])
    assert stable.median() > 0.8


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize("levels", [["no", "yes"], [0, 1], list("abc")])
def test_an_unrelated_category_does_not_split_the_groups(levels, scale):
    table = blobs(SQUARE[:3], spread=0.04).assign(member=np.resize(levels, 240))
    w = mlw.explore(table, scale=scale)
    if scale == "standard":
        assert w.n_clusters == 3
        assert w.labels.groupby(np.arange(240) // 80).nunique().max() == 1
    assert w.n_clusters < 3 * len(levels)
    fix = kinds(w)["passed_over"].fix
    assert w.set_params(**fix.changes).n_clusters == 3 * len(levels)


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_yes_and_no_weigh_the_same_however_they_are_written(gaps):
    r = np.random.default_rng(0)
    table, flags = blobs(SQUARE, spread=0.2), pd.Series(r.integers(0, 2, 320))
    flags = flags.mask(r.random(320) < gaps)
    written = flags, flags.map({0: "no", 1: "yes"}), flags.map({0: False, 1: True})
    first, *others = (mlw.explore(table.assign(member=column)) for column in written)
    assert first.n_clusters == 4
    for w in others:
        pd.testing.assert_frame_equal(w.sweep(), first.sweep())


def test_a_category_that_goes_with_the_groups_counts():
    table = blobs(SQUARE).assign(member=np.repeat(["no", "yes", "yes", "no"], 80))
    w = mlw.explore(table)
    assert w.n_clusters == 4
    assert "passed_over" not in kinds(w)


def test_a_far_row_does_not_decide_k():
    table = blobs(SQUARE)
    table.iloc[7] = 12
    assert (mlw.explore(table, scale=None).profile["size"] >= 79).sum() == 4


@pytest.mark.parametrize("count", [10, 14])
def test_the_curve_follows_clear_clusters_past_its_end(count):
    w = mlw.explore(blobs([divmod(n, 4) for n in range(count)], 25, 0.05))
    assert w.n_clusters == count < w.sweep().index[-1]
    assert f"Best at {count}" in drawn(w).page.curve.foot


def test_a_curve_that_only_rises_is_not_cut_at_its_end():
    w = mlw.explore(np.random.default_rng(0).random((500, 5)))
    assert w.sweep()["silhouette"].idxmax() == 10 > w.n_clusters


def test_the_best_reach_keeps_most_rows():
    w = mlw.Explorer(mlw.datasets.customers(), estimator=DBSCAN())
    curve, frame = w._fit.curve(), w.sweep()
    assert frame["noise"].max() > 0.5
    assert frame["silhouette"][frame["noise"] >= 0.5].isna().all()
    w.eps = curve.values[curve.best]
    assert (w.labels == -1).mean() == frame["noise"].iloc[curve.best] < 0.2
    assert w.labels.max() == 4


@pytest.mark.parametrize("levels", [(0, 1), ("No", "Yes"), (False, True)])
def test_the_profile_describes_unused_columns(levels):
    r = np.random.default_rng(0)
    left = r.random(240) < np.repeat([0.45, 0.05, 0.05], 80)
    table = blobs(SQUARE[:3]).assign(
        churn=np.array(levels)[left.astype(int)],
        tenure=r.normal(30, 5, 240),
        region=r.choice(["north", "south", "east"], 240),
        customer_id=np.arange(240),
    )
    w = mlw.explore(table, features=["x0", "x1"])
    profile = w.profile
    np.testing.assert_allclose(profile["churn"], pd.Series(left).groupby(w.labels).mean())
    np.testing.assert_allclose(profile["tenure"], table["tenure"].groupby(w.labels).mean())
    assert set(profile["region"]) <= set(table["region"])
    assert "customer_id" not in profile
    assert list(w.centers) == ["x0", "x1"]
    rates = f"Also more often churn ({left[:80].mean():.0%} vs {left.mean():.0%})."
    assert profile["description"][w.labels[0]].endswith(rates)
    assert not profile["description"].str.contains("tenure|region").any()
    assert "not used" in act(w, "drawer", "profile").drawers.html


@pytest.mark.parametrize("model", ["kmeans", KMeans(3), MiniBatchKMeans(3)])
def test_predict_agrees_far_from_zero(model):
    table = blobs(SQUARE[:3]) * 100 + [1.7e12, 0]
    w = mlw.explore(table, model=model, scale=None, n_clusters=3)
    assert w.profile["size"].tolist() == [80] * 3
    assert w.predict(table).equals(w.labels)
    np.testing.assert_array_equal(run_script(w, table)["model"].predict(table), w.labels)
    np.testing.assert_allclose(w.centers, table.groupby(w.labels).mean(), rtol=0, atol=3)
