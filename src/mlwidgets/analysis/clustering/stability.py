"""How well each cluster comes back when the model is fitted on other draws of the rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.grouping import NOISE, cluster_count, overlaps
from mlwidgets.core.fit import Fit
from mlwidgets.core.recipe import Recipe
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

DRAWS = 10
DRAWN = 0.632  #: Of the rows, as many as a bootstrap sample holds. Repeats would fake density.
MOST_ROWS = 2_000
MOST_DENSITY_ROWS = 20_000  #: A thin sample has other neighbourhoods, so these are not thinned.
STABLE, DOUBTFUL = 0.75, 0.6  #: The usual readings of a mean Jaccard index (Hennig, 2007).
#: By parameter that can hold a given start, what to set in its place.
FRESH_STARTS: dict[str, dict[str, Any]] = {
    "init": {"init": "k-means++", "n_init": 10},
    "means_init": {"means_init": None, "weights_init": None, "precisions_init": None},
}


@cached
def stability(fit: Fit) -> np.ndarray:
    """By cluster, the mean over draws of its best overlap with a cluster of that draw.

    The last is for noise. That is NaN, and so is whatever cannot be measured.
    """
    problem, labels, count = fit.study.problem, np.asarray(fit.trained.labels), cluster_count(fit)
    by_density = any(name.endswith("min_samples") for name in fit.params)
    size = int(DRAWN * len(labels))
    sums, seen = np.zeros(count + 1), np.zeros(count + 1)
    if count > 1 and not (by_density and len(labels) > MOST_DENSITY_ROWS):
        size = size if by_density else min(size, MOST_ROWS)
        random = np.random.default_rng(problem.random_state)
        draws = [np.sort(random.choice(len(labels), size, replace=False)) for _ in range(DRAWS)]
        recipe = _with_fresh_starts(fit.recipe, problem)
        items = [(recipe, seed, places) for seed, places in enumerate(draws, 1)]
        for index, again in fit.executor.each(_refitted, problem, items):
            if again is not None:
                own = labels[draws[index]]
                shared = overlaps(own, again, (count, max(again.max() + 1, 1)))
                sums[:-1] += shared.max(axis=1).toarray().ravel()
                seen[np.unique(own[own != NOISE])] += 1
    return sums / np.where(seen, seen, np.nan)


def _with_fresh_starts(recipe: Recipe, problem: Problem) -> Recipe:
    """Drop any given centres, from which every draw would find the same clusters again."""
    prefix, model = core_of(recipe.pipeline(problem)[-1])
    params, values = model.get_params(), dict(recipe.values)
    for name, fresh in FRESH_STARTS.items():
        if np.ndim(params.get(name)):
            values |= {prefix + n: value for n, value in fresh.items() if n in params}
    return replace(recipe, values=values)


def _refitted(problem: Problem, item: tuple[Recipe, int, np.ndarray]) -> np.ndarray | None:
    """None if the estimator refuses so few rows."""
    recipe, seed, places = item
    drawn = replace(
        problem,
        X=problem.X.iloc[problem.train[places]],
        rows=problem.rows[problem.train[places]],
        train=np.arange(len(places)),
        test=problem.test[:0],
        smallest_fold=len(places),
        share=problem.share * len(places) / len(problem.train),
        random_state=(problem.random_state + seed) % 2**32,
    )
    try:
        return recipe.train(drawn).labels
    except ValueError:
        return None
