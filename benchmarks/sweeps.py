"""Constructing an explorer and calling ``sweep``, against scikit-learn's fastest route."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeCV
from sklearn.metrics import silhouette_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold

import mlwidgets as mlw
from benchmarks.tables import shape, table, target
from benchmarks.timing import Result, timed


def ours(model, df, values, **options):
    """Seconds, the curve, and an unfitted copy of the explorer's own pipeline."""

    def work():
        w = mlw.explore(df, target(model), model=model, test=0, **options)
        curve = w.sweep(values)
        w.close()
        return w, curve

    seconds, (w, curve) = timed(work, 3)
    w.set_params(**{curve.index.name: curve.index.tolist()[0]})
    return seconds, curve, clone(w.model)


def grid_search(pipeline, df, name, values, folds, scoring):
    def search(values):
        searcher = GridSearchCV(
            pipeline, {name: values}, cv=folds, scoring=scoring, n_jobs=-1, refit=False
        )
        return searcher.fit(df.drop(columns="y"), df["y"]).cv_results_["mean_test_score"]

    search(values[:2])  # starts the worker processes
    return timed(lambda: search(values))


def knn(rows, columns, most_k, mixed):
    df, ks = table("knn", rows, columns, mixed), list(range(1, most_k + 1))
    seconds, curve, pipeline = ours("knn", df, ks)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    peer, scores = grid_search(pipeline, df, "model__n_neighbors", ks, folds, "accuracy")
    np.testing.assert_allclose(curve["error"], 1 - scores, atol=0.005 if mixed else 1e-12)
    what = f"kNN sweep, {shape(rows, columns, mixed)}, k = 1…{most_k}"
    return Result(what, seconds, "`GridSearchCV`", peer, at_least=25 / (1 + mixed))


def ridge(mixed):
    df, alphas = table("ridge", 100_000, 50, mixed), np.geomspace(1e-3, 1e6, 100).tolist()
    seconds, curve, pipeline = ours("ridge", df, alphas)
    X, y = df.drop(columns="y"), df["y"]
    peer, _ = timed(lambda: RidgeCV(alphas).fit(pipeline[:-1].fit_transform(X), y))
    folds, scoring = KFold(5, shuffle=True, random_state=0), "neg_root_mean_squared_error"
    _, scores = grid_search(pipeline, df, "model__alpha", alphas[::49], folds, scoring)
    np.testing.assert_allclose(curve["error"][::49], -scores, rtol=1e-8)
    what = f"Ridge sweep, {shape(100_000, 50, mixed)}, 100 alphas"
    return Result(what, seconds, "`RidgeCV`", peer, at_least=5 if mixed else 60)


def svr(mixed):
    df, costs = table("svr", 20_000, 20, mixed), np.geomspace(1e-4, 10, 16).tolist()
    seconds, curve, pipeline = ours("svr", df, costs)
    folds, scoring = KFold(5, shuffle=True, random_state=0), "neg_root_mean_squared_error"
    peer, scores = grid_search(pipeline, df, "model__regressor__C", costs, folds, scoring)
    np.testing.assert_allclose(curve["error"], -scores, rtol=0.005)
    what = f"SVR sweep, {shape(20_000, 20, mixed)}, 16 values of C"
    return Result(what, seconds, "`GridSearchCV`", peer, at_least=10 / (1 + mixed))


def kmeans(mixed, structure=True):
    df, ks = table("kmeans", 10_000, 8, mixed, structure=structure), list(range(2, 11))
    seconds, curve, pipeline = ours("kmeans", df, ks)

    def loop():
        X = pipeline[:-1].fit_transform(df)
        fits = (KMeans(k, n_init=10, random_state=0).fit(X) for k in ks)
        return np.array([(fit.inertia_, silhouette_score(X, fit.labels_)) for fit in fits])

    peer, found = timed(loop)
    assert (curve["inertia"] <= found[:, 0] * (1 + 1e-9)).all()
    np.testing.assert_allclose(curve["silhouette"], found[:, 1], atol=1e-4)
    kind = "blobs" if structure else "no structure"
    what = f"k-means sweep, {shape(10_000, 8, mixed)}, {kind}, k = 2…10"
    return Result(what, seconds, "`KMeans` + `silhouette_score`", peer, at_least=8 / (1 + mixed))


def named(model, task, at_least):
    """A model of the catalogue, along its usual curve."""
    df = table("knn" if task == "classes" else "ridge", 5_000, 10, mixed=True)
    seconds, curve, pipeline = ours(model, df, None)
    name, values = f"model__{curve.index.name}", curve.index.tolist()
    folds = (StratifiedKFold if task == "classes" else KFold)(5, shuffle=True, random_state=0)
    scoring = "accuracy" if task == "classes" else "neg_root_mean_squared_error"
    peer, scores = grid_search(pipeline, df, name, values, folds, scoring)
    if task == "classes":
        np.testing.assert_allclose(curve["error"], 1 - scores, atol=0.01)
    else:
        np.testing.assert_allclose(curve["error"], -scores, rtol=0.01)
    what = f"`{model}` sweep, {task}, {shape(5_000, 10, True)}, {len(values)} values"
    return Result(what, seconds, "`GridSearchCV`", peer, at_least=at_least)


def poisson():
    df = table("ridge", 5_000, 10, mixed=True)
    df["y"] = np.random.default_rng(0).poisson(np.exp(df["y"] / df["y"].std()))
    seconds, curve, pipeline = ours("poisson", df, None)
    folds, scoring = KFold(5, shuffle=True, random_state=0), "neg_root_mean_squared_error"
    peer, scores = grid_search(pipeline, df, "model__alpha", curve.index.tolist(), folds, scoring)
    np.testing.assert_allclose(curve["error"], -scores, rtol=1e-4)
    what = f"`poisson` sweep, counts, {shape(5_000, 10, True)}, {len(curve)} values"
    return Result(what, seconds, "`GridSearchCV`", peer, at_least=8)


def catalogue():
    warnings.simplefilter("ignore")
    yield named("logistic", "classes", 8)
    yield poisson()
    yield named("lasso", "a number", 8)
    yield named("elastic_net", "a number", 8)
    yield named("knn", "a number", None)
    for model, at_least in (("tree", 5), ("forest", 4), ("boosting", 4)):
        yield named(model, "classes", at_least)
        yield named(model, "a number", at_least)
    small, large = (ours("knn", table("knn", n, 10, True), None)[0] for n in (5_000, 50_000))
    yield Result(f"kNN sweep, {shape(50_000, 10, True)}", large, "5,000 rows", small, at_most=16)


def weighted():
    """Each curve with weights, against itself with none."""
    warnings.simplefilter("ignore")
    sizes = {"ridge": 100_000, "svr": 20_000, "least_squares": 20_000}
    for model in ("knn", "logistic", "kmeans", *sizes, "lasso", "tree", "forest", "boosting"):
        rows = sizes.get(model, 5_000)
        df = table("knn" if model == "logistic" else model, rows, 10, mixed=True)
        weights = np.random.default_rng(0).lognormal(0, 0.7, rows)
        plain, seconds = (ours(model, df, None, sample_weight=w)[0] for w in (None, weights))
        what = f"`{model}` sweep with weights, {shape(rows, 10, True)}"
        yield Result(what, seconds, "none", plain, at_most=1.5)


def run():
    warnings.simplefilter("ignore")  # the peers' own
    for mixed in (False, True):
        yield knn(1_000, 3, 199, mixed)
        yield knn(20_000, 8, 50, mixed)
        yield ridge(mixed)
        yield svr(mixed)
        yield kmeans(mixed)
    yield kmeans(False, structure=False)
