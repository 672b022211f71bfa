"""What each feature does to a regressor's prediction, and whether the probe's mix is unusual."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.cloud import thinned
from mlwidgets.analysis.geometry.probe import SAMPLED_ROWS, Probe, complete, probe_rows, ranges
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.analysis.regression.response import predict_again
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

MOST_FEATURES = 15
BACKGROUND_ROWS = 24
QUANTILES = (0.05, 0.275, 0.5, 0.725, 0.95)
MOST_MIXED = 50  #: With more numeric features, the probe is checked one feature at a time only.


@cached
def swings(fit: Fit) -> dict[Hashable, float]:
    """Return how far the mean prediction moves as each feature crosses its range, largest first."""
    study, names = fit.study, ranked_features(fit.study)[:MOST_FEATURES]

    def rows() -> pd.DataFrame:
        background = _background(study)
        shape = len(names), len(QUANTILES), len(background)
        cells = {}
        for name, column in background.items():
            cells[name] = np.broadcast_to(column.to_numpy(dtype=object), shape).copy()
            if name in names:
                cells[name][names.index(name)] = _spread_out(study, name)[:, None]
        return probe_rows(study, {n: c.ravel() for n, c in cells.items()}, int(np.prod(shape)))

    predicted = predict_again(fit, "swings", rows).reshape(len(names), len(QUANTILES), -1)
    sizes = np.ptp(predicted.mean(axis=2), axis=1) * complete(study, {}).get(study.exposure, 1)
    return {names[i]: float(sizes[i]) for i in np.argsort(-sizes, kind="stable")}


def unusual_mix(study: Study, probe: Probe) -> bool:
    """Return whether the probe's numbers, together, lie further out than any training row's."""
    if not 1 < len(study.numbers) <= min(MOST_MIXED, len(study.problem.train) - 2):
        return False
    return _envelope(study)(np.array([probe[name] for name in study.numbers]))


@cached
def _envelope(study: Study) -> Callable[[np.ndarray], bool]:
    """Return a test against the greatest Mahalanobis distance of a training row."""
    problem = study.final
    X = problem.X.iloc[problem.sample(problem.train, SAMPLED_ROWS)][list(study.numbers)]
    X = X.astype(float)
    mean, spread = X.mean().to_numpy(), X.std().to_numpy()
    spread = np.where(spread > 0, spread, 1)
    scaled = np.nan_to_num((X.to_numpy() - mean) / spread)
    precision = np.linalg.inv(scaled.T @ scaled / len(X) + 1e-4 * np.eye(len(mean)))
    furthest = ((scaled @ precision) * scaled).sum(axis=1).max()

    def beyond(numbers: np.ndarray) -> bool:
        point = np.nan_to_num((numbers - mean) / spread)
        return bool(point @ precision @ point > 1.1 * furthest)

    return beyond


def _background(study: Study) -> pd.DataFrame:
    """Return training rows from the middle of equal shares of the target's range."""
    problem = study.problem
    rows = problem.representative(problem.train, SAMPLED_ROWS)
    rows = rows[np.argsort(problem.y[rows], kind="stable")]
    edge = len(rows) // (2 * BACKGROUND_ROWS)
    return problem.X.iloc[thinned(rows[edge : len(rows) - edge], BACKGROUND_ROWS)]


def _spread_out(study: Study, name: Any) -> np.ndarray:
    """Return a few values that span a feature: quantiles, or the commonest levels."""
    problem = study.problem
    if levels := ranges(study)[name].levels:
        return np.resize(np.array(levels, dtype=object), len(QUANTILES))
    column = problem.X[name].iloc[problem.sample(problem.train, SAMPLED_ROWS)]
    return column.astype(float).quantile(QUANTILES, interpolation="nearest").to_numpy()
