"""A model that memorises its rows, is too stiff to follow them, or does no better than guessing."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlwidgets.analysis.baseline import best_baseline, forecast_offer
from mlwidgets.analysis.diagnostics.wild_rows import wild_row_note
from mlwidgets.analysis.diagnostics.wording import amount, error, error_name, share
from mlwidgets.analysis.evaluation import Outcome, evaluate, quick_curve, quick_error
from mlwidgets.analysis.metrics import guess, guessed_error, perfect_error
from mlwidgets.analysis.regression.intervals import LEVEL, coverage, is_reliable
from mlwidgets.analysis.scores import cv_error, headline
from mlwidgets.analysis.settings import changed, public_name, same
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.param import Number
from mlwidgets.runtime.cache import cached

FEWEST_ROWS = 8
FEWEST_BASELINE_ROWS = 20
GAIN = 0.15  #: The share of the error that a remedy for overfitting must remove.
STIFF_GAIN = 0.25  #: The same for underfitting.
LEAST_COVERAGE = 0.75
FITTED_ROWS = 200  #: Predicted to measure the training error.


def skill_notes(fit: Fit) -> Iterator[Note]:
    """List the notes on skill: at most one from the folds, as each explains the next."""
    problem = fit.study.problem
    if not problem.task.supervised or len(problem.train) < FEWEST_ROWS:
        return
    if wild := wild_row_note(fit):
        yield wild
        return
    cv = cv_error(fit)
    if naive := _loses_to_naive(fit):
        yield naive
    if (
        note := _underfitting(fit, cv)
        or _overfitting(fit, cv)
        or (not naive and _no_skill(fit, cv))
    ):
        yield note
    if not (naive or (note and note.kind == "baseline")) and (tested := _fails_the_test(fit)):
        yield tested
    if drifted := _drift(fit):
        yield drifted


def _underfitting(fit: Fit, cv: float) -> Note | None:
    """Note a given value that underfits. That a default could be bettered is no fault."""
    study, name = fit.study, fit.algorithm.swept
    if name is None or name not in fit.given or (goal := _goal(fit, cv, STIFF_GAIN)) is None:
        return None
    # Under distance weights the training error is 0 at any k, so k is judged by its direction.
    by_k = name.endswith("n_neighbors")
    if not by_k and _is_memorised(fit, cv):
        return None
    if (remedy := _remedy(fit, goal, name)) is None:
        return None
    other = remedy[0].fit
    if not (other.values[name] < fit.values[name] if by_k else _fitted(other) < _fitted(fit)):
        return None
    text = (
        f"The model underfits {literal(study.table.target)}: it is too stiff to follow the rows, "
        f"so its {error_name(study)} is {error(study, cv)}"
    )
    return _note("underfitting", fit, text, remedy)


def _overfitting(fit: Fit, cv: float) -> Note | None:
    study, goal = fit.study, _goal(fit, cv, GAIN)
    if goal is None or "bootstrap" in fit.params:  # a forest fits its own rows by design
        return None
    if not _is_memorised(fit, cv) or (remedy := _remedy(fit, goal)) is None:
        return None
    if remedy[0].changes.get("n_neighbors", np.inf) < fit.values.get("n_neighbors", 0):
        return None
    text = (
        f"The model overfits {literal(study.table.target)}: its {error_name(study)} is "
        f"{error(study, _fitted(fit), len(study.problem.train) > FITTED_ROWS)} on the rows it was "
        f"fitted on but {error(study, cv)} on others"
    )
    return _note("overfitting", fit, text, remedy)


def _no_skill(fit: Fit, cv: float) -> Note | None:
    study, problem = fit.study, fit.study.problem
    if len(problem.train) < FEWEST_BASELINE_ROWS:
        return None
    guessed, perfect = _guessed(study), perfect_error(problem)
    goal = guessed - _noise(fit, guessed) if len(problem.classes) else 0.99 * guessed
    if cv < goal or cv < (guessed + perfect) / 2 or guessed == perfect:
        return None
    text = (
        f"The model predicts {literal(study.table.target)} {'hardly' if cv < guessed else 'no'} "
        f"better than {guess(problem)}: its {error_name(study)} is {error(study, cv)} against "
        f"{error(study, guessed)}"
    )
    return _note("baseline", fit, text, _remedy(fit, goal))


def _loses_to_naive(fit: Fit) -> Note | None:
    study, metric, top = fit.study, fit.study.problem.metric, headline(fit)
    scores = top.test if len(study.problem.test) else top.cv, top.baseline
    own, naive = (metric.as_error(each[metric.name]) for each in scores)
    if not (best_baseline(study).lag and own > naive) or error(study, own) == error(study, naive):
        return None
    text = (
        f"The model predicts {literal(study.table.target)} worse than {top.baseline_name}: its "
        f"{error_name(study)} is {error(study, own)} against {error(study, naive)}."
    )
    fix = (
        Fix(f"Forecast the next {offer[0]}", offer[1]) if (offer := forecast_offer(study)) else None
    )
    return Note("naive", text, study.table.target, fix, warning=True)


def _fails_the_test(fit: Fit) -> Note | None:
    """Note a poor test score. It has no fix, since nothing may be chosen by the test rows."""
    study, metric, top = fit.study, fit.study.problem.metric, headline(fit)
    tested, guessed = (metric.as_error(scores[metric.name]) for scores in (top.test, top.baseline))
    if not tested > guessed or error(study, tested) == error(study, guessed):
        return None
    text = (
        f"On the test rows the model predicts {literal(study.table.target)} worse than "
        f"{guess(study.problem)}: its {error_name(study)} is {error(study, tested)} against "
        f"{error(study, guessed)}"
    )
    return _note("baseline", fit, text, None)


def _drift(fit: Fit) -> Note | None:
    """Note errors on the test rows that those of the folds had not led one to expect."""
    study, metric, top = fit.study, fit.study.problem.metric, headline(fit)
    if not study.task.has_amounts or not is_reliable(fit) or (held := coverage(fit)) is None:
        return None
    rows = np.array([len(fit.tested.test.rows), len(study.problem.train)])
    if held >= min(LEAST_COVERAGE, LEVEL - 4 * np.sqrt(LEVEL * (1 - LEVEL) * (1 / rows).sum())):
        return None
    test, cv = (metric.as_error(scores[metric.name]) for scores in (top.test, top.cv))
    if not test > cv or error(study, test) == error(study, cv):
        return None
    text = (
        f"The test rows are unlike the training rows: the {share(LEVEL)} intervals hold only "
        f"{share(held)} of them, and the {error_name(study)} is {error(study, test)} there against "
        f"{error(study, cv)} on the folds. Judge the model by the test score"
    )
    return _note("drift", fit, text, None)


def _note(kind: str, fit: Fit, text: str, found: tuple[Outcome, str] | None) -> Note:
    fix: Fix | None = None
    if found:
        remedy, words = found
        text += f", and {words} would give {error(fit.study, remedy.error)}"
        fix = remedy.fix(f"Use {words}")
    return Note(kind, f"{text}.", fit.study.table.target, fix, warning=True)


@cached
def _fitted(fit: Fit) -> float:
    problem = fit.study.problem
    return fit.ask(problem.sample(problem.train, FITTED_ROWS)).error(problem)


def _is_memorised(fit: Fit, cv: float) -> bool:
    return _fitted(fit) <= (cv + perfect_error(fit.study.problem)) / 2


@cached
def _guessed(study: Study) -> float:
    return guessed_error(study.problem, (rows for _, rows in study.problem.folds))


def _goal(fit: Fit, cv: float, gain: float) -> float | None:
    """Return the error that a remedy must beat, if any could."""
    perfect = perfect_error(fit.study.problem)
    goal = cv - max(gain * (cv - perfect), _noise(fit, cv))
    return goal if goal > perfect else None


def _noise(fit: Fit, value: float) -> float:
    """Return the least difference from an error that is worth believing."""
    problem, metric = fit.study.problem, fit.study.problem.metric
    rows: float = len(problem.train)
    if problem.task.has_amounts:
        return float(max(value * np.sqrt(2 / rows), 1e-3 * _guessed(fit.study)))
    if metric.scorer or not metric.higher_is_better:
        return float(2 * headline(fit).spread[metric.name] / np.sqrt(len(problem.folds)))
    if metric.name != "accuracy":  # every class counts, so the smallest sets the doubt
        sizes = np.bincount(problem.y[problem.train])
        rows = np.count_nonzero(sizes) ** 2 / np.sum(1 / sizes[sizes > 0])
    return float(2 * np.sqrt(value * (1 - value) / rows))


def _remedy(fit: Fit, goal: float, only: str | None = None) -> tuple[Outcome, str] | None:
    """Return the one change that brings the error under ``goal``, and its name.

    A sample may suggest it, but its figure comes from all the rows.
    """
    for hoped, words, changes in _candidates(fit, only):
        if hoped < goal and (remedy := evaluate(fit, changes)).error < goal:
            return remedy, words
    return None


def _candidates(fit: Fit, only: str | None) -> Iterator[tuple[float, str, dict[str, Any]]]:
    names = [fit.algorithm.swept, *(["degree"] if fit.values.get("degree", 1) != 1 else [])]
    for name in [only] if only else dict.fromkeys(names):
        if name is not None and isinstance(fit.params.get(name), Number):
            curve = quick_curve(fit, name)
            best = None if curve.best is None else curve.values[curve.best]
            if best is not None and not same(best, fit.values[name]):
                words = (
                    f"{name.rpartition('__')[2]}={best if isinstance(best, int) else amount(best)}"
                )
                yield np.nanmin(curve.columns["error"]), words, {public_name(name): best}
    if fit.algorithm.name == "least_squares" and not only:
        ridge = changed(fit, {"model": "ridge", "alpha": 1.0})
        yield quick_error(ridge), "ridge regression", {"model": "ridge"}
