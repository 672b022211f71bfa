"""A model whose values the search has settled."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor

from mlwidgets.models.algorithm import Values
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.problem import Problem
from mlwidgets.models.sweeps.shortcut import output, with_every_class


class Member(EstimatorAlgorithm):
    """It keeps its outputs on each fold, so that neither an average nor a score refits them."""

    def __init__(self, estimator: Any, family: str, title: str) -> None:
        super().__init__(estimator)
        self.family, self.title = family, title

    @property
    def settings(self) -> dict[str, Any]:
        """Its main parameter, and all else in which it differs from a new one of its kind."""
        prefix, core = core_of(self.template)
        own, defaults = core.get_params(), type(core)().get_params()
        main = str(self.swept).removeprefix(prefix)
        settings = {main: own[main]} | {
            n: value for n, value in own.items() if value != defaults[n]
        }
        logged = isinstance(self.template, TransformedTargetRegressor)
        return settings | ({"log_target": True} if logged else {})

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        estimator = super().estimator(problem, values)
        if isinstance(estimator, TransformedTargetRegressor) and problem.as_fitted.unlogged:
            estimator.set_params(func=None, inverse_func=None)  # It is a logarithm already.
        return estimator

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray | None:
        if any(value != self._defaults[name] for name, value in values.items()):
            return None
        return self.on_fold(problem, fold)

    def on_fold(self, problem: Problem, fold: int, known: np.ndarray | None = None) -> np.ndarray:
        """Return its numbers or probabilities on the validation rows; ``known`` saves the fit."""

        def fitted() -> np.ndarray:
            data = problem.encoded(self.encoding(problem, {}), fold)
            y = problem.y[data.fit_rows]
            outputs = output(self.estimator(problem, {}).fit(data.X_fit, y), data.X_val)
            return with_every_class(outputs, y, len(problem.classes))

        return problem.cache.get((self, fold), fitted if known is None else known.copy)
