"""Which features say most about the target. Only training rows are consulted."""

from collections.abc import Hashable
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree
from scipy.stats import rankdata

from mlwidgets.analysis.geometry.axes import is_coarse
from mlwidgets.analysis.geometry.words import leading_words
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.runtime.cache import cached

SAMPLED_ROWS = 600
CANDIDATES, STEPPED_CANDIDATES = 6, 2
NEIGHBOURS = 7
LEAD = 0.03  #: In the share of neighbours that agree.
BOOSTED_ROWS, BOOSTED_CELLS = 2_500, 250_000
ROUNDS, RATE = 80, 0.15


@cached
def ranked_features(study: Study) -> list[Hashable]:
    """Return the features, most telling first. With no target, they keep their order."""

    if not study.task.supervised:
        return list(study.features)
    X, y = _sample(study)
    return sorted(study.features, key=lambda name: -strength(study, X[name], y))


@cached
def telling_pair(study: Study) -> list[Hashable]:
    """Return the two features that best separate the classes.

    Smooth numbers show most, so a category or a coarse number must do clearly better than they do.
    """
    ranked, problem = ranked_features(study), study.problem
    numbers = [name for name in ranked if name not in problem.categories]
    smooth = [name for name in numbers if not is_coarse(study, name)]
    numbers = smooth if len(smooth) > 1 else numbers
    if problem.columns[ranked[0]].pattern:
        return [ranked[0], *(numbers or ranked[1:])[:1]]
    if len(numbers) < 2:
        return (numbers + [name for name in ranked if name in problem.categories])[:2]
    rows = problem.sample(study.split.train, SAMPLED_ROWS)
    candidates, y = sorted(numbers[:CANDIDATES], key=study.features.index), problem.y[rows]
    stepped = [
        name
        for name in ranked[:STEPPED_CANDIDATES]
        if name not in numbers and not problem.columns[name].pattern
    ]
    pairs = [*combinations(candidates, 2), *product(candidates, stepped)]
    # Jitter breaks ties, so that two coarse features are not judged by the order of the rows.
    noise = np.random.default_rng(0).normal(0, 1e-6, (len(candidates) + len(stepped), len(rows)))
    scaled = {}
    for name, tiny in zip(candidates + stepped, noise, strict=True):
        values = problem.X[name].iloc[rows]
        values = pd.Series(pd.factorize(values)[0]) if name in problem.categories else values
        values = values.astype(float)
        scaled[name] = ((values - values.mean()) / values.std()).fillna(0).to_numpy() + tiny

    def agreement(pair: tuple[Hashable, Hashable]) -> float:
        points = np.column_stack([scaled[name] for name in pair])
        _, near = KDTree(points).query(points, min(NEIGHBOURS + 1, len(y)))
        return float(np.mean(y[near[:, 1:]] == y[:, None])) - LEAD * (pair[1] in stepped)

    return list(max(pairs, key=agreement))


@cached
def relevance(study: Study) -> dict[Hashable, float]:
    """Return each usual feature's share of what they tell of the target together, largest first.

    Group means are boosted one column at a time, so a column that repeats a better one ranks low.
    Neither the model nor the choice of features plays a part, so the order stays as they change.
    """
    names, problem = study.usual_features, study.problem
    most = int(np.clip(BOOSTED_CELLS // len(names), SAMPLED_ROWS // 2, BOOSTED_ROWS))
    rows = problem.sample(study.split.train, most)
    sampled, left = study.table.data.iloc[rows], _centred(study, problem.y[rows])
    groups = [np.unique(_groups(study, sampled[n]), return_inverse=True)[1] for n in names]
    counts = np.array([own.max() + 1 for own in groups])
    starts = np.cumsum(counts) - counts
    places = np.column_stack(groups) + starts
    cells = np.ones(places.size), (places.ravel(), np.arange(len(rows)).repeat(len(names)))
    members, sizes = sparse.csr_array(cells), np.bincount(places.ravel())[:, None]
    credit, alone = np.zeros(len(names)), None
    for _ in range(ROUNDS):
        means = members @ left / sizes
        gains = np.add.reduceat((sizes * means**2).sum(axis=1), starts)
        gains -= (left**2).sum() * (counts - 1) / len(rows)  # what chance would gain
        alone = gains if alone is None else alone
        if gains[best := int(gains.argmax())] <= 0:
            break
        credit[best] += gains[best]
        left = left - RATE * means[places[:, best]]
    shares = credit / (credit.sum() or 1)
    return {names[i]: float(shares[i]) for i in np.lexsort((-np.asarray(alone), -credit))}


def _sample(study: Study) -> tuple[pd.DataFrame, np.ndarray]:
    rows = study.problem.sample(study.split.train, SAMPLED_ROWS)  # the same rows in a preview
    return study.problem.X.iloc[rows], study.problem.y[rows]


def _groups(study: Study, column: pd.Series) -> np.ndarray:
    """Group rows by their level, their most telling word, or their eighth of a number's ranks."""
    known, count = study.table.columns[column.name], len(column)
    if known.pattern:
        return pd.factorize(leading_words(study, column))[0] + 1
    if not KINDS[known.kind].numeric:
        return pd.factorize(column, use_na_sentinel=False)[0]
    values = np.nan_to_num(column.to_numpy(dtype=float), nan=-np.inf)
    bins = min(8, max(2, count // 4))
    if known.distinct <= bins:
        return np.unique(values, return_inverse=True)[1]
    return ((rankdata(values, "min") - 1) * bins // count).astype(int)


def _centred(study: Study, y: np.ndarray) -> np.ndarray:
    targets = study.task.target_matrix(y)
    return targets - targets.mean(axis=0)


def strength(study: Study, column: pd.Series, y: np.ndarray) -> float:
    """Return the share of the target's variance that a column's groups explain, less chance's."""
    groups = _groups(study, column)
    centred, sizes = _centred(study, y), np.bincount(groups)
    sums = np.zeros((len(sizes), centred.shape[1]))
    np.add.at(sums, groups, centred)
    between = (sums[sizes > 0] ** 2 / sizes[sizes > 0, None]).sum()
    return float(between / ((centred**2).sum() or 1) - np.count_nonzero(sizes) / len(y))
