"""A model that misses a rare class, does no better than guessing, or memorises its rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlwidgets.analysis.diagnostics.trial import Outcome, best_value, trial
from mlwidgets.analysis.diagnostics.wording import amount, error, error_name, share
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.metrics import baseline, confusion
from mlwidgets.analysis.settings import changed, public_name, same
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.param import Number

FEWEST_ROWS = 8
FEWEST_BASELINE_ROWS = 20
FEWEST_RARE_ROWS = 10
RARE = 0.25  #: A rare class has at most this many rows for each of the commonest.
HIDDEN = 0.15  #: How far accuracy must stand above balanced accuracy.
GAIN = 0.15  #: The share of the error that a remedy for overfitting must remove.
FITTED_ROWS = 200  #: Predicted to measure the training error.


def skill_notes(fit: Fit) -> Iterator[Note]:
    """At most one, as each explains the next. A chosen threshold trades accuracy on purpose."""
    problem = fit.study.problem
    if problem.task == "clustering" or fit.threshold is not None:
        return
    if len(problem.train) < FEWEST_ROWS:
        return
    cv = float(np.mean([problem.errors(fold.rows, fold.predicted) for fold in fit.folds]))
    if note := _rare_class(fit) or _overfitting(fit, cv) or _no_skill(fit, cv):
        yield note


def _rare_class(fit: Fit) -> Note | None:
    problem, target = fit.study.problem, fit.study.table.target
    if problem.task != "classification" or fit.study.options.balanced:
        return None
    counts = np.sum([confusion(problem, fold) for fold in fit.folds], axis=0)
    sizes, right = counts.sum(axis=1), counts.diagonal()
    recall, accuracy = right / np.maximum(sizes, 1), right.sum() / sizes.sum()
    missed = (sizes >= FEWEST_RARE_ROWS) & (sizes <= RARE * sizes.max()) & (recall < 0.5)
    if not missed.any() or accuracy - recall[sizes > 0].mean() < HIDDEN:
        return None
    rare = int(np.argmax(np.where(missed, sizes - right, -1)))
    found = f"only {share(recall[rare])}" if recall[rare] else "none"
    text = (
        f"Accuracy of {share(accuracy)} hides that the model finds {found} of "
        f"the rare class {literal(problem.classes[rare])} in {literal(target)} "
        f"({share(sizes[rare] / sizes.sum())} of the rows)."
    )
    changes: dict[str, Any] = {"balanced": True}
    changes |= {name: "balanced" for name in fit.params if name.endswith("class_weight")}
    if fit.algorithm.tuned and fit.algorithm.swept:
        changes[public_name(fit.algorithm.swept)] = None  # chosen again, by the new error
    return Note("rare_class", text, target, Fix("Count classes equally", changes), warning=True)


def _overfitting(fit: Fit, cv: float) -> Note | None:
    study, problem = fit.study, fit.study.problem
    goal = min((1 - GAIN) * cv, cv - _noise(fit, cv))
    if goal <= 0 or "bootstrap" in fit.params:  # a forest fits its own rows by design
        return None
    rows = problem.sample(problem.train, FITTED_ROWS)
    fitted = float(problem.errors(rows, fit.predict(problem.X.iloc[rows])))
    if fitted > cv / 2 or (remedy := _remedy(fit, goal)) is None:
        return None
    text = (
        f"The model overfits {literal(study.table.target)}: its {error_name(study)} is "
        f"{error(study, fitted, len(rows) < len(problem.train))} on the rows it was fitted on but "
        f"{error(study, cv)} on others{remedy[0]}."
    )
    return Note("overfitting", text, study.table.target, remedy[1], warning=True)


def _no_skill(fit: Fit, cv: float) -> Note | None:
    study, problem = fit.study, fit.study.problem
    if len(problem.train) < FEWEST_BASELINE_ROWS:
        return None

    def guessing() -> float:
        guesses = baseline(problem, problem.train).predicted
        return float(np.mean([problem.errors(r, guesses[: len(r)]) for _, r in problem.folds]))

    guessed = study.cache.get("guessing", guessing)
    classify = problem.task == "classification"
    goal = guessed - _noise(fit, guessed) if classify else 0.99 * guessed
    if cv < goal or cv < guessed / 2 or guessed == 0:
        return None
    words, fix = _remedy(fit, goal) or ("", None)
    text = (
        f"The model predicts {literal(study.table.target)} {'hardly' if cv < guessed else 'no'} "
        f"better than always guessing {'one class' if classify else 'the mean'}: its "
        f"{error_name(study)} is {error(study, cv)} against {error(study, guessed)}{words}."
    )
    return Note("baseline", text, study.table.target, fix, warning=True)


def _noise(fit: Fit, found: float) -> float:
    """The least difference from an error that is worth believing."""
    problem = fit.study.problem
    if problem.task == "regression":
        scale = problem.y[problem.train[:FITTED_ROWS]].std()
        return float(max(found * np.sqrt(2 / len(problem.train)), 1e-3 * scale))
    return float(2 * np.sqrt(found * (1 - found) / len(problem.train)))


def _remedy(fit: Fit, goal: float) -> tuple[str, Fix] | None:
    """The end of a sentence, and the one change that brings the error under ``goal``."""
    for outcome, words, changes in _candidates(fit):
        if outcome.error < goal:
            ending = f", and {words} would give {error(fit.study, outcome.error, outcome.sampled)}"
            return ending, Fix(f"Use {words}", changes)
    return None


def _candidates(fit: Fit) -> Iterator[tuple[Outcome, str, dict[str, Any]]]:
    names = [fit.algorithm.swept, *(["degree"] if fit.values.get("degree", 1) != 1 else [])]
    for name in dict.fromkeys(names):
        if name is not None and isinstance(fit.params.get(name), Number):
            best = best_value(fit, name)
            if best.value is not None and not same(best.value, fit.values[name]):
                value = best.value if isinstance(best.value, int) else amount(best.value)
                yield best, f"{name.rpartition('__')[2]}={value}", {public_name(name): best.value}
    if fit.algorithm.name == "least_squares":
        yield (
            trial(changed(fit, {"model": "ridge", "alpha": 1.0})),
            "ridge regression",
            {"model": "ridge"},
        )
