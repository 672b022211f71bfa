"""How the CPU time of the searches, the additive model and forecasts grows with the table."""

import time

import numpy as np
import pandas as pd

import mlwidgets as mlw
from benchmarks.tables import shape, table
from benchmarks.timing import Result, timed


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def leaderboards():
    """The default ``compare``, beside one fit of scikit-learn's random forest."""
    for model, task in (("knn", "classes"), ("ridge", "a number")):
        df = table(model, 50_000, 10, mixed=True)
        seconds = cpu_seconds(lambda df=df: mlw.compare(df, "y").scores)
        forest = cpu_seconds(lambda df=df: mlw.explore(df, "y", model="forest").model)
        what = f"`compare`, {task}, {shape(50_000, 10, True)}, CPU time"
        yield Result(what, seconds, "one random forest", forest, at_most=np.inf)


def fit_seconds(model, rows):
    """On a table that a line cannot fit."""
    df = table("ridge", rows, 10, mixed=True)
    df["y"] += 3 * np.sign(df.x0 * df.x1).fillna(0)
    return cpu_seconds(lambda: mlw.explore(df, "y", model=model).model)


def forecast_seconds(series, periods=200):
    """Wall time, from the call to the scores and the forecast."""
    rng, weeks = np.random.default_rng(0), pd.date_range("2020-01-06", periods=periods, freq="7D")
    drift = rng.normal(0, 0.03, (series, periods)).cumsum(1) + rng.normal(4, 1, (series, 1))
    units = rng.poisson(np.exp(drift + 0.3 * np.sin(2 * np.pi * np.arange(periods) / 52)))
    index = pd.MultiIndex.from_product([[f"s{n}" for n in range(series)], weeks])
    df = pd.DataFrame({"units": units.ravel()}, index).reset_index(names=["shop", "week"])
    return timed(lambda: ((w := mlw.explore(df, "units", horizon=4)).scores, w.forecast()))[0]


def run():
    for model in ("auto", "additive"):
        small, large = (fit_seconds(model, rows) for rows in (100_000, 1_000_000))
        what = f"`{model}`, {shape(1_000_000, 10, True)}, CPU time"
        yield Result(what, large, "100,000 rows", small, at_most=12)
    small, large = map(forecast_seconds, (1_000, 10_000))
    yield Result("Forecast, 1,000 series of 200 weeks", small, "the limit", 10, at_most=1)
    yield Result("Forecast, 10,000 series of 200 weeks", large, "1,000 series", small, at_most=12)
