"""The regression explorers against published answers, scikit-learn and statsmodels."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge

import mlwidgets as mlw

EXPLORERS = [mlw.LeastSquaresExplorer, mlw.RidgeExplorer, mlw.SVRExplorer]
SEVENTH = pd.DataFrame({"number": [7], "area": [170]})


def exported(w, df):
    """What the explorer's script leaves, having checked that it predicts as the explorer does."""
    names = {"df": df.copy()}
    exec(w.to_code(), names)
    X = names["X"]
    np.testing.assert_allclose(names["model"].predict(X), w.model.predict(X), rtol=1e-9)
    return names


def nist(path):
    """A NIST table, with its target first, and its certified estimates and standard errors."""
    lines = path.read_text().splitlines()
    certified = [
        line.split()[1:] for line in lines[:60] if re.match(r"\s+B\d\s+\S+\s+\S+\s*$", line)
    ]
    df = pd.DataFrame(np.loadtxt(lines[60:])).add_prefix("x").rename(columns={"x0": "y"})
    return df, np.array(certified, dtype=float)


def kinds(w):
    return [note.kind for note in w.notes]


def test_six_houses_by_least_squares():
    df = mlw.datasets.six_houses()
    w = mlw.LeastSquaresExplorer(df, "price")
    assert w.coefficients.to_dict() == pytest.approx({"number": 1853.37423313, "area": -21.7791411})
    assert w.intercept == pytest.approx(7215.950920245, rel=1e-11)
    assert w.predict(SEVENTH).item() == pytest.approx(16487.11656442, rel=1e-11)
    assert exported(w, df)["model"].predict(SEVENTH).item() == pytest.approx(16487.11656442)


def test_six_houses_by_ridge():
    df = mlw.datasets.six_houses()
    w = mlw.RidgeExplorer(df, "price", alpha=1, scale=None)
    assert w.coefficients.tolist() == pytest.approx([10.00932795, 16.11613094], rel=1e-9)
    assert w.intercept == pytest.approx(6935.001421211, rel=1e-11)
    assert exported(w, df)["model"].predict(SEVENTH).item() == pytest.approx(9744.80897725)


def test_advertising(reference):
    df = pd.read_csv(reference / "Advertising.csv")
    w = mlw.LeastSquaresExplorer(df, "Sales", test=0)
    assert w.coefficients.round(4).to_dict() == {"TV": 0.0458, "Radio": 0.1885, "Newspaper": -0.001}
    assert round(w.intercept, 4) == 2.9389
    assert round(w.scores.loc["r2", "train"], 3) == 0.897
    assert "collinear" not in kinds(w)
    exported(w, df)


def test_boston_by_least_squares(reference):
    df = pd.read_csv(reference / "BostonHousing.csv")
    w = mlw.LeastSquaresExplorer(df, "medv", features=["lstat", "age"], test=0)
    assert [round(w.intercept, 4), *w.coefficients.round(4)] == [33.2228, -1.0321, 0.0345]
    exported(w, df)


def test_boston_by_support_vectors(reference):
    df = pd.read_csv(reference / "BostonHousing.csv")
    w = mlw.SVRExplorer(df, "medv", C=0.1, test=0)
    assert round(w.scores.loc["r2", "train"], 3) == 0.711  # 0.708 with negative prices
    assert w.to_frame()["predicted"].head(3).round(1).tolist() == [28.4, 23.9, 29.9]
    exported(w, df)


@pytest.mark.parametrize("scale", ["standard", "minmax", None])
@pytest.mark.parametrize(("name", "degree"), [("Longley", 1), ("Pontius", 2)])
def test_nist_certified_values(reference, name, degree, scale):
    df, certified = nist(reference / f"{name}.dat")
    features = df.columns[1:].tolist()
    w = mlw.LeastSquaresExplorer(df, "y", features=features, degree=degree, scale=scale, test=0)
    np.testing.assert_allclose([w.intercept, *w.coefficients], certified[:, 0], rtol=1e-9)
    np.testing.assert_allclose(w.summary("classical").iloc[:, :2], certified, rtol=1e-9)

    terms = np.column_stack([np.ones(len(df)), *(df[features] ** p for p in range(1, degree + 1))])
    names = exported(w, df)
    np.testing.assert_allclose(names["model"].predict(names["X"]), terms @ certified[:, 0], 1e-9)


def test_california_by_support_vectors_at_the_defaults(reference):
    w = mlw.SVRExplorer(reference / "california_housing.csv", "median_house_value")
    assert w.scores.loc["r2", "test"] > 0.55
    assert "not_converged" not in kinds(w)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_summary_agrees_with_statsmodels(fit_intercept):
    df = mlw.datasets.houses()
    w = mlw.LeastSquaresExplorer(df, "price", fit_intercept=fit_intercept)
    train = df[w.to_frame()["split"] == "train"]
    X = pd.get_dummies(train[w.features], prefix_sep=" = ", dtype=float).assign(intercept=1.0)
    summary = w.summary()
    assert ("intercept" in summary.index) == fit_intercept
    peer = sm.OLS(train["price"], X[summary.index]).fit()
    assert summary.columns.tolist() == ["coefficient", "std_error", "low", "high", "p_value"]
    expected = np.c_[peer.params, peer.bse, peer.conf_int(), peer.pvalues]
    np.testing.assert_allclose(summary, expected, rtol=1e-8)


@settings(max_examples=15)
@given(st.lists(st.integers(-7, 7), min_size=1, max_size=4), st.sampled_from([None, "minmax"]))
def test_least_squares_is_right_whatever_the_units(powers, scale):
    rng = np.random.default_rng(0)
    X, units = rng.normal(3, 1, (25, len(powers))), 10.0 ** np.array(powers)
    y = X.sum(axis=1) + rng.normal(size=25)
    w = mlw.LeastSquaresExplorer(X * units, y, scale=scale)
    np.testing.assert_allclose(w.coefficients * units, LinearRegression().fit(X, y).coef_, 1e-8)


@pytest.mark.parametrize("explorer", EXPLORERS)
def test_the_coefficients_reproduce_the_predictions(explorer):
    df = mlw.datasets.houses()
    w = explorer(df, "price", features=["area", "district"], degree=2)
    terms = pd.get_dummies(df, prefix_sep=" = ", dtype=float).assign(**{"area²": df["area"] ** 2})
    by_hand = terms[w.coefficients.index] @ w.coefficients + w.intercept
    np.testing.assert_allclose(by_hand, w.predict(df), rtol=1e-9)
    assert "district = Harbour" not in w.coefficients


def test_any_linear_estimator_has_coefficients():
    df = mlw.datasets.houses().drop(columns="district")
    w = mlw.Explorer(df, "price", estimator=Lasso(50), scale=None, test=0)
    peer = Lasso(50).fit(df[w.features], df["price"])
    np.testing.assert_allclose([w.intercept, *w.coefficients], [peer.intercept_, *peer.coef_])


def test_other_estimators_say_that_they_have_none():
    w = mlw.Explorer(mlw.datasets.houses(), "price", estimator=RandomForestRegressor(3))
    with pytest.raises(AttributeError, match="not linear in the table"):
        _ = w.coefficients


def test_collinear_columns_are_named_and_ridge_is_offered():
    df = mlw.datasets.six_houses()
    [note] = [n for n in mlw.LeastSquaresExplorer(df, "price").notes if n.kind == "collinear"]
    inflation = 1 / (1 - df["number"].corr(df["area"]) ** 2)
    assert '"number" and "area"' in note.text
    assert f"variance inflation {inflation:,.0f}" in note.text
    assert note.warning
    assert (note.fix.label, note.fix.changes) == ("Use ridge", {"model": "ridge"})
    assert "collinear" not in kinds(mlw.RidgeExplorer(df, "price"))
    assert "collinear" not in kinds(mlw.LeastSquaresExplorer(mlw.datasets.houses(), "price"))


def test_exactly_collinear_columns_get_no_error_bars():
    df = mlw.datasets.houses().eval("feet = area * 10.76")
    w = mlw.LeastSquaresExplorer(df, "price")
    assert any('"area" and "feet" are exactly collinear' in note.text for note in w.notes)
    errors = w.summary()["std_error"]
    assert errors.index[errors.isna()].tolist() == ["area", "feet"]


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 60)), rng.normal(size=20)
    w = mlw.LeastSquaresExplorer(X, y)
    assert w.scores.loc["r2", "train"] == pytest.approx(1)
    assert w.summary()["std_error"].isna().all()
    assert "underdetermined" in kinds(w)
    ridge = mlw.RidgeExplorer(X, y, alpha=3, scale=None)
    np.testing.assert_allclose(ridge.coefficients, Ridge(3).fit(X, y).coef_)
    assert np.isfinite(mlw.SVRExplorer(X, y).scores["cv"]).all()


@pytest.mark.parametrize("explorer", EXPLORERS)
def test_a_degree_with_too_many_terms_is_refused_with_the_count(explorer):
    X = np.random.default_rng(0).normal(size=(40, 31))
    with pytest.raises(ValueError, match="degree=4 would make 46,375 terms"):
        explorer(X, 30, degree=4)
    w = explorer(X, 30)
    with pytest.raises(ValueError, match="46,375 terms"):
        w.degree = 4
    assert w.degree == 1


@pytest.mark.parametrize("explorer", EXPLORERS)
def test_rows_with_no_target_are_predicted(explorer):
    df = mlw.datasets.houses()
    prices = df["price"].head(40).copy()
    df.loc[:39, "price"] = np.nan
    frame = explorer(df, "price").to_frame()
    assert frame.columns[-7:-3].tolist() == ["price", "predicted", "low", "high"]
    assert set(frame["split"].head(40)) == {"unused"}
    assert (frame["predicted"].head(40) - prices).abs().mean() < 30_000


def test_what_if_edits_reach_the_fit_and_the_script_but_not_the_table():
    df = mlw.datasets.houses().drop(columns="district")
    w = mlw.LeastSquaresExplorer(df, "price", test=0, excluded=[1, 2])
    w.moved = {0: {"area": 400.5, "price": 1e5}}
    edited = df.astype(float).drop([1, 2])
    edited.loc[0, ["area", "price"]] = 400.5, 1e5
    peer = LinearRegression().fit(edited[w.features], edited["price"])
    np.testing.assert_allclose(w.coefficients, peer.coef_)
    assert {"excluded", "moved"} <= set(kinds(w))
    exported(w, df)
    assert df.equals(mlw.datasets.houses().drop(columns="district"))


def test_a_fit_that_does_not_converge_says_so_and_prints_nothing(capfd):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        df = mlw.datasets.houses().head(40).eval("area = area * 1000")
        w = mlw.SVRExplorer(df, "price", features=["area", "age"], C=10, scale=None, cv=2)
        assert "not_converged" in kinds(w)
    assert capfd.readouterr() == ("", "")
