"""``sample_weight``, from the option to the scores, the notes and the script."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawn, picture, run_script
from mlwidgets.analysis.classification.calibration import calibration
from mlwidgets.analysis.classification.thresholds import tradeoff
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.metrics import confusion


def survey(n=240):
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    df["n"] = rng.integers(1, 3, n) + 5 * (df.b > 0)
    df["y"] = df.a * np.where(df.b > 0, 3, 1) + rng.normal(size=n) * np.where(df.b > 0, 2, 0.5)
    return df.assign(buys=df.y > 1).set_axis(np.arange(n) + 100)


def both(df, target, **options):
    """An explorer with whole weights, and one on repeated rows, with the same test rows."""
    test, copies = np.arange(len(df)) % 4 == 0, np.arange(len(df)).repeat(df.n)
    options = {"features": ["a", "b"], "groups": False, "time": False} | options
    return (
        mlw.explore(df, target, sample_weight="n", test=test, **options),
        mlw.explore(df.iloc[copies], target, test=test[copies], **options),
    )


@pytest.mark.parametrize(
    ("target", "options"),
    [("y", {"alpha": 40}), ("buys", {"model": "logistic", "C": 0.02, "tol": 1e-9})],
)
def test_whole_weights_equal_repeated_rows(target, options):
    weighted, repeated = both(df := survey(), target, **options)
    columns = ["train", "test", "baseline"]
    pd.testing.assert_frame_equal(weighted.scores[columns], repeated.scores[columns], atol=1e-6)
    np.testing.assert_allclose(*(w.predict(df).astype(float) for w in (weighted, repeated)))
    new = weighted.evaluate(df)["new"], repeated.evaluate(repeated.data)["new"]
    pd.testing.assert_series_equal(*new, atol=1e-6)


def test_the_column_is_no_feature_and_comes_back():
    w = mlw.explore(survey().drop(columns="buys"), "y", sample_weight="n")
    assert (w.features, w.sample_weight) == (["a", "b"], "n")
    assert "weighted by n" in str(drawn(w).page.header.facts)
    act(w, "choose", "sample_weight", "False")
    assert (w.features, w.sample_weight) == (["a", "b", "n"], None)
    act(w, "choose", "sample_weight", "n")
    assert w.set_params(features=["a", "n"]).features == ["a"]
    with pytest.raises(ValueError, match="cannot be a feature too"):
        w.features = ["n"]


@pytest.mark.parametrize(
    ("value", "words"),
    [(-1, "negative in rows 103 and 107"), (np.nan, "missing .* rows 103 and 107")],
)
def test_bad_weights_are_named_by_row(value, words):
    df = survey().astype({"n": float})
    df.loc[[103, 107], "n"] = value
    for weights in ("n", df.n.to_numpy()):
        with pytest.raises(ValueError, match=words):
            mlw.explore(df, "y", sample_weight=weights, missing={"n": []})
    df.loc[[103, 107], "y"] = np.nan
    assert_script_agrees(mlw.explore(df, "y", sample_weight=df.n), df)


def test_one_weight_may_dwarf_the_rest():
    df = survey()
    df.loc[103, "n"] = 40_000
    w = mlw.explore(df, "y", sample_weight="n", features=["a"], test=np.arange(240) > 200)
    assert w._fit.study.problem.rows.weight[3] == 40_000
    assert_script_agrees(w, df)


def test_other_bad_weights_are_refused():
    w = mlw.explore(df := survey(), "y")
    for weights, words in [
        (np.zeros(len(df)), "0 in rows 100, 101"),
        (np.full(len(df), np.inf), "infinite"),
        ([1, 2], "each of the 240 rows"),
        ("y", "is the target"),
        ("m", "sample_weight"),
    ]:
        with pytest.raises(ValueError, match=words):
            w.sample_weight = weights
    assert w.sample_weight is None


def test_neighbours_say_that_they_take_no_weights_and_are_scored_by_them():
    w = mlw.KNNExplorer(df := survey(), "buys", features=["a", "b"], sample_weight="n")
    assert any(n.warning and "cannot take weights" in n.text for n in w.notes)
    test = w.to_frame().query("split == 'test'")
    right = metrics.accuracy_score(test.buys, test.predicted, sample_weight=test.n)
    assert w.scores.loc["accuracy", "test"] == pytest.approx(right)
    assert w.sweep().loc[w.n_neighbors, "error"] == pytest.approx(1 - w.scores.cv["accuracy"])
    assert_script_agrees(w, df)


@pytest.mark.parametrize("as_array", [False, True])
def test_weights_are_saved(as_array, tmp_path):
    df = survey()
    w = mlw.explore(df, "y", features=["a"], sample_weight=df.n / 3 if as_array else "n")
    w.save(tmp_path / "w.json")
    again = mlw.explore(df, "y").restore(tmp_path / "w.json")
    pd.testing.assert_frame_equal(again.scores, w.scores)


def test_clusters_equal_those_of_repeated_rows():
    df = survey(80)
    options = {"features": ["a", "b"], "n_clusters": 3, "init": [[-1, 0], [1, 1], [1, -1]]}
    weighted = mlw.KMeansExplorer(df, sample_weight="n", **options)
    repeated = mlw.KMeansExplorer(df.loc[df.index.repeat(df.n)], **options)
    pd.testing.assert_frame_equal(weighted.scores, repeated.scores, rtol=1e-4)
    columns = ["share", "a", "b", "y", "buys"]
    pd.testing.assert_frame_equal(weighted.profile[columns], repeated.profile[columns])
    assert_script_agrees(weighted, df)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_the_steps_end_where_weighted_k_means_does(init):
    w = mlw.KMeansExplorer(survey(), sample_weight="n", n_clusters=4, init=init, n_init=1)
    run = Run.begun(w._fit, init, 0)
    while not run.step.stop:
        run = run.forward()
    assert run.step.inertia == pytest.approx(w.model[-1].inertia_)


def test_intervals_hold_nine_tenths_of_the_weight():
    w = mlw.explore(survey(3000), "y", features=["a"], sample_weight="n", test=0.5)
    test = w.to_frame().query("split == 'test'")
    inside = test.y.between(test.low, test.high)
    assert np.average(inside, weights=test.n) == pytest.approx(0.9, abs=0.02)
    assert inside.mean() > np.average(inside, weights=test.n)


def test_curves_counts_and_groups_of_classes_are_weighted():
    df = survey().assign(side=lambda df: df.a > 0)
    w = mlw.explore(df, "buys", model="logistic", features=["a"], sample_weight="n", test=0)
    held = w._fit.held_out
    weights, truth, chances = df.n.to_numpy(), df.buys.to_numpy(), held.scores[:, 1]
    curve, bins = tradeoff(w._fit), calibration(w._fit)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(truth, chances, sample_weight=weights))
    assert curve.average_precision == pytest.approx(
        metrics.average_precision_score(truth, chances, sample_weight=weights)
    )
    assert bins.observed @ bins.weights == pytest.approx(truth @ weights)
    counts = metrics.confusion_matrix(truth, held.predicted == 1, sample_weight=weights)
    np.testing.assert_array_equal(confusion(w._fit.study.problem, held), counts)
    right = df[df.side]
    assert w.scores_by("side").actual[True] == pytest.approx(right.buys @ right.n / right.n.sum())


def test_heavier_rows_are_larger_and_reasons_start_from_the_weighted_average():
    w = mlw.explore(df := survey(), "y", features=["a", "b"], sample_weight="n", test=0)
    swarms = [each for each in picture(w).plot.scene.layers if each.key.startswith("group")]
    areas = pd.Series({row: each.area for each in swarms for row in each.rows}).sort_index()
    heavy = (df.n > 5).to_numpy()[areas.index]
    assert areas[heavy].min() > areas[~heavy].max()
    average = np.average(w.predict(df), weights=df.n)
    assert w.explain(df.head(1))["base"].iloc[0] == pytest.approx(average, abs=0.02)


@pytest.mark.parametrize("model", ["auto", "additive", "svr", "boosting"])
def test_every_model_follows_the_heavy_rows(model):
    df = survey(900).assign(n=lambda df: np.where(df.b > 0, 30, 1), town=np.arange(900) % 60 * 7)
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"features": ["a"], "groups": "town", "test": 0.2}
        w = mlw.explore(df, "y", model=model, sample_weight="n", **options)
        slope = np.polyfit(df.a, w.predict(df), 1)[0]
    assert slope > 2.5  # 3 in the heavy rows, and 2 in all
    assert_script_agrees(w, df)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "logistic", "threshold": 0.3},
        {"model": "logistic", "costs": {"false_negative": 5, "false_positive": 1}},
        {"model": "knn", "threshold": 0.3, "calibrate": "sigmoid", "n_neighbors": 9},
        {"model": TunedThresholdClassifierCV(LogisticRegression(), cv=2)},
        {"model": GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {}, cv=2)},
    ],
)
def test_weights_pass_through_thresholds_and_calibration(options):
    df = survey()
    w = mlw.explore(df, "buys", features=["a", "b"], sample_weight="n", **options)
    script = run_script(w, df)
    assert script["test_score"] == pytest.approx(w.scores.test[w.metric])
    np.testing.assert_allclose(*(m.predict_proba(script["X"]) for m in (w.model, script["model"])))


def test_a_leaderboard_is_weighted():
    options = {"features": ["a", "b"], "sample_weight": "n"}
    board = mlw.compare(survey(), "y", models=["ridge"], **options)
    alone = mlw.explore(survey(), "y", **options)
    assert board.scores.loc["ridge", "rmse"] == pytest.approx(alone.scores.cv["rmse"])


def question(df, target):
    w = mlw.explore(df, target)
    assert w.sample_weight is None
    return w, next((n for n in w.notes if n.kind == "weights" and n.question), None)


def test_a_table_of_counts_is_asked_about_under_any_name():
    levels = {"area": [*"abcde"], "band": [*"uvwx"], "sex": ["m", "f"], "bought": ["no", "yes"]}
    df = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    df["Anzahl"] = np.random.default_rng(0).poisson(np.where(df.sex == "f", 170, 30))
    w, asked = question(df, "bought")
    w.set_params(**asked.fix.changes)
    assert w.scores.cv[w.metric] == pytest.approx(asked.question.score)
    w.set_params(**asked.question.confirm.changes)
    assert not [n for n in w.notes if n.kind == "weights"]


def test_a_survey_weight_is_asked_about_and_a_body_weight_is_not():
    df, rng = survey()[["a", "b", "y"]], np.random.default_rng(1)
    uneven = rng.lognormal(6, 0.7, len(df))
    assert question(df.assign(weight=uneven), "y")[1].column == "weight"
    assert question(df.assign(fnlwgt=uneven + 900), "y")[1].column == "fnlwgt"
    assert not question(df.assign(weight=rng.normal(75, 14, len(df))), "y")[1]
    assert not question(df.assign(weight=np.exp(df.a)), "y")[1]
    assert not question(df.assign(count=rng.poisson(9, len(df)), growth=uneven), "y")[1]
