"""Fit with weights, and with inner folds that keep groups and time apart.

Scripts print these functions from their source.
"""

from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    LeaveOneGroupOut,
    PredefinedSplit,
    StratifiedKFold,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.validation import has_fit_parameter


def nested_estimators(model: Any) -> list[Any]:
    """Return the model and the estimators inside it, except those that transform the target."""
    named = model.get_params().items()
    inner = (part for name, part in named if "transformer" not in name.split("__"))
    return [model, *(part for part in inner if hasattr(part, "fit"))]


def inner_folds(y: Any, groups: Any = None, times: Any = None) -> np.ndarray:
    """Number five folds: of whole groups, or else spans of time, or else shuffled rows."""
    if groups is None and times is not None:
        folds = np.searchsorted(np.sort(times), times) * 5 // len(y)
    else:
        groups = np.arange(len(y)) if groups is None else pd.factorize(groups)[0]
        means = np.bincount(groups, pd.factorize(y, sort=True)[0]) / np.bincount(groups)
        order = np.lexsort((np.random.default_rng(0).random(len(means)), means))
        folds = (np.argsort(order) % 5)[groups]  # dealt in the target's order, to spread it
    return folds if folds.any() else np.arange(len(y)) % 5


def fit_with(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    method: str = "fit",
) -> Any:
    """Fit with the weights wherever they are taken, and keep groups or times apart in inner folds.

    The model gets its own settings back afterwards, so it can be refitted on other rows.
    """
    parts, metadata, inner = nested_estimators(model), {}, {}
    weighable = [part for part in parts if has_fit_parameter(part, "sample_weight")]
    if sample_weight is not None and weighable:
        metadata["sample_weight"] = sample_weight
    # Most wrappers pass weights on unasked. These, and models that take none, need them routed.
    routers = Pipeline, FixedThresholdClassifier, TunedThresholdClassifierCV
    wrappers = [part for part in parts if len(nested_estimators(part)) > 1]
    plain = [part for part in weighable + wrappers if not isinstance(part, routers)]
    routed = bool(metadata) and len(set(map(id, plain))) < len(parts)
    dependent = groups is not None or times is not None

    encoders = [part for part in parts if isinstance(part, TargetEncoder)]
    takes_groups = "params" in signature(TargetEncoder.fit_transform).parameters  # from 1.9 on
    if encoders and takes_groups and (dependent or routed):
        inner = dict.fromkeys(encoders, LeaveOneGroupOut())
        metadata["groups"], routed = inner_folds(y, groups, times), True
    outer = model.estimator if isinstance(model, FixedThresholdClassifier) else model
    calibrated = dependent and isinstance(outer, CalibratedClassifierCV)
    if calibrated and isinstance(outer.cv, int | StratifiedKFold | None):
        folds = pd.Series(inner_folds(y, groups, times))
        by_class = folds.groupby(np.asarray(y))
        confined = by_class.transform("nunique") == 1  # every fit needs every class
        inner[outer] = PredefinedSplit(folds.mask(confined, by_class.cumcount() % 5))

    own = {part: {"cv": part.cv} for part in inner}
    try:
        for part, cv in inner.items():
            part.set_params(cv=cv)
        with config_context(enable_metadata_routing=routed):
            for part in weighable if routed else ():
                part.set_fit_request(sample_weight=True)
            for part in parts if routed and "sample_weight" in metadata else ():
                if hasattr(part, "set_score_request"):  # A search inside scores by weight too.
                    part.set_score_request(sample_weight=True)
                if isinstance(name := getattr(part, "scoring", None), str):
                    own.setdefault(part, {})["scoring"] = name
                    part.set_params(scoring=get_scorer(name).set_score_request(sample_weight=True))
            return getattr(model, method)(X, y, **metadata)
    finally:
        for part, params in own.items():
            part.set_params(**params)


def fit_pipeline(model: Any, X: Any, y: Any, **by_row: Any) -> Any:
    """Fit the preprocessing and then the model, each with what it takes of ``by_row``."""
    encoded = fit_with(model[:-1], X, y, **by_row, method="fit_transform")
    fit_with(model[-1], encoded, y, **by_row)
    return model


def takes_weights(model: Any) -> bool:
    """Return whether every model inside, as against wrappers and preprocessing, takes weights."""
    models = [part for part in nested_estimators(model) if hasattr(part, "fit_predict")]
    models += [part for part in nested_estimators(model) if hasattr(part, "predict")]
    leaves = (part for part in models if len(nested_estimators(part)) == 1)
    return all(has_fit_parameter(part, "sample_weight") for part in leaves)


def has_inner_folds(model: Any) -> bool:
    """Return whether it cuts folds of its own, to encode a category or to calibrate."""
    kinds = TargetEncoder, CalibratedClassifierCV
    return any(isinstance(part, kinds) for part in nested_estimators(model))
