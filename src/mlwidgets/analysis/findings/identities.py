"""Columns of which the target is an exact sum, difference, product or ratio."""

import numpy as np
from scipy.linalg import qr, solve_triangular

FEWEST_ROWS = 30
EXACT_SHARE = 0.98


def parts(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The places in ``X`` of the columns that make ``y``. Several sets of them may."""
    left = np.flatnonzero(np.isfinite(X).mean(axis=0) > 0.8)
    left, found = left[: len(y) // 2], []
    while len(left) > 1:
        rows = np.isfinite(X[:, left]).all(axis=1)
        known = X[rows][:, left], y[rows]
        if rows.sum() < FEWEST_ROWS or not len(used := _summed(*known) or _multiplied(*known)):
            break
        found += left[used].tolist()
        left = np.delete(left, used)
    return found


def _summed(X: np.ndarray, y: np.ndarray) -> list[int]:
    weights = _whole_weights(X, y)
    exact = np.abs(weights).max() == 1 and np.count_nonzero(weights) > 1 and _equal(X @ weights, y)
    return np.flatnonzero(weights).tolist() if exact else []


def _multiplied(X: np.ndarray, y: np.ndarray) -> list[int]:
    """A constant factor is allowed, as in a percentage, and so is a square."""
    X, y = X[y != 0], y[y != 0]
    usable = np.flatnonzero((X != 0).all(axis=0))
    if len(y) < FEWEST_ROWS or len(usable) < 2:
        return []
    powers = _whole_weights(np.log(np.abs(X[:, usable])), np.log(np.abs(y)))
    if np.count_nonzero(powers) < 2 or np.abs(powers).max() > 2:
        return []
    with np.errstate(all="ignore"):
        product = np.prod(X[:, usable] ** powers, axis=1)
        exact = _equal(product * np.median(y / product), y)
    return usable[powers != 0].tolist() if exact else []


def _whole_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Least squares, rounded. A column that the others already make gets no weight."""
    X, weights = X - X.mean(axis=0), np.zeros(X.shape[1])
    sizes = np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    Q, R, order = qr(X / sizes, mode="economic", pivoting=True, check_finite=False)
    if rank := np.count_nonzero(np.abs(np.diag(R)) > 1e-8):
        weights[order[:rank]] = solve_triangular(R[:rank, :rank], Q[:, :rank].T @ (y - y.mean()))
    return np.rint(weights / sizes)


def _equal(made: np.ndarray, y: np.ndarray) -> bool:
    """To the last digit that ``y`` was written with."""
    digit = next((10.0**-d for d in range(7) if np.array_equal(y, y.round(d))), 0)
    slack = np.minimum(1.01 * digit + 1e-6 * np.abs(y), 0.02 * y.std())
    return bool(np.mean(np.abs(made - y) <= slack) >= EXACT_SHARE)
