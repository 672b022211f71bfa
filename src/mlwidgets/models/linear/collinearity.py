"""Which columns stand in for one another."""

from collections.abc import Hashable

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from mlwidgets.models.linear.design import design
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cores import serial_blas

HIGH_VIF = 20  #: Twice the textbook's 10, which sound tables reach on some splits.
CHANCE = 1e-3  #: How often unrelated columns in a short table may be called collinear.


@serial_blas()
def collinear(problem: Problem) -> list[dict[Hashable, float]]:
    """Return groups of numeric features that nearly determine one another, each with its VIF.

    The variance inflation factor is infinite for an exact relation. A table with no more rows than
    numeric columns gives no groups, since there every column is determined by the rest.
    """
    names = [name for name in problem.X.columns if name not in problem.categories]
    rows = len(problem.train)
    if not 1 < len(names) < rows:
        return []
    products = design(problem, Encoding(reference_level=True), None).products()
    varying = np.flatnonzero(products.diagonal()[: len(names)] > rows / 2)
    if len(varying) < 2:
        return []
    eigenvalues, vectors = np.linalg.eigh(products[np.ix_(varying, varying)] / rows)
    precision = vectors / np.maximum(eigenvalues, 1e-13) @ vectors.T
    vif = precision.diagonal()
    chance = special.betainc((rows - len(vif)) / 2, (len(vif) - 1) / 2, np.minimum(1 / vif, 1))
    high = (vif > HIGH_VIF) & (chance < CHANCE / len(vif))

    # Link a column to those that explain it: by partial correlation, and always to the closest.
    partial = abs(precision) / np.sqrt(np.outer(vif, vif)) - np.eye(len(vif))
    linked = (partial > np.where(high, 0.25, 0.5)) | (partial == partial.max(axis=1, keepdims=True))
    _, groups = connected_components(linked & high[:, None], directed=False)
    return [
        {
            names[varying[i]]: float(vif[i]) if vif[i] < 1e10 else np.inf
            for i in np.flatnonzero(groups == group)
        }
        for group in np.unique(groups[high])
    ]
