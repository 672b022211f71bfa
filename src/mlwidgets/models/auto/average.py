"""A weighted average of several models, each on the encoding that suits it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.pipeline import Pipeline

from mlwidgets.data.headers import unique
from mlwidgets.models.algorithm import Algorithm, Outputs, Values
from mlwidgets.models.auto.member import Member
from mlwidgets.models.param import Number, Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem

WEIGHTS = tuple(step / 20 for step in range(21))


class Average(Algorithm):
    """Its parameters are the members' weights, which need not add up to one."""

    name, tuned, quick_cells = "auto", False, 0
    sweeps_weighted = True

    def __init__(self, weights: Mapping[Member, float], found_on: object) -> None:
        self.found_on = found_on  #: The key of the study that was searched.
        order = sorted(weights, key=lambda member: -weights[member])
        names = unique([member.family for member in order])
        self.members = {f"{n}_weight": member for n, member in zip(names, order, strict=True)}
        self.weights = dict(weights)
        self.task, self.swept = order[0].task, next(iter(self.members))
        self.logs_target = any(member.logs_target for member in order)
        self.floored = any(member.floored for member in order)
        self.title = f"Average of {len(order)} models"

    def params(self, problem: Problem) -> Sequence[Param]:
        return [
            Number(
                name=name,
                label=f"Weight of {name.removesuffix('_weight').replace('_', ' ')}",
                hint=member.title,
                default=self.weights[member],
                low=0,
                high=1,
                least=0,
                values=WEIGHTS,
            )
            for name, member in self.members.items()
        ]

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        return self._voting(problem, values, lambda member: member.estimator(problem, {}))

    def learnt(self, problem: Problem, fold: int | None, values: Values, fitted: bool) -> Any:
        return self._voting(problem, values, lambda m: m.learnt(problem, fold, {}, fitted))

    def _voting(self, problem: Problem, values: Values, last: Callable[[Member], Any]) -> Any:
        def pipeline(member: Member) -> Pipeline:
            return Pipeline([*problem.steps(member.encoding(problem, {})), ("model", last(member))])

        used = {name: member for name, member in self.members.items() if values[name]}
        models = [(name.removesuffix("_weight"), pipeline(each)) for name, each in used.items()]
        weights = [values[name] for name in used]
        if self.task.has_amounts:
            return VotingRegressor(models, weights=weights)
        return VotingClassifier(models, voting="soft", weights=weights)

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        return Encoding(None, raw=True)

    def check(self, problem: Problem, values: Values) -> None:
        if not any(values[name] for name in self.members):
            raise ValueError("Every model has a weight of 0. Give at least one of them more.")

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray | None:
        encodings = (member.encoding(problem, {}) for member in self.members.values())
        if (problem.original or problem).logarithm and any(
            map(problem.encodes_by_target, encodings)
        ):
            return None  # Inside an average such encoders see the logarithm, and alone they do not.
        return self._mean(problem, fold, values)

    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> Outputs | None:
        if not any(values[other] for other in self.members if other != name):
            return None
        return problem.folds[fold][1], [
            self._mean(problem, fold, {**values, name: v}) for v in grid
        ]

    def _mean(self, problem: Problem, fold: int, values: Values) -> np.ndarray:
        used = [name for name in self.members if values[name]]
        outputs = [self.members[name].on_fold(problem, fold) for name in used]
        return np.average(outputs, axis=0, weights=[values[name] for name in used])
