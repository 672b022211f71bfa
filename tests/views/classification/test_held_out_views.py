"""The pictures of held-out predictions, the axes of slices, and many classes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import SVC, LinearSVC

import mlwidgets as mlw
from explorers import act, drawer_names, gesture, picture
from mlwidgets.analysis.geometry.axes import spread_out
from mlwidgets.analysis.sandbox.refit import LABEL, first_fit
from mlwidgets.models.catalogue import algorithm_for
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.ticks import ticks
from wide import letters, prices, sales

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(1)


def places(w):
    cloud = picture(w).cloud
    return cloud.x_axis.value(cloud.x), cloud.y_axis.value(cloud.y)


def by_scikit_learn(w, target, method="predict"):
    X, y = w.data[w.features], w.data[target]
    return cross_val_predict(clone(w.model), X, y, cv=KFold(4), method=method)


def test_only_many_features_open_on_held_out_predictions():
    assert picture(mlw.RidgeExplorer(prices(), "price", alpha=1)).view == "predicted"
    assert picture(mlw.RidgeExplorer(prices(noise=7), "price", alpha=1)).view == "fit"
    assert picture(mlw.KNNExplorer(sales(), "sold", n_neighbors=5)).view == "spread"
    assert picture(mlw.KNNExplorer(sales(noise=7), "sold", n_neighbors=5)).view == "regions"


def test_predicted_against_actual_is_out_of_fold_and_a_tenth_is_outside():
    w = mlw.RidgeExplorer(prices(), "price", alpha=1, test=0, cv=KFold(4))
    expected = by_scikit_learn(w, "price"), w.data["price"]
    np.testing.assert_allclose(places(w), expected, atol=1e-3)
    assert picture(w).cloud.groups.mean() == pytest.approx(0.1, abs=0.015)


def test_a_log_target_gets_log_axes():
    w = mlw.RidgeExplorer(prices(), "price", alpha=1, log_target=True)
    assert picture(w).cloud.x_axis.log
    np.testing.assert_allclose(places(w)[1], w.data["price"], rtol=1e-4)


def test_probabilities_are_out_of_fold_in_the_lane_of_the_true_class():
    w = mlw.explore(sales(), "sold", model="logistic", C=1, test=0, cv=KFold(4))
    x, y = places(w)
    np.testing.assert_allclose(x, by_scikit_learn(w, "sold", "predict_proba")[:, 1], atol=1e-3)
    levels = np.array(picture(w).cloud.y_axis.levels)
    assert levels[np.rint(y).astype(int)].tolist() == w.data["sold"].tolist()


def test_a_drag_moves_the_threshold_and_a_click_does_not():
    w = mlw.explore(sales(), "sold", model="logistic", C=1)
    start, end = picture(w).cloud.x_axis.fraction([0.5, 0.2])
    gesture(w, "press", start, 0.5, x0=start, y0=0.5)
    assert w.threshold is None
    gesture(w, "drag", end, 0.5, x0=start, y0=0.5)
    assert w.threshold == 0.2
    np.testing.assert_array_equal(picture(w).cloud.groups, places(w)[0] >= 0.2)
    gesture(w, "nudge", 1, 0)
    assert w.threshold == 0.21


def test_decision_scores_stand_in_for_two_classes_only():
    w = mlw.Explorer(sales(), "sold", estimator=LinearSVC())
    assert "decision score" in picture(w).cloud.x_axis.label
    assert picture(mlw.Explorer(letters(3), "letter", estimator=SVC())).view == "regions"


def test_many_classes_have_their_own_colours_and_a_whole_matrix():
    w = mlw.KNNExplorer(letters(30), "letter", n_neighbors=5)
    assert len({palette.colour(group) for group in range(24)}) == 24
    assert len(picture(w).cloud.y_axis.levels) == 27
    assert "taken for" in picture(w).side
    assert act(w, "drawer", "matrix").drawers.html.count('scope="row"') == 30
    assert act(w, "view", "regions").page.picture.view == "regions"
    assert "matrix" not in drawer_names(mlw.KNNExplorer(letters(5), "letter", n_neighbors=5))


@pytest.mark.parametrize(
    ("values", "log"),
    [
        (RNG.lognormal(3, 1.3, 300), True),
        (np.r_[np.zeros(9), RNG.lognormal(3, 1.3, 291)], True),
        (RNG.normal(50, 10, 300), False),
        (RNG.uniform(0, 1, 300), False),
        (RNG.gamma(3, size=300), False),
        (RNG.lognormal(3, 1.3, 300) - 20, False),
    ],
)
def test_only_a_skewed_amount_gets_a_log_axis(values, log):
    w = mlw.RidgeExplorer(pd.DataFrame({"x": values, "y": prices()["price"]}), "y", alpha=1)
    axis = picture(w).cloud.x_axis
    assert axis.log == log
    np.testing.assert_allclose(places(w)[0], values, rtol=1e-4, atol=1e-4)
    for at, label in ticks(axis, 7).items():
        assert axis.fraction(float(label.replace("−", "-"))) == pytest.approx(at, abs=1e-3)


def test_tied_values_are_spread_but_stay_nearest_to_their_own():
    baths = RNG.choice([1, 1.5, 2, 2.5], 300)
    w = mlw.RidgeExplorer(prices(noise=0).assign(baths=baths), "price", alpha=1)
    drawn = spread_out(w._fit.study, "baths").values
    assert len(np.unique(drawn)) == 300
    np.testing.assert_array_equal(np.round(2 * drawn) / 2, baths)


def test_a_category_takes_an_axis_only_if_it_tells_more():
    frame = sales(noise=2)
    assert "area" in picture(mlw.KNNExplorer(frame, "sold", n_neighbors=5)).axes
    frame["sold"] = (frame["town"] == "Ash") ^ (RNG.random(300) < 0.15)
    assert picture(mlw.KNNExplorer(frame, "sold", n_neighbors=5)).axes[1] == "town"
    frame["sold"] = frame["area"] + 20 * frame["noise 0"] > 100
    assert "town" not in picture(mlw.KNNExplorer(frame, "sold", n_neighbors=5)).axes


def test_points_that_are_drawn_by_hand_keep_plain_axes():
    sketch = mlw.Sandbox()._state.sketch
    skewed = replace(sketch, X=RNG.lognormal(3, 1.5, sketch.X.shape))
    fit = first_fit(skewed, algorithm_for("knn", "classification"), ("x1", "x2")).fit
    assert not spread_out(fit.study, "x1").axis.log
    assert spread_out(mlw.KNNExplorer(skewed.to_frame(), LABEL)._fit.study, "x1").axis.log


def test_scattered_ties_stay_between_never_and_always():
    w = mlw.KNNExplorer(sales(noise=0), "sold", n_neighbors=5)
    act(w, "view", "spread")
    x = places(w)[0]
    assert len(np.unique(x)) > 100
    assert 0 <= x.min() < 0.01 and 0.99 < x.max() <= 1
