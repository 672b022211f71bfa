"""A study, an algorithm and its settings, with their results computed on demand."""

import copy
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, TypeVar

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
    without_rule,
)
from mlwidgets.core.printing import fingerprint
from mlwidgets.core.recipe import Recipe, Trained
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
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
QUICK_CELLS = 20_000  #: Below this, folds are fitted sooner than threads start.


@dataclass(frozen=True, eq=False)
class Fit:
    """``given`` holds the parameters that were set. Make changes with ``settings.changed``.

    Fits with equal ``key`` have equal results. Each holds its own model and folds once it has them;
    everything else is in the study's cache.
    """

    study: Study
    algorithm: Algorithm
    given: Values = field(default_factory=dict)
    given_threshold: float | None = None
    namings: tuple[tuple["Fit", Mapping[int, str]], ...] = ()  #: Cluster names, oldest first.
    executor: Executor = field(default_factory=ThreadExecutor)
    estimate: tuple[Predictions, ...] = ()  #: Stands in for its folds, in a frame.
    _held: dict[str, tuple[Any, float]] = field(default_factory=dict, init=False)

    @cached_property
    def key(self) -> Hashable:
        return self.study.key, self._recipe(self.fixed).key, self.undecided, bool(self.estimate)

    @property
    def cache(self) -> Cache:
        return self.study.cache

    def but(self, **changes: Any) -> "Fit":
        """With other names or another executor, and the same results."""
        fit = replace(self, **changes)
        object.__setattr__(fit, "_held", self._held)
        return fit

    @property
    def params(self) -> dict[str, Param]:
        return _params(self.study.whole, self.algorithm)

    @cached_property
    def fixed(self) -> dict[str, Any]:
        """The values that are known without a sweep; an undecided one holds its default."""
        return {name: self.given.get(name, param.default) for name, param in self.params.items()}

    @property
    def undecided(self) -> str | None:
        """The parameter that was left out for the curve to choose, if there is one."""
        swept = self.algorithm.swept
        return swept if self.algorithm.tuned and swept not in self.given else None

    @property
    def decided(self) -> bool:
        """Whether ``values`` can be read without waiting for a curve."""
        return self.undecided is None or "choice" in self._held

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter's value. Waits for the curve if that is to choose one."""
        if (name := self.undecided) is None:
            return self.fixed
        curve = self._hold("choice", self.curve)
        return self.fixed | ({} if curve.best is None else {name: curve.values[curve.best]})

    @property
    def recipe(self) -> Recipe:
        """Waits for the folds if they are to choose its threshold."""
        return Recipe(self.algorithm, self.values, self._cut)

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
            return own_threshold(self.trained.estimator)
        return self._cut

    @property
    def knows_threshold(self) -> bool:
        """Whether ``threshold`` can be read without waiting for a fit."""
        if self.seeks_threshold:
            return "folds" in self._held
        return self.given_threshold is not None or self.is_trained or not self.has_own_threshold

    @property
    def model(self) -> Pipeline:
        """A copy of the fitted pipeline, which the user is free to refit."""
        return self._hold("model", lambda: _copied(self.trained.pipeline))

    @property
    def trained(self) -> Trained:
        plain = self._shared("trained", lambda recipe: recipe.train(self.study.problem))
        return self._hold("cut model", lambda: plain.with_threshold(self._cut))

    @property
    def is_trained(self) -> bool:
        return "trained" in self._held

    @property
    def folds(self) -> list[Predictions]:
        """Each fold's predictions for the rows that it held back."""
        return self._hold(
            "cut folds", lambda: [fold.with_threshold(self._cut) for fold in self._folds]
        )

    @property
    def seconds(self) -> float:
        """What its model and folds took, as far as they are computed."""
        return sum(self._held[name][1] for name in ("trained", "folds") if name in self._held)

    @property
    def held_out(self) -> Predictions:
        """Honest predictions: for the test rows or, if there are none, from the folds."""
        if len(self.study.problem.test):
            return self.trained.test
        return _once_each(self.folds)

    @property
    def unseen(self) -> Predictions:
        """For training and test rows alike, what a model that had not seen them predicts."""
        test = [self.trained.test] if len(self.study.problem.test) else []
        return self._hold("unseen", lambda: _once_each([*self.folds, *test]))

    def probabilities(self, part: Literal["cv", "test"]) -> Predictions | None:
        """Out-of-fold training rows, or test rows, with each class's probability as ``scores``.

        None if the model gives no probabilities, or there are no such rows.
        """
        problem = self.study.problem
        if self.scoring != "predict_proba" or (part == "test" and not len(problem.test)):
            return None
        found = self.trained.test if part == "test" else _once_each(self.folds)
        if found.scores is not None:
            return found
        if part == "test":
            return self._hold("scored test", lambda: self.ask(found.rows, scored=True))
        folds = self._shared("scored", lambda r: self.on_folds(partial(r.on_fold, scored=True)))
        return _once_each(folds)

    def ask(self, rows: np.ndarray, scored: bool = False) -> Predictions:
        """What the model says of rows of the table, with scores if asked or the metric needs."""
        problem, model, blocks = self.study.problem, self.trained.pipeline, []
        with isolated():
            for part in np.array_split(rows, 1 + len(rows) // BLOCK_ROWS):
                checkpoint()
                blocks.append(ask(problem, model, problem.X.iloc[part], part, scored))
        return joined(blocks)

    def on_folds(self, work: Callable[[Any, int], T]) -> list[T]:
        problem = self.study.problem
        quick = len(problem.train) * problem.X.shape[1] < QUICK_CELLS
        return self.executor.all(work, problem, range(len(problem.folds)), quick=quick)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The model's output for rows of the features, in the form of ``problem.y``."""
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

    def curve(self, values: Iterable[Any] | None = None, name: str | None = None) -> Curve:
        """The sweep of one parameter, with the others as they are set."""
        name = self.swept(name)
        param = self.params[name]
        if values is None:
            grid = param.grid()
            if self.study.problem.calibration and len(grid) > SLOW_GRID:  # no fast sweep applies
                spread = np.geomspace(1, len(grid), SLOW_GRID).round().astype(int)
                grid = [grid[position - 1] for position in np.unique(spread)]
        elif isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"values must be a list, such as range(1, 20); got {literal(values)}.")
        elif not (grid := [param.check(value) for value in values]):
            raise ValueError(f"values is empty. Give at least one value of {name}.")
        recipe, strict = self._recipe(self._others(name)), values is not None
        return self.cache.get(
            (self.curve_key(name, wait=True), tuple(map(fingerprint, grid)) * strict),
            lambda: sweep(self.study.problem, recipe, name, grid, self.executor, strict),
        )

    def training_curve(self, name: str) -> Curve:
        """At each value on the curve, the error on rows that the model was fitted on."""
        recipe, grid = self._recipe(self._others(name)), self.curve(name=name).values
        return self.cache.get(
            ("training", self.curve_key(name, wait=True)),
            lambda: training_errors(self.study.problem, recipe, name, grid),
        )

    def curve_key(self, name: str, wait: bool = False) -> Hashable:
        """Equal between fits that share the curve of ``name``."""
        others = self._others(name) if wait or self.decided else self.fixed
        return "curve", self.study.key, name, self._recipe({**others, name: None}).key

    def swept(self, name: str | None) -> str:
        """``name`` checked, or the algorithm's own choice."""
        name = self.algorithm.swept if name is None else name
        if name is None:
            raise ValueError(f"{self.algorithm.title} has no usual sweep. Name one with param=.")
        if name not in self.params:
            raise ValueError(f"There is no parameter {name!r}. {suggestion(name, self.params)}")
        return name

    @property
    def preview(self) -> "Fit":
        """The same model as a sample of the rows gives it, to show while they all are fitted."""
        given = self.values if self.decided else self.given
        return replace(self, study=self.study.preview, given=given, executor=ThreadExecutor())

    @cached_property
    def stand_in(self) -> "Fit | None":
        """The same model from work that every value of its main parameter shares."""
        if (twin := self.algorithm.stand_in(self.study.problem)) is None:
            return None
        return replace(self, algorithm=twin, given=self.values, executor=Executor())

    def _others(self, name: str) -> Values:
        return self.fixed if name == self.undecided else self.values

    def _recipe(self, values: Values) -> Recipe:
        return Recipe(self.algorithm, values, self.given_threshold)

    @property
    def _plain(self) -> Recipe:
        """With no threshold, so that fits which differ only in theirs share a model and folds."""
        return Recipe(self.algorithm, self.values)

    @property
    def _folds(self) -> list[Predictions]:
        if self.estimate:
            return list(self.estimate)
        return self._shared("folds", lambda recipe: self.on_folds(recipe.on_fold))

    @property
    def _cut(self) -> float | None:
        if not self.seeks_threshold:
            return self.given_threshold
        problem, method = self.study.problem, str(self.scoring)
        return self._hold("threshold", lambda: best_threshold(problem, self._folds, method))

    def with_threshold(self, threshold: float | None) -> "Fit":
        """With another threshold, and whatever is already fitted."""
        fit = replace(self, given_threshold=threshold)
        if self.undecided is None:
            fit._held.update({n: self._held[n] for n in ("trained", "folds") if n in self._held})
        return fit

    def _hold(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._held:
            self._held.setdefault(name, (compute(), 0))
        return self._held[name][0]

    def _shared(self, name: str, compute: Callable[[Recipe], T]) -> T:
        def timed() -> tuple[T, float]:
            start = time.perf_counter()
            return compute(recipe), time.perf_counter() - start

        if name not in self._held:
            recipe = self._plain
            # A large table's models are not kept for a return to the same values.
            keep = not self.study.problem.is_bulky
            self._held[name] = self.cache.get((name, self.study.key, recipe.key), timed, keep)
        return self._held[name][0]


def _copied(pipeline: Pipeline) -> Pipeline:
    """A neighbours model holds every training row, and never writes to them, so they are shared."""
    estimator = without_rule(pipeline[-1])
    shared = (getattr(estimator, name, None) for name in ("_fit_X", "_tree"))
    return copy.deepcopy(pipeline, {id(part): part for part in shared})


def _once_each(folds: list[Predictions]) -> Predictions:
    found = joined(folds)
    return found[np.unique(found.rows, return_index=True)[1]]


@cached
def _params(study: Study, algorithm: Algorithm) -> dict[str, Param]:
    return {param.name: param for param in algorithm.params(study.problem.as_fitted)}
