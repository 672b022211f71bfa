"""Ridge fits at many penalties from one decomposition."""

import numpy as np
from scipy import linalg

from mlwidgets.models.linear.design import Design

WORST_CONDITION = 1e7  #: Past this, eigenvalues leave fewer than nine digits of the solution.


def ridge_fits(design: Design, alphas: np.ndarray) -> np.ndarray | None:
    """Return the fit at each alpha, or None if one of them is not determined by the data."""
    if len(design.means) <= design.n_rows:
        products = design.products()
        coefficients = _solve(products[:-1, :-1], products[:-1, -1], alphas)
    else:
        matrix = design.matrix()
        matrix -= design.means
        roots = np.ones(design.n_rows) if design.weight is None else np.sqrt(design.weight)
        matrix *= roots[:, None]
        X, y = matrix[:, :-1], matrix[:, -1]
        kernel = X @ X.T
        if design.means.any():
            # Centring leaves an eigenvalue of zero, along a direction that the target lacks.
            kernel += np.outer(roots, roots) * (kernel.trace() / design.n_rows / (roots @ roots))
        weights = _solve(kernel, y, alphas)
        coefficients = None if weights is None else X.T @ weights
    if coefficients is None:
        return None
    return np.vstack([coefficients, design.means[-1] - design.means[:-1] @ coefficients])


def _solve(gram: np.ndarray, right: np.ndarray, alphas: np.ndarray) -> np.ndarray | None:
    """Solve ``(gram + alpha I) x = right``, giving a column for each alpha."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    shifted = eigenvalues[:, None] + alphas
    sound = shifted.min(axis=0, initial=np.inf) * WORST_CONDITION > shifted.max(axis=0, initial=0)
    solutions = np.empty(shifted.shape)
    solutions[:, sound] = vectors @ ((right @ vectors)[:, None] / shifted[:, sound])
    # Cholesky, which Ridge itself uses, is not upset by columns of very different sizes.
    for index in np.flatnonzero(~sound):
        if alphas[index] == 0:
            return None
        try:
            factor = linalg.cho_factor(gram + alphas[index] * np.eye(len(gram)))
        except linalg.LinAlgError:
            return None
        solutions[:, index] = linalg.cho_solve(factor, right)
    return solutions
