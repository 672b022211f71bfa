"""Boosting: the longest run passes through every shorter one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from itertools import islice
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier

from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut, output


def _staged(param: str, model: Any, rows: FoldData, counts: Sequence[int]) -> Iterator[np.ndarray]:
    rows.fit(model.set_params(**{param: counts[-1]}))
    return stages(model, rows.X_check, counts)


def stages(model: Any, X: np.ndarray, counts: Sequence[int]) -> Iterator[np.ndarray]:
    """A fitted model's outputs after each number of trees."""
    staged = model.staged_predict_proba if is_classifier(model) else model.staged_predict
    every, latest = staged(X), np.empty(0)
    for more in np.diff(counts, prepend=0).tolist():
        for stage in islice(every, more):  # A run that stopped early stays at its last stage.
            latest = stage
        yield latest.copy()


def _lightgbm(model: Any, rows: FoldData, counts: Sequence[int]) -> list[np.ndarray] | None:
    """Not with other names for its settings, which overrule ``n_estimators`` or the kind of run."""
    others = model.get_params().keys() - signature(type(model)).parameters.keys()
    if model.boosting_type != "gbdt" or others - {"verbose", "verbosity"}:
        return None
    rows.fit(model.set_params(n_estimators=counts[-1]))
    return [output(model, rows.X_check, num_iteration=count) for count in counts]


def _xgboost(model: Any, rows: FoldData, counts: Sequence[int]) -> list[np.ndarray] | None:
    if model.booster not in (None, "gbtree") or model.get_params().get("rate_drop"):
        return None
    y = np.unique(rows.y, return_inverse=True)[1] if is_classifier(model) else rows.y
    replace(rows, y=y).fit(model.set_params(n_estimators=counts[-1]))
    return [output(model, rows.X_check, iteration_range=(0, count)) for count in counts]


LIGHTGBM = Shortcut(
    ("lightgbm.sklearn.LGBMClassifier", "lightgbm.sklearn.LGBMRegressor"),
    "n_estimators",
    _lightgbm,
    integer=True,
)
XGBOOST = Shortcut(
    ("xgboost.sklearn.XGBClassifier", "xgboost.sklearn.XGBRegressor"),
    "n_estimators",
    _xgboost,
    integer=True,
)
ITERATIONS = Shortcut(
    (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor),
    "max_iter",
    partial(_staged, "max_iter"),
    integer=True,
)
STAGES = Shortcut(
    (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
    "n_estimators",
    partial(_staged, "n_estimators"),
    integer=True,
)
