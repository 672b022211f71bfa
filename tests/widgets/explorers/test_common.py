"""What must hold for every algorithm."""

import pickle
import re
import subprocess
import sys

import bqplot
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import KFold, cross_validate
from sklearn.tree import DecisionTreeRegressor

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawer_names, drawn, error_shown, living
from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.models.param import Choice, Number

MODELS = {
    **{name: name for name in BUILT_IN},
    "logistic": LogisticRegression(),
    "tree": DecisionTreeRegressor(max_depth=3),
    "additive": "additive",
    "mixture": GaussianMixture(2),
}
TARGETS = {"knn": "kind", "logistic": "kind", "kmeans": None, "mixture": None}
SCORERS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "f1_macro": "f1_macro",
    "r2": "r2",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "deviance": "neg_mean_poisson_deviance",
}
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::DeprecationWarning:bqscales", "ignore:Deprecated in traitlets 4.1"
)


@pytest.fixture
def df():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 120))
    frame = pd.DataFrame({"a": a * 100, "b": b, "town": rng.choice(["x", "y", "z"], 120)})
    frame["kind"] = np.where(a + rng.normal(0, 0.5, 120) > 0, "up", np.where(b > 0, "mid", "down"))
    frame["amount"] = 50 + 3 * a - b + (frame["town"] == "x") + rng.normal(0, 0.5, 120)
    frame.iloc[[3, 40], 1] = np.nan
    return frame.set_axis(rng.permutation(120) + 500)


@pytest.fixture(params=MODELS)
def make(request, df):
    made, name = [], request.param

    def make(**options):
        options.setdefault("features", ["a", "b", "town"])
        made.append(mlw.explore(df, TARGETS.get(name, "amount"), model=MODELS[name], **options))
        return made[-1]

    yield make
    for explorer in made:
        explorer.close()


def refitted_folds(w, X, y, folds, scoring):
    """As ``cross_validate``, with each fold's model from an explorer of its own."""
    scores = {f"test_{name}": [] for name in scoring}
    for fitted, held in folds.split(X):
        rows = X.iloc[fitted].assign(y=y.iloc[fitted])
        model = clone(mlw.explore(rows, "y", model=w._fit.algorithm, test=0).model)
        model.fit(X.iloc[fitted], y.iloc[fitted])
        for name, scorer in scoring.items():
            scores[f"test_{name}"].append(get_scorer(scorer)(model, X.iloc[held], y.iloc[held]))
    return {name: np.array(values) for name, values in scores.items()}


def test_scores_are_scikit_learns(make, df):
    folds = KFold(4, shuffle=True, random_state=1)
    w = make(cv=folds)
    X, split = w.data[w.features], w.to_frame()["split"]
    if w.target is None:
        model = clone(w.model).fit(X)
        expected = silhouette_score(model[:-1].transform(X), model.predict(X))
        assert w.scores.loc["silhouette", "train"] == pytest.approx(expected, abs=1e-4)
        return
    y, train, test = df[w.target], split == "train", split == "test"
    model = clone(w.model).fit(X[train], y[train])
    scoring = {name: SCORERS[name] for name in w.scores.index}
    crossed = cross_validate(clone(model), X[train], y[train], cv=folds, scoring=scoring)
    if "smoothness" in w.get_params():  # Each of its folds learns knots and scales anew.
        crossed = refitted_folds(w, X[train], y[train], folds, scoring)
    for name, scorer in scoring.items():
        expected = [
            get_scorer(scorer)(model, X[train], y[train]),
            crossed[f"test_{name}"].mean(),
            get_scorer(scorer)(model, X[test], y[test]),
        ]
        sign = -1 if scorer.startswith("neg") else 1
        np.testing.assert_allclose(sign * w.scores.loc[name, ["train", "cv", "test"]], expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": None, "features": ["b"], "test": 0},
        {"scale": "minmax", "test": 0.4, "random_state": 7, "features": ["town", "a"]},
        {"shuffle": False, "test": 0.2},
        {"sample_weight": np.arange(120) % 7 / 2, "excluded": [4]},
        {"test": np.arange(120) % 5 < 2, "excluded": [0, 7, 8], "moved": {9: {"a": 12.5}}},
    ],
)
def test_script_builds_the_same_model(make, df, options):
    before = df.copy()
    assert_script_agrees(make(**options), df)
    pd.testing.assert_frame_equal(df, before)


@pytest.mark.parametrize("options", [{}, {"excluded": [0, 7], "shuffle": False}])
def test_a_refit_predicts_from_all_rows_and_keeps_the_scores(make, df, options):
    if (tested := make(**options)).target is None:
        with pytest.raises(ValueError, match="refit needs a target"):
            make(refit=True)
        return
    w, kept = make(refit=True, **options), np.delete(np.arange(120), options.get("excluded", []))
    X, y = w.data[w.features], df[w.target]
    pd.testing.assert_frame_equal(w.scores, tested.scores)
    expected = pd.Series(clone(w.model).fit(X.iloc[kept], y.iloc[kept]).predict(X), X.index)
    frame = w.to_frame()
    pd.testing.assert_series_equal(frame["predicted"], expected, check_names=False, rtol=1e-4)
    pd.testing.assert_series_equal(frame["held_out"], tested.to_frame()["held_out"])
    output = frame.get("probability", frame["predicted"])
    np.testing.assert_allclose(w.explain(df).sum(axis=1), output)
    assert_script_agrees(w, df)
    assert f"fitted on {'118' if options else 'all'}" in drawn(w).page.header.html


def test_the_first_of_two_classes_can_be_the_positive_one(make, df):
    df["kind"] = df["kind"].replace("mid", "up")
    if make().target != "kind":
        with pytest.raises(TypeError, match="no setting 'positive'"):
            make(positive="down")
        return
    w = make(positive="down", threshold=0.3)
    frame, column = w.to_frame(), w.model.predict_proba(w.data[w.features])[:, 0]
    np.testing.assert_allclose(frame["probability"], column)
    assert ((frame["predicted"] == "down") == (column >= 0.3)).all()
    assert_script_agrees(w, df)


def test_a_regressor_forecasts_and_its_script_agrees(make, df):
    plain = make()
    df["day"] = pd.date_range("2024", periods=len(df))
    assert plain.horizon is None and plain.series is None
    if plain.target != "amount" or plain._fit.algorithm.for_counts:
        with pytest.raises(ValueError, match=r"horizon needs a model|cannot learn|not numbers"):
            make(horizon=2)
        return
    w = make(horizon=2, features=["b"])
    exec(w.to_code("df"), names := {"df": df})
    pd.testing.assert_frame_equal(names["forecast"], w.forecast())
    assert drawn(w).page.curve and not error_shown(w)


def test_figures_hold_finite_native_marks(make):
    w = make()
    for figure in (w.figure(), w.figure("curve")):
        assert figure.marks
        for mark in figure.marks:
            assert type(mark) in (bqplot.Scatter, bqplot.Lines, bqplot.Image, bqplot.Label)
            assert np.isfinite(mark.x).all()
            assert np.isfinite(mark.y).all()


@pytest.mark.parametrize("name", [name for name in MODELS if name not in TARGETS])
def test_an_exposure_multiplies_every_regressors_rate(df, name):
    df["span"] = 1 + np.arange(120) % 4 / 2
    options = {"features": ["a", "b", "town"], "exposure": "span", "excluded": [4]}
    w = mlw.explore(df, "amount", model=MODELS[name], **options)
    np.testing.assert_allclose(w.predict(df), w.model.predict(df[w.features]) * df["span"])
    assert_script_agrees(w, df)
    assert error_shown(w) == ""
    w.close()


def test_same_call_same_result(make):
    one, other = make(), make()
    pd.testing.assert_frame_equal(one.scores, other.scores, check_exact=True)
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame(), check_exact=True)


def test_repr_opens_the_same_explorer(make, df):
    w = make(scale="minmax", random_state=3)
    names = {type(model).__name__: type(model) for model in MODELS.values()}
    again = eval(repr(w), {"mlw": mlw, "df": df, **names})
    assert again.get_params() == w.get_params()
    pd.testing.assert_frame_equal(again.scores, w.scores)
    again.close()


def test_test_rows_influence_no_choice(make, df):
    mask = np.arange(120) % 4 == 0
    w = make(test=mask)
    chosen, curve = w.get_params(), w.sweep()
    df.loc[mask, ["a", "b", "amount"]] *= [-30, -30, 30]
    other = make(test=mask)
    pd.testing.assert_frame_equal(other.sweep(), curve)
    assert {**other.get_params(), "test": 0} == {**chosen, "test": 0}


def test_results_do_not_share_the_users_data(make, df):
    w = make()
    scores, frame = w.scores, w.to_frame()
    df.iloc[:, 0] = 0.0
    data = w.data
    data.iloc[:, 1] = 0.0
    w.model.fit(df[w.features], df[w.target or "a"])
    pd.testing.assert_frame_equal(w.scores, scores)
    pd.testing.assert_frame_equal(w.to_frame(), frame)


def test_frame_keeps_rows_and_existing_columns(make, df):
    df["split"] = df["predicted"] = df["cluster"] = "mine"
    w = make()
    frame = w.to_frame()
    pd.testing.assert_frame_equal(frame[df.columns], df)
    column = "predicted_2" if w.target else "cluster_2"
    pd.testing.assert_series_equal(w.predict(df), frame[column], check_names=False)
    assert set(frame["split_2"]) == ({"train", "test"} if w.target else {"train"})


def test_both_ends_of_every_control_draw(make):
    w = make()
    drawn(w)
    for name, param in w._fit.params.items():
        start = getattr(w, name)
        ends = [param.low, param.high] if isinstance(param, Number) else []
        for value in ends or (param.grid() if isinstance(param, Choice) else []):
            try:
                setattr(w, name, value)
            except ValueError:  # an estimator's own parameters may clash
                assert isinstance(w, mlw.Explorer)
                continue
            assert error_shown(w) == ""
            assert np.isfinite(w.scores["train"].iloc[0])
        setattr(w, name, start)
    assert not error_shown(w)


def test_a_bad_value_changes_nothing(make):
    w = make()
    before = w.get_params()
    for bad, words in [
        ({"scale": "zscore"}, "scale must be"),
        ({"test": 1.5}, "test must be"),
        ({"features": ["aa"]}, 'Did you mean "a"'),
        ({"scael": None}, 'Did you mean "scale"'),
        ({"cv": 1}, "cv must be"),
        ({"controls": ["tesst"]}, 'Did you mean "test"'),
        ({"client": "cluster"}, "client must be"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            w.set_params(random_state=5, **bad)
        with pytest.raises((ValueError, TypeError), match=words):
            make(**bad)
    with pytest.raises(AttributeError, match='Did you mean "scale"'):
        w.scael = None
    assert w.get_params() == before


def test_traits_link_both_ways(make):
    w, slider = make(), ipywidgets.IntSlider()
    ipywidgets.link((w, "random_state"), (slider, "value"))
    slider.value = 4
    assert w.random_state == 4
    act(w, "set", "random_state", 9)
    assert slider.value == 9


def test_every_drawer_opens_and_close_leaves_nothing(make):
    before = living()
    w = make()
    for name in drawer_names(w):
        act(w, "drawer", name)
        assert f'data-key="{name}"' in w._screen.drawers.html
        assert not error_shown(w)
    w.scale = None
    w.close()
    assert living() == before


def test_models_unpickle_without_mlwidgets(df, tmp_path):
    features = ["a", "b", "town"]
    explorers = [
        mlw.explore(df, TARGETS.get(name, "amount"), model=model, features=features)
        for name, model in MODELS.items()
    ]
    (tmp_path / "models").write_bytes(pickle.dumps(([w.model for w in explorers], df[features])))
    program = (
        "import pickle, sys; sys.modules['mlwidgets'] = None\n"
        "models, X = pickle.load(open('models', 'rb'))\n"
        "print([len(model.predict(X)) for model in models])"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().strip() == str([120] * len(MODELS)), done.stderr


def test_a_bulky_table_gives_the_same_model(make, df, monkeypatch):
    usual, before = make(), df.copy()
    scores, curve, params = usual.scores, usual.sweep(), usual.model[-1].get_params(deep=False)
    monkeypatch.setattr("mlwidgets.models.problem.CACHED_CELLS", 100)
    w = make()
    assert w._fit.study.problem.is_bulky
    pd.testing.assert_frame_equal(w.scores, scores)
    pd.testing.assert_frame_equal(w.sweep(), curve)
    printed = (repr(each) for each in (w.model[-1].get_params(deep=False), params))
    assert len({re.sub("0x[0-9a-f]+", "", each) for each in printed}) == 1
    assert error_shown(w) == ""
    assert_script_agrees(w, df)
    pd.testing.assert_frame_equal(df, before)
