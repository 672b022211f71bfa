"""``horizon=`` against statsforecast's AutoETS, on public series at four origins each.

Both see the table up to the origin. AutoETS is told the season, and gets gaps interpolated. CPU
time is taken at the latest origin, where AutoETS runs as many back-tests as the explorer does.
"""

import statistics
import time
import warnings
from importlib import import_module

import numpy as np
import pandas as pd

import mlwidgets as mlw
from benchmarks.public import data_folder, on_one_core
from benchmarks.timing import Result

ORIGINS, BACK_TESTS, MOST_PERIODS = 4, 9, 2_000


def months(rows):
    return pd.to_datetime(rows["Month"], format="%Y %b")


def quarters(rows):
    return pd.PeriodIndex(rows["Quarter"].str.replace(" ", ""), freq="Q").to_timestamp()


def weeks(rows):
    return pd.to_datetime(rows["Week"] + " 1", format="%G W%V %u")


def days(rows):
    return pd.to_datetime(rows["Date"])


def hours(rows):
    return pd.to_datetime(rows["dteday"]) + pd.to_timedelta(rows["hr"], "h")


def whole_hours(rows):
    return pd.to_datetime(rows["Time"]).dt.tz_localize(None).dt.floor("h")


PRODUCTS = ["Beer", "Cement", "Electricity", "Gas"]
#: By file: its time, the step, the season, the horizon, the series' names and the values.
SETS = {
    "aus_production.csv": (quarters, "QS", 4, 4, [], PRODUCTS),
    "aus_inbound.csv": (months, "MS", 12, 6, ["Country", "Purpose"], ["Count"]),
    "aus_livestock.csv": (months, "MS", 12, 6, ["Animal", "State"], ["Count"]),
    "aus_vehicle_sales.csv": (months, "MS", 12, 6, ["Type"], ["Count"]),
    "canadian_gas.csv": (months, "MS", 12, 12, [], ["Volume"]),
    "souvenirs.csv": (months, "MS", 12, 6, [], ["Sales"]),
    "ansett.csv": (weeks, "W-MON", 52, 4, ["Airports", "Class"], ["Passengers"]),
    "melb_walkers.csv": (days, "D", 7, 14, [], ["Count"]),
    "vic_elec.csv": (whole_hours, "h", 24, 24, [], ["Demand"]),
    "hour.csv": (hours, "h", 24, 24, [], ["cnt"]),
}


def load(file):
    """The series as columns, with a row for each period."""
    stamps, step, _, _, keys, values = SETS[file]
    folder = data_folder() if file == "hour.csv" else data_folder().parent / "series"
    rows = pd.read_csv(folder / file)
    wide = rows.assign(ds=stamps(rows)).pivot_table(values, "ds", keys).asfreq(step)
    return wide.set_axis([f"s{n}" for n in range(wide.shape[1])], axis=1).tail(MOST_PERIODS)


def long(wide):
    return wide.melt(var_name="unique_id", value_name="y", ignore_index=False).reset_index()


def ours(past, file, with_back_tests):
    w = mlw.explore(long(past).dropna(), "y", horizon=SETS[file][3])
    _ = w.scores
    forecast = w.forecast()
    return forecast if "unique_id" in forecast else forecast.assign(unique_id="s0")


def ets(past, file, with_back_tests):
    from statsforecast import StatsForecast
    from statsforecast.models import AutoETS

    _, step, season, horizon, _, _ = SETS[file]
    live = past.loc[:, past.tail(6).notna().any()]
    rows, peer = long(live.interpolate()).dropna(), StatsForecast([AutoETS(season)], step)
    if with_back_tests:
        stride = min(horizon, len(past) * 4 // 10 // BACK_TESTS)
        enough = rows.groupby("unique_id").y.transform("size") > (BACK_TESTS + 2) * horizon
        peer.cross_validation(horizon, rows[enough], BACK_TESTS, stride)
    names = {"AutoETS": "predicted", "AutoETS-lo-90": "low", "AutoETS-hi-90": "high"}
    return peer.forecast(horizon, rows, level=[90]).rename(columns=names)


SYSTEMS = {
    "mlwidgets": (ours, "mlwidgets.widgets.explorers.explore"),
    "AutoETS": (ets, "statsforecast.models"),
}


def measured(name, file):
    """Every forecast beside its outcome, and the CPU seconds at the latest origin."""
    warnings.simplefilter("ignore")
    (system, module), wide, horizon, forecasts = SYSTEMS[name], load(file), SETS[file][3], []
    import_module(module)
    for ahead in range(ORIGINS * horizon, 0, -horizon):
        start = time.process_time()
        forecasts.append(system(wide.iloc[:-ahead], file, ahead == horizon))
        seconds = time.process_time() - start
    rows = pd.concat(forecasts).astype({"ds": "datetime64[ns]", "unique_id": object})
    return rows.merge(long(wide).dropna()).set_index(["unique_id", "ds"]), seconds


def run():
    error, cpu = "Mean absolute error, over AutoETS's", "CPU time, against AutoETS"
    held, ratios, times, shares = "90% intervals hold", [], [], []
    runs = on_one_core(measured, "mlwidgets", "AutoETS", SETS)
    for file, ((own, seconds), (other, peer_seconds)) in zip(SETS, runs, strict=True):
        mae, peer_mae = (np.abs(e.predicted - e.y)[other.index].mean() for e in (own, other))
        inside = own.y.between(own.low, own.high)
        ratios.append(mae / peer_mae)
        times.append((seconds, peer_seconds))
        shares.append(inside.mean())
        what = f"{file}, {own.index.levshape[0]} series, {SETS[file][3]} ahead"
        yield Result(what, mae, "", peer_mae, at_most=np.inf, unit="", column=error)
        yield Result(what, seconds, "", peer_seconds, column=cpu)
        yield Result(what, inside.sum(), "", len(own), unit="share", column=held)
    what = f"All {len(SETS)}: geometric mean of errors, mean of the rest"
    yield Result(what, statistics.geometric_mean(ratios), "", 1, at_most=1, unit="", column=error)
    seconds, peer_seconds = np.mean(times, axis=0)
    yield Result(what, seconds, "", peer_seconds, at_least=2, column=cpu)
    yield Result(what, 100 * np.mean(shares), unit="%", column=held)
