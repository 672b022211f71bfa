"""Groups: rows of one subject, which share their target or which a model can recognise."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.core.findings import sample
from mlwidgets.core.findings.time import is_calendar, is_panel
from mlwidgets.core.splitting.keys import (
    Time,
    has_stems,
    key_column,
    stems,
    text_index,
    time_values,
)
from mlwidgets.core.target import guess_task
from mlwidgets.data.effects import is_balanced, is_in_runs, label_effect
from mlwidgets.data.identifiers import is_id_name, is_outlet_name, is_place_name, is_subject_name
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
SMOOTH_NAMED, SMOOTH = 0.1, 0.35  #: Numbers whose effect is no rougher than this are a measure.
WIDE = 8  #: Groups that outnumber their rows so many times are a sample, not the series of a panel.


@dataclass(frozen=True)
class GroupColumn:
    name: Hashable
    certain: bool  #: Otherwise only the user can know whether new rows will share its groups.
    long: bool  #: A group has more rows than there are groups.
    before_time: bool  #: Unseen groups are the truer test even where a calendar matters.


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
    table: Table, features: Sequence[Hashable], rows: np.ndarray, name: Hashable, time: Time | None
) -> GroupColumn | None:
    """Judge a candidate by its values. Its name only breaks the tie between sure and doubtful."""
    values = key_column(table, name)
    if stemmed := has_stems(table, name):
        values, rows = stems(values.iloc[:STEMMED_ROWS]), rows[rows < STEMMED_ROWS]
    picked = sample.whole_groups(values, rows, SAMPLED_ROWS, MANY_GROUPS)
    labels, levels = pd.factorize(values.iloc[picked])
    picked, labels = picked[labels >= 0], labels[labels >= 0]
    named, n_groups = is_id_name(name), len(levels)
    fewest_rows = max(FEWEST_ROWS, (REPEATS_NAMED if named else REPEATS) * n_groups)
    if n_groups < FEWEST_GROUPS or len(picked) < fewest_rows:
        return None
    if np.bincount(labels).max() > len(labels) / 3 or _names_the_classes(table, labels, picked):
        return None

    X = sample.matrix(table, [other for other in features if other != name], picked)
    recognised = _recognition(X, labels)
    if named and recognised < RECOGNISED:  # noisy features can drown a few telling ones
        recognised = max(recognised, _recognition(X[:, _is_steady(X, labels)], labels))
    numeric, in_runs = levels.dtype.kind in "iuf", is_in_runs(values.array)
    keys = levels.to_numpy(dtype=float)[labels] if numeric else labels
    effect = label_effect(keys, _residuals(table, X, picked))
    if not (effect.share >= EFFECT or recognised >= (RECOGNISED_NAMED if named else RECOGNISED)):
        if not (in_runs and (named or recognised >= RECOGNISED_NAMED)):
            return None
        if not (named or _is_coded(levels)):
            return None
    one_target = _is_one_target_each(table, labels, picked)
    if numeric and not (is_subject_name(name) or one_target):
        smooth = effect.roughness < (SMOOTH_NAMED if named else SMOOTH)
        if (smooth and not (named and recognised >= RECOGNISED)) or (
            not named and _is_repeated_by_a_feature(keys, X)
        ):
            return None

    n_groups = values.nunique()
    size, coded = len(rows) / n_groups, _is_coded(levels)
    long = size > n_groups
    panel = time is not None and is_panel(labels, time_values(table, time, picked))
    regular = panel or is_balanced(values)
    designed = regular or in_runs
    if is_subject_name(name):
        return GroupColumn(name, True, long, not long)
    if is_outlet_name(name) or (is_place_name(name) and not one_target):
        certain = False
        if not (designed or one_target):
            return None
    elif time and panel and size <= MOST_VISITS and not is_calendar(table, time):
        certain = coded or n_groups >= SEVERAL_GROUPS
    elif one_target and (coded or recognised >= RECOGNISED):
        certain = n_groups >= MANY_GROUPS / 2
    elif long:
        enough = named or (n_groups >= MANY_GROUPS and recognised >= RECOGNISED_LONG)
        certain = coded and enough and n_groups >= MANY_GROUPS / 2 and _varies_apart(X, labels)
    elif coded or named:
        by_features = recognised >= (RECOGNISED_NAMED if named else RECOGNISED)
        certain = n_groups >= SEVERAL_GROUPS and (designed or by_features)
    else:
        certain = n_groups >= MANY_GROUPS and regular
    if not (certain or designed or named or recognised >= RECOGNISED):
        return None
    return GroupColumn(name, certain, long, n_groups > WIDE * size or not (panel or long))


def _is_numbering(table: Table, name: Hashable, in_runs: bool) -> bool:
    """Tell whether whole numbers rise run by run, are long codes, or are dense and even."""
    rows = np.arange(min(len(table.data), PROBED_ROWS))
    values = sample.numbers(table, name, rows * (1 if in_runs else len(table.data) // len(rows)))
    values = values[np.isfinite(values)]
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return False
    if in_runs and sample.is_sorted(pd.unique(values), slips=0.2):
        return True
    digits, distinct = np.log10(np.maximum(values, 1)).astype(int), table.columns[name].distinct
    if digits.min() >= 4 and not np.ptp(digits) and np.mean(values % 5 == 0) < 0.5:
        return True
    dense = np.ptp(values) < 1.5 * distinct or 1000 < distinct < len(table.data)
    if dense and abs(values.std() / np.ptp(values) - 0.3) < 0.05:
        return True
    return SEVERAL_GROUPS <= distinct <= 1000 and is_balanced(table.data[name])


def _residuals(table: Table, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return what the features leave of the target, allowing a few of them to bend."""
    if X.shape[1] <= len(rows) / 20:
        X = np.column_stack([X, X**2 - np.mean(X**2, axis=0)])
    return sample.unexplained(X, sample.outcome(table, rows))


def _names_the_classes(table: Table, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Tell whether to hold out a group is to hold out a class, as in telling speakers apart."""
    if not guess_task(table).has_classes:
        return False
    y = sample.codes(table, table.target, rows)
    return len(np.unique(labels * (y.max() + 1) + y)) < 2 * (y.max() + 1)


def _is_one_target_each(table: Table, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Tell whether the target belongs to the group, as a diagnosis does to a patient."""
    y = sample.codes(table, table.target, rows)
    n_pairs = len(np.unique(labels * (y.max() + 1) + y))
    return bool(n_pairs == labels.max() + 1 and np.bincount(y).max() < 0.9 * len(y))


def _is_steady(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mask the centred columns that vary far less within groups than between them."""
    within = X - pd.DataFrame(X).groupby(labels).transform("mean").to_numpy()
    return np.sum(within**2, axis=0) / (len(X) - labels.max() - 1) < 0.3 * X.var(axis=0)


def _varies_apart(X: np.ndarray, labels: np.ndarray) -> bool:
    """Tell whether more than fixed attributes, such as a shop's size, tell the groups apart."""
    varying = pd.DataFrame(X).groupby(labels).nunique().max().to_numpy() > 1
    return _recognition(X[:, varying], labels) >= RECOGNISED_NAMED


def _is_repeated_by_a_feature(x: np.ndarray, X: np.ndarray) -> bool:
    """Tell whether one of the standardised columns all but equals it, as a year does an age."""
    return bool(np.max(np.abs((x - x.mean()) @ X)) > 0.9 * len(x) * x.std())


def _is_coded(levels: pd.Index) -> bool:
    """Tell whether labels are numbers, addresses, or single words that hold a digit."""
    return all(re.fullmatch(r"\S*[\d@]\S*", str(level)) for level in levels[:20])


def _recognition(X: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of rows whose nearest neighbour is of their own group, beyond chance."""
    sizes = np.bincount(labels)
    chance = np.sum((sizes / len(labels)) ** 2)
    own = (labels[sample.squared_distances(X).argmin(axis=1)] == labels)[sizes[labels] > 1]
    return float((own.mean() - chance) / (1 - chance))
