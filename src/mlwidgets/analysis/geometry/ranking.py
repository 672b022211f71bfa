"""Which features say most about the target. Only training rows are consulted."""

from collections.abc import Hashable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import rankdata

from mlwidgets.analysis.geometry.axes import is_coarse
from mlwidgets.analysis.geometry.words import leading_words
from mlwidgets.analysis.study import Study
from mlwidgets.runtime.cache import cached

SAMPLED_ROWS = 600
CANDIDATES = 6
NEIGHBOURS = 7


@cached
def ranked_features(study: Study) -> list[Hashable]:
    """The features, most telling first. With no target, they keep their order."""

    if study.task == "clustering":
        return list(study.features)
    X, y = _sample(study)
    strength = {name: _strength(study, X[name], y) for name in study.features}
    return sorted(study.features, key=lambda name: -strength[name])


@cached
def telling_pair(study: Study) -> list[Hashable]:
    """The two numeric features that best separate the classes; categories make up a shortfall."""
    ranked = ranked_features(study)
    numbers = [name for name in ranked if name not in study.problem.categories]
    smooth = [name for name in numbers if not is_coarse(study, name)]
    numbers = smooth if len(smooth) > 1 else numbers
    if study.problem.columns[ranked[0]].pattern:
        return [ranked[0], *(numbers or ranked[1:])[:1]]
    if len(numbers) < 2:
        return (numbers + [name for name in ranked if name in study.problem.categories])[:2]
    X, y = _sample(study)
    candidates = sorted(numbers[:CANDIDATES], key=study.features.index)
    values = X[candidates].astype(float)
    scaled = ((values - values.mean()) / values.std()).fillna(0).to_numpy()
    # Jitter breaks ties, so that two coarse features are not judged by the order of the rows.
    scaled = scaled + np.random.default_rng(0).normal(0, 1e-6, scaled.shape)

    def agreement(pair: tuple[int, int]) -> float:
        points = scaled[:, pair]
        _, near = KDTree(points).query(points, min(NEIGHBOURS + 1, len(y)))
        return float(np.mean(y[near[:, 1:]] == y[:, None]))

    best = max(combinations(range(len(candidates)), 2), key=agreement)
    return [candidates[position] for position in best]


def _sample(study: Study) -> tuple[pd.DataFrame, np.ndarray]:
    rows = study.problem.sample(study.split.train, SAMPLED_ROWS)  # the same rows in a preview
    return study.problem.X.iloc[rows], study.problem.y[rows]


def _strength(study: Study, column: pd.Series, y: np.ndarray) -> float:
    """The share of one side's variance that groups of the other explain, less chance's share."""
    if study.problem.columns[column.name].pattern:
        groups = pd.factorize(leading_words(study, column))[0] + 1
    elif column.name in study.problem.categories:
        groups = pd.factorize(column, use_na_sentinel=False)[0]
    else:
        ranks = rankdata(np.nan_to_num(column.to_numpy(dtype=float), nan=-np.inf), "min") - 1
        groups = (ranks * min(8, max(2, len(y) // 4)) // len(y)).astype(int)
    targets = np.eye(y.max() + 1)[y] if study.task == "classification" else y[:, None]
    centred, sizes = targets - targets.mean(axis=0), np.bincount(groups)
    sums = np.zeros((len(sizes), centred.shape[1]))
    np.add.at(sums, groups, centred)
    between = (sums[sizes > 0] ** 2 / sizes[sizes > 0, None]).sum()
    return float(between / ((centred**2).sum() or 1) - np.count_nonzero(sizes) / len(y))
