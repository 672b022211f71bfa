"""Find an estimator's shortcut, and run it inside the estimator's pipelines and wrappers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.pipeline import Pipeline

from mlwidgets.models.fitting import has_inner_folds
from mlwidgets.models.problem import Encoded, Problem
from mlwidgets.models.rows import Rows
from mlwidgets.models.sweeps import boosting, logistic, neighbours, penalised, trees
from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut, with_every_class

SHORTCUTS = (
    logistic.COST,
    penalised.LASSO,
    penalised.RIDGE,
    trees.TREE_DEPTH,
    trees.FOREST_DEPTH,
    trees.FOREST_SIZE,
    boosting.ITERATIONS,
    boosting.STAGES,
    boosting.LIGHTGBM,
    boosting.XGBOOST,
    neighbours.NEIGHBOURS,
)


def shortcut_for(estimator: Any, name: str, grid: Sequence[Any]) -> Shortcut | None:
    step, _, rest = name.partition("__")
    if type(estimator) is Pipeline and step == estimator.steps[-1][0]:
        return shortcut_for(estimator[-1], rest, grid)
    if type(estimator) is TransformedTargetRegressor and step == "regressor":
        return shortcut_for(estimator.regressor, rest, grid)
    return next((each for each in SHORTCUTS if each.serves(estimator, name, grid)), None)


def outputs(
    shortcut: Shortcut,
    estimator: Any,
    problem: Problem,
    data: Encoded,
    grid: Sequence[Any],
) -> np.ndarray | None:
    """For each value, the held-back rows' numbers, or their probabilities of every class."""
    train = problem.rows[data.fit_rows]
    labels = problem.classes[train.y] if len(problem.classes) else train.y
    dependent = train.group is not None or train.time is not None
    if dependent and has_inner_folds(estimator):
        return None
    distinct, places = np.unique(grid, return_inverse=True)
    rows = FoldData(data.X_fit, labels, data.X_check, train.weight)
    try:
        if (path := _path(shortcut, estimator, rows, distinct.tolist())) is None:
            return None
        found = np.array(list(path))[places]
    except ValueError:  # A fit for each value then says which of them fail, and why.
        return None
    return (
        with_every_class(found, train.y, len(problem.classes)) if np.isfinite(found).all() else None
    )


def _path(shortcut: Shortcut, model: Any, rows: FoldData, grid: list[Any]) -> Any:
    if isinstance(model, Pipeline):
        if len(model) > 1:
            steps = model[:-1]
            X = Rows(rows.y, rows.weight).fit(steps, rows.X.copy(), method="fit_transform")
            rows = replace(rows, X=X, X_check=steps.transform(rows.X_check.copy()))
        return _path(shortcut, model[-1], rows, grid)
    if isinstance(model, TransformedTargetRegressor):
        probe = clone(model).set_params(regressor=DummyRegressor())
        target = probe.fit(rows.X, rows.y).transformer_
        y = np.ravel(target.transform(rows.y[:, None]))
        path = _path(shortcut, model.regressor, replace(rows, y=y), grid)
        return None if path is None else _restored(target, np.array(list(path)))
    if issparse(rows.X):
        return None
    return shortcut.path(model, rows, grid)


def _restored(target: Any, path: np.ndarray) -> Iterator[np.ndarray]:
    return iter(np.reshape(target.inverse_transform(path.reshape(-1, 1)), path.shape))
