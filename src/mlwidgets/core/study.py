"""A table prepared for a task: everything that does not depend on the algorithm."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.exposure import row_exposures
from mlwidgets.core.features import model_columns
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.history import History, history_of, lag_problem
from mlwidgets.core.objective import UNSET, objective
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.split import Split, split_rows
from mlwidgets.core.splitting.splitter import Splitter
from mlwidgets.core.splitting.strategy import SplitStrategy, split_strategy, usual_features
from mlwidgets.core.target import Target, read_target
from mlwidgets.core.weights import row_weights, weights_in_force, with_wild_values
from mlwidgets.data.naming import listed
from mlwidgets.data.table import Table
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.cache import Cache
from mlwidgets.runtime.cores import serial_blas
from mlwidgets.tasks import FORECASTING, Task, task_named

LARGE_ROWS = 4_000  #: With no more training rows than this, there is never a preview.
PREVIEW_ROWS = 1_000  #: Training rows in the sample that stands in while a large table is fitted.
TABLE_OPTIONS = ("types", "missing")
_KEEP_SPLIT = {
    "features",
    "known",
    "interactions",
    "monotone",
    "sample_weight",
    "scale",
    "moved",
    *UNSET,
}


@dataclass(frozen=True, eq=False)
class Study:
    """``split`` always covers the whole table; in a preview, ``problem`` uses a sample of it."""

    table: Table
    options: Options
    target: Target
    split: Split
    problem: Problem
    findings: Findings  #: In the table as it was given, without any second table of test rows.
    sample_of: "Study | None" = None
    history: History | None = None  #: Of a forecast, whose ``problem`` is a table of lags.
    key: object = field(default_factory=object, init=False)

    @classmethod
    def of(
        cls, table: Table, task: Task, options: Options, findings: Findings | None = None
    ) -> "Study":
        task = task_named(task).under(options.horizon)
        findings = findings if findings and findings.table is table else Findings(table)
        if task.forecasts:
            target, history = read_target(table, task), history_of(findings, options)
            by_time = SplitStrategy(time=tuple(history.panel.layout.time), shuffle=False)
            split = split_rows(table, task, target, Options(test=0.0), by_time)
            problem = lag_problem(history, options)
            return cls(table, options, target, split, problem, findings, history=history)
        if isinstance(options.groups, np.ndarray) and isinstance(options.test, SecondTable):
            raise ValueError("With a table as test, groups must be a column of both tables.")
        if isinstance(options.test, SecondTable):
            table = options.test.under(table)
        if options.exposure is not None:  # One may dwarf the rest, in new rows too.
            table = replace(with_wild_values(table, [options.exposure]), missing=table.missing)
        target = read_target(table, task)
        with serial_blas():
            strategy = split_strategy(findings, task, options)
        split = split_rows(table, task, target, options, strategy)
        problem = _problem(table, task, target, split, options, findings)
        return cls(table, options, target, split, problem, findings)

    def changed(self, changes: Mapping[str, Any], task: Task | None = None) -> "Study":
        """The study under other options. Raises if they do not suit the table."""
        task = (task or self.task).under(changes.get("horizon", self.options.horizon))
        if not changes and task == self.task:
            return self
        table, changes = self.findings.table, dict(changes)
        keep_split = changes.keys() <= _KEEP_SPLIT and task == self.task and not self.history
        keep_split &= "exposure" not in changes
        keep_split &= not (self.options.drop_duplicates and "features" in changes)
        if changes.keys() & TABLE_OPTIONS:
            changes.setdefault("moved", self.options.moved)  # its columns must still be numbers
            changes.setdefault("interactions", self.options.interactions)
            changes.setdefault("monotone", self.options.monotone)
            table = table.retyped(*(changes.pop(n, getattr(table, n)) for n in TABLE_OPTIONS))
        if "test" in changes and table is not self.table:  # edits to the second table go with it
            rows = range(len(table.data))
            changes.setdefault("excluded", [row for row in self.options.excluded if row in rows])
            changes.setdefault("moved", {r: c for r, c in self.options.moved.items() if r in rows})
        edits: dict[str, Any] = {
            name: changes.pop(name) for name in ("excluded", "moved") if name in changes
        }
        options = self.options.changed(table, changes)
        options = options.changed(self.table if table is self.findings.table else table, edits)
        if not keep_split:
            return Study.of(table, task, options, self.findings)
        problem = _problem(self.table, self.task, self.target, self.split, options, self.findings)
        if not {*changes, *edits} & {"moved"} and problem.X.columns.equals(self.problem.X.columns):
            problem = replace(problem, X=self.problem.X)  # a cluster that has the table keeps it
        return Study(self.table, options, self.target, self.split, problem, self.findings)

    @property
    def task(self) -> Task:
        return FORECASTING if self.history else self.problem.task

    @cached_property
    def features(self) -> tuple[Hashable, ...]:
        return self.history.features if self.history else tuple(self.problem.X.columns.tolist())

    @property
    def rows(self) -> Rows:
        """Those of the table, which a forecast's ``problem`` does not have."""
        return Rows(self.target.y) if self.history else self.problem.rows

    @property
    def exposure(self) -> Hashable:
        return self.options.exposure

    @property
    def inputs(self) -> list[Hashable]:
        """The columns that a prediction needs: the features, and then any exposure."""
        return [*self.features, *[self.exposure] * (self.exposure is not None)]

    @property
    def usual_features(self) -> tuple[Hashable, ...]:
        """Those that it has when none are named."""
        names = usual_features(self.findings, self.task, self.split.strategy)
        return tuple(name for name in names if name not in self.row_columns)

    @property
    def weights(self) -> Hashable | np.ndarray | None:
        """The ``sample_weight`` in force."""
        return weights_in_force(self.findings.table, self.options.sample_weight)

    @property
    def weight_column(self) -> Hashable | None:
        return None if isinstance(self.weights, np.ndarray) else self.weights

    @cached_property
    def weight_candidates(self) -> list[Hashable]:
        """The columns of numbers that were given with no gap, and with no minus in their head."""
        table = self.table
        return [
            name
            for name, column in table.columns.items()
            if name != table.target and column.kind == "number"
            if column.n_missing <= len(table.readings[name].wild)
            if not (table.arrays[name][:1000] < 0).any()
        ]

    @property
    def row_columns(self) -> list[Hashable]:
        """The columns that belong to ``Rows``, and so are no features."""
        return _row_columns(self.findings.table, self.options)

    @property
    def included(self) -> np.ndarray:
        """The usable rows, less those that the user has excluded."""
        rows, excluded = self.split.usable, self.options.excluded
        return np.setdiff1d(rows, excluded) if excluded else rows

    @property
    def refit(self) -> bool:
        """Whether the model that predicts is fitted on all rows."""
        by_time = self.task.supervised and bool(self.split.strategy.time)
        return by_time if self.options.refit is None else self.options.refit

    @cached_property
    def final(self) -> Problem:
        """The problem whose training rows are those of the model that predicts."""
        problem = self.problem
        if not (self.refit and len(problem.test)):
            return problem
        rows = np.union1d(problem.train, problem.test) if self.is_preview else self.included
        return replace(problem, train=rows, test=rows[:0])

    @property
    def paths(self) -> list[Path]:
        """Of the files that the table and its test rows were read from."""
        test = self.options.test
        files = [
            self.findings.table.source.file,
            isinstance(test, SecondTable) and test.source.file,
        ]
        return [file.path for file in files if file]

    @property
    def leaks_left_out(self) -> list[Hashable]:
        if not self.task.supervised or self.options.features:
            return []
        used = {*self.features, *self.row_columns, self.split.strategy.group_column}
        return [name for name in self.findings.leaks.certain if name not in used]

    @cached_property
    def is_never_negative(self) -> bool:
        """Whether the target is."""
        return not (self.problem.y < 0).any()

    @cached_property
    def numbers(self) -> tuple[Hashable, ...]:
        """The numeric features."""
        return tuple(name for name in self.features if name not in self.problem.categories)

    @cached_property
    def cache(self) -> Cache:
        """Holds the results of this study's fits too."""
        return Cache()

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
        whole, splitter = self.problem, self.split.splitter
        train, test = splitter.sample(whole.train, most_train), whole.sample(whole.test, most_test)
        if len(train) == len(whole.train):
            return self
        if self.task.has_classes:  # keep every class, however rare
            first = ~pd.Series(whole.y[whole.train]).duplicated().to_numpy()
            train = np.union1d(train, whole.train[first])
        folds = _folds(self.task, replace(splitter, cv=Options.cv), train)
        problem = replace(
            whole, train=train, test=test, share=len(train) / len(whole.train), **folds
        )
        return replace(self, problem=problem, sample_of=self)

    def roles(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """``train``, ``test`` or ``unused`` for each row."""
        roles = np.zeros(len(self.table.data), dtype=np.int8)
        roles[self.split.train], roles[self.split.test] = 1, 2
        return np.array(["unused", "train", "test"], dtype=object)[roles[rows]]


def _row_columns(table: Table, options: Options) -> list[Hashable]:
    given = [weights_in_force(table, options.sample_weight), options.exposure]
    return [name for name in given if name is not None and not isinstance(name, np.ndarray)]


def _problem(
    table: Table, task: Task, target: Target, split: Split, options: Options, findings: Findings
) -> Problem:
    features = options.features or usual_features(findings, task, split.strategy)
    taken = _row_columns(findings.table, options)
    if features and not (features := tuple(name for name in features if name not in taken)):
        raise ValueError(f"{listed(taken)} cannot be a feature too, and there is no other.")
    X, y, columns = model_columns(
        table, task, target, replace(options, features=features), not split.strategy.shuffle
    )
    times = split.splitter.times
    if times is None and not split.strategy.shuffle:
        times = np.arange(len(y))
    weights = weights_in_force(findings.table, options.sample_weight)
    weight = row_weights(table, weights, split.train, split.test)
    exposure = row_exposures(table, options.exposure, np.r_[split.train, split.test])
    rows = Rows(y, weight, exposure, group=split.splitter.groups, time=times)
    return Problem(
        task=task,
        X=X,
        rows=rows,
        classes=target.classes,
        columns=columns,
        train=split.train,
        test=split.test,
        scale=options.scale,
        interactions=tuple(pair for pair in options.interactions if {*pair} <= columns.keys()),
        monotone={name: sign for name, sign in options.monotone.items() if name in columns},
        random_state=options.random_state,
        **objective(task, rows, split.train, target.classes, options),
        **_folds(task, split.splitter, split.train if not task.supervised else split.folded),
    )


def _folds(task: Task, splitter: Splitter, rows: np.ndarray) -> dict[str, Any]:
    if not task.supervised:
        return {"make_folds": list, "smallest_fold": len(rows)}
    return {
        "make_folds": partial(splitter.folds, rows),
        "smallest_fold": splitter.smallest_fold(rows),
    }
