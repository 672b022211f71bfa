"""Forecasts from one origin after another, and the intervals that their errors give."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlwidgets.models.forecasting.lags import (
    TINY,
    by_season,
    known_mean,
    lag_examples,
    values_at,
    window_length,
)
from mlwidgets.models.forecasting.panel import Panel, from_stamps

LEVEL = 0.9
PATIENCE = 6  #: A series with no value in so many periods has ended.
MOST_ORIGINS, MOST_ROWS, BLOCK_CELLS = 1_500, 6_000, 400_000
REFIT_EVERY = 3  #: Origins.


def live_series(y: np.ndarray, origin: int) -> np.ndarray:
    """Return the series that have begun by an origin, and have not ended."""
    return np.flatnonzero(np.isfinite(y[:, max(origin + 1 - PATIENCE, 0) : origin + 1]).any(1))


def naive_forecast(y: np.ndarray, horizon: int, lag: int) -> np.ndarray:
    """Repeat each series' last ``lag`` periods, or where one is missing an earlier one."""
    seasons = by_season(y, lag)
    latest = np.isfinite(seasons)[:, ::-1].argmax(1)[:, None]
    repeated = np.take_along_axis(seasons[:, ::-1], latest, 1)[:, 0, np.arange(horizon) % lag]
    return repeated if lag == 1 else np.where(np.isnan(repeated), naive_forecast(y, 1, 1), repeated)


def training_rows(panel: Panel, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw past forecasts, recent ones more often: their features, and what each should have been.

    The second table has the ``correction``, the ``period`` that it is of, and a ``weight``.
    """
    random, seen = np.random.default_rng(seed), np.isfinite(panel.y[:, :-1])
    settled = min(max((6, *panel.layout.seasons)) + 2, seen.sum(1).max() // 4)
    series, origins = np.nonzero(seen & (seen.cumsum(1) >= settled))
    order = np.argsort(random.exponential(size=len(series)) / (origins + 1))
    drawn = order[: min(MOST_ORIGINS, BLOCK_CELLS // max(window_length(panel), 2 * panel.horizon))]
    examples = lag_examples(panel, series[drawn], origins[drawn])
    periods = origins[drawn, None] + np.arange(1, panel.horizon + 1)
    limit = 10 if panel.layout.known else 2.5  # An event that was not foreseen teaches nothing.
    corrections = examples.corrections(values_at(panel.y, series[drawn], periods))
    outcomes = pd.DataFrame(
        {
            "correction": corrections.clip(-limit, limit).ravel(),
            "period": periods.ravel(),
            "weight": np.repeat(np.sqrt(examples.spread), panel.horizon),
        }
    )
    rows = random.permutation(np.flatnonzero(np.isfinite(corrections)))
    return examples.X.iloc[rows], outcomes.iloc[rows]


def fit_until(model: Any, X: pd.DataFrame, outcomes: pd.DataFrame, origin: int) -> Any:
    """Fit a copy of the model on the outcomes that were in by an origin."""
    if isinstance(model, int):
        return model
    rows = np.flatnonzero(outcomes["period"] <= origin)[:MOST_ROWS]
    weight = outcomes["weight"].to_numpy()[rows]
    weighted = has_fit_parameter(model, "sample_weight")
    more = {"sample_weight": weight / weight.mean()} if weighted else {}
    return clone(model).fit(X.iloc[rows], outcomes["correction"].to_numpy()[rows], **more)


def back_test(
    panel: Panel,
    model: Any,
    origins: list[int],
    training: tuple[pd.DataFrame, pd.DataFrame],
    rivals: Callable[[Any], list[Any]] = lambda fitted: [],
) -> tuple[np.ndarray, np.ndarray]:
    """Forecast from each origin, by a model that has seen nothing later and by its rivals.

    Returns forecasts by model, origin, series and step, and the noise by origin and series.
    """
    results = []
    for number, origin in enumerate(origins):
        if number % REFIT_EVERY == 0:
            fitted = fit_until(model, *training, origin)
        results.append(forecasts_from(panel, origin, [fitted, *rivals(fitted)]))
    predicted, spread = zip(*results, strict=True)
    return np.stack(predicted, axis=1), np.stack(spread)


def outcomes_after(panel: Panel, origins: list[int]) -> np.ndarray:
    """Return what happened, by origin, series and step."""
    return np.stack([panel.y[:, origin + 1 :][:, : panel.horizon] for origin in origins])


def forecasts_from(panel: Panel, origin: int, models: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return forecasts by model, series and step, and each series' noise. NaN if it is not live.

    A model is a fitted regressor, or the lag of a naive forecast.
    """
    live, past = live_series(panel.y, origin), panel.y[:, : origin + 1]
    predicted = np.full((len(models), len(past), panel.horizon), np.nan)
    spread = np.full((len(past), 1), np.nan)
    block = 1 + BLOCK_CELLS // max(window_length(panel), 10 * panel.horizon)
    for series in (live[start : start + block] for start in range(0, len(live), block)):
        examples = lag_examples(panel, series, np.full(len(series), origin))
        spread[series] = examples.spread
        for own, model in zip(predicted, models, strict=True):
            if isinstance(model, int):
                own[series] = naive_forecast(past[series], panel.horizon, model)
            else:
                own[series] = examples.corrected(model.predict(examples.X))
    # A young series has shown little of its noise, and borrows that of the others.
    size, count = known_mean(np.abs(past[:, -12:])), np.isfinite(past).sum(1, keepdims=True)
    usual = size * np.median((spread / (size + TINY))[live]) if len(live) else size
    return predicted, spread + usual * 2 / np.maximum(count, 1) ** 2 * (count < 12)


def interval_widths(errors: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return half the interval at each step, in units of a series' noise.

    ``errors`` are by origin, series and step. The width grows as a power of the step.
    """
    misses = np.abs(errors) / (spread + TINY)
    steps, seen = np.arange(1, errors.shape[2] + 1), np.isfinite(misses)
    typical = known_mean(misses.clip(0.01, 20).reshape(-1, len(steps)), axis=0)[0]
    met, power = typical > 0, 0.3
    if met.sum() > 1:
        power = np.polyfit(np.log(steps[met]), np.log(typical[met]), 1)[0]
    growth = steps ** np.clip(0.8 * power + 0.05, 0.05, 1)
    # Errors from one origin are alike, so few origins leave more doubt than their errors suggest.
    n_independent = seen.any((1, 2)).sum() * min(seen.any((0, 2)).sum(), 4) ** 0.5
    return np.quantile((misses / growth)[seen], LEVEL) * growth * (1 + 1 / n_independent)


def unknown_ahead(panel: Panel) -> list[Hashable]:
    """List the other columns that lack a value in a period to forecast."""
    end = panel.y.shape[1] - 1
    cells = np.ix_(live_series(panel.y, end), end + panel.steps)
    return [name for name, lines in panel.columns.items() if np.isnan(lines[0][cells]).any()]


def next_periods(panel: Panel, model: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return a fitted model's forecast by series and step, and each series' noise."""
    if lacking := [name for name in unknown_ahead(panel) if name in panel.layout.known]:
        raise ValueError(
            f"{lacking[0]!r} is taken as known ahead, so it needs a value for every series in each "
            f"period from {panel.ahead[0]} to {panel.ahead[-1]}."
        )
    (predicted,), spread = forecasts_from(panel, panel.y.shape[1] - 1, [model])
    return predicted, spread


def forecast_table(
    panel: Panel, predicted: np.ndarray, spread: np.ndarray, widths: np.ndarray
) -> pd.DataFrame:
    """List the next periods of each live series, with their intervals."""
    live, steps = np.flatnonzero(np.isfinite(predicted[:, 0])), panel.steps - 1
    floor = np.where((panel.y[live] < 0).any(1, keepdims=True), -np.inf, 0)
    middle, half = predicted[live][:, steps], spread[live] * np.asarray(widths)[steps]
    series, period = np.repeat(live, len(steps)), np.tile(np.arange(len(steps)), len(live))
    parts = panel.keys.iloc[series], from_stamps(panel.ahead, panel.layout.time).iloc[period]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).assign(
        predicted=middle.ravel(),
        low=np.maximum(middle - half, floor).ravel(),
        high=(middle + half).ravel(),
    )
