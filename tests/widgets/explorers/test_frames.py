"""Frames: drawn in idle time from shared work, only where they help, and never exported."""

import json
import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_regression

import mlwidgets as mlw
from explorers import act, drawn
from mlwidgets.analysis.frame_fit import frame_fit
from mlwidgets.analysis.scores import headline
from mlwidgets.runtime.scheduler import cell_is_running
from mlwidgets.views.frames import frames_key
from mlwidgets.views.header import header
from mlwidgets.views.page import shown_fit


def classes(count=3, features=12):
    X, y = make_classification(240, features, n_informative=4, n_classes=count, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(y=np.array(["c", "a", "b"])[y])


def idle_jobs(w):
    """The names of the idle jobs that are still to do."""
    state = w._state
    return [job.name for job in w._needs(state) if job.idle and not state.has(job)]


def framed(w):
    """Wait for all the frames, and return them."""
    act(w, "listening")
    act(w, "touch")
    deadline = time.monotonic() + 60
    while idle_jobs(w) and time.monotonic() < deadline:
        time.sleep(0.01)
    return w._state.result("frames")


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (3, {}),
        (3, {"weights": "distance", "p": 1}),
        (2, {"threshold": 0.3}),
        (2, {"test": 0, "metric": "log_loss"}),
    ],
)
def test_shared_work_gives_what_scikit_learn_does_and_is_marked(count, options):
    w = mlw.explore(classes(count), "y", **options)
    for k in (1, 4, 37):
        exact = w.set_params(n_neighbors=k)._fit
        quick = frame_fit(exact, "n_neighbors")
        assert headline(quick).cv == pytest.approx(headline(exact).cv)
        assert headline(quick).test == pytest.approx(headline(exact).test, nan_ok=True)
        np.testing.assert_allclose(quick.unseen.scores, exact.unseen.scores)
        assert "mlw-estimated" in header(quick).html
        assert "mlw-estimated" not in header(exact).html


@pytest.mark.parametrize("model", ["ridge", "least_squares"])
@pytest.mark.parametrize("log_target", [False, True])
def test_a_linear_models_frames_share_the_curves_folds(model, log_target):
    w = mlw.explore(mlw.datasets.houses()[:200], "price", model=model, log_target=log_target)
    name = w._fit.algorithm.swept
    exact = w.set_params(**{name: w._fit.params[name].stops()[1]})._fit
    quick = frame_fit(exact, name)
    assert quick.is_estimate
    np.testing.assert_allclose(quick.unseen.predicted, exact.unseen.predicted, rtol=1e-8)


@pytest.mark.parametrize(("model", "name"), [("naive_bayes", "var_smoothing"), ("svr", "C")])
def test_a_model_with_no_shared_work_that_is_exact_is_fitted(model, name):
    df = mlw.datasets.houses()[:200].rename(columns={"price": "y"}) if name == "C" else classes()
    fit = mlw.explore(df, "y", model=model, **{name: 0.01})._fit
    assert frame_fit(fit, name) is fit


def test_a_report_from_a_live_page_has_pythons_figures_at_every_stop(tmp_path):
    df = classes(2, 6).round()[:30]  # many ties, which a shared search may break another way
    w = mlw.explore(df, "y", controls=["n_neighbors"])
    assert framed(w).complete
    w.to_html(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    (frames,) = json.loads(re.search(r'class="mlw-frames">(.*?)</script>', text)[1])
    assert len(frames["pages"]) == len(frames["stops"]) > 12
    for stop, (top, *_) in frames["pages"].items():
        exact = mlw.explore(df, "y", n_neighbors=frames["stops"][int(stop)])
        shown = "<".join(frames["pieces"][piece] for piece in top)
        figures = re.findall(r'mlw-figure-value">([^<]*)', shown)
        assert figures == [tile.value for tile in header(exact._fit).tiles]
    assert "mlw-estimated" not in "".join(frames["pieces"])
    w.close()


def test_a_picture_saved_in_step_mode_is_of_the_model(tmp_path):
    w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=4)
    w.to_svg(tmp_path / "plain.svg")
    act(w, "view", None, "steps")
    assert drawn(w).page.picture.view == "steps"
    w.to_svg(tmp_path / "steps.svg")
    paths = [
        re.findall(r' d="[^"]*"', (tmp_path / f"{n}.svg").read_text()) for n in ("plain", "steps")
    ]
    assert sorted(paths[0]) == sorted(paths[1]) != []


def test_idle_work_needs_an_explorer_in_view_and_a_pin_or_a_probe_redraws_no_frames():
    w = mlw.explore(mlw.datasets.houses()[:60], "price", model="least_squares")
    frames = framed(w)
    act(w, "pin")
    assert w._state.result("frames") is frames and not idle_jobs(w)
    act(w, "probe_row", 3)
    assert w._state.result("frames") is frames and not idle_jobs(w)
    act(w, "in_view", None, False)
    drawn(w.set_params(test=0.3))
    assert not idle_jobs(w)
    act(w, "in_view", None, True)
    assert framed(w).key != frames.key
    w.close()


def test_idle_work_waits_for_a_running_cell():
    w = mlw.explore(mlw.datasets.houses()[:60], "price", model="least_squares")
    cell_is_running(True)
    try:
        act(w, "listening")
        assert idle_jobs(w) == ["frames"] and w._state.result("frames") is None
    finally:
        cell_is_running(False)
    assert framed(w).complete
    w.close()


def test_most_frames_wait_for_the_pointer(monkeypatch):
    monkeypatch.setattr("mlwidgets.widgets.explorers.frames.UNTOUCHED_SECONDS", 0)
    w = mlw.explore(mlw.datasets.houses()[:60], "price", model="least_squares")
    act(w, "listening")
    assert not idle_jobs(w) and w._state.result("frames") is None
    assert framed(w).complete
    w.close()


def test_one_variable_turns_all_idle_work_off(monkeypatch):
    monkeypatch.delenv("MLWIDGETS_ADVICE")
    monkeypatch.setenv("MLWIDGETS_IDLE", "0")
    w = mlw.explore(mlw.datasets.houses()[:60], "price")
    assert framed(w) is None and w._state.survey is None


def test_a_slow_fit_keeps_its_frames_and_they_are_of_all_rows(monkeypatch):
    monkeypatch.setattr("mlwidgets.views.page.MOMENT", 0)
    monkeypatch.setattr("mlwidgets.views.page.INSTANT", 0)
    X, y = make_regression(7000, 2, noise=5, random_state=0)
    w = mlw.explore(pd.DataFrame(X, columns=["a", "b"]).assign(y=y), "y", model="least_squares")
    act(w, "drawer", "")
    assert shown_fit(w._state.set(degree=2)).study.is_preview
    framed(w)
    state = w._state
    w.close()
    assert not shown_fit(state.set(degree=2)).study.is_preview
    assert frames_key(replace(state, cost=0)) == frames_key(replace(state, cost=9))
