"""Cluster names, which stay with their groups whatever numbers a later fit gives those."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from mlwidgets.analysis.clustering.grouping import SAMPLED_ROWS, Grouping, cluster_count, overlaps
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.runtime.cache import cached

SAME_GROUP = 0.7  #: Two clusters are one group if they share this much of the rows in either.


def named(fit: Fit, names: Any) -> Fit:
    """With these names for its clusters. Groups that it does not have keep theirs."""
    if not isinstance(names, Mapping) or not all(
        isinstance(number, Integral) and isinstance(name, str) for number, name in names.items()
    ):
        raise TypeError(f'names must look like {{0: "savers"}}; got {literal(names)}.')
    earlier = [naming for naming in fit.namings if naming[0].key != fit.key]
    naming = fit.but(namings=()), {int(number): name for number, name in names.items()}
    return fit.but(namings=(*earlier, naming) if names or earlier else ())


def cluster_names(fit: Fit) -> dict[int, str]:
    """By number. Waits for each fit that was named, unless this is only a preview."""
    found: dict[int, str] = {}
    for then, names in fit.namings:
        if then.key == fit.key:
            found = dict(names)
        elif then.is_trained or not fit.study.is_preview:
            found |= {now: names.get(was, "") for was, now in _same_groups(fit, then)}
    return {number: found[number] for number in sorted(found) if found[number]}


def are_known(fit: Fit) -> bool:
    """Whether the names can be read without waiting for a fit."""
    return fit.is_trained or all(then.key == fit.key for then, _ in fit.namings)


@cached
def _same_groups(fit: Fit, then: Fit) -> list[tuple[int, int]]:
    most = SAMPLED_ROWS if fit.study.is_preview else len(fit.study.table.data)
    old, new = Grouping.of(then, most), Grouping.of(fit, most)
    shared = overlaps(old.at(new), new.groups, (cluster_count(then), cluster_count(fit)))
    same = shared.data >= SAME_GROUP
    return list(zip(shared.row[same].tolist(), shared.col[same].tolist(), strict=True))
