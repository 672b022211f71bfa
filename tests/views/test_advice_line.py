"""The line of advice, and the idle work behind it."""

import threading
import time

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, drawn, error_shown
from mlwidgets.analysis.advice import ideas
from mlwidgets.runtime.progress import checkpoint
from mlwidgets.widgets.explorers import advice


@pytest.fixture
def w(monkeypatch):
    monkeypatch.delenv("MLWIDGETS_ADVICE")
    monkeypatch.setitem(ideas.MODELS, "regression", {"kernel_svr": ("a kernel", 1e9, 1e9)})
    monkeypatch.setattr("mlwidgets.widgets.explorers.frames.MOST_SECONDS", 0.01)
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(150, 2)), columns=["a", "b"])
    w = mlw.explore(df.assign(y=2 * df.b + df.a**2 + 0.2 * rng.normal(size=150)), "y")
    yield w
    w.close()


@pytest.fixture
def endless(monkeypatch):
    """Set while a survey that never ends is running."""
    running = threading.Event()

    def survey(_, before_idea=checkpoint):
        running.set()
        try:
            while True:
                time.sleep(0.005)
                before_idea()
        finally:
            running.clear()

    monkeypatch.setattr(advice, "survey", survey)
    monkeypatch.setattr(advice, "HEAD_START", 0.05)
    return running


def until(holds):
    end = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < end
        time.sleep(0.01)


def advised(w):
    act(w, "listening")
    until(lambda: w._state.survey)
    return drawn(w).banner.html


def key_of(w, words):
    return next(each.idea.key for each in w._state.survey.better if each.idea.words == words)


def test_it_is_offered_taken_and_undone(w):
    assert "Trying other models" in drawn(w).banner.html
    line, before, best = advised(w), w.get_params(), w.advice[0]
    assert "less error</b> with curved terms" in line
    assert "1 more idea<" in line
    assert "with a kernel" in act(w, "drawer", "notes").drawers.html
    assert "Undo" in act(w, "advice", key_of(w, "a kernel")).banner.html
    assert "SVR" in w.to_code()
    act(w, "undo")
    assert advised(w) == line
    assert w.get_params() == before
    act(w, "advice", w._state.survey.better[0].idea.key)
    assert w.scores.loc["rmse", "cv"] == best.fix.score


def test_the_slider_keeps_the_ideas_and_other_settings_do_not(w):
    advised(w)
    survey, fixes = w._state.survey, [note.fix for note in w.advice]
    assert "less error" in act(w, "set", "alpha", "3").banner.html
    assert w._state.survey is survey
    assert [note.fix for note in w.advice] == fixes
    act(w, "pause_advice", True)
    key, w.metric = key_of(w, "a kernel"), "mae"
    assert "less error" not in act(w, "advice", key).banner.html
    assert "Ridge" in repr(w) and not error_shown(w)


def test_a_warning_that_has_no_fix_offers_the_best_idea(w):
    w.features = ["a"]
    advised(w)
    until(lambda: "Try curved terms" in drawn(w).banner.html)
    assert "always guessing" in drawn(w).banner.html


def test_controls_hide_it(w):
    w.controls = ["alpha"]
    assert act(w, "listening").banner.html == ""
    assert not any("advice" in str(job.key) for job in w._needs(w._state))
    w.controls = ["alpha", "advice"]
    assert "less error" in advised(w)


@pytest.mark.parametrize(
    "end",
    [
        lambda w: act(w, "pause_advice", True),
        lambda w: act(w, "dismiss", "advice"),
        lambda w: w._hide(),
    ],
    ids=["stopped", "dismissed", "hidden"],
)
def test_neither_frames_nor_the_user_wait_for_it_and_it_ends(w, endless, end):
    act(w, "listening")
    until(lambda: w._state.result("frames") and endless.is_set())
    w._wait()
    assert endless.is_set()
    end(w)
    until(lambda: not w._scheduler._lanes)
    assert not endless.is_set()
