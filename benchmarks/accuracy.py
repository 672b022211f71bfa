"""The additive model against EBM, and ``model="auto"`` against AutoGluon, on the same test rows."""

import statistics
import tempfile
import time
import warnings
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

import mlwidgets as mlw
from benchmarks.public import data_folder, on_one_core
from benchmarks.timing import Result

MOST_ROWS = 20_000
#: By file: the target, and the columns that name a row or give the target away.
TABLES = {
    "Advertising.csv": ("Sales", ["Unnamed: 0"]),
    "BostonHousing.csv": ("medv", []),
    "titanic.csv": ("Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
    "credit-g.arff": ("class", []),
    "winequality-red.csv": ("quality", []),
    "ames_housing.csv": ("SalePrice", ["Unnamed: 0", "Order", "PID"]),
    "healthcare-dataset-stroke-data.csv": ("stroke", ["id"]),
    "Telco-Customer-Churn.csv": ("Churn", ["customerID"]),
    "Default.xlsx": ("default", ["Unnamed: 0"]),
    "hour.csv": ("cnt", ["instant", "dteday", "casual", "registered"]),
    "california_housing.csv": ("median_house_value", []),
    "kc_house_data.csv": ("price", ["id", "date"]),
}


def load(file):
    """The features, the target as numbers, and a mask of the test rows."""
    target, unused = TABLES[file]
    frame = mlw.read_table(data_folder() / file)
    frame = frame.drop(columns=unused, errors="ignore").drop_duplicates()
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0).reset_index(drop=True)
    y = frame.pop(target)
    y = pd.factorize(y, sort=True)[0] if y.nunique() == 2 else y.to_numpy(float)
    _, held = train_test_split(frame.index, random_state=0, stratify=y if is_binary(y) else None)
    return frame, y, frame.index.isin(held)


def is_binary(y):
    return y.dtype.kind == "i"


def predictions(model, rows, y):
    return np.asarray(model.predict_proba(rows))[:, 1] if is_binary(y) else model.predict(rows)


def ours(X, y, test, model):
    options = {"metric": "roc_auc" if is_binary(y) else "rmse", "groups": False, "time": False}
    options["types"] = {"target": "category" if is_binary(y) else "number"}
    w = mlw.explore(X.assign(target=y), "target", model=model, test=test, **options)
    return predictions(w.model, w.data[w.features][test], y)


def ebm(X, y, test):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingClassifier if is_binary(y) else ExplainableBoostingRegressor
    return predictions(kind(n_jobs=1).fit(X[~test], y[~test]), X[test], y)


def autogluon(X, y, test):
    from autogluon.tabular import TabularPredictor

    task, metric = ("binary", "roc_auc") if is_binary(y) else ("regression", "rmse")
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor("target", task, metric, folder, verbosity=0).fit(
            X.assign(target=y)[~test],
            hyperparameters={name: {} for name in ("GBM", "CAT", "XGB", "XT", "RF")},
            num_bag_folds=5,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return predictions(model, X[test], y)


#: By name: what gives the test predictions, and the module to import before the clock starts.
SYSTEMS = {
    "additive": (partial(ours, model="additive"), "mlwidgets.widgets.explorers.explore"),
    "auto": (partial(ours, model="auto"), "mlwidgets.widgets.explorers.explore"),
    "EBM": (ebm, "interpret.glassbox"),
    "AutoGluon": (autogluon, "autogluon.tabular"),
}


def measured(name, file):
    """The test error, and the CPU seconds from the call to the test predictions."""
    warnings.simplefilter("ignore")
    (system, module), (X, y, test) = SYSTEMS[name], load(file)
    import_module(module)
    start = time.process_time()
    predicted = system(X, y, test)
    seconds = time.process_time() - start
    if is_binary(y):
        error, unit = 1 - roc_auc_score(y[test], predicted), "1 − AUC"
    else:
        error, unit = root_mean_squared_error(y[test], predicted), "RMSE"
    what = f"{file}, {len(X):,} × {X.shape[1]}, {unit}"
    return {"what": what, "error": float(error), "seconds": seconds}


def against(name, peer, **speed):
    pairs = list(on_one_core(measured, name, peer, TABLES))
    error, cpu = f"Test error, over {peer}'s", f"CPU time, against {peer}"
    for own, other in pairs:
        what = own["what"]
        yield Result(what, own["error"], "", other["error"], at_most=np.inf, unit="", column=error)
        yield Result(what, own["seconds"], "", other["seconds"], column=cpu)
    what = f"All {len(pairs)}: geometric mean of errors, mean of times"
    ratio = statistics.geometric_mean(own["error"] / other["error"] for own, other in pairs)
    yield Result(what, ratio, "", 1, at_most=1, unit="", column=error)
    own, other = np.mean([[each["seconds"] for each in pair] for pair in pairs], axis=0)
    yield Result(what, own, "", other, column=cpu, **speed)


def additive():
    return against("additive", "EBM", at_least=50)


def auto():
    return against("auto", "AutoGluon", at_least=10)
