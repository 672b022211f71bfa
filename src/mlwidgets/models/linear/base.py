"""What least squares, ridge and linear support vector regression have in common."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.naming import counted
from mlwidgets.models.algorithm import Algorithm, Outputs, Values
from mlwidgets.models.linear.design import Design, design
from mlwidgets.models.linear.terms import fitted_terms
from mlwidgets.models.linear.weights import linear_weights
from mlwidgets.models.param import Number, switch
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.models.turns import in_turn
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import serial_blas
from mlwidgets.runtime.isolation import isolated
from mlwidgets.tasks import REGRESSION, Task

MOST_TERMS = 5_000  #: A degree that makes more terms than this is refused.
MOST_CELLS = 100_000_000  #: So is one that makes more training rows × terms than this.
SLIDER_DEGREE = 10
SLIDER_TERMS = 500
SWEPT_CELLS = 5_000_000  #: The default curve leaves out degrees that make more cells than this.

FIT_INTERCEPT = switch("fit_intercept", "Intercept", True)


class LinearAlgorithm(Algorithm):
    """A regression that is linear in polynomial terms of the numbers and in the categories."""

    task: Task = REGRESSION
    quick_cells = 500_000
    sweeps_weighted = True
    options: tuple[str, ...] = ("interactions",)

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        return Encoding(
            problem.scale,
            values["degree"],
            reference_level=True,
            keep_origin=not values["fit_intercept"],
            interactions=problem.interactions,
        )

    def check(self, problem: Problem, values: Values) -> None:
        degree, rows = values["degree"], len(problem.train)
        terms = numeric_terms(problem, degree)
        if degree == 1 or (terms <= MOST_TERMS and terms * rows <= MOST_CELLS):
            return
        limit = (
            f"the limit is {MOST_TERMS:,}"
            if terms > MOST_TERMS
            else f"over {rows:,} rows that is {terms * rows:,} cells, and the limit is "
            f"{MOST_CELLS:,}"
        )
        raise ValueError(
            f"degree={degree} would make {terms:,} terms from "
            f"{counted(numeric_terms(problem, 1), 'numeric column')}; {limit}. "
            "Lower degree, or choose fewer features."
        )

    def fast_fits(self, design: Design, settings: Sequence[Values]) -> np.ndarray | None:
        """Return the fit at each of some settings that share an encoding; None if unsure."""
        raise NotImplementedError

    @serial_blas()
    def sweep_fold(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> np.ndarray | None:
        runs = self._runs(problem, fold, values, name, grid)
        rows = problem.folds[fold][1]
        return np.concatenate([encoded.errors(fits, rows) for _, encoded, fits in runs])

    @serial_blas()
    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> Outputs | None:
        rows, runs = problem.folds[fold][1], self._runs(problem, fold, values, name, grid)
        blocks = (block for _, encoded, fits in runs for block in encoded.blocks(fits, rows))
        return rows, chain.from_iterable(blocks)

    @serial_blas()
    def paths(
        self, problem: Problem, values: Values, name: str, grid: Sequence[Any]
    ) -> pd.DataFrame:
        """Return standardised effects on the training rows by value; NaN for an absent term."""
        parts = []
        for encoding, _, fits in self._runs(problem, None, values, name, grid):
            terms = fitted_terms(problem, encoding)
            parts.append(pd.DataFrame((terms.standard @ fits)[:-1].T, columns=terms.names))
        return pd.concat(parts).set_axis(pd.Index(grid, name=name))

    def _runs(
        self, problem: Problem, fold: int | None, values: Values, name: str, grid: Sequence[Any]
    ) -> Iterator[tuple[Encoding, Design, np.ndarray]]:
        """Yield the fits for each stretch of the grid that shares an encoding."""
        for encoding, run in groupby(grid, lambda v: self.encoding(problem, {**values, name: v})):
            settings = [{**values, name: value} for value in run]
            encoded = design(problem, encoding, fold)
            fits = self.fast_fits(encoded, settings)
            if fits is None:
                matrix = encoded.matrix()
                estimators = [self.estimator(problem, each) for each in settings]
                with isolated(), in_turn(estimators[0]):
                    train = Rows(matrix[:, -1], encoded.weight)
                    fitted = [train.fit(each, matrix[:, :-1]) for each in estimators]
                fits = np.array([linear_weights(each) for each in fitted]).T
            yield encoding, encoded, fits


def degree_param(problem: Problem) -> Number:
    """Return the degree, with a slider that stops where the table can take no more terms."""
    rows = len(problem.train)
    degrees = [1]
    for degree in range(2, SLIDER_DEGREE + 1):
        terms = numeric_terms(problem, degree)
        determined = degree == 2 or terms < problem.smallest_fold
        if determined and 0 < terms <= SLIDER_TERMS and terms * rows <= MOST_CELLS:
            degrees.append(degree)
    return Number(
        name="degree",
        label="Curve degree",
        hint="1 is a straight line",
        default=1,
        low=1,
        high=degrees[-1],
        integer=True,
        least=1,
        most=50,
        why_most="beyond which the powers overflow",
        values=tuple(
            d for d in degrees if d == 1 or numeric_terms(problem, d) * rows <= SWEPT_CELLS
        ),
    )


def decades(low: float, high: float, steps: int) -> tuple[float, ...]:
    """Return ``steps`` values to each power of ten, from about ``low`` to about ``high``."""
    first, last = (round(math.log10(end)) * steps for end in (low, high))
    return tuple(float(f"{10 ** (step / steps):.3g}") for step in range(first, last + 1))


@cached
def variance_range(problem: Problem) -> tuple[float, float]:
    """Return roughly the least and greatest variance of a scaled column."""
    if problem.scale:
        return (1.0, 1.0) if problem.scale == "standard" else (0.1, 0.1)

    sample = problem.X.iloc[problem.train[:: len(problem.train) // 1000 + 1]]
    variances = sample.drop(columns=list(problem.categories)).var().to_numpy(dtype=float)
    variances = variances[np.isfinite(variances) & (variances > 1e-20)]
    return variances.min(initial=1.0), variances.max(initial=1.0)


def numeric_terms(problem: Problem, degree: int) -> int:
    """Count the terms that a degree makes from the numeric columns."""
    return math.comb(problem.X.shape[1] - len(problem.categories) + degree, degree) - 1
