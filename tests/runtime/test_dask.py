"""A real cluster of two worker processes, on this machine only."""

import logging
import os
import signal

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.ensemble import RandomForestClassifier

import mlwidgets as mlw
from dependent_rows import visits, walk
from explorers import error_shown
from mlwidgets.runtime.progress import Cancelled, Watcher, watching


def local_cluster(n_workers=2):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster() as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def forest(**options):
    estimator = RandomForestClassifier(15)
    return mlw.Explorer(mlw.datasets.dating(), "liking", estimator=estimator, **options)


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("model", ["knn", "least_squares", "ridge", "svr", "kmeans"])
def test_same_numbers_as_a_local_run(client, model):
    before, remote, local = (
        tasks_run(client),
        mlw.explore(model=model, client=client),
        mlw.explore(model=model),
    )
    pd.testing.assert_frame_equal(remote.sweep(), local.sweep())
    pd.testing.assert_frame_equal(remote.scores, local.scores)
    assert tasks_run(client) >= before + 5
    remote.close()


@pytest.mark.parametrize(("make", "target"), [(visits, "ill"), (walk, "price")])
def test_groups_and_time_hold_there(client, make, target):
    remote, local = (mlw.explore(make(), target, client=c) for c in (client, None))
    assert remote.groups or remote.time
    pd.testing.assert_frame_equal(remote.sweep(), local.sweep())
    pd.testing.assert_frame_equal(remote.scores, local.scores)
    remote.close()


def test_compare_runs_there_too(client):
    df, models, before = mlw.datasets.houses(), ["least_squares", "ridge"], tasks_run(client)
    boards = [mlw.compare(df, "price", models=models, client=c) for c in (client, None)]
    remote, local = (board.scores.filter(regex="^(?!.*(time|seconds))") for board in boards)
    pd.testing.assert_frame_equal(remote, local)
    assert tasks_run(client) >= before + 10
    for board in boards:
        board.close()


def test_the_table_is_sent_once(client, monkeypatch):
    sent, scatter = [], client.scatter
    monkeypatch.setattr(
        client, "scatter", lambda data, **k: sent.extend(data) or scatter(data, **k)
    )
    w = mlw.explore(client=client)
    for changes in ({"n_neighbors": 3}, {"weights": "distance"}, {"scale": "minmax"}):
        assert len(w.set_params(**changes).sweep()) == 200
        assert w.scores.notna().all(axis=None)
    assert sum(isinstance(thing, pd.DataFrame) for thing in sent) == 1
    w.close()


def test_results_stream_in_and_stale_work_is_cancelled(client):
    w, curves, before = forest(client=client), [], tasks_run(client)
    with watching(Watcher(lambda: not curves, partial=curves.append)), pytest.raises(Cancelled):
        w.sweep(range(1, 41), param="min_samples_leaf")
    assert 0 < curves[0].to_frame()["error"].count() < 40
    assert len(w.sweep([2], param="min_samples_leaf")) == 1
    assert tasks_run(client) - before < 100
    w.close()


def test_a_worker_killed_mid_sweep_changes_nothing(client):
    w, killed = forest(client=client), []

    def kill(share):
        if share > 0.2 and not killed:
            [(_, table)] = [
                sent for sent in w._fit.executor._sent.values() if sent[0] is w._fit.study.problem.X
            ]
            [holder, *_] = client.who_has([table])[table.key]
            killed.append(client.run(os.getpid)[holder])
            os.kill(killed[0], signal.SIGKILL)

    with watching(Watcher(progress=kill)):
        curve = w.sweep(range(1, 9), param="max_depth")
    assert killed
    pd.testing.assert_frame_equal(curve, forest().sweep(range(1, 9), param="max_depth"))
    w.close()


def test_a_cluster_scales_up_from_no_workers():
    with local_cluster(0) as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=1, interval="200ms", wait_count=25)
        w = mlw.explore(model="ridge", client=client)
        pd.testing.assert_frame_equal(w.sweep(), mlw.explore(model="ridge").sweep())
        w.close()


def test_a_lost_scheduler_is_explained():
    with local_cluster() as cluster:
        client = Client(cluster.scheduler_address, timeout=2, set_as_default=False)
        w, closed = forest(client=client), []
        lose = Watcher(progress=lambda share: closed or closed.append(cluster.close()))
        with watching(lose), pytest.raises(ConnectionError, match="scheduler cannot be reached"):
            w.sweep(range(1, 9), param="max_depth")
    assert "scheduler cannot be reached" in error_shown(w)
    w.client = None
    assert not error_shown(w)
    w.close()
    client.close()


def test_a_search_finds_the_same_model(client):
    before, houses = tasks_run(client), mlw.datasets.houses()[:80]
    remote, local = (mlw.explore(houses, "price", model="auto", client=c) for c in (client, None))
    pd.testing.assert_frame_equal(remote.scores, local.scores)
    assert tasks_run(client) > before + 20
    remote.close()
