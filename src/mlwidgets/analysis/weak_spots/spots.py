"""The segments of the table on which a model's held-out error is worst."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from mlwidgets.analysis.weak_spots.conditions import Condition, conditions, level_words
from mlwidgets.analysis.weak_spots.search import DOMINANT, FEW, Losses, segments
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name
from mlwidgets.models.metric import METRICS, Metric
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.cache import cached

ALPHA = 0.01  #: The chance of any spot, for a model whose errors are spread evenly.
MOST_SPOTS = 5
HEAVY = 0.75  #: The quantile of the weights from which a row is always searched.
SEARCHED_ROWS, SEARCHED_CELLS = 20_000, 400_000  #: The second is rows times features.


@dataclass(frozen=True, eq=False)
class Spot:
    """For classes, ``error`` is the share missed, and ``rest`` is that of the same class."""

    words: str
    query: str
    rows: np.ndarray  #: Every row of the table that it holds.
    error: float
    rest: float


def spot_metric(problem: Problem) -> Metric:
    """What a spot's error is measured by. R² or a scorer says nothing of one row."""
    if problem.task.has_classes:
        return METRICS["accuracy"]
    return METRICS["rmse"] if problem.metric.higher_is_better else problem.metric


@cached
def weak_spots(fit: Fit) -> list[Spot]:
    """Worst first."""
    problem = fit.study.problem
    if not problem.task.supervised:
        raise ValueError(f"Weak spots need a target, and {fit.algorithm.title} has none.")
    found = sorted(_spots(fit, fit.unseen), key=lambda spot: -spot.error)
    return [spot for spot in found if spot.error > spot.rest][: 2 * MOST_SPOTS]


def spot_frame(fit: Fit) -> pd.DataFrame:
    rows = [(s.words, s.query, len(s.rows), s.error, s.rest) for s in weak_spots(fit)]
    frame = pd.DataFrame(rows, columns=["segment", "query", "rows", "error", "rest"])
    return frame.astype({"rows": int, "error": float, "rest": float})


def _spots(fit: Fit, held: Predictions) -> Iterator[Spot]:
    study, problem, some = fit.study, fit.study.problem, _searched(fit, held)
    actual, data = problem.y[some.rows], study.table.data.iloc[some.rows]
    tried = [c for name in study.features for c in conditions(problem.columns[name], data[name])]
    if not tried:
        return
    masks = np.array([c.mask(data[c.column.name]) for c in tried], dtype=np.float32)
    if problem.task.has_amounts:
        errors = spot_metric(problem).formula(Rows(actual[:, None]), some.predicted[:, None])
        parts = {None: Losses(masks, errors**2, binary=False)}
    elif _has_skill(actual, some.predicted):
        wrong = Losses(masks, (actual != some.predicted).astype(float), binary=True)
        parts = {label: wrong.within(actual == label) for label in np.unique(actual).tolist()}
    else:
        return
    columns = np.array([study.features.index(c.column.name) for c in tried])
    most = max(2, MOST_SPOTS // len(parts))
    for label, losses in parts.items():
        for found in segments(losses, columns, ALPHA / len(parts), most):
            yield _spot(fit, held, [tried[position] for position in found], label)


def _searched(fit: Fit, held: Predictions) -> Predictions:
    """Draw the rows to search. A group's fail together, so one stands for it."""
    study, problem = fit.study, fit.study.problem
    rng, weights = np.random.default_rng(problem.random_state), problem.rows[held.rows].weights
    places = rng.permutation(len(held.rows))
    heavy = np.quantile(weights[weights > 0], HEAVY)  # A lighter row is drawn by its weight.
    places = places[rng.random(len(places)) * heavy < weights[places]]
    if (groups := study.split.strategy.group_numbers(study.table)) is not None:
        places = places[np.sort(np.unique(groups[held.rows[places]], return_index=True)[1])]
    return held[places[: min(SEARCHED_ROWS, max(1000, SEARCHED_CELLS // len(study.features)))]]


def _has_skill(actual: np.ndarray, predicted: np.ndarray) -> bool:
    """A model of noise misses one class wherever it guesses another, and that is no finding."""
    table = pd.crosstab(actual, predicted)
    return min(table.shape) > 1 and chi2_contingency(table).pvalue < ALPHA / 10


def _spot(fit: Fit, held: Predictions, parts: list[Condition], label: int | None) -> Spot:
    table, problem = fit.study.table, fit.study.problem
    inside = np.all([part.mask(table.data[part.column.name]) for part in parts], axis=0)
    words, queries = " and ".join(map(str, parts)), [part.query for part in parts]
    if label is not None:
        value = problem.classes.tolist()[label]
        queries.insert(0, Condition(table.columns[table.target], "==", value).query)
        words = f"{column_name(table.target)} = {level_words(value)}, where {words}"
        inside &= problem.y == label
        held = held[problem.y[held.rows] == label]
    own, metric, actual = inside[held.rows], spot_metric(problem), problem.rows[held.rows]
    error, rest = (float(metric.errors(actual[side], held.predicted[side])) for side in (own, ~own))
    if label is None:
        squares = actual.weights * (actual.y - held.predicted) ** 2
        if (share := squares[own].sum() / squares.sum()) > DOMINANT and own.mean() < 2 * FEW:
            words += f" ({share:.0%} of the squared error)"
    query = " and ".join(filter(None, queries))
    if not all(queries):
        index = "index" if "index" not in table.columns else "ilevel_0"
        query = f"{index} in {literal(table.data.index[inside].tolist())}"
    return Spot(words, query, np.flatnonzero(inside), error, rest)
