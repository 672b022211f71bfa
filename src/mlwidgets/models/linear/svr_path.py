"""LinearSVR's optimum at many settings, each starting from the one before.

The objective is ``|w|²/2 + C Σ weight loss(max(|y - Xw| - epsilon, 0))``. The intercept is one
more column, as in liblinear. The squared loss is piecewise quadratic, so Newton's method solves it.
The absolute loss is solved by the method of multipliers: Newton's method on the loss with its
corners rounded, until the duality gap of the true problem is small. Once the fit moves little, only
the rows near the tube's edge take part, and the rest are checked afterwards.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize

from mlwidgets.models.linear.design import Design

GAP = 3e-6  #: The duality gap to reach, as a share of the objective.
ROUGH_GAP = 3e-3  #: The same, for a preview.
DECREMENT = 1e-9  #: Newton's method stops when it expects to gain less than this share.
MOST_ROUNDS = 40
MOST_STEPS = 200


class SVRSetting(NamedTuple):
    squared: bool
    C: float
    epsilon: float


def svr_fits(design: Design, settings: Sequence[SVRSetting], intercept: bool) -> np.ndarray | None:
    """Return the fit at each setting in the target's units, or None if one does not converge."""
    X = design.matrix()
    centre = X[:, -1].mean() if intercept else 0.0  # The target's scaler takes no weights.
    spread = X[:, -1].std()
    if spread <= len(X) * np.finfo(float).eps * abs(X[0, -1]):
        spread = 1.0
    y = (X[:, -1] - centre) / spread
    X[:, -1] = intercept
    basis = None
    if X.shape[1] > len(X):  # The solution lies in the span of the rows.
        basis, triangle = np.linalg.qr(X.T)
        X = np.ascontiguousarray(triangle.T)

    weights = np.ones(len(X)) if design.weight is None else design.weight
    solver = _Solver(X, y, weights, ROUGH_GAP if design.problem.share < 1 else GAP)
    fits = np.empty((X.shape[1], len(settings)))
    for index in sorted(range(len(settings)), key=settings.__getitem__):
        squared, C, epsilon = settings[index]
        try:
            (solver.solve_squared if squared else solver.solve_absolute)(C, epsilon)
        except np.linalg.LinAlgError:
            return None
        fits[:, index] = solver.w * spread
    if basis is not None:
        fits = basis @ fits
    fits[-1] += centre
    return fits


def _call(step: float, function: Callable[[float], float]) -> float:
    return function(step)


class _Solver:
    def __init__(
        self, X: np.ndarray, residuals: np.ndarray, weights: np.ndarray, gap: float
    ) -> None:
        self.X, self.weights, self.gap = X, weights, gap
        self.w = np.zeros(X.shape[1])
        self.residuals = residuals
        self.multipliers = np.zeros(len(X))
        self.curved = np.zeros(len(X), dtype=bool)  #: The rows on the loss's quadratic part.
        self.gram = np.zeros((X.shape[1], X.shape[1]))  #: Their cross-products.
        self.moved = np.inf  #: How far the last solution moved the residuals.
        self.outside_pull = np.zeros(X.shape[1])  #: On ``w``, from rows that are left out of ``X``.
        self.outside_loss = 0.0

    def solve_squared(self, C: float, epsilon: float) -> None:
        self._newton(2 * C, epsilon, np.inf, 0.0)

    def solve_absolute(self, C: float, epsilon: float) -> None:
        rows, columns = self.X.shape
        before, sizes = self.residuals, np.abs(self.residuals)
        # Round the corners widely enough to take in several rows for each column.
        width = max(sizes.mean(), 1e-3) * min(max(20 * columns / rows, 0.01), 1)
        near = np.abs(sizes - epsilon) < 2 * self.moved + 6 * width
        while np.count_nonzero(near) < rows / 2:
            crossed = self._solve_near(near, C, epsilon, width)
            if not crossed.any():
                break
            near |= crossed
        else:
            self._close_gap(C, epsilon, width)
        self.moved = float(np.linalg.norm(self.residuals - before)) / rows**0.5

    def _solve_near(self, near: np.ndarray, C: float, epsilon: float, width: float) -> np.ndarray:
        """Solve as if only rows ``near`` the tube's edge can cross it; return others that do."""

        def sides(residuals: np.ndarray) -> np.ndarray:
            return np.sign(residuals) * ((np.abs(residuals) > epsilon) & ~near)

        slopes, rows = sides(self.residuals), np.flatnonzero(near)
        part = _Solver(self.X[rows], self.residuals[rows], self.weights[rows], self.gap)
        part.w, part.multipliers = self.w, self.multipliers[rows]
        pulls = slopes * self.weights
        part.outside_pull = C * (pulls @ self.X)
        part.outside_loss = C * (pulls @ self.residuals - epsilon * np.abs(pulls).sum())
        part._close_gap(C, epsilon, width)
        residuals = self.residuals - self.X @ (part.w - self.w)
        crossed = sides(residuals) != slopes
        if not crossed.any():
            slopes[rows] = part.multipliers
            self.w, self.residuals, self.multipliers = part.w, residuals, slopes
        return crossed

    def _close_gap(self, C: float, epsilon: float, width: float) -> None:
        for _ in range(MOST_ROUNDS):
            pulls = self._newton(C / width, epsilon, width, width * self.multipliers)
            self.multipliers = pulls / width
            loss = np.maximum(np.abs(self.residuals) - epsilon, 0) @ self.weights
            weighted = self.multipliers * self.weights
            bound = weighted @ self.residuals - epsilon * np.abs(weighted).sum()
            objective = self.w @ self.w / 2 + C * loss + self.outside_loss
            if C * (loss - bound) <= self.gap * objective:
                return
            width /= 3
        raise np.linalg.LinAlgError("The duality gap did not close.")

    def _newton(
        self, weight: float, epsilon: float, width: float, offsets: np.ndarray | float
    ) -> np.ndarray:
        """Minimise with a loss that is quadratic for ``width`` beyond the tube, then straight.

        Returns the loss's slope at each row.
        """
        shifted = self.residuals + offsets

        def slopes(residuals: np.ndarray) -> np.ndarray:
            beyond = residuals - residuals.clip(-epsilon, epsilon) if epsilon else residuals
            return beyond.clip(-width, width) if width < np.inf else beyond

        def descent(step: float) -> float:
            pull = slopes(shifted - step * change) @ weighted_change
            return weight * pull - (self.w + step * direction - self.outside_pull) @ direction

        for _ in range(MOST_STEPS):
            pulls = slopes(shifted)
            sizes = np.abs(shifted)
            self._update_gram((sizes >= epsilon) & (sizes < epsilon + width))
            weighted = pulls * self.weights
            downhill = weight * (weighted @ self.X) + self.outside_pull - self.w
            hessian = weight * self.gram + np.eye(len(self.w))
            direction = np.linalg.solve(hessian, downhill)
            decrement = direction @ downhill
            objective = self.w @ self.w + weight * (weighted @ shifted) + self.outside_loss
            if decrement <= DECREMENT * objective:
                self.residuals = shifted - offsets
                return pulls
            change = self.X @ direction
            step, weighted_change = 1.0, change * self.weights
            if descent(step) < -0.1 * decrement:
                # SciPy keeps its function in a reference cycle, which must not hold these arrays.
                step = optimize.brentq(_call, 0, 1, (descent,), xtol=1e-300, rtol=0.02, disp=False)
            self.w = self.w + step * direction
            shifted -= step * change
        raise np.linalg.LinAlgError("Newton's method did not converge.")

    def _update_gram(self, curved: np.ndarray) -> None:
        changed = np.flatnonzero(curved != self.curved)
        if len(changed) >= np.count_nonzero(curved):
            self.gram[:], changed = 0, np.flatnonzero(curved)
        for first in range(0, len(changed), 8192):
            part = changed[first : first + 8192]
            signed = np.where(curved[part], 1, -1) * self.weights[part]
            rows = self.X[part]
            self.gram += (rows.T * signed) @ rows
        self.curved = curved
