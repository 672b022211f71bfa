"""The models that a comparison tries when none is named, and how far each is affordable."""

import math
from enum import Enum
from typing import Any

from mlwidgets.models.problem import Problem
from mlwidgets.tasks import CLASSIFICATION, FORECASTING, REGRESSION, Task

#: Quick ones first. Each has the most training cells on which it is tuned in about a minute.
LINEUPS: dict[Task, dict[str, float]] = {
    CLASSIFICATION: {
        "knn": math.inf,
        "logistic": 5e6,
        "naive_bayes": 5e6,
        "tree": 7e5,
        "svc": 2e5,
        "additive": 2e6,
        "boosting": 2e6,
        "auto": 2e6,
        "forest": 2e5,
    },
    REGRESSION: {
        "least_squares": math.inf,
        "ridge": math.inf,
        "poisson": 5e6,
        "svr": 5e6,
        "lasso": 5e6,
        "knn": 1.5e5,
        "tree": 7e5,
        "additive": 2e6,
        "boosting": 2e6,
        "auto": 2e6,
        "forest": 6e4,
    },
    FORECASTING: dict.fromkeys(("auto", "ridge", "lasso", "tree", "boosting"), math.inf),
}
TREE_ROWS = 2_500
UNTUNED = 8  #: With no sweep, a model can afford this many times the cells.
_SQUARE = {(CLASSIFICATION, "svc"): 6_000, (REGRESSION, "knn"): 15_000}  #: Cost is rows².


class Effort(Enum):
    """Each value is what the leaderboard says about it."""

    TUNE = ""
    PLAIN = "Not tuned: that would take minutes on this table."
    SKIP = "Skipped: it would take many minutes on this table. Name it in models= to run it."


def thinned(problem: Problem) -> dict[str, Any]:
    """Return the settings that bound the cost of a forest's trees on a large table."""
    if problem.smallest_fold <= 2 * TREE_ROWS:
        return {}
    share = float(f"{TREE_ROWS / problem.smallest_fold:.2g}")
    return {"max_samples": share} | ({"max_features": 0.5} if problem.task.has_amounts else {})


def effort(name: str, problem: Problem) -> Effort:
    """Return how far a model is tuned. It goes by size alone, so a call always does the same."""
    rows = len(problem.train)
    if name == "forest" and thinned(problem):
        rows = TREE_ROWS + rows // 20
    columns = problem.X.shape[1] + 3 * len(problem.categories)  # about as wide as once encoded
    cost = rows * max(columns, 5) / LINEUPS[problem.task][name]
    cost = max(cost, (rows / _SQUARE.get((problem.task, name), math.inf)) ** 2)
    cost *= len(problem.folds) / 5
    if name in ("additive", "boosting", "auto", "logistic") and len(problem.classes) > 2:
        cost *= len(problem.classes)  # one model for each class
    return Effort.TUNE if cost <= 1 else Effort.PLAIN if cost <= UNTUNED else Effort.SKIP
