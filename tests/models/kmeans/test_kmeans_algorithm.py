import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.pipeline import Pipeline

from mlwidgets.models.kmeans.clusterer import KMeansClustering
from problems import make_problem

KMEANS = KMeansClustering()
SEVEN = [(1, 10), (1, 11), (1, 12), (3, 20), (3, 23), (3, 21), (3, 25)]


def checked(problem, **changes):
    values = {p.name: p.check(changes.get(p.name, p.default)) for p in KMEANS.params(problem)}
    KMEANS.check(problem, values)
    return values


def fitted(problem, **changes):
    values = checked(problem, **changes)
    steps = problem.steps(KMEANS.encoding(problem, values))
    return Pipeline([*steps, ("model", KMEANS.estimator(problem, values))]).fit(problem.X)[-1]


def test_seven_points():
    model = fitted(make_problem("clustering", SEVEN, scale=None), n_clusters=2)
    np.testing.assert_allclose(sorted(model.cluster_centers_.tolist()), [[1, 11], [3, 22.25]])


def test_mall(reference):
    table = pd.read_csv(reference / "Mall_Customers.csv").iloc[:, 3:]
    model = fitted(make_problem("clustering", table, scale=None), n_clusters=5)
    assert model.inertia_ == pytest.approx(44448.455448, abs=1e-6)
    assert sorted(np.bincount(model.labels_)) == [22, 23, 35, 39, 81]


def test_blobs_agree_with_scikit_learn():
    X, _ = make_blobs(500, centers=3, random_state=9)
    model = fitted(make_problem("clustering", X, scale=None, random_state=9), n_clusters=4)
    expected = KMeans(4, n_init=10, random_state=9).fit(X)
    np.testing.assert_array_equal(model.labels_, expected.labels_)
    assert model.inertia_ == pytest.approx(expected.inertia_)


@pytest.mark.parametrize(
    ("distinct", "high", "swept"),
    [(1, 1, [1]), (4, 4, [2, 3, 4]), (12, 12, range(2, 11)), (40, 12, range(2, 11))],
)
def test_k_is_limited_by_the_distinct_rows(distinct, high, swept):
    column = np.r_[np.zeros(3000), np.arange(distinct)]
    problem = make_problem("clustering", {"a": column, "b": np.nan, "c": "same"})
    k = KMEANS.params(problem)[0]
    assert (k.high, k.grid()) == (high, list(swept))
    assert checked(problem, n_clusters=distinct)["n_clusters"] == distinct
    with pytest.raises(ValueError, match=f"n_clusters must be at most {distinct}, .*distinct rows"):
        checked(problem, n_clusters=distinct + 1)


def test_centres_are_given_in_the_users_units():
    table = pd.DataFrame({"kind": list("aaabbbb"), "x": np.array(SEVEN)[:, 0]})
    table["y"] = np.array(SEVEN)[:, 1]
    problem = make_problem("clustering", table, scale="minmax")
    for centres in ([[3, 25], [1.5, 10]], pd.DataFrame({"y": [25, 10], "x": [3, 1.5], "n": 0})):
        model = fitted(problem, n_clusters=2, init=centres)
        np.testing.assert_allclose(model.init, [[1, 1, 4 / 7], [0.25, 0, 4 / 7]])
        assert (model.n_init, model.labels_.tolist()) == (1, [1, 1, 1, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("best", "init must be"),
        ([[1, 2, 3], [4, 5, 6]], r"got shape \(2, 3\)"),
        ([[1, 2], [3]], "init must be"),
        ([[1, 2], [3, np.nan]], "missing or infinite"),
        (pd.DataFrame({"other": [1, 2]}), "init must be"),
        ([[1, 2]], "init gives 1 centre but n_clusters is 2"),
    ],
)
def test_bad_centres_are_refused(init, message):
    with pytest.raises((TypeError, ValueError), match=message):
        checked(make_problem("clustering", SEVEN), n_clusters=2, init=init)
