"""What a model has to beat: a constant guess or, on regular series, the best naive forecast."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.metrics import baseline, baseline_scores, guess, measure
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.findings.series import RegularSeries, possible_series
from mlwidgets.core.predictions import Predictions
from mlwidgets.core.study import Study
from mlwidgets.models.forecasting.lags import values_at
from mlwidgets.runtime.cache import cached

MOST_LAG, PROBED_ROWS, PROBED_COLUMNS = 60, 200, 100


@dataclass(frozen=True)
class Baseline:
    name: str
    scores: dict[str, float]  #: On the test rows, or with none on the training rows.
    lag: int | None = None  #: Of a naive forecast.


def series_of(study: Study) -> RegularSeries | None:
    """Return the regular series that the rows form, if they do and the target is a number."""
    findings = study.findings if study.table is study.findings.table else _findings(study.whole)
    time, series = study.split.strategy.time, study.options.series
    return possible_series(findings, time, series) if study.task.has_amounts else None


@cached
def _findings(study: Study) -> Findings:
    return Findings(study.table)


def forecast_offer(study: Study) -> tuple[str, dict[str, Any]] | None:
    """Return the words and the settings that would turn this study into a forecast."""
    if (series := series_of(study)) is None or series.panel.y.shape[1] < 10:
        return None
    changes: dict[str, Any] = {"horizon": series.usual_horizon}
    changes |= {"time": list(series.panel.layout.time)} if study.options.time else {}
    return series.span(series.usual_horizon), changes


@cached
def best_baseline(study: Study) -> Baseline:
    """Return the best of the guesses. The mean stays among them, so that none flatters."""
    problem, strategy = study.problem, study.split.strategy
    judged = problem.test if len(problem.test) else problem.train
    options = [Baseline(guess(problem), baseline_scores(problem, judged))]
    if strategy.time and strategy.groups is None and (series := series_of(study)):
        parts = [(study.split.train, problem.test)] if len(problem.test) else problem.folds
        for lag, name in series.naive.items():
            scores = pd.DataFrame([_naive_scores(study, lag, *part) for part in parts])
            options.append(Baseline(name, scores.mean().to_dict(), lag))
    return min(options, key=lambda each: problem.metric.as_error(each.scores[problem.metric.name]))


def baseline_folds(study: Study) -> pd.DataFrame:
    """Score the baseline on each fold, from that fold's own training rows."""
    problem, lag = study.problem, best_baseline(study).lag
    if lag:
        return pd.DataFrame([_naive_scores(study, lag, *fold) for fold in problem.folds])
    guesses = (baseline_scores(replace(problem, train=fit), check) for fit, check in problem.folds)
    return pd.DataFrame(guesses)


def _naive_scores(study: Study, lag: int, train: np.ndarray, rows: np.ndarray) -> dict[str, float]:
    """Forecast from the end of training, or from as late as a column of lags lets the model see."""
    regular, problem = series_of(study), study.problem
    assert regular
    y, (series, periods) = regular.panel.y, regular.panel.cells
    now = periods[rows]
    seen = np.maximum(periods[train].max(), now - _shortest_lag(study.whole)).clip(max=now - 1)
    predicted = baseline(replace(problem, train=train), rows).predicted
    for each in dict.fromkeys([1, lag]):  # Each stands in where the next has no value.
        filled = pd.DataFrame(y.T).groupby(np.arange(y.shape[1]) % each).ffill().to_numpy().T
        values = values_at(filled, series[rows], (now + (seen - now) // each * each)[:, None])[:, 0]
        predicted = np.where(np.isnan(values), predicted, values)
    return measure(problem, Predictions(rows, predicted))


@cached
def _shortest_lag(study: Study) -> int:
    """Return the least number of periods by which a feature repeats the target."""
    regular, problem = series_of(study), study.problem
    assert regular
    y, (series, periods) = regular.panel.y, regular.panel.cells
    rows = problem.sample(problem.train[len(problem.train) // 2 :], PROBED_ROWS)
    lags = np.union1d(np.arange(1, MOST_LAG + 1), list(regular.naive))
    earlier = values_at(y, series[rows], periods[rows, None] - lags)
    telling, shortest = np.isfinite(earlier) & (earlier != 0), y.shape[1]
    for name in study.numbers[:PROBED_COLUMNS]:
        equal = np.isclose(problem.X[name].to_numpy(float)[rows, None], earlier) & telling
        shortest = min([shortest, *lags[equal.sum(0) > np.maximum(0.9 * telling.sum(0), 5)]])
    return int(shortest)
