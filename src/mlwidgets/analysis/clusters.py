"""Scores of a clustering."""

import numpy as np

from mlwidgets.analysis.metrics import inertia
from mlwidgets.analysis.recipe import Recipe, Trained
from mlwidgets.models.problem import Problem
from mlwidgets.models.silhouette import silhouettes


def cluster_inertia(problem: Problem, recipe: Recipe, trained: Trained) -> float:
    """The estimator's own inertia, where it has one."""
    if hasattr(trained.estimator, "inertia_"):
        return float(trained.estimator.inertia_)
    assert trained.labels is not None
    return inertia(recipe.encoded(problem).X_fit, trained.labels)


def held_out_scores(problem: Problem, recipe: Recipe, trained: Trained) -> dict[str, float]:
    """Inertia and silhouette of the test rows, in the clusters that the model gives them."""
    if not len(trained.test.rows):
        return {"inertia": np.nan, "silhouette": np.nan}
    X, labels = recipe.encoded(problem).X_check, trained.test.predicted
    centres = getattr(trained.estimator, "cluster_centers_", None)
    return {
        "inertia": inertia(X, labels) if centres is None else np.sum((X - centres[labels]) ** 2),
        "silhouette": silhouettes(X, [labels], problem.random_state).means[0],
    }
