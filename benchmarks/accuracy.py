"""``model="auto"`` against FLAML and skrub's default pipeline, on the same test rows.

It needs the ``bench`` extra, and the public tables in ``MLWIDGETS_REFERENCE_DATA``. Every run has a
process and one core to itself, and is timed in CPU seconds. If ``MLWIDGETS_PEER_RESULTS`` names a
folder, the peers' results are kept there and read from there.
"""

import json
import os
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

import mlwidgets as mlw
from benchmarks.tables import shape, table
from benchmarks.timing import Result

BUDGET = 60  #: FLAML's CPU seconds for each table.
MOST_ROWS = 20_000
ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1")
#: By file: the target, and the columns that name a row or give the target away.
TABLES = {
    "Advertising.csv": ("Sales", ["Unnamed: 0"]),
    "titanic.csv": ("Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
    "credit-g.arff": ("class", []),
    "winequality-red.csv": ("quality", []),
    "ames_housing.csv": ("SalePrice", ["Unnamed: 0", "Order", "PID"]),
    "Telco-Customer-Churn.csv": ("Churn", ["customerID"]),
    "hour.csv": ("cnt", ["instant", "dteday", "casual", "registered"]),
    "california_housing.csv": ("median_house_value", []),
}


def load(file):
    """The features, the target as numbers, and a mask of the test rows."""
    target, unused = TABLES[file]
    frame = mlw.read_table(Path(os.environ["MLWIDGETS_REFERENCE_DATA"]) / file)
    frame = frame.drop(columns=unused, errors="ignore").drop_duplicates()
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0).reset_index(drop=True)
    y = frame.pop(target)
    y = pd.factorize(y, sort=True)[0] if y.nunique() == 2 else y.to_numpy(float)
    _, held = train_test_split(frame.index, random_state=0, stratify=y if is_binary(y) else None)
    return frame, y, frame.index.isin(held)


def is_binary(y):
    return y.dtype.kind == "i"


def ours(X, y, test):
    options = {"metric": "roc_auc" if is_binary(y) else "rmse", "groups": False, "time": False}
    options["types"] = {"target": "category" if is_binary(y) else "number"}
    w = mlw.explore(X.assign(target=y), "target", model="auto", test=test, **options)
    return w, w.model, w.data[w.features][test]


def flaml(X, y, test):
    from flaml import AutoML

    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    task, metric = ("classification", "roc_auc") if is_binary(y) else ("regression", "rmse")
    model = AutoML(task=task, metric=metric, time_budget=BUDGET, n_jobs=1, seed=0, verbose=0)
    with patch("time.time", time.process_time):  # its budget is then in CPU seconds
        model.fit(X[~test], y[~test])
    return None, model, X[test]


def skrub(X, y, test):
    from skrub import tabular_pipeline

    model = tabular_pipeline("classifier" if is_binary(y) else "regressor")
    model[-1].set_params(random_state=0)
    return None, model.fit(X[~test], y[~test]), X[test]


def measured(system, file):
    """The test error, and the CPU seconds until the predictions and until ``scores``."""
    warnings.simplefilter("ignore")
    folder = system is not ours and os.environ.get("MLWIDGETS_PEER_RESULTS")
    kept = Path(folder, f"{system.__name__}-{file}.json") if folder else None
    if kept and kept.exists():
        return json.loads(kept.read_text())
    X, y, test = load(file)
    __import__("mlwidgets.widgets.explorers.explore" if system is ours else system.__name__)
    start = time.process_time()
    explorer, model, rows = system(X, y, test)
    if is_binary(y):
        error = 1 - roc_auc_score(y[test], model.predict_proba(rows)[:, 1])
    else:
        error = root_mean_squared_error(y[test], model.predict(rows))
    found = {"error": float(error), "seconds": time.process_time() - start, "shape": X.shape}
    if explorer is not None:
        _ = explorer.scores
    found |= {"scored": time.process_time() - start, "binary": is_binary(y)}
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(found))
    return found


def run():
    if not (find_spec("flaml") and find_spec("skrub") and "MLWIDGETS_REFERENCE_DATA" in os.environ):
        print('Skipped "auto": install the bench extra, and set MLWIDGETS_REFERENCE_DATA.')
        return
    systems, found = (ours, flaml, skrub), []
    with patch.dict(os.environ, ONE_CORE), ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = {file: [pool.submit(measured, each, file) for each in systems] for file in TABLES}
        for file, futures in runs.items():
            found.append(three := [future.result() for future in futures])
            own, peer, plain = (each["error"] for each in three)
            (rows, columns), error = three[0]["shape"], ("RMSE", "1 − AUC")[three[0]["binary"]]
            what = f"auto, {file}, {rows:,} × {columns}, test {error}, {three[0]['seconds']:.1f} s"
            yield Result(what, own, f"skrub: {plain:,.5g}; FLAML", peer, at_most=np.inf, unit="")
    own, peer, plain = zip(*found, strict=True)
    level = [
        statistics.geometric_mean(a["error"] / b["error"] for a, b in zip(each, peer, strict=True))
        for each in (own, plain)
    ]
    what = f"auto, test error on {len(TABLES)} tables, geometric mean"
    yield Result(what, level[0], f"skrub: {level[1]:.3f}; FLAML", 1, at_most=1, unit="")
    theirs = np.mean([each["seconds"] for each in peer])
    mean = {key: np.mean([each[key] for each in own]) for key in ("seconds", "scored")}
    yield Result("auto, mean CPU time to predict", mean["seconds"], "FLAML", theirs, at_least=10)
    yield Result("auto, mean CPU time with `scores`", mean["scored"], "FLAML", theirs)


def cpu_seconds(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def leaderboards():
    """The default ``compare``, beside one fit of scikit-learn's random forest."""
    for model, task in (("knn", "classes"), ("ridge", "a number")):
        df = table(model, 50_000, 10, mixed=True)
        seconds, _ = cpu_seconds(lambda df=df: mlw.compare(df, "y").scores)
        forest, _ = cpu_seconds(lambda df=df: mlw.explore(df, "y", model="forest").model)
        what = f"`compare`, {task}, {shape(50_000, 10, True)}, CPU time"
        yield Result(what, seconds, "one random forest", forest, at_most=np.inf)


def growth():
    """Ten times the rows, of a table that needs trees."""

    def seconds(rows):
        df = table("ridge", rows, 10, mixed=True)
        df["y"] += 3 * np.sign(df.x0 * df.x1).fillna(0)
        return cpu_seconds(lambda: mlw.explore(df, "y", model="auto").model)[0]

    what = f"auto, {shape(1_000_000, 10, True)}, CPU time"
    yield Result(what, seconds(1_000_000), "100,000 rows", seconds(100_000), at_most=12)
