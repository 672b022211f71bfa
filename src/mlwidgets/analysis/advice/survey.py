"""Tries every idea on a fit's folds, and keeps those that are clearly better."""

import logging
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.advice.evidence import Folds, beats, gains
from mlwidgets.analysis.advice.ideas import Idea, ideas, in_words, strongest, width
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions, mean_error
from mlwidgets.core.recipe import Recipe
from mlwidgets.core.study import Study
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.executor import ThreadExecutor
from mlwidgets.runtime.progress import checkpoint

T = TypeVar("T")
SLIDER = "slider"  #: The group of the idea that only moves the main parameter.
FEWEST_ROWS = 20
SAMPLED_CELLS, SAMPLED_ROWS = 250_000, (1_000, 3_000)
#: Training rows times ``width`` that may be spent on scoring a sample's best ideas on all rows.
CONFIRMED_CELLS, MOST_CONFIRMED = 3_000_000, 3
NARROWEST = 10  #: Fewer columns than this save no time.


@dataclass(frozen=True, eq=False)
class Measured:
    """``changes`` state the main parameter too, so ``score`` holds wherever its slider stands."""

    idea: Idea
    changes: Mapping[str, Any]
    score: float
    folds: Folds  #: What it is judged by.
    beaten: float = np.nan  #: The score that it passed the test against.


@dataclass(frozen=True, eq=False)
class Survey:
    key: Hashable
    tried: int = 0
    found: tuple[Measured, ...] = ()  #: Best first.
    sample: int | None = None  #: The rows that the scores are from, if not all.


def survey_key(fit: Fit) -> Hashable:
    """Equal between fits that differ only by the main slider."""
    name = fit.algorithm.swept
    return "advice", fit.key if name is None else fit.curve_key(name)


def survey(fit: Fit) -> Survey:
    """It may be given up at any checkpoint, and goes on from the idea that was in hand."""
    if not fit.study.task.supervised or len(fit.study.problem.train) < FEWEST_ROWS:
        return Survey(survey_key(fit))
    return _step(fit, "all", partial(_survey, fit)) or Survey(survey_key(fit))


def _survey(fit: Fit) -> Survey:
    study, problem = fit.study, fit.study.problem
    start = _placed(fit)
    judge, tried = _on_sample(start), ideas(start)
    results = [_step(fit, idea.words, partial(_screened, start, idea)) for idea in tried]
    best: dict[str, Measured] = {}
    hopeful = [each for each in results if each and gains(judge.study, judge.folds, each.folds)]
    for each in sorted(hopeful, key=lambda each: mean_error(problem, each.folds)):
        best.setdefault(each.idea.group, each)
    found = list(best.values())
    affordable = CONFIRMED_CELLS // (len(problem.train) * max(width(study), NARROWEST))
    if judge.study.is_preview and affordable:
        judge, few = start, found[: min(affordable, MOST_CONFIRMED)]
        again = (_step(fit, ("all rows", f.idea.words), partial(_confirmed, start, f)) for f in few)
        found = [each for each in again if each]
    rivals = [(each, judge) for each in found]
    if own := _step(fit, "slider", partial(_slider, judge)):
        rivals.append(own)
    count = len(tried) + bool(own)
    found = [
        replace(each, beaten=cv_score(rival))
        for each, rival in rivals
        if beats(judge.study, rival.folds, each.folds, count)
    ]
    return Survey(
        survey_key(fit),
        sum(each is not None for each in results) + bool(own),
        tuple(sorted(found, key=lambda each: problem.metric.as_error(each.score))),
        len(judge.study.problem.train) if judge.study.is_preview else None,
    )


def _step(fit: Fit, name: Hashable, compute: Callable[[], T]) -> T | None:
    """None where an estimator refuses the settings or the rows."""

    def attempt() -> T | None:
        try:
            return compute()
        except Exception:
            logging.getLogger(__name__).debug("%s failed", name, exc_info=True)
            return None

    checkpoint()
    return fit.cache.get((survey_key(fit), name), attempt)


def _placed(fit: Fit) -> Fit:
    """With the main parameter where it does well, wherever the user has put it."""
    if (name := fit.algorithm.swept) is None:
        return fit
    free = replace(fit, given={n: value for n, value in fit.given.items() if n != name})
    value = free.values[name] if fit.algorithm.tuned and _is_affordable(free) else _best(free)
    return replace(free, given={**free.given, name: value})


def _slider(placed: Fit) -> tuple[Measured, Fit] | None:
    """Where no curve chooses the main parameter, moving it off its default is an idea too."""
    name = placed.algorithm.swept
    if name is None or placed.algorithm.tuned:
        return None
    param, value = placed.params[name], placed.values[name]
    if settings.same(value, param.default):
        return None
    idea = Idea(SLIDER, in_words(param, value), {settings.public_name(name): value})
    usual = replace(placed, given={**placed.given, name: param.default})
    _ = usual.folds  # which may be refused
    return Measured(idea, idea.changes, cv_score(placed), placed.folds), usual


def _is_affordable(fit: Fit) -> bool:
    return len(fit.study.problem.train) * max(width(fit.study), NARROWEST) <= CONFIRMED_CELLS


def _best(fit: Fit) -> Any:
    """Of the main parameter: from its curve, or where that is dear from around its default."""
    name, small = str(fit.algorithm.swept), _on_sample(fit)
    param = fit.params[name]
    values = None
    if isinstance(fit.algorithm, EstimatorAlgorithm):
        grid, usual = param.grid(), param.default
        at = len(grid) - 1
        with suppress(TypeError):  # a default such as None has no place among the numbers
            at = int(np.argmin([abs(value - usual) for value in grid]))
        near = np.clip(at + np.array([-1, 1]) * max(1, len(grid) // 5), 0, len(grid) - 1)
        values = [usual, *(grid[place] for place in near)]
    with suppress(ValueError):
        if (curve := small.curve(values, name)).best is not None:
            return curve.values[curve.best]
    return param.default


def _screened(start: Fit, idea: Idea) -> Measured | None:
    changes, fit = dict(idea.changes), settings.applied(start, idea.changes)
    if fit.study.task != start.study.task or fit.study.split is not start.study.split:
        return None
    if (name := start.algorithm.swept) in fit.params and name in fit.given:
        switched = fit.algorithm is not start.algorithm
        value = fit.params[name].default if switched else fit.given[name]
        changes[settings.public_name(name)] = value
    if (name := fit.algorithm.swept) and (fit.algorithm.tuned or idea.retuned):
        changes[settings.public_name(name)] = _best(fit)
    fit = settings.changed(fit, {n: v for n, v in changes.items() if n not in idea.changes})
    return _measured(_on_sample(start), _on_sample(fit), idea, changes)


def _confirmed(start: Fit, found: Measured) -> Measured:
    return _measured(start, settings.applied(start, found.changes), found.idea, found.changes)


def _measured(start: Fit, fit: Fit, idea: Idea, changes: Mapping[str, Any]) -> Measured:
    """Features that were picked on the rows that score them flatter, so each fold picks its own."""
    folds = fit.folds
    if "features" in changes:
        study, count = start.study, len(changes["features"])
        picks = [strongest(_fitted_on(study, rows), count) for rows, _ in study.problem.folds]
        work = partial(_on_own_features, Recipe(fit.algorithm, fit.values), picks)
        honest = replace(fit, estimate=tuple(start.on_folds(work))).folds
        folds = max(folds, honest, key=partial(mean_error, study.problem))
    return Measured(idea, changes, cv_score(fit), folds)


def _fitted_on(study: Study, rows: np.ndarray) -> Study:
    checkpoint()
    split, problem = replace(study.split, train=rows), replace(study.problem, train=rows)
    return replace(study, split=split, problem=problem, sample_of=None)


def _on_own_features(
    recipe: Recipe, picks: list[list[Hashable]], problem: Problem, fold: int
) -> Predictions:
    return recipe.on_fold(problem.narrowed(picks[fold]), fold)


def _on_sample(fit: Fit) -> Fit:
    """Its rows depend on the table alone, so that every idea meets the same folds."""
    rows = int(np.clip(SAMPLED_CELLS // len(fit.study.table.columns), *SAMPLED_ROWS))
    if len(fit.study.problem.train) <= rows:
        return fit
    return replace(fit, study=_sampled(fit.study, rows), executor=ThreadExecutor())


_sampled = cached(Study.sampled)
