"""A table prepared for a task: everything that does not depend on the algorithm."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.features import model_columns
from mlwidgets.analysis.objective import UNSET, objective
from mlwidgets.analysis.options import Options
from mlwidgets.analysis.splitting.split import Split, split_rows
from mlwidgets.analysis.splitting.splitter import Splitter
from mlwidgets.analysis.target import Target, read_target
from mlwidgets.data.table import Table
from mlwidgets.models.problem import Problem, Task
from mlwidgets.runtime.cache import Cache

LARGE_ROWS = 4_000  #: With no more training rows than this, there is never a preview.
PREVIEW_ROWS = 1_000  #: Training rows in the sample that stands in while a large table is fitted.
CACHED_BYTES, CACHED_BYTES_PER_ROW = 64e6, 100
TABLE_OPTIONS = ("types", "missing")
_KEEP_SPLIT = {"features", "scale", "moved", *UNSET}


@dataclass(frozen=True, eq=False)
class Study:
    """``split`` always covers the whole table; in a preview, ``problem`` uses a sample of it."""

    table: Table
    options: Options
    target: Target
    split: Split
    problem: Problem
    sample_of: "Study | None" = None
    key: object = field(default_factory=object, init=False)

    @classmethod
    def of(cls, table: Table, task: Task, options: Options) -> "Study":
        target = read_target(table, task)
        split = split_rows(table, task, target, options)
        return cls(table, options, target, split, _problem(table, task, target, split, options))

    def changed(self, changes: Mapping[str, Any], task: Task | None = None) -> "Study":
        """The study under other options. Raises if they do not suit the table."""
        task = task or self.task
        if not changes and task == self.task:
            return self
        table, changes = self.table, dict(changes)
        keep_split = changes.keys() <= _KEEP_SPLIT and task == self.task
        keep_split &= not (self.options.drop_duplicates and "features" in changes)
        if changes.keys() & TABLE_OPTIONS:
            changes.setdefault("moved", self.options.moved)  # its columns must still be numbers
            table = table.retyped(*(changes.pop(n, getattr(table, n)) for n in TABLE_OPTIONS))
        options = self.options.changed(table, changes)
        if not keep_split:
            return Study.of(table, task, options)
        problem = _problem(table, self.task, self.target, self.split, options)
        if not changes.keys() & {"features", "moved"}:  # a cluster that has the table keeps it
            problem = replace(problem, X=self.problem.X)
        return Study(table, options, self.target, self.split, problem)

    @property
    def task(self) -> Task:
        return self.problem.task

    @cached_property
    def features(self) -> tuple[Hashable, ...]:
        return tuple(self.problem.X.columns.tolist())

    @cached_property
    def numbers(self) -> tuple[Hashable, ...]:
        """The numeric features."""
        return tuple(name for name in self.features if name not in self.problem.categories)

    @cached_property
    def cache(self) -> Cache:
        """Holds the results of this study's fits too."""
        return Cache(max(CACHED_BYTES, CACHED_BYTES_PER_ROW * len(self.problem.X)))

    @property
    def whole(self) -> "Study":
        return self.sample_of or self

    @property
    def is_preview(self) -> bool:
        return self.sample_of is not None

    @property
    def is_large(self) -> bool:
        return len(self.problem.train) > LARGE_ROWS

    @cached_property
    def preview(self) -> "Study":
        return self.sampled(PREVIEW_ROWS, PREVIEW_ROWS // 4)

    def sampled(self, most_train: int, most_test: int = 0) -> "Study":
        """The same study on some of its rows, split in the same way."""
        whole = self.problem
        train, test = whole.sample(whole.train, most_train), whole.sample(whole.test, most_test)
        if len(train) == len(whole.train):
            return self
        if self.task == "classification":  # keep every class, however rare
            first = ~pd.Series(whole.y[whole.train]).duplicated().to_numpy()
            train = np.union1d(train, whole.train[first])
        folds = _folds(self.task, replace(self.split.splitter, cv=Options.cv), train)
        problem = replace(
            whole, train=train, test=test, share=len(train) / len(whole.train), **folds
        )
        return replace(self, problem=problem, sample_of=self)

    def roles(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """``train``, ``test`` or ``unused`` for each row."""
        roles = np.zeros(len(self.table.data), dtype=np.int8)
        roles[self.split.train], roles[self.split.test] = 1, 2
        return np.array(["unused", "train", "test"], dtype=object)[roles[rows]]


def _problem(table: Table, task: Task, target: Target, split: Split, options: Options) -> Problem:
    X, y, categories = model_columns(table, task, target, options)
    return Problem(
        task=task,
        X=X,
        y=y,
        classes=target.classes,
        categories=categories,
        train=split.train,
        test=split.test,
        scale=options.scale,
        random_state=options.random_state,
        **objective(task, y, split.train, len(target.classes), options),
        **_folds(task, split.splitter, split.train if task == "clustering" else split.folded),
    )


def _folds(task: Task, splitter: Splitter, rows: np.ndarray) -> dict[str, Any]:
    if task == "clustering":
        return {"make_folds": list, "smallest_fold": len(rows)}
    return {
        "make_folds": partial(splitter.folds, rows),
        "smallest_fold": splitter.smallest_fold(rows),
    }
