"""Shapley values for any model, estimated from seeded walks.

A walk turns a background row into the row that is explained, one feature at a time, and credits
each feature with the step that it causes. Every row gets the same walks, alone or among others.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder

from mlwidgets.analysis.geometry.probe import SAMPLED_ROWS
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.analysis.reasons.outputs import Outputs, outputs
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated

STEPS = 640  #: About the most rows that the model is asked about, to explain one.
FEWEST_STARTS, MOST_STARTS = 8, 32
MOST_ALONE, GROUPS = 100, 20  #: Features past the most telling move together, in a few groups.
TAIL_ROWS, TAIL_WEIGHT, SKEWED = 4, 0.005, 1.5
BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Walks:
    """From each background row to each of some rows, in an order and in its reverse."""

    X: Any  #: Encoded: the rows, the background, and the stops between them.
    turns: np.ndarray  #: By walk and player, when it moves.
    stops: np.ndarray  #: By row, walk and turn, and the end: its place in ``X``.
    split: np.ndarray  #: By row, walk and feature: its part of its player's step.


def shapley(fit: Fit, walked: Walks) -> tuple[Outputs, np.ndarray]:
    """Return the rows' outputs, and what each feature adds to that of the background."""
    output, count = outputs(fit, walked.X, encoded=True), len(walked.stops)
    own = replace(output, predicted=output.predicted[:count], values=output.values[:count])
    path = output.values[walked.stops, own.columns[:, None, None]]
    steps = np.diff(path)[:, np.arange(len(walked.turns))[:, None], walked.turns]
    shares = steps[:, :, _players(fit.study)] * walked.split
    return own, np.average(shares, axis=1, weights=np.tile(background(fit.study)[1], 2))


def block_rows(fit: Fit) -> int:
    """Return how many rows to walk to at a time."""
    study = fit.study
    width = getattr(fit.trained.estimator, "n_features_in_", 0) + len(study.features)
    return max(1, BLOCK_CELLS // (_turns(study).size * width))


def walks(fit: Fit, rows: pd.DataFrame) -> Walks:
    """Build the walks to these rows. They suit every fit of the study with the same encoding."""
    study, count = fit.study, len(rows)
    turns, players, starts = _turns(study), _players(study), background(study)[0]
    both = pd.concat([rows, starts], ignore_index=True)
    start = count + np.arange(len(turns)) % len(starts)
    codes = np.column_stack([pd.factorize(column)[0] for _, column in both.items()])
    differs = codes[:count, None] != codes[start]
    movers = differs @ (players[:, None] == np.arange(turns.shape[1])).astype(float)
    split = differs / np.maximum(movers[:, :, players], 1)

    # The model is asked only where a step changes the row, and does not yet complete it.
    moves = np.take_along_axis(movers > 0, turns.argsort(axis=1)[None], axis=2)
    done = moves.cumsum(axis=2) == moves.sum(axis=2, keepdims=True)
    row, walk, turn = np.nonzero(moves & ~done)
    stops = np.zeros((count, len(turns), turns.shape[1] + 1), dtype=int)
    stops[:, :, 0], stops[row, walk, turn + 1] = start, len(both) + np.arange(len(row))
    stops = np.maximum.accumulate(stops, axis=2)
    stops[:, :, 1:] = np.where(done, np.arange(count)[:, None, None], stops[:, :, 1:])

    moved = turns[walk][:, players] <= turn[:, None]
    sources = np.where(moved, row[:, None], start[walk, None])
    whole = np.broadcast_to(np.arange(len(both))[:, None], codes.shape)
    return Walks(_mixed(fit, both, np.vstack([whole, sources])), turns, stops, split)


@cached
def background(study: Study) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a few made-up rows that stand for the training rows, and their weights.

    Each column holds evenly spaced quantiles, arranged as they rank in a few real rows. Those would
    miss a rare class or a long tail, so a few rows from it follow.
    """
    problem = study.final
    rows = problem.representative(problem.train, SAMPLED_ROWS)
    X, y = problem.X.iloc[rows], problem.y[rows]
    count = min(int(np.clip(STEPS // (2 * X.shape[1]), FEWEST_STARTS, MOST_STARTS)), len(rows))
    middles = ((np.arange(count) + 0.5) * len(rows) / count).astype(int)
    real, columns = np.argsort(y, kind="stable")[middles], {}
    rarity = -np.bincount(y)[y] if problem.task.has_classes else y
    is_skewed = np.mean((rarity - rarity.mean()) ** 3) > SKEWED * rarity.std() ** 3
    tail = np.argsort(-rarity, kind="stable")[: TAIL_ROWS * bool(is_skewed)]
    for name, column in X.items():
        if name in problem.categories:  # levels are ranked by their mean target
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            order = np.lexsort((codes, (np.bincount(codes, y) / np.bincount(codes))[codes]))
        else:
            order = np.argsort(column.to_numpy(dtype=float), kind="stable")
        ranks = order.argsort()[real].argsort().argsort()
        taken = np.r_[order[middles][ranks], tail]
        columns[name] = pd.Series(column.array.take(taken), dtype=column.dtype)
    return pd.DataFrame(columns), np.r_[np.ones(count), np.full(len(tail), TAIL_WEIGHT * count)]


@cached
def _players(study: Study) -> np.ndarray:
    """Return the player that moves each feature."""
    if (count := len(study.features)) <= MOST_ALONE + GROUPS:
        return np.arange(count)
    places = {name: place for place, name in enumerate(ranked_features(study))}
    ranks = np.array([places[name] for name in study.features])
    groups = (ranks - MOST_ALONE) * GROUPS // (count - MOST_ALONE)
    return np.where(ranks < MOST_ALONE, ranks, MOST_ALONE + groups)


@cached
def _turns(study: Study) -> np.ndarray:
    shape = len(background(study)[0]), _players(study).max() + 1
    turns = np.random.default_rng(study.problem.random_state).random(shape).argsort(axis=1)
    return np.vstack([turns, shape[1] - 1 - turns])


def _mixed(fit: Fit, rows: pd.DataFrame, sources: np.ndarray) -> Any:
    """Encode rows in which each feature comes from the one of ``rows`` that ``sources`` names."""
    preprocessor, features = fit.trained.pipeline[:-1], owners(fit)
    with isolated():
        if features is not None:  # Mixing what is already encoded is many times quicker.
            return np.take_along_axis(preprocessor.transform(rows), sources[:, features], axis=0)
        columns = {
            name: column.iloc[taken].reset_index(drop=True)
            for (name, column), taken in zip(rows.items(), sources.T, strict=True)
        }
        return preprocessor.transform(pd.DataFrame(columns))


def owners(fit: Fit) -> np.ndarray | None:
    """Return the feature behind each encoded column; None unless each has just one."""
    problem, first = fit.study.final, fit.trained.pipeline[0]
    encoding = fit.algorithm.encoding(problem, fit.values)
    if encoding.raw or encoding.degree > 1 or encoding.interactions:
        return None
    if not isinstance(first, ColumnTransformer):
        return np.arange(problem.X.shape[1])
    groups, places = [], {name: place for place, name in enumerate(fit.study.features)}
    for group, parts in problem.groups(encoding).items():
        span, step = first.output_indices_[group], first.named_transformers_[group]
        widths: Any = (span.stop - span.start) // len(parts)
        if isinstance(step, OneHotEncoder):
            pooled = getattr(step, "infrequent_categories_", [None] * len(parts))
            widths = [
                len(levels) - (0 if rare is None else len(rare) - 1) - bool(step.drop)
                for levels, rare in zip(step.categories_, pooled, strict=True)
            ]
        groups.append(np.repeat([places[part.column.name] for part in parts], widths))
        if len(groups[-1]) != span.stop - span.start:
            return None
    return np.concatenate(groups)
