"""Tries every idea on a fit's folds, and keeps those that are clearly better."""

import logging
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any, TypeVar

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.advice.evidence import Folds, beats, gains
from mlwidgets.analysis.advice.ideas import BLACK_BOXES, Idea, ideas, in_words, strongest
from mlwidgets.analysis.evaluation import best_value, evaluate
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions, mean_error
from mlwidgets.core.recipe import Recipe
from mlwidgets.core.study import Study
from mlwidgets.models.additive.algorithm import ADDITIVE
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.progress import checkpoint

T = TypeVar("T")
SLIDER = "slider"  #: The group of the idea that only moves the main parameter.
FEWEST_ROWS = 20
SAMPLED_CELLS, SAMPLED_ROWS = 250_000, (1_000, 3_000)
NEIGHBOUR_ROWS = 1_200  #: A search for neighbours costs the square of the rows.
#: Training rows times ``row_cost`` that may be spent on scoring a sample's best ideas on all rows.
CONFIRMED_CELLS, MOST_CONFIRMED = 3_000_000, 3
RACED_SHARE = 0.4  #: Of the folds. In a split by time, the last have the most to learn from.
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
    better: tuple[Measured, ...] = ()  #: Best first.
    sample: int | None = None  #: The rows that the scores are from, if not all.


def survey_key(fit: Fit) -> Hashable:
    """Return what is equal between fits that differ only by the main slider."""
    name = fit.algorithm.swept
    return "advice", fit.key if name is None else fit.curve_key(name)


def survey(fit: Fit, before_idea: Callable[[], None] = checkpoint) -> Survey:
    """Try every idea. It may be given up at any checkpoint, and goes on from the idea in hand."""
    if not fit.study.task.supervised or len(fit.study.problem.train) < FEWEST_ROWS:
        return Survey(survey_key(fit))
    return _step(fit, "all", partial(_survey, fit, before_idea)) or Survey(survey_key(fit))


def _survey(fit: Fit, before_idea: Callable[[], None]) -> Survey:
    def tried_out(name: Hashable, compute: Callable[[], T]) -> T | None:
        before_idea()
        return _step(fit, name, compute)

    problem, start = fit.study.problem, _well_placed(fit)
    reference, tried = _on_sample(start, {}), ideas(start)
    results = [tried_out(idea.key, partial(_screened, start, idea)) for idea in tried]
    hopeful = [r for r in results if r and gains(reference.study, reference.folds, r.folds)]
    best: dict[str, Measured] = {}
    for each in sorted(hopeful, key=lambda each: mean_error(problem, each.folds)):
        best.setdefault(each.idea.group, each)
    leaders = _ranked(reference.study, best.values())
    if reference.study.is_preview and (affordable := _affordable_fits(fit.study)):
        likely = [r for r in leaders[1:] if beats(reference.study, reference.folds, r.folds, 1)]
        reference, few = start, [*leaders[:1], *likely][: min(affordable, MOST_CONFIRMED)]
        again = (tried_out(("all rows", f.idea.key), partial(_confirmed, start, f)) for f in few)
        leaders = [each for each in again if each]
    rivals = [(each, reference) for each in leaders]
    if own := _step(fit, SLIDER, partial(_slider, reference)):
        rivals.append(own)
    better = [
        replace(each, beaten=cv_score(rival))
        for each, rival in rivals
        if beats(reference.study, rival.folds, each.folds, len(tried) + bool(own))
    ]
    return Survey(
        survey_key(fit),
        sum(each is not None for each in results) + bool(own),
        tuple(_ranked(reference.study, better)),
        len(reference.study.problem.train) if reference.study.is_preview else None,
    )


def _ranked(study: Study, measured: Iterable[Measured]) -> list[Measured]:
    """Put the best first, but the additive model before a black box that does not beat it."""
    ranked = sorted(measured, key=lambda each: study.problem.metric.as_error(each.score))
    groups = [each.idea.group for each in ranked]
    if ADDITIVE in groups and groups[0] in BLACK_BOXES:
        additive = ranked[groups.index(ADDITIVE)]
        if not beats(study, additive.folds, ranked[0].folds, 1):
            ranked.sort(key=lambda each: each is not additive)
    return ranked


def _step(fit: Fit, name: Hashable, compute: Callable[[], T]) -> T | None:
    """Compute once. Returns None where an estimator refuses the settings or the rows."""

    def attempt() -> T | None:
        try:
            return compute()
        except Exception:
            logging.getLogger(__name__).debug("%s failed", name, exc_info=True)
            return None

    return fit.cache.get((survey_key(fit), name), attempt)


def _well_placed(fit: Fit) -> Fit:
    """Put the main parameter where it does well, wherever the user has put it."""
    if (name := fit.algorithm.swept) is None:
        return fit
    value = None if fit.algorithm.tuned else best_value(_on_sample(fit, {}))
    return evaluate(fit, {settings.public_name(name): value}).fit


def _slider(placed: Fit) -> tuple[Measured, Fit] | None:
    """Measure the main parameter off its default as an idea too, where no curve chooses it."""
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


def _affordable_fits(study: Study) -> int:
    return CONFIRMED_CELLS // (len(study.problem.train) * max(study.problem.row_cost, NARROWEST))


def _screened(start: Fit, idea: Idea) -> Measured | None:
    """Measure an idea on the sample, with a place for the main slider that suits it."""
    changes, fit = dict(idea.changes), _on_sample(start, idea.changes)
    if fit.study.task != start.study.task or fit.study.split is not start.study.split:
        return None
    for name in (n for n in fit.params if n in (start.algorithm.swept, fit.algorithm.swept)):
        if name == fit.algorithm.swept and not fit.algorithm.tuned and idea.retuned:
            changes[settings.public_name(name)] = best_value(fit)
        elif fit.algorithm is start.algorithm and not fit.algorithm.tuned:
            changes[settings.public_name(name)] = start.values[name]
        elif fit.algorithm.tuned or start.params.get(name) == fit.params[name]:
            changes[settings.public_name(name)] = settings.unset_value(fit, name)
    reference, fit = _on_sample(start, {}), _on_sample(start, changes)
    if _is_hopeless(reference, fit):
        return Measured(idea, changes, cv_score(reference), reference.folds)
    return _measured(reference, fit, idea, changes)


def _is_hopeless(reference: Fit, fit: Fit) -> bool:
    """Return whether another model loses each of the last folds, which spares it the others."""
    problem = reference.study.problem
    count = ceil(RACED_SHARE * len(problem.folds))
    if fit.algorithm is reference.algorithm or not (folds := fit.last_folds(count)):
        return False
    pairs = zip(folds, reference.folds[-count:], strict=True)
    return all(own.error(problem) > rival.error(problem) for own, rival in pairs)


def _confirmed(start: Fit, screened: Measured) -> Measured:
    fit = evaluate(start, screened.changes).fit
    return _measured(start, fit, screened.idea, screened.changes)


def _measured(start: Fit, fit: Fit, idea: Idea, changes: Mapping[str, Any]) -> Measured:
    """Score a fit. Features picked on the rows that score them flatter, so each fold picks."""
    folds, study = fit.folds, start.study
    if "features" in changes:
        count = len(changes["features"])
        picks = [strongest(_fitted_on(study, rows), count) for rows, _ in study.problem.folds]
        honest = start.on_folds(partial(_on_own_features, fit.recipe, picks))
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


def _on_sample(fit: Fit, changes: Mapping[str, Any]) -> Fit:
    """Make changes on rows that do not depend on them, so all ideas meet the same folds."""
    rows = int(np.clip(SAMPLED_CELLS // len(fit.study.table.columns), *SAMPLED_ROWS))
    rows = min(rows, NEIGHBOUR_ROWS) if "n_neighbors" in fit.params else rows
    return evaluate(fit, changes, rows).fit
