"""What each cluster is like, in the user's units."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.clustering.cells import own_centres
from mlwidgets.analysis.clustering.grouping import NOISE, cluster_count, members
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.clustering.stability import stability
from mlwidgets.analysis.export.predictions import labelled, predict_table
from mlwidgets.analysis.geometry.cloud import thinned
from mlwidgets.analysis.scores import training_silhouettes
from mlwidgets.core.fit import Fit
from mlwidgets.data.columns import Column
from mlwidgets.data.naming import column_name
from mlwidgets.data.parsing.levels import is_yes
from mlwidgets.models.kmeans.clusterer import decode_centres
from mlwidgets.runtime.cache import cached

NOTABLE = 0.5  #: Standard deviations from the mean at which a feature sets a cluster apart.
NOTABLE_UNUSED = 0.25  #: The same for a column that had no part in forming the clusters.
MOST_TRAITS = 3
MOST_LEVELS = 50  #: An unused category with more is not described.
OUTLINE_POINTS = 24
SAMPLED_ROWS, SAME_TRAIT = 2_000, 0.95  #: Traits with this correlation say the same.


@dataclass(frozen=True, eq=False)
class Feature:
    """One feature over the clusters. The last entry of each array is for noise.

    A category is measured by the share of rows at the cluster's commonest level. A ``rate`` is the
    share at one level, which its name gives.
    """

    name: Hashable
    values: np.ndarray  #: The centre, or the commonest level.
    overall: Any  #: The same for all rows.
    apart: np.ndarray  #: Standard deviations from all rows.
    sample: np.ndarray  #: Its values in some rows, by which two that say the same are known.
    shares: np.ndarray | None = None
    usual_shares: np.ndarray | None = None  #: Of the same level, among all rows.
    rate: bool = False

    def marks(self, cluster: int) -> np.ndarray:
        """Return what is said of the cluster, as a number of unit spread for each sampled row."""
        values = self.sample if self.shares is None else self.sample == self.values[cluster]
        marks = pd.Series(values, dtype=float)
        return np.nan_to_num((marks - marks.mean()) / marks.std(ddof=0))


@dataclass(frozen=True, eq=False)
class Profile:
    """Arrays are indexed by cluster number, so that -1 gives the noise."""

    numbers: list[int]  #: Every cluster, then noise if there is any.
    sizes: np.ndarray
    totals: np.ndarray  #: Of the rows' weights.
    features: list[Feature]
    apart: np.ndarray  #: Clusters down, features across.

    def share(self, cluster: int) -> float:
        return float(self.totals[cluster] / self.totals.sum())

    def sentence(self, cluster: int, figures: bool = True) -> str:
        """Say what sets the cluster apart, most striking first; with figures against all rows."""
        if not self.sizes[cluster]:
            return "It has no rows."
        if cluster == NOISE:
            return "Rows that belong to no cluster."
        if self.sizes[cluster] == self.sizes.sum():
            return "It holds every row."
        text = _phrase(self._traits(cluster), cluster, figures)
        return f"{text[0].upper()}{text[1:]}." if text else "Near the average in every feature."

    def description(self, cluster: int, unused: list[Feature]) -> str:
        """Return the sentence, and another for unused columns that differ by more than chance."""
        least = max(NOTABLE_UNUSED, 3 / np.sqrt(max(self.sizes[cluster], 1)))
        also = _phrase(_traits(unused, cluster, least, self._traits(cluster)), cluster, True)
        return self.sentence(cluster) + f" Also {also}." * bool(also)

    def _traits(self, cluster: int) -> list[Feature]:
        return _traits(self.features, cluster, NOTABLE, [])


@cached
def profile(fit: Fit) -> Profile:
    study, count, (rows, slots) = fit.study, cluster_count(fit), _slots(fit)
    sizes = np.bincount(slots.places, minlength=count + 1)
    centres: dict[Hashable, np.ndarray] = {}
    if (own := own_centres(fit)) is not None and len(own) == count:
        decoded = decode_centres(study.problem, fit.trained.pipeline[:-1], own)
        centres = dict(zip(study.numbers, decoded.T, strict=True))
    features = [
        _category(name, column.iloc[rows], slots)
        if name in study.problem.categories
        else _number(name, column.to_numpy(float)[rows], slots, centres.get(name))
        for name, column in study.problem.X.items()
    ]
    numbers = [*range(count), *([NOISE] if sizes[NOISE] else [])]
    return Profile(
        numbers, sizes, slots.totals(), features, np.column_stack([f.apart for f in features])
    )


@cached
def unused_features(fit: Fit) -> list[Feature]:
    """Describe the table's other columns by cluster, but for identifiers, text and the like."""
    table, (rows, slots) = fit.study.table, _slots(fit)
    others = (
        _unused(column, table.data[name].iloc[rows], slots)
        for name, column in table.columns.items()
        if name not in (*fit.study.features, *fit.study.row_columns) and not column.left_out
    )
    return [feature for feature in others if feature]


@cached
def silhouette_outlines(fit: Fit) -> dict[int, tuple[float, np.ndarray]]:
    """Return each cluster's mean silhouette, and a few quantiles of its rows', best first."""

    train = training_silhouettes(fit)
    known = np.isfinite(train.values[0])
    values, labels = train.values[0][known], np.asarray(fit.trained.labels)[train.rows][known]
    order = np.lexsort((-values, labels))
    numbers, starts = np.unique(labels[order], return_index=True)
    spots = np.linspace(0, 1, OUTLINE_POINTS)
    return {
        number: (float(part.mean()), part[np.rint(spots * (len(part) - 1)).astype(int)])
        for number, part in zip(numbers.tolist(), np.split(values[order], starts[1:]), strict=False)
    }


def label_series(fit: Fit) -> pd.Series:
    """Return each row's cluster number, on the user's index."""
    return labelled(fit, predict_table(fit).copy(), fit.study.table.data.index)


def centre_frame(fit: Fit) -> pd.DataFrame:
    """Return the model's centres, or else its clusters' means. Categories give their mode."""
    groups = profile(fit)
    index = pd.RangeIndex(len(groups.sizes) - 1, name="cluster")
    return pd.DataFrame({f.name: f.values[:-1] for f in groups.features}, index=index, copy=True)


def profile_frame(fit: Fit) -> pd.DataFrame:
    """Return each cluster's name, size, quality, centre, unused columns and description."""
    groups, outlines, unused = profile(fit), silhouette_outlines(fit), unused_features(fit)
    numbers = groups.numbers

    def free(name: str) -> str:
        return free(f"cluster {name}") if name in fit.study.table.columns else name

    columns = {
        free("name"): [cluster_names(fit).get(n, str(n)) for n in numbers],
        free("size"): groups.sizes[numbers],
        free("share"): [groups.share(n) for n in numbers],
        free("silhouette"): [outlines[n][0] if n in outlines else np.nan for n in numbers],
        free("stability"): stability(fit)[numbers],
        **{feature.name: feature.values[numbers] for feature in groups.features + unused},
        free("description"): [groups.description(n, unused) for n in numbers],
    }
    return pd.DataFrame(columns, index=pd.Index(numbers, name="cluster"))


@dataclass(frozen=True, eq=False)
class _Slots:
    """Each row's place in the arrays of a profile, and its weight."""

    places: np.ndarray
    weights: np.ndarray
    count: int

    def totals(self, values: np.ndarray | float = 1) -> np.ndarray:
        return np.bincount(self.places, self.weights * values, self.count)


def _slots(fit: Fit) -> tuple[np.ndarray, _Slots]:
    (rows, labels), count = members(fit), cluster_count(fit)
    places = np.where(labels == NOISE, count, labels).astype(np.intp)
    return rows, _Slots(places, fit.study.problem.rows[rows].weights, count + 1)


def _unused(column: Column, values: pd.Series, slots: _Slots) -> Feature | None:
    """Describe an unused column. Two levels give a rate, as their mode seldom differs."""
    is_flag = column.distinct == 2 and values.dropna().isin([0, 1]).all()
    levels = (0, 1) if is_flag else column.levels
    if len(levels) == 2:
        level = next((v for v in levels if is_yes(v)), levels[1])
        hits = values.eq(level).astype(float).where(values.notna()).to_numpy()
        name = column.name if is_yes(level) else f"{column_name(column.name)} = {level}"
        return replace(_number(name, hits, slots, None), rate=True)
    if column.levels:
        few = len(column.levels) <= MOST_LEVELS
        return _category(column.name, values, slots) if few else None
    if values.dtype.kind not in "iuf":
        return None
    return _number(column.name, values.to_numpy(float, na_value=np.nan), slots, None)


def _number(name: Hashable, values: np.ndarray, slots: _Slots, own: np.ndarray | None) -> Feature:
    sample = thinned(values, SAMPLED_ROWS)
    known, values = ~np.isnan(values), np.nan_to_num(values)
    sizes, total = slots.totals(known), slots.weights @ known or np.nan
    means = slots.totals(values) / np.where(sizes, sizes, np.nan)
    if own is not None:
        means[:-1] = own
    mean = slots.weights @ values / total
    spread = np.sqrt(slots.weights @ (known * (values - mean) ** 2) / total)
    spread = spread if spread > 1e-12 * abs(mean) else np.inf
    return Feature(name, means, mean, np.nan_to_num((means - mean) / spread), sample)


def _category(name: Hashable, column: pd.Series, slots: _Slots) -> Feature:
    codes, uniques = pd.factorize(column, use_na_sentinel=False)
    levels, totals = np.array(uniques.tolist(), dtype=object), np.bincount(codes, slots.weights)
    pairs, places = np.unique(slots.places * len(levels) + codes, return_inverse=True)
    counts, sizes = np.bincount(places, slots.weights), slots.totals()
    slot, code = np.divmod(pairs, len(levels))
    order = np.lexsort((-counts, slot))
    first = order[np.unique(slot[order], return_index=True)[1]]
    modes, shares = np.zeros(len(sizes), dtype=int), np.zeros(len(sizes))
    modes[slot[first]], shares[slot[first]] = (
        code[first],
        counts[first] / np.where(sizes, sizes, 1)[slot[first]],
    )
    usual = totals[modes] / totals.sum()
    apart = np.maximum(shares - usual, 0) / np.sqrt(np.maximum(usual * (1 - usual), 0.01))
    values = np.where(sizes > 0, levels[modes], np.nan)
    sample = levels[thinned(codes, SAMPLED_ROWS)]
    return Feature(name, values, levels[totals.argmax()], apart, sample, shares, usual)


def _traits(
    features: list[Feature], cluster: int, least: float, said: list[Feature]
) -> list[Feature]:
    """Return the features that stand out most, without those that repeat what is ``said``."""
    chosen, marks = list[Feature](), [feature.marks(cluster) for feature in said]
    for feature in sorted(features, key=lambda each: -round(abs(each.apart[cluster]), 6)):
        if abs(feature.apart[cluster]) < least or len(chosen) == MOST_TRAITS:
            break
        own = feature.marks(cluster)
        if all(abs(np.mean(own * other)) < SAME_TRAIT for other in marks):
            chosen.append(feature)
            marks.append(own)
    return chosen


def _phrase(features: list[Feature], cluster: int, figures: bool) -> str:
    pairs = (_trait(feature, cluster) for feature in features)
    traits = [f"{words} ({numbers})" if figures else words for words, numbers in pairs]
    return " and ".join(filter(None, [", ".join(traits[:-1]), *traits[-1:]]))


def _trait(feature: Feature, cluster: int) -> tuple[str, str]:
    name, value = column_name(feature.name), feature.values[cluster]
    if feature.shares is not None and feature.usual_shares is not None:
        level = "missing" if pd.isna(value) else value
        share, usual = feature.shares[cluster], feature.usual_shares[cluster]
        often = "mostly" if share > 0.5 else "often"
        return f"{often} {name} = {level}", f"{share:.0%} vs {usual:.0%}"
    if feature.rate:
        often = "more" if value > feature.overall else "less"
        return f"{often} often {name}", f"{value:.0%} vs {feature.overall:.0%}"
    # Enough digits to tell the cluster's value from everyone's.
    decimals = max(0, 1 - int(np.floor(np.log10(abs(value - feature.overall)))))
    own, overall = (f"{number:z,.{decimals}f}" for number in (value, feature.overall))
    return f"{'high' if value > feature.overall else 'low'} {name}", f"{own} vs {overall}"
