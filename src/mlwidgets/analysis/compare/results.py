"""Tune models on shared folds, and say which of them can be told apart."""

import inspect
import time
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from scipy.stats import t as student

from mlwidgets.analysis import settings
from mlwidgets.analysis.auto.plan import plan_of
from mlwidgets.analysis.baseline import baseline_folds, best_baseline
from mlwidgets.analysis.forecasting.results import back_tests, fold_table
from mlwidgets.analysis.scores import fold_scores
from mlwidgets.core.curve import sweep
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import mean_error
from mlwidgets.core.recipe import Recipe
from mlwidgets.core.study import Study
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.forecasting.algorithms import FORECASTERS
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cores import one_core
from mlwidgets.runtime.progress import checkpoint

BASELINE = "baseline"
LEVEL = 0.05  #: Of the two-sided test.
WILD = 3  #: Robust standard deviations from the other folds.


@dataclass(frozen=True, eq=False)
class Result:
    """One line of a leaderboard. With no ``folds`` it has no score, and ``note`` may say why."""

    name: str
    title: str
    fit: Fit | None = None
    folds: pd.DataFrame | None = None  #: The metrics on each fold.
    seconds: float = np.nan
    settings: dict[str, Any] = field(default_factory=dict)
    note: str = ""
    failed: bool = False
    tied: bool = False  #: The best model does not clearly beat it. True of the best itself.


def left_at_default(estimator: Any, name: str | None) -> bool:
    """Return whether the parameter, which may be a nested one, still has its class's default."""
    prefix, core = core_of(estimator)
    short = str(name).removeprefix(prefix)
    declared = inspect.signature(type(core)).parameters.get(short)
    default = None if declared is None else declared.default
    value = core.get_params(deep=False).get(short)
    return name is not None and bool(np.all(value == default))


def tuned(fit: Fit) -> Fit:
    """Return the fit at the best value on its curve, unless its present value does as well."""
    curve, problem = fit.curve(), fit.study.problem
    if curve.best is None:
        return fit
    if fit.fixed[curve.name] not in curve.values:
        present = mean_error(problem, fit.folds)
        if present <= curve.columns["error"][curve.best]:
            return fit
    return settings.changed(fit, {settings.public_name(curve.name): curve.values[curve.best]})


def planned(fit: Fit) -> Fit:
    """Tune a fit as ``tuned`` does, on the rows and folds that a search would use."""
    problem, name = plan_of(fit.study).for_curves, fit.swept(None)
    if problem is fit.study.problem:
        return fit if fit.auto_param else tuned(fit)
    recipe, grid = Recipe(fit.algorithm, fit.fixed), fit.params[name].grid()
    curve = sweep(problem, recipe, name, grid, fit.executor, strict=False)
    if curve.best is None:
        return fit
    return settings.changed(fit, {settings.public_name(name): grid[curve.best]})


def scored(result: Result, fit: Fit) -> Result:
    """Return ``result`` with the fit's scores, settings and time."""
    problem = fit.study.problem
    folds = pd.DataFrame(fold_scores(fit), columns=[metric.name for metric in problem.metrics])
    if not np.isfinite(folds[problem.metric.name]).all():
        raise ValueError("Its predictions are not finite numbers.")
    checkpoint()
    seconds = _training_seconds(fit)
    shown = {
        name.rpartition("__")[2]: value
        for name, value in fit.values.items()
        if name == fit.algorithm.swept or not settings.same(fit.params[name].default, value)
    }
    return replace(result, fit=fit, folds=folds, seconds=seconds, settings=shown | result.settings)


def _training_seconds(fit: Fit) -> float:
    small = not fit.study.is_large
    if small:  # or the first model would pay for the preprocessing that all of them share
        fit.recipe.encoded(fit.study.problem)
    with one_core() if small else nullcontext():  # small fits on threads stall if a core is busy
        start = time.perf_counter()
        _ = fit.tested
        return time.perf_counter() - start


def baseline_result(study: Study) -> Result:
    if study.task.forecasts:
        naive = Fit(study, FORECASTERS["naive"])
        return Result(BASELINE, back_tests(naive).title.capitalize(), folds=fold_table(naive))
    best = best_baseline(study)
    title = best.name.capitalize() if best.lag else f"Guessing {study.task.constant_guess}"
    return Result(BASELINE, title, folds=baseline_folds(study))


def is_significant(gaps: np.ndarray, overlap: float) -> bool:
    """Apply Nadeau and Bengio's corrected t-test to the fold-by-fold ``gaps`` to the best model.

    ``overlap`` is a fold's held-back rows over its training rows. It widens the variance, since
    folds that share training rows are not independent.
    """
    if len(gaps) < 2:
        return True  # With no test, only the best is marked.
    error = np.sqrt((1 / len(gaps) + overlap) * gaps.var(ddof=1))
    return bool(gaps.mean() > student.ppf(1 - LEVEL / 2, len(gaps) - 1) * error)


def is_clearly_worse(losses: np.ndarray, best: np.ndarray, overlap: float) -> bool:
    """Compare two models' losses by fold, so that a wild fold does not hide a loss in every one."""
    gaps = losses - best - 1e-12 * np.abs(best)
    if is_significant(gaps, overlap):
        return True
    wild = np.abs(gaps - np.median(gaps)) > WILD * _spread(gaps)
    if gaps.min() <= 0 or not wild.any():
        return False
    return is_significant(gaps[~wild], overlap) or bool(gaps.mean() > WILD * _spread(best))


def _spread(values: np.ndarray) -> float:
    return float(median_abs_deviation(values, scale="normal"))


def ranked(results: Iterable[Result], problem: Problem) -> list[Result]:
    """Sort results best first, and mark those ``tied``. Those with no score come last."""
    results, metric = list(results), problem.metric.name
    sign = -1 if problem.metric.higher_is_better else 1
    losses = {r: sign * r.folds[metric].to_numpy() for r in results if r.folds is not None}
    # Scores that differ only by rounding keep their order.
    order = sorted(losses, key=lambda result: float(f"{losses[result].mean():.12g}"))
    if best := next((result for result in order if result.fit), None):
        overlap = float(np.mean([len(check) / len(fit) for fit, check in problem.folds]))
        order = [
            replace(r, tied=r is best or not is_clearly_worse(losses[r], losses[best], overlap))
            for r in order
        ]
    return order + [result for result in results if result not in losses]


def score_frame(results: list[Result], problem: Problem) -> pd.DataFrame:
    """Return the leaderboard as ``Comparison.scores`` gives it."""
    metrics, metric = [each.name for each in problem.metrics], problem.metric.name
    rows = []
    for result in results:
        folds = np.full((1, len(metrics)), np.nan) if result.folds is None else result.folds
        values = np.ascontiguousarray(folds)
        rows.append(
            dict(zip(metrics, values.mean(axis=0), strict=True))
            | {
                "std": values.std(axis=0)[metrics.index(metric)],
                "tied": result.tied,
                "fit_seconds": result.seconds,
                "settings": dict(result.settings),
                "note": result.note,
            }
        )
    return pd.DataFrame(rows, index=pd.Index([result.name for result in results], name="model"))
