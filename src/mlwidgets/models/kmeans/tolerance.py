"""Spare ``KMeans`` the copy of its rows that it makes only to take their variance."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn.cluster import KMeans

BLOCK_CELLS = 200_000


@contextmanager
def variance_by_blocks(estimator: KMeans) -> Iterator[None]:
    """Hold this around ``estimator.fit``, which scales ``tol`` by that variance."""

    def check(X: np.ndarray) -> None:
        KMeans._check_params_vs_input(estimator, X[: estimator.n_clusters])
        mean, blocks = X.mean(axis=0), np.array_split(X, 1 + X.size // BLOCK_CELLS)
        estimator._tol = estimator.tol * sum(np.square(b - mean).sum() for b in blocks) / X.size

    estimator._check_params_vs_input = check
    try:
        yield
    finally:
        del estimator._check_params_vs_input
