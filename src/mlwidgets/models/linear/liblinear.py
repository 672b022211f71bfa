"""Keep liblinear's fits repeatable when they run on several threads."""

import threading
from contextlib import AbstractContextManager, nullcontext

from sklearn.base import BaseEstimator
from sklearn.svm import LinearSVC, LinearSVR

_lock = threading.RLock()


def repeatable(estimator: BaseEstimator) -> AbstractContextManager[object]:
    """Return the lock to hold around ``estimator.fit``.

    liblinear has one random generator for the whole process, so fits that overlap draw each other's
    numbers, whatever their ``random_state``. They take turns; other estimators do not wait.
    """
    parts = [estimator, *estimator.get_params().values()]
    shared = any(
        isinstance(part, LinearSVR | LinearSVC) or (isinstance(part, str) and part == "liblinear")
        for part in parts
    )
    return _lock if shared else nullcontext()
