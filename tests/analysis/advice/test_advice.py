"""Advice is measured, keeps its promise, and is not given for noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut

import mlwidgets as mlw
from explorers import assert_script_agrees
from mlwidgets.analysis.advice import evidence, ideas, survey
from mlwidgets.analysis.advice.crossing import best_pair
from mlwidgets.core.predictions import Predictions
from mlwidgets.core.recipe import Recipe


@pytest.fixture
def few_models(monkeypatch):
    """The slow ones are left to the tests that are about them."""
    for task, name in (("regression", "ridge"), ("classification", "logistic")):
        monkeypatch.setitem(ideas.MODELS, task, {name: ideas.MODELS[task][name]})


def columns(rows, count, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(rows, count))).add_prefix("x")


def bowl(rows=200):
    rng, df = columns(rows, 2)
    return df.assign(y=3 + df.x0**2 + 0.2 * rng.normal(size=rows))


def needle(rows=400):
    """One column of twelve tells the classes apart."""
    rng, df = columns(rows, 12)
    return df.assign(y=np.where(df.x0 + 0.2 * rng.normal(size=rows) > 0.5, "yes", "no"))


def kept(make, **first):
    """The advice, once each piece has given its score on an explorer of its own."""
    advice = make().advice
    for note in advice:
        w = make().set_params(**first).set_params(**note.fix.changes)
        assert w.scores.loc[w.metric, "cv"] == note.fix.score
    return advice


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "r2"},
        {"metric": "mae", "shuffle": False},
        {"metric": "rmsle", "groups": np.arange(200) // 4},
        {"metric": "mape", "log_target": True},
        {"cv": LeaveOneOut(), "test": 0.8},
    ],
    ids=lambda options: "-".join(options),
)
def test_a_bowl_gets_curved_terms_wherever_the_slider_is(options, few_models):
    advice = kept(lambda: mlw.explore(bowl(), "y", **options), alpha=500.0)
    assert advice[0].fix.changes["degree"] > 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "f1_macro", "shuffle": False},
        {"metric": "roc_auc"},
        {"metric": "average_precision"},
        {"metric": "log_loss"},
        {"metric": "balanced_accuracy", "groups": np.arange(400) // 4},
        {"costs": {"false_positive": 4, "true_positive": -5}},
    ],
    ids=lambda options: str(next(iter(options.values()), "")),
)
def test_neighbours_lost_in_noise_are_helped_under_every_metric(options, few_models):
    advice = kept(lambda: mlw.explore(needle(), "y", **options), n_neighbors=1)
    assert advice
    assert all("x0" in note.fix.changes.get("features", ["x0"]) for note in advice)
    if not options:
        assert {"features", "model"} <= {name for note in advice for name in note.fix.changes}


def test_a_slider_that_no_curve_sets_is_advice_until_it_is_moved(few_models):
    w = mlw.explore(bowl(), "y", model="least_squares")
    best = w.advice[0]
    assert best.fix.changes.keys() == {"degree"}
    assert w.set_params(**best.fix.changes).scores.loc["rmse", "cv"] == best.fix.score
    assert w.advice == []


def test_a_product_gets_a_logarithm_which_is_in_the_script(few_models):
    rng, df = columns(200, 3)
    df["y"] = np.exp(df.sum(axis=1) * 0.7 + 0.05 * rng.normal(size=200))
    w = mlw.explore(df, "y")
    assert w.advice[0].fix.changes["log_target"]
    assert_script_agrees(w.set_params(**w.advice[0].fix.changes), df)


@pytest.mark.parametrize("model", ["ridge", "logistic"])
def test_a_slope_that_differs_by_level_gets_an_interaction(model, few_models):
    rng, df = columns(400, 3)
    df["arm"] = rng.choice(["a", "b", "c"], 400)
    df["y"] = df.x0 + 2 * df.x1 * np.where(df.arm == "a", 1, -1) + 0.5 * rng.normal(size=400)
    df["y"] = df.y > 0 if model == "logistic" else df.y
    w = mlw.explore(df, "y", model=model)
    fix = w.advice[0].fix
    assert fix.changes["interactions"] == [("x1", "arm")]
    assert w.set_params(**fix.changes).scores.loc[w.metric, "cv"] == fix.score


def test_effects_that_only_add_up_get_no_interaction():
    for seed in range(6):
        rng, df = columns(150, 6, seed)
        df["arm"] = rng.choice(["a", "b", "c"], 150)
        df["y"] = df.x0 + df.x1 + (df.arm == "a") + np.exp(df.x2 / 2) * rng.normal(size=150)
        assert best_pair(mlw.RidgeExplorer(df, "y", alpha=1)._fit) is None


def test_a_parameter_that_two_models_share_does_not_follow_the_slider(monkeypatch):
    monkeypatch.setitem(ideas.MODELS, "regression", {"forest": ("a forest", 1e9, 1e9)})
    rng, df = columns(150, 3)
    df["y"] = df.sum(axis=1) + 0.1 * rng.normal(size=150)
    advice = kept(lambda: mlw.explore(df, "y", model="tree", cv=2), max_depth=1)
    assert advice[0].fix.changes["model"] == "forest"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [{"model": "least_squares"}, {"model": "knn", "metric": "f1_macro", "n_neighbors": 1}],
    ids=["number", "classes"],
)
def test_noise_gets_none_though_the_model_overfits_and_some_columns_are_lucky(
    options, seed, few_models
):
    rng, df = columns(120, 60, seed)
    y = rng.normal(size=120)
    df["y"] = np.where(y > 0, "a", "b") if "metric" in options else y
    assert mlw.explore(df, "y", **options).advice == []


def test_the_right_model_gets_none():
    rng, df = columns(200, 3)
    assert mlw.explore(df.assign(y=df.sum(axis=1) + rng.normal(size=200)), "y").advice == []
    assert mlw.KMeansExplorer(df, n_clusters=2).advice == []


def test_more_ideas_need_more_evidence():
    rng, df = columns(300, 2)
    study = mlw.explore(df.assign(y=9 * df.x0), "y")._fit.study

    def missing_by(spread):
        held = [rows for _, rows in study.problem.folds]
        return [Predictions(r, study.problem.y[r] + rng.normal(0, spread, len(r))) for r in held]

    old, new = missing_by(1), missing_by(0.7)
    assert evidence.beats(study, old, new, 1)
    assert not evidence.beats(study, old, new, 10**12)
    assert not evidence.beats(study, new, [replace(fold) for fold in new], 1)


def test_test_rows_play_no_part(few_models):
    df, held = bowl(), np.arange(200) % 4 == 0
    spoilt = df.assign(y=df.y.mask(held, df.y[::-1].to_numpy() * 9), x0=df.x0.mask(held, 0.0))
    one, other = (mlw.explore(table, "y", test=held).advice for table in (df, spoilt))
    assert one
    assert one == other


def test_a_large_table_is_screened_on_a_sample(monkeypatch, few_models):
    monkeypatch.setattr(survey, "SAMPLED_ROWS", (100, 100))
    assert kept(lambda: mlw.explore(bowl(600), "y"), alpha=500.0)
    monkeypatch.setattr(survey, "CONFIRMED_CELLS", 1000)
    best = mlw.explore(bowl(600), "y").advice[0]
    assert best.fix.score is None
    assert "a sample of 100 rows" in best.text


@pytest.mark.parametrize("file", [("hour.csv", "cnt"), ("ames_housing.csv", "SalePrice")], ids=min)
def test_ridge_is_told_of_a_model_that_bends(file, reference):
    w = mlw.explore(reference / file[0], file[1])
    best = w.advice[0]
    assert best.fix.changes == {"model": "additive" if file[1] == "cnt" else "boosting"}
    assert w.set_params(**best.fix.changes).scores.loc["rmse", "cv"] == best.fix.score


def test_a_model_that_loses_the_last_folds_is_spared_the_others(monkeypatch):
    fitted, on_fold = [], Recipe.on_fold

    def counted(recipe, problem, fold, **more):
        fitted.append((recipe.algorithm.name, fold))
        return on_fold(recipe, problem, fold, **more)

    def boosted_folds(df):
        fitted.clear()
        advice = mlw.explore(df, "y", model="ridge").advice
        models = [note.fix.changes.get("model") for note in advice]
        return sorted(fold for name, fold in fitted if "Boosting" in name), "boosting" in models

    monkeypatch.setattr(Recipe, "on_fold", counted)
    boosting = ideas.MODELS["regression"]["boosting"]
    monkeypatch.setitem(ideas.MODELS, "regression", {"boosting": boosting})
    rng, df = columns(300, 2)
    assert boosted_folds(df.assign(y=df.x0 + df.x1 + 0.1 * rng.normal(size=300))) == ([3, 4], False)
    assert boosted_folds(bowl(300)) == ([0, 1, 2, 3, 4], True)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_folds_are_the_same_with_the_last_fitted_first(count):
    ahead, usual = (mlw.explore(needle(), "y", model="tree", threshold=0.3)._fit for _ in range(2))
    last = ahead.last_folds(count)
    for one, other in zip(
        [*last, *ahead.folds], [*usual.folds[-count:], *usual.folds], strict=True
    ):
        np.testing.assert_array_equal([one.rows, one.predicted], [other.rows, other.predicted])
