"""Boosting: the longest run passes through every shorter one."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier

from mlwidgets.models.sweeps.shortcut import Rows, Shortcut


def _staged(param: str, model: Any, rows: Rows, counts: Sequence[int]) -> Iterator[np.ndarray]:
    model.set_params(**{param: counts[-1]}).fit(rows.X, rows.y)
    return stages(model, rows.X_check, counts)


def stages(model: Any, X: np.ndarray, counts: Sequence[int]) -> Iterator[np.ndarray]:
    """A fitted model's outputs after each number of trees."""
    staged = model.staged_predict_proba if is_classifier(model) else model.staged_predict
    every, latest = staged(X), np.empty(0)
    for more in np.diff(counts, prepend=0).tolist():
        for stage in islice(every, more):  # A run that stopped early stays at its last stage.
            latest = stage
        yield latest.copy()


ITERATIONS = Shortcut(
    (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor),
    "max_iter",
    partial(_staged, "max_iter"),
    integer=True,
)
STAGES = Shortcut(
    (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
    "n_estimators",
    partial(_staged, "n_estimators"),
    integer=True,
)
