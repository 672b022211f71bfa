"""The two axes that a clustering is drawn on: features, or principal components."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.geometry.axes import Axis, Dimension, dimension
from mlwidgets.analysis.geometry.cloud import thinned
from mlwidgets.core.study import Study
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated

FITTED_ROWS = 20_000  #: Components are found from at most this many training rows.
BLOCK_CELLS = 200_000


class Component(Enum):
    """Stands where a feature's name would."""

    FIRST = 0
    SECOND = 1


COMPONENTS = (Component.FIRST, Component.SECOND)


@dataclass(frozen=True, eq=False)
class Projection:
    """Every row of the table on the first two principal components of the encoded features."""

    dimensions: tuple[Dimension, ...]
    share: float  #: Of the variance.


def can_project(study: Study) -> bool:
    return len(study.features) > 1 and len(study.split.train) > 2


def usual_names(study: Study) -> tuple[Hashable, ...]:
    """Return the features themselves if two axes can hold them all."""
    return COMPONENTS if len(study.features) > 2 and can_project(study) else study.features[:2]


@cached
def projection(study: Study) -> Projection:
    problem, train = study.problem, study.split.train
    steps = problem.steps(Encoding(problem.scale))
    encoder = Pipeline(steps)
    with isolated(), np.errstate(invalid="ignore"):
        X = encoder.fit_transform(problem.X.iloc[thinned(train, FITTED_ROWS)])
        # Centred here, as PCA's quick solver loses digits on columns that lie far from zero.
        mean = X.mean(axis=0)
        pca = PCA(2, random_state=0).fit(X - mean)
    with isolated():
        places = _projected(problem, encoder, pca.components_, mean)
    shares = np.nan_to_num(pca.explained_variance_ratio_)
    places[shares < 1e-12] = 0  # rounding error would otherwise be stretched over the axis
    dimensions = tuple(
        Dimension(Axis.around(f"component {n} ({share:.0%} of variance)", values), values)
        for n, values, share in zip((1, 2), places, shares, strict=True)
    )
    return Projection(dimensions, float(shares.sum()))


def along(study: Study, name: Hashable) -> Dimension:
    if isinstance(name, Component):
        return projection(study.whole).dimensions[name.value]
    return dimension(study.whole, name)


def _projected(
    problem: Problem, encoder: Pipeline, directions: np.ndarray, mean: np.ndarray
) -> np.ndarray:
    """Project every encoded row, less ``mean``, on ``directions``, a block at a time."""
    X, size = problem.X, max(1000, BLOCK_CELLS // problem.X.shape[1])
    places = np.empty((len(directions), len(X)), np.float32 if problem.is_bulky else float)
    blocks = [slice(at, at + size) for at in range(0, len(X), size)]
    if problem.categories:
        for block in blocks:
            places[:, block] = directions @ (encoder.transform(X.iloc[block]) - mean).T
        return places
    # Each number is only filled, shifted and stretched, so two rows show what becomes of it.
    fill = encoder["impute"].statistics_
    step = np.maximum(np.abs(fill), 1)
    at_fill, beyond = encoder.transform(pd.DataFrame([fill, fill + step], columns=X.columns))
    slopes = directions * (beyond - at_fill) / step
    for block in blocks:
        away = X.iloc[block].to_numpy(dtype=float) - fill
        away[np.isnan(away)] = 0
        places[:, block] = slopes @ away.T + (directions @ (at_fill - mean))[:, None]
    return places
