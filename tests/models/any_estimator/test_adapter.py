import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    IsolationForest,
    RandomForestRegressor,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

from mlwidgets import datasets
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.catalogue import MODELS
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.runtime.quiet import quietly
from problems import make_problem

DATING, HOUSES = datasets.dating()[:200], datasets.houses()[:200]
PROBLEMS = {
    "classification": make_problem("classification", DATING.iloc[:, :-1], DATING["liking"]),
    "regression": make_problem("regression", HOUSES.iloc[:, :-1], HOUSES["price"]),
    "clustering": make_problem("clustering", datasets.customers()[:200]),
}


class Adapted:
    def __init__(self, estimator, params=None, problem=None):
        self.algorithm = EstimatorAlgorithm(estimator, params)
        self.problem = problem or PROBLEMS[self.algorithm.task]
        self.params = {param.name: param for param in self.algorithm.params(self.problem)}
        self.controls = {n: param for n, param in self.params.items() if type(param) is not Param}
        self.main = [name for name, param in self.controls.items() if not param.advanced]

    def values(self, changes):
        defaults = {name: param.default for name, param in self.params.items()}
        return defaults | {name: self.params[name].check(v) for name, v in changes.items()}

    def check(self, **changes):
        self.algorithm.check(self.problem, self.values(changes))

    def estimator(self, **changes):
        return self.algorithm.estimator(self.problem, self.values(changes))

    def model(self):
        steps = self.problem.steps(self.algorithm.encoding(self.problem, self.values({})))
        return Pipeline([*steps, ("model", self.estimator())])


def large(task, rows):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return make_problem(task, X, X[:, 0])


def test_every_estimator_in_scikit_learn_works_or_says_why_not():
    found = all_estimators(["classifier", "regressor", "cluster"])
    kinds = [kind for name, kind in found if not name.endswith("Chain")]  # of several targets
    worked, refused = set(), set()
    for kind in [*kinds, GaussianMixture, BayesianGaussianMixture]:
        try:
            with quietly():
                estimator = kind()
        except TypeError:
            continue
        try:
            with warnings.catch_warnings(record=True) as shown:
                adapted = Adapted(estimator)
                adapted.check()
        except (TypeError, ValueError):
            refused.add(kind.__name__)
            continue
        assert not shown
        assert len(adapted.main) <= 4
        assert adapted.algorithm.swept in (None, *adapted.main)
        given = estimator.get_params()
        assert {n for n in given if not callable(given[n])} - {"random_state"} == set(
            adapted.params
        )
        for name, param in adapted.params.items():
            assert param.check(param.default) == param.default == given[name]
            assert name not in adapted.controls or given[name] not in ("deprecated", "warn")
        assert not {"verbose", "n_jobs", "copy_X", "warm_start"} & set(adapted.controls)
        worked.add(kind.__name__)
    assert refused == {
        *("MultiTaskElasticNet", "MultiTaskElasticNetCV", "MultiTaskLasso", "MultiTaskLassoCV"),
        *("CCA", "PLSCanonical"),  # like the row above, these need several targets
        *("CategoricalNB", "RadiusNeighborsClassifier"),  # cannot predict every held-out row
        "IsotonicRegression",  # takes one feature
        "FeatureAgglomeration",  # clusters columns
        "SelfTrainingClassifier",  # has no default inner estimator
    }
    assert len(worked) >= (89 if "PassiveAggressiveRegressor" in worked else 87)  # gone in 1.10


@pytest.mark.parametrize(("task", "name"), [(t, name) for t in MODELS for name in MODELS[t]])
def test_named_models_work_at_both_ends_of_every_main_control(task, name):
    adapted = Adapted(MODELS[task][name]())
    assert adapted.algorithm.task == task
    assert len(adapted.params[adapted.algorithm.swept].grid()) >= 5
    for control in map(adapted.params.get, adapted.main):
        ends = [control.low, control.high] if isinstance(control, Number) else control.grid()
        for value in ends:
            adapted.check(**{control.name: value})


@pytest.mark.parametrize("name", MODELS["regression"])
def test_named_regressors_cope_with_a_target_in_large_units(name):
    X, y = HOUSES.iloc[:, :-1], HOUSES["price"]
    model = Adapted(MODELS["regression"][name]()).model().fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.4


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (SVC, r"got the class SVC\. Write SVC\(\)"),
        (StandardScaler(), "only transforms"),
        (make_pipeline(StandardScaler(), PCA()), "only transforms"),
        (IsolationForest(), "cannot predict a class"),
        ("forest", "got str"),
    ],
)
def test_what_is_not_a_model_is_refused(estimator, message):
    with pytest.raises(TypeError, match=message):
        EstimatorAlgorithm(estimator)


def test_the_users_estimator_and_values_are_left_alone():
    estimator, inner = BaggingClassifier(), DecisionTreeClassifier()
    before = pickle.dumps((estimator, inner))
    adapted = Adapted(estimator)
    adapted.check(n_estimators=7, estimator=inner)
    assert pickle.dumps((estimator, inner)) == before
    estimator.set_params(bootstrap=False)
    assert adapted.estimator().bootstrap


def test_only_unset_seeds_come_from_the_problem():
    problem = make_problem("classification", DATING.iloc[:, :-1], DATING["liking"], random_state=7)
    bagging = BaggingClassifier(DecisionTreeClassifier(), random_state=3)
    built = Adapted(bagging, problem=problem).estimator()
    assert (built.random_state, built.estimator.random_state) == (3, 7)


@settings(max_examples=25)
@given(st.floats(1e-12, 1e12), st.one_of(st.floats(0, 1e9), st.just("auto")))
def test_ranges_hold_the_estimators_own_values(C, gamma):
    controls = Adapted(SVC(C=C, gamma=gamma, kernel="sigmoid")).controls
    assert controls["C"].low <= controls["C"].default == C <= controls["C"].high
    slider = controls["gamma"]
    assert gamma in slider.special or slider.low <= gamma <= slider.high
    assert np.isfinite(slider.grid()).all()
    assert "sigmoid" in controls["kernel"].grid()


def test_ranges_follow_the_data():
    lasso = Adapted(Lasso())
    top = lasso.model().set_params(model__alpha=lasso.params["alpha"].high)
    assert not top.fit(lasso.problem.X, lasso.problem.y)[-1].coef_.any()
    assert Adapted(KNeighborsRegressor()).params["n_neighbors"].high == 160
    for scale in ("standard", None):
        problem = make_problem("clustering", datasets.customers() * 1000, scale=scale)
        dbscan = Adapted(DBSCAN(), problem=problem)
        X = dbscan.model()[:-1].fit_transform(problem.X)
        assert 5 in {DBSCAN(eps).fit(X).labels_.max() + 1 for eps in dbscan.params["eps"].grid()}


def test_values_beyond_the_controls_reach_scikit_learn_unchanged():
    forest = Adapted(RandomForestRegressor())
    changes = {"max_features": 1, "min_samples_leaf": 0.1, "max_depth": 500}
    forest.check(**changes)
    built = forest.estimator(**changes).get_params()
    assert [repr(built[name]) for name in changes] == ["1", "0.1", "500"]


def test_a_distance_threshold_replaces_the_number_of_clusters():
    adapted = Adapted(AgglomerativeClustering(None, distance_threshold=5.0))
    assert adapted.algorithm.swept == "distance_threshold"
    assert "n_clusters" not in adapted.controls


def test_params_override_the_controls():
    wanted = {
        "min_samples_leaf": (2, 20),
        "criterion": ["entropy", "log_loss"],
        "ccp_alpha": (0, 1),
    }
    adapted = Adapted(DecisionTreeClassifier(), wanted)
    assert adapted.algorithm.swept == "min_samples_leaf"
    assert adapted.main == list(wanted)
    leaf = adapted.params["min_samples_leaf"]
    assert (leaf.low, leaf.default, leaf.grid()) == (1, 1, list(range(2, 21)))
    assert adapted.params["criterion"].grid() == ["entropy", "log_loss", "gini"]
    assert not adapted.params["ccp_alpha"].integer
    assert adapted.params["max_depth"].advanced


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"max_dept": (1, 5)}, ValueError, 'Did you mean "max_depth"'),
        ({"max_depth": (5, 1)}, ValueError, "low below high"),
        ({"max_depth": (1, np.inf)}, ValueError, "finite"),
        ({"max_depth": []}, ValueError, "is empty"),
        ({"criterion": "gini"}, TypeError, "pair or a list"),
        (["max_depth"], TypeError, "must look like"),
    ],
)
def test_bad_params_are_refused(params, error, message):
    with pytest.raises(error, match=message):
        EstimatorAlgorithm(DecisionTreeClassifier(), params)


def test_a_pipeline_takes_its_controls_from_the_last_step_and_scales_once():
    pipeline = make_pipeline(MinMaxScaler(), PCA(2), SVC())
    adapted = Adapted(pipeline)
    assert adapted.algorithm.title == "Support vector classifier"
    assert adapted.main == ["svc__C", "svc__kernel", "svc__gamma"]
    assert adapted.estimator(pca__n_components=1)["pca"].n_components == 1
    assert "scale" not in adapted.model().named_steps
    with pytest.raises(ValueError, match='Write "svc__C"'):
        EstimatorAlgorithm(pipeline, {"C": (1, 10)})


BY_NAME = make_column_transformer((OneHotEncoder(), ["district"]), (SimpleImputer(), ["area"]))


@pytest.mark.parametrize(
    ("first", "columns"),
    [(BY_NAME, ["age", "district", "area"]), (SimpleImputer(strategy="median"), ["age", "area"])],
)
def test_a_pipeline_that_prepares_its_own_columns_predicts_as_it_would_alone(first, columns):
    X, y = HOUSES[columns].assign(area=HOUSES["area"].mask(HOUSES.index % 5 == 0)), HOUSES["price"]
    pipeline = make_pipeline(first, Ridge())
    adapted = Adapted(pipeline, problem=make_problem("regression", X, y))
    adapted.check()
    assert np.array_equal(
        adapted.model().fit(X, y).predict(X), clone(pipeline).fit(X, y).predict(X)
    )


class Stump(ClassifierMixin, BaseEstimator):
    """Splits on the first column.

    Parameters
    ----------
    side : {"left", "right"}, default="left"
    """

    def __init__(self, cut=0.5, side="left", flip=False, verbose=0):
        self.cut, self.side, self.flip, self.verbose = cut, side, flip, verbose

    def fit(self, X, y):
        if self.cut > 10:
            raise RuntimeError("cut is too far out")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X[:, 0] > self.cut).astype(int)]


def test_controls_are_inferred_for_an_unknown_estimator():
    adapted = Adapted(Stump())
    assert (adapted.algorithm.title, adapted.algorithm.swept) == ("Stump", "cut")
    assert set(adapted.controls) == {"cut", "side", "flip"}
    assert isinstance(adapted.params["side"], Choice)
    assert adapted.params["side"].grid() == ["left", "right"]
    with pytest.raises(ValueError, match="cut is too far out"):
        adapted.check(cut=11)
    assert EstimatorAlgorithm(LinearRegression()).swept is None


@pytest.mark.parametrize(
    ("estimator", "changes", "message"),
    [
        (SVC(), {"C": -1}, "'C' parameter"),
        (SVC(), {"C": "large"}, "'C' parameter"),
        (GradientBoostingClassifier(), {"n_estimators": 0}, "'n_estimators' parameter"),
        (LogisticRegression(solver="lbfgs"), {"dual": True}, "lbfgs"),
        (AgglomerativeClustering(), {"metric": "manhattan"}, "Ward"),
        (KNeighborsRegressor(), {"n_neighbors": 161}, "n_neighbors = 161, n_samples_fit = 160"),
    ],
)
def test_invalid_values_and_combinations_are_refused(estimator, changes, message):
    with pytest.raises(ValueError, match=message):
        Adapted(estimator).check(**changes)


def test_values_that_only_the_small_sample_cannot_take_are_accepted():
    assert Adapted(KNeighborsRegressor()).check(n_neighbors=160) is None
    assert Adapted(AgglomerativeClustering()).check(n_clusters=200) is None


def test_models_of_counts_keep_their_features_positive():
    adapted = Adapted(MultinomialNB())
    assert adapted.model()[:-1].fit_transform(adapted.problem.X).min() >= 0
    problem = make_problem("classification", -DATING.iloc[:, :-1], DATING["liking"])
    with pytest.raises(ValueError, match='scale="minmax"'):
        Adapted(MultinomialNB(), problem=problem).check()


def test_tables_too_large_for_every_pair_of_rows_are_refused():
    with pytest.raises(ValueError, match="at most 10,000 training rows; got 30,000"):
        Adapted(
            make_pipeline(PCA(), GaussianProcessRegressor()), None, large("regression", 30_000)
        ).check()
    problem = large("clustering", 100_000)
    with pytest.raises(ValueError, match="at most 20,000"):
        Adapted(AgglomerativeClustering(), problem=problem).check()
    dbscan = Adapted(DBSCAN(0.02), problem=problem)
    dbscan.check()
    with pytest.raises(ValueError, match="smaller eps"):
        dbscan.check(eps=2)


def test_kernel_models_score_a_sample_of_a_large_table():
    problem = large("regression", 30_000)
    assert EstimatorAlgorithm(SVR()).scored_rows(problem) == 2000
    assert EstimatorAlgorithm(SVR()).scored_rows(PROBLEMS["regression"]) is None
    assert EstimatorAlgorithm(Ridge()).scored_rows(problem) is None


@pytest.mark.parametrize("task", MODELS)
def test_ranges_stay_usable_on_a_tiny_constant_table(task):
    problem = make_problem(task, pd.DataFrame({"a": [1.0] * 10}), np.arange(10) % 2)
    for make in MODELS[task].values():
        for control in Adapted(make(), problem=problem).controls.values():
            if isinstance(control, Number):
                assert control.low < control.high, control
                assert np.isfinite(control.grid()).all()
