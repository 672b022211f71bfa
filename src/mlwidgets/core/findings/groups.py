"""Groups: rows of one subject, which share their target or which a model can recognise."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.time import MOST_TRIED, is_calendar, is_panel
from mlwidgets.core.splitting.keys import (
    Time,
    has_stems,
    key_column,
    stems,
    text_index,
    time_values,
)
from mlwidgets.core.target import guess_task
from mlwidgets.data.effects import Effect, is_balanced, is_in_runs, label_effect
from mlwidgets.data.identifiers import is_id_name, is_outlet_name, is_place_name, is_subject_name
from mlwidgets.data.relevance import are_long_codes
from mlwidgets.data.table import Table

FEWEST_ROWS = 40
SAMPLED_ROWS = 500
PROBED_ROWS, STEMMED_ROWS = 2_000, 10_000
#: The more groups there are, the less likely new rows are to come from the same ones.
FEWEST_GROUPS, SEVERAL_GROUPS, MANY_GROUPS = 5, 10, 30
REPEATS_NAMED, REPEATS = 1.15, 1.9  #: The fewest rows that a group has on average.
MOST_VISITS = 50  #: With more times than this, a group is a series rather than a subject.
#: How often, beyond chance, a row's nearest neighbour must be of its own group.
RECOGNISED_NAMED, RECOGNISED, RECOGNISED_LONG = 0.15, 0.5, 0.75
EFFECT = 0.1  #: The share of the residual variance that must lie between groups.
LARGE_EFFECT = 0.25
NEARLY_FIXED = 0.15  #: Two towns may share a tax rate, and then differ in all else.
SMOOTH_NAMED, SMOOTH = 0.1, 0.35  #: Numbers whose effect is no rougher than this are a measure.
#: Groups that outnumber their rows so many times may be, or surely are, a sample of subjects.
WIDE, WIDEST = 3, 8


@dataclass(frozen=True)
class GroupColumn:
    name: Hashable
    certain: bool  #: Otherwise only the user can know whether new rows will share its groups.
    wide: bool  #: The groups are many and short, so not plainly the series to be forecast.
    before_time: bool  #: Unseen groups are the truer test even where a calendar matters.
    telling: bool  #: A model that can look the groups up would gain much by it.
    shows: bool  #: They show in the target or the features, and not only in the layout.


def group_candidates(table: Table, clocks: Sequence[Time]) -> list[Hashable]:
    """Return the columns and index levels that could name groups, likeliest first."""
    ranks, n_rows = {}, len(table.data)
    for name, column in table.columns.items():
        if name == table.target or column.kind == "date" or column.n_missing > n_rows / 2:
            continue
        is_label = column.kind in ("category", "text") or column.left_out == "identifier"
        if column.distinct < FEWEST_GROUPS or not (is_label or column.whole):
            continue
        named, head = is_id_name(name), table.arrays[name][:PROBED_ROWS]
        if has_stems(table, name):
            if FEWEST_GROUPS <= (n_stems := stems(head).nunique()) <= 0.85 * len(head):
                ranks[name] = (not named, False, -n_stems)
        elif column.distinct <= n_rows / (REPEATS_NAMED if named else REPEATS):
            in_runs = is_in_runs(head)
            if is_label or named or _is_numbering(table, name, in_runs):
                ranks[name] = (not named, not in_runs, -column.distinct)
    levels = [n for n in table.data.index.names if is_id_name(n) and n not in table.columns]
    names = dict.fromkeys(levels + sorted(ranks, key=ranks.__getitem__) + text_index(table))
    times = {name for clock in clocks for name in clock if not is_id_name(name)}
    return [name for name in names if name not in times]


def group_column(
    table: Table, features: Sequence[Hashable], rows: np.ndarray, name: Hashable, clocks: list[Time]
) -> GroupColumn | None:
    """Judge a candidate by its values. Its name only breaks the tie between sure and doubtful."""
    values = key_column(table, name)
    if has_stems(table, name):
        values, rows = stems(values.iloc[:STEMMED_ROWS]), rows[rows < STEMMED_ROWS]
    picked = sample.whole_groups(values, rows, SAMPLED_ROWS, MANY_GROUPS)
    labels, levels = pd.factorize(values.iloc[picked])
    picked, labels = picked[labels >= 0], labels[labels >= 0]
    fewest_rows = max(FEWEST_ROWS, (REPEATS_NAMED if is_id_name(name) else REPEATS) * len(levels))
    if len(levels) < FEWEST_GROUPS or len(picked) < fewest_rows:
        return None
    if np.bincount(labels).max() > len(labels) / 3 or _names_the_classes(table, labels, picked):
        return None
    X = sample.matrix(table, [other for other in features if other != name], picked)
    size = len(rows) / values.nunique()
    panels = (c for c in clocks[:MOST_TRIED] if is_panel(labels, time_values(table, c, picked)))
    time = next(panels, None)
    return _Candidate(table, name, values, size, picked, labels, levels, X, time).judged()


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A column, and what is measured of it on a sample of whole groups."""

    table: Table
    name: Hashable
    values: pd.Series
    size: float  #: The mean number of rows in a group.
    rows: np.ndarray
    labels: np.ndarray
    levels: pd.Index
    X: np.ndarray  #: The other features.
    time: Time | None  #: A clock by which each group has one row at a time.

    def judged(self) -> GroupColumn | None:
        if not self.are_rows_related() or self.is_measure():
            return None
        amounts, telling = self.is_attribute(), bool(self.effect.share >= LARGE_EFFECT)
        certain, n_groups = not amounts and self.is_certain(), self.n_groups
        if not (certain or (telling if amounts else self.is_doubtful())):
            return None
        long, forecast = self.size > n_groups, self.time and not is_subject_name(self.name)
        before_time = n_groups > WIDEST * self.size or not (forecast or long)
        wide = n_groups > WIDE * self.size
        return GroupColumn(self.name, certain, wide, before_time, telling, self.shows)

    def are_rows_related(self) -> bool:
        """Tell whether a group shows in the target or the features, or is laid out as a subject."""
        if self.shows:
            return True
        if self.named or not (self.in_runs and self.coded):
            return self.named and (self.in_runs or self.since_entry)
        told = self.recognition >= RECOGNISED_NAMED
        few = self.n_groups < (SEVERAL_GROUPS if told else MANY_GROUPS)
        if self.keys is not None and (few or not self.rising):  # a table sorted by a measure
            return False
        return told or bool(self.time) or self.repeated_measures

    def is_measure(self) -> bool:
        """Tell whether the labels are numbers along which the target runs smoothly."""
        if self.keys is None or is_subject_name(self.name):
            return False
        if self.one_target and (self.named or self.in_runs or guess_task(self.table).has_classes):
            return False
        if not self.named:
            return self.effect.roughness < SMOOTH
        # Subjects may have been numbered after sorting by the target.
        subjects = (self.designed and self.size < self.n_groups) or self.recognition >= RECOGNISED
        return self.effect.roughness < SMOOTH_NAMED and not subjects

    def is_attribute(self) -> bool:
        """Tell whether the labels may be one of a group's amounts, as a team's payroll is."""
        if self.keys is None or self.named or self.rising or self.one_target:
            return False
        if np.ptp(self.keys) < 1.5 * self.n_groups or self.repeated_measures or self.time:
            return False
        fixed = self.X[:, self.changes <= NEARLY_FIXED].T
        return any(len(np.unique(x)) > 0.8 * len(self.levels) for x in fixed)

    def is_certain(self) -> bool:
        """Tell whether new rows will come from new groups."""
        n_groups, coded, named = self.n_groups, self.coded, self.named
        if is_subject_name(self.name):  # but a few words on very many rows may be kinds of animal
            return coded or not self.is_factor or self.recognition >= RECOGNISED_NAMED
        if is_outlet_name(self.name) or (self.is_place and not self.one_target):
            return False
        if self.since_entry and self.size <= MOST_VISITS:
            return coded or n_groups >= SEVERAL_GROUPS
        if coded and self.in_runs and self.repeated_measures and n_groups >= SEVERAL_GROUPS:
            return True
        if self.one_target and (coded or self.recognition >= RECOGNISED):
            return n_groups >= MANY_GROUPS / 2
        if self.size > n_groups:
            enough = named or (n_groups >= MANY_GROUPS and self.recognition >= RECOGNISED_LONG)
            return coded and enough and n_groups >= MANY_GROUPS / 2 and self.varies_apart()
        if coded or named:
            column = self.table.columns.get(self.name)
            told = self.recognition >= (RECOGNISED_NAMED if named else RECOGNISED)
            unused = named and not (column and not column.left_out)
            many = n_groups > WIDEST * self.size and self.effect.share >= LARGE_EFFECT
            return n_groups >= SEVERAL_GROUPS and (self.designed or told or unused or many)
        return n_groups >= MANY_GROUPS and (bool(self.time) or is_balanced(self.values))

    def is_doubtful(self) -> bool:
        """Tell whether new rows may come from new groups, unlike the levels of a plain category."""
        if self.one_target or self.is_place:
            return self.one_target or self.designed
        numbered = self.keys is not None and self.in_runs
        laid_out = self.designed and self.X.any() and (numbered or not self.is_factor)
        return self.named or laid_out or self.recognition >= RECOGNISED

    def varies_apart(self) -> bool:
        """Tell whether more than fixed attributes, such as a shop's size, tell the groups apart."""
        return _recognition(self.X[:, self.varies], self.labels) >= RECOGNISED_NAMED

    @cached_property
    def shows(self) -> bool:
        least = RECOGNISED_NAMED if self.named else RECOGNISED
        return bool(self.effect.share >= EFFECT or self.recognition >= least)

    @cached_property
    def named(self) -> bool:
        return is_id_name(self.name)

    @cached_property
    def is_place(self) -> bool:
        return is_outlet_name(self.name) or is_place_name(self.name)

    @cached_property
    def n_groups(self) -> int:
        return self.values.nunique()

    @cached_property
    def keys(self) -> np.ndarray | None:
        """Each row's label, if the labels are numbers."""
        numeric = self.levels.dtype.kind in "iuf"
        return self.levels.to_numpy(dtype=float)[self.labels] if numeric else None

    @cached_property
    def rising(self) -> bool:
        """Whether the groups are numbered in the order of their first rows."""
        keys = self.keys
        return keys is not None and sample.is_sorted(pd.unique(keys[np.argsort(self.rows)]), 0.2)

    @cached_property
    def coded(self) -> bool:
        """Whether the labels are numbers, addresses, or single words that hold a digit."""
        return all(re.fullmatch(r"\S*[\d@]\S*", str(level)) for level in self.levels[:20])

    @cached_property
    def in_runs(self) -> bool:
        return is_in_runs(self.values.array)

    @cached_property
    def is_factor(self) -> bool:
        return self.size > MOST_VISITS and self.n_groups < MANY_GROUPS / 2

    @cached_property
    def since_entry(self) -> bool:
        """Whether each group has a clock of its own, such as the weeks since it was enrolled."""
        return bool(self.time and not is_calendar(self.table, self.time))

    @cached_property
    def designed(self) -> bool:
        return self.in_runs or bool(self.time) or is_balanced(self.values)

    @cached_property
    def changes(self) -> np.ndarray:
        """For each feature, the share of a group's rows that differ from its row before."""
        order = np.argsort(self.labels, kind="stable")
        return (np.diff(self.X[order], axis=0)[np.diff(self.labels[order]) == 0] != 0).mean(axis=0)

    @property
    def varies(self) -> np.ndarray:
        """A mask of the features that vary within groups."""
        return self.changes > 0

    @cached_property
    def repeated_measures(self) -> bool:
        """Whether every group goes through the same occasions, such as ages or doses."""
        varying = self.X[:, self.varies]
        if not varying.size or self.size > MOST_VISITS:
            return False
        most = min(2.5 * self.size, len(self.rows) / 4)
        return len(np.unique(varying, axis=0)) <= most or any(
            len(np.unique(x)) <= most and is_panel(self.labels, x) for x in varying.T
        )

    @cached_property
    def one_target(self) -> bool:
        """Whether the target belongs to the group, as a diagnosis does to a patient."""
        y = sample.codes(self.table, self.table.target, self.rows)
        n_pairs = len(np.unique(self.labels * (y.max() + 1) + y))
        return bool(n_pairs == len(self.levels) and np.bincount(y).max() < 0.9 * len(y))

    @cached_property
    def effect(self) -> Effect:
        """The groups' effect on what the features leave, where a few of them may bend."""
        X = self.X
        if X.shape[1] <= len(X) / 20:
            X = np.column_stack([X, X**2 - np.mean(X**2, axis=0)])
        residuals = sample.unexplained(X, sample.outcome(self.table, self.rows))
        return label_effect(self.labels if self.keys is None else self.keys, residuals)

    @cached_property
    def recognition(self) -> float:
        X, keys = self.X, self.keys
        if keys is not None and not self.named:  # A feature may repeat it, as a year does an age.
            X = X[:, np.abs((keys - keys.mean()) @ X) <= 0.9 * len(X) * keys.std()]
        share = _recognition(X, self.labels)
        if self.named and share < RECOGNISED:  # Noisy features can drown a few telling ones.
            return max(share, _recognition(X[:, _is_steady(X, self.labels)], self.labels))
        return share


def _is_numbering(table: Table, name: Hashable, in_runs: bool) -> bool:
    """Tell whether whole numbers come in runs, are long codes, or are spread evenly."""
    rows = np.arange(min(len(table.data), PROBED_ROWS))
    values = sample.numbers(table, name, rows * (1 if in_runs else len(table.data) // len(rows)))
    values = values[np.isfinite(values)]
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return False
    distinct = table.columns[name].distinct
    arbitrary = distinct >= MANY_GROUPS and np.mean(values % 5 == 0) < 0.5
    if in_runs and (arbitrary or sample.is_sorted(pd.unique(values), slips=0.2)):
        return True
    if are_long_codes(values):
        return True
    dense = np.ptp(values) < 1.5 * distinct or 1000 < distinct < len(table.data)
    if (dense or arbitrary) and abs(values.std() / np.ptp(values) - 0.3) < 0.05:
        return True
    return SEVERAL_GROUPS <= distinct <= 1000 and is_balanced(table.data[name])


def _names_the_classes(table: Table, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Tell whether to hold out a group is to hold out a class, as in telling speakers apart."""
    if not guess_task(table).has_classes:
        return False
    y = sample.codes(table, table.target, rows)
    return len(np.unique(labels * (y.max() + 1) + y)) < 2 * (y.max() + 1)


def _is_steady(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mask the centred columns that vary far less within groups than between them."""
    within = X - pd.DataFrame(X).groupby(labels).transform("mean").to_numpy()
    return np.sum(within**2, axis=0) / (len(X) - labels.max() - 1) < 0.3 * X.var(axis=0)


def _recognition(X: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of rows whose nearest neighbour is of their own group, beyond chance."""
    sizes = np.bincount(labels)
    chance = np.sum((sizes / len(labels)) ** 2)
    own = (labels[sample.squared_distances(X).argmin(axis=1)] == labels)[sizes[labels] > 1]
    return float((own.mean() - chance) / (1 - chance))
