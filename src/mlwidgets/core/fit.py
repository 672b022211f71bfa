"""A study, an algorithm and its settings, with their results computed on demand."""

import copy
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.core.curve import Curve, sweep, training_errors
from mlwidgets.core.predictions import (
    Predictions,
    ask,
    best_threshold,
    coded,
    joined,
    own_threshold,
)
from mlwidgets.core.printing import fingerprint
from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.core.smearing import smearing_factor
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.data.portable import cleaning_step
from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.param import Param
from mlwidgets.runtime.cache import Cache, cached
from mlwidgets.runtime.cores import threads_for
from mlwidgets.runtime.executor import Executor, ThreadExecutor
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import checkpoint

T = TypeVar("T")
BLOCK_ROWS = 40_000  #: Rows predicted at a time, to bound memory.
SLOW_GRID = 21  #: The most values in a default sweep that costs a fit for each.


@dataclass(frozen=True, eq=False)
class _Timed:
    value: Any
    seconds: float


#: The models and folds that some fit still holds, so that an equal fit need not make its own.
_in_use: WeakValueDictionary[Hashable, _Timed] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Fit:
    """A value: fits with equal ``key`` have equal results, whatever has been computed so far.

    ``given`` holds the parameters that the user has set. Make changes with ``settings.changed``.
    """

    study: Study
    algorithm: Algorithm
    given: Values = field(default_factory=dict)
    given_threshold: float | None = None
    namings: tuple[tuple["Fit", Mapping[int, str]], ...] = ()  #: Cluster names, oldest first.
    executor: Executor = field(default_factory=ThreadExecutor)
    _memo: dict[str, Any] = field(default_factory=dict, init=False)

    is_estimate: ClassVar[bool] = False  #: True only of the fit that a frame is drawn from.

    @cached_property
    def key(self) -> Hashable:
        return self.study.key, self._recipe(self.fixed).key, self.auto_param, self.is_estimate

    @property
    def cache(self) -> Cache:
        return self.study.cache

    @property
    def params(self) -> dict[str, Param]:
        return _params(self.study.whole, self.algorithm)

    @cached_property
    def fixed(self) -> dict[str, Any]:
        """The values that are known without a sweep; ``auto_param`` holds its default."""
        return {name: self.given.get(name, param.default) for name, param in self.params.items()}

    @property
    def auto_param(self) -> str | None:
        """The parameter that was left out for the curve to choose, if there is one."""
        swept = self.algorithm.swept
        return swept if self.algorithm.tuned and swept not in self.given else None

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter's value. Waits for the curve if that is to choose one."""
        if (name := self.auto_param) is None:
            return self.fixed
        curve = self._once("curve", self.curve)
        return self.fixed | ({} if curve.best is None else {name: curve.values[curve.best]})

    @property
    def recipe(self) -> Recipe:
        """Its algorithm, values and threshold. Waits for whatever is to be chosen."""
        return Recipe(self.algorithm, self.values, self._applied_threshold, self._smearing)

    @cached_property
    def scoring(self) -> str | None:
        """The method that gives a classifier's scores, if it has one."""
        return self._recipe(self.fixed).scoring(self.study.problem)

    @cached_property
    def seeks_threshold(self) -> bool:
        return self._recipe(self.fixed).seeks_threshold(self.study.problem)

    @cached_property
    def has_own_threshold(self) -> bool:
        return self._recipe(self.fixed).has_own_threshold(self.study.problem)

    @property
    def threshold(self) -> float | None:
        """The one in force: given, chosen on the folds, or the estimator's own."""
        if self.given_threshold is None and self.has_own_threshold:
            return own_threshold(self.trained.estimator, self.study.problem.positive)
        return self._applied_threshold

    @property
    def model(self) -> Pipeline:
        """A copy of the fitted pipeline, which takes raw rows and the user is free to refit."""

        def copied() -> Pipeline:
            # A refit replaces the rows that a model such as kNN holds, so they can be shared.
            held = vars(self.trained.estimator).values() if self.study.problem.is_bulky else ()
            n_rows = len(self.study.final.train)
            shared = {
                id(each): each for each in held if getattr(each, "shape", ())[:1] == (n_rows,)
            }
            model = copy.deepcopy(self.trained.pipeline, shared)
            if step := cleaning_step(self.study.table, self.study.features):
                model.steps.insert(0, ("clean", step))
            return model

        return self._once("model", copied)

    @property
    def tested(self) -> Trained:
        """The model of the training rows, with its predictions for the test rows."""
        return self._adjusted("tested", self._plain_tested)

    @property
    def trained(self) -> Trained:
        """The model that predicts, which is fitted on ``study.final.train``."""
        return self._adjusted("trained", self._plain_refit) if self.is_refitted else self.tested

    @property
    def is_refitted(self) -> bool:
        """Whether the model that predicts is another than the one that was tested."""
        return self.study.final is not self.study.problem

    @property
    def folds(self) -> list[Predictions]:
        """Each fold's predictions for the rows that it held back."""
        plain, threshold, factor = self._plain_folds.value, self._applied_threshold, self._smearing
        adjusted = (fold.with_threshold(threshold).with_smearing(factor) for fold in plain)
        return self._once("folds", lambda: list(adjusted))

    @property
    def seconds(self) -> float:
        """How long its model and its folds took to fit."""
        refit = self._plain_refit.seconds if self.is_refitted else 0
        return self._plain_tested.seconds + self._plain_folds.seconds + refit

    @property
    def held_out(self) -> Predictions:
        """Honest predictions: for the test rows or, if there are none, from the folds."""
        if len(self.study.problem.test):
            return self.tested.test
        return _once_each(self.folds)

    @property
    def unseen(self) -> Predictions:
        """For training and test rows alike, what a model that had not seen them predicts."""
        test = [self.tested.test] if len(self.study.problem.test) else []
        return self._once("unseen", lambda: _once_each([*self.folds, *test]))

    def probabilities(self, part: Literal["cv", "test"]) -> Predictions | None:
        """Return out-of-fold training rows, or test rows, with probabilities as ``scores``.

        None if the model gives no probabilities, or there are no such rows.
        """
        problem = self.study.problem
        if self.scoring != "predict_proba" or (part == "test" and not len(problem.test)):
            return None
        held_out = self.tested.test if part == "test" else _once_each(self.folds)
        if held_out.scores is not None:
            return held_out
        if part == "test":
            return self._once("scored test", lambda: self.ask(held_out.rows, scored=True))
        folds = self._shared("scored", lambda r: self.on_folds(partial(r.on_fold, scored=True)))
        return _once_each(folds.value)

    def ask(self, rows: np.ndarray, scored: bool = False) -> Predictions:
        """Predict rows by the tested model, with scores if asked for or the metric needs them."""
        problem, model, blocks = self.study.problem, self.tested.pipeline, []
        with isolated():
            for part in np.array_split(rows, 1 + len(rows) // BLOCK_ROWS):
                checkpoint()
                blocks.append(ask(problem, model, problem.X.iloc[part], part, scored))
        return joined(blocks)

    def on_folds(self, work: Callable[[Any, int], T], which: slice = slice(None)) -> list[T]:
        problem = self.study.problem
        quick = len(problem.train) * problem.X.shape[1] < self.algorithm.threaded_cells
        return self.executor.all(work, problem, range(len(problem.folds))[which], quick=quick)

    def last_folds(self, count: int) -> list[Predictions]:
        """Return the last of ``folds`` ahead of the others; none if they depend on the others."""
        recipe = Recipe(self.algorithm, self.values)
        if self.seeks_threshold or recipe.seeks_smearing(self.study.problem):
            return []
        work = partial(self.on_folds, recipe.on_fold, slice(-count, None))
        folds = self.cache.get(("last folds", self.study.key, recipe.key), work)
        return [fold.with_threshold(self.given_threshold) for fold in folds]

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Predict rows of the features, in the form of ``problem.y``, for one unit of exposure."""
        pipeline = self.trained.pipeline
        if not hasattr(pipeline, "predict"):
            raise ValueError(
                f"{self.algorithm.title} labels only the rows that it was fitted on, and cannot "
                "predict others. Read its labels from to_frame()."
            )
        blocks = []
        with isolated(), threads_for(pipeline, len(X)):
            for start in range(0, len(X), BLOCK_ROWS):
                checkpoint()
                predicted = pipeline.predict(X.iloc[start : start + BLOCK_ROWS])
                blocks.append(coded(self.study.problem, predicted))
        return np.concatenate(blocks) if blocks else np.empty(0, dtype=int)

    def curve(
        self, values: Iterable[Any] | None = None, name: str | None = None, strict: bool = True
    ) -> Curve:
        """Sweep one parameter, with the others as they are set.

        If ``strict``, one of ``values`` that cannot be fitted raises. Otherwise it leaves a gap.
        """
        name = self.swept(name)
        param = self.params[name]
        if values is None:
            grid = param.grid()
            if self.study.problem.calibration and len(grid) > SLOW_GRID:  # no fast sweep applies
                spread = np.geomspace(1, len(grid), SLOW_GRID).round().astype(int)
                grid = [grid[position - 1] for position in np.unique(spread)]
        elif isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"values must be a list, such as range(1, 20); got {literal(values)}.")
        elif not (grid := [param.check(value) if strict else value for value in values]):
            raise ValueError(f"values is empty. Give at least one value of {name}.")
        recipe, strict = self._recipe(self._others(name)), strict and values is not None
        return self.cache.get(
            (self.curve_key(name), strict, values is None or tuple(map(fingerprint, grid))),
            lambda: sweep(self.study.problem, recipe, name, grid, self.executor, strict),
        )

    def training_curve(self, name: str) -> Curve:
        """Return, at each value on the curve, the error on rows that the model was fitted on."""
        recipe, grid = self._recipe(self._others(name)), self.curve(name=name).values
        return self.cache.get(
            ("training", self.curve_key(name)),
            lambda: training_errors(self.study.problem, recipe, name, grid),
        )

    def curve_key(self, name: str) -> Hashable:
        """Return what is equal between fits that share the curve of ``name``."""
        if self.auto_param not in (None, name):  # The chosen value follows this one too.
            return "curve", name, self.key
        return "curve", name, self.study.key, self._recipe({**self.fixed, name: None}).key

    def swept(self, name: str | None) -> str:
        """Return ``name`` checked, or else the algorithm's main parameter."""
        name = self.algorithm.swept if name is None else name
        if name is None:
            raise ValueError(f"{self.algorithm.title} has no usual sweep. Name one with param=.")
        if name not in self.params:
            raise ValueError(f"There is no parameter {name!r}. {suggestion(name, self.params)}")
        return name

    def with_chosen_value(self) -> "Fit":
        """Return the same model, with the value that the curve chooses as a given one."""
        name = self.auto_param
        return replace(self, given={**self.given, name: self.values[name]}) if name else self

    @property
    def preview(self) -> "Fit":
        """The same model as a sample of the rows gives it, to show while they all are fitted."""
        return replace(self, study=self.study.preview, executor=ThreadExecutor())

    def _others(self, name: str) -> Values:
        return self.fixed if name == self.auto_param else self.values

    def _recipe(self, values: Values) -> Recipe:
        return Recipe(self.algorithm, values, self.given_threshold)

    def _adjusted(self, name: str, plain: _Timed) -> Trained:
        threshold, factor = self._applied_threshold, self._smearing
        return self._once(name, lambda: plain.value.adjusted(threshold, factor))

    @property
    def _plain_tested(self) -> _Timed:
        return self._shared("train", self._train)

    @property
    def _plain_refit(self) -> _Timed:
        return self._shared("refit", lambda recipe: recipe.train(self.study.final))

    def _train(self, recipe: Recipe) -> Trained:
        return recipe.train(self.study.problem)

    def _cross_validate(self, recipe: Recipe) -> list[Predictions]:
        last = self.cache.peek(("last folds", self.study.key, recipe.key)) or []
        return self.on_folds(recipe.on_fold, slice(-len(last) or None)) + last

    @property
    def _plain_folds(self) -> _Timed:
        return self._shared("cross-validate", self._cross_validate)

    @property
    def _applied_threshold(self) -> float | None:
        if not self.seeks_threshold:
            return self.given_threshold
        problem, method, folds = self.study.problem, str(self.scoring), self._plain_folds.value
        return self._once("threshold", lambda: best_threshold(problem, folds, method))

    @property
    def _smearing(self) -> float:
        problem = self.study.problem
        if not Recipe(self.algorithm, {}).seeks_smearing(problem):
            return 1
        return self._once("smearing", lambda: smearing_factor(problem, self._plain_folds.value))

    def _once(self, name: str, compute: Callable[[], T]) -> T:
        """Compute on first use. ``cached_property`` would make every other fit wait meanwhile."""
        if name not in self._memo:
            self._memo.setdefault(name, compute())
        return self._memo[name]

    def _shared(self, name: str, compute: Callable[[Recipe], Any]) -> _Timed:
        """Compute with no threshold, once for all the fits that differ only in theirs."""

        def look_up() -> _Timed:
            recipe = Recipe(self.algorithm, self.values)
            key = name, self.study.key, recipe.key, self.is_estimate
            # A large table's models are not kept for a return to the same values.
            keep = not (self.study.problem.is_bulky or self.is_estimate)
            _in_use[key] = result = _in_use.get(key) or self.cache.get(
                key, lambda: _timed(partial(compute, recipe)), keep
            )
            return result

        return self._once(name, look_up)


def _timed(compute: Callable[[], Any]) -> _Timed:
    start = time.perf_counter()
    return _Timed(compute(), time.perf_counter() - start)


def _once_each(folds: list[Predictions]) -> Predictions:
    every = joined(folds)
    return every[np.unique(every.rows, return_index=True)[1]]


@cached
def _params(study: Study, algorithm: Algorithm) -> dict[str, Param]:
    return {param.name: param for param in algorithm.params(study.problem.as_fitted)}
