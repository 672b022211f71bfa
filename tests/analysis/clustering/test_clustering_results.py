"""The k-means explorer and other clusterers, from Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score

import mlwidgets as mlw

SEVEN = np.array([[1, 10], [1, 11], [1, 12], [3, 20], [3, 23], [3, 21], [3, 25]])


@pytest.fixture
def customers():
    return mlw.datasets.customers().rename(index=lambda row: f"c{row}")


def members(w, name):
    frame = w.to_frame()
    return set(frame.index[frame["cluster"] == name])


@pytest.mark.parametrize("scale", [None, "standard", "minmax"])
def test_seven_points(scale):
    w = mlw.KMeansExplorer(SEVEN, n_clusters=2, scale=scale)
    np.testing.assert_allclose(w.centers.sort_values(0), [[1, 11], [3, 22.25]])


def test_mall_customers(reference):
    features = ["Annual Income (k$)", "Spending Score (1-100)"]
    w = mlw.explore(reference / "Mall_Customers.csv", features=features, scale=None)
    assert w.n_clusters == 5
    assert w.scores.loc["inertia", "train"] == pytest.approx(44448.455448)
    assert sorted(w.profile["size"], reverse=True) == [81, 39, 35, 23, 22]


def test_three_blobs_in_four_clusters():
    X, _ = make_blobs(500, centers=3, random_state=9)
    w = mlw.KMeansExplorer(X, n_clusters=4, random_state=9, scale=None)
    truth = KMeans(4, n_init=10, random_state=9).fit(X)
    np.testing.assert_array_equal(w.labels, truth.labels_)
    np.testing.assert_allclose(w.centers, truth.cluster_centers_)
    assert w.scores.loc["inertia", "train"] == pytest.approx(truth.inertia_)
    each = pd.Series(silhouette_samples(X, truth.labels_)).groupby(truth.labels_).mean()
    np.testing.assert_allclose(w.profile["silhouette"], each, atol=1e-4)
    assert w.sweep([4]).loc[4, "silhouette"] == pytest.approx(
        silhouette_score(X, truth.labels_), abs=1e-4
    )


@pytest.mark.parametrize("test", [0, 0.25])
def test_cluster_numbers_agree_everywhere(test):
    df = mlw.datasets.houses().iloc[::-1]
    w = mlw.KMeansExplorer(df, n_clusters=4, test=test, names={2: "it's <b>"})
    script = {"df": df}
    exec(w.to_code(), script)
    assert w.labels.index.equals(df.index)
    for other in (w.predict(df), w.model.predict(w.data[w.features]), script["labels"]):
        np.testing.assert_array_equal(other, w.labels)
    assert script["clusters"].tolist() == w.to_frame()["cluster"].tolist()
    assert members(w, "it's <b>") == set(df.index[w.labels == 2])
    assert w.profile["size"].tolist() == np.bincount(w.labels).tolist()


def test_the_profile_is_in_original_units():
    df = mlw.datasets.houses().rename(columns={"area": "size"})
    w = mlw.KMeansExplorer(df, features=["size", "district"], n_clusters=5, tol=0)
    groups = df.groupby(w.labels)
    np.testing.assert_allclose(w.profile["size"], groups["size"].mean())
    assert w.profile["cluster size"].tolist() == groups.size().tolist()
    counts = pd.crosstab(w.labels, df["district"])
    assert [counts.loc[pair] for pair in w.centers["district"].items()] == list(counts.max(axis=1))
    largest = w.profile.loc[w.centers["size"].idxmax()]
    expected = f"High size ({largest['size']:.0f} vs {df['size'].mean():.0f})"
    assert largest["description"].startswith(expected)


def test_editing_a_result_changes_nothing(customers):
    w = mlw.KMeansExplorer(customers, n_clusters=3)
    for name in ("labels", "centers"):
        before, edited = getattr(w, name).copy(), getattr(w, name)
        edited.iloc[:] = 7
        assert getattr(w, name).equals(before)


@pytest.mark.parametrize("distinct", [3, 20])
def test_more_clusters_than_distinct_rows_is_refused(distinct):
    X = np.repeat(np.random.default_rng(0).normal(size=(distinct, 2)), 10, axis=0)
    w = mlw.KMeansExplorer(X, n_clusters=2)
    with pytest.raises(ValueError, match=f"n_clusters must be at most {distinct}.*distinct rows"):
        w.n_clusters = distinct + 1
    assert w.n_clusters == 2


@pytest.mark.parametrize("k", [1, 7])
def test_an_undefined_silhouette_is_nan(k):
    w = mlw.KMeansExplorer(SEVEN, n_clusters=k)
    assert np.isnan(w.scores.loc["silhouette", "train"])
    assert w.profile["silhouette"].isna().all()


@pytest.mark.parametrize(
    "change",
    [
        {"random_state": 5},
        {"n_clusters": 6},
        {"scale": "minmax"},
        {"excluded": [0, 1]},
        {"test": 0.2},
    ],
)
def test_names_follow_their_groups(customers, change):
    w = mlw.KMeansExplorer(customers, n_clusters=5)
    young = int(w.centers["age"].idxmin())
    w.names = {young: "young"}
    before = members(w, "young")
    w.set_params(**change)
    assert w.names == {w.centers["age"].idxmin(): "young"}
    assert len(before ^ members(w, "young")) <= 2


def test_names_follow_rows_when_no_feature_is_shared():
    kind = np.repeat(["a", "b", "c"], [30, 20, 10])
    df = pd.DataFrame({"kind": kind, "code": np.repeat([9, 1, 5], [30, 20, 10])})
    w = mlw.KMeansExplorer(df, features=["kind"], n_clusters=3)
    w.names = {int(w.labels[55]): "few"}
    w.set_params(features=["code"], types={"code": "category"}, random_state=1)
    assert members(w, "few") == set(range(50, 60))


def test_a_name_leaves_and_returns_with_its_group(customers):
    w = mlw.KMeansExplorer(customers, n_clusters=5, names=dict(enumerate("abcde")))
    before = {name: members(w, name) for name in "abcde"}
    w.n_clusters = 1
    assert w.names == {}
    assert "names" not in w.to_code()
    w.set_params(n_clusters=5, random_state=3)
    assert w.names != dict(enumerate("abcde"))
    assert {name: members(w, name) for name in "abcde"} == before


def test_names_given_with_a_change_are_for_the_new_clusters(customers):
    w = mlw.KMeansExplorer(customers, n_clusters=5, names={0: "old"})
    w.set_params(n_clusters=2, names={1: "new"})
    assert w.names == {1: "new"}


def test_given_centres_set_k_and_keep_the_curve(customers):
    usual = mlw.KMeansExplorer(customers).sweep()
    w = mlw.KMeansExplorer(customers, init=customers.iloc[:4])
    assert w.n_clusters == 4
    pd.testing.assert_frame_equal(w.sweep().drop(4), usual.drop(4))
    assert w.sweep().loc[4, "inertia"] == pytest.approx(w.scores.loc["inertia", "train"])


@pytest.mark.parametrize("change", [{"n_clusters": 3}, {"features": ["age"]}])
def test_given_centres_are_dropped_when_they_no_longer_fit(customers, change):
    w = mlw.KMeansExplorer(customers, n_clusters=4, init=customers.iloc[:4])
    assert w.set_params(**change).init == "k-means++"


def test_a_clusterer_with_noise_and_no_centres(customers):
    w = mlw.Explorer(customers, estimator=DBSCAN(eps=0.3))
    truth = DBSCAN(eps=0.3).fit_predict((customers - customers.mean()) / customers.std(ddof=0))
    np.testing.assert_array_equal(w.labels, truth)
    np.testing.assert_allclose(w.centers, customers.groupby(truth).mean().drop(-1))
    assert w.profile.loc[-1, "size"] == np.sum(truth == -1) > 0
