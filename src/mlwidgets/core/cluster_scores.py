"""Scores of a clustering."""

import numpy as np

from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.models.fitting import takes_weights
from mlwidgets.models.kmeans.silhouette import silhouettes
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Encoded, Problem


def measured(problem: Problem, recipe: Recipe) -> Encoded:
    """Return the rows as numbers, for distances: the estimator's own, unless it gets a table."""
    if recipe.algorithm.encoding(problem, recipe.values).raw:
        return problem.encoded(Encoding(problem.scale))
    return recipe.encoded(problem)


def inertia(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """Sum the squared distances of rows to their cluster's mean, leaving out noise."""
    groups = labels.astype(np.intp) + 1
    sizes, total = np.maximum(np.bincount(groups, weights), 1e-300), 0.0
    for column in X.T:
        away = column - (np.bincount(groups, weights * column) / sizes)[groups]
        total += np.bincount(groups, weights * away * away)[1:].sum()
    return float(total)


def cluster_inertia(problem: Problem, recipe: Recipe, trained: Trained) -> float:
    """Return the estimator's own inertia, where it has one."""
    train = problem.rows[problem.train]
    if hasattr(trained.estimator, "inertia_") and (
        train.weight is None or takes_weights(trained.estimator)
    ):
        return float(trained.estimator.inertia_)
    assert trained.labels is not None
    return inertia(measured(problem, recipe).X_fit, trained.labels, train.weights)


def held_out_scores(problem: Problem, recipe: Recipe, trained: Trained) -> dict[str, float]:
    """Return the inertia and silhouette of the test rows, in the clusters that they are given."""
    if not len(trained.test.rows):
        return {"inertia": np.nan, "silhouette": np.nan}
    X, labels = measured(problem, recipe).X_check, trained.test.predicted
    centres = getattr(trained.estimator, "cluster_centers_", None)
    test = problem.rows[trained.test.rows]
    return {
        "inertia": inertia(X, labels, test.weights)
        if centres is None
        else np.sum(test.weights @ (X - centres[labels]) ** 2),
        "silhouette": silhouettes(X, [labels], problem.random_state, test.weight).means[0],
    }


def elbow(values: np.ndarray, inertias: np.ndarray) -> int | None:
    """Return where a falling curve lies furthest below its chord, if it bends clearly."""
    known = np.flatnonzero(np.isfinite(values + inertias))
    x, y = values[known], inertias[known]
    if len(known) < 4 or y[0] <= y[-1] or x[0] >= x[-1]:
        return None
    below = 1 - (x - x[0]) / (x[-1] - x[0]) - (y - y[-1]) / (y[0] - y[-1])
    return int(known[below.argmax()]) if below.max() > 0.3 else None
