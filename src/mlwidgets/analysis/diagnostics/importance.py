"""Which columns a model relies on."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.inspection import permutation_importance

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import ask, joined
from mlwidgets.data.naming import counted
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import tracked

REPEATS = 5
SCORED_ROWS = 2_000
FEWEST_SCORED_ROWS = 100
PREDICTED_ROWS = 100_000  #: Over all shuffles of all columns; a wide table scores fewer rows.
SEARCHED_ROWS = 25_000  #: So does a search for neighbours among more training rows than these.


@cached
def importance(fit: Fit) -> pd.DataFrame:
    """Return the rise in error when each feature is shuffled, and its ``std``, largest first.

    The error is that of the sweep. ``attrs["rows"]`` says which rows were scored.
    """
    problem, width, title = fit.study.problem, len(fit.study.features), fit.algorithm.title
    if not problem.task.supervised:
        raise ValueError(f"Permutation importance needs a target, and {title} has none.")
    cost = max(len(problem.train) / SEARCHED_ROWS, 1) if "n_neighbors" in fit.params else 1
    most = int(np.clip(PREDICTED_ROWS // (width * REPEATS * cost), FEWEST_SCORED_ROWS, SCORED_ROWS))
    tested, judge = len(problem.test) > 0, np.full(len(problem.y), -1)
    for fold, check in enumerate([problem.test] if tested else (c for _, c in problem.folds)):
        judge[check] = fold
    rows = problem.sample(held_out := np.flatnonzero(judge >= 0), most)
    folds = np.unique(judge[rows]).tolist()
    trained = [fit.tested] if tested else fit.executor.all(fit.recipe.train, problem, folds)
    X, shuffles = problem.X.iloc[rows], _shuffles(len(rows), problem.random_state)

    def errors(name: Hashable, orders: np.ndarray) -> np.ndarray:
        """Score the rows with a column in each order, each by a model that never saw it."""
        parts = []
        for fold, model in zip(folds, trained, strict=True):
            own = np.flatnonzero(judge[rows] == fold)
            stacked = X.iloc[np.tile(own, len(orders))].reset_index(drop=True)
            stacked[name] = X[name].iloc[orders[:, own].ravel()].reset_index(drop=True)
            asked = ask(problem, model.pipeline, stacked, np.tile(rows[own], len(orders)))
            parts.append([asked[at] for at in np.arange(len(stacked)).reshape(len(orders), -1)])
        return np.array([joined(each).error(problem) for each in zip(*parts, strict=True)])

    rises = np.array([errors(X.columns[at], shuffles) for at in tracked(range(width), "Shuffling")])
    rises -= errors(X.columns[0], np.arange(len(rows))[None])
    frame = pd.DataFrame(
        {"importance": rises.mean(axis=1), "std": rises.std(axis=1)}, X.columns.rename("feature")
    ).sort_values("importance", ascending=False, kind="stable")
    sample = f"a sample of {len(rows):,} of the " * (len(rows) < len(held_out))
    kind = "test row" if tested else "cross-validated row"
    frame.attrs["rows"] = sample + counted(len(held_out), kind)
    return frame


def _shuffles(n_rows: int, seed: int) -> np.ndarray:
    """Return the orders that scikit-learn would give a column, to predict them all in one call."""
    orders = []

    def note(_: object, X: np.ndarray, __: object) -> float:
        orders.append(X[:, 0].copy())
        return 0

    places = np.arange(n_rows)[:, None]
    permutation_importance(
        DummyRegressor(), places, None, scoring=note, n_repeats=REPEATS, random_state=seed
    )
    return np.array(orders[-REPEATS:])
