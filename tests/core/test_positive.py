"""Whichever way its label sorts, the positive class gives the same figures."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import SVC

import mlwidgets as mlw
from explorers import act, drawn, error_shown, run_script
from mlwidgets.analysis.classification.calibration import calibration
from mlwidgets.analysis.classification.thresholds import tradeoff

ROWS = 400
COSTS = {"false_positive": 1, "true_positive": -6, "false_negative": 2}
HELD = {"test": np.arange(ROWS) % 4 == 0, "shuffle": False}  #: Splits that ignore the labels.


def table(rare="fraud", common="legit", cut=1.2):
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["a", "b"])
    return df.assign(y=np.where(df["a"] + rng.normal(size=ROWS) > cut, rare, common))


@pytest.mark.parametrize(
    ("rare", "common", "cut", "positive"),
    [
        ("fraud", "legit", 1.2, "fraud"),
        ("left", "stayed", 0.3, "stayed"),
        ("no", "yes", 1.2, "yes"),
        ("nein", "ja", 1.2, "ja"),
        (False, True, 1.2, True),
        (2, 1, 1.2, 1),
        (2, 4, 1.2, 2),
    ],
)
def test_the_default(rare, common, cut, positive):
    w = mlw.explore(table(rare, common, cut), "y", n_neighbors=5)
    assert w.positive == positive and type(w.positive) is type(positive)
    assert "positive" not in repr(w)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "logistic", "C": 1, "metric": "average_precision"},
        {"model": "logistic", "C": 1, "costs": COSTS},
        {"model": "knn", "costs": COSTS},
        {"model": "knn", "n_neighbors": 9, "threshold": 0.2, "refit": True},
        {"model": SVC(kernel="linear", tol=1e-9), "metric": "average_precision", "threshold": -0.9},
    ],
)
def test_the_order_of_the_labels_does_not_matter(options):
    df = table()
    w, last = (mlw.explore(d, "y", **options, **HELD) for d in (df, table(common="clean")))
    assert (w.positive, last.positive) == ("fraud", "fraud")
    assert w.threshold == pytest.approx(last.threshold)
    for result in (
        lambda w: w.scores,
        lambda w: w.scores_by("b"),
        lambda w: w.explain(df[:5]),
        lambda w: w.to_frame().select_dtypes("number"),
        lambda w: w.evaluate(w.data[:99]),
    ):
        pd.testing.assert_frame_equal(result(w), result(last), atol=1e-4)
    assert ((w.predict(df) == "fraud") == (last.predict(df) == "fraud")).all()
    np.testing.assert_array_equal(tradeoff(w._fit).hits, tradeoff(last._fit).hits)
    if bins := calibration(w._fit):
        np.testing.assert_allclose(bins.observed, calibration(last._fit).observed)
    script = run_script(w, df)
    assert (script["predict"](df) == w.predict(df)).all()
    assert script.get(f"test_{w.metric}", script["test_score"]) == pytest.approx(
        w.scores.test[w.metric]
    )


def test_average_precision_and_odds_are_those_of_the_class_that_is_given():
    df = table()
    w = mlw.explore(df, "y", model="logistic", C=1, metric="average_precision")
    for label, sign in (("fraud", 1), ("legit", -1)):
        act(w, "positive", None, label)
        test = w.to_frame().query("split == 'test'")
        expected = average_precision_score(test["y"] == label, test["probability"])
        assert w.scores.test.average_precision == pytest.approx(expected) and expected > 0.5
        assert sign * np.log(w.odds_ratios["a"]) > 1 and sign * w.summary().coefficient["a"] > 1
        assert f'value="{label}" selected' in drawn(w).page.header.html


def test_an_estimators_own_threshold_is_told_of_the_positive_class():
    rule = FixedThresholdClassifier(LogisticRegression(), threshold=0.8)
    assert mlw.explore(table(), "y", model=rule).threshold == pytest.approx(0.2)


def test_bad_values_and_an_estimators_own_positive():
    with pytest.raises(ValueError, match='one of "fraud" and "legit"; got "Fraud"'):
        mlw.explore(table(), "y", positive="Fraud")
    with pytest.raises(ValueError, match="positive needs a target of two classes"):
        mlw.explore(table().assign(y=np.arange(ROWS) % 3), "y", positive=1)
    w = mlw.explore(
        table().assign(b=lambda d: d["b"] - d["a"]), "b", model=Lasso(0.01), positive=True
    )
    assert w.positive is True and w.coefficients["a"] == 0
    assert repr(w).count("positive") == 1


def test_a_saved_tuning_keeps_its_class_when_that_is_no_longer_rare(tmp_path):
    mlw.explore(table(), "y", n_neighbors=5, costs=COSTS).save(path := tmp_path / "t.json")
    assert mlw.explore(table(cut=0), "y").restore(path).positive == "fraud"
    assert "positive=" not in repr(mlw.explore(table(), "y").restore(path))


def test_the_top_rows_and_a_gain_that_reads_as_one():
    w = mlw.explore(table(), "y", model="logistic", C=1, costs=COSTS)
    tiles = drawn(w).page.header.tiles
    assert tiles[1].caption == "cross-validated gain per row"
    assert float(tiles[1].value) == pytest.approx(-w.scores.cv.cost, rel=0.01)
    assert tiles[-1].caption == "calling everyone"
    act(w, "view", "gains")
    act(w, "top_rows", None, "100")
    frame = w.to_frame()
    called = frame["predicted"] == "fraud"
    assert called.sum() == pytest.approx(100, abs=10)
    curve, side = tradeoff(w._fit), drawn(w).page.picture.side
    hits = curve.hits[curve.point(w.threshold)] * 4 / 3
    assert hits == pytest.approx((called & (frame["y"] == "fraud")).sum(), abs=6)
    assert f"{hits:.0f} of" in side and f"{8 * hits - (100 - hits):.0f}" in side
    act(w, "top_rows", None, "401")
    assert "0 to 400 rows" in error_shown(w)
    w.costs = {"false_positive": 9, "false_negative": 1}
    assert drawn(w).page.header.tiles[-1].caption == "calling nobody"


def test_compare_takes_it_and_keeps_the_rule_of_an_explorer_that_has_the_other():
    df = table()
    w = mlw.explore(df, "y", model="logistic", C=1, positive="legit", threshold=0.83)
    board = mlw.compare(df, "y", models=[w], positive="fraud", refit=True)
    assert board.scores["balanced_accuracy"].max() == pytest.approx(w.scores.cv.balanced_accuracy)
    assert board.best.positive == "fraud"
    board.close()
