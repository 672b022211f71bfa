"""How sure least squares is of its answer, and which columns stand in for one another."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse.csgraph import connected_components

from mlwidgets.models.linear.design import design
from mlwidgets.models.linear.least_squares import RANK_CUTOFF
from mlwidgets.models.linear.moments import BLOCK_CELLS
from mlwidgets.models.linear.weights import LinearFit
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cores import serial_blas

LEVEL = 0.95
ALIASED = 1e-6  #: An estimate that leans this much on an undetermined direction has no error bar.
HIGH_VIF = 20  #: Twice the textbook's 10, which sound tables reach on some splits.
CHANCE = 1e-3  #: How often unrelated columns in a short table may be called collinear.


@dataclass(frozen=True, eq=False)
class Inference:
    """Classical intervals at 95%. NaN marks what the data do not determine."""

    fit: LinearFit
    freedom: int  #: Residual degrees of freedom.
    noise: float  #: The residual standard deviation.
    _root: np.ndarray  #: Times its transpose, the covariance of the weights at unit noise.
    _determined: np.ndarray  #: An orthonormal basis of what the data say about the weights.

    @property
    def coefficients(self) -> pd.DataFrame:
        """By term, in the user's units: ``estimate``, ``std_error``, ``low`` and ``high``."""
        return self._table(self.fit.terms.original[:-1].toarray(), self.fit.terms.names)

    @property
    def standardised(self) -> pd.DataFrame:
        """The same for the standardised effects."""
        return self._table(self.fit.terms.standard[:-1].toarray(), self.fit.terms.names)

    @property
    def intercept(self) -> pd.Series:
        """The same for the intercept."""
        return self._table(self.fit.terms.original[-1:].toarray(), pd.Index(["intercept"])).iloc[0]

    def bands(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return each row's prediction, with its confidence and prediction intervals."""
        X = self.fit.terms.encode(rows[self.fit.terms.columns])
        mean = self._table(np.column_stack([X, np.ones(len(X))]), rows.index)
        margin = self._quantile * np.hypot(mean["std_error"], self.noise)
        columns = {
            "predicted": mean["estimate"],
            "confidence_low": mean["low"],
            "confidence_high": mean["high"],
            "prediction_low": mean["estimate"] - margin,
            "prediction_high": mean["estimate"] + margin,
        }
        return pd.DataFrame(columns)

    @property
    def _quantile(self) -> float:
        return special.stdtrit(self.freedom, (1 + LEVEL) / 2) if self.freedom else np.nan

    def _table(self, combinations: np.ndarray, index: pd.Index) -> pd.DataFrame:
        """Return an interval for each row of ``combinations`` times the weights."""
        estimates = combinations @ self.fit.weights
        errors = self.noise * np.linalg.norm(combinations @ self._root, axis=1)
        beyond = combinations - combinations @ self._determined @ self._determined.T
        sizes = np.linalg.norm(combinations, axis=1)
        errors[np.linalg.norm(beyond, axis=1) > ALIASED * sizes] = np.nan
        margin = self._quantile * errors
        table = [estimates, errors, estimates - margin, estimates + margin]
        return pd.DataFrame(np.transpose(table), index, ["estimate", "std_error", "low", "high"])


@serial_blas()
def inference(problem: Problem, encoding: Encoding, fit: LinearFit) -> Inference:
    """Return the uncertainty of a least-squares fit, from one pass over the training rows."""
    width = len(fit.weights)
    triangle, squares = np.empty((0, width)), 0.0
    size = max(BLOCK_CELLS // width, 4 * width)
    for first in range(0, len(problem.train), size):
        rows = problem.train[first : first + size]
        ones = np.full(len(rows), not encoding.keep_origin)
        X = np.column_stack([fit.terms.encode(problem.X.iloc[rows]), ones])
        squares += np.sum((problem.y[rows] - X @ fit.weights) ** 2)
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, X]), mode="r"))

    _, singular, directions = np.linalg.svd(triangle, full_matrices=False)
    kept = singular > RANK_CUTOFF * singular[0]
    determined = directions[kept].T
    root = determined / singular[kept]
    if encoding.keep_origin:  # An intercept that is fixed at zero is known exactly.
        determined = np.column_stack([determined, np.arange(width) == width - 1])
    freedom = len(problem.train) - int(kept.sum())
    noise = float(np.sqrt(squares / freedom)) if freedom else np.nan
    return Inference(fit, freedom, noise, root, determined)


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
