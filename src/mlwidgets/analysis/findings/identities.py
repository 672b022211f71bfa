"""Columns of which the target is an exact sum, difference, product or ratio."""

import numpy as np
from scipy.linalg import qr, solve_triangular

FEWEST_ROWS = 30
EXACT_SHARE = 0.98
FINE = 0.005  #: A factor whose last digit matters more than this is a count, not a rounded amount.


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
    used = np.flatnonzero(weights)
    if len(used) < 2 or np.abs(weights).max() > 1:
        return []
    rounding = sum(digit for digit in map(_last_digit, X[:, used].T) if digit < 1) / 2
    return used.tolist() if _equal(X @ weights, y, rounding) else []


def _multiplied(X: np.ndarray, y: np.ndarray) -> list[int]:
    """A constant factor is allowed, as in a percentage, and so is a square."""
    X, y = X[y != 0], y[y != 0]
    usable = np.flatnonzero((X != 0).all(axis=0))
    if len(y) < FEWEST_ROWS or len(usable) < 2:
        return []
    powers = _whole_weights(np.log(np.abs(X[:, usable])), np.log(np.abs(y)))
    if np.count_nonzero(powers) < 2 or np.abs(powers).max() > 2:
        return []
    used, powers = usable[powers != 0], powers[powers != 0]
    errors = np.abs(powers * [_last_digit(x) for x in X[:, used].T] / X[:, used]) / 2
    rounding = errors[:, np.median(errors, axis=0) < FINE].sum(axis=1) * np.abs(y)
    with np.errstate(all="ignore"):
        product = np.prod(X[:, used] ** powers, axis=1)
        exact = _equal(product * np.median(y / product), y, 1.1 * rounding)
    return used.tolist() if exact else []


def _whole_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Least squares, rounded. A column that the others already make gets no weight."""
    X, weights = X - X.mean(axis=0), np.zeros(X.shape[1])
    sizes = np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    Q, R, order = qr(X / sizes, mode="economic", pivoting=True, check_finite=False)
    if rank := np.count_nonzero(np.abs(np.diag(R)) > 1e-8):
        weights[order[:rank]] = solve_triangular(R[:rank, :rank], Q[:, :rank].T @ (y - y.mean()))
    return np.rint(weights / sizes)


def _last_digit(x: np.ndarray) -> float:
    return next((10.0**-d for d in range(7) if np.array_equal(x, x.round(d))), 0)


def _equal(made: np.ndarray, y: np.ndarray, rounding: float | np.ndarray) -> bool:
    """To the last digit that ``y`` was written with, and the ``rounding`` of its parts."""
    slack = np.minimum(1.01 * _last_digit(y) + rounding + 1e-6 * np.abs(y), 0.02 * y.std())
    return bool(np.mean(np.abs(made - y) <= slack) >= EXACT_SHARE)
