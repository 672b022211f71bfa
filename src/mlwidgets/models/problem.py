"""The rows, folds and encoded matrices that an algorithm learns from."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import skew
from sklearn.pipeline import Pipeline

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.kinds.kind import Use
from mlwidgets.models.interactions import crossed, crossed_levels, crossed_names
from mlwidgets.models.metric import RELATIVE, Metric, metrics_of
from mlwidgets.models.preprocess import Encoding, Groups, Pair, grouped, preprocessing
from mlwidgets.models.rows import Rows
from mlwidgets.models.wrapper import Logarithm, Wrapper
from mlwidgets.runtime.cache import Cache, cached
from mlwidgets.runtime.isolation import isolated
from mlwidgets.tasks import Task

Fold = tuple[np.ndarray, np.ndarray]  #: Positions of the training and the validation rows.

SKEWED = 0.5  #: From this skewness on, a target's logarithm is worth a try.

RARE_LEVEL_ROWS = 5  #: Levels with fewer rows are pooled, in tables of ``POOL_FROM_ROWS`` or more.
POOL_FROM_ROWS = 100
CACHED_CELLS = 2_000_000  #: Larger tables are encoded again for each fold, to save memory.


def at_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return ``values[rows]`` for rows in table order, with no copy if they are all the rows."""
    return values if len(rows) == len(values) else values[rows]


class NeedsScoresError(Exception):
    """A fast sweep gave classes where scores are needed, so each value must be fitted."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """A fitted preprocessor, with the rows that it was fitted on and those held back, encoded.

    Unless ``Problem.is_bulky``, the matrices are shared between fits: never write to them.
    """

    preprocessor: Pipeline
    fit_rows: np.ndarray
    check_rows: np.ndarray
    X_fit: np.ndarray
    problem: "Problem"

    @cached_property
    def X_check(self) -> np.ndarray:
        """The validation rows, encoded on first use so that they are not held during a fit."""
        if not len(self.check_rows):
            return self.X_fit[:0]
        with isolated():
            return self.preprocessor.transform(self.problem.X.iloc[self.check_rows])


@dataclass(frozen=True, eq=False)
class Problem:
    """Features and target for every row of the table, and which rows serve for what.

    ``train``, ``test`` and the folds hold positions in the table, which index ``X`` and ``rows``.
    """

    task: Task
    X: pd.DataFrame
    rows: Rows
    classes: np.ndarray  #: The user's labels in scikit-learn's order; empty for other tasks.
    columns: Mapping[Hashable, Column]  #: What is known of each feature.
    train: np.ndarray
    test: np.ndarray
    make_folds: Callable[[], list[Fold]]
    smallest_fold: int  #: Rows in the smallest training fold.
    metric: Metric
    scale: str | None = "standard"
    interactions: tuple[Pair, ...] = ()  #: For the algorithms that declare the option.
    monotone: Mapping[Hashable, int] = field(default_factory=dict)  #: Likewise.
    random_state: int = 0
    share: float = 1  #: Of the training rows, where these are a sample that stands for them all.
    cost: Metric | None = None
    positive: int = 1  #: Of two classes, the place of the one that scores and thresholds speak of.
    seeks_threshold: bool = False  #: Whether a threshold that is left out is chosen on the folds.
    wrapper: Wrapper = field(default_factory=Wrapper)  #: As far as the options decide it.
    original: "Problem | None" = None  #: Of a problem ``as_fitted``, the one that it came from.
    cache: Cache = field(default_factory=Cache, init=False)
    key: object = field(default_factory=object, init=False)

    @property
    def y(self) -> np.ndarray:
        return self.rows.y

    @property
    def pos_label(self) -> Any:
        """The positive class, if there are two."""
        return self.classes.tolist()[self.positive] if len(self.classes) == 2 else None

    @property
    def logarithm(self) -> Logarithm | None:
        return self.wrapper.logarithm

    @property
    def calibration(self) -> str | None:
        return self.wrapper.calibration

    @property
    def is_weighted(self) -> bool:
        """Whether fits are given weights, as they are under an exposure too."""
        return self.rows.weight is not None or self.rows.exposure is not None

    @property
    def min_frequency(self) -> int | None:
        """The fewest rows that give a level a column of its own. A weighted row may be many."""
        pooled = len(self.train) >= POOL_FROM_ROWS and (self.original or self).rows.weight is None
        return RARE_LEVEL_ROWS if pooled else None

    @property
    def directions(self) -> dict[Hashable, int]:
        """``monotone`` as estimators take it: of two classes, for the second one."""
        if self.monotone and len(self.classes) > 2:
            raise ValueError(
                f"monotone needs a number or two classes; there are {len(self.classes)}."
            )
        return {name: sign if self.positive else -sign for name, sign in self.monotone.items()}

    @cached_property
    def train_weight(self) -> float:
        """How many rows the training rows count as."""
        return self.rows[self.train].rates.total if self.is_weighted else len(self.train)

    @cached_property
    def folds(self) -> list[Fold]:
        """The cross-validation folds, all within ``train``. Empty for clustering."""
        return self.make_folds()

    @cached_property
    def categories(self) -> frozenset[Hashable]:
        """The features that are not amounts: levels of any kind, and text."""
        return frozenset(name for name in self.X if not KINDS[self.columns[name].kind].numeric)

    @property
    def is_bulky(self) -> bool:
        """Whether copies of its rows must be kept few, and not kept for long."""
        return (len(self.train) + len(self.test)) * self.X.shape[1] > CACHED_CELLS

    def groups(self, encoding: Encoding) -> Groups:
        """Return what the encoded columns are made from, in their order."""
        linear, native = encoding.reference_level, encoding.native
        use = Use(self.task, len(self.X), len(self.classes), linear, native, self.random_state)
        use = replace(use, all_codes=encoding.all_codes)
        groups = {} if encoding.raw else grouped([self.columns[name] for name in self.X], use)
        if not encoding.interactions:
            return groups
        columns = (self.columns[name] for name in crossed_names(encoding.interactions))
        levels = {c.name: self.levels(c.name) for c in columns if c.kind == "category"}
        return crossed(groups, encoding, levels)

    @cached
    def levels(self, name: Hashable) -> list[Any]:
        """Return a category's levels in the training rows, with its reference first."""
        return crossed_levels(self.columns[name], self.X[name].iloc[self.train])

    def width(self, encoding: Encoding) -> int:
        """Return the most columns that the features encode to, before any polynomial terms."""
        return sum(part.width for parts in self.groups(encoding).values() for part in parts)

    def encodes_by_target(self, encoding: Encoding) -> bool:
        return any(parts[0].learns_target for parts in self.groups(encoding).values())

    def steps(self, encoding: Encoding) -> list[tuple[str, Any]]:
        """Return the unfitted preprocessing, whose fit needs the target."""
        columns = [self.columns[name] for name in self.X]
        encoding = replace(encoding, weighted=self.is_weighted)
        return preprocessing(columns, self.groups(encoding), self.min_frequency, encoding)

    def encoded(
        self, encoding: Encoding, fold: int | None = None, most: int | None = None
    ) -> Encoded:
        """Return one fold after preprocessing. ``None`` is training against test rows.

        With ``most``, the rows held back are a seeded sample of at most that many.
        """
        owner = self.original or self
        return (Problem._encode_fold if self.is_bulky else _encoded)(owner, encoding, fold, most)

    @property
    def row_cost(self) -> int:
        """The features, counted once for each of three or more classes, which take a model each."""
        return self.X.shape[1] * (len(self.classes) if len(self.classes) > 2 else 1)

    def sample(self, rows: np.ndarray, most: int | None) -> np.ndarray:
        """Return at most ``most`` of ``rows``, in their order, and always the same ones."""
        if most is None or len(rows) <= most:
            return rows
        chosen = np.random.default_rng(self.random_state).choice(len(rows), most, replace=False)
        return rows[np.sort(chosen)]

    def representative(self, rows: np.ndarray, most: int) -> np.ndarray:
        """Return a ``sample`` to take plain averages over. Rows recur in it by their weights."""
        if self.rows.weight is None:
            return self.sample(rows, most)
        rows = np.random.default_rng(self.random_state).permutation(rows)
        ends = self.rows.weight[rows].cumsum()
        size = min(most, 10 * len(rows))
        return np.sort(rows[np.searchsorted(ends, (np.arange(size) + 0.5) / size * ends[-1])])

    def encode_rows(
        self, encoding: Encoding, fit_rows: np.ndarray, check_rows: np.ndarray
    ) -> Encoded:
        """Fit the preprocessing on any rows."""
        preprocessor, X = Pipeline(self.steps(encoding)), self.X.iloc[fit_rows]
        X_fit = self.rows[fit_rows].fit(preprocessor, X, method="fit_transform")
        return Encoded(preprocessor, fit_rows, check_rows, X_fit, self)

    def _encode_fold(self, encoding: Encoding, fold: int | None, most: int | None) -> Encoded:
        fit_rows, check_rows = (self.train, self.test) if fold is None else self.folds[fold]
        check_rows = self.sample(check_rows, most)
        # Only ``fit_transform`` keeps a row's own target out of its encoding.
        if not self.is_bulky or encoding.raw or self.encodes_by_target(encoding):
            return self.encode_rows(encoding, fit_rows, check_rows)
        preprocessor = self.cache.get(
            ("steps", encoding, fold),
            lambda: self.rows[fit_rows].fit(Pipeline(self.steps(encoding)), self.X.iloc[fit_rows]),
        )
        X_fit = self._transform_in_blocks(preprocessor, fit_rows)
        return Encoded(preprocessor, fit_rows, check_rows, X_fit, self)

    def _transform_in_blocks(self, preprocessor: Pipeline, rows: np.ndarray) -> np.ndarray:
        """Encode a block of rows at a time, since each step copies its input."""
        size = max(1000, CACHED_CELLS // 10 // self.X.shape[1])
        X = np.empty((0, 0))
        for start in range(0, len(rows), size):
            block = preprocessor.transform(self.X.iloc[rows[start : start + size]])
            if not start:
                X = np.empty((len(rows), block.shape[1]), block.dtype)
            X[start : start + size] = block
        return X

    @property
    def metrics(self) -> list[Metric]:
        """The rows of ``scores``."""
        metrics = [*metrics_of(self.task), self.metric, self.cost]
        return list({metric.name: metric for metric in metrics if metric}.values())

    @property
    def may_suit_logarithm(self) -> bool:
        """Whether one is worth a try: the target is skewed, or its misses count in proportion."""
        y = self.y[self.train]
        if not self.task.has_amounts or self.logarithm or not 0 <= y.min() < y.max():
            return False
        return self.metric.name in RELATIVE or bool(skew(y) > SKEWED)

    @property
    def as_fitted(self) -> "Problem":
        """The problem with ``rows`` as the estimator sees them. Its ``errors`` takes the same."""
        return self._transformed if self.logarithm or self.rows.exposure is not None else self

    @cached_property
    def _transformed(self) -> "Problem":
        rows, folds = self.wrapper.as_fitted(self.rows), self.folds.copy
        return replace(self, rows=rows, wrapper=Wrapper(), original=self, make_folds=folds)

    def errors(self, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return the metric's error on ``rows``, of an estimator's outputs along the last axis."""
        if self.metric.needs_scores:
            raise NeedsScoresError
        problem = self.original or self
        actual = problem.rows[rows]
        return self.metric.errors(actual, problem.wrapper.restore(predicted, actual.exposure))

    def probability_errors(self, rows: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Return the error of probabilities whose last two axes are the rows and every class.

        A sweep must return these as they are, in the order of its grid.
        """
        output = probabilities if self.metric.needs_scores else probabilities.argmax(axis=-1)
        return self.metric.errors(self.rows[rows], output)

    def narrowed(self, names: list[Hashable]) -> "Problem":
        """Return the problem with only some of the features."""
        pairs = tuple(pair for pair in self.interactions if set(pair) <= set(names))
        monotone = {name: sign for name, sign in self.monotone.items() if name in names}
        return replace(self, X=self.X[names], interactions=pairs, monotone=monotone)


_encoded = cached(Problem._encode_fold)
