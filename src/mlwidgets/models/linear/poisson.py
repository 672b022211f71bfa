"""Poisson regression, and its fit at every penalty by Newton steps from the last one."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn.linear_model import PoissonRegressor

from mlwidgets.data.naming import counted
from mlwidgets.models.algorithm import Algorithm, Outputs, Values
from mlwidgets.models.linear.base import (
    FIT_INTERCEPT,
    LinearAlgorithm,
    decades,
    degree_param,
    variance_range,
)
from mlwidgets.models.linear.design import Design
from mlwidgets.models.param import Number, Param
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import serial_blas

TOLERANCE = 1e-8  #: Of the loss, for a target whose mean is 1.
MOST_STEPS = 100


class PoissonRegression(LinearAlgorithm):
    name = "poisson"
    title = "Poisson regression"
    swept = "alpha"
    floored = False
    quick_cells = 150_000
    for_counts = True

    def params(self, problem: Problem) -> Sequence[Param]:
        # A column's coefficient is halved where alpha is its variance times the target's mean.
        least, greatest = np.multiply(variance_range(problem), _magnitude(problem.as_fitted))
        grid = decades(1e-6 * least, 100 * greatest, 4)
        alpha = Number(
            name="alpha",
            label="Penalty",
            hint="Higher shrinks the effects",
            default=grid[len(grid) // 4],
            low=grid[0],
            high=grid[-1],
            log=True,
            least=0,
            values=grid,
        )
        return alpha, degree_param(problem), FIT_INTERCEPT

    def estimator(self, problem: Problem, values: Values) -> PoissonRegressor:
        return PoissonRegressor(
            alpha=values["alpha"],
            fit_intercept=values["fit_intercept"],
            solver="newton-cholesky",
            tol=float(f"{TOLERANCE * _magnitude(problem.as_fitted):.0e}"),
        )

    def check(self, problem: Problem, values: Values) -> None:
        if problem.logarithm:
            raise ValueError(f"{self.title} has a log link of its own. Use log_target=False.")
        if n_negative := np.count_nonzero(problem.y < 0):
            raise ValueError(
                f"{self.title} needs a target of 0 or more, and it is negative in "
                f'{counted(int(n_negative), "row")}. Use model="ridge".'
            )
        super().check(problem, values)

    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[object]
    ) -> Outputs | None:
        sums = super().outputs(problem, fold, values, name, grid)
        return sums and (sums[0], map(np.exp, sums[1]))

    @serial_blas()
    def sweep_fold(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[object]
    ) -> np.ndarray | None:
        return Algorithm.sweep_fold(self, problem, fold, values, name, grid)

    def fast_fits(self, design: Design, settings: Sequence[Values]) -> np.ndarray | None:
        alphas = np.array([each["alpha"] for each in settings], dtype=float)
        X = design.matrix()
        y, weight = X[:, -1].copy(), np.ones(len(X)) if design.weight is None else design.weight
        X[:, -1] = settings[0]["fit_intercept"]
        try:
            return poisson_path(X, y, weight, alphas) if alphas.all() and weight @ y else None
        except LinAlgError:
            return None


@cached
def _magnitude(problem: Problem) -> float:
    """Return the power of ten nearest to the mean target, with which the loss grows."""
    mean = abs(problem.rows[problem.train].mean())
    return float(10 ** np.rint(np.log10(mean or 1)))


@np.errstate(over="ignore", invalid="ignore")
def poisson_path(
    X: np.ndarray, y: np.ndarray, weight: np.ndarray, alphas: np.ndarray
) -> np.ndarray:
    """Return a column of coefficients for each alpha. The last of ``X`` has no penalty.

    It goes from the highest penalty down, and keeps a Hessian for as long as steps gain quickly.
    """
    weight = weight / weight.sum()
    level, pull = weight @ y, (weight * y) @ X
    coef, fits = np.zeros(X.shape[1]), np.empty((X.shape[1], len(alphas)))
    coef[-1] = np.log(level) * X[0, -1]
    means = weight * np.exp(X @ coef)
    slope, hessian = means @ X - pull, _hessian(X, means)
    for place in np.argsort(-alphas):
        penalty = np.r_[np.full(len(coef) - 1, alphas[place]), 1e-14 * level]
        factor, last = cho_factor(hessian + np.diag(penalty), check_finite=False), np.inf
        for _ in range(MOST_STEPS):
            gradient = slope + penalty * coef
            step = cho_solve(factor, gradient, check_finite=False)
            if (gain := gradient @ step) <= 1e-5 * TOLERANCE * level:
                break
            if gain > last / 50:
                hessian, last = _hessian(X, means), np.inf
                factor = cho_factor(hessian + np.diag(penalty), check_finite=False)
                continue
            before = means.sum() - coef @ (pull - penalty * coef / 2) + 1e-12 * level
            for share in 0.5 ** np.arange(30):
                moved = coef - share * step
                means = weight * np.exp(X @ moved)
                if means.sum() - moved @ (pull - penalty * moved / 2) <= before:
                    break
            coef, slope, last = moved, means @ X - pull, gain
        else:
            raise LinAlgError("The steps do not converge.")
        fits[:, place] = coef
    return fits


def _hessian(X: np.ndarray, means: np.ndarray) -> np.ndarray:
    scaled = X * np.sqrt(means)[:, None]
    return scaled.T @ scaled
