"""Step mode, from Python."""

import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import mlwidgets as mlw
from explorers import act, gesture, picture, run_script

X = make_blobs(150, centers=[(0, 0), (10, 0), (10, 6)], cluster_std=0.8, random_state=0)[0]
TRAP = [(0, -1), (0, 1), (10, 3)]


def explorer(**options):
    return mlw.KMeansExplorer(X, **{"n_clusters": 3, "scale": None} | options)


@settings(max_examples=15)
@given(st.integers(1, 7), st.sampled_from(["k-means++", "random"]), st.integers(0, 999))
def test_a_run_ends_where_kmeans_ends(k, init, seed):
    run = explorer(n_clusters=k).steps(init, random_state=seed).finish()
    truth = KMeans(k, init=init, n_init=1, random_state=seed).fit(X)
    np.testing.assert_array_equal(run.labels, truth.labels_)
    np.testing.assert_allclose(run.centers, truth.cluster_centers_, atol=1e-9)
    assert run.inertia == pytest.approx(truth.inertia_)
    assert (run.history["inertia"].diff().dropna() <= 1e-9).all()


def test_half_steps_forward_and_back():
    run = explorer(scale="standard").steps(TRAP)
    assert (run.phase, set(run.labels), run.stop_reason) == ("start", {-1}, None)
    assert run.forward().phase == "assign"
    np.testing.assert_allclose(run.centers, TRAP, atol=1e-12)
    labels = run.labels
    assert run.forward().phase == "update"
    np.testing.assert_allclose(run.centers, [X[labels == n].mean(axis=0) for n in range(3)])
    np.testing.assert_allclose(run.back().centers, TRAP, atol=1e-12)
    assert run.finish().reset().back().phase == "start"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"tol": 0}, "no row moved"),
        ({"tol": 1}, "centres within tol"),
        ({"max_iter": 1}, "max_iter"),
    ],
)
def test_why_it_stopped(options, reason):
    assert explorer(**options).steps(TRAP).finish().stop_reason == reason


def test_an_emptied_cluster_is_reported_and_refilled():
    start = np.array([(0, 0), (10, 3), (99, 99)])
    w = explorer()
    run = w.steps(start).forward()
    assert run.history["emptied"].iloc[-1] == (2,)
    assert "Cluster 2 got no rows" in picture(w).side
    np.testing.assert_array_equal(
        run.finish().labels, KMeans(3, init=start, n_init=1).fit_predict(X)
    )


def test_a_worse_optimum_is_named_and_can_be_adopted():
    w = explorer(scale="minmax")
    best = w.scores.loc["inertia", "train"]
    run = w.steps(TRAP).finish()
    assert "A worse local optimum" in picture(w).side
    assert w.scores.loc["inertia", "train"] == best < run.inertia
    run.adopt()
    np.testing.assert_allclose(w.init, TRAP, atol=1e-12)
    assert w.labels.tolist() == run.labels.tolist()
    assert w.scores.loc["inertia", "train"] == pytest.approx(run.inertia)
    side = picture(w).side
    assert "The scores above are this run" in side
    assert "Fit the model" not in side


@pytest.mark.parametrize("features", [None, ["district", "area"], ["district"]])
def test_a_dragged_start_can_be_adopted_with_categories(features):
    df = mlw.datasets.houses()
    w = mlw.KMeansExplorer(df, n_clusters=3, features=features)
    run = w.steps().forward().forward()
    gesture(w, "press", *np.transpose(picture(w).centres)[1])
    gesture(w, "drag", 0.3, 0.6)
    assert "Fit the model from this start" in picture(w).side
    labels = run.finish().labels
    run.adopt()
    assert w.labels.tolist() == labels.tolist() == run.labels.tolist()
    assert run_script(w, df)["labels"].tolist() == labels.tolist()
    with pytest.raises(ValueError, match="categories as encoded"):
        w.init = np.ones((3, 40))


def test_the_model_takes_the_colours_of_an_adopted_run():
    w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=5)
    picture(w)
    run = w.steps("random", random_state=3).finish()
    stepped = picture(w).cloud.groups
    run.adopt()
    np.testing.assert_array_equal(picture(w).cloud.groups, stepped)
    np.testing.assert_array_equal(act(w, "view", "clusters").page.picture.cloud.groups, stepped)


def test_the_centre_that_keys_move_is_ringed():
    w = explorer()
    w.steps(TRAP)
    picture(w)
    gesture(w, "nudge", 1, 0, shift=True)
    before = picture(w).centres[0]
    gesture(w, "nudge", 1, 0)
    after = picture(w)
    [ring] = [layer for layer in after.plot.scene.layers if layer.key == "held"]
    assert np.flatnonzero(after.centres[0] != before).tolist() == [1]
    assert list(ring.x) == [after.centres[0][1]]


def test_a_drawn_start_can_be_adopted_with_categories():
    w = mlw.KMeansExplorer(mlw.datasets.houses(), n_clusters=4)
    run = w.steps("random", random_state=4).finish()
    labels = run.labels
    run.adopt()
    assert w.labels.tolist() == labels.tolist() == run.labels.tolist()


def test_a_change_of_settings_goes_back_to_the_start():
    w = explorer()
    run = w.steps(TRAP).finish()
    w.names = {0: "left"}
    assert run.stop_reason
    w.scale = "standard"
    assert run.phase == "start"
    np.testing.assert_allclose(run.centers, TRAP, atol=1e-12)
    w.n_clusters = 5
    assert w.steps() is run
    assert len(run.centers) == 5


@pytest.mark.parametrize("init", ["best", TRAP[:2], [(0, 0, 0)] * 3, [(np.nan, 0)] * 3])
def test_a_bad_start_is_refused(init):
    w = explorer()
    run = w.steps().forward()
    with pytest.raises(ValueError, match="init"):
        w.steps(init)
    assert run.phase == "assign"


def test_closing_while_playing_leaves_no_thread():
    before, w = set(threading.enumerate()), explorer()
    run, deadline = w.steps(TRAP).play(), time.monotonic() + 30
    while run.phase == "start" and time.monotonic() < deadline:
        time.sleep(0.05)
    assert run.phase != "start"
    w.close()
    assert set(threading.enumerate()) <= before
