"""Linear support vector regression."""

from collections.abc import Sequence

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVR

from mlwidgets.models.algorithm import Values, stricter
from mlwidgets.models.linear.base import (
    FIT_INTERCEPT,
    LinearAlgorithm,
    decades,
    degree_param,
    numeric_terms,
    variance_range,
)
from mlwidgets.models.linear.design import Design
from mlwidgets.models.linear.svr_path import SVRSetting, svr_fits
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.cache import cached

ABSOLUTE, SQUARED = "epsilon_insensitive", "squared_epsilon_insensitive"
PASSES = 50  #: That liblinear needs to come close, per unit of C times the squared length of a row.
FEW_SETTINGS = 3  #: So many are left to liblinear where it is slow. More leave a gap in the curve.
LOSS = Choice(
    name="loss",
    label="Cost of a miss",
    default=ABSOLUTE,
    options=((ABSOLUTE, "distance"), (SQUARED, "squared")),
    advanced=True,
)


class LinearSupportVector(LinearAlgorithm):
    name = "svr"
    title = "Support vector regression"
    swept = "C"
    quick_cells = 100_000
    sweeps_exactly = False  # liblinear stops short of the optimum that the curve finds.

    def params(self, problem: Problem) -> Sequence[Param]:
        # The fit depends on C times the rows. Past the slider it barely moves, and is slow.
        least, greatest = variance_range(problem)
        rows = problem.train_weight
        top = min(
            2e5 / (rows * max(problem.X.shape[1], 20)), 10 * max(len(problem.train) / rows, 1)
        )
        grid = decades(0.1 / (rows * greatest), top / max(least, 0.1), 3)
        strictness = Number(
            name="C",
            label="Strictness",
            hint="Higher fits more closely",
            default=min(1.0, grid[-1]),
            low=grid[0],
            high=grid[-1],
            log=True,
            positive=True,
            values=grid,
        )
        logged = bool((problem.original or problem).logarithm)
        tenth = tube_width(target_spread(problem) / 10, logged)
        epsilon = Number(
            name="epsilon",
            label="Tube half-width",
            hint=f"In standard deviations: 0.1 is {tenth}"
            + " in the target's units" * (not logged),
            default=0.0,
            low=0.0,
            high=2.0,
            least=0,
        )
        return strictness, epsilon, LOSS, degree_param(problem), FIT_INTERCEPT

    def estimator(self, problem: Problem, values: Values) -> TransformedTargetRegressor:
        # LinearSVR penalises its intercept, so it needs a standardised target.
        tol = 1e-8 if values["loss"] == SQUARED else 1e-4  # The solvers read it differently.
        regressor = LinearSVR(
            C=values["C"],
            epsilon=values["epsilon"],
            loss=values["loss"],
            fit_intercept=values["fit_intercept"],
            tol=100 * tol if problem.share < 1 else tol,
            max_iter=_most_passes(problem, values["degree"]),
            random_state=problem.random_state,
        )
        scaler = StandardScaler(with_mean=values["fit_intercept"])
        return TransformedTargetRegressor(regressor, transformer=scaler, check_inverse=False)

    def for_sample(self, problem: Problem, values: Values) -> Values:
        enough = 0.3 / max(variance_range(problem)[0], 0.1)
        return {**values, "C": stricter(values["C"], problem, enough)}

    def fast_fits(self, design: Design, settings: Sequence[Values]) -> np.ndarray | None:
        path = [
            SVRSetting(each["loss"] == SQUARED, each["C"], each["epsilon"]) for each in settings
        ]
        short = _stops_short(design, settings)
        if short.any() and len(settings) <= FEW_SETTINGS:
            return None
        fits = svr_fits(design, path, settings[0]["fit_intercept"])
        return None if fits is None else np.where(short, np.nan, fits)


def _stops_short(design: Design, settings: Sequence[Values]) -> np.ndarray:
    """Return the settings at which liblinear gives up before the optimum."""
    problem = design.problem
    if problem.scale:
        return np.zeros(len(settings), dtype=bool)
    length = np.square(design.matrix()[:, :-1]).sum(axis=1).mean()
    reach = _most_passes(problem, settings[0]["degree"]) / (PASSES * length or 1)
    return np.array([each["loss"] == ABSOLUTE and each["C"] > reach for each in settings])


def tube_width(width: float, logged: bool) -> str:
    """Write a tube's half-width. On a log scale it is a share of the prediction."""
    if logged:
        return f"{np.expm1(-width):.0%} to {np.expm1(width):+.0%}".replace("-", "−")
    return f"±{width:,.0f}" if width >= 100 else f"±{width:.3g}"


@cached
def target_spread(problem: Problem) -> float:
    """Return what an ``epsilon`` of 1 is in the target's units."""
    return float(problem.y[problem.train].std()) or 1.0


def _most_passes(problem: Problem, degree: int) -> int:
    """Return a limit that ends a hopeless fit with a ``ConvergenceWarning``, not after hours.

    On scaled columns liblinear soon sets most rows aside, so many more passes are affordable.
    """
    cells = len(problem.train) * (numeric_terms(problem, degree) + 10)
    passes = (2e10 if problem.scale else 1e9) / cells
    return int(np.clip(float(f"{passes:.0e}"), 100, 1_000_000))
