"""Rows that a shuffled split wrongly takes as independent: duplicates, and rows in time order."""

import re
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from mlwidgets.analysis.diagnostics.trial import trial
from mlwidgets.analysis.diagnostics.wording import error, error_name, share
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.predictions import joined
from mlwidgets.analysis.splitting.split import identifying_columns
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint

FINE_VALUES = 10  #: Columns with no more values than this repeat by chance.
CHANCE = 0.01  #: A row less likely than this to have a twin was copied.
NOTABLE_SHARE = 0.02
FEWEST_COPIES = 5
FEWEST_TIMES = 20
FEWEST_ORDERED_ROWS = 60
PERSISTENCE = 0.5  #: The correlation between neighbouring rows' targets that makes order matter.
_TIME = re.compile(r"(^|[\W_])(date|datetime|time|timestamp|year|month|week|day|hour)s?$", re.I)


def duplicate_notes(fit: Fit) -> Iterator[Note]:
    study, problem = fit.study, fit.study.problem
    if study.task == "clustering" or study.options.drop_duplicates:
        return
    if (found := _twins(study)) is None:
        return
    copies, seen = found
    twin = np.concatenate([mask[fold.rows] for mask, fold in zip(seen, fit.folds, strict=True)])
    if twin.mean() < NOTABLE_SHARE:
        return
    text = (
        f"{copies:,} training rows are duplicates, so {share(twin.mean())} of the rows scored were "
        "also fitted on"
    )
    if not twin.all():
        on_twins, on_rest = (
            error(study, joined(fit.folds)[part].error(problem)) for part in (twin, ~twin)
        )
        text += (
            f": the {error_name(study)} in {literal(study.table.target)} is "
            f"{on_twins} on those and {on_rest} on the rest"
        )
    fix = Fix("Drop duplicates", {"drop_duplicates": True})
    yield Note("duplicates", f"{text}.", study.table.target, fix, warning=True)


@cached
def _twins(study: Study) -> tuple[int, list[np.ndarray]] | None:
    """How many rows repeat others, and for each fold which rows equal one that it is fitted on."""
    table, train = study.table, study.problem.train
    names = identifying_columns(table)
    fine = [name for name in names if table.columns[name].distinct > FINE_VALUES]
    fewest = max(FEWEST_COPIES, NOTABLE_SHARE * len(train) / 2)
    finest = max(fine, key=lambda name: table.columns[name].distinct, default=None)
    if finest is None or table.data[finest].iloc[train].duplicated().sum() < fewest:
        return None
    checkpoint()
    frame = table.data[names].iloc[train]
    identity = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    repeats = pd.Series(identity).duplicated().to_numpy()
    if (copies := int(repeats.sum())) < fewest:
        return None

    distinct = len(train) - copies
    expected = np.full(copies, np.log(distinct))
    for name in fine:
        checkpoint()
        codes = pd.factorize(frame[name], use_na_sentinel=False)[0]
        expected += np.log((np.bincount(codes[~repeats])[codes[repeats]] - 0.5) / distinct)
    if np.count_nonzero(expected < np.log(CHANCE)) < max(fewest, copies / 2):
        return None

    group = np.full(len(table.data), distinct)
    group[train] = identity
    return copies, [
        np.bincount(group[fitted], minlength=distinct + 1)[group] > 0
        for fitted, _ in study.problem.folds
    ]


def time_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if study.task == "clustering" or not study.options.shuffle:
        return
    if not isinstance(study.options.cv, int):  # a splitter of one's own is a considered choice
        return
    if not (clocks := _clocks(study)):
        return
    shuffled, ordered = trial(fit, shuffle=True), trial(fit, shuffle=False)
    name = clocks[0]
    if ordered.error > 1.1 * shuffled.error:
        effect = (
            f"its {error_name(study)} is {error(study, shuffled.error, True)} shuffled, but "
            f"{error(study, ordered.error, True)} when it must predict later rows"
        )
    elif name is None or study.table.columns[name].kind == "date":
        effect = (
            f"{literal(study.table.target)} correlates at {_persistence(study):.2f} from row to row"
        )
    else:  # only its name says that it is a time
        return
    text = (
        f"The rows are in time order by {'their index' if name is None else literal(name)}, and "
        f"shuffling lets the model see the future: {effect}."
    )
    yield Note("time_order", text, name, Fix("Split by time", {"shuffle": False}), warning=True)


@cached
def _clocks(study: Study) -> list[Hashable]:
    """The columns of rising times (None is the index), if the target lingers from row to row."""
    table, train = study.table, study.problem.train
    if len(train) < FEWEST_ORDERED_ROWS or _persistence(study) < PERSISTENCE:
        return []
    times: dict[Hashable, np.ndarray] = {}
    for name, column in table.columns.items():
        named = len(study.features) > 1 and _TIME.search(str(name))
        if name != table.target and (column.kind == "date" or (named and column.kind == "number")):
            times[name] = pd.factorize(table.data[name].iloc[train], sort=True)[0]
    if isinstance(table.data.index, pd.DatetimeIndex | pd.PeriodIndex):
        times[None] = pd.factorize(table.data.index[train], sort=True)[0]
    steps = {name: np.diff(ranks[ranks >= 0]) for name, ranks in times.items()}
    return [
        name
        for name, step in steps.items()
        if np.count_nonzero(step > 0) >= FEWEST_TIMES and not (step < 0).any()
    ]


def _persistence(study: Study) -> float:
    """How much a row's target resembles the last one's; 0 if the rows are just sorted by class."""
    y = study.problem.y[study.problem.train]
    steps = np.diff(y)
    if study.task == "regression":
        return float(1 - np.mean(steps**2) / 2 / y.var()) if y.var() else 0
    shares = np.bincount(y) / len(y)
    by_chance = (1 - shares @ shares) * len(steps)
    changes = np.count_nonzero(steps)
    return float(1 - changes / by_chance) if changes >= len(shares) else 0
