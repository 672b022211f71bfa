"""Which rows and folds a search uses. It follows from the table's size, never from the clock."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mlwidgets.core.study import Study
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 20_000, 600_000, 3_000
MOST_FOLDS = 5
HEAT_ROWS = 500  #: Held-back rows that are enough to tune a candidate, and to tell a loser.
FINAL_ROWS = 3_000  #: Those that are enough to choose among the rest.
RARE_ROWS = 10  #: The rows outside the commonest class count for at most this many each.


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Problem  #: The study's own, if that is small enough.
    screening_folds: tuple[int, ...]  #: The folds on which every candidate is tried.
    finals: tuple[int, ...]  #: Those on which the best are, which include them.

    @cached_property
    def for_curves(self) -> Problem:
        """With the folds of the finals alone."""
        folds = [self.problem.folds[fold] for fold in sorted(self.finals)]
        same = len(folds) == len(self.problem.folds)
        return self.problem if same else replace(self.problem, make_folds=folds.copy)

    def rows(self, folds: tuple[int, ...]) -> np.ndarray:
        return np.concatenate([self.problem.folds[fold][1] for fold in folds])


@cached
def plan_of(study: Study) -> Plan:
    most = int(np.clip(MOST_CELLS // len(study.features), FEWEST_ROWS, MOST_ROWS))
    problem = study.sampled(most).problem
    if len(problem.folds) > MOST_FOLDS:
        splitter = replace(study.split.splitter, cv=MOST_FOLDS)
        problem = replace(
            problem,
            make_folds=partial(splitter.folds, problem.train),
            smallest_fold=splitter.smallest_fold(problem.train),
        )
    return Plan(problem, _enough(problem, HEAT_ROWS), _enough(problem, FINAL_ROWS))


def _enough(problem: Problem, rows: int) -> tuple[int, ...]:
    """From the last, as folds in time order grow."""
    order, worth = np.arange(len(problem.folds))[::-1], 1.0
    if problem.task.has_classes:
        worth = min(
            1, RARE_ROWS * (1 - np.bincount(problem.y[problem.train]).max() / len(problem.train))
        )
    held = np.cumsum([worth * len(problem.folds[fold][1]) for fold in order])
    return tuple(order[: np.searchsorted(held, rows) + 1].tolist())
