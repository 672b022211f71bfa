"""A fix with the score that it gives, measured by applying it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import headline
from mlwidgets.data.notes import Fix


@dataclass(frozen=True, eq=False)
class Promise:
    """``fit`` is what ``set_params(**changes)`` leads to, on all the training rows."""

    changes: dict[str, Any]
    fit: Fit

    @property
    def error(self) -> float:
        return cv_error(self.fit)

    def fix(self, label: str) -> Fix:
        return Fix(label, self.changes, headline(self.fit).cv[self.fit.study.problem.metric.name])


def promise(fit: Fit, changes: Mapping[str, Any]) -> Promise:
    """Raises ``ValueError`` for changes that cannot work."""
    _ = fit.values  # a choice that is made stays, as it does for a user
    return Promise(dict(changes), settings.applied(fit, changes))


def retuned(fit: Fit, changes: Mapping[str, Any]) -> Promise:
    """With the value that the curve then chooses among the changes, if the algorithm has one."""
    name = fit.algorithm.swept
    if not fit.algorithm.tuned or name is None:
        return promise(fit, changes)
    public = settings.public_name(name)
    other = promise(fit, {**changes, public: None}).fit
    return Promise({**changes, public: other.values[name]}, other)


def cv_error(fit: Fit) -> float:
    return float(fold_errors(fit).mean())


def fold_errors(fit: Fit) -> np.ndarray:
    """They pair up between fits whose split is the same."""
    return np.array([fold.error(fit.study.problem) for fold in fit.folds])
