"""Fits that must not overlap on several threads."""

import threading
from contextlib import AbstractContextManager, nullcontext
from math import prod
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.svm import LinearSVC, LinearSVR

from mlwidgets.models.any_estimator.inspection import HIST_BOOSTING

FEW_COLUMNS, FEW_CELLS = 50, 250_000  #: Up to here, boosting runs mostly in Python.

_liblinear, _boosting = threading.RLock(), threading.RLock()


def in_turn(estimator: BaseEstimator, X: Any = None) -> AbstractContextManager[object]:
    """Return the lock to hold around ``estimator.fit``. Most estimators need none.

    liblinear has one random generator for the whole process, so fits that overlap draw each other's
    numbers, whatever their ``random_state``. Boosting on a small ``X`` passes the interpreter's
    lock back and forth so often that two fits at once take half as long again as one after another.
    """
    parts = [estimator, *estimator.get_params().values()]
    solvers = [part for part in parts if isinstance(part, str)]
    if "liblinear" in solvers or any(isinstance(part, LinearSVR | LinearSVC) for part in parts):
        return _liblinear
    boosts = X is not None and any(isinstance(part, HIST_BOOSTING) for part in parts)
    is_small = boosts and prod(X.shape[1:]) <= FEW_COLUMNS and prod(X.shape) <= FEW_CELLS
    return _boosting if is_small else nullcontext()
