"""Lasso, elastic net and ridge: every penalty from the same cross-products."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import ElasticNet, Lasso, Ridge, enet_path

from mlwidgets.models.rows import Rows
from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut

COLD_COLUMNS = 50
ILL_CONDITIONED = 1e12  #: Cross-products whose eigenvalues span more have lost their digits.


def _centred(model: Any, rows: FoldData) -> tuple[FoldData, float]:
    """Return the rows about the point that the fit passes through, and the target at that point.

    Each is scaled by the root of its weight, which makes a plain fit the weighted one.
    """
    X, X_check = np.asarray(rows.X, dtype=float), np.asarray(rows.X_check, dtype=float)
    train = Rows(rows.y, rows.weight)
    centre, level = (train.mean(X.T), train.mean()) if model.fit_intercept else (0, 0.0)
    X, y = np.subtract(X, centre, order="F"), rows.y - level
    if rows.weight is not None:
        X *= np.sqrt(rows.weight)[:, None]
        y *= np.sqrt(rows.weight)
    return FoldData(X, y, X_check - centre), level


def _lasso(model: Any, rows: FoldData, alphas: Sequence[float]) -> np.ndarray | None:
    usual = ElasticNet()
    if model.max_iter < usual.max_iter or model.tol > usual.tol:
        return None  # It may stop short, at a place that depends on where it started.
    if rows.weight is not None:  # Its penalty stands against the mean loss.
        rows = replace(rows, weight=rows.weight / rows.weight.mean())
    rows, level = _centred(model, rows)
    tall = rows.X.shape[0] > rows.X.shape[1]
    solve = partial(
        enet_path,
        rows.X,
        rows.y,
        l1_ratio=model.l1_ratio,
        precompute=rows.X.T @ rows.X if tall else False,
        Xy=rows.y @ rows.X if tall else None,
        check_input=False,
        positive=model.positive,
        max_iter=model.max_iter,
        tol=model.tol,
    )
    falling = np.array(alphas[::-1], dtype=float)
    # A start from zero stops just where scikit-learn's does, and on few columns costs nothing.
    runs = falling[:, None] if tall and rows.X.shape[1] <= COLD_COLUMNS else [falling]
    with config_context(skip_parameter_validation=True):
        coefficients = np.hstack([solve(alphas=run)[1] for run in runs])
    return coefficients.T[::-1] @ rows.X_check.T + level


def _ridge(model: Any, rows: FoldData, alphas: Sequence[float]) -> np.ndarray | None:
    if model.positive or model.solver not in ("auto", "cholesky", "svd"):
        return None
    rows, level = _centred(model, rows)
    tall = rows.X.shape[0] > rows.X.shape[1]
    sizes, axes = np.linalg.eigh(rows.X.T @ rows.X if tall else rows.X @ rows.X.T)
    if sizes[-1] > ILL_CONDITIONED * (sizes[0] + alphas[0]):
        return None
    solved = (rows.y @ rows.X if tall else rows.y) @ axes / np.add.outer(alphas, sizes) @ axes.T
    return (solved if tall else solved @ rows.X) @ rows.X_check.T + level


LASSO = Shortcut((Lasso, ElasticNet), "alpha", _lasso)
RIDGE = Shortcut((Ridge,), "alpha", _ridge)
