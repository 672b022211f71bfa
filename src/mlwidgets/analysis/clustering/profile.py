"""What each cluster is like, in the user's units."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.clustering.cells import own_centres
from mlwidgets.analysis.clustering.grouping import NOISE, cluster_count, members
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.export.predictions import labelled, predict_table
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import training_silhouettes
from mlwidgets.analysis.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.models.kmeans.clusterer import decode_centres
from mlwidgets.runtime.cache import cached

NOTABLE = 0.5  #: Standard deviations from the mean at which a feature sets a cluster apart.
MOST_TRAITS = 3
OUTLINE_POINTS = 24


@dataclass(frozen=True, eq=False)
class Feature:
    """One feature over the clusters. The last entry of each array is for noise.

    A category is measured by the share of rows at the cluster's commonest level.
    """

    name: Hashable
    values: np.ndarray  #: The centre, or the commonest level.
    overall: Any  #: The same for all rows.
    apart: np.ndarray  #: Standard deviations from all rows.
    shares: np.ndarray | None = None
    usual_shares: np.ndarray | None = None  #: Of the same level, among all rows.


@dataclass(frozen=True, eq=False)
class Profile:
    """Arrays are indexed by cluster number, so that -1 gives the noise."""

    numbers: list[int]  #: Every cluster, then noise if there is any.
    sizes: np.ndarray
    features: list[Feature]
    apart: np.ndarray  #: Clusters down, features across.

    def share(self, cluster: int) -> float:
        return float(self.sizes[cluster] / self.sizes.sum())

    def sentence(self, cluster: int, figures: bool = True) -> str:
        """What sets the cluster apart, most striking first; with figures against all rows."""
        if not self.sizes[cluster]:
            return "It has no rows."
        if cluster == NOISE:
            return "Rows that belong to no cluster."
        if self.sizes[cluster] == self.sizes.sum():
            return "It holds every row."
        strength = np.abs(self.apart[cluster])
        order = np.argsort(-strength, kind="stable")[:MOST_TRAITS]
        found = (_trait(self.features[i], cluster) for i in order if strength[i] >= NOTABLE)
        traits = [f"{words} ({numbers})" if figures else words for words, numbers in found]
        if not traits:
            return "Near the average in every feature."
        text = " and ".join(filter(None, [", ".join(traits[:-1]), traits[-1]]))
        return f"{text[0].upper()}{text[1:]}."


@cached
def profile(fit: Fit) -> Profile:
    study, (rows, labels), count = fit.study, members(fit), cluster_count(fit)
    slots = np.where(labels == NOISE, count, labels).astype(np.intp)
    sizes = np.bincount(slots, minlength=count + 1)
    centres: dict[Hashable, np.ndarray] = {}
    if (own := own_centres(fit)) is not None and len(own) == count:
        decoded = decode_centres(study.problem, fit.trained.pipeline[:-1], own)
        centres = dict(zip(study.numbers, decoded.T, strict=True))
    features = [
        _category(study, name, rows, slots, sizes)
        if name in study.problem.categories
        else _number(name, column.to_numpy(float)[rows], slots, sizes, centres.get(name))
        for name, column in study.problem.X.items()
    ]
    numbers = [*range(count), *([NOISE] if sizes[NOISE] else [])]
    return Profile(numbers, sizes, features, np.column_stack([f.apart for f in features]))


@cached
def silhouette_outlines(fit: Fit) -> dict[int, tuple[float, np.ndarray]]:
    """Each cluster's mean silhouette, and its rows' from best to worst, as a few quantiles."""

    found = training_silhouettes(fit)
    known = np.isfinite(found.values[0])
    values, labels = found.values[0][known], np.asarray(fit.trained.labels)[found.rows][known]
    order = np.lexsort((-values, labels))
    numbers, starts = np.unique(labels[order], return_index=True)
    spots = np.linspace(0, 1, OUTLINE_POINTS)
    return {
        number: (float(part.mean()), part[np.rint(spots * (len(part) - 1)).astype(int)])
        for number, part in zip(numbers.tolist(), np.split(values[order], starts[1:]), strict=False)
    }


def label_series(fit: Fit) -> pd.Series:
    """Each row's cluster number, on the user's index."""
    return labelled(fit, predict_table(fit).copy(), fit.study.table.data.index)


def centre_frame(fit: Fit) -> pd.DataFrame:
    """The model's centres or, if it has none, its clusters' means. Categories give their mode."""
    found = profile(fit)
    index = pd.RangeIndex(len(found.sizes) - 1, name="cluster")
    return pd.DataFrame({f.name: f.values[:-1] for f in found.features}, index=index, copy=True)


def profile_frame(fit: Fit) -> pd.DataFrame:
    """A row for each cluster: name, size, share, silhouette, centre and description."""
    found, outlines = profile(fit), silhouette_outlines(fit)
    numbers = found.numbers

    def free(name: str) -> str:
        return free(f"cluster {name}") if name in fit.study.features else name

    columns = {
        free("name"): [cluster_names(fit).get(n, str(n)) for n in numbers],
        free("size"): found.sizes[numbers],
        free("share"): [found.share(n) for n in numbers],
        free("silhouette"): [outlines[n][0] if n in outlines else np.nan for n in numbers],
        **{feature.name: feature.values[numbers] for feature in found.features},
        free("description"): [found.sentence(n) for n in numbers],
    }
    return pd.DataFrame(columns, index=pd.Index(numbers, name="cluster"))


def _number(
    name: Hashable, values: np.ndarray, slots: np.ndarray, sizes: np.ndarray, own: np.ndarray | None
) -> Feature:
    if (gaps := np.isnan(values)).any():
        values, slots = values[~gaps], slots[~gaps]
        sizes = np.bincount(slots, minlength=len(sizes))
    means = np.bincount(slots, values, len(sizes)) / np.where(sizes, sizes, np.nan)
    if own is not None:
        means[:-1] = own
    mean, spread = (values.mean(), values.std()) if len(values) else (np.nan, 0)
    varies = spread > 1e-12 * abs(mean)
    return Feature(
        name, means, mean, np.nan_to_num((means - mean) / (spread if varies else np.inf))
    )


def _category(
    study: Study, name: Hashable, rows: np.ndarray, slots: np.ndarray, sizes: np.ndarray
) -> Feature:
    codes, found = pd.factorize(study.problem.X[name].iloc[rows], use_na_sentinel=False)
    levels, totals = np.array(found.tolist(), dtype=object), np.bincount(codes)
    pairs, counts = np.unique(slots * len(levels) + codes, return_counts=True)
    slot, code = np.divmod(pairs, len(levels))
    order = np.lexsort((-counts, slot))
    first = order[np.unique(slot[order], return_index=True)[1]]
    modes, shares = np.zeros(len(sizes), dtype=int), np.zeros(len(sizes))
    modes[slot[first]], shares[slot[first]] = code[first], counts[first] / sizes[slot[first]]
    usual = totals[modes] / len(rows)
    apart = np.maximum(shares - usual, 0) / np.sqrt(np.maximum(usual * (1 - usual), 0.01))
    values = np.where(sizes > 0, levels[modes], np.nan)
    return Feature(name, values, levels[totals.argmax()], apart, shares, usual)


def _trait(feature: Feature, cluster: int) -> tuple[str, str]:
    name, value = column_name(feature.name), feature.values[cluster]
    if feature.shares is not None and feature.usual_shares is not None:
        level = "missing" if pd.isna(value) else value
        share, usual = feature.shares[cluster], feature.usual_shares[cluster]
        return (
            f"{'mostly' if share > 0.5 else 'often'} {name} = {level}",
            f"{share:.0%} vs {usual:.0%}",
        )
    # Enough digits to tell the cluster's value from everyone's.
    decimals = max(0, 1 - int(np.floor(np.log10(abs(value - feature.overall)))))
    own, overall = (f"{number:z,.{decimals}f}" for number in (value, feature.overall))
    return f"{'high' if value > feature.overall else 'low'} {name}", f"{own} vs {overall}"
