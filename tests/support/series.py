"""Seeded tables of regular series."""

import numpy as np
import pandas as pd


def panel(n_series=3, n_periods=72, freq="MS", season=12, start="2016-01-01", noise=0.03, seed=0):
    """Series of very different sizes, with a season and a drifting level."""
    rng = np.random.default_rng(seed)
    when = pd.date_range(start, periods=n_periods, freq=freq) if freq else np.arange(n_periods)
    wave = 0.3 * np.sin(2 * np.pi * np.arange(n_periods) / season)
    shape = n_series, n_periods
    logs = wave + rng.normal(0, noise, shape) + rng.normal(0, 0.01, shape).cumsum(axis=1)
    units = np.exp(logs) * np.geomspace(50, 50_000, n_series)[:, None]
    frame = pd.DataFrame({"date" if freq else "t": when}).merge(
        pd.DataFrame({"shop": [f"shop {n:03}" for n in range(n_series)]}), how="cross"
    )
    return frame.assign(units=units.T.ravel())
