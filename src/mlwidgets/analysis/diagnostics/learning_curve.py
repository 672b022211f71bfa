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


@cached
def learning_curve(fit: Fit) -> pd.DataFrame:
    """By rows fitted on: the ``train`` and ``cv`` errors, each with its deviation over folds.

    A size that the settings cannot be fitted on is NaN. ``attrs["rows"]`` describes any sampling.
    """
    if not fit.study.task.supervised:
        raise ValueError(f"A learning curve needs a target, and {fit.algorithm.title} has none.")
    problem = fit.study.problem
    whole = np.array([len(rows) for rows, _ in problem.folds])
    sizes = np.ceil(np.outer(SHARES, np.minimum(whole, MOST_FITTED_ROWS))).astype(int)
    index, distinct = np.unique(sizes.mean(axis=1).round().astype(int), return_index=True)
    items = [(fold, size) for step in sizes[distinct].tolist() for fold, size in enumerate(step)]
    found = fit.executor.all(partial(_errors_at, fit.recipe), problem, items)
    train, cv = np.moveaxis(np.reshape(found, (len(index), len(whole), 2)), 2, 0)
    frame = pd.DataFrame(
        {"train": train.mean(1), "train_std": train.std(1), "cv": cv.mean(1), "cv_std": cv.std(1)},
        index=pd.Index(index, name="rows"),
    )
    words = f"{len(whole)} folds of the {counted(len(problem.train), 'training row')}"
    if whole.max() > MOST_FITTED_ROWS:
        words += f", fitted on samples of up to {MOST_FITTED_ROWS:,}"
    if max(len(part) for fold in problem.folds for part in fold) > SCORED_ROWS:
        words += f", scored on samples of up to {SCORED_ROWS:,}"
    frame.attrs["rows"] = words
    return frame


def _errors_at(recipe: Recipe, problem: Problem, item: tuple[int, int]) -> list[float]:
    """The training and held-back errors of one fold, fitted on only some of its rows."""
    fold, size = item
    available, check = problem.folds[fold]
    rows = np.sort(np.random.default_rng(problem.random_state).permutation(available)[:size])
    seen, check = (problem.sample(part, SCORED_ROWS) for part in (rows, check))
    try:
        trained = recipe.train(replace(problem, make_folds=lambda: [(rows, check)]), 0)
        fitted = ask(problem, trained.pipeline, problem.X.iloc[seen], seen)
    except ValueError:  # too few rows, or classes, for these settings
        return [np.nan, np.nan]
    return [fitted.error(problem), trained.test.error(problem)]
