"""The adapter: all that mlwidgets needs to know about an algorithm."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from mlwidgets.models.param import Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import Task, task_named

Values = Mapping[str, Any]  #: Parameter values by name.
#: A fold's held-out rows and, for each value of a sweep, their numbers or class probabilities.
Outputs = tuple[np.ndarray, Iterable[np.ndarray]]
FEW_ROWS = 25


class Algorithm:
    """A short, stateless declaration. Only ``params`` and ``estimator`` must be written."""

    name: str
    title: str
    task: Task
    swept: str | None = None  #: The parameter on the curve.
    tuned = True  #: Whether the swept parameter, when left out, is chosen from the curve.
    quick_cells = 40_000  #: Training rows times features that it fits in a moment, with no preview.
    threaded_cells = 20_000  #: With fewer, its folds are fitted sooner on one thread.
    label_blind = False  #: Whether folds may be fitted on class indices, which is quicker.
    options: tuple[str, ...] = ()  #: Those that it obeys and others do not, as "interactions".
    for_counts = False  #: Whether it needs a target of 0 or more, and has a deviance in ``scores``.
    floored = True  #: Whether its predictions stop at zero, for a target that is never negative.
    logs_target = False  #: Whether it fits a logarithm of its own accord.
    sweeps_weighted = False  #: Whether ``outputs`` and ``sweep_fold`` fit with the rows' weights.
    sweeps_exactly = True  #: Whether ``outputs`` match the estimator's, to the digits shown.
    searched = ""  #: If a search chose it, on the folds that score it: what else that tried.

    def __init_subclass__(cls) -> None:
        if "task" in vars(cls):
            cls.task = task_named(cls.task)

    def params(self, problem: Problem) -> Sequence[Param]:
        """Return the parameters, with ranges that suit the data. Called often: keep it quick."""
        raise NotImplementedError

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        """Return a new, unfitted last step of the pipeline, made only of scikit-learn parts."""
        raise NotImplementedError

    def learnt(self, problem: Problem, fold: int | None, values: Values, fitted: bool) -> Any:
        """Return the estimator for a fold, or all training rows, if those rows decide its steps.

        ``estimator`` then only stands for its kind. If ``fitted``, it may come fitted already.
        """
        return self.estimator(problem, values)

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        """Return the preprocessing that comes before the estimator."""
        return Encoding(problem.scale)

    def takes_scale(self, problem: Problem) -> bool:
        """Return whether the ``scale`` option has any effect."""
        return True

    def varied(self, values: Values, name: str, value: Any) -> Values:
        """Return the values for one point of a sweep."""
        return {**values, name: value}

    def for_sample(self, problem: Problem, values: Values) -> Values:
        """Return the values that give, on a ``problem.share`` of the rows, what these do on all."""
        limits = {param.name: getattr(param, "most", np.inf) for param in self.params(problem)}
        return {
            name: int(min(value, limits[name])) if type(value) is int else value
            for name, value in values.items()
        }

    def check(self, problem: Problem, values: Values) -> None:
        """Raise ``ValueError`` for values that are each allowed but cannot work together."""

    def scored_rows(self, problem: Problem) -> int | None:
        """Return the most rows to score per fold, where scoring them all would take minutes."""
        return None

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray | None:
        """Return exactly the estimator's numbers or probabilities on a fold, if it keeps them."""
        return None

    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> Outputs | None:
        """Predict a fold at each value of ``name``, faster than a fit per value; else None."""
        return None

    def sweep_fold(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> np.ndarray | None:
        """Return a fold's error at each value of ``name``, faster than by a fit each; else None."""
        if (swept := self.outputs(problem, fold, values, name, grid)) is None:
            return None
        errors = problem.probability_errors if problem.task.has_classes else problem.errors
        return np.array([errors(swept[0], each) for each in swept[1]])


def fewer_rows(count: int, problem: Problem) -> int:
    """Scale a number of rows, such as k, to a sample. A few stay, to average noise out."""
    return min(max(round(count * problem.share), min(count, FEW_ROWS)), problem.smallest_fold)


def stricter(cost: float, problem: Problem, enough: float = 1) -> float:
    """Scale a cost per row, such as C, to a sample. Past ``enough`` it would only slow the fit."""
    return min(cost / problem.share, max(cost, enough))
