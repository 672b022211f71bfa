"""A fold's encoded rows, for work that has no use for the fitted preprocessor.

They equal the preprocessor's to the last bit. It looks up each row's level in Python, which often
takes longer than the fit. Here levels are counted in arrays; all other steps are scikit-learn's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from mlwidgets.data.kinds.kind import CATEGORIES, NUMBERS, Part
from mlwidgets.models.preprocess import Encoding, group_steps, level_columns, sorted_codes
from mlwidgets.models.problem import Encoded, Problem
from mlwidgets.runtime.cache import cached

Pair = tuple[Any, Any]  #: The rows to fit on, and those to check.


@dataclass(frozen=True, eq=False)
class Matrices:
    """As ``Encoded``. They are shared between fits: never write to them."""

    fit_rows: np.ndarray
    check_rows: np.ndarray
    X_fit: np.ndarray
    X_check: np.ndarray


def fold_matrices(
    problem: Problem, encoding: Encoding, fold: int | None, most: int | None = None
) -> Matrices | Encoded:
    """As ``Problem.encoded``."""
    if fold is None or encoding.raw or problem.is_bulky:
        return problem.encoded(encoding, fold, most)
    return _fold_matrices(problem.unlogged or problem, encoding, fold, most)


@cached
def _fold_matrices(problem: Problem, encoding: Encoding, fold: int, most: int | None) -> Matrices:
    fit_rows, check_rows = problem.folds[fold]
    return matrices(problem, encoding, fit_rows, problem.sample(check_rows, most))


def matrices(
    problem: Problem, encoding: Encoding, fit_rows: np.ndarray, check_rows: np.ndarray
) -> Matrices:
    """For any encoding but a raw one."""
    X, y = problem.X.iloc[np.concatenate([fit_rows, check_rows])], problem.y[fit_rows]
    groups = problem.groups(encoding).values()
    pairs = [_group(X, y, parts, len(problem.train), encoding) for parts in groups]
    X_fit, X_check = (np.hstack(each) for each in zip(*pairs, strict=True))
    return Matrices(fit_rows, check_rows, X_fit, X_check)


def _group(
    X: pd.DataFrame, y: np.ndarray, parts: list[Part], rows: int, encoding: Encoding
) -> Pair:
    """``X`` starts with the rows to fit on, whose targets are ``y``."""
    first, names, fitted = parts[0], [part.column.name for part in parts], len(y)
    if first.group == CATEGORIES:
        levels = np.hstack([_levels(X[name], fitted, rows, encoding) for name in names])
        return levels[:fitted], levels[fitted:]
    steps = dict(group_steps(parts, rows, encoding))
    if first.order:
        del steps["rank"]
        values = np.column_stack([part.ranks(X[part.column.name]) for part in parts])
    elif first.group == NUMBERS:
        values = X[names].to_numpy(dtype=float)
    else:
        own = X[names[0] if first.flat else names]
        return _through(list(steps.values()), own.iloc[:fitted], own.iloc[fitted:], y)
    if not np.isnan(values).any():
        steps.pop("impute", None)
    return _through(list(steps.values()), values[:fitted], values[fitted:], y)


def _through(steps: list[Any], fit: Any, check: Any, y: np.ndarray) -> Pair:
    checked = len(check) > 0
    for step in steps:
        fit = step.fit_transform(fit, y)
        check = step.transform(check) if checked else fit[:0]
    fit, check = (each.toarray() if issparse(each) else np.asarray(each) for each in (fit, check))
    return fit, check


def _levels(values: pd.Series, fitted: int, rows: int, encoding: Encoding) -> np.ndarray:
    """A category's indicators, or its one column of codes."""
    codes, count = sorted_codes(values)
    counts = np.bincount(codes[:fitted], minlength=count)
    if encoding.native:
        seen = np.append(counts[:-1] > 0, False)
        return np.where(seen, np.cumsum(seen) - 1, np.nan)[codes, None]
    columns = level_columns(counts, rows) - encoding.reference_level
    return (columns[:, None] == np.arange(columns.max() + 1)).astype(float).take(codes, axis=0)
