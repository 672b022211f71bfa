"""Which rows and folds a search uses. It follows from the table's size, never from the clock."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mlwidgets.core.study import Study
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 20_000, 600_000, 3_000
MOST_FOLDS = 5
SCREENING_ROWS = 500  #: Held-back rows that are enough to tune a candidate, and to tell a loser.
FINAL_ROWS = 3_000  #: Those that are enough to choose among the rest.
RARE_ROWS = 10  #: The rows outside the commonest class count for at most this many each.


@dataclass(frozen=True, eq=False)
class SearchPlan:
    problem: Problem  #: The study's own, if that is small enough.
    screening_folds: tuple[int, ...]  #: The folds on which every candidate is tried.
    final_folds: tuple[int, ...]  #: Those on which the best are, which include them.

    @cached_property
    def for_curves(self) -> Problem:
        """The problem with the final folds alone."""
        folds = [self.problem.folds[fold] for fold in sorted(self.final_folds)]
        same = len(folds) == len(self.problem.folds)
        return self.problem if same else replace(self.problem, make_folds=folds.copy)

    def rows(self, folds: tuple[int, ...]) -> np.ndarray:
        return np.concatenate([self.problem.folds[fold][1] for fold in folds])


@cached
def plan_of(study: Study) -> SearchPlan:
    most = int(np.clip(MOST_CELLS // len(study.features), FEWEST_ROWS, MOST_ROWS))
    problem = study.sampled(most).problem
    if len(problem.folds) > MOST_FOLDS:
        splitter = replace(study.split.splitter, cv=MOST_FOLDS)
        problem = replace(
            problem,
            make_folds=partial(splitter.folds, problem.train),
            smallest_fold=splitter.smallest_fold(problem.train),
        )
    return SearchPlan(
        problem, _last_folds(problem, SCREENING_ROWS), _last_folds(problem, FINAL_ROWS)
    )


def _last_folds(problem: Problem, rows: int) -> tuple[int, ...]:
    """Return enough folds to validate on so many rows, from the last, as folds in time grow."""
    order, row_weight = np.arange(len(problem.folds))[::-1], 1.0
    if problem.task.has_classes:
        majority = np.bincount(problem.y[problem.train]).max() / len(problem.train)
        row_weight = min(1, RARE_ROWS * (1 - majority))
    n_val = np.cumsum([row_weight * len(problem.folds[fold][1]) for fold in order])
    return tuple(order[: np.searchsorted(n_val, rows) + 1].tolist())
