"""LightGBM, XGBoost, CatBoost and imbalanced-learn, and scripts that print estimators whole."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn.over_sampling import SMOTE, SMOTENC
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import mlwidgets as mlw
from explorers import assert_script_agrees, error_shown, run_script
from mlwidgets.core.printing import Printer

WINE, HOUSES = mlw.datasets.wine(), mlw.datasets.houses().iloc[:150]
CODES = pd.factorize(WINE["cultivar"], sort=True)[0]
LABELS = {
    "words": np.array(["a", "b", "c"])[CODES],
    "from one": CODES + 1,
    "flags": CODES == 1,
    "two words": np.where(CODES == 1, "yes", "no"),
}
CLASSIFIERS = [
    LGBMClassifier(n_estimators=8, n_jobs=1),
    XGBClassifier(n_estimators=8, n_jobs=1),
    CatBoostClassifier(iterations=8, depth=3, thread_count=1),
]
REGRESSORS = [
    LGBMRegressor(n_estimators=8, n_jobs=1),
    XGBRegressor(n_estimators=8, n_jobs=1),
    CatBoostRegressor(n_estimators=12, max_depth=3, thread_count=1),
]


def named(value):
    return value if isinstance(value, str) else type(value).__name__


def plain_predictions(w, estimator, y):
    X, train = w.model[:-1].transform(w.data[w.features]), w.to_frame()["split"] == "train"
    return estimator.fit(X[train], y[train]).predict(X).ravel()


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=named)
def test_any_labels_come_back_in_silence(estimator, labels, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    df = WINE.iloc[:, :7].drop(columns="cultivar", errors="ignore").assign(kind=LABELS[labels])
    w = mlw.explore(df, "kind", model=estimator)
    assert w.scores.loc["accuracy", "cv"] > 0.7
    predicted = pickle.loads(pickle.dumps(w.model)).predict(df[w.features])
    assert np.mean(predicted == df["kind"]) > 0.8
    np.testing.assert_array_equal(w.predict(df), predicted)
    assert capfd.readouterr() == ("", "")
    assert_script_agrees(w, df)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("estimator", REGRESSORS, ids=named)
def test_a_booster_is_the_users_own_and_every_control_works(estimator):
    w = mlw.explore(HOUSES, "price", model=estimator)
    before = w.predict(HOUSES)
    own = clone(estimator)
    if isinstance(own, CatBoostRegressor):
        own.set_params(verbose=False, allow_writing_files=False)
    np.testing.assert_allclose(before, plain_predictions(w, own, HOUSES["price"]), rtol=1e-6)
    sliders = [p for p in w._fit.params.values() if isinstance(p, mlw.Number)]
    assert sliders[0].name == w._fit.algorithm.swept == "n_estimators"
    assert len(sliders) >= 4
    for slider in sliders:
        end = slider.high if slider.name in ("reg_lambda", "min_child_weight") else slider.low
        assert not w.set_params(**{slider.name: end}).predict(HOUSES).equals(before), slider.name
        assert w.set_params(**{slider.name: slider.default}).predict(HOUSES).equals(before)


@pytest.mark.parametrize("estimator", [*CLASSIFIERS[:2], *REGRESSORS[:2]], ids=named)
def test_the_curve_of_one_run_equals_a_fit_for_each_value(estimator):
    data = (WINE, "cultivar") if estimator in CLASSIFIERS else (HOUSES, "price")
    w = mlw.explore(*data, model=estimator, cv=3)
    fit = w._fit
    assert fit.algorithm.sweep_fold(fit.study.problem, 0, fit.values, "n_estimators", [2]).size
    for count, error in w.sweep([2, 12])["error"].items():
        cv = w.set_params(n_estimators=count).scores["cv"]
        assert error == pytest.approx(cv["rmse"] if "rmse" in cv else 1 - cv["accuracy"], rel=1e-5)


def test_unset_parameters_read_as_the_librarys_defaults():
    x = mlw.explore(HOUSES, "price", model=XGBRegressor(n_jobs=1))
    explicit = {name: getattr(x, name) for name in x._fit.algorithm._implied}
    assert (x.n_estimators, x.max_depth) == (100, 6)
    same = mlw.explore(HOUSES, "price", model=XGBRegressor(n_jobs=1, **explicit))
    assert x.predict(HOUSES).equals(same.predict(HOUSES))
    c = mlw.explore(HOUSES, "price", model=CatBoostRegressor(random_seed=4, thread_count=1))
    assert (c._fit.algorithm.swept, c.iterations, c.depth) == ("iterations", 1000, 6)
    assert c.sweep([2, 20])["error"].is_monotonic_decreasing


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=named)
def test_a_booster_is_drawn_with_a_threshold(estimator):
    df = WINE.iloc[:, 1:4].assign(kind=LABELS["two words"])
    swept = "iterations" if isinstance(estimator, CatBoostClassifier) else "n_estimators"
    w = mlw.Explorer(df, "kind", estimator=estimator, params={swept: [4, 8]}, threshold=0.4, cv=2)
    assert not error_shown(w)
    assert "estimator_warning" not in [note.kind for note in w.notes]
    assert_script_agrees(w, df)


def test_catboost_gets_the_categories_that_it_names():
    estimator = CatBoostRegressor(iterations=8, cat_features=["district"], thread_count=1)
    w = mlw.explore(HOUSES, "price", model=estimator)
    assert w.model[-1].regressor_.get_cat_feature_indices() == [w.features.index("district")]
    assert_script_agrees(w, HOUSES)


def test_catboost_in_a_pipeline_with_a_rare_class():
    df = HOUSES[["area"]].assign(dear=(HOUSES["area"].rank() > 144).astype(int))
    booster = CatBoostClassifier(iterations=4, class_weights=[1, 5], thread_count=1)
    w = mlw.explore(df, "dear", model=make_pipeline(StandardScaler(), booster), cv=2)
    assert np.isfinite(w.learning_curve()["cv"].iloc[-1])
    assert booster.get_params()["class_weights"] == [1, 5]


def test_a_sampling_pipeline_is_scaled_and_printed():
    w = mlw.explore(WINE, "cultivar", model=make_sampling_pipeline(SMOTE(), KNeighborsClassifier()))
    scaled = make_sampling_pipeline(StandardScaler(), SMOTE(), KNeighborsClassifier())
    pd.testing.assert_frame_equal(w.scores, mlw.explore(WINE, "cultivar", model=scaled).scores)
    assert w.scores.loc["accuracy", "test"] > 0.9
    assert not error_shown(w)
    assert_script_agrees(w, WINE)


def test_a_sampler_of_categories_gets_the_table():
    df = HOUSES[["area", "district"]].assign(dear=HOUSES["price"] > HOUSES["price"].quantile(0.7))
    encoder = make_column_transformer((OneHotEncoder(), ["district"]), remainder=StandardScaler())
    model = make_sampling_pipeline(SMOTENC(["district"]), encoder, KNeighborsClassifier())
    assert_script_agrees(mlw.explore(df, "dear", model=model), df)


def test_set_output_reaches_the_script():
    by_name = make_column_transformer((StandardScaler(), ["area"]))
    model = make_pipeline(SimpleImputer().set_output(transform="pandas"), by_name, Ridge())
    df = HOUSES.drop(columns="district")
    assert_script_agrees(mlw.explore(df, "price", model=model), df)


@pytest.mark.parametrize("draws", [0, 3])
def test_a_random_state_reaches_the_script(draws):
    state = np.random.RandomState(7)
    state.normal(size=draws)
    w = mlw.explore(WINE, "cultivar", model=RandomForestClassifier(3, random_state=state))
    assert ("RandomState(7)" in w.to_code()) == (draws == 0)
    X = WINE[w.features]
    np.testing.assert_array_equal(
        run_script(w, WINE)["model"].predict_proba(X), w.model.predict_proba(X)
    )


def test_a_generator_is_printed_with_its_state():
    generator = np.random.default_rng(1)
    generator.random()
    assert eval(Printer().source(generator)).random() == generator.random()
