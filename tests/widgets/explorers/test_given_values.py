"""A given value is obeyed and kept, a chosen one follows the data, and Undo steps through both."""

import numpy as np
import pandas as pd

import mlwidgets as mlw
from explorers import act, drawn, error_shown, select, send
from mlwidgets.analysis.diagnostics import notes
from mlwidgets.views.backends.downloads import DOWNLOADS

HOUSES, DATING = mlw.datasets.houses()[:200], mlw.datasets.dating()[:300]


def is_auto(w):
    return 'aria-pressed="true"' in drawn(w).rail.html.partition('class="mlw-auto"')[0][-200:]


def test_a_chosen_penalty_follows_the_features():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(200, 3)), columns=["signal", "a", "b"])
    df["y"] = 3 * df["signal"] + rng.normal(size=200)
    w = mlw.RidgeExplorer(df, "y", features=["a", "b"])
    drawn(w)
    assert w.alpha > 100
    w.features = ["signal"]
    assert w.alpha == mlw.RidgeExplorer(df, "y", features=["signal"]).alpha < 10
    assert w.scores.cv.r2 > 0.85


def test_a_row_edit_that_is_reset_leaves_the_penalty_to_the_curve():
    w = mlw.RidgeExplorer(HOUSES, "price")
    opening = repr(w)
    select(w, [5, 6])
    act(w, "exclude")
    act(w, "reset_edits")
    assert repr(w) == opening and "alpha" not in opening


def test_a_k_that_nobody_gave_blocks_no_split():
    rng = np.random.default_rng(1)
    df = pd.DataFrame({"x": rng.normal(size=400)})
    w = mlw.KNNExplorer(df.assign(y=df["x"] + rng.normal(0, 2, 400) > 0), "y")
    assert w.n_neighbors > 32
    assert w.set_params(test=0.9).n_neighbors <= 32


def test_the_auto_mark_shows_a_chosen_value_and_gives_it_back():
    w = mlw.KNNExplorer(DATING, "liking")
    chosen = w.n_neighbors
    assert is_auto(w)
    act(w, "set", "n_neighbors", chosen)
    assert not is_auto(w) and f"n_neighbors={chosen}" in repr(w)
    assert w.set_params(scale=None).n_neighbors == chosen
    act(w, "auto", "n_neighbors")
    assert is_auto(w)
    assert w.n_neighbors == mlw.KNNExplorer(DATING, "liking", scale=None).n_neighbors


def test_each_model_keeps_what_it_was_given(tmp_path):
    w = mlw.KNNExplorer(DATING, "liking", n_neighbors=17)
    w.set_params(model="tree", max_depth=2).set_params(model="logistic").save(tmp_path / "w.json")
    for each in (w, mlw.KNNExplorer(DATING, "liking").restore(tmp_path / "w.json")):
        assert each.set_params(model="knn").n_neighbors == 17
        assert each.set_params(model="tree").max_depth == 2


def test_a_models_name_keeps_the_task():
    df = HOUSES.assign(price=pd.qcut(HOUSES["price"], 4, labels=False))
    assert mlw.RidgeExplorer(df, "price").set_params(model="knn").metric == "rmse"
    assert mlw.KNNExplorer(df, "price").set_params(model="tree").metric == "accuracy"


def test_undo_and_redo_step_through_every_kind_of_change():
    w = mlw.RidgeExplorer(HOUSES, "price", excluded=[1])
    changes = [
        lambda: act(w, "set", "alpha", 3),
        lambda: (select(w, [5, 6]), act(w, "exclude")),
        lambda: w.set_params(moved={3: {"area": 50.0}}, scale="minmax"),
        w.pin,
        lambda: w.set_params(model="tree"),
        lambda: act(w, "unpin", 1),
    ]

    def now():
        return repr(w), len(w._state.pins), w.scores.cv.rmse

    history = [now()]
    for change in changes:
        change()
        history.append(now())
    assert len(set(history)) > len(changes) - 1
    for earlier in history[-2::-1]:
        w.undo()
        assert now() == earlier
    assert repr(w.undo()) == history[0][0]
    for later in history[1:]:
        act(w, "redo")
        assert now() == later
    w.undo().set_params(max_depth=2).redo()
    assert (w.max_depth, len(w._state.pins)) == (2, 1)


def test_a_drag_is_one_step_and_a_look_is_none():
    w = mlw.KNNExplorer(DATING, "liking", n_neighbors=3)
    screen = drawn(w)
    for k, press in ((5, 1), (9, 1), (14, 1), (20, 2)):
        send(screen, "set", "n_neighbors", k, press)
    act(w, "drawer", "rows")
    assert [w.undo().n_neighbors for _ in range(2)] == [14, 3]


def test_undo_takes_back_a_clusters_name():
    w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=3)
    act(w, "rename", 1, "thrifty")
    assert (w.undo().names, w.redo().names) == ({}, {1: "thrifty"})


def test_a_second_click_on_a_fix_or_a_late_slider_event_is_passed_over():
    w = mlw.KNNExplorer(DATING, "liking", n_neighbors=5, scale=None)
    key = next(note.fix.key for note in w.notes if note.kind == "scale")
    for _ in range(2):
        act(w, "fix", key)
    assert w.scale == "standard" and not error_shown(w)
    act(w.set_params(model="tree"), "set", "n_neighbors", 9)
    assert not error_shown(w) and "up to date" in w._screen.status.html


def test_a_download_is_made_once_though_the_state_moves(monkeypatch):
    w, made = mlw.RidgeExplorer(HOUSES, "price", alpha=1), []

    def report(state):
        made.append(w.set_params(alpha=2 + len(made)))
        return ""

    monkeypatch.setitem(DOWNLOADS, "html", ("report", report))
    act(w, "save", "html")
    assert len(made) == 1


def test_a_check_that_raises_says_so(monkeypatch):
    def broken(fit):
        raise RuntimeError("out of cheese")

    monkeypatch.setitem(notes.CHECKS, broken, "cheese")
    (note,) = (n for n in mlw.RidgeExplorer(HOUSES, "price").notes if n.kind == "check_failed")
    assert note.warning and note.text == "The check for cheese failed: RuntimeError: out of cheese"
