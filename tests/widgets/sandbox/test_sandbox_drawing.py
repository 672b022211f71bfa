"""Strokes and the bar, through the messages that the page sends."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import mlwidgets as mlw
from explorers import act, drawn, error_shown, send
from mlwidgets.analysis.sandbox.generators import GENERATORS


class User:
    def __init__(self, *arguments, **options):
        self.sandbox = mlw.Sandbox(*arguments, **options)
        self.easel = drawn(self.sandbox)

    @property
    def screen(self):
        return self.sandbox.explorer._screen

    @property
    def scene(self):
        return self.sandbox.explorer._state.seen.plot.scene

    @property
    def bar(self):
        return self.easel.bar.html

    def settle(self):
        drawn(self.sandbox)

    def act(self, action, arg=None, value=None):
        send(self.easel, action, arg, value)
        self.settle()

    def pick(self, tool):
        if self.sandbox._state.tool != tool:
            self.act("tool", tool)

    def pad(self):
        fitted = self.sandbox.explorer is not None
        return self.screen if fitted else self.easel

    def send(self, pad, phase, x, y):
        value = {"phase": phase, "x": float(x), "y": float(y), "width": 500, "height": 400}
        send(pad, "main", None, value)

    def stroke(self, *places):
        pad = self.pad()
        for step, place in enumerate(places):
            self.send(pad, "drag" if step else "press", *place)
            self.settle()
        self.send(pad, "release", *places[-1])
        self.settle()

    def place(self, row):
        point = self.sandbox.data.iloc[row]
        return tuple(a.place(point[a.label]) for a in (self.scene.x_axis, self.scene.y_axis))


@pytest.fixture
def user():
    made = []
    yield lambda *arguments, **options: made.append(User(*arguments, **options)) or made[-1]
    for one in made:
        one.sandbox.close()


@pytest.mark.parametrize("model", ["knn", "ridge", "kmeans"])
def test_a_click_lands_under_the_pointer_and_the_axes_stay(user, model):
    me = user(n_samples=60, n_features=4, model=model)
    explorer, axes = me.sandbox.explorer, (me.scene.x_axis, me.scene.y_axis)
    before = repr(explorer)
    me.act("tool", 1 if model == "knn" else "draw")
    me.stroke((0.99, 0.01))
    assert me.place(60) == pytest.approx((0.99, 0.01), abs=1e-3)
    assert (me.scene.x_axis, me.scene.y_axis) == axes
    assert len(explorer._state.seen.cloud.rows) == 61
    assert repr(explorer) == before
    old, new = me.sandbox.data.iloc[:60], me.sandbox.data.iloc[60]
    typical = old[old["label"] == new["label"]].median()
    assert new[["x3", "x4"]].tolist() == typical[["x3", "x4"]].tolist()


def test_each_stroke_is_one_step_of_undo(user):
    me = user(n_samples=60)
    states = [me.sandbox.data]
    me.act("tool", 3)
    me.stroke((0.1, 0.1), (0.3, 0.1), (0.5, 0.1))
    states.append(me.sandbox.data)
    assert states[1]["label"][60:].tolist() == [3] * 15
    me.act("tool", "move")
    me.stroke(me.place(5), (0.5, 0.5), (0.9, 0.9))
    states.append(me.sandbox.data)
    assert states[2].compare(states[1]).index.tolist() == [5]
    assert me.place(5) == pytest.approx((0.9, 0.9), abs=1e-3)
    me.act("tool", "erase")
    me.stroke((0.05, 0.1), (0.6, 0.1))
    assert (me.sandbox.data["label"] == 3).sum() <= 1
    for state in reversed(states):
        me.act("undo")
        pd.testing.assert_frame_equal(me.sandbox.data, state)


def test_what_if_settings_stay_with_their_rows(user):
    me = user("line", n_samples=40)
    explorer = me.sandbox.explorer.set_params(excluded=[30])
    excluded = me.sandbox.data.iloc[30].tolist()
    me.act("tool", "erase")
    me.stroke(me.place(0))
    assert explorer.excluded != [30]
    assert explorer.data.iloc[explorer.excluded[0]].tolist() == excluded
    me.sandbox.random_state = 1
    assert explorer.excluded == []


def test_a_stroke_goes_on_when_the_model_appears(user):
    me = user("blank")
    me.stroke((0.1, 0.8), (0.9, 0.8))
    assert "Pick another colour" in me.easel.words.html
    me.act("tool", 2)
    me.stroke(*((x, 0.2) for x in np.linspace(0.1, 0.9, 9)))
    assert me.sandbox.explorer.data["label"].value_counts().to_dict() == {0: 29, 2: 29}
    assert (me.scene.x_axis.low, me.scene.y_axis.high) == (-10, 10)
    assert me.sandbox.explorer.n_neighbors == me.sandbox.explorer.sweep()["error"].idxmin()


def test_a_class_keeps_its_colour_when_another_is_missing(user):
    me = user("blank")
    for label in (0, 2):
        me.pick(label)
        me.stroke((0.1, 0.2 + label / 4), (0.5, 0.2 + label / 4))
    keys = {layer.key for layer in me.scene.layers if len(getattr(layer, "x", ()))}
    assert {"group 0", "group 2"} <= keys


def test_a_slow_model_does_not_hold_up_the_brush(user):
    gate = threading.Event()

    class Slow(DecisionTreeClassifier):
        def fit(self, X, y):
            assert gate.wait(20)
            return super().fit(X, y)

    gate.set()
    me = user(n_samples=60, model=Slow())
    me.act("tool", 0)
    pad, screen = me.pad(), me.screen
    gate.clear()
    me.send(pad, "press", 0.1, 0.1)
    me.send(pad, "drag", 0.5, 0.1)
    me.sandbox._scheduler.wait_for_paint()
    count, ink = len(me.sandbox.data), screen.main.ink.html
    gate.set()
    assert (count, ink.count("mlw-drop")) == (75, 15)
    me.settle()
    assert len(me.sandbox.explorer._state.seen.cloud.rows) == 75
    assert not me.screen.main.ink.html


def test_the_bar_says_what_was_eased_and_what_was_refused(user):
    me = user()
    me.sandbox.explorer.n_neighbors = 50
    me.act("set", "n_samples", 15)
    assert "n_neighbors is 12, not 50" in me.bar
    me.act("set", "n_samples", "<many>")
    assert "Points takes a plain number" in me.bar
    assert "<many>" not in me.bar
    assert me.sandbox.n_samples == 15
    me.act("set", "n_samples", 15)
    me.sandbox.explorer.n_neighbors = 3
    me.settle()
    assert "not 50" not in me.bar


def test_a_notes_fix_that_changes_the_model_is_followed(user):
    me = user("line", n_samples=40)
    explorer = me.sandbox.explorer
    explorer.set_params(model="ridge")
    me.settle()
    me.act("tool", "draw")
    me.stroke((0.5, 0.9))
    assert (me.sandbox.model, len(explorer.data)) == ("ridge", 41)
    assert me.sandbox.explorer is explorer


def test_a_brush_turns_a_projection_back_into_columns(user):
    me = user(n_samples=60, n_features=3, model="kmeans")
    act(me.sandbox.explorer, "axis", 0, "Component.FIRST")
    me.settle()
    assert me.scene.x_axis.label != "x1"
    me.act("tool", "draw")
    me.stroke((0.2, 0.7))
    assert me.place(60) == pytest.approx((0.2, 0.7), abs=1e-3)


def test_spreads_follow_the_number_of_blobs_and_a_slide_is_one_undo(user):
    me = user(n_samples=60)
    me.act("spread", 2, 3)
    for count in (4, 5):
        me.act("set", "centers", count)
    assert me.sandbox.cluster_std == (1, 1, 3, 3, 3)
    me.act("undo")
    assert (me.sandbox.centers, me.sandbox.cluster_std) == (3, (1, 1, 3))


def test_the_pictures_own_modes_put_the_brush_down(user):
    me = user(n_samples=60)
    me.act("tool", 1)
    send(me.pad(), "mode", "probe")
    me.settle()
    me.stroke((0.5, 0.5))
    assert len(me.sandbox.data) == 60
    assert 'aria-pressed="true"' not in me.bar


@pytest.mark.parametrize("model", ["knn", "least_squares", "ridge", "svr", "kmeans", "logistic"])
def test_no_sequence_of_actions_ends_in_an_error(user, model):
    me, random = user("blank", model=model), np.random.default_rng(0)
    for _ in range(25):
        kind = random.integers(12)
        if kind < 8:
            tools = [0, 1, 2] if model in ("knn", "logistic") else ["draw"] * 3
            tool = [*tools, *tools, "erase", "move"][kind]
            me.pick(tool)
            start = random.uniform(0.3, 0.7, 2)
            me.stroke(start, start + random.normal(0, 0.03, 2))
        elif kind < 11:
            me.act(["undo", "undo", "clear"][kind - 8])
        else:
            me.act("generator", value=str(random.choice(list(GENERATORS))))
            if me.sandbox.generator != "blank":
                me.act("set", "n_samples", int(random.integers(1, 12)))
        assert not error_shown(me.sandbox)
        if (explorer := me.sandbox.explorer) is not None:
            assert not error_shown(explorer)
            assert len(explorer._state.seen.fit.study.table.data) == len(me.sandbox.data)
