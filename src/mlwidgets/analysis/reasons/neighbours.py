"""The training rows that a nearest-neighbour model consults, and the reasons read from them."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlwidgets.analysis.classification.surface import encoded_probe
from mlwidgets.analysis.geometry.probe import Probe
from mlwidgets.analysis.reasons.outputs import encoded_rows
from mlwidgets.analysis.reasons.shapley import owners
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import without_rule
from mlwidgets.runtime.cache import cached

REFERENCE_ROWS, FEWEST_NEIGHBOURS = 4_000, 8
STEPS = 8  #: On the way from all the rows to the neighbours.
SHARPNESS = 2.5  #: The log of the weight of the kth neighbour over that of the 4kth, at the end.


def neighbour_model(fit: Fit) -> Any:
    """Return the fitted nearest-neighbour estimator, or None for other models."""
    model = without_rule(fit.trained.estimator)
    model = getattr(model, "regressor_", model)
    return model if isinstance(model, KNeighborsClassifier | KNeighborsRegressor) else None


@cached
def neighbours(fit: Fit, probe: Probe) -> tuple[np.ndarray, np.ndarray] | None:
    """Return their positions in the table and their distances, nearest first."""
    if (model := neighbour_model(fit)) is None:
        return None
    distances, places = model.kneighbors(encoded_probe(fit, probe))
    return fit.study.final.train[places[0]], distances[0]


def has_neighbour_shares(fit: Fit) -> bool:
    """Tell whether the model averages rows by a distance to which each feature adds its part."""
    metric = getattr(neighbour_model(fit), "effective_metric_", None)
    return metric in ("euclidean", "manhattan", "minkowski") and owners(fit) is not None


def neighbour_shares(fit: Fit, X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the features' Aumann-Shapley values for encoded rows, each of its own class.

    Weights of exp(-t × squared distance) narrow from all the training rows to a row's neighbours
    as t grows. The weighted mean target moves by minus its covariance with the squared distance,
    and that is a sum over features. The model itself is not asked.
    """
    problem = fit.study.final
    rows = problem.sample(problem.train, REFERENCE_ROWS)
    reference = encoded_rows(fit, rows)
    centre, y = reference.mean(axis=0), problem.y[rows]
    reference, X = reference - centre, X - centre
    distances = (reference**2).sum(axis=1) - 2 * X @ reference.T
    distances -= distances.min(axis=1, keepdims=True)
    k = max(FEWEST_NEIGHBOURS, neighbour_model(fit).n_neighbors * len(rows) // len(problem.train))
    ranks = min(k, len(rows) // 4), min(4 * k, len(rows) - 1)
    nearest = np.partition(np.partition(distances, ranks[1])[:, : ranks[1] + 1], ranks[0])
    unit = distances.mean(axis=1, keepdims=True) + 1e-300
    gap = (nearest.max(axis=1) - nearest[:, ranks[0]])[:, None] / unit
    last = SHARPNESS / np.clip(gap, 1e-3, SHARPNESS)
    ends = np.hstack([0 * last, np.geomspace(0.5, last[:, 0], STEPS, axis=1)]).astype(np.float32)

    targets = y == columns[:, None] if problem.task.has_classes else y - y.mean()
    targets = np.broadcast_to(targets.astype(np.float32), distances.shape)
    distances = (distances / unit).astype(np.float32)
    pull = np.zeros_like(distances)
    for low, high in zip(ends.T[:-1, :, None], ends.T[1:, :, None], strict=True):
        weights = np.exp(np.maximum(distances * (-(low + high) / 2), -40))
        weights /= weights.sum(axis=1, keepdims=True)
        weights *= targets - np.einsum("rn,rn->r", weights, targets)[:, None]
        pull += weights * (high - low)
    shares = (2 * X * (pull @ reference) - pull @ reference**2) / unit
    return shares @ (np.c_[owners(fit)] == np.arange(len(fit.study.features)))
