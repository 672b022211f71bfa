"""Cluster names, which stay with their groups whatever numbers a later fit gives those."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from mlwidgets.analysis.clustering.grouping import SAMPLED_ROWS, Grouping, cluster_count, overlaps
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.runtime.cache import cached

SAME_GROUP = 0.7  #: Two clusters are one group if they share this much of the rows in either.


def named(fit: Fit, names: Any) -> Fit:
    """Give these names to a fit's clusters. Groups that it does not have keep theirs."""
    if not isinstance(names, Mapping) or not all(
        isinstance(number, Integral) and isinstance(name, str) for number, name in names.items()
    ):
        raise TypeError(f'names must look like {{0: "savers"}}; got {literal(names)}.')
    earlier = [naming for naming in fit.namings if naming[0].key != fit.key]
    naming = replace(fit, namings=()), {int(number): name for number, name in names.items()}
    return replace(fit, namings=(*earlier, naming) if names or earlier else ())


def cluster_names(fit: Fit) -> dict[int, str]:
    """Return the names by cluster number. It waits for each fit that was named."""
    by_number: dict[int, str] = {}
    for then, names in () if fit.study.task.supervised else fit.namings:
        if then.key == fit.key:
            by_number = dict(names)
        else:
            by_number |= {now: names.get(was, "") for was, now in _same_groups(fit, then)}
    return {number: by_number[number] for number in sorted(by_number) if by_number[number]}


def with_hidden_names(fit: Fit) -> list[Fit]:
    """Return the earlier fits that have a named group which this one lacks."""
    shown = set(cluster_names(fit).values())
    earlier = (replace(then, namings=fit.namings) for then, _ in fit.namings)
    return [then for then in earlier if set(cluster_names(then).values()) - shown]


@cached
def _same_groups(fit: Fit, then: Fit) -> list[tuple[int, int]]:
    most = SAMPLED_ROWS if fit.study.is_preview else len(fit.study.table.data)
    old, new = Grouping.of(then, most), Grouping.of(fit, most)
    shared = overlaps(old.at(new), new.groups, (cluster_count(then), cluster_count(fit)))
    same = shared.data >= SAME_GROUP
    return list(zip(shared.row[same].tolist(), shared.col[same].tolist(), strict=True))
