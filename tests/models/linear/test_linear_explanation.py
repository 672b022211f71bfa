import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, RobustScaler
from sklearn.tree import DecisionTreeRegressor
from statsmodels.stats.outliers_influence import variance_inflation_factor

from mlwidgets.models.linear.collinearity import collinear
from mlwidgets.models.linear.weights import linear_fit
from mlwidgets.models.preprocess import Encoding
from regressions import (
    OLS,
    RIDGE,
    SVR,
    contributions,
    fitted,
    mixed_table,
    regression,
    shuffled,
    six_houses,
)


def houses():
    X, y = mixed_table()
    return X[["area", "size", "rooms"]], y


def by_hand(X):
    """The terms of ``houses`` at degree 2."""
    terms = {"area": X.area, "rooms": X.rooms, "area²": X.area**2}
    terms |= {"area × rooms": X.area * X.rooms, "rooms²": X.rooms**2}
    terms |= {f"size = {level}": X["size"] == level for level in "MS"}
    return pd.DataFrame(terms).astype(float)


def explain(estimator):
    problem = regression(*mixed_table())
    model = Pipeline([*problem.steps(Encoding()), ("model", estimator)]).fit(problem.X, problem.y)
    return linear_fit(problem, Encoding(), model), model, problem.X


@pytest.mark.parametrize("algorithm", [OLS, RIDGE, SVR])
@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_the_equation_gives_the_predictions(algorithm, scale):
    X, y = houses()
    model, fit, _ = fitted(algorithm, regression(X, y, shuffled(), scale=scale), degree=2)
    assert_allclose(by_hand(X) @ fit.coefficients + fit.intercept, model.predict(X))
    assert fit.reference_levels == {"size": "L"}


@pytest.mark.parametrize("scale", ["standard", "minmax", None])
@pytest.mark.parametrize("degree", [1, 3])
def test_contributions_add_up(scale, degree):
    X, y = mixed_table()
    model, fit, _ = fitted(RIDGE, regression(X, y, shuffled(), scale=scale), degree=degree)
    parts = contributions(fit, X.iloc[::-1, ::-1])
    assert list(parts.columns) == list(X.columns)
    assert_allclose(parts.sum(axis=1).sort_index() + fit.base, model.predict(X))


def test_the_average_row_contributes_nothing():
    problem = six_houses()
    model, fit, _ = fitted(RIDGE, problem, degree=2)
    average = problem.X.mean().to_frame().T
    assert_allclose(contributions(fit, average), 0, atol=1e-9)
    assert_allclose(fit.base, model.predict(average))


def test_standardised_effects_are_per_standard_deviation():
    X, y = houses()
    fit = fitted(RIDGE, regression(X, y, scale="minmax"))[1]
    spreads = by_hand(X)[fit.coefficients.index].std(ddof=0)
    assert_allclose(fit.standardised, fit.coefficients * spreads)


def test_names_of_missing_pooled_and_numbered_terms():
    X = pd.DataFrame({0: np.arange(120.0), 1: ["a"] * 58 + ["b"] * 50 + [None] * 10 + ["y", "z"]})
    fit = fitted(RIDGE, regression(X, X[0]), degree=2)[1]
    assert list(fit.coefficients.index) == [0, "[0]²", "1 = b", "1 = (missing)", "1 = (other)"]


def test_categories_alone():
    X, y = houses()
    fit = fitted(OLS, regression(X[["size"]], y))[1]
    means = pd.Series(y).groupby(X["size"], observed=True).mean()
    assert_allclose([fit.intercept, *fit.coefficients], [means.L, *(means[["M", "S"]] - means.L)])


@pytest.mark.parametrize(
    "estimator",
    [
        Lasso(),
        make_pipeline(RobustScaler(), Ridge()),
        TransformedTargetRegressor(Ridge(), transformer=MinMaxScaler()),
    ],
)
def test_any_linear_estimator_is_read(estimator):
    fit, model, X = explain(estimator)
    assert fit.reference_levels == {"city": "Bern", "size": "L"}
    assert fit.coefficients["area"] == pytest.approx(3, abs=0.2)
    assert_allclose(contributions(fit, X).sum(axis=1) + fit.base, model.predict(X))


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeRegressor(),
        make_pipeline(PolynomialFeatures(), Ridge()),
        TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp),
    ],
)
def test_other_estimators_are_not(estimator):
    assert explain(estimator)[0] is None


def test_both_columns_of_the_six_houses_are_named():
    problem = six_houses()
    vif = variance_inflation_factor(sm.add_constant(problem.X).to_numpy(dtype=float), 1)
    assert collinear(problem) == [pytest.approx({"number": vif, "area": vif})]


def test_separate_relations_make_separate_groups():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 5)), columns=list("abcde"))
    X = X.assign(total=X.a + X.b, near=X.c + 0.05 * rng.normal(size=200), fixed=1.0)
    groups = collinear(regression(X, X.e))
    assert [list(group) for group in groups] == [["a", "b", "total"], ["c", "near"]]
    assert groups[0]["total"] == np.inf


@pytest.mark.parametrize("shape", [(6, 4), (30, 28), (10, 40)])
def test_short_tables_raise_no_false_alarm(shape):
    for seed in range(10):
        X = np.random.default_rng(seed).normal(size=shape)
        assert collinear(regression(X, X[:, 0])) == []
