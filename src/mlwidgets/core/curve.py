"""How the error, or a clustering's quality, changes with one parameter."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.cluster_choice import MOSTLY_NOISE, Recommendation, choose
from mlwidgets.core.cluster_scores import cluster_inertia, measured
from mlwidgets.core.predictions import (
    CANDIDATES,
    Predictions,
    best_threshold,
    errors_by_threshold,
    least,
)
from mlwidgets.core.recipe import Recipe
from mlwidgets.core.smearing import smeared_errors, smearing_factor, smearing_sums
from mlwidgets.data.code import literal
from mlwidgets.models.kmeans.clusterer import further_counts
from mlwidgets.models.kmeans.silhouette import silhouettes
from mlwidgets.models.problem import NeedsScoresError, Problem
from mlwidgets.runtime.executor import Executor, ThreadExecutor
from mlwidgets.runtime.progress import watcher


@dataclass(frozen=True, eq=False)
class Curve:
    """``columns`` holds ``error`` and ``std``, or ``inertia`` and ``silhouette``, by value."""

    name: str
    values: list[Any]
    columns: dict[str, np.ndarray]
    choice: Recommendation | None = None  #: Of a clustering.

    def to_frame(self) -> pd.DataFrame:
        mixed = len({type(value) for value in self.values}) > 1
        index = pd.Index(self.values, name=self.name, dtype=object if mixed else None)
        return pd.DataFrame(self.columns, index=index, copy=True)

    @cached_property
    def best(self) -> int | None:
        """The position of the first value with the least error, or of the chosen clustering."""
        if self.choice:
            return self.choice.best
        loss = self.columns["error"]
        if np.isnan(loss).all():
            return None
        lowest = np.nanmin(loss)
        return int(np.argmax(loss <= lowest + 1e-12 * abs(lowest)))

    @cached_property
    def about_as_good(self) -> tuple[int, int] | None:
        """The first and last position within one fold-to-fold deviation of the best error."""
        if self.best is None or "std" not in self.columns:
            return None
        error = self.columns["error"]
        near = np.flatnonzero(error <= error[self.best] + self.columns["std"][self.best])
        return int(near[0]), int(near[-1])


def sweep(
    problem: Problem,
    recipe: Recipe,
    name: str,
    grid: Sequence[Any],
    executor: Executor,
    strict: bool,
) -> Curve:
    """Score each value. One that cannot be fitted raises if ``strict``, or else leaves a gap.

    Where the folds choose the threshold or the smearing factor, each value is scored at its own.
    """
    if not problem.task.supervised:
        return _sweep_clusters(problem, recipe, name, grid, executor, strict)
    folds = range(len(problem.folds))
    errors = np.full((len(folds), len(grid)), np.nan)

    def curve() -> Curve:
        return Curve(name, list(grid), {"error": errors.mean(axis=0), "std": errors.std(axis=0)})

    seeking, method = recipe.seeks_threshold(problem), recipe.scoring(problem)
    smearing = recipe.seeks_smearing(problem)
    if _has_fast_path(problem, recipe):
        tried = [recipe.trying(name, value).values_on(problem)[name] for value in grid]
        fast = executor.all(partial(_fast_fold, recipe, name, tried, seeking), problem, folds)
        if all(each is not None for each in fast):
            if smearing:
                errors[:] = smeared_errors(problem, np.array(fast))
            else:
                errors[:] = _at_best_thresholds(np.array(fast)) if seeking else fast
            errors[np.isinf(errors)] = np.nan
            return curve()

    fitted = _workable(problem, recipe, name, grid, strict)
    cells = [(fold, position) for position in fitted for fold in folds]
    items = [(fold, grid[position]) for fold, position in cells]
    waiting: dict[int, dict[int, Predictions]] = {}
    for index, predictions in executor.each(partial(_fold, recipe, name, strict), problem, items):
        fold, position = cells[index]
        if predictions is not None:
            waiting.setdefault(position, {})[fold] = predictions
        if len(waiting.get(position, ())) == len(folds):
            parts = [part for _, part in sorted(waiting.pop(position).items())]
            threshold = best_threshold(problem, parts, str(method)) if seeking else None
            factor = smearing_factor(problem, parts) if smearing else 1
            parts = [part.with_threshold(threshold).with_smearing(factor) for part in parts]
            errors[:, position] = [part.error(problem) for part in parts]
            watcher().partial(curve())
    return curve()


def training_errors(problem: Problem, recipe: Recipe, name: str, grid: Sequence[Any]) -> Curve:
    """Sweep a model of all training rows, scored on the very rows that the folds hold back.

    The gap to the curve is then the model's alone. A slow model scores them all in one fit.
    """
    scored = [held for _, held in problem.folds]
    if len(problem.train) * problem.X.shape[1] > recipe.algorithm.quick_cells or len(scored) > 10:
        scored = [np.unique(np.concatenate(scored))]
    own = replace(problem, make_folds=[(problem.train, held) for held in scored].copy)
    return sweep(own, recipe, name, grid, ThreadExecutor(), strict=False)


def _workable(
    problem: Problem, recipe: Recipe, name: str, grid: Sequence[Any], strict: bool
) -> list[int]:
    positions = []
    for position, value in enumerate(grid):
        try:
            recipe.algorithm.check(problem, recipe.trying(name, value).values_on(problem))
            positions.append(position)
        except ValueError:
            if strict:
                raise
    return positions


def _has_fast_path(problem: Problem, recipe: Recipe) -> bool:
    return not problem.calibration and (recipe.algorithm.sweeps_weighted or not problem.is_weighted)


def swept_predictions(
    problem: Problem, recipe: Recipe, name: str, grid: Sequence[Any], fold: int
) -> Iterator[Predictions] | None:
    """Predict a fold's held-out rows at each value, if the algorithm can without a fit for each."""
    if not _has_fast_path(problem, recipe):
        return None
    values = recipe.values_on(problem)
    if (swept := recipe.algorithm.outputs(problem.as_fitted, fold, values, name, grid)) is None:
        return None
    return (recipe.predictions(problem, swept[0], each) for each in swept[1])


def _fast_fold(
    recipe: Recipe, name: str, grid: Sequence[Any], seeking: bool, problem: Problem, fold: int
) -> np.ndarray | None:
    """Return the error at each value; if ``seeking``, at each value and candidate threshold.

    Where a smearing factor is sought, return the sums that give the error at any factor.
    """
    if problem.task.has_amounts and recipe.wrapper(problem) != problem.wrapper:
        if (numbers := swept_predictions(problem, recipe, name, grid, fold)) is not None:
            if recipe.seeks_smearing(problem):
                return smearing_sums(problem, numbers)
            return np.array([each.error(problem) for each in numbers])
        return None
    if not seeking and (recipe.threshold is None or problem.metric.needs_scores):
        values = recipe.values_on(problem)
        with suppress(NeedsScoresError):
            return recipe.algorithm.sweep_fold(problem.as_fitted, fold, values, name, grid)
        return None
    if recipe.scoring(problem) != "predict_proba":
        return None
    if (swept := swept_predictions(problem, recipe, name, grid, fold)) is None:
        return None
    if not seeking:
        return np.array([each.with_threshold(recipe.threshold).error(problem) for each in swept])
    scored = ((each.rows, each.positive_scores) for each in swept if each.scores is not None)
    return np.array([errors_by_threshold(problem, *each, CANDIDATES) for each in scored])


def _at_best_thresholds(errors: np.ndarray) -> np.ndarray:
    """Reduce errors by fold, value and threshold to those at each value's best threshold."""
    best = [least(np.nan_to_num(mean)) for mean in errors.mean(axis=0)]
    return errors[:, np.arange(len(best)), best]


def _fold(
    recipe: Recipe, name: str, strict: bool, problem: Problem, item: tuple[int, Any]
) -> Predictions | None:
    fold, value = item
    try:
        return recipe.trying(name, value).on_fold(problem, fold)
    except (ValueError, RuntimeError) as error:  # a solver that gives up raises the second
        if strict:
            raise ValueError(f"{name}={literal(value)} cannot be fitted: {error}") from error
        return None


def _clustering(
    recipe: Recipe, name: str, problem: Problem, value: Any
) -> tuple[np.ndarray, float]:
    recipe = recipe.trying(name, value)
    trained = recipe.train(problem)
    assert trained.labels is not None
    smallest = np.min_scalar_type(-1 - int(trained.labels.max(initial=0)))
    return trained.labels.astype(smallest), cluster_inertia(problem, recipe, trained)


def _sweep_clusters(
    problem: Problem,
    recipe: Recipe,
    name: str,
    grid: Sequence[Any],
    executor: Executor,
    strict: bool,
) -> Curve:
    """Cluster at each value. k-means goes on past its usual ones while clear clusters part."""
    values, results = list(grid), _clusterings(problem, recipe, name, grid, executor, strict)
    counts = name.endswith(("n_clusters", "n_components")) and not strict
    curve = _cluster_curve(problem, name, values, results, strict, False)
    while counts and curve.best == len(values) - 1:
        if not (
            more := further_counts(problem, recipe.algorithm, values[-1], results[-1].silhouette)
        ):
            grouped = len(grid) > 2 and results[len(grid) - 1].silhouette < 1 - 1e-6
            return _cluster_curve(problem, name, list(grid), results[: len(grid)], strict, grouped)
        values, results = (
            values + more,
            results + _clusterings(problem, recipe, name, more, executor),
        )
        curve = _cluster_curve(problem, name, values, results, strict, False)
    return curve


@dataclass(frozen=True, eq=False)
class _Clustering:
    labels: np.ndarray
    inertia: float = np.nan
    silhouette: float = np.nan


def _clusterings(
    problem: Problem,
    recipe: Recipe,
    name: str,
    grid: Sequence[Any],
    executor: Executor,
    strict: bool = False,
) -> list[_Clustering]:
    results = [_Clustering(np.zeros(1, dtype=int))] * len(grid)
    # The last values are mostly the slowest, so starting with them keeps every core busy.
    if positions := _workable(problem, recipe, name, grid, strict)[::-1]:
        values = [grid[position] for position in positions]
        fitted = executor.all(partial(_clustering, recipe, name), problem, values)
        X, labelings = measured(problem, recipe).X_fit, [labels for labels, _ in fitted]
        weights = problem.rows[problem.train].weight
        means = silhouettes(X, labelings, problem.random_state, weights).means
        for position, (labels, inertia), mean in zip(positions, fitted, means, strict=True):
            results[position] = _Clustering(labels, inertia, mean)
    return results


def _cluster_curve(
    problem: Problem,
    name: str,
    values: list[Any],
    results: list[_Clustering],
    strict: bool,
    open_ended: bool,
) -> Curve:
    inertia, silhouette, noise = np.transpose(
        [(each.inertia, each.silhouette, np.mean(each.labels == -1)) for each in results]
    )
    if not strict:
        inertia[noise >= MOSTLY_NOISE] = silhouette[noise >= MOSTLY_NOISE] = np.nan
    columns = {"inertia": inertia, "silhouette": silhouette}
    choice = choose(problem, [each.labels for each in results], silhouette, open_ended)
    return Curve(name, values, columns | ({"noise": noise} if noise.any() else {}), choice)
