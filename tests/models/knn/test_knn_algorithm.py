import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from mlwidgets.models.knn import classifier as knn
from mlwidgets.models.knn.every_k import predictions
from problems import make_problem

KNN = knn.NearestNeighbours()


def values_of(problem, **changes):
    return {param.name: param.default for param in KNN.params(problem)} | changes


def pipeline(problem, **changes):
    values = values_of(problem, **changes)
    steps = problem.steps(KNN.encoding(problem, values))
    return Pipeline([*steps, ("model", KNN.estimator(problem, values))])


def curve(problem, grid, **changes):
    values = values_of(problem, **changes)
    folds = range(len(problem.folds))
    return np.mean([KNN.sweep_fold(problem, f, values, "n_neighbors", grid) for f in folds], axis=0)


def one_fit_per_k(X, y, points, ks, weights, p):
    return [KNeighborsClassifier(k, weights=weights, p=p).fit(X, y).predict(points) for k in ks]


@pytest.mark.parametrize(
    ("weights", "p", "balanced"),
    [("uniform", 2, False), ("distance", 1, False), ("distance", 2, True), ("uniform", 2.5, True)],
)
def test_curve_equals_grid_search(weights, p, balanced):
    X, y = make_classification(
        200, 5, n_informative=3, n_classes=3, weights=[0.6, 0.3], random_state=0
    )
    problem = make_problem("classification", X, y, balanced=balanced)
    grid = [40, 1, 2, 160, 6, 6]
    search = GridSearchCV(
        pipeline(problem, weights=weights, p=p),
        {"model__n_neighbors": grid},
        cv=problem.folds,
        scoring="balanced_accuracy" if balanced else "accuracy",
    ).fit(X, y)
    expected = 1 - search.cv_results_["mean_test_score"]
    np.testing.assert_allclose(curve(problem, grid, weights=weights, p=p), expected, atol=1e-12)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 70),
    columns=st.sampled_from([1, 2, 4, 17]),
    levels=st.sampled_from([1, 2, 4, 1000]),
    classes=st.sampled_from([2, 3, 20]),
    weights=st.sampled_from(["uniform", "distance"]),
    p=st.sampled_from([1, 2, 3]),
)
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_tied_distances_are_settled_as_scikit_learn_does(
    seed, rows, columns, levels, classes, weights, p
):
    rng = np.random.default_rng(seed)
    X, points = np.split(rng.integers(levels, size=(rows + 25, columns)).astype(float), [rows])
    y = rng.integers(classes, size=rows)
    ks = rng.integers(1, 1 + rng.integers(1, rows + 1), size=6).tolist()
    expected = one_fit_per_k(X, y, points, ks, weights, p)
    np.testing.assert_array_equal(predictions(X, y, points, ks, weights, p), expected)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("n_points", "p"), [(2500, 2), (200, 2), (200, 1)])
def test_ties_in_a_wide_table(weights, n_points, p):
    rng = np.random.default_rng(0)
    X, points = np.split((rng.random((1000 + n_points, 16)) < 0.1).astype(float), [1000])
    y, ks = rng.integers(2, size=len(X)), [1, 4, 25]
    expected = one_fit_per_k(X, y, points, ks, weights, p)
    np.testing.assert_array_equal(predictions(X, y, points, ks, weights, p), expected)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    "columns", [["Sex", "Embarked"], ["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]]
)
def test_titanic_is_within_half_a_point(reference, columns, weights):
    table = pd.read_csv(reference / "titanic.csv").fillna({"Embarked": "missing"})
    problem = make_problem("classification", table[columns], table["Survived"])
    grid, errors = [*range(1, 9), 15, 40, 99, 200, 400], []
    for fold in range(5):
        data = problem.encoded(KNN.encoding(problem, {}), fold)
        y = problem.y[data.fit_rows]
        predicted = one_fit_per_k(data.X_fit, y, data.X_check, grid, weights, 2)
        errors.append(problem.errors(data.check_rows, np.array(predicted)))
    expected = np.mean(errors, axis=0)
    np.testing.assert_allclose(curve(problem, grid, weights=weights), expected, atol=0.005)


def test_dating_curve(reference):
    table = pd.read_csv(reference / "datingTestSet2.txt", sep="\t", header=None)
    problem = dataclasses.replace(
        make_problem("classification", table[[0, 1, 2]], table[3], scale="minmax"),
        make_folds=lambda: [(np.arange(500, 1000), np.arange(500))],
    )
    wrong = np.rint(500 * curve(problem, range(1, 200)))
    assert wrong[[0, 2, 6, 49, 198]].tolist() == [38, 34, 30, 36, 115]
    assert (wrong.min(), wrong.argmin() + 1) == (30, 6)


def test_smarket(reference):
    table = pd.read_csv(reference / "Smarket.csv")
    past, future = np.flatnonzero(table["Year"] < 2005), np.flatnonzero(table["Year"] == 2005)
    problem = dataclasses.replace(
        make_problem("classification", table[["Lag1", "Lag2"]], table["Direction"], scale=None),
        make_folds=lambda: [(past, future)],
    )
    assert 1 - curve(problem, [1, 3]) == pytest.approx([0.5, 0.531746], abs=1e-6)
    model = pipeline(problem, n_neighbors=3).fit(problem.X.iloc[past], problem.y[past])
    assert model.score(problem.X.iloc[future], problem.y[future]) == pytest.approx(0.531746)


def test_limits_follow_the_data():
    problem = make_problem("classification", np.arange(50.0), np.arange(50) % 2)
    k, _, p = KNN.params(problem)
    assert k.grid() == list(range(1, 41))
    with pytest.raises(ValueError, match=r"n_neighbors must be at most 40, .*fold.*smaller k"):
        k.check(41)
    assert [repr(p.check(value)) for value in (1, 2.0, np.int64(2), 1.5)] == ["1", "2", "2", "1.5"]
    with pytest.raises(ValueError, match="p must be at least 1"):
        p.check(0.5)
    with pytest.raises(TypeError, match="p must be a number"):
        p.check("manhattan")
    assert KNN.sweep_fold(problem, 0, values_of(problem), "p", [1, 2]) is None
    assert pickle.loads(pickle.dumps(p)) == p


@pytest.mark.parametrize(
    ("rows", "columns", "sampled"),
    [
        (20_000, 8, False),
        (10_000, 500, False),
        (100_000, 2, False),
        (37_500, 10, True),
        (4_000_000, 1, True),
    ],
)
def test_only_long_jobs_are_sampled(rows, columns, sampled):
    problem = dataclasses.replace(
        make_problem("classification", np.zeros((10, columns)), np.arange(10) % 2),
        train=np.arange(rows),
        smallest_fold=rows * 4 // 5,
    )
    assert (KNN.scored_rows(problem) is not None) == sampled


def test_sampled_curve_scores_the_sampled_rows(monkeypatch):
    monkeypatch.setattr(knn, "PATIENCE", 0)
    monkeypatch.setattr(knn, "SAMPLED_ROWS", 30)
    X, y = make_classification(400, 4, flip_y=0.3, random_state=0)
    problem = make_problem("classification", X, y)
    fit, check = problem.folds[0]
    rows = problem.sample(check, 30)
    accuracy = pipeline(problem).fit(X[fit], y[fit]).score(X[rows], y[rows])
    errors = KNN.sweep_fold(problem, 0, values_of(problem), "n_neighbors", [5])
    assert errors == pytest.approx([1 - accuracy])
