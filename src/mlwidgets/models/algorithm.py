"""The adapter: all that mlwidgets needs to know about an algorithm."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from mlwidgets.models.param import Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import Task, task_named

Values = Mapping[str, Any]  #: Parameter values by name.
FEW_ROWS = 25


class Algorithm:
    """A short, stateless declaration. Only ``params`` and ``estimator`` must be written."""

    name: str
    title: str
    task: Task
    swept: str | None = None  #: The parameter on the curve.
    tuned = True  #: Whether the swept parameter, when left out, is chosen from the curve.
    quick_cells = 40_000  #: Training rows times features that it fits in a moment, with no preview.
    label_blind = False  #: Whether folds may be fitted on class indices, which is quicker.
    stands_for: "Algorithm | None" = None  #: If it is another's ``stand_in``.
    searched = ""  #: If a search chose it, on the folds that score it: what else that tried.

    def __init_subclass__(cls) -> None:
        if "task" in vars(cls):
            cls.task = task_named(cls.task)

    def params(self, problem: Problem) -> Sequence[Param]:
        """The parameters, with ranges that suit the data. Called often: keep it quick."""
        raise NotImplementedError

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        """A new, unfitted last step of the pipeline, made only of scikit-learn parts."""
        raise NotImplementedError

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        """The preprocessing that comes before the estimator."""
        return Encoding(problem.scale)

    def takes_scale(self, problem: Problem) -> bool:
        """Whether the ``scale`` option has any effect."""
        return True

    def varied(self, values: Values, name: str, value: Any) -> Values:
        """The values for one point of a sweep."""
        return {**values, name: value}

    def for_sample(self, problem: Problem, values: Values) -> Values:
        """The values that give, on a ``problem.share`` of the rows, what these give on them all."""
        limits = {param.name: getattr(param, "most", np.inf) for param in self.params(problem)}
        return {
            name: int(min(value, limits[name])) if type(value) is int else value
            for name, value in values.items()
        }

    def check(self, problem: Problem, values: Values) -> None:
        """Raise ``ValueError`` for values that are each allowed but cannot work together."""

    def scored_rows(self, problem: Problem) -> int | None:
        """The most rows to score per fold, where scoring them all would take minutes."""
        return None

    def stand_in(self, problem: Problem) -> "Algorithm | None":
        """A twin that shares its work between the values of ``swept``, and may differ slightly."""
        return None

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray | None:
        """Exactly the fitted estimator's numbers or probabilities on a fold, if it keeps them."""
        return None

    def sweep_fold(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> np.ndarray | None:
        """One fold's error at each value of ``name``, faster than a fit per value; else None."""
        return None


def fewer_rows(count: int, problem: Problem) -> int:
    """A number of rows, such as k, for a sample. A few stay: they average noise out at any size."""
    return min(max(round(count * problem.share), min(count, FEW_ROWS)), problem.smallest_fold)


def stricter(cost: float, problem: Problem, enough: float = 1) -> float:
    """A cost per row, such as C, for a sample. Past ``enough`` it would only slow the fit."""
    return min(cost / problem.share, max(cost, enough))
