"""The part that each row plays under the current options."""

from dataclasses import dataclass, replace

import numpy as np

from mlwidgets.core.options import Options
from mlwidgets.core.splitting.keys import time_values
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.splitter import MASKS, Splitter, runs
from mlwidgets.core.splitting.strategy import SplitStrategy, identifying_columns
from mlwidgets.core.target import Target
from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.naming import counted
from mlwidgets.data.table import Table
from mlwidgets.tasks import Task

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
    held_out_code: Code | None  #: Leaves the masks ``train`` and ``test``.
    strategy: SplitStrategy
    splitter: Splitter
    folded: np.ndarray  #: The rows that the folds are cut from: all but the test rows.


def default_test(task: Task, rows: int) -> float:
    return 0.0 if not task.supervised or rows < SMALL_TABLE else DEFAULT_TEST


def split_rows(
    table: Table, task: Task, target: Target, options: Options, strategy: SplitStrategy
) -> Split:
    keep = target.known
    if options.drop_duplicates:
        columns = identifying_columns(table, options.features)
        keep = keep & ~table.data[columns].duplicated().to_numpy()
    usable = np.flatnonzero(keep).astype(np.int32)

    test = default_test(task, len(usable)) if options.test is None else options.test
    test = test.mask(table) if isinstance(test, SecondTable) else test
    dropped = np.array(options.excluded, dtype=int)
    splitter = Splitter(
        target.y,
        task.has_classes,
        options.cv,
        strategy.shuffle,
        options.random_state,
        dropped,
        strategy.group_numbers(table, usable),
        time_values(table, strategy.time) if strategy.time else None,
    )
    is_test, script = np.zeros(len(usable), dtype=bool), None
    free = ~is_test
    if isinstance(test, np.ndarray):
        is_test, free = test[usable], ~test[usable]
        script = (
            code(f"held_out = {runs(np.flatnonzero(is_test))}") + MASKS if is_test.any() else None
        )
    elif test:
        free, is_test, script = splitter.hold_out(usable, test)

    kept = ~np.isin(usable, dropped)
    train = usable.compress(free & kept)
    if len(train) < (fewest := 2 if strategy.shuffle else 3):
        raise ValueError(
            f"There would be {counted(len(train), 'row')} to train on, and a model needs "
            f"{fewest}. Add rows, or hold out and exclude fewer."
        )
    if task.has_classes and np.ptp(target.y[train]) == 0:
        only = literal(target.classes[target.y[train[0]]])
        raise ValueError(
            f"The training rows hold only one class of {literal(table.target)}, {only}. "
            "Use shuffle=True, or hold out other rows."
        )

    if task.supervised:
        splitter = replace(splitter, cv=_fold_count(options, splitter, train))
    n_duplicates = int(np.count_nonzero(target.known)) - len(usable)
    test_rows, folded = usable.compress(is_test & kept), usable[free] if len(dropped) else train
    return Split(usable, train, test_rows, n_duplicates, test, script, strategy, splitter, folded)


def _fold_count(options: Options, splitter: Splitter, train: np.ndarray) -> object:
    n_units, what = len(train), "training rows"
    if splitter.groups is not None:
        n_units, what = (
            int(np.count_nonzero(np.bincount(splitter.groups[train]))),
            "training groups",
        )
    most = max(n_units if splitter.shuffle else n_units - 1, 2)
    if not isinstance(options.cv, int) or options.cv <= most:
        return options.cv
    if options.cv == Options.cv:
        return most
    raise ValueError(f"cv={options.cv} is too many folds for {n_units} {what}. Use cv={most}.")
