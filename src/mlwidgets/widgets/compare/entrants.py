"""Whatever ``compare`` is given as ``models``, in one form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

from mlwidgets.analysis import settings
from mlwidgets.analysis.compare.lineup import LINEUPS, Effort, effort
from mlwidgets.analysis.compare.results import BASELINE, Result, left_at_default, scored, tuned
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.headers import unique
from mlwidgets.data.table import Table
from mlwidgets.ipython.variables import user_variables
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.inspection import task_of
from mlwidgets.models.problem import Task
from mlwidgets.runtime.executor import Runner
from mlwidgets.runtime.quiet import quietly
from mlwidgets.widgets.explorers.any_estimator import Explorer
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.classes import (
    EXPLORERS,
    algorithm_of,
    explorer_for,
    possible_tasks,
    tasks_of,
)


@dataclass(frozen=True, eq=False)
class Entrant:
    """``kind(table, **arguments)`` is its explorer. ``live`` is a user's explorer's state."""

    name: str
    kind: type[BaseExplorer]
    arguments: dict[str, Any]
    algorithm: Algorithm
    tune: bool = False  #: Whether to sweep an algorithm that does not choose a value by itself.
    live: Fit | None = None
    effort: Effort = Effort.TUNE

    @property
    def unscored(self) -> Result:
        return Result(self.name, self.algorithm.title, note=self.effort.value)

    def run(self, study: Study, runner: Runner) -> Result:
        """Tune and score it on the study's rows and folds."""
        if self.algorithm.task != study.task:
            raise ValueError(f"It is for {self.algorithm.task}, and this is {study.task}.")
        fit, changes, result = Fit(study, self.algorithm, runner=runner), {}, self.unscored
        if live := self.live:
            changes = {settings.public_name(name): value for name, value in live.values.items()}
            for name in {"scale", "features", "threshold"} & set(settings.setting_names(live)):
                value = settings.setting(live, name)
                if not settings.same(value, settings.setting(fit, name)):
                    changes[name] = value
            own = {name: value for name, value in sorted(changes.items()) if name in _SHOWN}
            result = replace(result, settings=own)
        elif self.effort is Effort.PLAIN and fit.undecided:
            changes = {fit.undecided: fit.fixed[fit.undecided]}
        fit = settings.changed(fit, changes)
        return scored(result, tuned(fit) if self.tune and self.effort is Effort.TUNE else fit)


_SHOWN = ("features", "scale", "threshold")


def listed_models(models: Any) -> list[tuple[str | None, Any]] | None:
    """Each model with the name that the user gave it, if any."""
    if models is None:
        return None
    if isinstance(models, str | set) or hasattr(models, "fit") or not isinstance(models, Iterable):
        got = literal(models) if isinstance(models, str) else type(models).__name__
        raise TypeError(f'models must be a list, such as ["ridge", "forest"]; got {got}.')
    pairs: list[tuple[str | None, Any]] = (
        [(str(name), model) for name, model in models.items()]
        if isinstance(models, Mapping)
        else [(None, model) for model in models]
    )
    if not pairs:
        raise ValueError("models is empty. Name at least one, or leave it out for the usual ones.")
    return pairs


def shared_task(table: Table, models: list[tuple[str | None, Any]] | None) -> Task:
    """Of the tasks that the target allows, the one that most of the models serve."""
    served = [task for _, model in models or () for task in _tasks(model)]
    return max(possible_tasks(table), key=served.count)


def entrants(study: Study, models: list[tuple[str | None, Any]] | None) -> list[Entrant]:
    if models is None:
        usual = (_entrant(name, study.task) for name in LINEUPS[study.task])
        return [replace(each, effort=effort(each.name, study.problem)) for each in usual]
    found = [_entrant(model, study.task) for _, model in models]
    names = [name or each.name for (name, _), each in zip(models, found, strict=True)]
    distinct = unique([BASELINE, *names])[1:]
    return [replace(each, name=name) for each, name in zip(found, distinct, strict=True)]


def _tasks(model: Any) -> list[Task]:
    if isinstance(model, str):
        return tasks_of(model)
    if isinstance(model, BaseExplorer):
        return [model._fit.study.task]
    try:
        return [model.task if isinstance(model, Algorithm) else task_of(model)]
    except TypeError as error:
        raise TypeError(f"models takes names, estimators and explorers. An {error}") from None


def _entrant(model: Any, task: Task) -> Entrant:
    if isinstance(model, BaseExplorer):
        return _live(model)
    kind, arguments = explorer_for(model, task)
    algorithm = algorithm_of(kind, arguments)
    if isinstance(model, str):  # a built-in algorithm chooses as its explorer does
        return Entrant(model, kind, arguments, algorithm, tune=kind is Explorer)
    if isinstance(model, Algorithm):
        return Entrant(model.name, kind, arguments, algorithm)
    with quietly():
        copy = clone(model)
    tune = left_at_default(copy, algorithm.swept)
    return Entrant(algorithm.name, kind, {"estimator": copy}, algorithm, tune)


def _live(explorer: BaseExplorer) -> Entrant:
    fit = explorer._fit
    variables = (name for name, value in user_variables().items() if value is explorer)
    name, algorithm = next(variables, fit.algorithm.name), fit.algorithm
    for kind in EXPLORERS.values():
        if kind._algorithm is algorithm:
            return Entrant(name, kind, {}, algorithm, live=fit)
    arguments = getattr(explorer, "_arguments", {"estimator": algorithm})
    return Entrant(name, Explorer, dict(arguments), algorithm, live=fit)
