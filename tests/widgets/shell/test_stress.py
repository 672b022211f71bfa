import gc
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import mlwidgets as mlw
from explorers import act, drawn, error_shown, living, on_publish, send, stop
from mlwidgets.runtime.scheduler import OVERTAKEN


class Gated(GaussianNB):
    """Fits only while the gate is open, counts its fits, and fails on request."""

    gate, entered, fits = threading.Event(), threading.Event(), 0

    def __init__(self, var_smoothing=1e-9, broken=False):
        super().__init__(var_smoothing=var_smoothing)
        self.broken = broken

    def fit(self, X, y):
        if len(X) > 500:  # the quick check of a new value passes
            Gated.fits += 1
            Gated.entered.set()
            assert Gated.gate.wait(30)
            if self.broken:
                raise RuntimeError("out of cheese")
        return super().fit(X, y)


@pytest.fixture
def gated():
    Gated.gate.set()
    w = mlw.Explorer(mlw.datasets.dating(), "liking", estimator=Gated())
    drawn(w)
    Gated.entered.clear()
    yield w
    Gated.gate.set()
    w.close()


def test_rapid_changes_from_several_threads_end_on_the_last():
    w, heard = mlw.explore(), []
    drawn(w)
    w.observe(lambda change: heard.append(change.new), "n_neighbors")

    def change(number):
        k = number % 190 + 1
        if number % 2:
            w.n_neighbors = k
        else:
            send(w._screen, "set", "n_neighbors", k)
        time.sleep(0.002)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(change, range(500)))
    fresh = mlw.explore(n_neighbors=heard[-1])
    assert w.n_neighbors == heard[-1]
    pd.testing.assert_frame_equal(w.scores, fresh.scores)
    assert drawn(w).page.header == drawn(fresh).page.header
    assert drawn(w).page.rail == drawn(fresh).page.rail
    assert not error_shown(w)
    w.close()
    fresh.close()


def test_a_slow_result_that_is_overtaken_is_never_painted(gated):
    painted = []
    on_publish(gated._screen, lambda: painted.append(gated._screen.rail.html))
    Gated.gate.clear()
    gated.var_smoothing = 0.125
    assert Gated.entered.wait(30)
    gated.var_smoothing = 0.375
    time.sleep(OVERTAKEN + 0.1)
    Gated.gate.set()
    drawn(gated)
    assert painted
    assert not any('value="0.125"' in html for html in painted)
    assert 'value="0.375"' in painted[-1]


def test_a_failure_is_shown_and_the_next_change_recovers(gated):
    gated.broken = True
    assert "out of cheese" in error_shown(gated)
    gated.broken = False
    assert not error_shown(gated)
    act(gated, "set", "var_smoothing", "many")
    assert "takes a plain number" in error_shown(gated)
    act(gated, "set", "var_smoothing", 0.5)
    assert not error_shown(gated)


def test_closing_during_a_fit_stops_the_work(gated):
    Gated.gate.clear()
    gated.scale = None
    assert Gated.entered.wait(30)
    started = Gated.fits
    threading.Timer(0.3, Gated.gate.set).start()
    gated.close()
    assert Gated.fits <= started + 1
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("mlwidgets")]


def test_a_hundred_explorers_leave_nothing_behind():
    df, sessions = mlw.datasets.iris(), []

    def use():  # A frame whose variables have been read keeps them until it ends.
        w = mlw.explore(df, df.columns[-1], n_neighbors=5)
        w._show()
        sessions.append(weakref.ref(w._scheduler))
        w.close()

    def cycle(count):
        for _ in range(count):
            use()
        gc.collect()

    cycle(3)
    before = living()
    cycle(80)
    tracemalloc.start()
    held = []
    for count in (5, 15, 15, 15):
        cycle(count)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert living() == before
    assert not any(session() for session in sessions)
    # A leak shows in every stretch. Python rebuilding one of its own tables shows in just one.
    assert np.median(np.diff(held)) < 100_000  # one open explorer holds several megabytes


def large(rows, model):
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    df["y"] = df["a"] + df["b"] + rng.normal(size=rows)
    if model == "knn":
        df["y"] = np.where(df["y"] > 0, "up", "down")
        df.loc[[5, 6, 7], "y"] = "rare"
        df.loc[9, "a"] = 9
    chosen = {"knn": {"n_neighbors": 5}, "kmeans": {"n_clusters": 3, "n_init": 1}}.get(model, {})
    return mlw.explore(df, None if model == "kmeans" else "y", model=model, **chosen)


@pytest.mark.parametrize("model", ["knn", "ridge", "kmeans"])
def test_what_is_sent_does_not_grow_with_the_rows(model):
    sizes = []
    for rows in (80_000, 640_000):
        w = large(rows, model)
        stop(w)
        page = drawn(w).page
        assert "preview from" in page.header.badge
        layers = page.main.scene.layers
        sizes.append(
            sum(len(getattr(v, "address", "")) + 8 * np.size(getattr(v, "x", ())) for v in layers)
        )
        w.close()
    assert sizes[1] < 1.5 * sizes[0]


def test_a_large_table_is_refined_and_wholly_selectable():
    w = large(12_000, "knn")
    assert not drawn(w).page.header.badge
    assert w.model[-1].n_samples_fit_ == 9_000
    assert {5, 6, 7, 9} <= set(w._state.seen.cloud.shown_rows)
    act(w, "mode", "select")
    act(w, "main", None, {"phase": "box", "x": 1, "y": 1, "width": 500, "height": 400})
    assert len(w.selection) == 12_000
    w.close()


def test_background_work_can_be_stopped_and_resumed():
    Gated.gate.set()
    w = mlw.Explorer(pd.concat([mlw.datasets.dating()] * 8), "liking", estimator=Gated())
    stop(w)
    assert drawn(w).page.header.badge
    assert "Resume" in w._screen.status.html
    assert not act(w, "resume").page.header.badge
    assert "up to date" in w._screen.status.html
    w.close()
