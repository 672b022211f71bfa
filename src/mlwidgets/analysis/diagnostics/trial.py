"""What a change of settings would give, measured by making it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.diagnostics.wording import score_words
from mlwidgets.analysis.scores import cv_error, cv_score
from mlwidgets.core.curve import Curve, sweep
from mlwidgets.core.fit import Fit
from mlwidgets.core.recipe import Recipe
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm

#: A quick look, which only decides whether a change is tried on all the rows.
QUICK_CELLS, FEWEST_QUICK_ROWS, QUICK_ROWS = 100_000, 400, 1_500
#: A decision is weighed on all the training rows up to the first, and then on the second.
EXACT_ROWS, SAMPLED_ROWS = 20_000, 5_000
SLOW_VALUES = 4  #: Tried of a parameter that costs a fit per value.


@dataclass(frozen=True, eq=False)
class Trial:
    """``fit`` is what ``set_params(**changes)`` leads to, perhaps on a sample."""

    changes: dict[str, Any]
    fit: Fit

    @property
    def error(self) -> float:
        return cv_error(self.fit)

    def fix(self, label: str) -> Fix:
        return Fix(label, self.changes, None if self.fit.study.is_preview else cv_score(self.fit))


def trial(fit: Fit, changes: Mapping[str, Any], rows: int | None = None) -> Trial:
    """On at most so many training rows. Raises ``ValueError`` for changes that cannot work."""
    _ = fit.values  # a choice that is made stays, as it does for a user
    new = settings.applied(fit, changes)
    options = {name: value for name, value in changes.items() if name in settings.STUDY_NAMES}
    if rows or (options and not fit.study.is_large):  # Kept, so that a slider repeats no work.
        key, study = ("trial", fit.study.key, literal(options), rows), new.study
        new = replace(new, study=fit.cache.get(key, lambda: study.sampled(rows) if rows else study))
    return Trial(dict(changes), new)


def retuned(fit: Fit, changes: Mapping[str, Any]) -> Trial:
    """With the value that the curve then chooses among the changes, if the algorithm has one."""
    name = fit.algorithm.swept
    if not fit.algorithm.tuned or name is None:
        return trial(fit, changes)
    public = settings.public_name(name)
    other = trial(fit, {**changes, public: None}).fit
    return Trial({**changes, public: other.values[name]}, other)


def alternative(fit: Fit, changes: Mapping[str, Any]) -> Trial:
    """Of a decision about the table, which is weighed whether or not it looks wrong."""
    large = len(fit.study.problem.train) > EXACT_ROWS
    return trial(fit, changes, SAMPLED_ROWS if large else len(fit.study.table.data))


def both_scores(
    fit: Fit, label: str, changes: Mapping[str, Any], otherwise: str
) -> tuple[str, Fix]:
    """The end of a note's sentence, on the score as it is and ``otherwise``; and its fix."""
    try:
        other = alternative(fit, changes)
        words = f"is {score_words(fit)}, and would be {score_words(other.fit)} {otherwise}"
    except ValueError:
        return ".", Fix(label, changes)
    return f": the cross-validated {fit.study.problem.metric.label} {words}.", other.fix(label)


def quick_error(fit: Fit, **changes: Any) -> float:
    """Wherever the main slider stands: at its best if the curve chooses it, else at its default."""
    if name := fit.algorithm.swept:
        usual = None if fit.algorithm.tuned else fit.params[name].default
        changes[settings.public_name(name)] = usual
    return _quick(fit, changes).error


def quick_curve(fit: Fit, name: str) -> Curve:
    """The whole curve of a parameter where that is cheap, and else a few values on a sample."""
    plain = (Algorithm.sweep_fold, EstimatorAlgorithm.sweep_fold)
    if name == fit.algorithm.swept and type(fit.algorithm).sweep_fold not in plain:
        return fit.curve(name=name)
    grid, small = fit.params[name].grid(), _quick(fit, {}).fit
    places = np.unique(((np.arange(SLOW_VALUES) + 0.5) * len(grid) / SLOW_VALUES).astype(int))
    few = grid[:SLOW_VALUES] if name == "degree" else [grid[place] for place in places]
    recipe = Recipe(fit.algorithm, fit.values)
    return fit.cache.get(
        ("quick", replace(fit, given=fit.values, given_threshold=None).curve_key(name)),
        lambda: sweep(small.study.problem, recipe, name, few, fit.executor, strict=False),
    )


def _quick(fit: Fit, changes: dict[str, Any]) -> Trial:
    rows = np.clip(QUICK_CELLS // len(fit.study.features), FEWEST_QUICK_ROWS, QUICK_ROWS)
    return trial(
        fit, changes | ({} if fit.given_threshold is None else {"threshold": None}), int(rows)
    )
