"""Every classifier, regressor and clusterer that scikit-learn can build with no arguments."""

import inspect
import warnings
from contextlib import closing

import numpy as np
import pytest
import sklearn
from sklearn.base import is_classifier, is_regressor
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import RadiusNeighborsClassifier, RadiusNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, RobustScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators

from explorers import assert_script_agrees, error_shown, run_script
from mlwidgets import Explorer, datasets
from mlwidgets.runtime.quiet import quietly
from mlwidgets.views.rail import control_names

FOUND = all_estimators(["classifier", "regressor", "cluster"])
KINDS = {
    kind.__name__: kind
    for kind in [*dict(FOUND).values(), GaussianMixture, BayesianGaussianMixture]
    if all(p.default is not p.empty for p in inspect.signature(kind).parameters.values())
    and not kind.__name__.endswith("Chain")  # Before 1.9, the inner estimator only looks optional.
}
#: Each refusal, and the words in which it gives its reason.
REFUSED = {
    "CCA": "n_components",
    "PLSCanonical": "n_components",
    "MultiTaskElasticNet": "For mono-task outputs, use ElasticNet",
    "MultiTaskElasticNetCV": "For mono-task outputs, use ElasticNetCV",
    "MultiTaskLasso": "For mono-task outputs, use",
    "MultiTaskLassoCV": "For mono-task outputs, use LassoCV",
    "IsotonicRegression": "1 feature",
    "FeatureAgglomeration": "only transforms",
    "SelfTrainingClassifier": "Give a wrapper its inner estimator",
    "CategoricalNB": "takes only categories",
    "RadiusNeighborsClassifier": 'outlier_label="most_frequent"',
    "RadiusNeighborsRegressor": "a radius that leaves rows with no neighbours",
}
WORKING = sorted(KINDS.keys() - REFUSED.keys())
#: What three of those messages advise.
MENDED = {
    "binned CategoricalNB": make_pipeline(KBinsDiscretizer(encode="ordinal"), CategoricalNB()),
    "labelled RadiusNeighborsClassifier": RadiusNeighborsClassifier(outlier_label="most_frequent"),
    "wide RadiusNeighborsRegressor": RadiusNeighborsRegressor(radius=4),
}


def built(name):
    with quietly():  # some are deprecated
        return KINDS[name]()


def table_for(estimator):
    if is_classifier(estimator):
        return datasets.dating()[:80], "liking"
    if is_regressor(estimator):
        return datasets.houses()[:80], "price"
    return datasets.customers()[:80], None


@pytest.mark.parametrize("name", [*WORKING, *MENDED])
def test_it_is_scored_swept_drawn_and_exported(name):
    estimator = MENDED[name] if name in MENDED else built(name)
    df, target = table_for(estimator)
    with (
        warnings.catch_warnings(record=True) as shown,
        closing(Explorer(df, target, estimator=estimator, cv=2)) as w,
    ):
        warnings.simplefilter("always")
        assert np.isfinite(w.scores.iloc[0]["train" if target is None else ["cv", "test"]]).all()
        if swept := w._fit.algorithm.swept:
            value = w.get_params()[swept]
            others = [other for other in w._fit.params[swept].grid() if other != value]
            curve = w.sweep([value, min(others, key=lambda other: abs(other - (value or 0)))])
            assert len(curve) == 2
            own = w.scores.iloc[1 if target == "price" else 0]["cv" if target else "train"]
            assert curve.iloc[0, 0] == pytest.approx(1 - own if target == "liking" else own)
        assert all(str(note).endswith(".") for note in w.notes)
        assert error_shown(w) == ""
        assert w._state.seen.fit.key == w._fit.key
    assert [str(warning.message) for warning in shown] == []
    with quietly():
        if hasattr(w.model, "predict"):
            assert_script_agrees(w, df)
        else:
            np.testing.assert_array_equal(run_script(w, df)["model"][-1].labels_, w.labels)


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_reason(name):
    df, target = (datasets.dating(), "liking") if "Self" in name else table_for(built(name))
    with (
        pytest.raises((TypeError, ValueError), match=REFUSED[name]),
        closing(Explorer(df, target, estimator=built(name))) as w,
    ):
        _ = w.scores


@pytest.mark.parametrize("scalers", [[], [RobustScaler()]])
def test_scaling_has_a_control_only_where_it_has_an_effect(scalers):
    estimator = make_pipeline(*scalers, SVC())
    with closing(Explorer(*table_for(estimator), estimator=estimator)) as w:
        assert ("scale" in control_names(w._fit)) == (not scalers)
        assert ("StandardScaler" in w.to_code()) == (not scalers)


def test_the_manual_lists_the_refusals_and_the_count(pytestconfig):
    page = (pytestconfig.rootpath / "docs/any-estimator.md").read_text(encoding="utf-8")
    assert [name for name in REFUSED if f"`{name}`" not in page] == []
    if sklearn.__version__.startswith("1.9."):  # the version that the page names
        assert f"**{len(WORKING)} of the {len(KINDS)}**" in page
