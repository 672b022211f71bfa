"""What each feature does to a regressor's prediction, at the probe and over the table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.cloud import thinned
from mlwidgets.analysis.geometry.probe import SAMPLED_ROWS, Probe, probe_rows, ranges
from mlwidgets.analysis.geometry.ranking import ranked_features
from mlwidgets.analysis.regression.coefficients import linear, uncertainty
from mlwidgets.analysis.regression.response import predict_again
from mlwidgets.analysis.study import Study
from mlwidgets.runtime.cache import cached

MOST_FEATURES = 15  #: For a model that is not linear, the others are treated as one group.
BACKGROUND_ROWS = 24
QUANTILES = (0.05, 0.275, 0.5, 0.725, 0.95)
MOST_MIXED = 50  #: With more numeric features, the probe is checked one feature at a time only.


@dataclass(frozen=True, eq=False)
class Explanation:
    """``base`` and the contributions add up to ``predicted``, unless features were grouped."""

    predicted: float
    base: float
    contributions: dict[Hashable, float]
    interval: tuple[float, float] | None = None  #: Holds 95% of new rows like the probe.


@cached
def explain(fit: Fit, probe: Probe) -> Explanation:
    """Shapley values: exact for a linear model, and estimated from a few rows for any other."""

    if (model := linear(fit)) is None:
        return _sampled(fit, probe)
    row = fit.cache.get(("probe row", *probe.items()), lambda: probe_rows(fit.study, probe))
    parts = model.contributions(row).to_numpy()[0]
    base, interval = model.base, None
    if sure := uncertainty(fit):
        band = sure.bands(row).iloc[0]
        interval = band["prediction_low"], band["prediction_high"]
    if logarithm := fit.study.problem.logarithm:  # each keeps its share of the whole change
        back, total = logarithm[1], parts.sum()
        parts = parts * ((back(base + total) - back(base)) / total if total else np.exp(base))
        base, interval = float(back(base)), interval and tuple(back(interval))
    shares = dict(zip(fit.study.features, parts.tolist(), strict=True))
    return Explanation(base + float(parts.sum()), base, shares, interval)


@cached
def swings(fit: Fit) -> dict[Hashable, float]:
    """How far the average prediction moves as each feature crosses its range, largest first."""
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
    sizes = np.ptp(predicted.mean(axis=2), axis=1)
    return {names[i]: float(sizes[i]) for i in np.argsort(-sizes, kind="stable")}


def unusual_mix(study: Study, probe: Probe) -> bool:
    """Whether the probe's numbers, taken together, lie further out than any training row's."""
    if not 1 < len(study.numbers) <= min(MOST_MIXED, len(study.problem.train) - 2):
        return False
    return _envelope(study)(np.array([probe[name] for name in study.numbers]))


@cached
def _envelope(study: Study) -> Callable[[np.ndarray], bool]:
    """A test against the greatest Mahalanobis distance of a training row."""
    problem = study.problem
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


def _sampled(fit: Fit, probe: Probe) -> Explanation:
    """Turn each background row into the probe, a feature at a time, in an order and its reverse."""
    study, ranked = fit.study, ranked_features(fit.study)
    player = {name: min(place, MOST_FEATURES) for place, name in enumerate(ranked)}
    players, count = max(player.values()) + 1, min(BACKGROUND_ROWS, len(study.problem.train))
    turns = np.random.default_rng(0).random((count, players)).argsort(axis=1)
    turns = np.vstack([turns, players - 1 - turns])

    def rows() -> pd.DataFrame:
        cells = {}
        for name, column in _background(study).items():
            changed = turns[:, [player[name]]] < np.arange(players + 1)
            start = np.tile(column.to_numpy(dtype=object), 2)[:, None]
            cells[name] = np.where(changed, np.array(probe[name], dtype=object), start).ravel()
        return probe_rows(study, cells, len(turns) * (players + 1))

    walks = predict_again(fit, ("walks", *probe.items()), rows).reshape(len(turns), -1)
    shares = np.take_along_axis(np.diff(walks), turns, axis=1).mean(axis=0)
    named = dict(zip(ranked[:MOST_FEATURES], shares.tolist(), strict=False))
    return Explanation(float(walks[0, -1]), float(walks[:, 0].mean()), named)


def _background(study: Study) -> pd.DataFrame:
    """Training rows from the middle of equal shares of the target's range."""
    problem = study.problem
    rows = problem.sample(problem.train, SAMPLED_ROWS)
    rows = rows[np.argsort(problem.y[rows], kind="stable")]
    edge = len(rows) // (2 * BACKGROUND_ROWS)
    return problem.X.iloc[thinned(rows[edge : len(rows) - edge], BACKGROUND_ROWS)]


def _spread_out(study: Study, name: Any) -> np.ndarray:
    """A few values that span a feature: quantiles, or the commonest levels."""
    problem = study.problem
    if levels := ranges(study)[name].levels:
        return np.resize(np.array(levels, dtype=object), len(QUANTILES))
    column = problem.X[name].iloc[problem.sample(problem.train, SAMPLED_ROWS)]
    return column.astype(float).quantile(QUANTILES, interpolation="nearest").to_numpy()
