"""``model="auto"``: what it finds, and that the result is plain scikit-learn."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_friedman1, make_moons
from sklearn.ensemble import VotingRegressor
from sklearn.model_selection import LeaveOneOut, cross_val_score

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawn, error_shown, run_script
from mlwidgets.analysis.auto import plan
from mlwidgets.analysis.auto.ensemble import EnsembleSelector
from mlwidgets.analysis.auto.search import is_pending, search
from mlwidgets.models.auto.portfolio import Portfolio
from mlwidgets.models.auto.stored import rebuilt
from mlwidgets.tasks import REGRESSION
from problems import make_problem


def curved(rows=200):
    X, y = make_friedman1(rows, 5, noise=1, random_state=0)
    frame = pd.DataFrame(X, columns=list("abcde")).assign(kind=np.resize(list("pqr"), rows))
    return frame.assign(y=y + 8 * (frame.e > 0.5) * (frame.kind == "p"), d=frame.d.mask(y > 23))


def straight(rows=80):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    return pd.DataFrame(X, columns=list("abc")).assign(y=lambda d: 9 + d.a - d.b + d.pop("c") / 99)


def assert_folds_are_scikit_learns(w, scoring):
    X, y, problem = w.data[w.features], w.data[w.target], w._fit.study.problem
    theirs = []
    for number, fold in enumerate(problem.folds):
        model = clone(w.model)
        if "additive" in {w._fit.algorithm.name, *(n.split("_")[0] for n in w._fit.params)}:
            # Its knots and penalties are learnt, so a fold has its own.
            own = clone(deepcopy(w._fit.recipe.train(problem, number).estimator))
            if hasattr(own, "regressor"):
                own = model[-1].set_params(regressor=own.regressor)
            model.set_params(model=own)
        theirs += [*cross_val_score(model, X, y, cv=[fold], scoring=scoring)]
    assert w.scores.cv[w.metric] == pytest.approx(abs(np.mean(theirs)))


@pytest.fixture(scope="module")
def average():
    w = mlw.explore(curved(), "y", model="auto", cv=2)
    yield w
    w.close()


def test_an_average_is_plain_scikit_learn_with_its_script(average):
    assert isinstance(average.model[-1].regressor_, VotingRegressor)
    assert_folds_are_scikit_learns(average, "neg_root_mean_squared_error")
    assert_script_agrees(average, curved())


def test_it_beats_a_line_and_plain_boosting(average):
    for model in ("ridge", "boosting"):
        other = mlw.explore(curved(), "y", model=model, cv=2)
        assert average.scores.cv.rmse < other.scores.cv.rmse


def test_it_repeats_and_ignores_the_test_rows(average):
    df = curved()
    df.loc[average.to_frame().split == "test", "y"] = 1.5
    other = mlw.explore(df, "y", model="auto", cv=2)
    assert other.get_params() == average.get_params()
    pd.testing.assert_series_equal(other.scores.cv, average.scores.cv)


def test_weights_have_a_curve_and_cannot_all_be_zero(average):
    name, *others = weights = list(average._fit.params)
    assert others
    assert average.sweep().error[getattr(average, name)] == pytest.approx(average.scores.cv.rmse)
    with pytest.raises(ValueError, match="weight of 0"):
        average.set_params(**dict.fromkeys(weights, 0))


def test_the_winner_stays_under_other_options_and_its_call_follows(average):
    w = mlw.explore(curved(), "y").set_params(model=average._fit.algorithm, cv=2)
    w.features = ["a", "b", "kind"]
    assert 'model="auto"' in repr(average)
    again = eval(repr(w), {"mlw": mlw, "curved": curved})
    pd.testing.assert_frame_equal(again.scores, w.scores)
    assert again.get_params() == w.get_params()
    assert w.model.predict(w.data[["a", "b", "kind"]]).shape == (200,)


@pytest.mark.parametrize(
    ("options", "scoring"),
    [({}, "accuracy"), ({"metric": "log_loss"}, "neg_log_loss")],
)
def test_classes(options, scoring):
    X, y = make_moons(120, noise=0.15, random_state=0)
    df = pd.DataFrame(X, columns=["a", "b"]).assign(y=np.where(X[:, 0] > 1.5, "far", y.astype(str)))
    w = mlw.explore(df, "y", model="auto", cv=2, **options)
    assert w.scores.test.accuracy > 0.85
    assert_folds_are_scikit_learns(w, scoring)
    assert run_script(w, df)["test_score"] == pytest.approx(w.scores.test[w.metric])


@pytest.mark.parametrize("options", [{}, {"log_target": True}, {"metric": "mape"}])
def test_a_skewed_target_is_fitted_as_a_logarithm_once(options):
    df = straight().assign(y=lambda d: np.exp(d.y - 12))
    w = mlw.explore(df, "y", model="auto", cv=2, **options)
    assert w.scores.test.r2 > 0.99
    scoring = "mean_absolute_percentage_error" if "metric" in options else "root_mean_squared_error"
    assert_folds_are_scikit_learns(w, f"neg_{scoring}")
    w.log_target = True
    assert w.scores.test.r2 > 0.99


def test_a_straight_line_needs_no_average():
    w = mlw.explore(straight(), "y", model="auto", cv=2)
    assert w.coefficients.to_dict() == pytest.approx({"a": 1, "b": -1}, abs=0.02)


def test_weights_find_a_mixture_and_leave_out_noise():
    rng = np.random.default_rng(0)
    one, two, noise = rng.normal(size=(3, 300))
    problem = make_problem("regression", noise[:, None], 0.75 * one + 0.25 * two)
    weights = EnsembleSelector(problem, np.arange(300), False, False).weights([noise, one, two])
    assert weights.tolist() == [0, 0.75, 0.25]


def test_the_plan_is_bounded_by_the_size_alone():
    study = mlw.explore(straight(60_000), "y", groups=False, time=False)._fit.study
    found = plan.plan_of(study)
    assert (len(found.problem.train), len(found.screening_folds), len(found.final_folds)) == (
        20_000,
        1,
        1,
    )
    assert np.isin(found.problem.train, study.problem.train).all()
    first = Portfolio(study.problem).first()
    second = Portfolio(study.problem).second(*first, True)
    assert [each.family for each in second] == ["boosting", "additive"]
    many = mlw.explore(straight(), "y", cv=LeaveOneOut())._fit.study
    assert len(plan.plan_of(many).problem.folds) == 5


def test_a_winner_of_a_sample_is_fitted_on_every_row(monkeypatch):
    monkeypatch.setattr(plan, "MOST_ROWS", 60)
    monkeypatch.setattr(plan, "FEWEST_ROWS", 60)
    w = mlw.explore(straight(400), "y", model="auto", cv=2)
    assert_folds_are_scikit_learns(w, "neg_root_mean_squared_error")
    assert_script_agrees(w, straight(400))


def test_the_page_shows_a_stand_in_and_then_the_winner():
    w = mlw.explore(straight(), "y", model="auto", cv=2)
    assert (repr(w).count('model="auto"'), w.cv) == (1, 2)
    act(w, "stop")
    assert is_pending(w._state.fit)
    assert "until the search ends" in drawn(w).page.header.html
    act(w, "copy", "code")
    assert "has not ended" in error_shown(w)
    assert "slightly optimistic" in act(w, "resume").page.header.html
    assert any(note.kind == "search" for note in w.notes)
    w.close()


def test_the_menu_and_set_params_keep_options_and_pins():
    w = mlw.explore(straight(), "y", cv=2, scale="minmax")
    w.pin()
    winner = act(w, "model", None, "auto").state.fit.algorithm
    assert winner is search(w._fit.study, w._fit.executor).winner
    w.set_params(model="tree").set_params(model="auto")
    assert (w._fit.algorithm, w.scale, len(w.pinned)) == (winner, "minmax", 2)
    w.close()


def test_the_leaderboard_has_the_same_winner(average):
    board = mlw.compare(curved(), "y", models=["ridge", "auto"], cv=2)
    assert board.scores.index[0] == "auto"
    pd.testing.assert_frame_equal(board.best.scores, average.scores)
    board.close()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: mlw.explore(straight(), model="auto"), "target"),
        (lambda: mlw.explore(straight(), "y", model="auto", params={}), "its own parameters"),
        (lambda: mlw.Sandbox(model="auto"), "too slow"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("log_target", [False, True])
def test_members_read_every_kind_of_column(average, log_target):
    rng, df = np.random.default_rng(0), curved(400)
    df["shop"] = [f"shop {n}" for n in rng.integers(0, 60, len(df))]
    df["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, len(df)), "D")
    df["kind"] = df.kind.astype("category").mask(df.a > 0.9)
    options = {"groups": False, "time": False, "log_target": log_target, "cv": 2}
    w = mlw.explore(df, "y", model=average._fit.algorithm, **options)
    assert {"shop", "day"} <= set(w.features)
    assert_folds_are_scikit_learns(w, "neg_root_mean_squared_error")
    assert_script_agrees(w, df)


def test_a_metric_says_whether_a_few_whole_numbers_are_classes():
    df = straight().assign(y=lambda d: d.y.round().astype(int))
    tasks = [
        mlw.explore(df, "y", model="auto", metric=metric)._state.fit.study.task
        for metric in ("rmse", "accuracy")
    ]
    assert tasks == ["regression", "classification"]


def test_a_winner_is_restored_with_no_second_search(average, tmp_path):
    skewed = straight().assign(y=lambda d: np.exp(d.y))
    for df, w in ((curved(), average), (skewed, mlw.explore(skewed, "y", model="auto", cv=2))):
        w.save(tmp_path / "best.json")
        other = mlw.explore(df, "y")
        other.restore(tmp_path / "best.json")
        assert not is_pending(other._state.fit)
        pd.testing.assert_frame_equal(other.scores, w.scores)


def test_a_saved_member_cannot_name_a_folder():
    member = {"family": "kernel", "title": "", "logarithm": None, "weight": 1}
    saved = {"account": "", "members": [member | {"params": {"memory": "cache"}}]}
    assert rebuilt(REGRESSION, saved).template.memory is None
    assert rebuilt(REGRESSION, {"account": "", "members": []}) is None


def test_ames_with_no_hand_written_code(reference):
    w = mlw.explore(reference / "ames_housing.csv", "SalePrice", model="auto", metric="rmsle")
    assert w.scores.loc["rmsle", ["cv", "test"]].max() <= 0.125
