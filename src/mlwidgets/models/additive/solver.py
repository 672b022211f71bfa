"""Fit the coefficients of a given structure, to the optimum that scikit-learn's steps have."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import minimize, nnls

from mlwidgets.models.additive.design import Design
from mlwidgets.models.additive.evidence import factorised

TOLERANCE = 1e-7  #: On each coefficient, in standard errors.
FIRST_STEPS, MOST_STEPS = 6, 300
ROUNDS = 8  #: Of choosing the shapes that a monotone curve uses.


@dataclass(frozen=True, eq=False)
class Solution:
    """Coefficients, with the gradient of the loss alone there, and its Hessian near by."""

    coef: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray
    used: np.ndarray  #: False for the shapes that would turn a monotone curve back.


@dataclass(frozen=True, eq=False)
class Solver:
    """Minimises the loss plus ``penalty / 2`` times the squared coefficients."""

    design: Design
    penalty: float
    noise: float
    one_step: bool = False  #: Whether one Newton step is enough, which needs no pass over the rows.

    def solve(self, near: Solution | None = None) -> Solution:
        """Return the optimum. A solution ``near`` by changes nothing but the time."""
        signs = np.zeros(self.design.width)
        for term, part in zip(self.design.terms, self.design.columns, strict=True):
            signs[part] = term.direction
        solution = near or self._start()
        if not signs.any():
            return self._minimised(solution, solution.used)
        for number in range(ROUNDS):
            used = self._feasible(solution, signs)
            if number and (used == solution.used).all():
                break
            solution = self._minimised(solution, used)
        while (wrong := signs * solution.coef[:, 0] < 0).any():
            solution = self._minimised(solution, solution.used & ~wrong)
        return solution

    def factor(self, hessian: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Return the lower Cholesky factor of the penalised Hessian of some coefficients."""
        return factorised(hessian[chosen][:, chosen], self._penalties[chosen, 0])

    @property
    def _penalties(self) -> np.ndarray:
        return np.c_[[0, *[self.penalty] * (self.design.width - 1)]]

    def _start(self) -> Solution:
        design, used = self.design, np.ones(self.design.width, dtype=bool)
        coef = design.start()
        if not design.link.is_quadratic:
            coef = self._descended(coef, design.hessian(coef), used, FIRST_STEPS)
        return Solution(coef, design.loss(coef)[1], design.hessian(coef), used)

    def _minimised(self, near: Solution, used: np.ndarray) -> Solution:
        coef, hessian = near.coef * used[:, None], near.hessian
        if not (self.one_step or self.design.link.is_quadratic):
            coef = self._descended(coef, hessian, used, MOST_STEPS)
            return Solution(coef, self.design.loss(coef)[1], hessian, used)
        slope = near.gradient + hessian @ (coef - near.coef) + self._penalties * coef
        coef[used] -= cho_solve((self.factor(hessian, used), True), slope[used], check_finite=False)
        return Solution(coef, near.gradient + hessian @ (coef - near.coef), hessian, used)

    def _descended(
        self, coef: np.ndarray, hessian: np.ndarray, used: np.ndarray, steps: int
    ) -> np.ndarray:
        """Run L-BFGS on the ``used`` coefficients, in units that make the Hessian the identity."""
        factor, shape = self.factor(hessian, used) / np.sqrt(self.noise), coef[used].shape
        penalties, unchecked = self._penalties, {"lower": True, "check_finite": False}

        def moved(step: np.ndarray) -> np.ndarray:
            result = coef.copy()
            result[used] += solve_triangular(factor, step.reshape(shape), "T", **unchecked)
            return result

        def objective(step: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self.design.loss(at := moved(step))
            slope = solve_triangular(factor, (gradient + penalties * at)[used], **unchecked)
            return (loss + (penalties * at**2).sum() / 2) / self.noise, slope.ravel() / self.noise

        options = {"maxiter": steps, "gtol": TOLERANCE, "ftol": 1e-15, "maxcor": 20}
        start = np.zeros(shape).ravel()
        return moved(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)

    def _feasible(self, near: Solution, signs: np.ndarray) -> np.ndarray:
        """Return which coefficients stay free at the optimum of the loss's quadratic model."""
        order, count = np.argsort(signs != 0, kind="stable"), np.count_nonzero(signs)
        factor, bound = self.factor(near.hessian, order), order[-count:]
        pull = (near.hessian @ near.coef - near.gradient)[order, 0]
        target = solve_triangular(factor, pull, lower=True)[-count:]
        used = np.ones(len(signs), dtype=bool)
        used[bound] = nnls(factor[-count:, -count:].T * signs[bound], target, maxiter=30 * count)[0]
        return used
