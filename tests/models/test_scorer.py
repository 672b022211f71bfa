"""``metric=`` as a scikit-learn scorer, or its name."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.metrics import fbeta_score, get_scorer, make_scorer
from sklearn.model_selection import KFold, cross_val_score

import mlwidgets as mlw
from explorers import act, drawer_names, error_shown, run_script

FOLDS = KFold(3, shuffle=True, random_state=0)


def table(target):
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(160, 2)), columns=["a", "b"])
    y = df.a + rng.normal(0, 0.7, 160)
    targets = {
        "two": np.where(y > 0.7, "fraud", "legit"),
        "three": pd.cut(y, [-9, -0.5, 0.5, 9], labels=False).map(dict(enumerate("xyz"))),
        "number": np.exp(y),
    }
    return df.assign(y=targets[target])


def rmse(actual, predicted):
    return np.quantile(abs(actual - predicted), 0.9)


F2 = make_scorer(fbeta_score, beta=2, pos_label="fraud")
OWN = make_scorer(rmse, greater_is_better=False)


@pytest.mark.parametrize(
    ("target", "model", "given", "scorer"),
    [
        ("two", "knn", "f1", make_scorer(metrics.f1_score, pos_label="fraud")),
        ("two", "logistic", make_scorer(fbeta_score, beta=2), F2),
        ("two", "logistic", "neg_log_loss", get_scorer("neg_log_loss")),
        ("three", "logistic", "roc_auc_ovr", get_scorer("roc_auc_ovr")),
        ("three", "knn", get_scorer("matthews_corrcoef"), get_scorer("matthews_corrcoef")),
        ("number", "ridge", "neg_mean_squared_error", get_scorer("neg_mean_squared_error")),
        ("number", "ridge", OWN, OWN),
    ],
)
def test_scores_curves_and_scripts_are_the_scorers(target, model, given, scorer):
    df = table(target)
    w = mlw.explore(df, "y", model=model, metric=given, cv=FOLDS)
    X, test = df[["a", "b"]], w.to_frame().split == "test"
    crossed = cross_val_score(clone(w.model), X[~test], df.y[~test], cv=FOLDS, scoring=scorer)
    expected = [crossed.mean(), scorer(w.model, X[test], df.y[test])]
    np.testing.assert_allclose(w.scores.loc[w.metric, ["cv", "test"]], expected)
    error = w.sweep([getattr(w, w._fit.algorithm.swept)])["error"].iloc[0]
    assert error == pytest.approx((crossed.mean() > 0) - crossed.mean(), rel=1e-3)
    exec(w.to_code("df"), script := {"df": df, "rmse": rmse})
    assert script["test_score"] == pytest.approx(expected[1])
    again = mlw.explore(df, "y", model=model, **w.get_params())
    assert again.scores.cv[w.metric] == pytest.approx(expected[0])


def test_a_scorer_is_weighted_saved_and_in_the_call(tmp_path):
    df = table("two").assign(n=np.arange(160) % 3 + 1)
    w = mlw.explore(df, "y", model="logistic", metric=F2, sample_weight="n")
    assert run_script(w, df)["test_score"] == pytest.approx(w.scores.test["fbeta_score"])
    assert 'metric=make_scorer(fbeta_score, beta=2, pos_label="fraud")' in repr(w)
    w.save(tmp_path / "w.json")
    pd.testing.assert_frame_equal(
        mlw.explore(df, "y").restore(tmp_path / "w.json").scores, w.scores
    )


@pytest.mark.parametrize(("target", "given"), [("two", F2), ("number", OWN)])
def test_every_drawer_opens_under_a_scorer(target, given):
    w = mlw.explore(table(target), "y", model="tree", metric=given)
    for action, arg, value in [("metric", None, str(w.metric))] + [
        ("drawer", name, None) for name in drawer_names(w)
    ]:
        act(w, action, arg, value)
        assert not error_shown(w), arg
    assert not [note for note in w.notes if note.kind == "check_failed"]


def test_a_leaderboard_ranks_by_a_scorer():
    board = mlw.compare(table("number"), "y", models=["ridge", "tree"], metric=OWN)
    assert board.scores[board.metric].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("neg_mean_absolute_error", "is for regression"),
        ("f1", "cannot score this target"),
        (metrics.f1_score, "make_scorer"),
        ("f1_weigthed", "f1_weighted"),
    ],
)
def test_what_cannot_score_is_refused(given, words):
    with pytest.raises(ValueError, match=words):
        mlw.explore(table("three"), "y", metric=given)
