"""A table prepared for a task: everything that does not depend on the algorithm."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.options import Options
from mlwidgets.analysis.splitting.split import Split, default_features, split_rows
from mlwidgets.analysis.target import Target, read_target
from mlwidgets.data.table import Table
from mlwidgets.models.preprocess import MOST_LEVELS
from mlwidgets.models.problem import Problem, Task
from mlwidgets.runtime.cache import Memo

MOST_ENCODED_COLUMNS = 10_000
MOST_ENCODED_CELLS = 1_000_000_000
LARGE_ROWS = 4_000  #: With more training rows than this, a preview comes first.
PREVIEW_ROWS = 1_000  #: Training rows in the sample that stands in while a large table is fitted.
KEPT_FIT_CELLS = 100_000
TABLE_OPTIONS = ("types", "missing")
_KEEP_SPLIT = {"features", "scale", "balanced", "moved"}


@dataclass(frozen=True, eq=False)
class Study:
    """``split`` always covers the whole table; in a preview, ``problem`` uses a sample of it."""

    table: Table
    options: Options
    target: Target
    split: Split
    problem: Problem
    clouds: Memo = field(default_factory=lambda: Memo(3))  #: Of all rows; shared with the preview.
    memo: Memo = field(default_factory=lambda: Memo(12), init=False)  #: For pictures.
    heavy: Memo = field(default_factory=lambda: Memo(4), init=False)  #: For megabytes apiece.
    fits: Memo = field(default_factory=lambda: Memo(12), init=False)  #: Recent models, if small.
    results: Memo = field(default_factory=lambda: Memo(32), init=False)  #: For curves and notes.

    @classmethod
    def of(cls, table: Table, task: Task, options: Options) -> "Study":
        target = read_target(table, task)
        split = split_rows(table, task, target, options)
        return cls(table, options, target, split, _problem(table, task, target, split, options))

    def changed(self, changes: Mapping[str, Any]) -> "Study":
        """The study under other options. Raises if they do not suit the table."""
        if not changes:
            return self
        table, changes = self.table, dict(changes)
        keep_split = changes.keys() <= _KEEP_SPLIT
        keep_split &= not (self.options.drop_duplicates and "features" in changes)
        if changes.keys() & TABLE_OPTIONS:
            changes.setdefault("moved", self.options.moved)  # its columns must still be numbers
            table = table.retyped(*(changes.pop(n, getattr(table, n)) for n in TABLE_OPTIONS))
        options = self.options.changed(table, changes)
        if not keep_split:
            return Study.of(table, self.task, options)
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

    @property
    def is_preview(self) -> bool:
        return len(self.problem.train) < len(self.split.train)

    @property
    def is_large(self) -> bool:
        """Whether a preview is worth having."""
        return len(self.problem.train) > LARGE_ROWS

    @property
    def keeps_fits(self) -> bool:
        """Whether it is small enough to remember its recent models."""
        return not self.is_large and len(self.problem.train) * len(self.features) < KEPT_FIT_CELLS

    @cached_property
    def preview(self) -> "Study":
        """The same study on a sample of its training and test rows."""
        whole = self.problem
        train = whole.sample(whole.train, PREVIEW_ROWS)
        if self.task == "classification":  # keep every class, however rare
            first = ~pd.Series(whole.y[whole.train]).duplicated().to_numpy()
            train = np.union1d(train, whole.train[first])
        test = whole.sample(whole.test, PREVIEW_ROWS // 4)
        sampled = replace(whole, train=train, test=test, rough=True)
        if folding := self.split.folding:
            folding = replace(folding, rows=train, cv=Options.cv)
            sampled = replace(sampled, make_folds=folding, smallest_fold=folding.smallest())
        else:
            sampled = replace(sampled, smallest_fold=len(train))
        return Study(self.table, self.options, self.target, self.split, sampled, self.clouds)

    def roles(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """``train``, ``test`` or ``unused`` for each row."""
        roles = np.zeros(len(self.table.data), dtype=np.int8)
        roles[self.split.train], roles[self.split.test] = 1, 2
        return np.array(["unused", "train", "test"], dtype=object)[roles[rows]]


def _problem(table: Table, task: Task, target: Target, split: Split, options: Options) -> Problem:
    features = options.features or default_features(table)
    if not features:
        reasons = [f"{c.name} ({c.left_out})" for c in table.columns.values() if c.left_out]
        left_out = f" Left out: {', '.join(reasons[:8])}." if reasons else ""
        raise ValueError(f"No column can serve as a feature.{left_out} Name some with features=.")
    X, y = table.data[list(features)], target.y
    for row, cells in options.moved.items():
        for name, value in cells.items():
            if name in features:
                X[name] = X[name].astype(float)
                X.iloc[row, features.index(name)] = value
            elif name == table.target and task == "regression" and target.known[row]:
                y = y.copy() if y is target.y else y
                y[row] = value

    categories = frozenset(
        name
        for name, dtype in X.dtypes.items()
        if table.columns[name].kind in ("category", "text") or dtype.kind not in "iuf"
    )
    width = sum(
        min(table.columns[name].distinct + 1, MOST_LEVELS) if name in categories else 1
        for name in features
    )
    if width > MOST_ENCODED_COLUMNS or width * len(split.usable) > MOST_ENCODED_CELLS:
        raise ValueError(
            f"The features encode to {width:,} columns of {len(split.usable):,} rows. The limits "
            f"are {MOST_ENCODED_COLUMNS:,} columns and {MOST_ENCODED_CELLS:,} cells: choose fewer "
            "with features=."
        )
    return Problem(
        task=task,
        X=X,
        y=y,
        classes=target.classes,
        categories=categories,
        train=split.train,
        test=split.test,
        make_folds=split.folding or list,
        smallest_fold=split.folding.smallest() if split.folding else len(split.train),
        scale=options.scale,
        random_state=options.random_state,
        balanced=options.balanced and task == "classification",
    )
