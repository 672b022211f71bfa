"""Predictions against the truth."""

from collections.abc import Iterable

import numpy as np

from mlwidgets.core.predictions import Predictions
from mlwidgets.models.problem import Problem


def confusion(problem: Problem, predictions: Predictions) -> np.ndarray:
    """Count rows, by their weights, with the true class down and the predicted class across."""
    n, actual = len(problem.classes), problem.rows[predictions.rows]
    counts = np.bincount(actual.y * n + predictions.predicted, actual.counts, n * n)
    return np.maximum(np.rint(counts), counts > 0).astype(int).reshape(n, n)


def measure(problem: Problem, predictions: Predictions) -> dict[str, float]:
    """The rows of ``scores``, by name; NaN with no rows."""
    return {metric.name: predictions.score(problem, metric) for metric in problem.metrics}


def baseline(problem: Problem, rows: np.ndarray) -> Predictions:
    """Always guess the training rows' mean, or their commonest class at its share of them."""
    train = problem.rows[problem.train].rates
    if not problem.task.has_classes:
        return Predictions(rows, problem.rows[rows].exposures * train.mean())
    shares = train.class_sizes(len(problem.classes)) / train.total
    scores = np.broadcast_to(shares, (len(rows), len(shares)))
    return Predictions(rows, np.full(len(rows), shares.argmax()), scores)


def baseline_scores(problem: Problem, rows: np.ndarray) -> dict[str, float]:
    """Of ``baseline``, but for a cost, which is that of the cheaper constant answer."""
    found = measure(problem, baseline(problem, rows))
    if problem.cost:
        found["cost"] = min(_constant_costs(problem, rows))
    return found


def _constant_costs(problem: Problem, rows: np.ndarray) -> list[float]:
    """Return the cost of calling no row positive, and of calling every row so."""
    answers = (np.full(len(rows), answer) for answer in (1 - problem.positive, problem.positive))
    return [Predictions(rows, answer).score(problem, problem.cost) for answer in answers]


def guessed_error(problem: Problem, folds: Iterable[np.ndarray]) -> float:
    """The baseline's mean error over these sets of rows."""
    scores = [baseline_scores(problem, rows)[problem.metric.name] for rows in folds]
    return float(problem.metric.as_error(np.mean(scores)))


def perfect_error(problem: Problem) -> float:
    """The error with no mistakes. Only a cost's can be other than 0."""
    if problem.metric is not problem.cost:
        return 0
    return Predictions(problem.train, problem.y[problem.train]).error(problem)


def guess(problem: Problem) -> str:
    """The baseline, in words."""
    if problem.metric.reads == "probabilities":
        return "guessing the classes' shares"
    if problem.metric is problem.cost:
        nobody, everyone = _constant_costs(
            problem, problem.test if len(problem.test) else problem.train
        )
        return "calling nobody" if nobody <= everyone else "calling everyone"
    rate = " rate" * (problem.rows.exposure is not None)
    return f"always guessing {problem.task.constant_guess}{rate}"
