"""Poisson regression and its curve, against scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.base import clone
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor
from sklearn.model_selection import GridSearchCV, KFold

import mlwidgets as mlw
from explorers import assert_script_agrees

pytestmark = pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")


@pytest.fixture
def df():
    rng, n = np.random.default_rng(0), 600
    frame = pd.DataFrame({"age": rng.normal(40, 10, n), "zone": rng.choice([*"abc"], n)})
    frame["claims"] = rng.poisson(np.exp(-2.5 + 0.08 * frame.age + 0.9 * (frame.zone == "b")))
    return frame


@pytest.mark.parametrize(
    ("unit", "options"),
    [
        (1, {}),
        (1e-6, {"scale": None}),
        (1e6, {"degree": 2, "interactions": [("age", "zone")]}),
        (1, {"fit_intercept": False}),
    ],
)
def test_the_curve_is_grid_searchs(df, unit, options):
    df["claims"] *= unit
    folds = KFold(3, shuffle=True, random_state=0)
    w = mlw.explore(df, "claims", model="poisson", metric="deviance", test=0, cv=folds, **options)
    curve, model = w.sweep()["error"].iloc[::8], clone(w.model)
    grid = {"model__alpha": curve.index.tolist()}
    search = GridSearchCV(model, grid, cv=folds, scoring="neg_mean_poisson_deviance", refit=False)
    expected = -search.fit(df[w.features], df["claims"]).cv_results_["mean_test_score"]
    np.testing.assert_allclose(curve, expected, rtol=1e-4)


def test_with_no_penalty_it_is_statsmodels(df):
    w = mlw.explore(df, "claims", model="poisson", alpha=0, test=0)
    expected = smf.poisson("claims ~ age + zone", df).fit(disp=0)
    np.testing.assert_allclose(w.coefficients, expected.params.iloc[[3, 1, 2]], rtol=1e-6)
    np.testing.assert_allclose(w.predict(df), expected.predict(df), rtol=1e-6)
    assert w.scores.loc["deviance", "train"] < w.scores.loc["deviance", "baseline"]
    assert repr(w) == 'mlw.explore(df, target="claims", model="poisson", alpha=0.0, test=0.0)'


@pytest.mark.parametrize(
    "estimator", [PoissonRegressor(alpha=0), GammaRegressor(alpha=0), TweedieRegressor(power=1.5)]
)
def test_a_users_own_model_has_coefficients(df, estimator):
    df["claims"] += 0.5
    w = mlw.explore(df, "claims", model=estimator, test=0)
    sums = w.intercept + np.c_[df.age, df.zone == "b", df.zone == "c"] @ w.coefficients
    np.testing.assert_allclose(np.exp(sums), w.predict(df))
    assert w.sweep([0.01, 1]).index.name == "alpha"


def test_deviance_under_a_log_target_is_the_same_on_the_curve(df):
    w = mlw.explore(df, "claims", model="ridge", metric="deviance", log_target=True, alpha=10)
    assert w.sweep([10])["error"].item() == pytest.approx(w.scores.loc["deviance", "cv"])
    assert_script_agrees(w, df)


def test_what_does_not_suit_it_is_refused(df):
    with pytest.raises(ValueError, match="log link of its own"):
        mlw.explore(df, "claims", model="poisson", log_target=True)
    df.loc[3, "claims"] = -1
    with pytest.raises(ValueError, match="negative in 1 row"):
        mlw.explore(df, "claims", model="poisson")


def test_advice_offers_a_log_link_only_where_effects_multiply(df):
    w = mlw.explore(df, "claims", model="ridge")
    (note,) = (note for note in w.advice if "log link" in note.text)
    assert w.set_params(**note.fix.changes).scores.loc["rmse", "cv"] == note.fix.score
    df["claims"] = np.random.default_rng(1).poisson(
        (df.age - 20).clip(0) / 4 + 6 * (df.zone == "b")
    )
    assert not [n for n in mlw.explore(df, "claims", model="ridge").advice if "log link" in n.text]
