"""Sums of products of a table's columns, gathered once and shared by every fold.

At degree 1, each fold's preprocessing is a linear map of one base matrix whose columns are: ones,
the numbers and ranks (less a typical value, gaps as zero), a flag for each gap, the levels of the
categories, and the target. That matrix exists only a block of rows at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from mlwidgets.data.kinds.category import MOST_LEVELS
from mlwidgets.data.kinds.kind import CATEGORIES, NUMBERS, RANKS
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.executor import ThreadExecutor

BLOCK_CELLS = 400_000
MOST_SHARED_FOLDS = 20  #: With more folds than this, each gathers its own sums.
CANCELLATION = 1e-5  #: A difference this much smaller than its parts has lost too many digits.
_LINEAR = Encoding(reference_level=True)


@dataclass(frozen=True)
class Moments:
    """The base matrix's weighted cross-products over some rows, and its numbers' ranges."""

    products: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def __add__(self, other: "Moments") -> "Moments":
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Moments(self.products + other.products, low, high)


def has_base(problem: Problem, encoding: Encoding) -> bool:
    """Return whether the features encode to only numbers, ranks and indicators of levels."""
    return problem.groups(encoding).keys() <= {NUMBERS, RANKS, CATEGORIES}


class BaseMatrix:
    """The base matrix of a problem."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        X, groups = problem.X, problem.groups(_LINEAR)
        self._numbers = [X[p.column.name].to_numpy(dtype=float) for p in groups.get(NUMBERS, ())]
        self._n_amounts = len(self._numbers)
        self._numbers += [part.ranks(X[part.column.name]) for part in groups.get(RANKS, ())]
        self._levels = [
            _group_levels(problem, X[p.column.name]) for p in groups.get(CATEGORIES, ())
        ]
        sample = problem.train[:: len(problem.train) // 200 + 1]
        self._shifts = np.array([_median_value(column[sample]) for column in self._numbers])
        self._y_shift = _median_value(problem.y[sample])
        self._with_missing = np.flatnonzero([np.isnan(column.min()) for column in self._numbers])
        self._first_level = 1 + len(self._numbers) + len(self._with_missing)
        self.width = self._first_level + sum(columns.shape[1] for _, columns in self._levels) + 1

    def blocks(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Yield rows of the base matrix, transposed. Each block overwrites the one before."""
        for block in self._raw_blocks(rows):
            yield self._flag_missing(block)

    def fit_moments(self, fold: int | None, ranges: bool) -> Moments:
        """Return a fold's training moments, added up from other folds' validation moments."""
        problem = self._problem
        if len(problem.folds) > MOST_SHARED_FOLDS:
            return self._gather(fit_rows(problem, fold), ranges)
        left, once = np.zeros(len(problem.y), dtype=np.int16), np.int16(1)
        np.add.at(left, fit_rows(problem, fold), once)
        parts = []
        for other, (_, rows) in enumerate(problem.folds):
            if left.take(rows).all():
                np.subtract.at(left, rows, once)
                parts.append(self.val_moments(other, ranges))
        if left.min() < 0:  # A splitter that repeats validation rows.
            return self._gather(fit_rows(problem, fold), ranges)
        rest = np.flatnonzero(left > 0)
        return sum(parts, self._gather(np.repeat(rest, left[rest]), ranges))

    def val_moments(self, fold: int, ranges: bool) -> Moments:
        problem = self._problem
        rows = problem.folds[fold][1]
        if len(problem.folds) > MOST_SHARED_FOLDS:
            return self._gather(rows, ranges)

        def of_every_fold() -> list[Moments]:
            # A bulky table's folds take turns, but these hold only a block each.
            held_out, quick = [rows for _, rows in problem.folds], not problem.is_bulky
            return ThreadExecutor().all(
                lambda _, rows: self._gather(rows, ranges), None, held_out, quick=quick
            )

        return problem.cache.get(("moments", ranges), of_every_fold)[fold]

    def mapping(self, encoding: Encoding, fold: int | None, fit: Moments) -> np.ndarray | None:
        """Return the matrix that turns base rows into encoded columns and then the target.

        None where the sums cannot give the scaling accurately.
        """
        count, rows = len(self._numbers), fit.products[0, 0]
        numbers = np.arange(1, count + 1)
        flags = np.arange(count + 1, self._first_level)
        present = np.full(count + 1, rows)
        present[self._with_missing] -= fit.products[0, flags]
        if (present <= 1e-12 * rows).any():
            return None
        n_filled = self._n_amounts * replace(encoding, weighted=True).fills_by_weight
        if self._problem.is_weighted and (self._with_missing >= n_filled).any():
            return None  # Those gaps are filled by the plain mean.
        measured = np.append(numbers, self.width - 1)
        means = fit.products[0, measured] / present
        squares = fit.products[measured, measured]
        deviations = squares - present * means**2
        if (deviations < CANCELLATION * squares).any():
            return None

        zeros, scales = self._scaling(encoding, fit, means[:-1], deviations[:-1] / rows)
        parts = [np.zeros((self.width, count))]
        parts[0][0] = -zeros / scales
        parts[0][numbers, numbers - 1] = 1 / scales
        parts[0][flags, self._with_missing] = (means[:-1] / scales)[self._with_missing]
        start = self._first_level
        for _, by_fold in self._levels:
            columns = by_fold[-1 if fold is None else fold] - encoding.reference_level
            parts.append(np.zeros((self.width, max(columns.max() + 1, 0))))
            kept = np.flatnonzero(columns >= 0)
            parts[-1][start + kept, columns[kept]] = 1
            start += len(columns)
        target = np.zeros((self.width, 1))
        target[[0, -1], 0] = self._y_shift, 1
        return np.hstack([*parts, target])

    def _scaling(
        self, encoding: Encoding, fit: Moments, means: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the shifted value that the scaler sends to zero, and what it divides by."""
        origin, eps = -self._shifts, np.finfo(float).eps
        if encoding.scale is None:
            return origin, np.ones(len(origin))
        if encoding.scale == "standard":
            constant = variances <= (fit.products[0, 0] * (means - origin) * eps) ** 2
            scales = np.sqrt(np.where(constant, 1, variances))
            return origin if encoding.keep_origin else means, scales
        zeros = origin if encoding.keep_origin else fit.low
        scales = np.maximum(abs(fit.high - zeros), abs(fit.low - zeros))
        return zeros, np.where(scales < 10 * eps, 1, scales)

    def _gather(self, rows: np.ndarray, ranges: bool) -> Moments:
        products = np.zeros((self.width, self.width))
        low = high = np.full(len(self._numbers), np.nan)
        rows, weight, first = np.sort(rows), self._problem.rows.weight, 0
        for block in self._raw_blocks(rows):
            if ranges:
                numbers = block[1 : 1 + len(self._numbers)]
                low = np.fmin(low, np.fmin.reduce(numbers, axis=1))
                high = np.fmax(high, np.fmax.reduce(numbers, axis=1))
            self._flag_missing(block)
            if weight is not None:
                block *= np.sqrt(weight[rows[first : first + block.shape[1]]])
                first += block.shape[1]
            products += block @ block.T
        return Moments(products, low, high)

    def _raw_blocks(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        size = max(BLOCK_CELLS // self.width, 2048)
        space = np.empty(self.width * min(size, len(rows)))
        for first in range(0, len(rows), size):
            part = rows[first : first + size].astype(np.intp)  # or each column would convert it
            block = space[: self.width * len(part)].reshape(self.width, -1)
            block[0] = 1
            for index, column in enumerate(self._numbers):
                np.subtract(column[part], self._shifts[index], out=block[1 + index])
            start = self._first_level
            block[start:-1] = 0
            for codes, by_fold in self._levels:
                block[start:][codes[part], np.arange(len(part))] = 1
                start += by_fold.shape[1]
            block[-1] = self._problem.y[part] - self._y_shift
            yield block

    def _flag_missing(self, block: np.ndarray) -> np.ndarray:
        for flag, index in enumerate(self._with_missing, 1 + len(self._numbers)):
            gaps = np.isnan(block[1 + index])
            block[flag] = gaps
            block[1 + index][gaps] = 0
        return block


def fit_rows(problem: Problem, fold: int | None) -> np.ndarray:
    """Return the rows that a fold is fitted on. ``None`` is every training row."""
    return problem.train if fold is None else problem.folds[fold][0]


def _median_value(values: np.ndarray) -> float:
    """Return a middle value that occurs, so that a constant column becomes exactly zero."""
    values = np.sort(values[~np.isnan(values)])
    return values[len(values) // 2] if len(values) else 0.0


def _group_levels(problem: Problem, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's group of levels, and each group's one-hot column by fold, then in all.

    Levels that every fold treats alike share a group, so pooled levels add no width.
    """
    used = np.zeros(len(column), dtype=bool)  # by a preview, very few
    for rows in (problem.train, *chain(*problem.folds)):
        used[rows] = True
    used_codes, levels = column.array[used].factorize()
    ranks = np.argsort(np.argsort(np.asarray(levels, dtype=object)))
    used_codes = np.append(ranks, len(levels))[used_codes]  # The encoder sorts gaps last.
    count = int(used_codes.max()) + 1
    codes = np.zeros(len(column), dtype=np.min_scalar_type(count))
    codes[used] = used_codes
    fits = [*(rows for rows, _ in problem.folds), problem.train]
    columns = np.empty((len(fits), count), dtype=np.int8)
    for fold, rows in enumerate(fits):
        counts = np.bincount(codes[rows], minlength=count)
        columns[fold] = _level_columns(counts, problem.min_frequency)
    by_fold, groups = np.unique(columns, axis=1, return_inverse=True)
    return groups.ravel().astype(np.min_scalar_type(by_fold.shape[1]))[codes], by_fold.astype(int)


def _level_columns(counts: np.ndarray, min_frequency: int | None) -> np.ndarray:
    """Return the one-hot column of each level, from its rows in a fit; -1 for none."""
    frequent = counts >= (min_frequency or 1)
    if frequent.sum() >= MOST_LEVELS:
        frequent[np.argsort(counts, kind="stable")[: 1 - MOST_LEVELS]] = False
    pooled = frequent.sum() if counts[~frequent].any() else -1
    return np.where(frequent, np.cumsum(frequent) - 1, pooled)
