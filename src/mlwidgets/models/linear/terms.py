"""What each encoded column means, and how its coefficient reads in the user's units."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)

from mlwidgets.data.kinds.kind import CATEGORIES, NUMBERS, Part
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.isolation import isolated

MEASURED_ROWS = 5_000
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Monomial = tuple[tuple[int, int], ...]  #: The position and power of each number in a term.


@dataclass(frozen=True)
class Affine:
    """``x * slope + offset``, column by column."""

    slope: Any = 1.0
    offset: Any = 0.0

    def then(self, other: "Affine") -> "Affine":
        return Affine(self.slope * other.slope, self.offset * other.slope + other.offset)


def affine(step: Any) -> Affine | None:
    """Return what a fitted step does to rows without gaps, if it only shifts and scales them."""
    if step in (None, "passthrough") or isinstance(step, SimpleImputer):
        return Affine()
    if isinstance(step, MinMaxScaler):
        return Affine(step.scale_, step.min_)
    if isinstance(step, MaxAbsScaler):
        return Affine(1 / step.scale_)
    if isinstance(step, StandardScaler):
        centre = step.mean_ if step.with_mean else 0.0
    elif isinstance(step, RobustScaler):
        centre = step.center_ if step.with_centering else 0.0
    else:
        return None
    scale = 1.0 if step.scale_ is None else step.scale_
    return Affine(1 / scale, -centre / scale)


@dataclass(frozen=True)
class _OtherTerm:
    """A column after the numeric terms. Its mean and spread are from before its scaling."""

    feature: Hashable
    name: Hashable
    mean: float
    spread: float
    slope: float = 1.0
    offset: float = 0.0


class Terms:
    """The columns that come out of a fitted preprocessor.

    Three matrices restate a fit (its coefficients, then its intercept): ``original`` in the user's
    units, ``centred`` with each number and level measured from its mean over the training rows, and
    ``standard`` with each also divided by its standard deviation.
    """

    def __init__(self, problem: Problem, encoding: Encoding, preprocessor: Pipeline) -> None:
        self._preprocessor = preprocessor
        self.columns = problem.X.columns
        self._numbers = [name for name in problem.X.columns if name not in problem.categories]
        fitted = _fitted_steps(preprocessor)
        self._monomials: list[Monomial] = [((i, 1),) for i in range(len(self._numbers))]
        self._inner = self._outer = Affine()
        expanded = False
        for step in fitted.get(NUMBERS, ()):
            if isinstance(step, PolynomialFeatures):
                expanded = True
                self._monomials = [
                    tuple((int(i), int(powers[i])) for i in np.flatnonzero(powers))
                    for powers in step.powers_
                ]
            elif expanded:
                self._outer = self._outer.then(affine(step) or Affine())
            else:
                self._inner = self._inner.then(affine(step) or Affine())

        names = [self._name(monomial) for monomial in self._monomials]
        #: The features that each term is made of.
        self.features = [tuple(self._numbers[i] for i, _ in term) for term in self._monomials]
        self.reference_levels: dict[Hashable, Any] = {}
        others = [
            other
            for group, parts in problem.groups(encoding).items()
            if group != NUMBERS
            for other in self._other_terms(problem, parts, fitted[group])
        ]
        names += [other.name for other in others]
        self.features += [(other.feature,) for other in others]
        self.names = pd.Index(_distinct(names), name="term", tupleize_cols=False)

        numbers = [_measures(problem, name) for name in self._numbers]
        self._means, spreads, largest = np.reshape(numbers, (-1, 3)).T
        self._shares, level_spreads, slopes, offsets = np.reshape(
            [(other.mean, other.spread, other.slope, other.offset) for other in others], (-1, 4)
        ).T
        self._scaling = Affine(slopes, offsets)
        self.numeric_terms = len(self._monomials)  #: They come first.
        self.is_polynomial = self.numeric_terms > len(self._numbers)
        #: By term: what ``standard`` divides it by, and about the largest value that it takes.
        self.spreads = np.r_[self._products(spreads), level_spreads]
        self.reaches = np.r_[
            self._products(largest), np.maximum(abs(self._shares) + 3 * level_spreads, 1)
        ]
        self.original = self._restatement(Affine(), Affine())
        self.standard = self._restatement(
            Affine(spreads, self._means), Affine(level_spreads, self._shares)
        )
        self.centred = self._restatement(Affine(1.0, self._means), Affine(1.0, self._shares))

    @cached_property
    def sharing(self) -> sparse.csr_array:
        """By term and feature, the part of the term that is the feature's."""
        position = {name: index for index, name in enumerate(self.columns)}
        entries = [
            (term, position[name], 1 / len(features))
            for term, features in enumerate(self.features)
            for name in features
        ]
        terms, features, parts = zip(*entries, strict=True)
        return sparse.csr_array((parts, (terms, features)), shape=(len(self.names), len(position)))

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the rows as the estimator sees them."""
        if not len(rows):
            return np.empty((0, len(self.names)))
        with isolated():
            return self._preprocessor.transform(rows)

    def centred_values(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the value of each term that ``centred`` has a coefficient for."""
        numbers = rows[self._numbers].to_numpy(dtype=float) - self._means
        numbers[np.isnan(numbers)] = 0
        values = np.empty((len(rows), len(self.names)))
        for index, monomial in enumerate(self._monomials):
            values[:, index] = math.prod(numbers[:, i] ** power for i, power in monomial)
        if len(self._shares):
            first = len(self._monomials)
            unscaled = (self.encode(rows)[:, first:] - self._scaling.offset) / self._scaling.slope
            values[:, first:] = unscaled - self._shares
        return values

    def _products(self, numbers: np.ndarray) -> list[float]:
        return [math.prod(numbers[i] ** power for i, power in term) for term in self._monomials]

    def _restatement(self, numbers: Affine, levels: Affine) -> sparse.csr_array:
        """Return the matrix for variables that ``numbers`` and ``levels`` turn into the user's."""
        count, size = len(self._monomials), len(self.names)
        slopes, offsets = _per_column(numbers.then(self._inner), len(self._numbers))
        outer_slopes, outer_offsets = _per_column(self._outer, count)
        position = {monomial: index for index, monomial in enumerate(self._monomials)} | {(): size}
        entries = [(size, size, 1.0)]
        for column, monomial in enumerate(self._monomials):
            entries.append((size, column, outer_offsets[column]))
            # The binomial theorem, for each number in the term.
            for kept in product(*(range(power + 1) for _, power in monomial)):
                pairs = list(zip(monomial, kept, strict=True))
                weight = math.prod(
                    math.comb(power, k) * slopes[i] ** k * offsets[i] ** (power - k)
                    for (i, power), k in pairs
                )
                row = position[tuple((i, k) for (i, _), k in pairs if k)]
                entries.append((row, column, weight * outer_slopes[column]))
        for column, (slope, offset) in enumerate(
            zip(*_per_column(levels.then(self._scaling), size - count), strict=True), count
        ):
            entries += [(column, column, slope), (size, column, offset)]
        rows, columns, weights = zip(*entries, strict=True)
        return sparse.csr_array((weights, (rows, columns)), shape=(size + 1, size + 1))

    def _name(self, monomial: Monomial) -> Hashable:
        if len(monomial) == 1 and monomial[0][1] == 1:
            return self._numbers[monomial[0][0]]
        # Columns named by number would otherwise read as arithmetic.
        names = [name if isinstance(name, str) else f"[{name}]" for name in self._numbers]
        return " × ".join(
            names[i] + str(power).translate(SUPERSCRIPTS) * (power > 1) for i, power in monomial
        )

    def _other_terms(
        self, problem: Problem, parts: list[Part], steps: list[Any]
    ) -> Iterator[_OtherTerm]:
        features, first = [part.column.name for part in parts], parts[0]
        if first.group == CATEGORIES:
            for feature, level, share in self._levels(problem, features, steps[-1]):
                yield _OtherTerm(
                    feature, f"{feature} = {level}", share, math.sqrt(share * (1 - share))
                )
            return
        rows = problem.train if first.order else problem.sample(problem.train, MEASURED_ROWS)
        X = problem.X[features[0] if first.flat else features].iloc[rows]
        scaling = affine(steps[-1])
        for step in steps[:-1] if scaling and not isinstance(steps[-1], SimpleImputer) else steps:
            X = step.transform(X)
        X = np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)
        named = [(p.column.name, name) for p in parts if p.terms for name in p.terms(steps[-1])]
        measures = X.mean(axis=0), X.std(axis=0), *_per_column(scaling or Affine(), len(named))
        for (feature, name), *measured in zip(named, *measures, strict=True):
            yield _OtherTerm(feature, name, *measured)
        self.reference_levels |= {
            part.column.name: part.order[0]
            for part in parts
            if part.order and not part.column.order
        }

    def _levels(
        self, problem: Problem, features: list[Hashable], encoder: OneHotEncoder
    ) -> Iterator[tuple[Hashable, Any, float]]:
        """Yield each one-hot column's feature, level and share, and record the references."""
        encoded = zip(features, encoder.categories_, encoder.infrequent_categories_, strict=True)
        for feature, levels, rare in encoded:
            counts = problem.X[feature].iloc[problem.train].value_counts()
            by_level, n_missing = counts.to_dict(), len(problem.train) - counts.sum()
            pooled = pd.Index(levels).isin([] if rare is None else rare)
            columns = [*levels[~pooled, None], *[levels[pooled]] * pooled.any().item()]
            for position, members in enumerate(columns):
                level = members[0] if len(members) == 1 else "(other)"
                level = "(missing)" if pd.isna(level) else level
                if position == 0 and encoder.drop:
                    self.reference_levels[feature] = level
                else:
                    n_rows = sum(by_level.get(member, n_missing) for member in members)
                    yield feature, level, n_rows / len(problem.train)


def fitted_terms(problem: Problem, encoding: Encoding, fitted: Pipeline | None = None) -> Terms:
    """Return the terms on the training rows, from their ``fitted`` preprocessor if at hand."""

    def read() -> Terms:
        with isolated():
            return Terms(problem, encoding, fitted or problem.encoded(encoding).preprocessor)

    return problem.cache.get(("terms", encoding), read)


def _fitted_steps(preprocessor: Pipeline) -> dict[str, list[Any]]:
    """Return the steps by the name of their group."""
    first = preprocessor[0]
    groups = first.named_transformers_ if isinstance(first, ColumnTransformer) else None
    return {
        name: [step for _, step in each.steps] if isinstance(each, Pipeline) else [each]
        for name, each in (groups or {NUMBERS: preprocessor}).items()
    }


def _measures(problem: Problem, feature: Hashable) -> tuple[float, float, float]:
    """Return a feature's mean, spread and largest size in training, with gaps at the mean."""
    column = problem.X[feature].to_numpy(dtype=float)[problem.train]
    present = column[~np.isnan(column)]
    if not len(present):
        return 0.0, 0.0, 0.0
    return present.mean(), math.sqrt(present.var() * len(present) / len(column)), abs(present).max()


def _per_column(change: Affine, count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.broadcast_to(change.slope, count), np.broadcast_to(change.offset, count)


def _distinct(names: list[Hashable]) -> Iterator[Hashable]:
    """Number the repeats among the names, since a made-up name can equal a column's."""
    counts: Counter[Hashable] = Counter()
    for name in names:
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name} ({counts[name]})"
