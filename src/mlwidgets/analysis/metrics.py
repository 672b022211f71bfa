"""Scores of predictions. They equal scikit-learn's, without its cost per call."""

import numpy as np

from mlwidgets.analysis.recipe import Predictions
from mlwidgets.models.problem import Problem

METRICS = {
    "classification": ("accuracy", "balanced_accuracy", "f1_macro"),
    "regression": ("r2", "rmse", "mae"),
    "clustering": ("inertia", "silhouette"),
}


def confusion(problem: Problem, predictions: Predictions) -> np.ndarray:
    """Counts with the true class down and the predicted class across."""
    n = len(problem.classes)
    cells = problem.y[predictions.rows] * n + predictions.predicted
    return np.bincount(cells, minlength=n * n).reshape(n, n)


def measure(problem: Problem, predictions: Predictions) -> dict[str, float]:
    """The task's metrics by name; NaN with no rows."""
    names = METRICS[problem.task]
    if not len(predictions.rows):
        return dict.fromkeys(names, np.nan)
    if problem.task == "classification":
        counts = confusion(problem, predictions)
        right, true, guessed = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
        either = true + guessed
        found = (
            right.sum() / true.sum(),
            np.mean(right[true > 0] / true[true > 0]),
            np.mean(2 * right[either > 0] / either[either > 0]),
        )
    else:
        actual = problem.y[predictions.rows]
        misses = actual - predictions.predicted
        squared, spread = np.mean(misses**2), actual.var()
        r2 = 1 - squared / spread if spread > 0 else np.nan
        found = (r2, np.sqrt(squared), np.mean(np.abs(misses)))
    return dict(zip(names, map(float, found), strict=True))


def baseline(problem: Problem, rows: np.ndarray) -> Predictions:
    """Always guess the training rows' commonest class, or their mean."""
    y = problem.y[problem.train]
    guess = np.bincount(y).argmax() if problem.task == "classification" else y.mean()
    return Predictions(rows, np.full(len(rows), guess))


def inertia(X: np.ndarray, labels: np.ndarray) -> float:
    """Summed squared distance of rows to their cluster's mean. Noise, labelled -1, is left out."""
    groups = labels.astype(np.intp) + 1
    sizes, total = np.maximum(np.bincount(groups), 1), 0.0
    for column in X.T:
        away = column - (np.bincount(groups, column) / sizes)[groups]
        total += np.bincount(groups, away * away)[1:].sum()
    return float(total)
