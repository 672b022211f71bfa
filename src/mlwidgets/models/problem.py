"""The rows, folds and encoded matrices that an algorithm learns from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.data.memo import Memo
from mlwidgets.data.splits import Fold
from mlwidgets.models.preprocess import Encoding, preprocessing

Task = Literal["classification", "regression", "clustering"]

CACHED_CELLS = 2_000_000  #: Larger tables are encoded again for each fold, to save memory.
KEPT_CELLS = 6 * CACHED_CELLS  #: Of encoded rows: five folds and the whole, at that size.


@dataclass(frozen=True, eq=False)
class Encoded:
    """A fitted preprocessor, with the rows that it was fitted on and those held back, encoded.

    The matrices are shared between fits: never write to them.
    """

    preprocessor: Pipeline
    fit_rows: np.ndarray
    check_rows: np.ndarray
    X_fit: np.ndarray
    X_check: np.ndarray

    def cells(self) -> int:
        """Its weight in a cache. The least is for the preprocessor."""
        return max(self.X_fit.size + self.X_check.size, CACHED_CELLS // 20)


@dataclass(frozen=True, eq=False)
class Problem:
    """Features and target for every row of the table, and which rows serve for what.

    Rows are always positions in the table. ``y`` holds floats for regression, and for
    classification indices into ``classes`` (-1 where there is no label).
    """

    task: Task
    X: pd.DataFrame
    y: np.ndarray
    classes: np.ndarray  #: The user's labels in scikit-learn's order; empty for other tasks.
    categories: frozenset[Hashable]  #: The features that are categories.
    train: np.ndarray
    test: np.ndarray
    make_folds: Callable[[], list[Fold]]
    smallest_fold: int  #: Rows in the smallest training fold.
    scale: str | None = "standard"
    random_state: int = 0
    balanced: bool = False  #: Whether the error weighs every class equally.
    memo: Memo = field(default_factory=lambda: Memo(64), init=False)  #: For fast paths' workings.
    _encoded: Memo = field(default_factory=lambda: Memo(KEPT_CELLS, Encoded.cells), init=False)
    _preprocessors: Memo = field(default_factory=lambda: Memo(64), init=False)

    @cached_property
    def folds(self) -> list[Fold]:
        """The cross-validation folds, all within ``train``. Empty for clustering."""
        return self.make_folds()

    def steps(self, encoding: Encoding) -> list[tuple[str, Any]]:
        """The unfitted preprocessing."""
        return preprocessing(tuple(self.X.columns), self.categories, len(self.train), encoding)

    def encoded(
        self, encoding: Encoding, fold: int | None = None, most: int | None = None
    ) -> Encoded:
        """One fold through scikit-learn's preprocessing. ``None`` is training against test rows.

        With ``most``, the rows held back are a seeded sample of at most that many.
        """
        if (len(self.train) + len(self.test)) * self.X.shape[1] > CACHED_CELLS:
            return self._encode(encoding, fold, most)
        key = (encoding, fold, most)
        return self._encoded.get(key, lambda: self._encode(encoding, fold, most))

    def sample(self, rows: np.ndarray, most: int | None) -> np.ndarray:
        """At most ``most`` of ``rows``, in their order, and always the same ones."""
        if most is None or len(rows) <= most:
            return rows
        chosen = np.random.default_rng(self.random_state).choice(len(rows), most, replace=False)
        return rows[np.sort(chosen)]

    def _encode(self, encoding: Encoding, fold: int | None, most: int | None) -> Encoded:
        fit_rows, check_rows = (self.train, self.test) if fold is None else self.folds[fold]
        check_rows = self.sample(check_rows, most)
        first: list[np.ndarray] = []

        def fit() -> Pipeline:
            preprocessor = Pipeline(self.steps(encoding))
            first.append(preprocessor.fit_transform(self.X.iloc[fit_rows]))
            return preprocessor

        preprocessor = fit() if encoding.raw else self._preprocessors.get((encoding, fold), fit)
        X_fit = first[0] if first else self._transformed(preprocessor, fit_rows)
        X_check = preprocessor.transform(self.X.iloc[check_rows]) if len(check_rows) else X_fit[:0]
        return Encoded(preprocessor, fit_rows, check_rows, X_fit, X_check)

    def _transformed(self, preprocessor: Pipeline, rows: np.ndarray) -> np.ndarray:
        """A block at a time, since each step of a pipeline copies what it is given."""
        size = max(1, CACHED_CELLS // 4 // self.X.shape[1])
        X = np.empty((0, 0))
        for start in range(0, len(rows), size):
            block = preprocessor.transform(self.X.iloc[rows[start : start + size]])
            if not start:
                X = np.empty_like(block, shape=(len(rows), block.shape[1]))
            X[start : start + size] = block
        return X

    def errors(self, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Misclassification rate or RMSE on ``rows``, along the last axis of ``predicted``."""
        actual = self.y[rows]
        if self.task == "regression":
            return np.sqrt(np.mean((predicted - actual) ** 2, axis=-1))
        if not self.balanced:
            return np.mean(predicted != actual, axis=-1)
        sizes = np.bincount(actual)
        return (predicted != actual) @ (1 / (sizes[actual] * np.count_nonzero(sizes)))
