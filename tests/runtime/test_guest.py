"""The user's process is left as it was, and can always end."""

import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.parallel import Parallel, delayed

import mlwidgets as mlw
from explorers import act, drawer_names, drawn, error_shown
from mlwidgets.runtime.cores import one_core, pools, serial_blas, started
from mlwidgets.runtime.quiet import quietly

IRIS = mlw.datasets.iris()
MODELS = ["knn", "least_squares", "ridge", "svr", "kmeans", "logistic"]


def threads(api):
    return {pool.num_threads for pool in pools(api).lib_controllers}


def python(program):
    command = [sys.executable, "-c", f"import mlwidgets as mlw, time\n{program}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_limit_is_lifted_whichever_thread_leaves_last():
    before, first, second = threads("blas"), serial_blas(), serial_blas()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert other.submit(threads, "blas").result() == {1}
        other.submit(second.__exit__, None, None, None).result()
    assert threads("blas") == before


def test_one_core_limits_both_kinds_of_pool():
    before = threads("openmp")
    with one_core():
        assert threads("openmp") | threads("blas") == {1}
    assert threads("openmp") == before


def test_background_work_does_not_limit_the_users_own_code():
    before, inside, done = threads("blas"), threading.Event(), threading.Event()

    def work():
        with serial_blas():
            inside.set()
            done.wait(30)

    thread = started(work)
    assert inside.wait(30)
    during = threads("blas")
    done.set()
    thread.join()
    assert during == before


def test_overlapping_explorers_leave_blas_and_warnings_alone():
    before = threads("blas"), list(warnings.filters), warnings.warn
    explorers = [mlw.explore(model=model) for model in ("kmeans", "ridge", "kmeans", "knn")]
    for w in explorers:
        w._show()
    for w in explorers:
        drawn(w).shell.close()
    assert (threads("blas"), warnings.filters, warnings.warn) == before


def test_a_filter_set_during_a_background_fit_stays():
    inside, done = threading.Event(), threading.Event()

    class Careful(GaussianNB):
        def fit(self, X, y):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                if threading.current_thread() is not threading.main_thread():
                    inside.set()
                    done.wait(30)
            return super().fit(X, y)

    board = mlw.compare(IRIS, "species", models=[Careful()])
    assert inside.wait(30)
    warnings.filterwarnings("error", "mine")
    with pytest.warns(UserWarning, match="heard") as heard:
        warnings.warn("heard", stacklevel=1)
    done.set()
    assert board.scores.accuracy["Careful"] > 0.9
    assert heard[0].filename == __file__
    with pytest.raises(UserWarning):
        warnings.warn("mine", stacklevel=1)


def test_a_librarys_own_filters_hold_on_a_quiet_thread():
    with quietly() as heard:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("error", "fatal")
            warnings.warn("hushed", ConvergenceWarning, stacklevel=1)
            with pytest.raises(UserWarning):
                warnings.warn("fatal", stacklevel=1)
        for _ in range(2):
            warnings.warn("heard", ConvergenceWarning, stacklevel=1)
    assert list(map(str, heard)) == ["heard"] * 2


def test_warnings_of_compiled_code_are_collected_too():
    with warnings.catch_warnings(record=True, action="always") as shown, quietly() as log:
        np.log(np.zeros(1))
    assert ([type(warning) for warning in log], shown) == ([RuntimeWarning], [])


def test_a_hook_that_the_user_sets_meanwhile_stays(monkeypatch):
    with quietly():
        monkeypatch.setattr(warnings, "showwarning", print)
    assert warnings.showwarning is print
    monkeypatch.undo()
    with quietly():
        pass
    assert warnings.showwarning.__name__ == "showwarning"


def test_an_estimators_own_workers_are_quiet_and_heard():
    X, y = IRIS.drop(columns="species"), IRIS["species"]
    model = BaggingClassifier(LogisticRegression(max_iter=1), 4, n_jobs=2)
    with warnings.catch_warnings(record=True, action="always") as shown, quietly() as log:
        model.fit(X, y)
    assert ([type(warning) for warning in log], shown) == ([ConvergenceWarning] * 4, [])


def test_an_estimators_own_workers_never_touch_the_users_filters():
    filters = warnings.filters
    before, during = list(filters), []

    class Forest(RandomForestClassifier):
        def fit(self, X, y):
            Parallel(2, prefer="threads")(
                delayed(lambda: during.append(warnings.filters is filters))() for _ in range(4)
            )
            return super().fit(X, y)

    w = mlw.explore(IRIS, "species", model=Forest(8, n_jobs=2))
    assert w.scores.notna().any(axis=None)
    w.close()
    assert (set(during), warnings.filters) == ({True}, before)


@pytest.mark.parametrize("model", ["tree", "logistic"])
def test_metadata_routing_changes_nothing(model):
    rng = np.random.default_rng(0)
    town = rng.integers(0, 150, 900)
    df = pd.DataFrame({"town": [f"town {n}" for n in town], "x": rng.normal(size=len(town))})
    df["y"] = df["x"] + rng.normal(size=150)[town] + rng.normal(size=len(town))
    options = {"model": model, "groups": False, "cv": 2}
    if model == "logistic":
        df["y"], options["calibrate"] = df["y"] > 0, "sigmoid"
    usual = mlw.explore(df, "y", **options).scores
    with sklearn.config_context(enable_metadata_routing=True):
        w = mlw.explore(df, "y", **options)
        pd.testing.assert_frame_equal(w.scores, usual)
        assert error_shown(w) == ""
        assert len(w.to_frame()) == len(w.model.predict(df)) == len(df)
        assert len(w.explain(df.head(2))) == 2
        assert "TargetEncoder" in w.to_code()
        assert sklearn.get_config()["enable_metadata_routing"]
    w.close()


@pytest.mark.parametrize("model", MODELS)
def test_scikit_learns_pandas_output_changes_nothing(model):
    usual = mlw.explore(model=model).scores
    with sklearn.config_context(transform_output="pandas"):
        w = mlw.explore(model=model)
        pd.testing.assert_frame_equal(w.scores, usual)
        assert error_shown(w) == ""
        assert len(w.to_frame()) == len(w.predict(w.data))
    w.close()


@pytest.mark.parametrize("model", MODELS)
def test_everything_works_with_no_threads(model, monkeypatch):
    def refuse(self):
        raise RuntimeError("can't start new thread")

    usual = mlw.explore(model=model).scores
    monkeypatch.setattr(threading.Thread, "start", refuse)
    w = mlw.explore(model=model)
    screen = w._show()
    assert not screen.page.curve.stale
    pd.testing.assert_frame_equal(w.scores, usual)
    w.scale = "minmax"
    assert screen.page.picture.fit.key == w._fit.key
    act(w, "drawer", drawer_names(w)[-3])
    assert "up to date" in screen.status.html
    assert "Computing" not in screen.drawers.html


def test_a_comparison_and_a_sandbox_work_with_no_threads(monkeypatch):
    monkeypatch.setattr("mlwidgets.runtime.scheduler.started", lambda target: None)
    assert len(mlw.compare(IRIS, "species", models=["knn", "tree"]).scores) == 3
    sandbox = mlw.Sandbox(n_samples=60)
    act(sandbox, "set", "n_samples", 40)
    assert len(sandbox._state.inner.seen.cloud.rows) == 40


def test_an_estimator_that_exits_is_a_failure_like_any_other():
    class Exits(GaussianNB):
        def fit(self, X, y):
            sys.exit(3)

    scores = mlw.compare(IRIS, "species", models=[Exits(), "knn"]).scores
    assert "sys.exit(3)" in scores.note["Exits"]
    assert scores.accuracy["knn"] > 0.9


SLOW = """
from sklearn.naive_bayes import GaussianNB
class Slow(GaussianNB):
    def fit(self, X, y):
        time.sleep(SECONDS * (len(X) > 100))
        return super().fit(X, y)
"""


def test_exit_waits_for_no_queued_fit_and_prints_nothing():
    done = python(
        SLOW.replace("SECONDS", "1000")
        + "board = mlw.compare(mlw.datasets.dating(), 'liking', models=[Slow()])\n"
        "sandbox = mlw.Sandbox()\ntime.sleep(0.5)"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_scores_can_be_read_after_an_interrupt():
    done = python(
        SLOW.replace("SECONDS", "0.3") + "import os, signal, threading\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "board = mlw.compare(mlw.datasets.dating(), 'liking', models=[Slow(var_smoothing=0.1)])\n"
        "threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "try: board.scores\nexcept KeyboardInterrupt: print('interrupted', len(board.scores))"
    )
    assert done.stdout == "interrupted 2\n", done.stderr
