"""Each shortcut against a scikit-learn fit for every value."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, ensemble, linear_model, neighbors, tree
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import mlwidgets as mlw
from mlwidgets.core.recipe import Recipe
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.catalogue import MODELS
from mlwidgets.models.sweeps.shortcut import output
from mlwidgets.runtime.cores import one_core
from mlwidgets.runtime.isolation import isolated
from problems import make_problem

Logistic = linear_model.LogisticRegression
COSTS, ALPHAS, COUNTS = [10.0, 0.001, 0.1, 1000.0], [0.001, 1.0, 0.03], [4, 1, 12, 4]


def generated(classes, rows=400, **options):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    X["kind"] = rng.choice(list("xyz"), rows)
    y = 20 + 2 * X.a + X.b**2 + (X.kind == "x") + rng.normal(size=rows)
    if not classes:
        return make_problem("regression", X, y, **options)
    labels = pd.qcut(y, classes, labels=list("pqrs")[:classes]).astype(str)
    return make_problem("classification", X, labels, **options)


def both(estimator, problem, name, grid, fold=0):
    """The shortcut's outputs, and scikit-learn's."""
    algorithm = EstimatorAlgorithm(estimator)
    with isolated(), one_core():
        _, fast = algorithm.outputs(problem, fold, {}, name, grid)
        data = problem.encoded(algorithm.encoding(problem, {}), fold)
        y = problem.y[data.fit_rows]
        y = problem.classes[y] if len(problem.classes) else y
        models = (algorithm.estimator(problem, {name: value}) for value in grid)
        return fast, np.array([output(m.fit(data.X_fit, y), data.X_check) for m in models])


def logged(regressor):
    return TransformedTargetRegressor(regressor, func=np.log, inverse_func=np.exp)


@pytest.mark.parametrize(
    ("estimator", "classes", "name", "grid", "within"),
    [
        (Logistic(), 2, "C", COSTS, 0.01),
        (Logistic(), 4, "C", COSTS, 0.01),
        (Logistic(class_weight={"p": 5}, fit_intercept=False), 3, "C", COSTS, 0.01),
        (make_pipeline(PCA(2), Logistic()), 3, "logisticregression__C", COSTS, 0.01),
        (MODELS["regression"]["lasso"](), 0, "regressor__alpha", ALPHAS, 0.01),
        (MODELS["regression"]["elastic_net"](), 0, "regressor__alpha", ALPHAS, 0.01),
        (linear_model.Lasso(positive=True), 0, "alpha", ALPHAS, 0.01),
        (logged(linear_model.Ridge()), 0, "regressor__alpha", ALPHAS, 1e-8),
        (linear_model.Ridge(fit_intercept=False), 0, "alpha", ALPHAS, 1e-8),
        (neighbors.KNeighborsRegressor(), 0, "n_neighbors", COUNTS, 1e-8),
        (neighbors.KNeighborsRegressor(weights="distance", p=1), 0, "n_neighbors", COUNTS, 1e-8),
        (neighbors.KNeighborsClassifier(), 3, "n_neighbors", COUNTS, 1e-8),
        (ensemble.RandomForestClassifier(8), 3, "max_depth", COUNTS, 1e-8),
        (ensemble.ExtraTreesRegressor(8), 0, "max_depth", COUNTS, 1e-8),
        (ensemble.RandomForestRegressor(), 0, "n_estimators", COUNTS, 1e-8),
        (ensemble.HistGradientBoostingClassifier(), 3, "max_iter", COUNTS, 1e-8),
        (ensemble.GradientBoostingRegressor(subsample=0.5), 0, "n_estimators", COUNTS, 1e-8),
        (
            ensemble.HistGradientBoostingRegressor(
                learning_rate=1, early_stopping=True, n_iter_no_change=1
            ),
            0,
            "max_iter",
            [1, 30, 60],
            1e-8,
        ),
    ],
)
def test_outputs_are_scikit_learns(estimator, classes, name, grid, within):
    np.testing.assert_allclose(*both(estimator, generated(classes), name, grid), atol=within)


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (tree.DecisionTreeClassifier(), 2),
        (tree.DecisionTreeRegressor(), 0),
        (ensemble.RandomForestRegressor(3), 0),
    ],
)
def test_cut_trees_stay_within_a_point(estimator, classes):
    problem, gaps = generated(classes, rows=4000), []
    errors = problem.probability_errors if classes else problem.errors
    for fold, (_, rows) in enumerate(problem.folds):
        fast, slow = (errors(rows, o) for o in both(estimator, problem, "max_depth", COUNTS, fold))
        gaps.append(fast - slow if classes else fast / slow - 1)
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.01


def test_classes_that_separate_get_scikit_learns_own_stop():
    problem = make_problem("classification", *datasets.load_wine(return_X_y=True))
    np.testing.assert_allclose(*both(Logistic(), problem, "C", COSTS), atol=0.01)


def test_tied_neighbours_are_scikit_learns():
    rng = np.random.default_rng(0)
    problem = make_problem("regression", rng.integers(0, 3, (300, 2)), rng.normal(size=300))
    found = both(neighbors.KNeighborsRegressor(), problem, "n_neighbors", COUNTS)
    np.testing.assert_allclose(*found)


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    problem = make_problem("regression", rng.normal(size=(30, 50)), rng.normal(size=30))
    np.testing.assert_allclose(*both(linear_model.Ridge(), problem, "alpha", ALPHAS), atol=1e-8)


def test_a_class_that_a_fold_lacks_has_no_chance():
    X = np.random.default_rng(0).normal(size=(101, 2))
    with isolated():
        problem = make_problem("classification", X, ["b", "c"] * 50 + ["a"])
        fold = next(n for n, (_, check) in enumerate(problem.folds) if 100 in check)
    fast, slow = both(Logistic(), problem, "C", COSTS, fold)
    assert not fast[..., 0].any()
    np.testing.assert_allclose(fast[..., 1:], slow, atol=0.01)


class Own(linear_model.Lasso):
    pass


@pytest.mark.parametrize(
    ("estimator", "classes", "name", "grid"),
    [
        (Logistic(solver="liblinear"), 2, "C", COSTS),
        (Logistic(max_iter=3), 2, "C", COSTS),
        (Logistic(), 2, "C", [1.0, -1.0]),
        (Own(), 0, "alpha", ALPHAS),
        (linear_model.Lasso(max_iter=2), 0, "alpha", ALPHAS),
        (ensemble.RandomForestRegressor(2, max_leaf_nodes=5), 0, "max_depth", COUNTS),
        (ensemble.RandomForestRegressor(2, ccp_alpha=0.1), 0, "max_depth", COUNTS),
        (ensemble.RandomForestRegressor(2), 0, "max_depth", [2, None]),
        (neighbors.KNeighborsRegressor(metric="cosine"), 0, "n_neighbors", COUNTS),
        (neighbors.KNeighborsRegressor(), 0, "n_neighbors", [5000]),
    ],
)
def test_no_shortcut_where_it_would_be_unfaithful(estimator, classes, name, grid):
    with isolated():
        algorithm = EstimatorAlgorithm(clone(estimator))
        assert algorithm.sweep_fold(generated(classes), 0, {}, name, grid) is None


@pytest.mark.parametrize("model", ["lasso", "knn", "boosting"])
def test_an_explorers_curve_meets_its_score(model):
    w = mlw.explore(mlw.datasets.houses(), "price", model=model, cv=2)
    name = w._fit.algorithm.swept
    curve = w.sweep([getattr(w, name)])
    assert curve["error"].iloc[0] == pytest.approx(w.scores.cv.rmse, rel=0.01)
    w.close()


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("logistic", {"metric": "log_loss"}),
        ("logistic", {"costs": {"false_negative": 3, "false_positive": 1}}),
        ("boosting", {"metric": "roc_auc"}),
        ("forest", {"metric": "average_precision", "n_estimators": 5, "max_depth": 3}),
        ("lasso", {"metric": "mae", "log_target": True}),
        ("knn", {"metric": "rmsle"}),
    ],
)
def test_fast_curves_serve_the_metric_in_force(model, options, monkeypatch):
    df = mlw.datasets.houses()[:200]
    if model not in ("lasso", "knn"):
        df["price"] = df.price > df.price.median()
    w = mlw.explore(df, "price", model=model, cv=2, **options)
    expected = w._fit.study.problem.metric.as_error(w.scores.cv[w.metric])
    monkeypatch.delattr(Recipe, "on_fold")
    curve = w.sweep([getattr(w, w._fit.algorithm.swept)])
    assert curve["error"].iloc[0] == pytest.approx(expected, rel=0.01)
