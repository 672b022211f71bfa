"""Any scikit-learn estimator as an algorithm."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import DBSCAN
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor, VotingClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import (
    GammaRegressor,
    LinearRegression,
    PoissonRegressor,
    Ridge,
    RidgeClassifier,
)
from sklearn.neighbors import KNeighborsRegressor, RadiusNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.models.algorithm import Algorithm, Values, fewer_rows, stricter
from mlwidgets.models.any_estimator import by_column, limits
from mlwidgets.models.any_estimator.controls import (
    SOLVING,
    fitted_to,
    inferred,
    is_plain,
    requested,
)
from mlwidgets.models.any_estimator.families import family_of
from mlwidgets.models.any_estimator.inspection import (
    HIST_BOOSTING,
    core_of,
    encoding_for,
    from_sklearn,
    is_linear,
    parts_of,
    task_of,
)
from mlwidgets.models.any_estimator.libraries import copyable, library_of
from mlwidgets.models.any_estimator.ranges import known_controls
from mlwidgets.models.any_estimator.sample import (
    Shape,
    growing_rows,
    measure,
    sample,
    some_rows,
    usual_eps,
)
from mlwidgets.models.param import Number, Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.models.sweeps.lookup import outputs, shortcut_for
from mlwidgets.models.turns import in_turn
from mlwidgets.runtime.isolation import isolated

MAIN_CONTROLS = 4
TRIAL_ROWS = 100
TRIAL_ROUNDS = 3  #: Trees, starts or iterations in a trial fit.
_QUICK = tuple(f"sklearn.{name}" for name in ("linear_model", "naive_bayes", "tree", "neighbors"))
#: Least squares keeps its line. The others predict means of the target, or through ``exp``.
_NO_FLOOR = (
    LinearRegression,
    DecisionTreeRegressor,
    RandomForestRegressor,
    ExtraTreesRegressor,
    KNeighborsRegressor,
    RadiusNeighborsRegressor,
    DummyRegressor,
    PoissonRegressor,
    GammaRegressor,
)
_ROUNDS = ("n_estimators", "iterations", "num_boost_round", "num_trees")
_ROW_COUNTS = ("n_neighbors", "min_samples_leaf", "min_samples_split", "min_child_samples")


class EstimatorAlgorithm(Algorithm):
    """A classifier, regressor or clusterer, or a ``Pipeline`` that ends with one.

    Parameters
    ----------
    estimator : estimator
        It is cloned, and its own values are the defaults.
    params : dict, optional
        Controls by parameter name: ``(low, high)`` for a slider, or a list of values for a menu.
        The first is swept, and the usual controls move under "More settings".
    """

    tuned = False
    sweeps_weighted = True

    def __init__(self, estimator: Any, params: Mapping[str, Any] | None = None) -> None:
        self.task = task_of(estimator)
        with isolated():
            self.template = clone(copyable(estimator))  #: Never fitted or changed.
        self._prefix, self._core = core_of(self.template)
        self._family = family_of(self._core)
        self.floored = not isinstance(self._core, _NO_FLOOR)
        #: As ``Explorer`` takes them.
        self.arguments = {"estimator": self.template} | ({"params": copy(params)} if params else {})
        if self._core.__module__.startswith(_QUICK):
            self.quick_cells = 150_000
        if hasattr(self._core, "bootstrap"):  # A forest fits each row a hundred times.
            self.threaded_cells = 4_000
        self._library = library_of(self._core)
        self._implied = {self._prefix + n: v for n, v in self._library.implied(self._core).items()}
        self._defaults = {
            name: value
            for name, value in self.template.get_params(deep=True).items()
            if is_plain(value) and name != "random_state"
        } | self._implied
        self._by_column = by_column.given_settings(self.template.get_params(deep=True))
        self._requests = self._checked_requests({} if params is None else params)
        self._monotone = self._library.monotone(self._core)
        self.options = ("interactions",) * is_linear(self._core) + ("monotone",) * bool(
            self._monotone
        )
        self.name, self.title = type(self._core).__name__, self._family.title
        main = [control for control in self._controls(Shape()) if not control.advanced]
        sliders = (control.name for control in main if isinstance(control, Number))
        self.swept = next(iter(self._requests), None) or next(sliders, None)

    def params(self, problem: Problem) -> Sequence[Param]:
        controls = {control.name: control for control in self._controls(self._shape(problem))}
        if isinstance(self._core, DBSCAN) and self._core.eps == DBSCAN().eps:
            name = f"{self._prefix}eps"
            with suppress(TypeError, ValueError):  # The trial fit says what is wrong.
                eps = usual_eps(problem, self._tuned(problem, {}))
                controls[name] = fitted_to(controls[name], eps) or controls[name]
        if (loss := controls.get("loss")) and self._counts_by_default(problem):
            controls["loss"] = replace(loss, default="poisson")
        others = (Param(name=n, default=v) for n, v in self._defaults.items() if n not in controls)
        return (*controls.values(), *others)

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        estimator = self._on_columns(problem, values)
        if not self.task.has_classes or self._library.takes_labels(problem):
            return estimator
        # A vote of one is scikit-learn's own way to number the classes and name them again.
        return VotingClassifier([("on_numbered_classes", estimator)], voting="soft")

    def _counts_by_default(self, problem: Problem) -> bool:
        """Tell whether it is boosting with its usual loss, which an exposure makes Poisson's."""
        given = problem.original or problem
        usual = isinstance(self._core, HIST_BOOSTING) and self._core.loss == "squared_error"
        counts = given.rows.exposure is not None and not (given.logarithm or (given.y < 0).any())
        return usual and counts

    def _on_columns(self, problem: Problem, values: Values) -> BaseEstimator:
        settings = self._column_settings(problem, values)
        estimator, encoding = self._tuned(problem, values), self.encoding(problem, values)
        return by_column.on_encoded_columns(estimator, problem, encoding, settings)

    def _column_settings(self, problem: Problem, values: Values) -> dict[str, Any]:
        settings = by_column.given_settings({**self._by_column, **values})
        if self._monotone and problem.directions:
            settings[self._prefix + self._monotone] = problem.directions
        return settings

    def _tuned(self, problem: Problem, values: Values) -> BaseEstimator:
        """A value that is only implied stays unset, as setting it can switch off other defaults."""
        values = {
            n: v for n, v in values.items() if n not in self._implied or v != self._implied[n]
        }
        with isolated():
            estimator = clone(self.template)
            estimator.set_params(**{n: clone(v, safe=False) for n, v in values.items()})
        for part, original in zip(parts_of(estimator), parts_of(self.template), strict=False):
            library = library_of(part if type(part) is type(original) else None)
            if more := library.settings(part, original, problem.random_state):
                part.set_params(**more)
        unseeded = [
            name
            for name, value in estimator.get_params(deep=True).items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, problem.random_state))

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        settings = self._column_settings(problem, values)
        usual = encoding_for(self.template, problem, problem.scale)
        if "interactions" in self.options and not (usual.raw or settings):
            return replace(usual, interactions=problem.interactions)
        return by_column.fixed_encoding(self.template, problem, usual, settings)

    def takes_scale(self, problem: Problem) -> bool:
        return encoding_for(self.template, problem, "standard").scale is not None

    def scored_rows(self, problem: Problem) -> int | None:
        return limits.scored_rows(self._core, problem)

    def for_sample(self, problem: Problem, values: Values) -> Values:
        found, summed = dict(values), isinstance(self._core, Ridge | RidgeClassifier | KernelRidge)
        for name, value in values.items():
            short = name.removeprefix(self._prefix)
            if short in _ROW_COUNTS and isinstance(value, int):
                found[name] = fewer_rows(value, problem)
            elif short == "C" and isinstance(value, int | float):
                found[name] = stricter(value, problem)
            elif short == "alpha" and summed:  # Others weigh it against the mean loss.
                found[name] = value * problem.share
            elif short in ("min_samples", "min_cluster_size") and isinstance(value, int):
                found[name] = max(2, round(value * problem.share))
        return found

    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """A fold's held-back rows, and their numbers or probabilities at each value, if quick."""
        estimator = self._on_columns(problem, values)
        name = core_of(estimator)[0].removesuffix(self._prefix) + name  # if it was given a step
        if (shortcut := shortcut_for(estimator, name, grid)) is None:
            return None
        data = problem.encoded(self.encoding(problem, values), fold, self.scored_rows(problem))
        found = outputs(shortcut, estimator, problem, data, grid)
        return None if found is None else (data.check_rows, found)

    def check(self, problem: Problem, values: Values) -> None:
        """Try the values on a few rows, as only the estimator knows what it accepts.

        A failure might be the sample's fault, so the sample grows until it is as large as a fold.
        Bad values fail at once at any size.
        """
        estimator = self.estimator(problem, self._hurried(values))
        encoding = self.encoding(problem, values)
        limits.check_reach(estimator, problem)
        with isolated():
            rows = partial(some_rows, problem, min(TRIAL_ROWS, problem.smallest_fold))
            few = problem.cache.get(("trial", encoding), lambda: sample(problem, encoding, rows()))
            error = self._trial(estimator, *few)
            if not _about_a_parameter(error):
                limits.check_memory(estimator, len(problem.train), self._shape(problem))
                larger = growing_rows(problem, 8 * TRIAL_ROWS)
                while error and (more := next(larger, None)) is not None:
                    error = self._trial(estimator, *sample(problem, encoding, more))
        if error:
            reason = str(error).strip().split("\n\n")[0].rstrip(".")
            fix = ' Use scale="minmax".' if "Negative values" in reason else ""
            raise ValueError(f"{self.title} cannot be fitted like this. {reason}.{fix}") from error

    def _trial(self, estimator: Any, X: Any, y: Any) -> Exception | None:
        try:
            if not self.task.supervised:
                clone(estimator).fit_predict(X.copy())
            else:
                with in_turn(estimator):
                    clone(estimator).fit(X.copy(), y.copy()).predict(X[:2].copy())
        except Exception as error:  # Other libraries raise errors of their own.
            return error
        return None

    def _hurried(self, values: Values) -> Values:
        rounds = [*_ROUNDS, *(["max_iter", "n_init"] * from_sklearn(type(self._core)))]
        many = (n for n in (self._prefix + n for n in rounds) if isinstance(values.get(n), int))
        return {**values, **{name: min(values[name], TRIAL_ROUNDS) for name in many}}

    def _shape(self, problem: Problem) -> Shape:
        return problem.cache.get(
            ("shape", self), lambda: measure(problem, self._tuned(problem, {}))
        )

    def _controls(self, shape: Shape) -> list[Param]:
        usual = self._usual_controls(shape)
        if not self._requests:
            return list(usual.values())
        asked = [
            replace(
                requested(name, spec, self._defaults[name], usual.pop(name, None)),
                name=name,
                advanced=False,
            )
            for name, spec in self._requests.items()
        ]
        return [*asked, *(replace(control, advanced=True) for control in usual.values())]

    def _usual_controls(self, shape: Shape) -> dict[str, Param]:
        family, known = self._family, known_controls(shape)
        offers: list[tuple[str, Param | None, bool]] = [
            (key.partition(":")[0], known[key], advanced)
            for keys, advanced in ((family.main, False), (family.more, True))
            for key in keys.split()
        ]
        if family.infer:
            documentation = inspect.getdoc(self._core) or ""
            guesses = [
                (name, inferred(name, value, documentation), bool(SOLVING.search(name)))
                for name, value in self._core.get_params(deep=False).items()
            ]
            offers += sorted(guesses, key=lambda offer: not isinstance(offer[1], Number))
        controls: dict[str, Param] = {}
        for short, offer, advanced in offers:
            name = self._prefix + short
            if offer is None or name in controls or name not in self._defaults:
                continue
            if short == "l1_ratio" and self._defaults[name] is None:  # Its penalty has no such mix.
                continue
            if control := fitted_to(offer, self._defaults[name]):
                full = sum(not other.advanced for other in controls.values()) >= MAIN_CONTROLS
                controls[name] = replace(control, name=name, advanced=advanced or full)
        return controls

    def _checked_requests(self, params: Any) -> dict[str, Any]:
        if not isinstance(params, Mapping):
            raise TypeError(
                f'params must look like {{"max_depth": (1, 20)}}; got {literal(params)}.'
            )
        for name in params:
            if name not in self._defaults:
                nested = [known for known in self._defaults if known.endswith(f"__{name}")]
                hint = (
                    f"Write {literal(nested[-1])}." if nested else suggestion(name, self._defaults)
                )
                raise ValueError(
                    f"params names {literal(name)}, which is not a tunable parameter of "
                    f"{type(self.template).__name__}. {hint}"
                )
        return dict(params)


def _about_a_parameter(error: Exception | None) -> bool:
    """scikit-learn's own validation raises an error that is of both kinds."""
    return isinstance(error, ValueError) and isinstance(error, TypeError)
