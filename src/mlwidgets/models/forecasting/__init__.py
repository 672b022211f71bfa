"""Forecasts. Scripts carry the source of ``panel``, ``lags`` and ``backtest``."""
