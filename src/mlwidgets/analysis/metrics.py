"""Predictions against the truth."""

import numpy as np

from mlwidgets.analysis.recipe import Predictions
from mlwidgets.models.metric import metrics_of
from mlwidgets.models.problem import Problem


def confusion(problem: Problem, predictions: Predictions) -> np.ndarray:
    """Counts with the true class down and the predicted class across."""
    n = len(problem.classes)
    cells = problem.y[predictions.rows] * n + predictions.predicted
    return np.bincount(cells, minlength=n * n).reshape(n, n)


def measure(problem: Problem, predictions: Predictions) -> dict[str, float]:
    """The task's metrics by name; NaN with no rows."""
    actual = problem.y[predictions.rows]
    return {
        metric.name: float(metric.score(actual, predictions.predicted)) if len(actual) else np.nan
        for metric in metrics_of(problem.task)
    }


def baseline(problem: Problem, rows: np.ndarray) -> Predictions:
    """Always guess the training rows' commonest class, or their mean."""
    y = problem.y[problem.train]
    guess = np.bincount(y).argmax() if problem.task == "classification" else y.mean()
    return Predictions(rows, np.full(len(rows), guess))
