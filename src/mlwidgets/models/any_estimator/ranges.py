"""The wording and range of well-known parameters.

A key is the parameter's name, followed by ``:meaning`` where one name has several.
"""

import numpy as np

from mlwidgets.models.any_estimator.controls import menu, slider, yes_or_no
from mlwidgets.models.any_estimator.sample import Shape
from mlwidgets.models.param import Param


def known_controls(shape: Shape) -> dict[str, Param]:
    return {
        "class_weight": menu("Class weights", {None: "equal", "balanced": "balanced"}),
        "fit_intercept": yes_or_no("Intercept"),
        "max_iter": slider("Most iterations", 10, 10_000),
        **_linear(shape),
        **_kernels(shape),
        **_trees(shape),
        **_boosters(shape),
        **_clusters(shape),
    }


def _linear(shape: Shape) -> dict[str, Param]:
    return {
        "C": slider("Flexibility (C)", 1e-3, 1e3, hint="Lower is smoother"),
        "alpha:ridge": slider("Penalty (alpha)", 1e-3, 100.0 * shape.rows),
        "alpha:lasso": slider(
            "Penalty (alpha)", shape.pull / 1e4, 2 * shape.pull, hint="Higher drops more features"
        ),
        "alpha:link": slider("Penalty (alpha)", 1e-6, 1e4),
        "power": slider("Variance power", 1.0, 2.0, log=False, hint="1 is Poisson, 2 is gamma"),
        "l1_ratio": slider("Lasso share", 0.0, 1.0, log=False, hint="0 is ridge, 1 is lasso"),
        "l1_ratio:logistic": slider("Lasso share", 0.0, 1.0, log=False, hint="Needs solver saga"),
        "solver:logistic": menu("Solver", {"lbfgs": "lbfgs", "saga": "saga"}),
        "positive": yes_or_no("Positive coefficients only"),
        "lambda_1": slider("Belief in small coefficients", 1e-6, 1e4),
        "lambda_2": slider("Belief in large coefficients", 1e-6, 1e4 * shape.spread**2),
        "alpha_1": slider("Belief in low noise", 1e-6, 100.0 * shape.rows),
        "alpha_2": slider("Belief in high noise", 1e-6, 100 * shape.rows * shape.spread**2),
        "epsilon:huber": slider("Outlier limit (epsilon)", 1.0, 5.0, log=False),
        "alpha:noise": slider("Noise (alpha)", 1e-6, 10.0),
        "var_smoothing": slider("Added variance", 1e-12, 10.0),
        "alpha:counts": slider("Smoothing (alpha)", 1e-3, 1e3),
        "fit_prior": yes_or_no("Learn class shares"),
        "alpha:network": slider("Penalty (alpha)", 1e-5, 100.0),
        "hidden_layer_sizes": menu(
            "Hidden units", {(10,): "10", (100,): "100", (50, 50): "50 + 50"}
        ),
        "activation": menu("Activation", {"relu": "ReLU", "tanh": "tanh", "logistic": "sigmoid"}),
        "learning_rate_init": slider("Learning rate", 1e-4, 0.1),
    }


def _kernels(shape: Shape) -> dict[str, Param]:
    gamma = shape.distance(0.5) ** -2
    return {
        "C:target": slider(
            "Flexibility (C)", shape.spread / 100, shape.spread * 100, hint="Lower is smoother"
        ),
        "epsilon:target": slider(
            "Errors ignored (epsilon)", 0.0, 2 * shape.spread, log=False, hint="Up to this size"
        ),
        "kernel": menu("Kernel", {"rbf": "radial", "linear": "linear", "poly": "polynomial"}),
        "gamma:kernel": slider(
            "Locality (gamma)",
            gamma / 100,
            gamma * 100,
            special=("scale", "auto"),
            hint="Higher bends more tightly",
        ),
        "degree": slider("Polynomial degree", 1, 5, log=False),
        "nu": slider("Share of support rows (nu)", 0.05, 0.8, log=False),
        "n_neighbors": slider("Neighbours (k)", 1, min(200, shape.rows)),
        "radius": slider("Radius", shape.distance(0.02), shape.distance(0.9)),
        "weights:votes": menu("Weights", {"uniform": "equal", "distance": "by distance"}),
        "p:distance": menu("Distance", {2: "Euclidean", 1: "Manhattan"}),
    }


def _trees(shape: Shape) -> dict[str, Param]:
    deepest = min(30, 2 * int(shape.rows).bit_length())
    # Each value of these sweeps costs hundreds of trees, so there are few of them.
    depths = tuple(depth for depth in (1, 2, 3, 4, 6, 8, 12, 16, 24) if depth <= deepest)
    rates = tuple(float(f"{rate:.1g}") for rate in np.geomspace(0.01, 1, 7))
    counts = (5, 10, 20, 50, 100, 200, 500)
    stages = (5, 7, 10, 15, 20, 30, 40, 50, 60, 80, 100, 120, *range(150, 501, 50))  # of one run
    features = {"sqrt": "square root", 0.5: "half"}
    return {
        "max_depth": slider("Depth", 1, deepest, log=False, special=(None,)),
        "max_depth:many": slider("Depth", 1, deepest, log=False, special=(None,), values=depths),
        "min_samples_leaf": slider("Fewest rows per leaf", 1, shape.rows // 4),
        "max_leaf_nodes": slider("Most leaves", 2, min(256, shape.rows), special=(None,)),
        "criterion:classes": menu("Split measure", {"gini": "Gini", "entropy": "entropy"}),
        "ccp_alpha": slider("Pruning", 0.0, shape.spread**2 / 20, log=False),
        "max_features:classes": menu("Features per split", {**features, None: "all"}),
        "max_features:target": menu("Features per split", {**features, 1.0: "all"}),
        "bootstrap": yes_or_no("Resample rows"),
        "n_estimators": slider("Trees", 5, 500, values=counts),
        "n_estimators:any": slider("Models", 5, 500, values=counts),
        "n_estimators:stages": slider("Trees", 5, 500, values=stages),
        "max_iter:trees": slider("Trees", 5, 500, values=stages),
        "learning_rate": slider("Learning rate", 0.01, 1.0, values=rates),
        "subsample": slider("Share of rows per tree", 0.2, 1.0, log=False),
        "loss:target": menu("Loss", {"squared_error": "squared", "poisson": "Poisson"}),
        "l2_regularization": slider("Penalty on leaves", 0.0, 100.0, log=False),
    }


def _boosters(shape: Shape) -> dict[str, Param]:
    """Return the controls of other libraries, several of which have more than one name."""
    trees = slider("Trees", 10, 2000, values=(10, 30, 100, 300, 1000))
    depth = slider("Depth", 1, 10, log=False, values=(1, 2, 3, 4, 6, 8))
    return {
        **dict.fromkeys(("iterations", "n_estimators:long", "num_boost_round", "num_trees"), trees),
        **dict.fromkeys(("depth", "max_depth:level"), depth),
        **dict.fromkeys(("l2_leaf_reg", "reg_lambda"), slider("Penalty on leaves", 0.1, 100.0)),
        "eta": slider("Learning rate", 0.01, 1.0),
        "num_leaves": slider("Most leaves", 2, min(256, shape.rows)),
        "min_child_samples": slider("Fewest rows per leaf", 1, shape.rows // 4),
        "min_child_weight": slider("Least weight per leaf", 0.1, 100.0),
        "colsample_bytree": slider("Share of features per tree", 0.2, 1.0, log=False),
    }


def _clusters(shape: Shape) -> dict[str, Param]:
    most = min(12, shape.rows - 1)
    # In a table larger than the sample, neighbours are nearer than the sample shows.
    crowding = (shape.rows**2 / max(1, 2 * len(shape.distances))) ** (0.5 / shape.columns)
    linkages = {"ward": "Ward", "average": "average", "complete": "farthest", "single": "nearest"}
    shapes = {"full": "any", "tied": "shared", "diag": "upright", "spherical": "round"}
    return {
        "n_clusters": slider("Clusters", 2, most, log=False),
        "n_components:clusters": slider("Clusters", 2, most, log=False),
        "n_init": slider("Starts", 1, 30, special=("auto",)),
        "covariance_type": menu("Cluster shape", shapes),
        "reg_covar": slider("Added variance", 1e-8, 1.0),
        "eps:reach": slider(
            "Reach (eps)",
            shape.distance(0.002) / max(1, crowding),
            max(shape.distance(0.3), 4 * shape.distance(0.002)),
            hint="Rows this close are neighbours",
        ),
        "min_samples:core": slider("Neighbours of a core row", 2, min(100, shape.rows // 4)),
        "min_cluster_size": slider("Smallest cluster", 2, shape.rows // 3),
        "metric:distance": menu("Distance", {"euclidean": "Euclidean", "manhattan": "Manhattan"}),
        "linkage": menu("Linkage", linkages),
        "distance_threshold": slider(
            "Merge up to distance", shape.distance(0.02), shape.distance(1) * shape.rows**0.5
        ),
        "bandwidth": slider("Bandwidth", shape.distance(0.02), 2 * shape.distance(0.5)),
        "damping": slider("Damping", 0.5, 0.99, log=False),
    }
