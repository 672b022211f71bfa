import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_validate

import mlwidgets as mlw
from explorers import act, drawer_names
from mlwidgets.analysis.diagnostics.importance import importance
from mlwidgets.analysis.diagnostics.learning_curve import learning_curve
from mlwidgets.runtime.executor import Executor
from mlwidgets.views.diagnostics import learning_curve as drawing

CASES = {
    "accuracy": lambda: mlw.explore(mlw.datasets.dating(), "liking", n_neighbors=7),
    "balanced_accuracy": lambda: mlw.explore(
        mlw.datasets.wine(), "cultivar", model=LogisticRegression(C=0.01), balanced=True
    ),
    "neg_root_mean_squared_error": lambda: mlw.explore(mlw.datasets.houses(), "price", alpha=1),
}


@pytest.mark.parametrize("scoring", CASES)
def test_importance_equals_scikit_learn(scoring):
    w = CASES[scoring]()
    test = w.data[w.to_frame()["split"] == "test"]
    expected = permutation_importance(
        w.model, test[w.features], test[w.target], scoring=scoring, random_state=0
    )
    found = importance(w._fit)
    assert found["importance"].is_monotonic_decreasing
    found = found.loc[w.features]
    np.testing.assert_allclose(found["importance"], expected.importances_mean, atol=1e-8)
    np.testing.assert_allclose(found["std"], expected.importances_std, atol=1e-8)


@pytest.mark.parametrize("cv", [5, LeaveOneOut()])
def test_importance_without_test_rows_uses_the_folds(cv):
    X = np.random.default_rng(0).normal(size=(25, 3))
    found = importance(mlw.LeastSquaresExplorer(X, 5 * X[:, 1] + X[:, 2], cv=cv)._fit)
    assert found.index.tolist() == [1, 2, 0]
    assert found.loc[0, "importance"] == pytest.approx(0, abs=1e-9)
    assert found.attrs["rows"] == "25 cross-validated rows"


@pytest.mark.parametrize("scoring", CASES)
def test_learning_curve_ends_at_scikit_learns_cross_validation(scoring):
    w = CASES[scoring]()
    X, y, folds = w.data[w.features], w.data[w.target], w._fit.study.problem.folds
    expected = cross_validate(w.model, X, y, cv=folds, scoring=scoring, return_train_score=True)
    best = 0 if scoring.startswith("neg") else 1
    found = learning_curve(w._fit)
    assert found["cv"].iloc[-1] == pytest.approx(best - expected["test_score"].mean())
    assert found["train"].iloc[-1] == pytest.approx(best - expected["train_score"].mean())
    assert found["cv"].iloc[0] > found["cv"].iloc[-1]


def test_sizes_below_k_are_gaps():
    w = mlw.explore(mlw.datasets.iris(), "species", n_neighbors=40)
    found = w.learning_curve()
    assert (found["cv"].isna() == (found.index < 40)).all()
    assert "Too few rows" in act(w, "drawer", "learning_curve").drawers.html


def test_large_tables_are_sampled_and_say_so(monkeypatch):
    monkeypatch.setattr("mlwidgets.analysis.diagnostics.importance.SCORED_ROWS", 120)
    monkeypatch.setattr("mlwidgets.analysis.diagnostics.learning_curve.MOST_FITTED_ROWS", 200)
    fit = CASES["accuracy"]()._fit
    assert importance(fit).attrs["rows"] == "a sample of 120 of the 250 test rows"
    assert learning_curve(fit).index[-1] == 200
    assert "fitted on samples of up to 200" in learning_curve(fit).attrs["rows"]


def test_tasks_can_be_sent_to_another_process(monkeypatch):
    expected = CASES["accuracy"]()._fit
    expected = importance(expected), learning_curve(expected)
    plain = Executor.all
    monkeypatch.setattr(
        Executor, "all", lambda self, *task: plain(self, *pickle.loads(pickle.dumps(task)))
    )
    fit = CASES["accuracy"]()._fit
    pd.testing.assert_frame_equal(importance(fit), expected[0])
    pd.testing.assert_frame_equal(learning_curve(fit), expected[1])


def test_names_stay_text():
    table = mlw.datasets.iris().rename(columns=lambda name: f"<i>{name}")
    page = act(mlw.explore(table, "<i>species"), "drawer", "importance").drawers.html
    assert "<i>" not in page
    assert "&lt;i&gt;" in page


def test_clustering_has_neither():
    w = mlw.KMeansExplorer(mlw.datasets.customers())
    assert not {"importance", "learning_curve"} & set(drawer_names(w))
    for compute in (importance, learning_curve):
        with pytest.raises(ValueError, match="needs a target"):
            compute(w._fit)


def test_the_learning_curve_of_a_gain_is_drawn_as_a_gain(monkeypatch):
    x = np.random.default_rng(0).normal(size=(200, 2))
    costs = {"true_positive": -10, "false_positive": 1}
    w = mlw.explore(x, x.sum(axis=1) > 0, model="logistic", costs=costs)
    scenes = []
    monkeypatch.setattr(drawing, "svg", lambda scene, *_: scenes.append(scene))
    drawing.learning_plot(frame := w.learning_curve(), w._fit.study.problem)
    axis, gains = scenes[0].y_axis, -frame["cv"]
    assert 0 < axis.low < gains.min() <= gains.max() < axis.high
