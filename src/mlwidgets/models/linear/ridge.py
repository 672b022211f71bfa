"""Ridge regression."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from mlwidgets.models.algorithm import Values
from mlwidgets.models.linear.base import (
    FIT_INTERCEPT,
    LinearAlgorithm,
    decades,
    degree_param,
    variance_range,
)
from mlwidgets.models.linear.design import Design
from mlwidgets.models.linear.ridge_path import ridge_fits
from mlwidgets.models.param import Number, Param
from mlwidgets.models.problem import Problem


class RidgeRegression(LinearAlgorithm):
    name = "ridge"
    title = "Ridge regression"
    swept = "alpha"

    def params(self, problem: Problem) -> Sequence[Param]:
        # A column's coefficient is halved where alpha is its variance times the number of rows.
        least, greatest = variance_range(problem)
        grid = decades(
            1e-3 * least * min(problem.train_weight / len(problem.train), 1),
            100 * problem.train_weight * greatest,
            5,
        )
        alpha = Number(
            name="alpha",
            label="Penalty",
            hint="Higher shrinks the effects",
            default=1.0,
            low=grid[0],
            high=grid[-1],
            log=True,
            least=0,
            values=grid,
        )
        return alpha, degree_param(problem), FIT_INTERCEPT

    def estimator(self, problem: Problem, values: Values) -> Ridge:
        return Ridge(alpha=values["alpha"], fit_intercept=values["fit_intercept"])

    def for_sample(self, problem: Problem, values: Values) -> Values:
        return {**values, "alpha": values["alpha"] * problem.share}

    def fast_fits(self, design: Design, settings: Sequence[Values]) -> np.ndarray | None:
        return ridge_fits(design, np.array([each["alpha"] for each in settings], dtype=float))
