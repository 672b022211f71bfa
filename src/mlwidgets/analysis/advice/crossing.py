"""Find the pair of features whose product best explains what a linear model misses."""

from collections.abc import Hashable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from mlwidgets.analysis.evaluation import evaluate
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import joined
from mlwidgets.models.interactions import crossed_width
from mlwidgets.models.preprocess import Pair

MOST_FEATURES, MOST_ROWS = 15, 3_000
WIDEST = 8  #: The most terms that a suggested pair adds.
LEVEL = 0.01  #: The chance of a false lead, shared among all the pairs that are screened.


def best_pair(fit: Fit) -> Pair | None:
    """Screen pairs by a robust score test on out-of-fold residuals; None if none stands out.

    The pair is picked on the rows that then measure it, which is why the level is strict.
    """
    fit = evaluate(fit, {}, MOST_ROWS).fit
    problem = fit.study.problem
    if (missed := _residuals(fit)) is None:
        return None
    rows, residuals = missed
    weights = problem.rows[rows].weights[:, None]
    roots, residuals = np.sqrt(weights), residuals * weights
    widths = {name: crossed_width(problem.columns[name]) for name in ranked_features(fit.study)}
    names = [name for name, width in widths.items() if width and width <= WIDEST][:MOST_FEATURES]
    columns = {name: _centred_columns(fit, name, rows) for name in names}
    taken, p_values = set(map(frozenset, problem.interactions)), {}
    for pair in combinations(sorted(names, key=problem.categories.__contains__), 2):
        one, other = (columns[name] for name in pair)
        products = (one[:, :, None] * other[:, None]).reshape(len(rows), -1)
        curved = fit.fixed.get("degree", 1) > 1 and problem.categories.isdisjoint(pair)
        if 0 < products.shape[1] <= WIDEST and frozenset(pair) not in taken and not curved:
            mains = np.column_stack([np.ones(len(rows)), one, other])
            products -= mains @ np.linalg.lstsq(mains * roots, products * roots)[0]
            p_values[pair] = min(_p_value(products * each[:, None]) for each in residuals.T)
    best = min(p_values, key=p_values.__getitem__, default=None)
    return best if best and p_values[best] < LEVEL / len(p_values) / residuals.shape[1] else None


def _residuals(fit: Fit) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the training rows and their residuals: of classes, a column for each."""
    problem = fit.study.problem
    held_out = fit.probabilities("cv") if problem.task.has_classes else joined(fit.folds)
    if held_out is None:
        return None
    actual = problem.y[held_out.rows]
    if held_out.scores is None:
        return held_out.rows, (actual - held_out.predicted)[:, None]
    residuals = np.eye(len(problem.classes))[actual] - held_out.scores
    return held_out.rows, residuals[:, int(len(problem.classes) == 2) :]


def _centred_columns(fit: Fit, name: Hashable, rows: np.ndarray) -> np.ndarray:
    """Return a feature as a number or a rank, or as indicators of all its levels but one."""
    column, values = fit.study.problem.columns[name], fit.study.problem.X[name].iloc[rows]
    if column.kind == "category":
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        X = pd.DataFrame(np.eye(codes.max() + 1)[codes, 1:])
    else:
        ranks = {level: rank for rank, level in enumerate(column.order)}
        X = (values.map(ranks) if ranks else values).astype(float).to_frame()
    return ((X - X.mean()) / X.std()).fillna(0).to_numpy()


def _p_value(scores: np.ndarray) -> float:
    """Test whether the rows' scores average zero, whatever their spread."""
    explained = scores @ np.linalg.lstsq(scores, np.ones(len(scores)))[0]
    return special.chdtrc(scores.shape[1], explained.sum())
