"""Weights and exposures reach every metric, fit and fast curve."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlwidgets.core.curve import sweep
from mlwidgets.core.predictions import errors_by_threshold, mean_error
from mlwidgets.core.recipe import Recipe
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.fitting import inner_folds
from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.models.linear.ridge import RidgeRegression
from mlwidgets.models.linear.svr import LinearSupportVector
from mlwidgets.models.metric import METRICS
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.executor import ThreadExecutor
from problems import make_problem


def table(n=160, gaps=True):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 3))).add_prefix("x")
    X["kind"] = rng.choice(list("abc"), n)
    y = X.x0 + (X.kind == "a") + X.x1 * (X.x2 > 0) + rng.normal(0, 0.5, n)
    weight = rng.integers(0, 3, n) + 4.0 * (X.x2 > 0).to_numpy()
    X.loc[:: 9 if gaps else n, "x1"] = np.nan if gaps else 0
    return X, y.to_numpy(), weight


def recipe_of(algorithm, problem, **values):
    algorithm = EstimatorAlgorithm(algorithm) if hasattr(algorithm, "fit") else algorithm
    return Recipe(algorithm, {p.name: p.default for p in algorithm.params(problem)} | values)


@pytest.mark.parametrize("name", [n for n, each in METRICS.items() if each.task.supervised])
def test_whole_weights_score_as_repeated_rows(name):
    rng, metric = np.random.default_rng(0), METRICS[name]
    weight = rng.integers(0, 4, 60)
    if metric.task.has_classes:
        y, outputs = rng.integers(0, 3, 60), rng.dirichlet([1, 1, 1], (2, 60)).round(1)
        outputs = outputs if metric.needs_scores else outputs.argmax(axis=-1)
    else:
        y, outputs = rng.gamma(3, size=60), rng.gamma(3, size=(2, 60))
    repeated = metric.score(Rows(y.repeat(weight)), outputs.repeat(weight, axis=1))
    np.testing.assert_allclose(metric.score(Rows(y, weight / 7), outputs), repeated)


def test_weighted_ranks_and_thresholds_equal_scikit_learn():
    X, y, weight = table()
    problem = make_problem("classification", X, y > 0, weight / 3, balanced=True)
    chances = (1 / (1 + np.exp(-X.x0.to_numpy()))).round(1)
    for name in ("roc_auc", "average_precision"):
        ours = METRICS[name].score(problem.rows, np.c_[1 - chances, chances])
        theirs = getattr(metrics, f"{name}_score")(y > 0, chances, sample_weight=weight)
        assert ours == pytest.approx(theirs)
    [error] = errors_by_threshold(problem, problem.train, chances, np.array([0.3]))
    score = metrics.balanced_accuracy_score(y > 0, chances >= 0.3, sample_weight=weight)
    assert 1 - error == pytest.approx(score)


@pytest.mark.parametrize(
    ("algorithm", "values", "classes"),
    [
        (RidgeRegression(), {"alpha": 30, "degree": 2}, False),
        (LeastSquares(), {}, False),
        (linear_model.Lasso(0.05, tol=1e-9), {}, False),
        (linear_model.LogisticRegression(C=0.05, tol=1e-9), {}, True),
        (make_pipeline(StandardScaler(), linear_model.Ridge(30)), {}, False),
    ],
)
def test_whole_weights_fit_as_repeated_rows(algorithm, values, classes):
    X, y, weight = table(gaps=not hasattr(algorithm, "steps"))
    task, y = ("classification", y > 0) if classes else ("regression", y)
    copies = np.arange(len(X)).repeat(weight.astype(int))
    outputs = []
    for problem in make_problem(task, X, y, weight), make_problem(task, X.iloc[copies], y[copies]):
        model = recipe_of(algorithm, problem, **values).train(problem).pipeline
        outputs.append(model.predict_proba(X) if classes else model.predict(X))
    np.testing.assert_allclose(*outputs, atol=1e-6)


@pytest.mark.parametrize("exposed", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "name", "grid", "values"),
    [
        (RidgeRegression(), "alpha", [0.1, 300], {}),
        (RidgeRegression(), "alpha", [0.1, 300], {"fit_intercept": False}),
        (RidgeRegression(), "alpha", [3, 300], {"degree": 8}),
        (LeastSquares(), "degree", [1, 2], {}),
        (LinearSupportVector(), "C", [0.001, 0.003, 0.01, 0.1], {"epsilon": 0.2}),
        (LinearSupportVector(), "C", [0.001, 0.1], {"loss": "squared_epsilon_insensitive"}),
        (linear_model.Lasso(), "alpha", [0.01, 0.3], {}),
        (linear_model.Ridge(), "alpha", [0.1, 300], {}),
        (ensemble.RandomForestRegressor(3), "max_depth", [2, 4], {}),
        (ensemble.ExtraTreesRegressor(3), "max_depth", [2, 4], {}),
        (ensemble.HistGradientBoostingRegressor(), "max_iter", [2, 5], {}),
        (linear_model.LogisticRegression(class_weight="balanced"), "C", [0.003, 1], {}),
    ],
)
def test_fast_curves_equal_weighted_fits(algorithm, name, grid, values, exposed):
    X, y, weight = table()
    if classes := isinstance(algorithm, linear_model.LogisticRegression):
        problem = make_problem("classification", X, y > 0, weight + exposed)
    else:
        problem = make_problem(
            "regression", X, y, weight, 1 + X.x2.abs().values if exposed else None
        )
    recipe = recipe_of(algorithm, problem, **values)
    assert recipe.algorithm.outputs(problem.as_fitted, 0, recipe.values, name, grid)
    fast = sweep(problem, recipe, name, grid, ThreadExecutor(), True).columns["error"]
    folds = [[recipe.trying(name, v).on_fold(problem, fold) for fold in range(5)] for v in grid]
    rough = classes or name == "C" or isinstance(algorithm, linear_model.Lasso)
    plain = [mean_error(problem, each) for each in folds]
    np.testing.assert_allclose(fast, plain, rtol=2e-3 if rough else 1e-6)


def test_under_an_exposure_the_model_fits_the_rate_and_counts_are_scored():
    X, _, _ = table(gaps=False)
    exposure = np.linspace(1, 9, len(X))
    problem = make_problem("regression", X, (5 + X.x0) * exposure, exposure=exposure)
    recipe = recipe_of(LeastSquares(), problem)
    np.testing.assert_allclose(recipe.train(problem).pipeline.predict(X), 5 + X.x0)
    assert recipe.on_fold(problem, 0).error(problem) < 1e-9


def test_inner_folds_keep_groups_and_times_whole_and_spread_a_rare_class():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 40, 400)
    folds = pd.Series(inner_folds(groups < 5, groups))
    assert folds.groupby(groups).nunique().max() == 1
    assert folds[groups < 5].nunique() == 5
    by_time = pd.Series(inner_folds(groups < 5, times=groups)).groupby(groups)
    assert by_time.nunique().max() == 1
    assert by_time.first().is_monotonic_increasing
