"""Keeps one explorer fitted to a sandbox's points."""

import threading
from collections.abc import Callable
from typing import Any

from mlwidgets.analysis.sandbox.generators import Formula
from mlwidgets.analysis.sandbox.refit import Refit, first_fit, next_fit, shortage
from mlwidgets.analysis.sandbox.sketch import History, Sketch
from mlwidgets.analysis.splitting.split import SMALL_TABLE
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.problem import Task
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.classes import EXPLORERS, algorithm_of, explorer_for, tasks_of


def task_for(name: str, formula: Formula) -> Task:
    """A built-in algorithm has one task. Any other name that serves two follows the generator."""
    tasks, suited = tasks_of(name), tasks_of(formula.generator.model)[0]
    return suited if suited in tasks and name not in EXPLORERS else tasks[0]


class Pick:
    """A model's name or an estimator, and the explorer that it stands for."""

    def __init__(self, model: Any, formula: Formula) -> None:
        self.model = model
        task = task_for(model, formula) if isinstance(model, str) else "classification"
        self.kind, self.arguments = explorer_for(model, task)
        self.algorithm: Algorithm = algorithm_of(self.kind, self.arguments)

    def serves(self, model: Any, formula: Formula) -> bool:
        if not isinstance(model, str):
            return model is self.model
        return is_same_model(self.model, model) and task_for(model, formula) == self.algorithm.task


class Follower:
    """While the points will not do for the model, ``hint`` says why and the explorer waits."""

    def __init__(self, history: History, source: Callable[[], str]) -> None:
        self._history, self._source = history, source
        #: Also the lock of the explorer's session, so that its observers may use the sandbox.
        self.lock = threading.RLock()
        self.model: Any = None  #: As the user gave it; None leaves the choice to the generator.
        self.explorer: BaseExplorer | None = None
        self.refit: Refit | None = None
        self.hint = ""
        self.closed = False
        self._names = ("x1", "x2")
        self.prepare: Callable[[Sketch], None] = lambda _: None  #: Called before each new fit.
        self.in_use = Pick("knn", history.sketch.formula)
        self._followed: Sketch | None = None

    @property
    def live(self) -> BaseExplorer | None:
        return None if self.hint else self.explorer

    def names(self, sketch: Sketch) -> tuple[str, str]:
        """The horizontal and vertical columns."""
        return self._names if set(self._names) <= set(sketch.names) else ("x1", "x2")

    def look_at(self, names: tuple[str, str]) -> None:
        self._names = names

    def check(self, model: Any, sketch: Sketch) -> None:
        """Refuse a model that plenty of points would not make work."""
        algorithm = Pick(model, sketch.formula).algorithm
        if len(sketch) >= SMALL_TABLE and not shortage(sketch, algorithm.task):
            first_fit(sketch, algorithm, self.names(sketch))

    def follow(self) -> None:
        """Catch up with the newest sketch and model."""
        retired = None
        with self.lock:
            sketch = self._history.sketch
            model = sketch.formula.generator.model if self.model is None else self.model
            switched = not self.in_use.serves(model, sketch.formula)
            closed = self.explorer is not None and self.explorer.comm is None and not self.closed
            if switched or closed or sketch is not self._followed:
                self.prepare(sketch)
                if switched or closed:
                    retired, self.explorer, self.refit = self.explorer, None, None
                    self.in_use = Pick(model, sketch.formula)
                last, self._followed = self._followed, sketch
                self._fit(sketch, growing=bool(self.hint and last and sketch.is_drawn_on(last)))
            if self.explorer is not None:
                self.explorer._session.source = self._source()
        if retired is not None:  # closing waits for workers, which may be waiting for the lock
            retired.close()

    def converted(self) -> str | None:
        """The model that a note's fix has just turned the explorer into, if one has."""
        with self.lock:
            explorer, refit = self.explorer, self.refit
            if (
                explorer is None
                or refit is None
                or explorer._fit.algorithm is self.in_use.algorithm
            ):
                return None
            name = next(name for name, kind in EXPLORERS.items() if type(explorer) is kind)
            self.in_use = Pick(name, refit.sketch.formula)
            self.refit = Refit(refit.sketch, explorer._fit)
            return name

    def close(self) -> None:
        self.follow()
        self.closed = True
        if self.explorer is not None:
            self.explorer.close()

    def _fit(self, sketch: Sketch, growing: bool) -> None:
        pick, algorithm = self.in_use, self.in_use.algorithm
        if hint := shortage(sketch, algorithm.task):
            self.hint = hint
            return
        try:
            if self.explorer is None or self.refit is None:
                refit = first_fit(sketch, algorithm, self.names(sketch), growing)
                study = refit.fit.study
                explorer = pick.kind(study.table, **pick.arguments, features=study.features, test=0)
                explorer._session.lock = self.lock
            else:
                explorer = self.explorer
                refit = next_fit(self.refit, explorer._fit, sketch, growing)
        except ValueError as error:
            self.hint = str(error)
            return
        self.explorer, self.refit, self.hint = explorer, refit, ""
        explorer._session.adopt(refit.fit)


def is_same_model(one: Any, other: Any) -> bool:
    return one is other or (isinstance(one, str) and one == other)
