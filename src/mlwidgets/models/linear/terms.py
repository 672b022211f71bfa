"""What each encoded column means, and how its coefficient reads in the user's units."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby, product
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
from mlwidgets.models.interactions import LEVELS, PAIR, SIDES, level_name
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.isolation import isolated

MEASURED_ROWS = 5_000
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Monomial = tuple[int, ...]  #: The position of each variable in a product, once for each power.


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
class _Variable:
    """A number, rank or indicator in the user's units, as the training rows hold it."""

    feature: Hashable
    name: Hashable
    mean: float
    spread: float
    reach: float  #: About the largest value that it takes.
    level: Any = None  #: That it indicates, where the encoder chose which level to leave out.


@dataclass(frozen=True)
class _Column:
    """An encoded column: a product of scaled variables, by position, which is scaled again."""

    factors: tuple[tuple[int, Affine], ...]
    scaling: Affine = Affine()

    @property
    def monomial(self) -> Monomial:
        return tuple(sorted(position for position, _ in self.factors))

    @property
    def affine(self) -> Affine:
        """From the variable to the column, if it has only one."""
        return self.factors[0][1].then(self.scaling)


class Terms:
    """The columns that come out of a fitted preprocessor, and the terms that they are read as.

    Three matrices restate a fit (its coefficients, then its intercept). ``original`` gives the
    terms in the user's units, with levels measured from their reference. ``standard`` gives them
    with each variable measured from its mean over the training rows, in standard deviations.
    ``centred`` gives the encoded columns, with each variable measured from its mean.
    """

    def __init__(self, problem: Problem, encoding: Encoding, preprocessor: Pipeline) -> None:
        self._preprocessor = preprocessor
        self.columns = problem.X.columns
        self.reference_levels: dict[Hashable, Any] = {}
        self._numbers = [name for name in problem.X.columns if name not in problem.categories]
        self.variables = [_Variable(n, n, *_measures(problem, n)) for n in self._numbers]
        #: By category: an indicator of the level that has no column.
        self._left_out: dict[Hashable, _Variable] = {}
        fitted = _fitted_steps(preprocessor)
        self.encoded = _numeric_columns(fitted.get(NUMBERS, ()), len(self._numbers))
        self.numeric_terms = len(self.encoded)  #: They come first.
        for group, parts in problem.groups(encoding).items():
            if parts[0].group == PAIR:
                self._add_products(parts, fitted[group][0])
            elif group == CATEGORIES:
                self._add_levels(problem, parts, fitted[group][-1])
            elif group != NUMBERS:
                self._add_others(problem, parts, fitted[group])
        self.width = len(self.encoded)
        self.is_polynomial = any(len(column.factors) > 1 for column in self.encoded)
        self._gaps = problem.X.iloc[:0].reset_index(drop=True).reindex([0])

        terms, referenced = self._referenced(problem, encoding)
        self.names = pd.Index(_distinct(map(_name, terms)), name="term", tupleize_cols=False)
        #: By term: its features, what ``standard`` divides it by, and about its largest value.
        self.features = [tuple(dict.fromkeys(v.feature for v in term)) for term in terms]
        self.spreads = np.array([math.prod(v.spread for v in term) for term in terms])
        self.reaches = np.array([math.prod(v.reach for v in term) for term in terms])
        self.original = referenced @ self.restatement(centred=False)
        self.centred = self.restatement(centred=True)
        self.standard = sparse.diags_array(np.r_[self.spreads, 0]) @ referenced @ self.centred

    @cached_property
    def sharing(self) -> sparse.csr_array:
        """By encoded column and feature, the part of the column that is the feature's."""
        position = {name: index for index, name in enumerate(self.columns)}
        entries = []
        for index, column in enumerate(self.encoded):
            features = {self.variables[variable].feature for variable in column.monomial}
            entries += [(index, position[name], 1 / len(features)) for name in features]
        return _matrix(entries, self.width, len(position))

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the rows as the estimator sees them."""
        if not len(rows):
            return np.empty((0, self.width))
        with isolated():
            return self._preprocessor.transform(rows)

    @cached_property
    def fills(self) -> dict[Hashable, float]:
        """By feature, what a gap in a number or rank counts as."""
        values = zip(self.variables, self.variable_values(self._gaps)[0].tolist(), strict=True)
        return {v.feature: value for v, value in values if v.name == v.feature}

    def variable_values(self, rows: pd.DataFrame) -> np.ndarray:
        """Return each of ``variables`` in its own units, with gaps filled."""
        encoded, values = self.encode(rows), np.empty((len(rows), len(self.variables)))
        for place, column in enumerate(self.encoded):
            if len(column.factors) == 1:
                scaling = column.affine
                values[:, column.monomial[0]] = (encoded[:, place] - scaling.offset) / scaling.slope
        return values

    def centred_values(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the value of each column that ``centred`` has a coefficient for."""
        centred = (self.variable_values(rows) - [v.mean for v in self.variables]).T
        return np.transpose([math.prod(centred[i] for i in c.monomial) for c in self.encoded])

    def _add(self, variable: _Variable, scaling: Affine) -> None:
        self.encoded.append(_Column(((len(self.variables), scaling),)))
        self.variables.append(variable)

    def _add_levels(self, problem: Problem, parts: list[Part], encoder: OneHotEncoder) -> None:
        encoded = zip(parts, encoder.categories_, encoder.infrequent_categories_, strict=True)
        weights = _given(problem)[problem.train].weights
        for part, levels, rare in encoded:
            feature = part.column.name
            codes, seen = pd.factorize(problem.X[feature].iloc[problem.train])
            n_missing, *counts = np.bincount(codes + 1, weights, len(seen) + 1)
            by_level = dict(zip(seen.tolist(), counts, strict=True))
            pooled = pd.Index(levels).isin([] if rare is None else rare)
            columns = [*levels[~pooled, None], *[levels[pooled]] * pooled.any().item()]
            for position, members in enumerate(columns):
                n_rows = sum(by_level.get(member, n_missing) for member in members)
                level = members.tolist()[0] if len(members) == 1 else "(other)"
                variable = _indicator(feature, level, n_rows / weights.sum())
                if position == 0 and encoder.drop:
                    self._left_out[feature] = variable
                else:
                    self._add(variable, Affine())

    def _add_others(self, problem: Problem, parts: list[Part], steps: list[Any]) -> None:
        features, first = [part.column.name for part in parts], parts[0]
        every = first.order or first.group == LEVELS
        rows = problem.sample(problem.train, None if every else MEASURED_ROWS)
        X = problem.X[features[0] if first.flat else features].iloc[rows]
        scaling = affine(steps[-1])
        for step in steps[:-1] if scaling and not isinstance(steps[-1], SimpleImputer) else steps:
            X = step.transform(X)
        X = np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)
        named = [(part, name) for part in parts if part.terms for name in part.terms(steps[-1])]
        means = (own := _given(problem)[rows]).mean(X.T)
        spreads = np.sqrt(own.mean((X - means).T ** 2))
        measures = means, spreads, _per_column(scaling or Affine(), len(named))
        for (part, name), mean, spread, scaled in zip(named, *measures, strict=True):
            feature = part.column.name
            variable = _Variable(feature, name, mean, spread, max(abs(mean) + 3 * spread, 1))
            if part.order and not part.column.order:  # Two levels, as 0 and 1.
                self._left_out[feature] = _indicator(feature, part.order[0], 1 - mean)
                variable = _indicator(feature, part.order[1], mean)
            self._add(variable, scaled)
        if first.group == LEVELS:
            self.reference_levels[features[0]] = problem.levels(features[0])[0]

    def _add_products(self, parts: list[Part], sides: ColumnTransformer) -> None:
        factors = []
        for side, part in zip(SIDES, parts, strict=True):
            steps = _steps_of(sides.named_transformers_[side])
            own = [i for i, v in enumerate(self.variables) if v.feature == part.column.name]
            place = sides.output_indices_[side]  # A date has more variables than it crosses.
            scalings = _per_column(_chain(steps), place.stop - place.start)
            factors.append(list(zip(own, scalings, strict=False)))
        self.encoded += map(_Column, product(*factors))

    def _referenced(
        self, problem: Problem, encoding: Encoding
    ) -> tuple[list[list[_Variable]], sparse.csr_array]:
        """Return the terms, and the matrix that takes each category's reference from its levels."""
        terms: list[list[_Variable]] = []
        entries: list[tuple[int, int, float]] = [(-1, self.width, 1)]
        columns = enumerate([self.variables[i] for i, _ in c.factors] for c in self.encoded)
        for (is_level, feature), run in groupby(columns, lambda c: _category(c[1])):
            members, reference = list(run), -1
            if is_level:
                left_out = self._left_out.get(feature)
                members = [(-1, [left_out]), *members] if left_out else members
                if not (left_out and encoding.keep_origin):  # The origin is that level's.
                    by_level = {term[0].name: (place, term) for place, term in members}
                    declared = [level_name(feature, v) for v in problem.columns[feature].declared]
                    members = [by_level.pop(n) for n in declared if n in by_level]
                    members += by_level.values()
                reference, (first,) = members.pop(0)
                self.reference_levels[feature] = first.level
                entries.append((-1, reference, 1))
            for place, term in members:
                entries += [(len(terms), place, 1), (len(terms), reference, -1)]
                terms.append(term)
        for feature, left_out in self._left_out.items():  # It may be the only level.
            self.reference_levels.setdefault(feature, left_out.level)
        size = len(terms) + 1
        kept = [(row % size, column, weight) for row, column, weight in entries if column >= 0]
        return terms, _matrix(kept, size, self.width + 1)

    def restatement(self, centred: bool) -> sparse.csr_array:
        """Multiply out each column, in the variables or in their distances from their means."""
        position = {column.monomial: index for index, column in enumerate(self.encoded)}
        position[()] = self.width
        entries = [(self.width, self.width, 1.0)]
        for index, column in enumerate(self.encoded):
            expanded: dict[Monomial, float] = {(): column.scaling.slope}
            for variable, scaling in sorted(column.factors, key=lambda factor: factor[0]):
                scaling = Affine(1, centred * self.variables[variable].mean).then(scaling)
                before, expanded = expanded, defaultdict(float)
                for monomial, weight in before.items():
                    expanded[*monomial, variable] += weight * scaling.slope
                    expanded[monomial] += weight * scaling.offset
            entries.append((self.width, index, column.scaling.offset))
            entries += [(position[monomial], index, w) for monomial, w in expanded.items()]
        return _matrix(entries, self.width + 1, self.width + 1)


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
    return {name: _steps_of(each) for name, each in (groups or {NUMBERS: preprocessor}).items()}


def _steps_of(transformer: Any) -> list[Any]:
    return list(transformer) if isinstance(transformer, Pipeline) else [transformer]


def _chain(steps: Sequence[Any]) -> Affine:
    return reduce(Affine.then, filter(None, map(affine, steps)), Affine())


def _numeric_columns(steps: Sequence[Any], count: int) -> list[_Column]:
    at = next((i for i, s in enumerate(steps) if isinstance(s, PolynomialFeatures)), len(steps))
    factors = list(enumerate(_per_column(_chain(steps[:at]), count)))
    if at == len(steps):
        return [_Column((factor,)) for factor in factors]
    powers = steps[at].powers_
    return [
        _Column(tuple(factors[i] for i in np.repeat(np.arange(count), each)), scaling)
        for each, scaling in zip(powers, _per_column(_chain(steps[at:]), len(powers)), strict=True)
    ]


def _indicator(feature: Hashable, level: Any, share: float) -> _Variable:
    name, spread = level_name(feature, level), math.sqrt(max(share * (1 - share), 0))
    return _Variable(feature, name, share, spread, 1, "(missing)" if pd.isna(level) else level)


def _category(term: list[_Variable]) -> tuple[bool, Hashable]:
    """Return whether a term is one level of a category, and the name of its first feature."""
    return term[0].level is not None, term[0].feature


def _name(term: list[_Variable]) -> Hashable:
    if len(term) == 1:
        return term[0].name
    # Columns named by number would otherwise read as arithmetic.
    return " × ".join(
        (v.name if isinstance(v.name, str) else f"[{v.name}]")
        + str(power).translate(SUPERSCRIPTS) * (power > 1)
        for v, power in Counter(term).items()
    )


def _matrix(entries: Sequence[tuple[int, int, float]], *shape: int) -> sparse.csr_array:
    """Return the sums of the entries at each row and column."""
    rows, columns, weights = zip(*entries, strict=True)
    return sparse.csr_array((np.array(weights, dtype=float), (rows, columns)), shape=shape)


def _measures(problem: Problem, feature: Hashable) -> tuple[float, float, float]:
    """Return a feature's mean, spread and largest size in training, with gaps at the mean."""
    column = problem.X[feature].to_numpy(dtype=float)[problem.train]
    rows, known = _given(problem)[problem.train], ~np.isnan(column)
    if not (present := Rows(column, rows.weight)[known]).total:
        return 0.0, 0.0, 0.0
    spread = math.sqrt(present.variance() * present.total / rows.total)
    return present.mean(), spread, abs(present.y).max()


def _given(problem: Problem) -> Rows:
    """Return the rows with the user's weights, which an exposure does not change."""
    rows = (problem.original or problem).rows
    return Rows(rows.y, rows.weight)


def _per_column(change: Affine, count: int) -> list[Affine]:
    slopes, offsets = (np.broadcast_to(v, count).tolist() for v in (change.slope, change.offset))
    return list(map(Affine, slopes, offsets))


def _distinct(names: Iterable[Hashable]) -> Iterator[Hashable]:
    """Number the repeats among the names, since a made-up name can equal a column's."""
    counts: Counter[Hashable] = Counter()
    for name in names:
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name} ({counts[name]})"
