"""Which rows a clustering puts together, and how its groups correspond to another's."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin

from mlwidgets.analysis.geometry.cloud import thinned
from mlwidgets.core.cluster_scores import measured
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

NOISE = -1
SAMPLED_ROWS = 2_000


@cached
def members(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and test rows in table order, and the cluster of each."""

    trained, train = fit.trained, fit.study.problem.train
    assert trained.labels is not None
    rows = np.concatenate([train, trained.test.rows])
    labels = np.concatenate([trained.labels, trained.test.predicted]).astype(np.int32)
    order = np.argsort(rows, kind="stable")
    return rows[order], labels[order]


def cluster_count(fit: Fit) -> int:
    """Count the clusters, which are numbered from 0. Some may have no rows."""
    centres = getattr(fit.trained.estimator, "cluster_centers_", ())
    return max(len(centres), int(members(fit)[1].max()) + 1)


def labels_at(fit: Fit, rows: np.ndarray) -> np.ndarray:
    """Return the cluster of any rows of the table.

    Where the model has not seen a row and cannot predict, its nearest training row decides.
    """
    problem, (known, labels) = fit.study.problem, members(fit)
    places = np.minimum(np.searchsorted(known, rows), len(known) - 1)
    result, unseen = labels[places], known[places] != rows
    if unseen.any():
        X = problem.X.iloc[rows[unseen]]
        if hasattr(fit.trained.pipeline, "predict"):
            result[unseen] = fit.predict(X)
        else:
            space = measured(problem, fit.recipe)
            nearest = pairwise_distances_argmin(space.preprocessor.transform(X), space.X_fit)
            result[unseen] = np.asarray(fit.trained.labels)[nearest]
    return result


@dataclass(frozen=True, eq=False)
class Grouping:
    """A group for each of an even sample of a study's rows."""

    study: Study
    rows: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, fit: Fit, most: int = SAMPLED_ROWS) -> "Grouping":
        rows = thinned(fit.study.split.usable, most)
        labels = fit.cache.get(("grouping", fit.key, most), lambda: labels_at(fit, rows))
        return cls(fit.study, rows, labels)

    def shares_rows(self, other: "Grouping") -> bool:
        return self._shares_table(other) and np.array_equal(self.rows, other.rows)

    def at(self, other: "Grouping") -> np.ndarray:
        """Return these groups for another's rows. Across tables, each takes the nearest row's."""
        if self.shares_rows(other):
            return self.groups
        if self._shares_table(other):
            places = np.minimum(np.searchsorted(self.rows, other.rows), len(self.rows) - 1)
            if np.mean(known := self.rows[places] == other.rows) > 0.5:
                return np.where(known, self.groups[places], NOISE)
        shared = [name for name in self.study.numbers if name in other.study.numbers]
        if not shared:
            return np.full(len(other.rows), NOISE)
        kept = thinned(np.arange(len(self.rows)), SAMPLED_ROWS)
        old = self.study.problem.X[shared].iloc[self.rows[kept]].astype(float)
        new = other.study.problem.X[shared].iloc[other.rows].astype(float)
        mean, spread = old.mean(), old.std().replace(0, 1)
        points = (((rows - mean) / spread).fillna(0).to_numpy() for rows in (new, old))
        return self.groups[kept[pairwise_distances_argmin(*points)]]

    def _shares_table(self, other: "Grouping") -> bool:
        return bool(self.study.table.data.index.is_(other.study.table.data.index))


def overlaps(one: np.ndarray, other: np.ndarray, shape: tuple[int, int]) -> sparse.coo_array:
    """Return the Jaccard index of each pair of groups."""
    both = (one != NOISE) & (other != NOISE)
    pairs, shared = np.unique(one[both].astype(int) * shape[1] + other[both], return_counts=True)
    i, j = np.divmod(pairs, max(shape[1], 1))
    either = np.bincount(one + 1)[i + 1] + np.bincount(other + 1)[j + 1] - shared
    return sparse.coo_array((shared / either, (i, j)), shape=shape)
