"""Groups: rows of one subject, which a model can recognise from the other features."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.time import is_panel
from mlwidgets.core.splitting.keys import (
    Time,
    has_stems,
    key_column,
    stems,
    text_index,
    time_values,
)
from mlwidgets.core.target import guess_task
from mlwidgets.data.identifiers import SHARED, SITES
from mlwidgets.data.table import Table

FEWEST_ROWS = 40
SAMPLED_ROWS = 500
STEMMED_ROWS = 10_000
FEWEST_GROUPS = 5
REPEATS_NAMED, REPEATS = 1.15, 2  #: The fewest rows that a group has on average.
MANY_GROUPS = 30  #: With this many, new rows are unlikely to come from the same ones.
#: How often, beyond chance, a row's nearest neighbour must be of its own group.
RECOGNISED_NAMED, RECOGNISED, RECOGNISED_LONG = 0.15, 0.5, 0.75
_IDENTIFIERS = {"id", "uid", "uuid", "pid"}
_SUBJECTS = {"subject", "subj", "patient", "participant", "person", "speaker", "user", "customer"}
_SUBJECTS |= {"client", "student", "respondent", "individual", "animal", "donor", "player"}
_SUBJECTS |= {"volunteer", "proband", "athlete", "employee", "household", "mouse", "rat", "mrn"}
_SUBJECTS |= {"paciente", "sujeto", "sujet", "cliente", "kunde", "患者", "用户"}
_NUMBERING = _IDENTIFIERS | {"no", "nr", "num", "number", "nummer", "code", "name", "key", "编号"}
_WHO, _WHICH = "|".join(_SUBJECTS), "|".join(_NUMBERING)
_SUBJECT = re.compile(f"({_WHICH})?({_WHO}){{1,2}}((e?n)?({_WHICH})){{0,2}}")


@dataclass(frozen=True)
class GroupColumn:
    name: Hashable
    certain: bool  #: Otherwise only the user can know whether new rows will share its groups.
    long: bool  #: A group has more rows than there are groups.


def candidates(table: Table, clocks: Sequence[Time]) -> list[Hashable]:
    """Return the columns and index levels that could name groups, likeliest first."""
    names = []
    for name, column in table.columns.items():
        if name == table.target or column.kind == "date" or column.n_missing > len(table.data) / 2:
            continue
        labels = column.kind in ("category", "text") or column.left_out == "identifier"
        if column.distinct < FEWEST_GROUPS or not (labels or column.whole):
            continue
        most = len(table.data) / (REPEATS_NAMED if _is_named(name) else 2)
        if column.distinct <= most or (labels and has_stems(table, name)):
            names += [name] if labels or _is_named(name) or _is_numbering(table, name) else []
    names.sort(key=lambda name: (not _is_named(name), -table.columns[name].distinct))
    levels = [n for n in table.data.index.names if _is_named(n) and n not in table.columns]
    times = {name for clock in clocks for name in clock if not _is_named(name)}
    return [name for name in dict.fromkeys(levels + names + text_index(table)) if name not in times]


def may_be_certain(table: Table, name: Hashable) -> bool:
    """A few levels are taken for groups only on the word of their name."""
    few = name in table.columns and table.columns[name].distinct < MANY_GROUPS / 2
    return _is_named(name) or not few


def groupings(
    table: Table,
    features: Sequence[Hashable],
    rows: np.ndarray,
    names: Sequence[Hashable],
    clocks: Sequence[Time],
) -> Iterator[GroupColumn]:
    """Those of ``names`` whose rows the other features tell apart from the rest."""
    for name in names if len(rows) >= FEWEST_ROWS else ():
        if SHARED.intersection(sample.words(name)):
            continue
        values, stemmed, among = key_column(table, name), has_stems(table, name), rows
        if stemmed:
            values, among = stems(values.iloc[:STEMMED_ROWS]), rows[rows < STEMMED_ROWS]
        picked = sample.whole_groups(values, among, SAMPLED_ROWS, MANY_GROUPS)
        labels, levels = pd.factorize(values.iloc[picked])
        picked, labels = picked[labels >= 0], labels[labels >= 0]
        count, named = len(levels), _is_named(name)
        if count < FEWEST_GROUPS or len(picked) < (REPEATS_NAMED if named else REPEATS) * count:
            continue
        if np.bincount(labels).max() > len(labels) / 3:  # the levels of a category
            continue
        if _names_the_classes(table, labels, picked):
            continue
        others = [other for other in features if other != name]
        X = sample.matrix(table, others, picked)
        recognised = _recognised(X, labels)
        if named and recognised < RECOGNISED:  # noisy features can drown a few telling ones
            recognised = max(recognised, _recognised(X[:, _is_steady(X, labels)], labels))
        if recognised < RECOGNISED_NAMED or _is_measured(table, name, others, picked):
            continue
        if name in table.columns and not stemmed:
            count = max(count, table.columns[name].distinct)
        long, coded = len(among) > count**2, _is_coded(levels)
        if _is_subject(name):
            certain = True
        elif not _is_one_target_each(table, labels, picked) and (
            SITES.intersection(sample.words(name)) or (long and _is_described(X, labels))
        ):
            certain = False
        elif named or (stemmed and coded):
            certain = count >= MANY_GROUPS / 2
        elif count < MANY_GROUPS / 2 or recognised < RECOGNISED:
            certain = False
        elif _is_one_target_each(table, labels, picked):
            certain = True
        elif long:
            certain = coded and count >= MANY_GROUPS and recognised >= RECOGNISED_LONG
        else:
            panel = (is_panel(labels, time_values(table, c, picked)) for c in clocks[:1])
            certain = coded or (count >= MANY_GROUPS and (_is_even(labels) or any(panel)))
        if certain or recognised >= RECOGNISED:
            yield GroupColumn(name, certain, long)


def _is_named(name: Hashable) -> bool:
    """As ``subject``, ``patient_no`` and ``device_id`` are, and ``patient_age`` is not."""
    return bool(_IDENTIFIERS.intersection(sample.words(name))) or _is_subject(name)


def _is_subject(name: Hashable) -> bool:
    """As ``user``, ``Patientennummer`` and ``study_subject_id`` are."""
    words = sample.words(name)
    numbered = _IDENTIFIERS.intersection(words) and _SUBJECTS.intersection(words)
    return bool(numbered or _SUBJECT.fullmatch("".join(words)))


def _is_numbering(table: Table, name: Hashable) -> bool:
    """Whether whole numbers are long codes, or run on with few breaks and are equally common."""
    values = sample.numbers(table, name, sample.some(np.arange(len(table.data)), 2000))
    values = values[np.isfinite(values)]
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return False
    digits = np.log10(np.maximum(values, 1)).astype(int)
    if digits.min() >= 4 and not np.ptp(digits) and np.mean(values % 5 == 0) < 0.5:
        return True
    distinct = table.columns[name].distinct
    dense = np.ptp(values) < 1.5 * distinct or 1000 < distinct < len(table.data)
    return bool(dense and abs(values.std() / np.ptp(values) - 0.3) < 0.05)


def _names_the_classes(table: Table, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Whether to hold out a group would be to hold out a class, as in telling speakers apart."""
    if not guess_task(table).has_classes:
        return False
    y = sample.codes(table, table.target, rows)
    return len(np.unique(labels * (y.max() + 1) + y)) < 2 * (y.max() + 1)


def _is_one_target_each(table: Table, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Whether the target belongs to the group, as a diagnosis does to a patient."""
    y = sample.codes(table, table.target, rows)
    pairs = len(np.unique(labels * (y.max() + 1) + y))
    return bool(pairs == labels.max() + 1 and np.bincount(y).max() < 0.9 * len(y))


def _is_even(labels: np.ndarray) -> bool:
    """Whether most groups are of one size, as in a study that measures everyone equally often."""
    sizes = np.bincount(labels)
    return bool(np.mean(sizes == np.median(sizes)) > 0.8)


def _is_steady(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which of these centred columns vary far less within groups than between them."""
    within = X - pd.DataFrame(X).groupby(labels).transform("mean").to_numpy()
    return np.sum(within**2, axis=0) / (len(X) - labels.max() - 1) < 0.3 * X.var(axis=0)


def _is_described(X: np.ndarray, labels: np.ndarray) -> bool:
    """Whether only fixed attributes tell the groups apart, as its size and position do a shop."""
    varying = pd.DataFrame(X).groupby(labels).nunique().max().to_numpy() > 1
    return _recognised(X[:, varying], labels) < RECOGNISED_NAMED


def _is_measured(
    table: Table, name: Hashable, others: Sequence[Hashable], rows: np.ndarray
) -> bool:
    """Whether it is a number that one other feature all but repeats, as a year does an age."""
    if name not in table.columns or not sample.is_number(table, name) or _is_named(name):
        return False
    x, X = sample.matrix(table, [name], rows)[:, 1], sample.matrix(table, others, rows)
    return bool(np.max(np.abs(x @ X)) > 0.9 * len(rows))


def _is_coded(levels: pd.Index) -> bool:
    """Whether they are numbers, addresses, or single words that hold a digit."""
    return all(re.fullmatch(r"\S*[\d@]\S*", str(level)) for level in levels[:20])


def _recognised(X: np.ndarray, labels: np.ndarray) -> float:
    """The share of rows whose nearest neighbour is of their own group, beyond chance."""
    X = X.astype(np.float32)
    distances = np.sum(X**2, axis=1) - 2 * X @ X.T
    np.fill_diagonal(distances, np.inf)
    sizes = np.bincount(labels)
    chance = np.sum((sizes / len(labels)) ** 2)
    own = (labels[distances.argmin(axis=1)] == labels)[sizes[labels] > 1]
    return float((own.mean() - chance) / (1 - chance))
