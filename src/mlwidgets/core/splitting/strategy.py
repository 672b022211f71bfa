"""What a split goes by: the user's word, or else what was found in the table."""

import inspect
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from mlwidgets.core.features import default_features
from mlwidgets.core.findings.copies import CopyRule
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.options import Options
from mlwidgets.core.splitting import keys
from mlwidgets.data.code import Code, literal
from mlwidgets.data.table import Table
from mlwidgets.tasks import Task

MOST_EMBEDDED_GROUPS = 2_000  #: A longer array of groups is not written into scripts.


@dataclass(frozen=True, eq=False)
class SplitStrategy:
    groups: Hashable | np.ndarray | None = None
    time: keys.Time | None = None
    copy_rule: CopyRule | None = None
    shuffle: bool = True

    @property
    def copies(self) -> bool:
        """Whether copies of a row are kept together."""
        return self.copy_rule is not None

    @property
    def group_column(self) -> Hashable | None:
        return None if isinstance(self.groups, np.ndarray) else self.groups

    def columns(self, table: Table) -> list[Hashable]:
        """List the columns that a script needs in order to split."""
        names = self.copy_rule.columns if self.copy_rule else [self.group_column]
        return [name for name in (*names, *(self.time or ())) if name in table.columns]

    def group_numbers(
        self, table: Table, usable: np.ndarray | slice = slice(None)
    ) -> np.ndarray | None:
        if rule := self.copy_rule:
            rows = table.data[list(rule.columns)]
            if rule.radius:  # among the rows that a script has
                labels = np.full(len(rows), np.nan)
                labels[usable] = keys.near_copies(rows.iloc[usable], rule.radius)
                return keys.group_numbers(labels)
            return keys.group_numbers(pd.util.hash_pandas_object(rows, index=False))
        if self.group_column is None:
            return None if self.groups is None else keys.group_numbers(self.groups)
        names = keys.key_column(table, self.group_column)
        stemmed = keys.has_stems(table, self.group_column)
        return keys.group_numbers(keys.stems(names) if stemmed else names)

    def code(self, table: Table, usable: np.ndarray) -> Code:
        """Return lines that leave ``groups`` and ``times``, as far as they are in force."""
        script = keys.time_code(table, self.time) if self.time else Code()
        helpers: tuple[Any, ...] = (keys.group_numbers,)
        imports = {"typing.Any"}
        if rule := self.copy_rule:
            rows = f"data[{literal(list(rule.columns))}]"
            labels = f"pd.util.hash_pandas_object({rows}, index=False)"
            if rule.radius:
                labels, helpers = (
                    f"near_copies({rows}, {rule.radius})",
                    (*helpers, keys.near_copies),
                )
                imports.add("sklearn.cluster.DBSCAN")
        elif self.groups is None:
            return script
        elif isinstance(self.groups, np.ndarray):
            unused = np.setdiff1d(np.arange(len(self.groups)), usable).tolist()
            labels = f"np.delete(GROUPS, {unused})" if unused else "GROUPS"
            if len(usable) <= MOST_EMBEDDED_GROUPS:
                labels = literal(keys.group_numbers(self.groups[usable]).tolist())
        else:
            labels = keys.key_source(table, self.groups)
            if keys.has_stems(table, self.group_column):
                labels, helpers = f"stems({labels})", (*helpers, keys.stems)
        line = f"groups = group_numbers({labels})"
        return script + Code((line,), frozenset(imports), helpers)


def identifying_columns(table: Table, features: Any = None) -> list[Hashable]:
    """List the columns in which two rows must agree to be duplicates."""
    target = [] if table.target is None else [table.target]
    return list(dict.fromkeys([*default_features(table), *(features or ()), *target]))


def takes_groups(cv: Any) -> bool:
    """Tell whether a splitter asks for groups, as ``GroupKFold`` does and one's own may."""
    if type(cv).__module__.startswith("sklearn."):
        return bool(cv.get_metadata_routing().consumes("split", ["groups"]))
    return not isinstance(cv, int) and "groups" in inspect.signature(cv.split).parameters


def split_strategy(findings: Findings, task: Task, options: Options) -> SplitStrategy:
    cv, ordered = options.cv, isinstance(options.cv, TimeSeriesSplit)
    groups = None if options.groups is False else options.groups
    time = options.time or None
    if time and not (ordered or isinstance(cv, int)):
        raise ValueError(
            f"cv={type(cv).__name__} does not keep time order. With time=, use a number of folds "
            "or a TimeSeriesSplit."
        )
    shuffle = options.shuffle is not False and not ordered
    if groups is not None or time or not task.supervised:
        return SplitStrategy(groups, time, shuffle=shuffle and not time)

    seek_time = options.time is None and options.shuffle is None
    if ordered:
        return SplitStrategy(time=findings.time if seek_time else None, shuffle=False)
    grouping = findings.groups if options.groups is None and shuffle else None
    if not isinstance(cv, int):
        if not (type(cv).__module__.startswith("sklearn.") and takes_groups(cv)):
            return SplitStrategy(shuffle=shuffle)
        if grouping is None:
            raise ValueError(f"cv={type(cv).__name__} needs groups. Name a column with groups=.")
        return SplitStrategy(grouping.name)
    if seek_time and not (grouping and grouping.before_time) and findings.time:
        return SplitStrategy(time=findings.time, shuffle=False)
    if grouping:
        return SplitStrategy(grouping.name)
    seek_copies = shuffle and options.groups is None and not options.drop_duplicates
    return SplitStrategy(copy_rule=findings.copies if seek_copies else None, shuffle=shuffle)


def usual_features(findings: Findings, task: Task, strategy: SplitStrategy) -> tuple[Hashable, ...]:
    """Return the default features: no leak and no name of a group, unless no other is left."""
    names = default_features(findings.table)
    names = tuple(name for name in names if name != strategy.group_column) or names
    leaks = () if not task.supervised else findings.leaks.certain
    return tuple(name for name in names if name not in leaks) or names
