"""The scores of a fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.analysis.baseline import best_baseline
from mlwidgets.analysis.forecasting.results import back_tests, fold_table
from mlwidgets.analysis.metrics import baseline, measure
from mlwidgets.core.cluster_scores import (
    cluster_inertia,
    held_out_scores,
    inertia,
    measured,
)
from mlwidgets.core.fit import Fit
from mlwidgets.models.kmeans.silhouette import Silhouettes, silhouettes
from mlwidgets.models.metric import METRICS
from mlwidgets.runtime.cache import cached

Metrics = dict[str, float]
RESAMPLES = 30


@dataclass(frozen=True)
class Headline:
    """What the top of an explorer shows. ``spread`` is the deviation between folds."""

    cv: Metrics
    spread: Metrics
    test: Metrics
    baseline: Metrics
    baseline_name: str = ""


@cached
def headline(fit: Fit) -> Headline:
    """Return every score but those of the training rows, which cost a further pass."""
    problem = fit.study.problem
    names = [metric.name for metric in problem.metrics]
    if not problem.task.supervised:
        undefined = dict.fromkeys(names, np.nan)
        one_cluster = fit.cache.get(
            ("one cluster", fit.study.key, fit.algorithm),
            lambda: inertia(
                measured(problem, fit.recipe).X_fit,
                np.zeros_like(problem.train),
                problem.rows[problem.train].weights,
            ),
        )
        test = held_out_scores(problem, fit.recipe, fit.trained)
        return Headline(undefined, undefined, test, undefined | {"inertia": one_cluster})
    folds = fold_scores(fit)
    cv, spread = (dict(zip(names, x.tolist(), strict=True)) for x in (folds.mean(0), folds.std(0)))
    if fit.study.task.forecasts:
        tests = back_tests(fit)
        test, naive = (
            {m.name: tests.score(m, tests.testing, baseline=is_naive) for m in problem.metrics}
            for is_naive in (False, True)
        )
        return Headline(cv, spread, test, naive, tests.baseline_name)
    baseline = best_baseline(fit.study)
    return Headline(cv, spread, measure(problem, fit.tested.test), baseline.scores, baseline.name)


@cached
def fold_scores(fit: Fit) -> np.ndarray:
    """Return the scores by fold and metric."""
    if fit.study.task.forecasts:
        return fold_table(fit).to_numpy()
    return np.array([list(measure(fit.study.problem, fold).values()) for fold in fit.folds])


def cv_score(fit: Fit) -> float:
    """Return the header's cross-validated score, with no fit on all rows and no test rows."""
    names = [metric.name for metric in fit.study.problem.metrics]
    return float(fold_scores(fit).mean(axis=0)[names.index(fit.study.problem.metric.name)])


def cv_error(fit: Fit) -> float:
    return float(fit.study.problem.metric.as_error(cv_score(fit)))


@cached
def training_scores(fit: Fit) -> Metrics:
    problem = fit.study.problem
    if not problem.task.supervised:
        return {
            "inertia": cluster_inertia(problem, fit.recipe, fit.trained),
            "silhouette": float(training_silhouettes(fit).means[0]),
        }
    if fit.study.task.forecasts:
        return dict.fromkeys(headline(fit).cv, np.nan)
    rows = problem.sample(problem.train, fit.algorithm.scored_rows(problem))
    return measure(problem, fit.ask(rows))


@cached
def training_silhouettes(fit: Fit) -> Silhouettes:
    problem, labels = fit.study.problem, fit.trained.labels
    assert labels is not None
    X, weights = measured(problem, fit.recipe).X_fit, problem.rows[problem.train].weight
    return silhouettes(X, [labels], problem.random_state, weights)


def noise_share(fit: Fit) -> float:
    """Return the share of training rows that a clusterer puts in no cluster."""
    problem = fit.study.problem
    return float(problem.rows[problem.train].mean(np.asarray(fit.trained.labels) == -1))


def score_table(fit: Fit) -> pd.DataFrame:
    top = headline(fit)
    train = training_scores(fit)
    table = pd.DataFrame({"train": train, "cv": top.cv, "test": top.test, "baseline": top.baseline})
    if fit.algorithm.for_counts and "deviance" not in table.index:
        problem, test = fit.study.problem, fit.tested.test
        guessed = baseline(problem, test.rows if len(test.rows) else problem.train)
        table.loc["deviance"] = [
            np.mean([each.score(problem, METRICS["deviance"]) for each in parts])
            for parts in ([fit.ask(problem.train)], fit.folds, [test], [guessed])
        ]
    return table


def margin_of_error(fit: Fit) -> float | None:
    """Return half the 95% interval of a test score or silhouette that rests on a sample."""
    study, problem = fit.study, fit.study.problem
    if not problem.task.supervised:
        widths = training_silhouettes(fit)
        if not (widths.sampled or study.is_preview) or np.isnan(widths.means[0]):
            return None
        return float(1.96 * np.nanstd(widths.values[0]) / np.sqrt(len(widths.rows)))
    if study.task.forecasts or len((test := fit.tested.test).rows) == len(study.split.test):
        return None
    if problem.metric.name not in ("accuracy", "rmse") or problem.rows.weight is not None:
        draws = np.random.default_rng(0).integers(len(test.rows), size=(RESAMPLES, len(test.rows)))
        return float(1.96 * np.std([test[draw].score(problem) for draw in draws]))
    if problem.task.has_classes:
        return float(
            1.96 * np.std(problem.y[test.rows] == test.predicted) / np.sqrt(len(test.rows))
        )
    squared = (problem.y[test.rows] - test.predicted) ** 2
    return float(0.98 * squared.std() / np.sqrt(squared.sum() or 1))
