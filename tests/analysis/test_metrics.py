import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict, cross_val_score

import mlwidgets as mlw
from explorers import act, run_script

SCORERS = {
    "log_loss": "neg_log_loss",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "rmsle": "neg_root_mean_squared_log_error",
    "mape": "neg_mean_absolute_percentage_error",
}
COSTS = {"false_positive": 1, "false_negative": 6}


def classes(rows=240, cuts=(0.8,), seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)) * [1, 30], columns=["a", "b"])
    level = np.digitize(table["a"] + random.normal(size=rows), cuts)
    return table.assign(y=np.array(["low", "mid", "top"])[level])


def prices(rows=160):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"size": random.uniform(1, 3, rows), "age": random.uniform(0, 9, rows)})
    return table.assign(y=np.exp(4 + 0.4 * table["size"] + random.normal(0, 0.1, rows)))


def folds_of(w):
    return w.data[w.features], w.data["y"], w._fit.study.problem.folds


def assert_one_figure(w, table, scoring=None):
    """scikit-learn, the scores, the curve and the script all agree."""
    X, y, folds = folds_of(w)
    metric, (name, found) = w._fit.study.problem.metric, (w.metric, w.scores.loc[w.metric])
    truth = cross_val_score(w.model, X, y, cv=folds, scoring=scoring or SCORERS.get(name, name))
    assert found["cv"] == pytest.approx(abs(truth.mean()))
    value = w._fit.values[w._fit.algorithm.swept]
    assert w.sweep([value])["error"].item() == pytest.approx(metric.as_error(found["cv"]), rel=5e-3)
    assert run_script(w, table)["test_score"] == pytest.approx(found["test"])


@pytest.mark.parametrize(
    "metric", ["balanced_accuracy", "f1_macro", "roc_auc", "average_precision", "log_loss"]
)
@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_a_metric_of_classes_is_one_figure_everywhere(metric, model):
    table = classes()
    w = mlw.explore(table, "y", model=model, metric=metric)
    assert list(w.scores.index[:3]) == ["accuracy", "balanced_accuracy", "f1_macro"]
    scorer = metrics.make_scorer(
        metrics.average_precision_score, response_method="predict_proba", pos_label="mid"
    )
    assert_one_figure(w, table, scorer if metric == "average_precision" else None)


def test_ranking_three_classes():
    table = classes(cuts=(-0.5, 0.8))
    assert_one_figure(mlw.explore(table, "y", metric="roc_auc"), table, "roc_auc_ovr")


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2", "rmsle", "mape"])
@pytest.mark.parametrize("log_target", [False, True])
def test_a_metric_of_numbers_is_one_figure_everywhere(metric, log_target):
    table = prices()
    assert_one_figure(mlw.explore(table, "y", metric=metric, log_target=log_target), table)


@pytest.mark.parametrize("model", ["svr", "lasso", "tree"])
def test_any_model_takes_a_log_target(model):
    table = prices()
    assert_one_figure(mlw.explore(table, "y", model=model, metric="mae", log_target=True), table)


def test_coefficients_of_a_log_target():
    w = mlw.LeastSquaresExplorer(prices(), "y", log_target=True, test=0)
    X = np.column_stack([w.data[w.features], np.ones(len(w.data))])
    truth = np.linalg.lstsq(X, np.log(w.data["y"]))[0]
    np.testing.assert_allclose([*w.coefficients, w.intercept], truth)


@pytest.mark.parametrize("model", ["knn", "logistic", "svc"])
def test_costs_become_the_metric_and_choose_the_threshold(model):
    def cost(actual, predicted):
        return metrics.confusion_matrix(actual, predicted, normalize="all").ravel() @ [0, 1, 6, 0]

    table = classes()
    w = mlw.explore(table, "y", model=model, costs=COSTS)
    assert w.metric == "cost"
    assert_one_figure(w, table, metrics.make_scorer(cost))
    share = (w.to_frame().query("split == 'test'")["y"] == "mid").mean()
    assert w.scores.loc["cost", "baseline"] == pytest.approx(min(6 * share, 1 - share))
    chosen = w.scores.loc["cost", "cv"]
    w.threshold = 0.0 if model == "svc" else 0.5
    assert w.scores.loc["cost", "cv"] > chosen


def test_a_rare_class_is_found_by_default():
    w = mlw.explore(classes(1200, [2.3]), "y")
    assert (w.metric, w.threshold < 0.2) == ("balanced_accuracy", True)
    assert w.scores.loc["balanced_accuracy", "cv"] > 0.75
    assert "threshold" not in repr(w)
    w.set_params(**next(note for note in w.notes if note.kind == "metric").fix.changes)
    assert (w.metric, w.threshold) == ("accuracy", None)
    common = mlw.explore(classes(), "y")
    assert (common.metric, common.threshold) == ("accuracy", None)


def test_strokes_are_found(reference):
    w = mlw.explore(next(reference.glob("*stroke*")), "stroke")
    assert w.scores.loc["balanced_accuracy", ["cv", "test"]].min() >= 0.7


def test_an_estimators_own_threshold_is_in_force():
    own = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    w = mlw.explore(table := classes(), "y", model=own, metric="balanced_accuracy")
    assert w.threshold == 0.1
    chances = w.model.predict_proba(table[w.features])[:, 1]
    np.testing.assert_array_equal(w.predict(table) == "mid", chances >= 0.1)


def test_out_of_fold_probabilities_are_scikit_learns():
    w = mlw.explore(classes(cuts=(-0.5, 0.8)), "y", model="logistic", test=0)
    X, y, folds = folds_of(w)
    truth = cross_val_predict(w.model, X, y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(w._fit.probabilities("cv").scores, truth)
    assert w._fit.probabilities("test") is None


def test_odds_ratios_are_in_the_users_units():
    w = mlw.explore(classes(), "y", model="logistic")
    before, after = w.model.predict_proba(pd.DataFrame({"a": [0, 0], "b": [5, 6]}))
    assert w.odds_ratios["b"] == pytest.approx((after[1] / after[0]) / (before[1] / before[0]))
    assert w.coefficients["b"] == pytest.approx(np.log(w.odds_ratios["b"]))
    assert not hasattr(w.set_params(model="forest"), "odds_ratios")


@pytest.mark.parametrize("table", [classes(), prices()], ids=["knn", "ridge"])
def test_the_training_error_is_that_of_the_rows_fitted_on(table):
    w = mlw.explore(table, "y")
    (X, y, folds), name = folds_of(w), w._fit.algorithm.swept
    model = w.model
    error = metrics.zero_one_loss if name == "n_neighbors" else metrics.root_mean_squared_error
    found = w._fit.training_curve(name).to_frame()["error"][getattr(w, name)]
    errors = [error(y.iloc[held], model.predict(X.iloc[held])) for _, held in folds]
    assert found == pytest.approx(np.mean(errors))


@pytest.mark.parametrize("seed", range(4))
def test_the_training_line_lies_below_the_curve_of_a_heavy_tailed_target(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(8000, 4)), columns=list("abcd"))
    fit = mlw.explore(table.assign(y=table["a"] + rng.standard_t(3, 8000)), "y")._fit
    assert (fit.training_curve("alpha").columns["error"] < fit.curve().columns["error"]).all()


def test_a_pin_goes_back_to_what_was_left_to_the_data():
    w = mlw.explore(classes(), "y", costs=COSTS)
    w.pin()
    pin, before = w._state.pins[0], w.scores
    w.set_params(metric="roc_auc", threshold=0.9)
    assert list(w.pinned["metric"]) == ["cost", "roc_auc"]
    act(w, "restore", pin.number)
    pd.testing.assert_frame_equal(w.scores, before)


def test_compare_ranks_by_the_metric():
    scores = mlw.compare(classes(), "y", models=["knn", "logistic"], metric="log_loss").scores
    assert scores["log_loss"].is_monotonic_increasing
    assert scores.index[-1] == "baseline"


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (classes(), {"metric": "auc"}, "roc_auc"),
        (classes(), {"metric": "rmse"}, "is for regression"),
        (classes(), {"metric": "log_loss", "model": "svc"}, "needs probabilities"),
        (classes(), {"costs": {"false_neg": 1}}, "false_negative"),
        (classes(cuts=(-0.5, 0.8)), {"costs": COSTS}, "two classes"),
        (classes(), {"log_target": True}, "is a number"),
        (prices().eval("y = y - 100"), {"log_target": True}, "negative in"),
        (prices().eval("y = y - 100"), {"metric": "rmsle"}, "below 0"),
    ],
)
def test_what_cannot_work_is_refused(table, options, words):
    with pytest.raises(ValueError, match=words):
        mlw.explore(table, "y", **options)


def test_the_curve_of_an_unscaled_svr_describes_its_model():
    w = mlw.SVRExplorer(mlw.datasets.houses(), "price", scale=None)
    assert w.sweep()["error"][w.C] == pytest.approx(w.scores.loc["rmse", "cv"], rel=0.01)
