"""Which columns a model relies on."""

from itertools import count

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import ask, joined
from mlwidgets.data.naming import counted
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint, watcher

REPEATS = 5
SCORED_ROWS = 2_000
FEWEST_SCORED_ROWS = 100
PREDICTED_ROWS = 100_000  #: Over all shuffles of all columns; a wide table scores fewer rows.


@cached
def importance(fit: Fit) -> pd.DataFrame:
    """Return the rise in error when each feature is shuffled, and its ``std``, largest first.

    The error is that of the sweep. ``attrs["rows"]`` says which rows were scored.
    """
    problem, width, title = fit.study.problem, len(fit.study.features), fit.algorithm.title
    if not problem.task.supervised:
        raise ValueError(f"Permutation importance needs a target, and {title} has none.")
    most = int(np.clip(PREDICTED_ROWS // (width * REPEATS), FEWEST_SCORED_ROWS, SCORED_ROWS))
    tested, judge = len(problem.test) > 0, np.full(len(problem.y), -1)
    for fold, check in enumerate([problem.test] if tested else (c for _, c in problem.folds)):
        judge[check] = fold
    rows = problem.sample(held_out := np.flatnonzero(judge >= 0), most)
    folds, calls = np.unique(judge[rows]).tolist(), count(1)
    trained = [fit.tested] if tested else fit.executor.all(fit.recipe.train, problem, folds)

    def score(_: object, X: pd.DataFrame, __: object) -> float:
        """Score the rows, each as predicted by a model that never saw it."""
        checkpoint()
        watcher().progress(next(calls) / (width * REPEATS + 1))
        parts = []
        for fold, model in zip(folds, trained, strict=True):
            own = judge[rows] == fold
            parts.append(ask(problem, model.pipeline, X if own.all() else X[own], rows[own]))
        return -joined(parts).error(problem)

    X, seed = problem.X.iloc[rows].reset_index(drop=True), problem.random_state
    result = permutation_importance(
        trained[0].pipeline, X, None, scoring=score, n_repeats=REPEATS, random_state=seed
    )
    frame = pd.DataFrame(
        {"importance": result.importances_mean, "std": result.importances_std},
        index=X.columns.rename("feature"),
    ).sort_values("importance", ascending=False, kind="stable")
    sample = f"a sample of {len(rows):,} of the " * (len(rows) < len(held_out))
    kind = "test row" if tested else "cross-validated row"
    frame.attrs["rows"] = sample + counted(len(held_out), kind)
    return frame
