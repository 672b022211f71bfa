"""Columns from which the target follows by exact arithmetic.

Each family of formulas undoes one step on the target, in every way at once, and reads the rest off
one least-squares fit. Only plain weights count: ``2a + 3b`` is a law to be learnt.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr, solve_triangular

FEWEST_ROWS, ROWS = 30, 140
MOST_COMPOUND = 30  #: Among more columns, only plain sums and products are looked for.
EXACT_SHARE = 0.98
FINE = 0.005  #: A part whose last digit matters more than this is a count, not a rounded amount.
OWN_DIGIT, PARTS_DIGITS = 0.1, 0.02  #: The most that rounding explains, in the target's deviations.
NEARLY = 0.99  #: Where discounts leave a product short of this, surcharges will not make it exact.


class Formulas(NamedTuple):
    values: Callable[[np.ndarray], np.ndarray]  #: Of the columns; a column for each formula.
    uses: np.ndarray  #: Columns by formulas.


def parts(X: np.ndarray, y: np.ndarray) -> list[int]:
    """Return the places in ``X`` of the columns that make ``y``. Several sets of them may."""
    if np.count_nonzero(y) >= 2 * FEWEST_ROWS or np.mean(y == 0) < 0.1:
        X, y = X[y != 0], y[y != 0]  # no logarithm or quotient can be taken there
    gaps = np.isnan(X)
    X = np.where(gaps & (gaps.mean(axis=0) > 0.2), 0, X)  # as a spreadsheet adds them up
    left, sets = np.argsort(gaps.mean(axis=0) > 0.2, kind="stable")[: len(y) // 2], []
    while len(left) > 1:
        rows = np.flatnonzero(np.isfinite(X[:, left]).all(axis=1))[: max(ROWS, 4 * len(left))]
        with np.errstate(all="ignore"):
            used = _simplest(X[rows][:, left], y[rows]) if len(rows) >= FEWEST_ROWS else []
        if len(used) < 2:
            break
        sets += left[used].tolist()
        left = np.delete(left, used)
    return sets


def _simplest(X: np.ndarray, y: np.ndarray) -> list[int]:
    errors = y - X @ _weights(X, y[:, None])[0][:, 0]
    kept = np.argsort(np.abs(errors - np.median(errors)))[: len(y) - len(y) // 70]
    X, y, spread = X[kept], y[kept], y[kept].std()  # a few slips would bend every fit
    for family in (_sums, _products):
        for formulas in family(X, y):
            if not formulas.uses.any():
                continue
            errors = np.abs(formulas.values(X) - y[:, None])
            close = np.mean(errors < (OWN_DIGIT + PARTS_DIGITS) * spread, axis=0) >= EXACT_SHARE
            if not close.any():
                continue
            usual = np.where(close, np.fmin(errors, spread).mean(axis=0), np.inf) + 1e-9 * spread
            at = int(
                np.argmin(np.where(usual < 2 * usual.min(), formulas.uses.sum(axis=0), np.inf))
            )
            if np.mean(errors[:, at] <= _rounding(formulas, at, X, y)) >= EXACT_SHARE:
                return np.flatnonzero(formulas.uses[:, at]).tolist()
    return []


def _sums(X: np.ndarray, y: np.ndarray) -> Iterator[Formulas]:
    """Try ``a + b - c``, weighted means, ``(a - b) * c``, ``(a - b) / a`` and ``a / (a + b)``."""
    width = X.shape[1]
    others = np.arange(width * (width <= MOST_COMPOUND))
    owners = np.concatenate([[-1], others, others, others])
    inverse = np.arange(len(owners)) > 2 * len(others)

    def factors(X: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(X)), X[:, others], 1 / X[:, others], X[:, others]])

    goals = y[:, None] / factors(X)
    weights = _weights(X, np.where(inverse, 1 / goals, goals))[0]
    shares, weights = weights[:, 0].round(2), np.rint(weights / np.abs(weights).max(axis=0))
    if shares.min() >= 0 and np.isclose(shares.sum(), 1):
        weights[:, 0] = shares

    def unscaled(X: np.ndarray) -> np.ndarray:
        sums = X @ weights
        return factors(X) * np.where(inverse, 1 / sums, sums)

    sizes = np.abs(made := unscaled(X)).sum(axis=0)
    scale = np.sign(y @ made) * np.abs(y).sum() / sizes
    uses = (weights != 0) | (np.arange(width)[:, None] == owners)
    yield Formulas(lambda X: scale * unscaled(X), uses)


def _products(X: np.ndarray, y: np.ndarray) -> Iterator[Formulas]:
    """Try ``a * b`` and ``a / b²``; ``a * b + c``; and with rates, ``a * b * (1 - c)``."""
    high = X.max(axis=0)
    rates = np.flatnonzero((X.min(axis=0) >= 0) & (high < 100) & (high > 0))
    whole = np.where(high[rates] < 1, 1, 100)
    # Each factor is its start plus its slope times a column.
    factors = [(place, 0.0, 1.0) for place in np.flatnonzero((X != 0).all(axis=0))]
    yield _product(X, y, factors)[0]
    for sign in (-1, 1) if len(rates) and X.shape[1] <= MOST_COMPOUND else ():
        factors = factors + [(at, 1.0, sign / unit) for at, unit in zip(rates, whole, strict=True)]
        formulas, explained = _product(X, y, factors)
        yield formulas
        if explained < NEARLY:
            break


def _product(X: np.ndarray, y: np.ndarray, factors: list[tuple]) -> tuple[Formulas, float]:
    """Fit whole powers of the factors, plus or minus a column; and say what any powers explain."""
    width = X.shape[1]
    places, starts, slopes = np.reshape(factors, (-1, 3)).T
    places = places.astype(int)
    terms = np.zeros((width, 1))
    if width <= MOST_COMPOUND:
        terms = np.hstack([terms, np.eye(width), -np.eye(width)])

    def logarithms(X: np.ndarray) -> np.ndarray:
        return np.log(np.abs(starts + slopes * X[:, places]))

    rest, known = y[:, None] - X @ terms, logarithms(X)
    goals = np.log(np.abs(rest))
    powers, explained = _weights(known, goals)
    powers = np.rint(powers)
    uses = (np.arange(width)[:, None] == places) @ (powers != 0)
    plain = (np.abs(powers).max(axis=0, initial=0) <= 2) & (uses.sum(axis=0) > 1)
    plain[0] = np.abs(powers[:, 0]).max(initial=0) <= 2
    terms, powers = terms[:, plain], powers[:, plain]
    digits = np.median(goals[:, plain] - known @ powers, axis=0) / np.log(10)
    # Beside an added column, any factor but that of a per cent or a unit is a weight.
    scale = np.sign(rest[:, plain]) * 10 ** np.where(terms.any(axis=0), np.rint(digits), digits)
    formulas = Formulas(
        lambda X: X @ terms + scale * np.exp(logarithms(X) @ powers), uses[:, plain] | (terms != 0)
    )
    return formulas, explained


def _weights(X: np.ndarray, goals: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the least-squares weights for each goal, and the first one's R².

    A column gets no weight if chance could give it one, or if the others already make it.
    """
    X, goals = X - X.mean(axis=0), goals - goals.mean(axis=0)
    weights, sizes = np.zeros((X.shape[1], goals.shape[1])), np.linalg.norm(X, axis=0) + 1e-300
    if not X.any():
        return weights, 0
    Q, R, order = qr(X / sizes, mode="economic", pivoting=True, check_finite=False)
    rank = int(np.count_nonzero(np.abs(np.diag(R)) > 1e-8))
    inverse = solve_triangular(R[:rank, :rank], np.eye(rank), check_finite=False)
    fitted, total = Q[:, :rank].T @ goals, np.sum(goals**2, axis=0)
    left = np.abs(total - np.sum(fitted**2, axis=0))
    solved, noise = inverse @ fitted, np.sqrt(left / max(len(X) - rank - 1, 1))
    telling = np.abs(solved) > 4 * np.linalg.norm(inverse, axis=1)[:, None] * noise
    weights[order[:rank]] = np.where(telling, solved, 0)
    return weights / sizes[:, None], float(1 - left[0] / total[0])


def _rounding(formulas: Formulas, at: int, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each row's error that the last digits of the target and of its parts allow."""
    made, slack, spread = formulas.values(X)[:, at], 1e-6 * np.abs(y), y.std()
    for place in np.flatnonzero(formulas.uses[:, at]):
        moved = X.copy()
        moved[:, place] += _last_digit(X[:, place]) / 2
        effect = np.abs(formulas.values(moved)[:, at] - made)
        if np.median(effect) < max(FINE * np.median(np.abs(y)), PARTS_DIGITS * spread):
            slack = slack + 1.1 * effect
    return np.minimum(slack, PARTS_DIGITS * spread) + min(_last_digit(y), OWN_DIGIT * spread)


def _last_digit(x: np.ndarray) -> float:
    return next((10.0**-d for d in range(7) if np.array_equal(x, x.round(d))), 0)
