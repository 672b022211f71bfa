"""Whether one model's folds are better than another's by more than chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from scipy import stats

from mlwidgets.analysis.metrics import guessed_error, perfect_error
from mlwidgets.core.predictions import Predictions, joined, mean_error
from mlwidgets.core.study import Study

Folds = Sequence[Predictions]

LEVEL = 0.05  #: The chance of a false offer, shared among all the ideas that were tried.
LEAST_GAIN = 0.03  #: The share of the error that an idea must remove.
ROUNDING = 1e-6  #: A gain below this share of the error of guessing is none.
BLOCKS, FEWEST_BLOCKS = 60, 4
SMALL_BLOCKS = 700  #: For numbers in no order, so that a wild row spoils few others.
BLOCK_ROWS = 3  #: The fewest in a block.
SHUFFLES = 5


def gains(study: Study, old: Folds, new: Folds) -> bool:
    """Return whether the mean error falls by enough to be worth a click."""
    problem = study.problem
    before, after = mean_error(problem, old), mean_error(problem, new)
    guessed, perfect = guessed_error(problem, (fold.rows for fold in new)), perfect_error(problem)
    least = max(LEAST_GAIN * (before - perfect), ROUNDING * (guessed - perfect))
    return bool(after < guessed and before - after > least)


def beats(study: Study, old: Folds, new: Folds, tried: int) -> bool:
    """Run a one-sided paired t-test over blocks of the folds, with Bonferroni's correction.

    ``new`` must also beat its own answers given to the wrong rows: on noise, a model that
    overfits less is better than one that overfits more, and still of no use.
    """
    if not gains(study, old, new):
        return False
    rng, errors = np.random.default_rng(0), []
    blocks = SMALL_BLOCKS if study.task.has_amounts and study.split.splitter.shuffle else BLOCKS
    blocks = BLOCKS if study.problem.metric.scorer else blocks  # It is slow to call.
    total = min(sum(len(fold.rows) for fold in folds) for folds in (old, new))
    for one, other in zip(_large_enough(old), _large_enough(new), strict=True):
        # A slow model may be scored on only some of a fold's rows.
        rows, here, there = np.intersect1d(one.rows, other.rows, return_indices=True)
        one, other = one[here], other[there]
        shuffled = [replace(other[rng.permutation(len(rows))], rows=rows) for _ in range(SHUFFLES)]
        parts = list(_blocks(study, rows, ceil(blocks * len(rows) / total)))
        errors.append([_by_block(study, each, parts) for each in (other, one, *shuffled)])
    table = np.hstack(errors)
    own, rivals = table[0], [table[1], table[2:].mean(axis=0)]
    return all(_p_value(study, rival, own) < LEVEL / tried for rival in rivals)


def _large_enough(folds: Folds) -> Folds:
    """Take folds of a row or two, as in leave-one-out, as one."""
    return [joined(folds)] if min(len(fold.rows) for fold in folds) < BLOCK_ROWS else folds


def _blocks(study: Study, rows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Cut the places in ``rows`` into blocks that keep a group or a stretch of time together."""
    splitter, y = study.split.splitter, study.problem.y[rows]
    count = max(1, min(most, len(rows) // BLOCK_ROWS))
    if not splitter.shuffle:
        times = rows if splitter.times is None else splitter.times[rows]
        block = (stats.rankdata(times, "min") - 1) * count // len(rows)
    elif splitter.groups is not None:
        block = np.unique(splitter.groups[rows], return_inverse=True)[1] % count
    else:
        dealt = np.argsort(y, kind="stable") if study.task.has_classes else rows.argsort()
        block = dealt.argsort() % count
    return (np.flatnonzero(block == each) for each in np.unique(block))


def _by_block(study: Study, fold: Predictions, blocks: list[np.ndarray]) -> np.ndarray:
    """Return each block's error. A few rows have no AUC, so classes take jackknife values."""
    problem, count = study.problem, len(blocks)
    if study.task.has_amounts or count == 1:
        return np.array([fold[block].error(problem) for block in blocks])
    rests = [fold[np.delete(np.arange(len(fold.rows)), block)].error(problem) for block in blocks]
    mean = np.mean([rest for rest in rests if np.isfinite(rest)] or [np.nan])
    return fold.error(problem) + (count - 1) * (mean - np.array(rests))


def _p_value(study: Study, old: np.ndarray, new: np.ndarray) -> float:
    """Return the p-value. A number's errors count as shares, so no wild row outweighs all."""
    with np.errstate(invalid="ignore"):
        drops = (old - new) / (old + new if study.task.has_amounts else 1)
    drops = drops[np.isfinite(drops)]
    if len(drops) < FEWEST_BLOCKS:
        return 1
    std_error = drops.std(ddof=1) / np.sqrt(len(drops))
    return float(stats.t.sf(drops.mean() / (std_error or 1e-300), len(drops) - 1))
