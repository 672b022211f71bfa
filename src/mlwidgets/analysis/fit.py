"""One immutable state of an explorer: its settings, and their results, computed on demand."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.curve import Curve, sweep
from mlwidgets.analysis.export.printing import fingerprint
from mlwidgets.analysis.recipe import Predictions, Recipe, Trained, coded
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.param import Number, Param
from mlwidgets.runtime.cache import Memo
from mlwidgets.runtime.executor import Runner, checkpoint
from mlwidgets.runtime.quiet import quietly

T = TypeVar("T")
BLOCK_ROWS = 100_000  #: Rows predicted at a time, to bound memory.
SLOW_GRID = 21  #: The most values in a default sweep that costs a fit for each.
QUICK_CELLS = 20_000  #: Below this, folds are fitted sooner than threads start.


@dataclass(frozen=True, eq=False)
class Fit:
    """``given`` holds the parameters that were set. Make changes with ``settings.changed``."""

    study: Study
    algorithm: Algorithm
    given: Values = field(default_factory=dict)
    threshold: float | None = None
    names: Mapping[int, str] = field(default_factory=dict)
    runner: Runner = field(default_factory=Runner)
    memo: Memo = field(default_factory=lambda: Memo(32))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this fit, with no warning shown."""
        with quietly():
            return self.memo.get(key, compute)

    def lately(self, key: Hashable, compute: Callable[[], T]) -> T:
        """As ``cached``, for what follows the probe and must not crowd out the fit's results."""
        with quietly():
            return self.memo.get("lately", lambda: Memo(8)).get(key, compute)

    def remembered(self) -> "Fit":
        """On a small table, this fit with whatever a recent one of the same values has computed."""
        if self.undecided or not self.study.keeps_fits:
            return self
        return replace(
            self, memo=self.study.fits.get(self._curve_key("", self.fixed), lambda: self.memo)
        )

    def neighbours(self, name: str) -> list["Fit"]:
        """The fits one key press up and down a slider."""
        param, value = self.params[name], self.values[name]
        steps = param.steps(value) if isinstance(param, Number) else []
        varied = (self.algorithm.varied(self.values, name, step) for step in steps)
        return [replace(self, given=v, names={}, memo=Memo(32)).remembered() for v in varied]

    @cached_property
    def model(self) -> Pipeline:
        """A copy of the fitted pipeline, which the user is free to refit."""
        return copy.deepcopy(self.trained.pipeline)

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in self.algorithm.params(self.study.problem)}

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
        return self.undecided is None or self.memo.peek("choice") is not None

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter's value. Waits for the curve if that is to choose one."""
        if (name := self.undecided) is None:
            return self.fixed
        curve = self.cached("choice", self.curve)
        return self.fixed | ({} if curve.best is None else {name: curve.values[curve.best]})

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.algorithm, self.values, self.threshold)

    @property
    def trained(self) -> Trained:
        return self.cached("trained", lambda: self.recipe.train(self.study.problem))

    @property
    def folds(self) -> list[Predictions]:
        """Each fold's predictions for the rows that it held back."""

        def compute() -> list[Predictions]:
            problem = self.study.problem
            quick = len(problem.train) * problem.X.shape[1] < QUICK_CELLS
            folds = range(len(problem.folds))
            return self.runner.all(self.recipe.on_fold, problem, folds, quick=quick)

        return self.cached("folds", compute)

    @property
    def held_out(self) -> Predictions:
        """Honest predictions: for the test rows or, if there are none, from the folds."""
        if len(self.study.problem.test):
            return self.trained.test
        rows = np.concatenate([fold.rows for fold in self.folds])
        rows, first = np.unique(rows, return_index=True)
        return Predictions(rows, np.concatenate([fold.predicted for fold in self.folds])[first])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The model's output for rows of the features, in the form of ``problem.y``."""
        pipeline = self.trained.pipeline
        if not hasattr(pipeline, "predict"):
            raise ValueError(
                f"{self.algorithm.title} labels only the rows that it was fitted on, and cannot "
                "predict others. Read its labels from to_frame()."
            )
        blocks = []
        with quietly():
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
            if self.threshold is not None and len(grid) > SLOW_GRID:  # no fast sweep applies
                spread = np.geomspace(1, len(grid), SLOW_GRID).round().astype(int)
                grid = [grid[position - 1] for position in np.unique(spread)]
        elif isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"values must be a list, such as range(1, 20); got {literal(values)}.")
        elif not (grid := [param.check(value) for value in values]):
            raise ValueError(f"values is empty. Give at least one value of {name}.")
        others = self.fixed if name == self.undecided else self.values
        recipe = Recipe(self.algorithm, others, self.threshold)
        problem, strict = self.study.problem, values is not None
        key = self._curve_key(name, others), fingerprint(grid) if strict else None
        return self.study.results.get(
            key, lambda: sweep(problem, recipe, name, grid, self.runner, strict)
        )

    def curve_key(self, name: str) -> Hashable:
        """Equal between fits of one study that share the default curve of ``name``."""
        return self._curve_key(name, self.fixed), None

    def ready_curve(self, name: str) -> Curve | None:
        """The default curve of ``name``, if it has been computed."""
        if self.undecided in (None, name):
            return self.study.results.peek(self.curve_key(name))
        if not self.decided:
            return None
        return self.study.results.peek((self._curve_key(name, self.values), None))

    def _curve_key(self, name: str, values: Values) -> Hashable:
        others = tuple((key, fingerprint(value)) for key, value in values.items() if key != name)
        return self.algorithm, name, others, self.threshold

    def swept(self, name: str | None) -> str:
        """``name`` checked, or the algorithm's own choice."""
        name = self.algorithm.swept if name is None else name
        if name is None:
            raise ValueError(f"{self.algorithm.title} has no usual sweep. Name one with param=.")
        if name not in self.params:
            raise ValueError(f"There is no parameter {name!r}. {suggestion(name, self.params)}")
        return name

    @cached_property
    def preview(self) -> "Fit":
        """The same settings on a sample of the rows, to show while a large table is fitted."""
        fit = replace(self, study=self.study.preview, names={}, runner=Runner(), memo=Memo(32))
        given = dict(self.values if self.decided else self.given)
        for name, value in given.items():
            most = getattr(fit.params[name], "most", np.inf)
            if isinstance(value, int) and value > most:
                given[name] = int(most)
        return replace(fit, given=given).remembered()
