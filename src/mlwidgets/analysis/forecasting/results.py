"""A forecast's back-tests: their winner, scores and intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.core.fit import Fit
from mlwidgets.core.history import History
from mlwidgets.models.forecasting.algorithms import UNCORRECTED, Search
from mlwidgets.models.forecasting.backtest import (
    back_test,
    fit_until,
    interval_widths,
    outcomes_after,
)
from mlwidgets.models.metric import METRICS, Metric
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import one_core
from mlwidgets.runtime.progress import checkpoint


@dataclass(frozen=True, eq=False)
class BackTests:
    """The arrays are by origin, series and step. A forecast is NaN where a series was not live."""

    model: Any  #: Not fitted; or the lag of a naive forecast.
    title: str
    actual: np.ndarray
    predicted: np.ndarray
    baseline: np.ndarray
    baseline_name: str
    spread: np.ndarray
    choosing: np.ndarray  #: A mask of what a search goes by. It ends before the test begins.
    testing: np.ndarray

    def score(self, metric: Metric, part: Any = ..., *, baseline: bool = False) -> float:
        predicted = self.baseline if baseline else self.predicted
        return _score(METRICS[metric.name], self.actual[part], predicted[part])

    @property
    def widths(self) -> np.ndarray:
        return interval_widths(self.predicted - self.actual, self.spread)

    @property
    def total_widths(self) -> np.ndarray:
        errors = self.predicted - self.actual
        return interval_widths(total(errors), total(self.spread))


def total(values: np.ndarray) -> np.ndarray:
    """Sum the series that have a value, along the last axis but one."""
    sums = np.nansum(values, axis=-2, keepdims=True)
    return np.where(np.isfinite(values).any(axis=-2, keepdims=True), sums, np.nan)


def history(fit: Fit) -> History:
    assert fit.study.history
    return fit.study.history


def _score(metric: Metric, actual: np.ndarray, predicted: np.ndarray) -> float:
    both = np.isfinite(actual + predicted)
    return float(metric.score(Rows(actual[both]), predicted[both])) if both.any() else np.nan


@cached
def back_tests(fit: Fit) -> BackTests:
    past, problem, algorithm = history(fit), fit.study.problem, fit.algorithm
    naive, origins, is_search = past.series.naive, np.array(past.origins), type(algorithm) is Search
    own: dict[str, Any] = {}
    if is_search:
        average = algorithm.estimator(problem, {})
        own = {"ridge and extra trees, averaged": average, **dict(average.estimators)}
        own["the smoothed level and seasons"] = UNCORRECTED
    elif not algorithm.task.forecasts:
        own = {algorithm.title: fit.recipe.pipeline(problem)}
    members = [*own.items(), *((words, lag) for lag, words in naive.items())]

    def rivals(fitted: Any) -> list[Any]:
        checkpoint()
        parts = [*fitted.estimators_, UNCORRECTED] if is_search else []
        return [*parts, *(model for _, model in members[1 + len(parts) :])]

    with one_core():
        predicted, spread = back_test(
            past.panel, members[0][1], past.origins, past.training, rivals
        )
    actual, n_choosing = outcomes_after(past.panel, past.origins), past.n_choosing
    periods = (
        origins[:, None, None] + np.arange(1, past.panel.horizon + 1) + np.zeros_like(actual, int)
    )
    numbers = np.broadcast_to(np.arange(len(origins))[:, None, None], actual.shape)
    testing = numbers >= min(n_choosing, len(origins) - 1)
    choosing = (numbers < n_choosing) & (periods <= np.append(origins, np.inf)[n_choosing])

    def errors(part: np.ndarray) -> np.ndarray:
        scores = [_score(past.metric, actual[part], each[part]) for each in predicted]
        return past.metric.as_error(np.array(scores))

    best = 0
    if algorithm.task.forecasts:
        # Few back-tests are noisy, so the first member gives way only to one that wins them all.
        each = np.array([errors(choosing & (numbers == n)) for n in range(n_choosing)])
        beaten = (each > each[:, :1]).any(axis=0) & is_search
        best = int(np.where(beaten, np.inf, np.nan_to_num(errors(choosing))).argmin())
    base = len(own) + int(errors(testing)[len(own) :].argmin())
    title, model = members[best]
    forecasts = predicted[best].copy(), predicted[base].copy()
    return BackTests(model, title, actual, *forecasts, members[base][0], spread, choosing, testing)


@cached
def fitted_model(fit: Fit) -> Any:
    """Return the winner, fitted on every period."""
    with one_core():
        return fit_until(
            back_tests(fit).model, *history(fit).training, history(fit).panel.y.shape[1]
        )


def fitted_pipeline(fit: Fit) -> Pipeline:
    model = fitted_model(fit)
    model = UNCORRECTED if isinstance(model, int) else model
    return model if isinstance(model, Pipeline) else Pipeline([("model", model)])


@cached
def fold_table(fit: Fit, baseline: bool = False) -> pd.DataFrame:
    """Return every metric in each back-test before the test."""
    tests, metrics = back_tests(fit), fit.study.problem.metrics
    parts = [(number, tests.choosing[number]) for number in range(history(fit).n_choosing)]
    scores = [{m.name: tests.score(m, part, baseline=baseline) for m in metrics} for part in parts]
    folds = pd.DataFrame(scores).dropna(subset="mae")
    # One back-test has too few values for a variance of its own.
    return folds.assign(
        r2=1 - folds["rmse"] ** 2 / (np.nanvar(tests.actual[tests.choosing]) or np.nan)
    )


@cached
def step_errors(fit: Fit) -> pd.DataFrame:
    """Return the error at each step ahead in all the back-tests, beside the baseline's."""
    tests, metric = back_tests(fit), history(fit).metric
    steps = pd.RangeIndex(1, history(fit).panel.horizon + 1, name="step")
    columns = {
        name: [tests.score(metric, (..., step - 1), baseline=name != "error") for step in steps]
        for name in ("error", "baseline")
    }
    return metric.as_error(pd.DataFrame(columns, steps))


@cached
def series_errors(fit: Fit) -> pd.DataFrame:
    """Return each series' error in all the back-tests and the baseline's, the largest first."""
    tests, metric, names = back_tests(fit), history(fit).metric, history(fit).series.names
    parts = [(slice(None), number) for number in range(len(names))]
    columns = {
        name: [tests.score(metric, part, baseline=name != "error") for part in parts]
        for name in ("error", "baseline")
    }
    return metric.as_error(pd.DataFrame(columns, names)).sort_values("error", ascending=False)
