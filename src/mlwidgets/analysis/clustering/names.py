"""What becomes of cluster names and starting centres when other settings change."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mlwidgets.analysis.clustering.grouping import SAMPLED_ROWS, Grouping, cluster_count, overlaps
from mlwidgets.analysis.fit import Fit
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.runtime.cache import Memo

SAME_GROUP = 0.7  #: Two clusters are one group if they share this much of the rows in either.


class FollowedNames(Mapping[int, str]):
    """The names given to one fit's clusters, under the numbers that another gives those groups.

    A name whose group is gone is left out, and returns with it. Reading waits for both fits.
    """

    def __init__(self, named: Fit, fit: Fit) -> None:
        self.named, self._fit, self._memo = named, replace(fit, names={}), Memo(1)

    def __getitem__(self, number: int) -> str:
        return self._names()[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _names(self) -> dict[int, str]:
        return self._memo.get("names", self._match)

    def _match(self) -> dict[int, str]:
        fits, study = (self.named, self._fit), self._fit.study
        most = SAMPLED_ROWS if study.is_preview else len(study.table.data)
        old, new = (Grouping.of(fit, most) for fit in fits)
        shared = overlaps(old.at(new), new.groups, (cluster_count(fits[0]), cluster_count(fits[1])))
        same = shared.data >= SAME_GROUP
        pairs = sorted(zip(shared.col[same].tolist(), shared.row[same].tolist(), strict=True))
        return {now: self.named.names[was] for now, was in pairs if was in self.named.names}


def carried(old: Fit, changes: Mapping[str, Any]) -> dict[str, Any]:
    """``changes``, with those that must come with them for starting centres to make sense."""
    changes = dict(changes)
    if not isinstance(old.algorithm, KMeansClustering):
        return changes
    if "init" in changes:
        given = not isinstance(changes["init"], str) and hasattr(changes["init"], "__len__")
        if given and old.undecided and changes.get("n_clusters") is None:
            changes["n_clusters"] = max(len(changes["init"]), 1)
    elif not isinstance(centres := old.fixed["init"], str):
        other_k = changes.get("n_clusters", len(centres)) != len(centres)
        if other_k or changes.keys() & {"features", "types"}:
            changes["init"] = "k-means++"
    return changes


def followed(old: Fit, new: Fit) -> Fit:
    """``new``, with any names that it inherited from ``old`` kept on their groups."""
    if new.names is not old.names or new.memo is old.memo:
        return new
    named = old.names.named if isinstance(old.names, FollowedNames) else old
    return replace(new, names=FollowedNames(named, new)) if named.names else new


def shown_names(fit: Fit, shown: Fit) -> Mapping[int, str]:
    """The names of ``fit`` under the numbers of ``shown``, which may be its preview.

    A preview does not wait for the fit that the names were given to.
    """
    if not shown.study.is_preview:
        return shown.names
    named = fit.names.named if isinstance(fit.names, FollowedNames) else fit
    if not named.names or named.memo.peek("trained") is None:
        return {}
    key = ("names", named)
    return shown.cached(key, lambda: FollowedNames(named, shown))
