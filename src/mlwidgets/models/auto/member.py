"""The models whose values the search has settled."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor

from mlwidgets.models.additive.algorithm import ADDITIVE, PAIRS, SMOOTHNESS, Additive
from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.problem import Problem
from mlwidgets.models.sweeps.shortcut import output, with_every_class
from mlwidgets.models.turns import in_turn


class Member(Algorithm):
    """It keeps its outputs on each fold, so that neither an average nor a score refits them."""

    family: str

    @property
    def settings(self) -> dict[str, Any]:
        """What the leaderboard says of it."""
        return {}

    def on_fold(self, problem: Problem, fold: int, known: np.ndarray | None = None) -> np.ndarray:
        """Return its numbers or probabilities on the validation rows; ``known`` saves the fit."""
        return problem.cache.get(
            (self, fold), partial(self._fit_fold, problem, fold) if known is None else known.copy
        )

    def _fit_fold(self, problem: Problem, fold: int) -> np.ndarray:
        raise NotImplementedError


class AdditiveMember(Additive, Member):
    family = ADDITIVE
    _usual: ClassVar[Values] = {param.name: param.default for param in (SMOOTHNESS, PAIRS)}

    def learnt(self, problem: Problem, fold: int | None, values: Values, fitted: bool) -> Any:
        return super().learnt(problem, fold, {**self._usual, **values}, fitted)

    def _fit_fold(self, problem: Problem, fold: int) -> np.ndarray:
        return self.fold_outputs(problem, fold, self._usual)


class EstimatorMember(EstimatorAlgorithm, Member):
    def __init__(self, estimator: Any, family: str, title: str) -> None:
        super().__init__(estimator)
        self.family, self.title = family, title
        self.logs_target = isinstance(estimator, TransformedTargetRegressor)

    @property
    def settings(self) -> dict[str, Any]:
        """Its main parameter, and all else in which it differs from a new one of its kind."""
        prefix, core = core_of(self.template)
        own, defaults = core.get_params(), type(core)().get_params()
        main = str(self.swept).removeprefix(prefix)
        settings = {main: own[main]} | {
            n: value for n, value in own.items() if value != defaults[n]
        }
        return settings | ({"log_target": True} if self.logs_target else {})

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        estimator = super().estimator(problem, values)
        if self.logs_target and (problem.original or problem).logarithm:
            estimator.set_params(func=None, inverse_func=None)  # It is a logarithm already.
        return estimator

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray | None:
        if any(value != self._defaults[name] for name, value in values.items()):
            return None
        return self.on_fold(problem, fold)

    def _fit_fold(self, problem: Problem, fold: int) -> np.ndarray:
        data = problem.encoded(self.encoding(problem, {}), fold)
        train, model = problem.rows[data.fit_rows], self.estimator(problem, {})
        with in_turn(model, data.X_fit):
            outputs = output(train.fit(model, data.X_fit), data.X_check)
        return with_every_class(outputs, train.y, len(problem.classes))
