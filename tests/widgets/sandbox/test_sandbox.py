"""The sandbox from Python, with no front end."""

import ipywidgets
import numpy as np
import pandas as pd
import pytest
import traitlets
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import mlwidgets as mlw
from explorers import act, drawn, living
from mlwidgets.analysis.sandbox.generators import GENERATORS, PARAMS
from mlwidgets.models.catalogue import ALL_NAMES, BUILT_IN
from mlwidgets.widgets.explorers.explore import EXPLORERS


@pytest.mark.parametrize(
    ("generator", "make", "arguments"),
    [
        ("blobs", make_blobs, {"n_features": 4, "centers": 5, "center_box": (-3, 8)}),
        ("blobs", make_blobs, {"centers": 3, "cluster_std": [0.2, 1, 2.5]}),
        ("blobs", make_blobs, {"centers": [[0, 0, 1], [4, 1, 2]], "cluster_std": 0.5}),
        ("moons", make_moons, {"noise": 0.3}),
        ("circles", make_circles, {"noise": 0.05, "factor": 0.3}),
    ],
)
def test_points_equal_scikit_learns(generator, make, arguments):
    arguments = arguments | {"n_samples": 101, "random_state": 9}
    data, (X, y) = mlw.Sandbox(generator, **arguments).data, make(**arguments)
    np.testing.assert_array_equal(data.drop(columns="label"), X)
    np.testing.assert_array_equal(data["label"], y)


def test_stretched_blobs_are_as_long_as_asked():
    data = mlw.Sandbox("stretched", n_samples=9000, stretch=5).data
    for _, blob in data.groupby("label"):
        narrow, long = np.linalg.eigvalsh(blob[["x1", "x2"]].cov())
        assert np.sqrt(long / narrow) == pytest.approx(5, rel=0.06)


@pytest.mark.parametrize(
    ("generator", "arguments", "truth"),
    [
        ("line", {"slope": -1.5}, lambda x: -1.5 * x),
        ("curve", {"waves": 2}, lambda x: np.sin(np.pi * x)),
    ],
)
def test_the_share_of_outliers_is_exact(generator, arguments, truth):
    data = mlw.Sandbox(generator, n_samples=1000, noise=0.1, outliers=0.07, **arguments).data
    error = data["x2"] - truth(data["x1"])
    assert (error > 1).sum() == 70
    assert error[error <= 1].std() == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize("generator", GENERATORS)
def test_get_params_and_repr_make_the_same_points(generator):
    sandbox = mlw.Sandbox(generator, model="kmeans")
    sandbox.set_params(**{name: PARAMS[name].high for name in GENERATORS[generator].names[-1:]})
    for twin in (mlw.Sandbox(**sandbox.get_params()), eval(repr(sandbox))):
        pd.testing.assert_frame_equal(twin.data, sandbox.data)
        assert twin.model == "kmeans"


def test_every_parameter_is_a_trait_that_can_be_observed_and_linked():
    sandbox, heard = mlw.Sandbox(), []
    assert {"generator", "model", *PARAMS} <= set(sandbox.trait_names())
    sandbox.observe(lambda change: heard.append(change.name), ["n_samples", "centers", "data"])
    slider = ipywidgets.IntSlider(max=500)
    traitlets.link((sandbox, "n_samples"), (slider, "value"))
    slider.value = 40
    assert (len(sandbox.data), heard) == (40, ["n_samples", "data"])
    sandbox.undo()
    assert slider.value == len(sandbox.data) == 300


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"generator": "mons"}, ValueError, 'Did you mean "moons"'),
        ({"model": "kmean"}, ValueError, 'Did you mean "kmeans"'),
        ({"model": 3}, TypeError, "estimator"),
        ({"model": LogisticRegression(C=-1)}, ValueError, "C"),
        ({"n_sample": 3}, TypeError, 'Did you mean "n_samples"'),
        ({"n_samples": 2.5}, TypeError, "n_samples must be a whole number"),
        ({"n_samples": 10**9}, ValueError, "n_samples must be at most"),
        ({"n_samples": 10**6, "n_features": 50}, ValueError, "n_samples × n_features"),
        ({"n_features": 1}, ValueError, "n_features must be at least 2"),
        ({"noise": 0.1}, ValueError, '"blobs" takes no noise'),
        ({"cluster_std": [1, 2]}, ValueError, "2 values for 3 blobs"),
        ({"cluster_std": [1, -2, 1]}, ValueError, "cluster_std must be at least 0"),
        ({"center_box": (5, 1)}, ValueError, "center_box"),
        ({"centers": [[0, 1], [2]]}, TypeError, "centers"),
        ({"centers": [[0, np.nan]]}, ValueError, "centers"),
        ({"centers": [[0, 1]], "n_features": 3}, ValueError, "2 coordinates"),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(changes, error, words):
    sandbox = mlw.Sandbox()
    before = sandbox.get_params(), sandbox.data
    with pytest.raises(error, match=words):
        sandbox.set_params(random_state=4, **changes)
    assert sandbox.get_params() == before[0]
    pd.testing.assert_frame_equal(sandbox.data, before[1])
    with pytest.raises(error, match=words):
        mlw.Sandbox(**changes)


def test_a_misspelt_attribute_is_an_error():
    with pytest.raises(AttributeError, match='Did you mean "centers"'):
        mlw.Sandbox().centres = 4


def test_editing_the_frame_leaves_the_sandbox_alone():
    sandbox = mlw.Sandbox()
    data = sandbox.data
    data.iloc[0] = 99
    assert (sandbox.data.iloc[0] != 99).all()


def test_new_points_reach_the_same_explorer_with_its_settings():
    sandbox = mlw.Sandbox()
    explorer = sandbox.explorer
    explorer.set_params(weights="distance", scale=None, n_neighbors=(chosen := 7))
    sandbox.set_params(n_samples=200, n_features=3, random_state=5)
    data = sandbox.data
    X = data[["x1", "x2", "x3"]]
    truth = KNeighborsClassifier(chosen, weights="distance").fit(X, data["label"])
    assert explorer.predict(X + 3).tolist() == truth.predict(X + 3).tolist()
    assert (explorer.n_neighbors, explorer.features) == (chosen, list(X))
    assert sandbox.explorer is explorer


def test_another_generator_chooses_k_again_unless_the_user_set_it():
    sandbox = mlw.Sandbox()
    first = sandbox.explorer.n_neighbors
    sandbox.generator = "moons"
    assert sandbox.explorer.n_neighbors == mlw.Sandbox("moons").explorer.n_neighbors != first
    sandbox.explorer.n_neighbors = 17
    sandbox.generator = "circles"
    assert sandbox.explorer.n_neighbors == 17


def test_an_impossible_setting_is_eased_and_comes_back():
    sandbox = mlw.Sandbox()
    explorer = sandbox.explorer.set_params(n_neighbors=50, cv=20, p=1)
    sandbox.n_samples = 15
    assert (explorer.n_neighbors, explorer.cv, explorer.p) == (12, 5, 1)
    sandbox.n_samples = 300
    assert (explorer.n_neighbors, explorer.cv) == (50, 20)
    sandbox.n_samples = 15
    explorer.n_neighbors = 3
    sandbox.n_samples = 300
    assert explorer.n_neighbors == 3


@pytest.mark.parametrize("name", sorted({*ALL_NAMES} - {"auto", "naive", "poisson"}))
def test_switching_the_model_keeps_the_points(name):
    sandbox = mlw.Sandbox(n_samples=60, model=DecisionTreeClassifier())
    before, old = sandbox.data, sandbox.explorer
    sandbox.model = name
    assert isinstance(sandbox.explorer, EXPLORERS.get(BUILT_IN.get(name), mlw.Explorer))
    pd.testing.assert_frame_equal(sandbox.explorer.data, before)
    assert "label" not in sandbox.explorer.features
    assert old.comm is None


def test_regression_predicts_the_vertical_from_the_horizontal():
    sandbox = mlw.Sandbox(n_features=3, model="least_squares")
    slope, _ = np.polyfit(sandbox.data["x1"], sandbox.data["x2"], 1)
    assert sandbox.explorer.coefficients.to_dict() == {"x1": pytest.approx(slope)}


def test_the_default_model_and_a_name_with_two_tasks_follow_the_generator():
    sandbox = mlw.Sandbox()
    sandbox.generator = "line"
    assert isinstance(sandbox.explorer, mlw.LeastSquaresExplorer)
    sandbox.model = "tree"
    assert sandbox.explorer.target == "x2"
    sandbox.generator = "moons"
    assert sandbox.explorer.target == "label"


@pytest.mark.parametrize("model", [name for name in BUILT_IN if name != "poisson"])
def test_the_explorers_call_and_script_start_from_the_sandbox(model):
    sandbox = mlw.Sandbox(n_samples=60, model=model)
    explorer, names = sandbox.explorer, {"sandbox": sandbox, "mlw": mlw}
    assert "(sandbox.data," in repr(explorer)
    pd.testing.assert_frame_equal(eval(repr(explorer), names).scores, explorer.scores)
    exec(explorer.to_code("sandbox.data"), names)
    np.testing.assert_allclose(names["model"].predict(names["X"]), explorer.predict(sandbox.data))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"generator": "blank"}, "two classes"),
        ({"centers": 1}, "Pick another colour"),
        ({"generator": "line", "model": "knn"}, "two classes"),
        ({"n_samples": 1, "model": "kmeans"}, "3 points"),
        ({"generator": "line", "slope": 0, "noise": 0, "outliers": 0}, "only one value"),
    ],
)
def test_too_little_data_is_a_hint(arguments, words):
    sandbox = mlw.Sandbox(**arguments)
    assert sandbox.explorer is None
    assert words in sandbox.hint


def test_the_explorer_outlasts_a_clearing():
    sandbox = mlw.Sandbox()
    explorer, before = sandbox.explorer, sandbox.data
    sandbox.clear()
    assert sandbox.explorer is None
    assert list(sandbox.data) == ["x1", "x2", "label"]
    sandbox.undo()
    assert sandbox.explorer is explorer
    pd.testing.assert_frame_equal(sandbox.data, before)


def test_close_frees_every_widget_and_thread():
    widgets, threads = living()
    sandbox = mlw.Sandbox(n_samples=60)
    drawn(sandbox)
    for changes in ({"model": "ridge"}, {"generator": "blank"}, {"generator": "moons"}):
        sandbox.set_params(**changes)
        drawn(sandbox)
    sandbox.close()
    assert living()[0] <= widgets
    assert not [thread for thread in living()[1] - threads if thread.name == "mlwidgets"]
    assert len(sandbox.data) == len(sandbox.explorer.data) == 60
    with pytest.raises(ValueError, match="closed"):
        sandbox.n_samples = 70


def test_one_undo_and_redo_serve_the_points_and_the_explorer():
    sandbox = mlw.Sandbox(n_samples=40)
    sandbox.n_samples = 50
    sandbox.explorer.weights = "distance"
    assert "Undo" not in drawn(sandbox.explorer).status.html

    def after(action):
        act(sandbox, action)
        return sandbox.n_samples, sandbox.explorer.weights

    assert after("undo") == (50, "uniform")
    assert after("redo") == (50, "distance")
    sandbox.undo()
    assert after("undo") == (40, "uniform")
    sandbox.redo()
    assert len(sandbox.explorer.data) == 50
    sandbox.close()
