"""Whether a table's rows fall into groups more than those of a table with none would.

The stand-ins keep each column's spread, skew and correlations, and have one peak. k-means is only
the measuring stick, so the answer is the table's, whichever clusterer is in use.
"""

from functools import partial

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import Pipeline

from mlwidgets.core.study import Study
from mlwidgets.models.preprocess import Encoding
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 30, 1_000, 60_000
STAND_INS = 8
COUNTS = (2, 3, 4, 6, 10)  #: Of groups, for k-means.
NEIGHBOURS = 8  #: Near neighbours give away rings and other thin shapes, which k-means misses.
FEW_VALUES = 12  #: The steps of a rating or a count are no groups, so stand-ins keep them.
DEVIATIONS = 3  #: How far the rows must stand out from the stand-ins.
VALLEY = 1.15  #: A depth that a uniform column, the flattest with one peak, seldom reaches.
HEAVY_TAILS = 0.01  #: The share of rows with a far-out value, from which tails count as heavy.
#: Heavy tails go to extremes together, which stand-ins do not. That alone leaves a single crowd
#: up to this much tighter than they are, in the logarithm of its spread.
TAIL_MARGIN = 0.15


@cached
def has_groups(study: Study) -> bool | None:
    """Return whether the rows fall into groups; None if there is too little to judge by."""
    problem, random = study.problem, np.random.default_rng(study.problem.random_state)
    most = np.clip(MOST_CELLS // len(study.features), MOST_ROWS // 4, MOST_ROWS)
    table = problem.X.iloc[problem.sample(problem.train, int(most))]
    distinct = table.nunique()
    numbers = [name for name in study.numbers if distinct[name] > 2]
    if len(table) < FEWEST_ROWS or (len(study.features) == 1 and distinct.max() <= FEW_VALUES):
        return None
    amounts = _unrounded(table[numbers].to_numpy(dtype=float, na_value=np.nan, copy=True), random)
    if any(_valley(np.sort(column[~np.isnan(column)])) > VALLEY for column in amounts.T):
        return True
    amounts, margin = _shorten_tails(amounts)
    table = table.reset_index(drop=True)
    table[numbers] = amounts
    encoder = Pipeline(problem.steps(Encoding(problem.scale))).fit(table)

    def spread_left(drawn: np.ndarray, shuffled: bool) -> list[float]:
        rows = table.copy()
        for name in (name for name in study.features if shuffled and name not in numbers):
            rows[name] = rows[name].array.take(random.permutation(len(rows)))
        rows[numbers] = drawn
        return _left(encoder.transform(rows))

    stand_ins = (spread_left(drawn, True) for drawn in _single_peaked(amounts, random))
    own, *chance = np.log(np.maximum([spread_left(amounts, False), *stand_ins], 1e-12))
    usual = np.mean(chance, axis=0)
    # A few draws may agree by luck, so their spread has a floor.
    least = 0.3 * np.minimum(np.abs(usual), 1) / np.sqrt(len(table))
    spread = np.hypot(np.std(chance, axis=0, ddof=1), least)
    return bool((usual - own > margin + DEVIATIONS * spread).any())


def _unrounded(X: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Jitter rounded columns in place: rounding piles rows up, which is no grouping."""
    for column in X.T:
        if len(steps := np.diff(np.unique(column[~np.isnan(column)]))) >= FEW_VALUES:
            column += np.median(steps) * (random.random(len(column)) - 0.5)
    return X


def _shorten_tails(X: np.ndarray) -> tuple[np.ndarray, float]:
    """Return ``X`` with heavy tails on a log scale, and the margin that such tails call for."""
    if not X.size:
        return X, 0
    low, high = np.nanquantile(X, [0.1, 0.9], axis=0)
    inner, span = np.clip(X, low, high), np.where(high > low, high - low, 1)
    if np.mean((np.abs(X - inner) > span).any(axis=1)) < HEAVY_TAILS:
        return X, 0
    return inner + span / 2 * np.arcsinh(2 * (X - inner) / span), TAIL_MARGIN


def _valley(values: np.ndarray) -> float:
    """Measure how far sorted values are from one peak. Other columns can hide it from k-means."""
    if np.count_nonzero(np.diff(values)) < FEW_VALUES:
        return 0
    places = np.searchsorted(_evened(values), values)
    return np.abs(places - np.arange(len(values))).max() / np.sqrt(len(values))


def _left(X: np.ndarray) -> list[float]:
    """Return the share of the spread that is left among neighbours, and within so many groups."""
    checkpoint()
    X = X - X.mean(axis=0)
    total = np.square(X).sum() or 1
    reach = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(X).kneighbors()[0][:, -1]
    within = (KMeans(k, n_init=2, tol=1e-3, random_state=0).fit(X).inertia_ for k in COUNTS)
    return [part / total for part in (len(X) * reach.mean() ** 2, *within)]


def _single_peaked(X: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Sample a Gaussian copula with exactly the correlations of ``X``, and its gaps."""
    rows, known = len(X), ~np.isnan(X)
    if not X.size:
        return [X] * STAND_INS
    scores = np.nan_to_num(ndtri(rankdata(X, axis=0, nan_policy="omit") / (known.sum(axis=0) + 1)))
    _, lengths, directions = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    values = [_evened(np.sort(column[seen])) for column, seen in zip(X.T, known.T, strict=True)]
    draws = []
    for _ in range(STAND_INS):
        noise = random.normal(size=(rows, len(lengths)))
        latent = np.linalg.qr(noise - noise.mean(axis=0))[0] * lengths @ directions
        drawn = np.full(X.shape, np.nan)
        for place, sorted_values in enumerate(values):
            seen = np.flatnonzero(known[:, place])
            drawn[seen[np.argsort(latent[seen, place])], place] = _roughened(sorted_values, random)
        draws.append(drawn)
    return draws


def _roughened(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give evened values the uneven steps of a random sample. The tails stay where they are."""
    if np.count_nonzero(np.diff(values)) < FEW_VALUES:
        return values
    places, tail = np.arange(len(values), dtype=float), 1 + len(values) // 50
    places[tail:-tail] = np.sort(random.uniform(tail, len(values) - tail, len(values) - 2 * tail))
    return np.interp(places, np.arange(len(values)), values)


def _evened(values: np.ndarray) -> np.ndarray:
    """Fill the valleys of sorted values, so that the steps between them shrink and then grow."""
    steps = np.diff(values)
    if np.count_nonzero(steps) < FEW_VALUES:
        return values
    falling, rising = partial(isotonic_regression, increasing=False), isotonic_regression
    peaks = np.linspace(0, len(steps), 21).astype(int)
    fits = (np.r_[falling(steps[:at]).x, rising(steps[at:]).x] for at in peaks)
    evened = (values[0] + np.r_[0, np.cumsum(fit)] for fit in fits)
    return min(evened, key=lambda evens: np.abs(evens - values).sum())
