"""Learn how far each block of shapes may move, by maximising the marginal likelihood.

This is MacKay's fixed-point update on a Laplace approximation. Blocks of one kind borrow from each
other, so that few rows neither silence a column nor let it follow noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri

from mlwidgets.models.additive.design import Design
from mlwidgets.models.additive.links import Link
from mlwidgets.models.additive.terms import Term

BORROWED = 0.5  #: Degrees of freedom that a block takes from the others of its kind.
UPDATES = 3  #: Of the variances, for each pass over the rows.
MOST_VARIANCE = 100.0  #: On a logarithmic scale. Classes that part cleanly would ask for no limit.
LEAST_NOISE = 1e-8  #: As a share of the target's variance.
COUNTS_FROM = 10  #: Whole weights that start below this count rows. Others come from a survey.
FLOOR = 0.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """Terms, fitted with a variance for each of their blocks of shapes."""

    terms: Sequence[Term]
    link: Link
    coef: np.ndarray
    variances: np.ndarray
    noise: float  #: The dispersion.
    freedom: np.ndarray  #: Effective degrees of freedom, by block.


def maximise(
    design: Design, passes: int, coef: np.ndarray | None = None, variances: np.ndarray | None = None
) -> Evidence:
    """Alternate Newton steps with updates of the variances, from a start if one is given."""
    link, sample = design.link, design.sample
    sizes = np.array([block.shape[1] for term in design.terms for block in term.blocks], dtype=int)
    kinds = np.unique(
        [kind for term in design.terms for kind in term.used_kinds], return_inverse=True
    )[1]
    block = np.repeat(np.arange(len(sizes)), sizes)
    outputs, n = max(sample.y.shape[1] - 1, 1), len(sample.y)
    spread = link.spread(sample.y)
    coef = design.start() if coef is None else coef
    if variances is None:
        variances = np.full(len(sizes), START * spread / max(len(design.terms), 1))
    noise = _row_weight(sample.weight)
    freedom: np.ndarray = np.zeros(len(sizes))
    hessian, least = None, 0.0
    for _ in range(passes):
        if hessian is None or not link.is_quadratic:
            hessian = design.hessian(coef)
        loss, gradient = design.loss(coef)
        if link.has_dispersion:
            means = design.means(coef)
            misfit = sample.weight @ (
                (sample.y - means)[:, 0] ** 2 / link.curvature(means).clip(1e-300)
            )
            if not least:
                least = LEAST_NOISE * spread * hessian[0, 0] / n
                noise = max(misfit / n, least)
            misfit = min(misfit, 4 * loss)  # One row far above a tiny mean is not the noise.
        for _ in range(UPDATES):
            penalty = np.r_[0, noise / variances[block]]
            factor = factorised(hessian, penalty)
            step = -cho_solve(
                (factor, True), gradient + penalty[:, None] * coef, check_finite=False
            )
            inverse = dtrtri(factor, lower=1, overwrite_c=1)[0]
            free = (1 - penalty * np.einsum("ij,ij->j", inverse, inverse))[1:].clip(1e-9)
            freedom = np.bincount(block, free, len(sizes))
            squares = np.bincount(block, ((coef + step)[1:] ** 2).sum(axis=1), len(sizes)) / outputs
            usual = (np.bincount(kinds, squares) + FLOOR * squares.sum() / freedom.sum()) / (
                np.bincount(kinds, freedom) + FLOOR
            )
            borrowed = BORROWED / outputs
            variances = (squares + borrowed * usual[kinds]) / (freedom + borrowed)
            variances = variances.clip(1e-10 * spread, MOST_VARIANCE * spread)
            if link.has_dispersion:
                change = float(step[:, 0] @ (2 * gradient + hessian @ step)[:, 0])
                left = max(misfit + change, 0 if link.is_quadratic else misfit / 10)
                noise = max(left / max(n - 1 - freedom.sum(), 1), least)
        coef = _descend(design, coef, step, penalty, loss)
    return Evidence(design.terms, link, coef, variances, noise, freedom)


START = 2.0


def _row_weight(weight: np.ndarray) -> float:
    """Return the weight that is worth one row: 1 for counts of rows, else Kish's average."""
    are_counts = weight.min() < COUNTS_FROM and not (weight % 1).any()
    return 1.0 if are_counts else float(weight @ weight / weight.sum())


def factorised(hessian: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Return the lower Cholesky factor of the penalised Hessian."""
    matrix = hessian.copy(order="F")
    matrix[np.diag_indices_from(matrix)] += penalty + 1e-12 * (hessian.diagonal() + 1e-100)
    return cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)


def _descend(
    design: Design, coef: np.ndarray, step: np.ndarray, penalty: np.ndarray, loss: float
) -> np.ndarray:
    """Take the step, or as much of it as lowers the penalised loss."""
    before = loss + (penalty @ coef**2).sum() / 2
    for share in 0.5 ** np.arange(8):
        moved = coef + share * step
        if (
            design.link.is_quadratic
            or design.loss(moved)[0] + (penalty @ moved**2).sum() / 2 <= before
        ):
            return moved
    return coef
