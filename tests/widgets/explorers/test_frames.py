"""What the page shows between a move of the main slider and scikit-learn's own figures."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_regression

import mlwidgets as mlw
from explorers import act, drawn
from mlwidgets.analysis.reasons.explanation import explain
from mlwidgets.analysis.scores import headline
from mlwidgets.views.frames import frames_key
from mlwidgets.views.page import page, shown_fit


def classes(count=3, features=12):
    X, y = make_classification(240, features, n_informative=4, n_classes=count, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(y=np.array(["c", "a", "b"])[y])


@pytest.fixture
def no_frames(monkeypatch):
    monkeypatch.setattr("mlwidgets.widgets.explorers.frames.MOST_BYTES", 0)


@pytest.mark.parametrize(
    ("count", "options"),
    [(3, {}), (3, {"weights": "distance", "p": 1}), (2, {"threshold": 0.3}), (2, {"test": 0})],
)
def test_a_shared_search_gives_what_scikit_learn_does(count, options):
    for k in (1, 4, 37):
        fit = mlw.explore(classes(count), "y", n_neighbors=k, **options)._fit
        twin, rows = fit.stand_in, fit.study.problem.X[:3]
        assert headline(twin).cv == pytest.approx(headline(fit).cv)
        np.testing.assert_allclose(twin.unseen.scores, fit.unseen.scores)
        pd.testing.assert_frame_equal(explain(twin, rows), explain(fit, rows))


@pytest.mark.parametrize("features", [6, 12], ids=["regions", "spread"])
def test_a_new_k_needs_no_search_and_is_marked_until_the_fit_is_in(
    features, no_frames, monkeypatch
):
    w = mlw.explore(classes(features=features), "y", n_neighbors=5)
    act(w, "pin")
    act(w, "drawer", "Pinned")
    act(w, "listening")
    with monkeypatch.context() as patched:
        patched.delattr("mlwidgets.models.knn.shared_search.SharedSearchClassifier._search")
        patched.delattr("mlwidgets.models.knn.classifier.KNeighborsClassifier.predict_proba")
        quick = page(w._state.set(n_neighbors=20))
    assert quick.header.html.count("mlw-estimated") == 2
    w.n_neighbors = 20
    exact = drawn(w).page
    assert "mlw-estimated" not in exact.header.html
    assert [tile.value for tile in quick.header.tiles] == [t.value for t in exact.header.tiles]
    assert quick.drawers.partition("<table")[2] == exact.drawers.partition("<table")[2] != ""
    assert type(w.model[-1]).__name__ == "KNeighborsClassifier"
    assert shown_fit(changed := w._state.set(p=1)) is changed.fit


def test_a_slow_fit_keeps_its_frames_and_they_are_of_all_rows(monkeypatch):
    monkeypatch.setattr("mlwidgets.views.page.MOMENT", 0)
    monkeypatch.setattr("mlwidgets.views.page.INSTANT", 0)
    X, y = make_regression(7000, 2, noise=5, random_state=0)
    w = mlw.explore(pd.DataFrame(X, columns=["a", "b"]).assign(y=y), "y", model="least_squares")
    act(w, "drawer", "")
    assert shown_fit(w._state.set(degree=2)).study.is_preview
    act(w, "listening")
    deadline = time.monotonic() + 60
    while len(w._state.framed) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    state = w._state
    w.close()
    assert not shown_fit(state.set(degree=2)).study.is_preview
    assert frames_key(replace(state, cost=0)) == frames_key(replace(state, cost=9))
