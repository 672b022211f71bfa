"""The fit that a frame is drawn from: its held-out rows come from the curve's shared work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mlwidgets.core.curve import swept_predictions
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions
from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.models.problem import Problem

MOST_CELLS = 6_000_000  #: Outputs over all stops, rows and classes.


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameFit(Fit):
    """Its scores may differ slightly from scikit-learn's, so it never leaves the live page."""

    swept_folds: list[Predictions]
    swept_test: Predictions | None
    is_estimate = True

    def _train(self, recipe: Recipe) -> Trained:
        return recipe.train(self.study.problem, test=self.swept_test)

    def _cross_validate(self, recipe: Recipe) -> list[Predictions]:
        return self.swept_folds


def frame_fit(fit: Fit, name: str) -> Fit:
    """Spare a fit its folds where a sweep of ``name`` can give them. Otherwise return it as is."""
    problem, stops = fit.study.problem, fit.params[name].stops()
    cells = len(stops) * len(problem.train) * max(len(problem.classes), 1)
    suits = problem.task.supervised and fit.algorithm.sweeps_exactly
    if not suits or cells > MOST_CELLS or fit.has_own_threshold:
        return fit
    work = partial(_each_stop, Recipe(fit.algorithm, fit.values), name, stops)
    folds = fit.cache.get(("frames", fit.curve_key(name)), lambda: fit.on_folds(work))
    if not all(folds):
        return fit
    tests = fit.cache.get(
        ("test frames", fit.curve_key(name)), lambda: _on_test_rows(work, problem)
    )
    stop = stops.index(fit.values[name])
    same = fit.study, fit.algorithm, fit.given, fit.given_threshold, fit.namings, fit.executor
    test = tests[stop] if tests else None
    return FrameFit(*same, swept_folds=[fold[stop] for fold in folds], swept_test=test)


def _on_test_rows(work: Callable[..., list[Predictions]], problem: Problem) -> list[Predictions]:
    """Sweep the test rows as one more fold."""
    tested = replace(problem, make_folds=[(problem.train, problem.test)].copy)
    return work(tested, 0) if len(problem.test) else []


def _each_stop(
    recipe: Recipe, name: str, stops: list[Any], problem: Problem, fold: int
) -> list[Predictions]:
    return list(swept_predictions(problem, recipe, name, stops, fold) or ())
