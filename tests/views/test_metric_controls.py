import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

import mlwidgets as mlw
from explorers import act, drawn, error_shown, gesture, picture


def churn(cuts=(0.7,)):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 2)), columns=["calls", "age"])
    return table.assign(left=np.digitize(table["calls"] + random.normal(size=200), cuts))


def layer(plot, key):
    return next(each for each in plot.scene.layers if each.key == key)


def test_the_model_menu_keeps_the_users_own_estimator():
    w = mlw.explore(churn(), "left", model=LogisticRegression(C=0.02), metric="roc_auc")
    assert "(yours)" in act(w, "model", None, "naive_bayes").page.header.html
    assert type(w.model[-1]).__name__ == "GaussianNB"
    act(w, "model", None, "own")
    assert (w.C, w.metric) == (0.02, "roc_auc")


def test_controls_choose_the_menus():
    w = mlw.explore(churn(), "left", controls=["metric"])
    html = drawn(w).page.header.html
    assert 'aria-label="Metric"' in html
    assert 'aria-label="Model in use"' not in html


def test_an_estimators_own_threshold_is_drawn_where_it_is():
    w = mlw.explore(
        churn(), "left", model=FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    )
    assert "the threshold of 10%" in picture(w).side
    assert "is at least 0.1." in act(w, "view", "roc").page.picture.side


@pytest.mark.parametrize("model", ["knn", "svc"])
def test_costs_come_and_go_through_their_boxes(model):
    w = mlw.explore(churn(), "left", model=model)
    act(w, "view", "cost")
    act(w, "cost", "false_positive", "1")
    act(w, "cost", "true_positive", "-4")
    assert (w.metric, w.costs) == ("cost", {"false_positive": 1, "true_positive": -4})
    assert w.scores.loc["cost", "cv"] < 0
    heights = layer(drawn(w).page.curve, "error").y
    assert 0 < np.nanmin(heights) <= np.nanmax(heights) < 1
    gesture(w, "press", 0.8, 0.5)
    assert layer(picture(w).plot, "threshold").x[0] == pytest.approx(0.8, abs=0.01)
    act(w, "cost", "false_positive", "dear")
    assert "plain number" in error_shown(w)
    act(w, "cost", "false_positive", "")
    act(w, "cost", "true_positive", "0")
    assert (w.metric, w.costs, w.threshold) == ("accuracy", None, None)


@pytest.mark.parametrize("cuts", [(0.7,), (-0.5, 0.7)])
def test_the_drawer_gives_odds_ratios(cuts):
    w = mlw.explore(churn(cuts), "left", model="logistic")
    ratio = np.ravel(w.odds_ratios.loc["calls"])[-1]
    assert f">{ratio:.4g}<" in act(w, "drawer", "coefficients").page.drawers


def test_a_value_off_the_curves_scale_is_marked():
    x = np.random.default_rng(0).uniform(-1, 1, 200)
    table = pd.DataFrame({"x": x, "y": x**2 + np.random.default_rng(1).normal(0, 0.02, 200)})
    w = mlw.LeastSquaresExplorer(table, "y", degree=1)
    curve = drawn(w).page.curve
    assert f"Now {w.scores.loc['rmse', 'cv']:.3g}, off the scale" in curve.foot
    assert np.isnan(layer(curve, "dot").y[0])
    w.degree = 2
    curve = drawn(w).page.curve
    assert np.isnan(layer(curve, "beyond").y[0])
    assert layer(curve, "training").y[-1] < layer(curve, "error").y[-1]


def test_a_leaderboard_follows_its_metric():
    board, heard = mlw.compare(churn(), "left", models=["knn", "naive_bayes"]), []
    board.observe(lambda change: heard.append(change.new), "metric")
    assert "roc_auc" not in board.scores
    act(board, "metric", None, "roc_auc")
    assert board.scores["roc_auc"].is_monotonic_decreasing
    assert board.best.metric == "roc_auc"
    board.costs = {"false_negative": 3, "false_positive": 1}
    assert board.scores["cost"].is_monotonic_increasing
    assert heard == ["roc_auc", "cost"]
    board.close()


def test_an_explorer_keeps_its_log_target_on_a_leaderboard():
    houses = mlw.datasets.houses()
    w = mlw.explore(houses, "price", log_target=True)
    scores = mlw.compare(houses, "price", models={"mine": w}).scores
    assert scores.loc["mine", "rmse"] == pytest.approx(w.scores.loc["rmse", "cv"])


@pytest.mark.parametrize(
    ("model", "target", "label", "named"),
    [
        ("ridge", "age", "Penalty", "penalty"),
        ("lasso", "age", "Penalty (alpha)", "penalty"),
        ("tree", "left", "Fewest rows per leaf", "fewest rows per leaf"),
        ("knn", "left", "Neighbours (k)", "k"),
        ("logistic", "left", "Flexibility (C)", "C"),
    ],
)
def test_the_curve_names_a_parameter_as_its_control_does(model, target, label, named):
    page = drawn(mlw.explore(churn(), target, model=model)).page
    assert f">{label}<" in page.rail
    assert f">{named}</option>" in page.curve.head


def test_scores_side_by_side_keep_their_last_zeros():
    table = pd.DataFrame({"x": range(40), "left": [0, 1] * 20})
    w = mlw.explore(table, "left", costs={"false_positive": 1, "false_negative": 5}, test=0.5)
    assert drawn(w).page.header.tiles[-1].value == "0.500"
