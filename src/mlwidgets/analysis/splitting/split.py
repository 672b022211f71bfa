"""The part that each row plays under the current options."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from mlwidgets.analysis.features import default_features
from mlwidgets.analysis.options import Options
from mlwidgets.analysis.splitting.splitter import Splitter, runs
from mlwidgets.analysis.target import Target
from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.naming import counted
from mlwidgets.data.table import Table
from mlwidgets.models.problem import Task

SMALL_TABLE = 30  #: Below this many rows, none is held out by default.
DEFAULT_TEST = 0.25


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions by role. ``usable`` is the training, test and excluded rows together."""

    usable: np.ndarray
    train: np.ndarray
    test: np.ndarray
    duplicates: int
    test_option: float | np.ndarray  #: The ``test`` option, with its default worked out.
    held_out_code: Code | None
    splitter: Splitter
    folded: np.ndarray  #: The rows that the folds are cut from: all but the test rows.


def default_test(task: Task, rows: int) -> float:
    return 0.0 if task == "clustering" or rows < SMALL_TABLE else DEFAULT_TEST


def identifying_columns(table: Table, features: Iterable[Hashable] | None = None) -> list[Hashable]:
    """The columns in which two rows must agree to be duplicates."""
    target = [] if table.target is None else [table.target]
    return list(dict.fromkeys([*default_features(table), *(features or ()), *target]))


def split_rows(table: Table, task: Task, target: Target, options: Options) -> Split:
    keep = target.known
    if options.drop_duplicates:
        columns = identifying_columns(table, options.features)
        keep = keep & ~table.data[columns].duplicated().to_numpy()
    usable = np.flatnonzero(keep).astype(np.int32)
    classify = task == "classification"

    test = default_test(task, len(usable)) if options.test is None else options.test
    dropped = np.array(options.excluded, dtype=int)
    splitter = Splitter(
        target.y, classify, options.cv, options.shuffle, options.random_state, dropped
    )
    held, script = np.zeros(len(usable), dtype=bool), None
    if isinstance(test, np.ndarray):
        held = test[usable]
        script = code(f"held_out = {runs(np.flatnonzero(held))}") if held.any() else None
    elif test:
        chosen, script = splitter.hold_out(usable, test)
        held[chosen] = True

    kept = ~np.isin(usable, dropped)
    train = usable[~held & kept]
    if len(train) < (fewest := 2 if options.shuffle else 3):
        raise ValueError(
            f"There would be {counted(len(train), 'row')} to train on, and a model needs "
            f"{fewest}. Add rows, or hold out and exclude fewer."
        )
    if classify and np.ptp(target.y[train]) == 0:
        only = literal(target.classes[target.y[train[0]]])
        raise ValueError(
            f"The training rows hold only one class of {literal(table.target)}, {only}. "
            "Use shuffle=True, or hold out other rows."
        )

    if task != "clustering":
        splitter = replace(splitter, cv=_fold_count(options, len(train)))
    duplicates = np.count_nonzero(target.known) - len(usable)
    return Split(
        usable,
        train,
        usable[held & kept],
        int(duplicates),
        test,
        script,
        splitter,
        usable[~held] if len(dropped) else train,
    )


def _fold_count(options: Options, rows: int) -> object:
    most = rows if options.shuffle else rows - 1
    if not isinstance(options.cv, int) or options.cv <= most:
        return options.cv
    if options.cv == Options.cv:
        return most
    raise ValueError(f"cv={options.cv} is too many folds for {rows} training rows. Use cv={most}.")
