"""A random-forest sweep on a Dask cluster of two processes on this machine."""

import pandas as pd
from distributed import Client, LocalCluster
from sklearn.ensemble import RandomForestClassifier

import mlwidgets as mlw
from benchmarks.tables import table
from benchmarks.timing import Result, timed


def local_cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=2, threads_per_worker=1, **local)


def run():
    df = table("knn", 5_000, 10)

    def sweep(client, depths):
        w = mlw.Explorer(df, "y", estimator=RandomForestClassifier(), client=client)
        return w.sweep(depths, param="max_depth")

    with local_cluster() as cluster, Client(cluster) as c:
        sweep(c, [1])  # the workers import scikit-learn
        there, remote = timed(lambda: sweep(c, range(2, 10)))
    here, curve = timed(lambda: sweep(None, range(2, 10)))
    pd.testing.assert_frame_equal(remote, curve)
    yield Result("Forest sweep, 5,000 × 10, 8 depths, on Dask", there, "local threads", here)
