"""Seeded tables of any size."""

import numpy as np
import pandas as pd

TASKS = {"knn": "classes", "kmeans": "blobs"}
NAMES = {"knn": "kNN", "least_squares": "least squares", "svr": "SVR", "kmeans": "k-means"}


def table(model, rows, columns, mixed=False, seed=0, structure=True):
    """Features ``x0``, ``x1``, … and, except for k-means, the target ``y``.

    In a mixed table a quarter of the features are categories, and 5% of every feature is missing.
    """
    rng, task = np.random.default_rng(seed), TASKS.get(model, "number")
    X = rng.normal(size=(columns, rows)).T
    group = rng.integers(0, 3 if task == "classes" else 5, rows)
    if task != "number" and structure:
        centres = rng.normal(0, 1.2 if task == "classes" else 3, (5, columns))
        for column in range(columns):
            X[:, column] += centres[group, column]
    y = X @ rng.normal(size=columns) + rng.normal(0, 2, rows) if task == "number" else group
    frame = pd.DataFrame(X, columns=[f"x{n}" for n in range(columns)], copy=False)
    if mixed:
        for position, name in enumerate(frame):
            values = frame[name]
            if position % 4 == 3 or position == columns - 1 < 3:
                values = pd.qcut(values, 5, labels=list("abcde")).astype("str")
            frame[name] = values.mask(rng.random(rows) < 0.05)
    return frame if task == "blobs" else pd.concat([frame, pd.Series(y, name="y")], axis=1)


def target(model):
    return None if model == "kmeans" else "y"


def shape(rows, columns, mixed=False):
    return f"{rows:,} × {columns}{', mixed' * mixed}"
