"""Which columns a model relies on, and whether more rows would help it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.recipe import Recipe, coded
from mlwidgets.data.naming import counted
from mlwidgets.models.problem import Problem

REPEATS = 5
SCORED_ROWS = 2_000
FEWEST_SCORED_ROWS = 100
PREDICTED_ROWS = 100_000  #: Over all shuffles of all columns; a wide table scores fewer rows.
MOST_TASKS = 32
MOST_FITTED_ROWS = 10_000
SHARES = (0.1, 0.2, 0.35, 0.55, 0.75, 1.0)

Judge = tuple[Pipeline, np.ndarray]  #: A fitted model, and which of the scored rows it never saw.


def importance(fit: Fit) -> pd.DataFrame:
    """By feature, largest first: the rise in error when it is shuffled, and its ``std``.

    The error is that of the sweep. ``attrs["rows"]`` says which rows were scored.
    """
    _require_target(fit, "Permutation importance")
    return fit.cached("importance", lambda: _importance(fit)).copy()


def learning_curve(fit: Fit) -> pd.DataFrame:
    """By rows fitted on: the ``train`` and ``cv`` errors, each with its deviation over folds.

    A size that the settings cannot be fitted on is NaN. ``attrs["rows"]`` describes any sampling.
    """
    _require_target(fit, "A learning curve")
    return fit.cached("learning curve", lambda: _learning_curve(fit)).copy()


def _require_target(fit: Fit, what: str) -> None:
    if fit.study.task == "clustering":
        raise ValueError(f"{what} needs a target, and {fit.algorithm.title} has none.")


def _importance(fit: Fit) -> pd.DataFrame:
    problem, width = fit.study.problem, len(fit.study.features)
    most = int(np.clip(PREDICTED_ROWS // (width * REPEATS), FEWEST_SCORED_ROWS, SCORED_ROWS))
    if len(problem.test):
        held_out, kind = problem.test, "test row"
        rows = problem.sample(held_out, most)
        judges = [(fit.trained.pipeline, np.arange(len(rows)))]
    else:
        fold_of = np.full(len(problem.y), -1)
        for fold, (_, check) in enumerate(problem.folds):
            fold_of[check] = fold
        held_out, kind = np.flatnonzero(fold_of >= 0), "cross-validated row"
        rows = problem.sample(held_out, most)
        folds = np.unique(fold_of[rows]).tolist()
        models = fit.runner.all(partial(_fold_model, fit.recipe), problem, folds)
        places = (np.flatnonzero(fold_of[rows] == fold) for fold in folds)
        judges = list(zip(models, places, strict=True))

    batches = np.array_split(np.arange(width), min(width, MOST_TASKS))
    rises = np.concatenate(fit.runner.all(partial(_rises, judges, rows), problem, batches))
    frame = pd.DataFrame(
        {"importance": rises.mean(axis=1), "std": rises.std(axis=1)},
        index=problem.X.columns.rename("feature"),
    ).sort_values("importance", ascending=False, kind="stable")
    sample = f"a sample of {len(rows):,} of the " * (len(rows) < len(held_out))
    frame.attrs["rows"] = sample + counted(len(held_out), kind)
    return frame


def _fitted(recipe: Recipe, problem: Problem, rows: np.ndarray) -> Pipeline:
    y = problem.y[rows]
    labels = problem.classes[y] if len(problem.classes) else y
    return recipe.pipeline(problem).fit(problem.X.iloc[rows], labels)


def _fold_model(recipe: Recipe, problem: Problem, fold: int) -> Pipeline:
    return _fitted(recipe, problem, problem.folds[fold][0])


def _shuffles(rows: int, random_state: int) -> np.ndarray:
    """The orders that scikit-learn's ``permutation_importance`` draws from this seed."""
    random = np.random.RandomState(np.random.RandomState(random_state).randint(2**31))
    step, orders = np.arange(rows), [np.arange(rows)]
    for _ in range(REPEATS):
        random.shuffle(step)
        orders.append(orders[-1][step])
    return np.array(orders[1:])


def _rises(
    judges: Sequence[Judge], rows: np.ndarray, problem: Problem, columns: np.ndarray
) -> np.ndarray:
    """The rise in error for each of ``columns`` and each shuffle."""
    X = problem.X.iloc[rows]

    def errors(column: int, orders: np.ndarray) -> np.ndarray:
        predicted = np.empty(orders.shape, dtype=problem.y.dtype)
        for model, places in judges:
            stacked = X.take(np.tile(places, len(orders)))
            stacked.isetitem(column, X.iloc[:, column].array.take(orders[:, places].ravel()))
            predicted[:, places] = coded(problem, model.predict(stacked)).reshape(len(orders), -1)
        return problem.errors(rows, predicted)

    intact = errors(0, np.arange(len(rows))[None])
    orders = _shuffles(len(rows), problem.random_state)
    return np.array([errors(column, orders) - intact for column in columns.tolist()])


def _learning_curve(fit: Fit) -> pd.DataFrame:
    problem = fit.study.problem
    whole = np.array([len(rows) for rows, _ in problem.folds])
    sizes = np.ceil(np.outer(SHARES, np.minimum(whole, MOST_FITTED_ROWS))).astype(int)
    index, distinct = np.unique(sizes.mean(axis=1).round().astype(int), return_index=True)
    items = [(fold, size) for step in sizes[distinct].tolist() for fold, size in enumerate(step)]
    found = fit.runner.all(partial(_errors_at, fit.recipe), problem, items)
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
    scored = (problem.sample(part, SCORED_ROWS) for part in (rows, check))
    try:
        model = _fitted(recipe, problem, rows)
        return [
            float(problem.errors(part, coded(problem, model.predict(problem.X.iloc[part]))))
            for part in scored
        ]
    except ValueError:  # too few rows, or classes, for these settings
        return [np.nan, np.nan]
