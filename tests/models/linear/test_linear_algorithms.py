from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlwidgets.models.linear.collinearity import collinear
from mlwidgets.models.turns import in_turn
from regressions import (
    OLS,
    RIDGE,
    SVR,
    fitted,
    mixed_table,
    regression,
    settings,
    shuffled,
    six_houses,
)

SEVENTH_HOUSE = pd.DataFrame({"number": [7], "area": [170]})


def table(reference, file, target, features=None):
    frame = pd.read_csv(reference / file)
    return frame[features] if features else frame.drop(columns=target), frame[target]


def test_six_houses_by_least_squares():
    model, fit, _ = fitted(OLS, six_houses())
    assert_allclose(fit.coefficients, [1853.37423313, -21.7791411])
    assert_allclose(
        [fit.intercept, *model.predict(SEVENTH_HOUSE)], [7215.950920245, 16487.11656442]
    )


def test_six_houses_by_ridge():
    model, fit, _ = fitted(RIDGE, six_houses(scale=None), alpha=1)
    assert_allclose(fit.coefficients, [10.00932795, 16.11613094])
    assert_allclose([fit.intercept, *model.predict(SEVENTH_HOUSE)], [6935.001421211, 9744.80897725])


def test_advertising(reference):
    X, y = table(reference, "Advertising.csv", "Sales", ["TV", "Radio", "Newspaper"])
    problem = regression(X, y)
    model, fit, _ = fitted(OLS, problem)
    assert_allclose([fit.intercept, *fit.coefficients], [2.9389, 0.0458, 0.1885, -0.001], atol=5e-5)
    assert model.score(X, y) == pytest.approx(0.897, abs=5e-4)
    assert collinear(problem) == []


def test_boston_by_least_squares(reference):
    problem = regression(*table(reference, "BostonHousing.csv", "medv", ["lstat", "age"]))
    fit = fitted(OLS, problem)[1]
    assert_allclose([fit.intercept, *fit.coefficients], [33.2228, -1.0321, 0.0345], atol=5e-5)


def test_boston_by_svr(reference):
    X, y = table(reference, "BostonHousing.csv", "medv")
    model = fitted(SVR, regression(X, y), C=0.1)[0]
    assert model.score(X, y) == pytest.approx(0.708, abs=5e-4)
    assert_allclose(model.predict(X[:3]), [28.4, 23.9, 29.9], atol=0.05)


def test_boston_and_penguins_are_not_called_collinear(reference):
    X, y = table(reference, "BostonHousing.csv", "medv")
    for seed in range(10):
        rows = np.random.default_rng(seed).permutation(len(X))[:380]
        assert collinear(regression(X.iloc[rows], y.iloc[rows])) == []
    X, y = table(reference, "penguins.csv", "year")
    assert collinear(regression(X, y)) == []


def test_california_by_svr_at_its_defaults(reference):
    X, y = table(reference, "california_housing.csv", "median_house_value")
    problem = regression(X, y, shuffled())
    assert fitted(SVR, problem)[0].score(X.iloc[problem.test], y.iloc[problem.test]) > 0.55


@pytest.mark.parametrize("intercept", [True, False])
def test_least_squares_whatever_the_sizes(intercept):
    sizes = np.array([1e-9, 1, 1e12])
    X = np.random.default_rng(0).normal(3, 1, (50, 3)) * sizes
    problem = regression(X, X @ (1 / sizes), scale=None)
    assert_allclose(fitted(OLS, problem, fit_intercept=intercept)[1].coefficients, 1 / sizes, 1e-10)


@pytest.mark.parametrize("algorithm", [OLS, RIDGE, SVR])
@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize("degree", [1, 2])
def test_no_intercept_means_through_the_origin(algorithm, scale, degree):
    problem = six_houses(scale=scale)
    model, fit, _ = fitted(algorithm, problem, fit_intercept=False, degree=degree)
    assert fit.intercept == 0
    assert model.predict(SEVENTH_HOUSE * 0) == 0


@pytest.mark.parametrize("algorithm", [OLS, RIDGE, SVR])
def test_more_columns_than_rows(algorithm):
    X = np.random.default_rng(0).normal(size=(20, 200))
    problem = regression(X, X[:, 0])
    algorithm.check(problem, settings(algorithm, problem))
    model, fit, _ = fitted(algorithm, problem)
    assert model.score(problem.X, problem.y) > 0.99
    assert fit.coefficients.idxmax() == 0


@pytest.mark.parametrize(
    ("shape", "message"),
    [((20, 50), "23,425 terms from 50 numeric columns"), ((60_000, 20), "106,200,000 cells")],
)
def test_too_many_terms_are_refused_with_the_count(shape, message):
    problem = regression(np.zeros(shape), np.zeros(shape[0]))
    with pytest.raises(ValueError, match=f"degree=3 .*{message}"):
        RIDGE.check(problem, settings(RIDGE, problem, degree=3))


@pytest.mark.parametrize(("shape", "top"), [((200, 1), 10), ((30, 3), 3), ((100, 500), 1)])
def test_degree_slider_stops_where_the_table_does(shape, top):
    degree = OLS.params(regression(np.zeros(shape), np.zeros(shape[0])))[0]
    assert degree.high == top
    assert degree.grid() == list(range(1, top + 1))


def test_svr_is_repeatable_and_says_what_epsilon_is():
    X, y = mixed_table()
    problem = regression(X, y / y.std() * 25_000)
    assert "0.1 is ±2,500 " in SVR.params(problem)[1].hint
    assert_array_equal(fitted(SVR, problem)[1].weights, fitted(SVR, problem)[1].weights)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_svr_converges_across_its_slider(scale):
    problem = regression(*mixed_table(), scale=scale)
    strictness = SVR.params(problem)[0]
    for C in (strictness.low, strictness.high):
        regressor = fitted(SVR, problem, C=C)[0][-1].regressor_
        assert regressor.n_iter_ < regressor.max_iter


def test_svr_is_repeatable_across_threads():
    X = np.random.default_rng(0).normal(size=(2000, 6))
    problem = regression(X[:, 1:], X.sum(axis=1))

    def fit(_):
        estimator = SVR.estimator(problem, settings(SVR, problem))
        with in_turn(estimator):
            return estimator.fit(problem.X, problem.y).regressor_.coef_

    with ThreadPoolExecutor(2) as pool:
        assert np.ptp(list(pool.map(fit, range(4))), axis=0).max() == 0
