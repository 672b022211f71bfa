"""compare, with no front end."""

import threading

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import mlwidgets as mlw
from explorers import act, drawn, error_shown, living, on_publish, send
from mlwidgets.analysis.compare.lineup import LINEUPS, Effort, effort
from mlwidgets.analysis.compare.results import is_clearly_worse, is_significant
from mlwidgets.core.options import Options
from mlwidgets.core.study import Study
from mlwidgets.data.table import intake

HOUSES = mlw.datasets.houses()
GATE = threading.Event()


class Gated(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        GATE.wait(60)
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


class Broken(Gated):
    def fit(self, X, y):
        raise RuntimeError("<b>no licence</b>")


@pytest.fixture
def compare():
    made = []
    yield lambda *args, **options: made.append(mlw.compare(*args, **options)) or made[-1]
    GATE.set()
    for board in made:
        board.close()


def test_the_linear_models_score_as_their_explorers_do(compare):
    board = compare(HOUSES, "price", models=["least_squares", "ridge", "svr"])
    scores = board.scores
    assert scores.rmse.is_monotonic_increasing
    assert scores.index[-1] == "baseline" and not scores.tied["baseline"]
    assert board.best is board.explorer(scores.index[0])
    for name in scores.index[:-1]:
        alone = mlw.explore(HOUSES, "price", model=name)
        for explorer in (alone, board.explorer(name)):
            assert explorer.scores.cv.tolist() == scores.loc[name, ["r2", "rmse", "mae"]].tolist()
        assert scores.fit_seconds[name] > 0
        alone.close()


def test_tuning_and_the_baseline_equal_scikit_learns(compare):
    data = mlw.datasets.diabetes().select_dtypes("number")
    X, y, cv = data.drop(columns="progression"), data["progression"], KFold(4)
    tree = DecisionTreeRegressor(random_state=0)
    board = compare(data, "progression", models=[tree], cv=cv, test=0, scale=None)
    grid = {"max_depth": board.best.sweep().index.tolist()}
    scoring = "neg_root_mean_squared_error"
    search = GridSearchCV(tree, grid, cv=cv, scoring=scoring).fit(X, y)
    row = board.scores.iloc[0]
    assert row["settings"] == search.best_params_
    assert row["rmse"] == pytest.approx(-search.best_score_)
    assert row["std"] == pytest.approx(search.cv_results_["std_test_score"][search.best_index_])
    floor = -cross_val_score(DummyRegressor(), X, y, cv=cv, scoring=scoring).mean()
    assert board.scores.rmse["baseline"] == pytest.approx(floor)
    assert tree.max_depth is None and not hasattr(tree, "tree_")


def test_a_value_that_was_set_is_kept_and_repeats_get_names(compare):
    piped = make_pipeline(StandardScaler(), LogisticRegression(C=0.002))
    models = [LogisticRegression(C=0.001), piped, "knn", "knn"]
    scores = compare(mlw.datasets.iris(), "species", models=models).scores
    assert scores.settings["LogisticRegression"] == {"C": 0.001}
    assert scores.settings["LogisticRegression_2"] == {"C": 0.002}
    assert scores.index[:2].tolist() == ["knn", "knn_2"]
    assert scores.tied[["knn", "knn_2"]].all()
    assert scores.accuracy.is_monotonic_decreasing


def test_test_rows_influence_nothing(compare):
    test = np.arange(len(HOUSES)) % 4 == 0
    spoilt = HOUSES.copy()
    numbers = spoilt.select_dtypes("number").columns
    spoilt.loc[test, numbers] = spoilt.loc[test, numbers].to_numpy()[::-1] * 7
    one, other = (
        compare(data, "price", models=["ridge", "lasso"], test=test).scores.drop(
            columns="fit_seconds"
        )
        for data in (HOUSES, spoilt)
    )
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_a_live_explorer_brings_its_settings_but_not_its_rows(compare):
    own = {"alpha": 30, "scale": "minmax", "features": list(HOUSES.columns[:2])}
    live = mlw.RidgeExplorer(HOUSES, "price", cv=3, random_state=5, **own)
    before = live._fit
    board = compare(HOUSES, "price", models={"mine": live, "tuned": "ridge"})
    twin = mlw.RidgeExplorer(HOUSES, "price", **own)
    assert board.scores.rmse["mine"] == twin.scores.cv.rmse
    assert repr(board.explorer("mine")) == repr(twin)
    board.close()
    assert live._fit is before and not live._closed
    live.close(), twin.close()


def test_a_failure_is_shown_and_stops_nothing(compare):
    board = compare(HOUSES, "price", models=[Broken(), "logistic", "ridge"])
    scores = board.scores
    assert scores.index.tolist() == ["ridge", "baseline", "Broken", "logistic"]
    assert "no licence" in scores.note["Broken"] and np.isnan(scores.rmse["Broken"])
    assert "classification" in scores.note["logistic"]
    assert "&lt;b&gt;no licence" in drawn(board).root.html
    with pytest.raises(ValueError, match="No model could be fitted"):
        _ = compare(HOUSES, "price", models=[Broken()]).best


def test_it_fills_in_and_can_be_stopped(compare):
    GATE.clear()
    shown = threading.Event()
    board = compare(HOUSES, "price", models=["ridge", Gated(), "least_squares"])
    screen = board._show()
    on_publish(screen, lambda: "model 2 of 3" in screen.root.html and shown.set())
    assert "model 2 of 3" in screen.root.html or shown.wait(60)
    assert board.explorer("ridge").scores.cv.r2 > 0.5
    send(screen, "stop")
    GATE.set()
    board._wait()
    assert "Resume" in screen.root.html and "waiting" in screen.root.html
    assert board.scores.rmse.notna().all()


def test_a_click_opens_the_scored_model_and_close_frees_all():
    before = living()[0]
    board = mlw.compare(mlw.datasets.iris(), "species", models=["knn", "naive_bayes"])
    scores = board.scores
    act(board, "open", "knn")
    explorer = board.children[1]
    assert explorer.scores.cv.accuracy == scores.accuracy["knn"]
    explorer.n_neighbors = 80
    assert "has changed" in drawn(board).root.html
    act(board, "restore")
    assert not error_shown(board)
    assert board.children[1].scores.cv.accuracy == scores.accuracy["knn"]
    board.close()
    assert living()[0] <= before
    pd.testing.assert_frame_equal(board.scores, scores)


def test_whole_numbers_are_what_the_models_take_them_for(compare):
    data = mlw.datasets.iris().assign(species=np.repeat([1, 2, 3], 50))
    assert "rmse" in compare(data, "species", models=["ridge", "tree"]).scores
    assert "accuracy" in compare(data, "species", models=["knn"]).scores


def test_one_fold_marks_only_the_best(compare):
    board = compare(HOUSES, "price", models=["ridge", "svr"], cv=ShuffleSplit(1, random_state=0))
    assert board.scores.tied.tolist() == [True, False, False]


def test_the_usual_models(compare):
    scores = compare(mlw.datasets.six_houses().iloc[:, ::-1], "price", cv=2).scores
    assert set(scores.index) == {*LINEUPS["regression"], "baseline"} - {"poisson"}
    assert scores.rmse[["ridge", "forest"]].notna().all()


@pytest.mark.parametrize(
    ("rows", "expected"), [(1000, Effort.TUNE), (30_000, Effort.PLAIN), (200_000, Effort.SKIP)]
)
def test_slow_models_give_way_on_large_tables(rows, expected):
    values = np.random.default_rng(0).normal(size=(rows, 11))
    problem = Study.of(intake(values, 10), "regression", Options()).problem
    assert (effort("knn", problem), effort("ridge", problem)) == (expected, Effort.TUNE)


def test_the_corrected_test_is_a_paired_one_with_more_variance():
    for gaps in np.random.default_rng(0).normal(1, 1, size=(200, 5)):
        plain = stats.ttest_1samp(gaps, 0)
        assert is_significant(gaps, 0) == (plain.pvalue < 0.05 and plain.statistic > 0)
        # With five folds, the variance grows by (1/5 + 1/4) / (1/5) = 1.5².
        assert is_significant(gaps, 1 / 4) == (plain.statistic / 1.5 > 2.776445)


@pytest.mark.parametrize(
    ("gaps", "worse"),
    [
        ([0.7, 0.6, 0.7, 0.8, 60], True),
        ([0.1, 0.5, 0.3, 0.05, 60], True),
        ([0.1, 0.5, 0.3, 40, 60], True),
        ([0.7, 0.6, 0.7, 0.8, 0.001], True),  # a wild target, which both models miss alike
        ([0.02, 0.021, 0.019, 0.02, 0.09], True),
        ([-0.1, 0.1, -0.05, 0.02, 60], False),
        ([0.01, 0.05, 0.002, 0.08, 0.03], False),
        ([1e-4, 3e-4, 1e-5, 5e-4, 5e-3], False),
        ([0, 0, 0, 0, 0], False),
    ],
)
def test_a_wild_fold_does_not_hide_a_loss_in_every_fold(gaps, worse):
    best = np.array([1.0, 1.05, 0.95, 1.1, 0.9])
    assert is_clearly_worse(best + gaps, best, 1 / 4) == worse


def test_equal_models_are_seldom_told_apart():
    pairs = np.random.default_rng(0).normal(size=(1000, 2, 5))
    ordered = (sorted(pair, key=np.mean, reverse=True) for pair in pairs)
    assert np.mean([is_clearly_worse(*pair, 1 / 4) for pair in ordered]) < 0.05


def test_one_far_row_gives_no_tie(compare):
    r = np.random.default_rng(0)
    table = pd.DataFrame(r.normal(size=(400, 2)), columns=["a", "b"])
    table["y"] = 3 * np.sign(table.a) + r.normal(0, 0.3, 400)
    table.loc[5, "a"] = 400
    models = [make_pipeline(LinearRegression()), DecisionTreeRegressor(max_depth=2)]
    assert compare(table, "y", models=models, test=0, missing={"a": []}).scores.tied.sum() == 1


def test_another_metric_keeps_the_explorers_and_their_tuning(compare):
    board = compare(mlw.datasets.iris(), "species", models=["knn", "tree", "naive_bayes"])
    tree, untouched = board.explorer("tree"), board.explorer("naive_bayes")
    tree.max_depth = 1
    knn = act(board, "open", "knn").shell.children[1]
    knn.n_neighbors = 80
    knn.pin()
    act(board, "metric", None, "log_loss")
    assert board.children[1] is board.explorer("knn") is knn
    assert (knn.n_neighbors, knn.metric, len(knn._state.pins)) == (80, "log_loss", 1)
    assert board.explorer("tree") is tree and (tree.max_depth, tree.metric) == (1, "log_loss")
    assert (untouched.metric, board.explorer("naive_bayes").metric) == ("accuracy", "log_loss")
    assert "has changed" in drawn(board).root.html and not error_shown(board)


def test_an_open_explorer_that_was_not_tuned_follows_its_row(compare):
    board = compare(mlw.datasets.iris(), "species", models=["knn", "tree"])
    before = board.scores.settings["tree"]
    tree = act(board, "open", "tree").shell.children[1]
    board.metric = "f1_macro"
    board.metric = "log_loss"
    row = board.scores.loc["tree"]
    assert {"max_depth": tree.max_depth} == row["settings"] != before
    assert tree.scores.cv["log_loss"] == row["log_loss"]
    assert "has changed" not in drawn(board).root.html and board.children[1] is tree


def test_an_open_explorer_outlasts_a_metric_that_its_model_lacks(compare):
    board = compare(mlw.datasets.iris(), "species", models=["knn", "svc"])
    board.explorer("svc").C = 5
    svc = act(board, "open", "svc").shell.children[1]
    act(board, "metric", None, "log_loss")
    assert "probabilities" in board.scores.note["svc"] and not error_shown(board)
    act(board, "metric", None, "f1_macro")
    assert board.children[1] is svc and (svc.C, svc.metric) == (5, "f1_macro")


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"models": ["rigde"]}, ValueError, 'Did you mean "ridge"'),
        ({"models": "ridge"}, TypeError, "must be a list"),
        ({"models": []}, ValueError, "empty"),
        ({"models": [DummyRegressor]}, TypeError, "instance"),
        ({"featurs": ["a"]}, TypeError, 'Did you mean "features"'),
        ({"target": None}, ValueError, "needs a target"),
    ],
)
def test_bad_input(options, error, words):
    with pytest.raises(error, match=words):
        mlw.compare(HOUSES, **{"target": "price"} | options)


def test_a_cluster_gives_the_same_leaderboard(compare):
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "n_workers": 1, "host": "127.0.0.1", "protocol": "tcp"}
    with (
        distributed.LocalCluster(dashboard_address="127.0.0.1:0", **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        board = compare(HOUSES, "price", models=["ridge", "svr"], client=client)
        here = compare(HOUSES, "price", models=["ridge", "svr"])
        pd.testing.assert_series_equal(board.scores.rmse, here.scores.rmse)
        assert board.best.client is client and client.who_has()
        board.close()
