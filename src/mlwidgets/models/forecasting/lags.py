"""The features of a forecast, each made from a window of its series that ends at the origin."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d, uniform_filter1d
from scipy.signal import lfilter

from mlwidgets.models.forecasting.panel import Panel

TINY = 1e-12
SPEEDS = np.array([0.03, 0.1, 0.2, 0.35, 0.55, 0.8, 1])  #: Of smoothing: the last value's weight.
RECENT = 100  #: Periods over which levels are smoothed.


@dataclass(frozen=True, eq=False)
class Examples:
    """Forecasts to make, by origin and step ahead.

    A regressor learns a correction to ``base``, the smoothed level with its trend and seasons. Both
    are in logarithms, and the correction is in units of ``noise``, so one model serves all sizes.
    """

    X: pd.DataFrame  #: A row for each origin and step.
    base: np.ndarray
    noise: np.ndarray
    shift: np.ndarray  #: Added before the logarithm.
    floor: np.ndarray
    spread: np.ndarray  #: The noise in the series' own units.

    def corrections(self, actual: np.ndarray) -> np.ndarray:
        return (np.log(np.maximum(actual + self.shift, self.shift / 10)) - self.base) / self.noise

    def corrected(self, corrections: np.ndarray) -> np.ndarray:
        change = (corrections.reshape(self.base.shape) * self.noise).clip(-5, 5)
        values = np.maximum(np.exp(self.base + change) - self.shift, self.floor)
        return values * (np.abs(values) > TINY)


def window_length(panel: Panel) -> int:
    season = max(panel.layout.seasons, default=1)
    return min(max(40, season * (8 if season < 30 else 5 if season < 200 else 3)), panel.y.shape[1])


def values_at(lines: np.ndarray, series: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Return some periods of each of these series, with NaN for those outside the panel."""
    inside = periods.clip(0, lines.shape[-1] - 1)
    return np.where(periods == inside, lines[..., series[:, None], inside], np.nan)


def known_mean(x: np.ndarray, weights: np.ndarray | float = 1, axis: int = -1) -> np.ndarray:
    """Return the weighted mean of the values that are not NaN; 0 if there are none."""
    weights = np.isfinite(x) * weights
    total = np.where(np.isfinite(x), x * weights, 0).sum(axis, keepdims=True)
    return total / np.maximum(weights.sum(axis, keepdims=True), TINY)


def by_season(x: np.ndarray, season: int) -> np.ndarray:
    """Fold the last axis into seasons, whose first place is that of the next period."""
    padding = [(0, 0)] * (x.ndim - 1) + [(-x.shape[-1] % season, 0)]
    return np.pad(x, padding, constant_values=np.nan).reshape(*x.shape[:-1], -1, season)


def seasonal_indices(z: np.ndarray, season: int) -> dict[str, np.ndarray]:
    """Return each place's effect, shrunk by its noise, and how two other estimates differ."""
    periods, known = np.arange(z.shape[1]), np.isfinite(z)
    share = uniform_filter1d(known * 1.0, season, mode="constant")
    trend = uniform_filter1d(np.where(known, z, 0), season, mode="constant") / (share + TINY)
    whole = share > (0.999 if season < 14 else 0.9) * share.max(1, keepdims=True)
    first, last = whole.argmax(1)[:, None], periods[-1] - whole[:, ::-1].argmax(1)[:, None]
    inner = periods.clip(first, last)  # Near its ends, a centred mean goes on as a line.
    trend = np.take_along_axis(trend, inner, 1)
    slope = (trend[:, -1:] - trend[:, :1]) / np.maximum(last - first, season)
    effects = by_season(z - trend - slope * (periods - inner), season)

    age, known = np.arange(effects.shape[1])[::-1, None], np.isfinite(effects)
    weights = known * (0.95 if season < 10 else 0.9) ** age
    misses = np.abs(effects - known_mean(effects, weights, 1))
    usual = known_mean(misses.reshape(len(z), 1, -1)) + TINY
    weights = weights / (1 + (np.nan_to_num(misses) / (3 * usual)) ** 2)
    plain = known_mean(effects, weights, 1)
    freedom = (known.sum((1, 2)) - known.any(1).sum(1))[:, None]
    variance = np.nansum((effects - plain) ** 2, (1, 2))[:, None] / np.maximum(freedom, 1)
    variance *= ((weights**2).sum(1) / (weights.sum(1) ** 2 + TINY)).mean(1, keepdims=True)
    plain = plain[:, 0] - plain.mean(2)

    def signal(x: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return (1 - variance / ((x**2).mean(1, keepdims=True) + TINY**2)).clip(0, 1)

    index = plain * signal(plain, variance)
    if season > 24:  # a smooth wave, and the few places that stand out from it
        kernel = np.hanning(season // 8 | 1)
        wave = convolve1d(plain, kernel / kernel.sum(), mode="wrap")
        rest = plain - wave
        kept = np.maximum(signal(rest, variance), rest**2 / (rest**2 + 9 * variance + TINY**2))
        index = wave * signal(wave, 12 * variance / season) + rest * kept
    index = index * (freedom >= min(season / 2, 6))
    lately = known_mean(effects, 0.5**age, 1)[:, 0]
    return {"index": index, "recent index": lately - index, "plain index": plain - index}


def lag_examples(panel: Panel, series: np.ndarray, origins: np.ndarray) -> Examples:
    """Describe these series at these origins. Only the known columns are read past one."""
    age, step = np.arange(window_length(panel))[::-1], np.arange(1, panel.horizon + 1)
    y = values_at(panel.y, series, origins[:, None] - age)
    seen, signed = np.isfinite(y), (y < 0).any(1, keepdims=True)
    size = known_mean(np.abs(y)) + TINY
    # A large shift makes the logarithm a straight line, for series with zeros or negative values.
    zeros = known_mean(y == 0, seen)
    shift = size * (0.3 + 10 * zeros) + 20 * signed * np.nanmax(np.abs(y), 1, keepdims=True)
    z = adjusted = np.log(y + shift)

    amounts: dict[str, np.ndarray] = {}
    base = np.zeros((len(y), len(step)))
    for season in panel.layout.seasons:
        indices = seasonal_indices(adjusted, season)
        adjusted = adjusted - indices["index"][:, (-1 - age) % season]
        amounts |= {f"{name} {season}": x[:, (step - 1) % season] for name, x in indices.items()}
        base += amounts[f"index {season}"]

    latest = np.maximum.accumulate(np.where(seen, age[::-1], seen.argmax(1)[:, None]), 1)
    filled = np.take_along_axis(adjusted, latest, 1)
    recent, start = filled[:, -RECENT:], filled[:, -RECENT:][:, :8].mean(1, keepdims=True)
    levels = np.stack([lfilter([a], [1, a - 1], recent - start) + start for a in SPEEDS])
    weights = (seen * 0.97**age)[:, -RECENT:]
    errors = known_mean(np.abs(recent[:, 1:] - levels[..., :-1]), weights[:, 1:]) + TINY
    trust = (errors.min(0) / errors) ** weights.sum(1, keepdims=True)
    trust /= trust.sum(0)
    level, speed = (trust * levels[..., -1:]).sum(0), (trust * SPEEDS[:, None, None]).sum(0)
    lead = min(len(step), recent.shape[1] // 3)
    far = known_mean(np.abs(recent[:, lead:] - levels[3, :, :-lead]), weights[:, lead:])
    noise = (errors.min(0) + far) / 2 + 0.002 * size / (size + shift)

    def slope(decay: float) -> np.ndarray:
        weights = seen * decay**age
        time = known_mean(np.broadcast_to(age, y.shape), weights) - age
        centred = filled - level
        return known_mean(time * centred, weights) / (known_mean(time**2, weights) + 2)

    trend, turn = slope(1 - 2 / len(age)), slope(0.85) * (1 - 0.9**step) / 0.1
    drift = trend * (step + (1 / speed - 1).clip(0, 6))
    base += level + 0.35 * drift
    amounts |= {"trend": drift, "fast trend": trend * step * speed}
    amounts |= {"recent trend": turn, "fast recent trend": turn * speed}
    others = {f"level {SPEEDS[i]:g}": levels[i, :, -1:] for i in (0, 1, 3)}
    others |= {"lag 1": recent[:, -1:], "lag 2": recent[:, -2:-1]}
    others["mean"] = known_mean(adjusted) + trend * seen.sum(1, keepdims=True) / 2
    for name, other in others.items():
        amounts[f"{name}, near"] = (other - level) / step
        amounts[f"{name}, far"] = (other - level) * step / len(step)
    for season in panel.layout.seasons:
        lagged = z[:, (step - 1) % season - season] - base
        growth = levels[3, :, -1:] - filled[:, -season - 3 : 1 - season].mean(1, keepdims=True)
        amounts |= {f"season {season}": lagged, f"grown season {season}": lagged + growth}
    features = {name: (x / noise).clip(-10, 10) for name, x in amounts.items()}
    features |= {"step": np.log(step), "speed": speed, "noise": np.log(noise) / 2}
    for season in panel.layout.seasons:
        angle = 2 * np.pi * (origins[:, None] + step) / season
        features |= {f"sin {season}": np.sin(angle) / 2, f"cos {season}": np.cos(angle) / 2}
    features |= column_features(panel, series, origins, size / (size + shift) / noise)

    X = np.stack([np.broadcast_to(x, base.shape).ravel() for x in features.values()], axis=1)
    X = pd.DataFrame(np.nan_to_num(X), columns=list(features))
    return Examples(X, base, noise, shift, np.where(signed, -np.inf, 0), noise * np.exp(level))


def column_features(
    panel: Panel, series: np.ndarray, origins: np.ndarray, scale: np.ndarray
) -> dict[str, np.ndarray]:
    """Describe how other columns differ from their usual: at the origin, and if known ahead."""
    age, step = np.arange(window_length(panel))[::-1], np.arange(1, panel.horizon + 1)
    features = {}
    for name, lines in panel.columns.items():
        for level, line in zip(panel.layout.columns[name] or [""], lines, strict=True):
            x, label = values_at(line, series, origins[:, None] - age), f"{name}: {level}".strip()
            usual = known_mean(x)
            if name not in panel.layout.known:
                deviation = np.sqrt(known_mean((x - usual) ** 2)) + TINY * (1 + np.abs(usual))
                latest = ((x[:, -1:] - usual) / deviation).clip(-4, 4)
                features[f"{label} last"] = latest / step
                continue
            size = known_mean(np.abs(x), x != 0)
            parts = {"ahead": values_at(line, series, origins[:, None] + step), "last": x[:, -1:]}
            parts["lately"] = known_mean(x, 0.8**age)
            for season in panel.layout.seasons:
                places = known_mean(by_season(x - usual, season), axis=1)[:, 0]
                parts[f"season {season}"] = usual + places[:, (step - 1) % season]
            for part, values in parts.items():
                change = (values - usual) / np.where(size > 0, size, 1)
                features[f"{label} {part}"] = change.clip(-5, 5) * np.minimum(scale, 50)
    return features
