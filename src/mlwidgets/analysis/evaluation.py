"""What a change of settings would give, measured by making it.

Notes and advice both ask here, and the change is the very one that ``set_params`` makes. So a
figure that is promised is the figure that arrives.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.scores import cv_error, cv_score
from mlwidgets.analysis.settings import Settings
from mlwidgets.core.curve import Curve
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.runtime.executor import ThreadExecutor

#: A quick look, which only decides whether a change is tried on all the rows.
QUICK_CELLS, FEWEST_QUICK_ROWS, QUICK_ROWS = 100_000, 400, 1_500
#: A decision is weighed on all the training rows up to the first, and then on the second.
EXACT_ROWS, SAMPLED_ROWS = 20_000, 5_000
SLOW_VALUES = 4  #: Tried of a parameter that costs a fit per value.


@dataclass(frozen=True, eq=False)
class Outcome:
    """``fit`` is what ``set_params(**changes)`` leads to, perhaps on a sample."""

    changes: dict[str, Any]
    fit: Fit

    @property
    def error(self) -> float:
        return cv_error(self.fit)

    def fix(self, label: str) -> Fix:
        return Fix(label, self.changes, None if self.fit.study.is_preview else cv_score(self.fit))


def evaluate(fit: Fit, changes: Settings, rows: int | None = None) -> Outcome:
    """Make the changes, on at most so many training rows. Raises ``ValueError`` if they fail."""
    new = settings.changed(fit, changes)
    options = {name: value for name, value in changes.items() if name in settings.STUDY_NAMES}
    if rows or (options and not fit.study.is_large):  # Kept, so that a slider repeats no work.
        key, study = ("study", fit.study.key, new.study.task, literal(options), rows), new.study
        study = fit.cache.get(key, lambda: study.sampled(rows) if rows else study)
        executor = ThreadExecutor() if study.is_preview else fit.executor
        new = replace(new, study=study, executor=executor)
    return Outcome(dict(changes), new)


def retuned(fit: Fit, changes: Settings) -> Outcome:
    """Make the changes, and hand the main parameter back to the curve if the user has set it."""
    name = str(fit.algorithm.swept)
    released = (
        {settings.public_name(name): None} if fit.algorithm.tuned and name in fit.given else {}
    )
    return evaluate(fit, {**changes, **released})


def alternative(fit: Fit, changes: Settings) -> Outcome:
    """Make another decision about the table: on all its rows, unless they are very many."""
    large = len(fit.study.problem.train) > EXACT_ROWS
    return evaluate(fit, changes, SAMPLED_ROWS if large else len(fit.study.table.data))


def quick_error(fit: Fit, **changes: Any) -> float:
    """Return the error on a sample, with the main parameter as it is when not given."""
    if name := fit.algorithm.swept:
        changes[settings.public_name(name)] = settings.unset_value(fit, name)
    return _quick(fit, changes).error


def quick_curve(fit: Fit, name: str) -> Curve:
    """Return the whole curve of a parameter where that is cheap, else a few values on a sample."""
    plain = (Algorithm.sweep_fold, EstimatorAlgorithm.sweep_fold)
    if name == fit.algorithm.swept and type(fit.algorithm).sweep_fold not in plain:
        return fit.curve(name=name)
    grid = fit.params[name].grid()
    places = np.unique(((np.arange(SLOW_VALUES) + 0.5) * len(grid) / SLOW_VALUES).astype(int))
    few = grid[:SLOW_VALUES] if name == "degree" else [grid[place] for place in places]
    return _quick(fit.with_chosen_value(), {}).fit.curve(few, name, strict=False)


def best_value(fit: Fit) -> Any:
    """Return the main parameter's best value, or where each is a fit the best near its default."""
    name, values = str(fit.algorithm.swept), None
    param = fit.params[name]
    if isinstance(fit.algorithm, EstimatorAlgorithm):
        grid, usual = param.grid(), param.default
        at = len(grid) - 1
        with suppress(TypeError):  # a default such as None has no place among the numbers
            at = int(np.argmin([abs(value - usual) for value in grid]))
        near = np.clip(at + np.array([-1, 1]) * max(1, len(grid) // 5), 0, len(grid) - 1)
        values = [usual, *(grid[place] for place in near)]
    curve = fit.curve(values, name, strict=False)
    return param.default if curve.best is None else curve.values[curve.best]


def _quick(fit: Fit, changes: dict[str, Any]) -> Outcome:
    rows = np.clip(QUICK_CELLS // len(fit.study.features), FEWEST_QUICK_ROWS, QUICK_ROWS)
    uncut = {} if fit.given_threshold is None else {"threshold": None}
    return evaluate(fit, changes | uncut, int(rows))
