"""Whether more rows would help a model."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import ask
from mlwidgets.core.recipe import Recipe
from mlwidgets.data.naming import counted
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

SCORED_ROWS = 2_000
MOST_FITTED_ROWS = 10_000
SHARES = (0.1, 0.2, 0.35, 0.55, 0.75, 1.0)
#: Of a sample, what counts is its last doubling, so it is fitted whole and scored closely.
SAMPLE_SHARES, SAMPLE_SCORED_ROWS = tuple(2.0 ** np.arange(-5, 1)), 50_000
MIN_GAIN = 0.01  #: The share of the error that a doubling must remove to be worth its rows.


@cached
def learning_curve(fit: Fit) -> pd.DataFrame:
    """Return the ``train`` and ``cv`` errors and their deviations, by rows fitted on.

    A size that the settings cannot be fitted on is NaN. ``attrs["rows"]`` describes any sampling.
    Of a sample of a partitioned table, ``attrs["more_rows_help"]`` says whether to draw more.
    """
    if not fit.study.task.supervised:
        raise ValueError(f"A learning curve needs a target, and {fit.algorithm.title} has none.")
    problem = fit.study.problem
    whole = np.array([len(rows) for rows, _ in problem.folds])
    shares, n_fitted, n_scored = tuple[float, ...](SHARES), MOST_FITTED_ROWS, SCORED_ROWS
    if is_sample := (sample := fit.study.findings.table.source.sample) and not sample.is_whole:
        shares, n_fitted = SAMPLE_SHARES, whole.max()
        n_scored = fit.algorithm.scored_rows(problem) or SAMPLE_SCORED_ROWS
    sizes = np.ceil(np.outer(shares, np.minimum(whole, n_fitted))).astype(int)
    index, distinct = np.unique(sizes.mean(axis=1).round().astype(int), return_index=True)
    items = [(fold, size) for step in sizes[distinct].tolist() for fold, size in enumerate(step)]
    errors = fit.executor.all(partial(_errors_at, fit.recipe, n_scored), problem, items)
    train, cv = np.moveaxis(np.reshape(errors, (len(index), len(whole), 2)), 2, 0)
    frame = pd.DataFrame(
        {"train": train.mean(1), "train_std": train.std(1), "cv": cv.mean(1), "cv_std": cv.std(1)},
        index=pd.Index(index, name="rows"),
    )
    words = f"{len(whole)} folds of the {counted(len(problem.train), 'training row')}"
    if whole.max() > n_fitted:
        words += f", fitted on samples of up to {n_fitted:,}"
    if max(len(part) for fold in problem.folds for part in fold) > n_scored:
        words += f", scored on samples of up to {n_scored:,}"
    frame.attrs["rows"] = words
    if is_sample and len(cv) > 1 and np.isfinite(gains := cv[-2] - cv[-1]).all():
        noise = 2 * gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0
        frame.attrs["more_rows_help"] = bool(
            gains.mean() > max(noise, MIN_GAIN * abs(cv[-1].mean()))
        )
    return frame


def _errors_at(
    recipe: Recipe, n_scored: int, problem: Problem, item: tuple[int, int]
) -> list[float]:
    """Return the training and held-back errors of one fold, fitted on only some of its rows."""
    fold, size = item
    available, check = problem.folds[fold]
    rows = np.sort(np.random.default_rng(problem.random_state).permutation(available)[:size])
    seen, check = (problem.sample(part, n_scored) for part in (rows, check))
    try:
        trained = recipe.train(replace(problem, make_folds=lambda: [(rows, check)]), 0)
        fitted = ask(problem, trained.pipeline, problem.X.iloc[seen], seen)
    except ValueError:  # too few rows, or classes, for these settings
        return [np.nan, np.nan]
    return [fitted.error(problem), trained.test.error(problem)]
