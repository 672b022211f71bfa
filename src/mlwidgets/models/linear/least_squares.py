"""Ordinary least squares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LinearRegression

from mlwidgets.models.algorithm import Values
from mlwidgets.models.linear.base import FIT_INTERCEPT, LinearAlgorithm, degree_param
from mlwidgets.models.linear.design import Design
from mlwidgets.models.linear.ridge_path import ridge_fits
from mlwidgets.models.param import Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem

RANK_CUTOFF = 1e-12  #: scikit-learn's default, 1e-6, silently drops columns that do matter.


class LeastSquares(LinearAlgorithm):
    name = "least_squares"
    title = "Least squares"
    swept = "degree"
    tuned = False
    floored = False

    def params(self, problem: Problem) -> Sequence[Param]:
        return degree_param(problem), FIT_INTERCEPT

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        # Scaling cannot change the least-squares fit, but without it the solver loses digits.
        return replace(super().encoding(problem, values), scale="standard")

    def estimator(self, problem: Problem, values: Values) -> LinearRegression:
        model = LinearRegression(fit_intercept=values["fit_intercept"])
        # Before scikit-learn 1.7 it has no such setting, and no such default.
        return model.set_params(tol=RANK_CUTOFF) if hasattr(model, "tol") else model

    def fast_fits(self, design: Design, settings: Sequence[Values]) -> np.ndarray | None:
        return ridge_fits(design, np.zeros(len(settings)))
