"""Logistic regression: Newton steps from the solution at the last C."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from scipy.linalg import helmert
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_class_weight

from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut, output

MOST_COEFFICIENTS = 400  #: With more, a Newton step costs more than a whole fit.
MOST_STEPS = 30
#: Where classes nearly separate or coefficients are many, the optimum is flat and scikit-learn
#: stops short of it. That is so once the rows in doubt are fewer than this for each coefficient.
DOUBTFUL_ROWS = 1.0
WIDEST = 30  #: Nor does it converge on columns with a larger root mean square.


class _Objective:
    """The total loss, of coefficients that sum to zero across the classes, as at the optimum."""

    def __init__(self, model: Any, rows: FoldData) -> None:
        classes, y = np.unique(rows.y, return_inverse=True)
        self.intercept = model.fit_intercept
        self.columns = self.design(rows.X)
        self.truth = (np.arange(len(classes))[:, None] == y).astype(float)
        self.weights = np.ones(len(y)) if rows.weight is None else rows.weight
        if model.class_weight:
            # Before scikit-learn 1.7, balanced classes go by their rows and not by their weights.
            weighs = "sample_weight" in signature(compute_class_weight).parameters
            more = {"sample_weight": rows.weight} if weighs else {}
            by_class = compute_class_weight(model.class_weight, classes=classes, y=rows.y, **more)
            self.weights = self.weights * by_class[y]
        self.contrasts = np.array([[-0.5], [0.5]]) if len(classes) == 2 else helmert(len(classes)).T
        self.penalised = np.arange(len(self.columns)) < rows.X.shape[1]
        self.shape = len(classes) - 1, len(self.columns)

    def design(self, X: np.ndarray) -> np.ndarray:
        columns = np.ones((X.shape[1] + self.intercept, len(X)))
        columns[: X.shape[1]] = X.T
        return columns

    def probabilities(self, coefficients: np.ndarray, columns: np.ndarray) -> np.ndarray:
        scores = self.contrasts @ coefficients @ columns
        scores -= scores.max(axis=0)
        return np.divide(np.exp(scores, out=scores), scores.sum(axis=0), out=scores)

    def gradient(self, chances: np.ndarray) -> np.ndarray:
        return self.contrasts.T @ ((chances - self.truth) * self.weights @ self.columns.T)

    def hessian(self, chances: np.ndarray) -> np.ndarray:
        means, (size, width) = self.contrasts.T @ chances, self.shape
        blocks = np.empty((size, width, size, width))
        for i, j in zip(*np.triu_indices(size), strict=True):
            bend = self.contrasts[:, i] * self.contrasts[:, j] @ chances - means[i] * means[j]
            blocks[i, :, j] = blocks[j, :, i] = (
                self.columns * (bend * self.weights) @ self.columns.T
            )
        return blocks.reshape(size * width, -1)


def _path(model: Any, rows: FoldData, costs: Sequence[float]) -> Iterator[np.ndarray] | None:
    usual = LogisticRegression()
    plain = all(getattr(model, n, None) == getattr(usual, n, None) for n in ("penalty", "l1_ratio"))
    converges = model.max_iter >= usual.max_iter and model.tol <= usual.tol
    if not (plain and converges and model.solver in ("lbfgs", "newton-cg", "newton-cholesky")):
        return None
    rows = replace(
        rows, X=np.asarray(rows.X, dtype=float), X_check=np.asarray(rows.X_check, dtype=float)
    )
    size = (len(np.unique(rows.y)) - 1) * rows.X.shape[1]
    if not (0 < size <= MOST_COEFFICIENTS and np.square(rows.X).mean(axis=0).max() <= WIDEST**2):
        return None
    return _newton(model, rows, costs)


def _newton(model: Any, rows: FoldData, costs: Sequence[float]) -> Iterator[np.ndarray]:
    objective, total = _Objective(model, rows), len(rows.y)
    coefficients, check = np.zeros(objective.shape), objective.design(rows.X_check)
    chances = objective.probabilities(coefficients, objective.columns)
    slope, bend, steady = objective.gradient(chances), objective.hessian(chances), True
    tolerance = (total if rows.weight is None else rows.weight.sum()) * model.tol / 4
    for cost in costs:
        penalty, last = objective.penalised / cost, np.inf
        ridge = np.diag(np.tile(penalty + 1e-10, len(coefficients)))
        for _ in range(MOST_STEPS * steady):
            gradient = slope + penalty * coefficients
            if (size := np.abs(gradient).max()) <= tolerance:
                break
            if size > last / 4:  # The curvature serves for as long as the steps gain quickly.
                bend = objective.hessian(chances)
            step = np.linalg.solve(bend + ridge, gradient.ravel())
            coefficients, last = coefficients - step.reshape(objective.shape), size
            chances = objective.probabilities(coefficients, objective.columns)
            before, slope = slope, objective.gradient(chances)
            bend = _corrected(bend, step, (before - slope).ravel())
        else:
            steady = False
        doubt = total - np.square(chances).sum()
        if steady := steady and doubt >= DOUBTFUL_ROWS * coefficients.size:
            yield objective.probabilities(coefficients, check).T
        else:
            yield output(rows.fit(model.set_params(C=cost, warm_start=False)), rows.X_check)


def _corrected(bend: np.ndarray, step: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The curvature, brought in line with how a step changed the slope (BFGS)."""
    expected = bend @ step
    if min(step @ change, step @ expected) <= 0:
        return bend
    return (
        bend
        + np.outer(change, change / (step @ change))
        - np.outer(expected, expected / (step @ expected))
    )


COST = Shortcut((LogisticRegression,), "C", _path)
