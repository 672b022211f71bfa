"""One candidate on one fold, at every value of its parameter."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from mlwidgets.models.auto.portfolio import Candidate
from mlwidgets.models.problem import Problem
from mlwidgets.models.sweeps.boosting import stages
from mlwidgets.models.sweeps.shortcut import with_every_class
from mlwidgets.models.turns import in_turn
from mlwidgets.models.wrapper import Wrapper

PATIENCE = 20  #: Trees without a gain, after which boosting stops.


@dataclass(frozen=True, eq=False)
class FoldResult:
    outputs: np.ndarray  #: By value, for the validation rows.
    exact: int  #: At so many of the first values, they are just what a fit would give.


def fit_fold(problem: Problem, item: tuple[Candidate, int]) -> FoldResult | ValueError:
    """Fit a candidate on a fold, or return the reason why it cannot be fitted."""
    candidate, fold = item
    problem, grid = problem.as_fitted, candidate.grid
    try:
        if candidate.family == "boosting":
            return _boosted(problem, candidate, fold)
        member = candidate.member(grid[0])
        if len(grid) > 1 and (quick := member.outputs(problem, fold, {}, candidate.swept, grid)):
            return FoldResult(np.array(list(quick[1])), 0)
        return FoldResult(
            np.array([candidate.member(v).on_fold(problem, fold) for v in grid]), len(grid)
        )
    except ValueError as error:
        return error


def _boosted(problem: Problem, candidate: Candidate, fold: int) -> FoldResult:
    """Grow trees for as long as they help the validation rows."""
    member = candidate.member(candidate.grid[-1])
    data = problem.encoded(member.encoding(problem, {}), fold)
    model = member.estimator(problem, {})
    wrapper = Wrapper(candidate.logarithm)
    model = model.regressor if candidate.logarithm else model
    train, val = (
        wrapper.as_fitted(problem.rows[rows]) for rows in (data.fit_rows, data.check_rows)
    )
    known = np.isin(val.y, train.y) if len(problem.classes) else np.full(len(val), True)
    val, balanced = val[known], getattr(model, "class_weight", None)
    stopping = {}
    if has_fit_parameter(model, "X_val"):  # Before scikit-learn 1.7, every tree is grown.
        model.set_params(early_stopping=True, n_iter_no_change=PATIENCE, tol=0)
        weight = val.weights * compute_sample_weight(balanced, val.y) if balanced else val.weight
        stopping = {"X_val": data.X_check[known], "y_val": val.y, "sample_weight_val": weight}
    with in_turn(model, data.X_fit):
        model.fit(data.X_fit, train.y, train.weight, **stopping)
    outputs = wrapper.restore(np.array(list(stages(model, data.X_check, candidate.grid))))
    exact = int(np.searchsorted(candidate.grid, model.n_iter_, side="right"))
    return FoldResult(with_every_class(outputs, train.y, len(problem.classes)), exact)
