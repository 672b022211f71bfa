import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import mlwidgets as mlw
from explorers import act, error_shown
from mlwidgets.analysis.classification.thresholds import tradeoff

ESTIMATORS = [KNeighborsClassifier(10), LogisticRegression(), LinearSVC()]


class LabelsOnly(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X[:, 0] > 0).astype(int)]


def explorer(estimator):
    table = mlw.datasets.breast_cancer().iloc[:, [0, 1, -1]]
    return mlw.Explorer(table, "diagnosis", estimator=estimator)


def shown(w, view):
    return act(w, "view", view).page.picture


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_curves_equal_scikit_learn_on_out_of_fold_scores(estimator):
    w = explorer(estimator)
    found, X, y = tradeoff(w._fit), w.data[w.features], w.data["diagnosis"]
    truth, scores = [], []
    for fit, check in w._fit.study.problem.folds:
        model = clone(w.model).fit(X.iloc[fit], y.iloc[fit])
        scores += (
            getattr(model, found.method)(X.iloc[check]).reshape(len(check), -1)[:, -1].tolist()
        )
        truth += (y.iloc[check] == "malignant").tolist()
    false_alarms, recall, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    np.testing.assert_allclose(found.false_alarm_rate, false_alarms)
    np.testing.assert_allclose(found.recall, recall)
    np.testing.assert_allclose(
        found.precision[::-1], metrics.precision_recall_curve(truth, scores)[0]
    )
    assert found.auc == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, scores))
    assert all(found.point(found.threshold(i)) == i for i in range(1, len(recall)))


@pytest.mark.parametrize("view", ["roc", "pr"])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_a_drag_reaches_predictions_scores_and_script(estimator, view):
    w = explorer(estimator)
    found, before = tradeoff(w._fit), (w.predict(w.data) == "malignant").sum()
    assert found.accuracy[found.point(None)] == pytest.approx(w.scores["cv"]["accuracy"], abs=1e-3)
    shown(w, view)
    act(
        w,
        "main",
        None,
        {"phase": "press", "x": 0.5 if view == "roc" else 1, "y": 0.7 + 0.3 * (view == "roc")},
    )
    assert (w.predict(w.data) == "malignant").sum() > before
    assert tradeoff(w._fit) is found
    at = found.point(w.threshold)
    assert found.accuracy[at] == pytest.approx(w.scores["cv"]["accuracy"], abs=1e-3)
    script = {"df": w.data}
    exec(w.to_code(), script)
    assert script["test_score"] == pytest.approx(w.scores["test"]["accuracy"])

    act(w, "main", None, {"phase": "nudge", "x": -1})
    assert found.point(w.threshold) < at
    act(w, "usual_threshold")
    assert w.threshold is None


def test_test_rows_do_not_shape_the_curve():
    w = explorer(LogisticRegression())
    test = (w.to_frame()["split"] == "test").to_numpy()
    spoilt = w.data.copy()
    spoilt.loc[test, w.features] = 0.0
    split = {"test": test, "groups": False}  # or these rows would be taken for copies
    other = mlw.Explorer(spoilt, "diagnosis", estimator=LogisticRegression(), **split)
    np.testing.assert_allclose(tradeoff(other._fit).scores, tradeoff(w._fit).scores)


def test_a_typed_threshold_is_checked():
    w = explorer(LogisticRegression())
    for text, message in (("1.5", "at most 1"), ("high", "plain number")):
        act(w, "threshold", None, text)
        assert message in error_shown(w)
    assert w.threshold is None
    act(w, "threshold", None, "30%")
    assert w.threshold == 0.3


def test_no_curve_is_offered_without_two_classes_and_a_score():
    assert "ROC" in shown(explorer(LinearSVC()), "regions").plot.head
    for w in (explorer(LabelsOnly()), mlw.explore(mlw.datasets.iris(), "species")):
        picture = shown(w, "roc")
        assert picture.cloud is not None
        assert "ROC" not in picture.plot.head
