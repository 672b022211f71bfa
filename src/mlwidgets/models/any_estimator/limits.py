"""Estimators whose cost grows with the square of the rows, or that cannot predict every row."""

import math
from typing import Any

import numpy as np
from sklearn.cluster import DBSCAN, AffinityPropagation, AgglomerativeClustering, SpectralClustering
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
)
from sklearn.semi_supervised import LabelPropagation, LabelSpreading
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from mlwidgets.models.any_estimator.inspection import parts_of
from mlwidgets.models.any_estimator.sample import Shape
from mlwidgets.models.knn.classifier import SAMPLED_ROWS, NearestNeighbours
from mlwidgets.models.problem import Problem

MOST_BYTES = 3.2e9  #: Allowed to one fit for its pairs of rows.
KERNEL_ROWS = 20_000  #: Beyond this many, scoring every row with a kernel takes minutes.

_KERNELS = (SVC, SVR, NuSVC, NuSVR, RadiusNeighborsClassifier, RadiusNeighborsRegressor)
_DENSE = (AffinityPropagation, GaussianProcessClassifier, GaussianProcessRegressor, KernelRidge)


def _bytes_per_pair(model: Any) -> int:
    """Estimate the bytes that a fit holds for each pair of rows, counting working copies."""
    if isinstance(model, AgglomerativeClustering):
        return 8 if model.connectivity is None and model.linkage != "single" else 0
    if isinstance(model, SpectralClustering):
        return 0 if model.affinity == "nearest_neighbors" else 32
    if isinstance(model, LabelPropagation | LabelSpreading):
        return 0 if model.kernel == "knn" else 32
    return 32 if isinstance(model, _DENSE) else 0


def check_memory(estimator: Any, rows: int, shape: Shape) -> None:
    """Raise ``ValueError`` if a fit on this many rows would exhaust the memory of a laptop."""
    for model in parts_of(estimator):
        if (cost := _bytes_per_pair(model)) * rows**2 > MOST_BYTES:
            raise ValueError(
                f"{type(model).__name__} holds every pair of rows in memory, so it takes at most "
                f"{math.isqrt(int(MOST_BYTES / cost)):,} training rows; got {rows:,}. "
                "Use a sample of the table, or another model."
            )
        if isinstance(model, DBSCAN) and 8 * rows**2 > MOST_BYTES:
            needed = 8 * rows**2 * np.mean(shape.distances <= model.eps)
            if needed > MOST_BYTES:
                raise ValueError(
                    f"eps={model.eps:g} makes so many of the {rows:,} rows neighbours that DBSCAN "
                    f"would need about {needed / 1e9:,.0f} GB. Use a smaller eps, or fewer rows."
                )


def check_reach(estimator: Any, problem: Problem) -> None:
    """Raise ``ValueError`` for a classifier that would fail on rows unlike its training rows."""
    if isinstance(estimator, CategoricalNB) and len(problem.categories) < problem.X.shape[1]:
        raise ValueError(
            "CategoricalNB takes only categories, and some features are numbers. Bin them with "
            'make_pipeline(KBinsDiscretizer(encode="ordinal"), CategoricalNB()), or use GaussianNB.'
        )
    for model in parts_of(estimator):
        if isinstance(model, RadiusNeighborsClassifier) and model.outlier_label is None:
            raise ValueError(
                "RadiusNeighborsClassifier has no answer for a place with no neighbours, and the "
                'picture has such places. Give it outlier_label="most_frequent".'
            )


def scored_rows(model: Any, problem: Problem) -> int | None:
    """Return the most rows to score, for a model that compares each one with the training rows."""
    if isinstance(model, KNeighborsClassifier | KNeighborsRegressor):
        return NearestNeighbours().scored_rows(problem)
    is_slow = isinstance(model, _KERNELS) and len(problem.train) > KERNEL_ROWS
    return SAMPLED_ROWS if is_slow else None
