"""Whatever ``compare`` is given as ``models``, in one form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mlwidgets.analysis import settings
from mlwidgets.analysis.auto.search import is_pending, search, settled
from mlwidgets.analysis.compare import results
from mlwidgets.analysis.compare.lineup import LINEUPS, Effort, effort, thinned
from mlwidgets.analysis.compare.results import Result
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS
from mlwidgets.core.study import Study
from mlwidgets.core.target import possible_tasks
from mlwidgets.data.headers import unique
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.any_estimator.inspection import task_of
from mlwidgets.models.auto.member import Member
from mlwidgets.models.catalogue import algorithm_for, tasks_of
from mlwidgets.runtime.executor import Executor
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import explained
from mlwidgets.tasks import Task

Listed = Sequence[tuple[str | None, Any]]  #: Names, estimators or fits, with any name of the row.
_OWN = (
    "features",
    "interactions",
    "monotone",
    "scale",
    "threshold",
    "log_target",
    "calibrate",
    "refit",
)


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    algorithm: Algorithm
    tune: bool = False  #: Whether to sweep an algorithm that does not choose a value by itself.
    live: Fit | None = None  #: That of a user's explorer.
    effort: Effort = Effort.TUNE
    usual: bool = False  #: Whether it is of the lineup, and so tuned as the search's plan says.

    @property
    def unscored(self) -> Result:
        return Result(self.name, self.algorithm.title, note=self.effort.value)

    def run(self, study: Study, executor: Executor) -> Result:
        """Tune and score it on the study's rows and folds."""
        try:
            with isolated():
                return self._scored(Fit(study, self.algorithm, executor=executor))
        except Exception as error:  # The user's estimator may raise anything.
            return replace(self.unscored, note=explained(error), failed=True)

    def _scored(self, fit: Fit) -> Result:
        if self.algorithm.task not in (fit.study.task, fit.study.problem.task):
            raise ValueError(f"It is for {self.algorithm.task}, and this is {fit.study.task}.")
        changes, result = {}, self.unscored
        if (
            fit.study.task.forecasts and not self.live
        ):  # Its parameters are not swept on back-tests.
            return results.scored(result, fit)
        if is_pending(fit):
            return _of_search(result, settled(fit), named=True)
        if self.usual and self.name == "boosting":  # Its leaves and trees were tuned together.
            tried = search(fit.study, fit.executor).tried
            if best := next((each for each in tried if each.family == self.name), None):
                return _of_search(result, replace(fit, algorithm=best), named=False)
        if self.usual and self.name == "forest":
            fit = settings.changed(fit, thinned(fit.study.problem))
        if live := self.live:
            theirs, ours = settings.given_values(live), settings.given_values(fit)
            names = (n for n in _OWN if n in settings.setting_names(live))
            own = {n: theirs.get(n) for n in names if not settings.same(theirs.get(n), ours.get(n))}
            is_other = live.study.problem.positive != fit.study.problem.positive
            if (cut := own.get("threshold")) is not None and is_other:
                own["threshold"] = 2 * USUAL_THRESHOLDS[str(live.scoring)] - cut
            stated = live.with_chosen_value().given
            changes = {settings.public_name(n): value for n, value in stated.items()} | own
            result = replace(result, settings=own)
        elif self.effort is Effort.PLAIN and fit.auto_param:
            changes = {fit.auto_param: fit.fixed[fit.auto_param]}
        fit = settings.changed(fit, changes)
        if self.effort is Effort.TUNE and (self.tune or (self.usual and fit.auto_param)):
            fit = results.planned(fit) if self.usual else results.tuned(fit)
        return results.scored(result, fit)


def _of_search(result: Result, fit: Fit, named: bool) -> Result:
    result = results.scored(replace(result, note=""), fit)
    if not isinstance(member := fit.algorithm, Member):
        return result
    return replace(result, settings={"model": member.title} if named else member.settings)


def shared_task(table: Table, models: Listed | None) -> Task:
    """Return the task that most of the models serve, of those that the target allows."""
    served = [task for _, model in models or () for task in _tasks(model)]
    return max(possible_tasks(table), key=served.count)


def entrants(study: Study, models: Listed | None) -> list[Entrant]:
    if models is None:
        usual = (_entrant(name, study.task) for name in LINEUPS[study.task])
        counts = study.problem.metric.name == "deviance"
        return [
            replace(each, effort=effort(each.name, study.problem), usual=True)
            for each in usual
            if counts or not each.algorithm.for_counts
        ]
    listed = [_entrant(model, study.task) for _, model in models]
    names = [name or each.name for (name, _), each in zip(models, listed, strict=True)]
    distinct = unique([results.BASELINE, *names])[1:]
    return [replace(each, name=name) for each, name in zip(listed, distinct, strict=True)]


def _tasks(model: Any) -> list[Task]:
    if isinstance(model, str | Fit):
        return tasks_of(model) if isinstance(model, str) else [model.study.task]
    try:
        return [model.task if isinstance(model, Algorithm) else task_of(model)]
    except TypeError as error:
        raise TypeError(f"models takes names, estimators and explorers. An {error}") from None


def _entrant(model: Any, task: Task) -> Entrant:
    if isinstance(model, Fit):
        return Entrant(model.algorithm.name, model.algorithm, live=model)
    algorithm = algorithm_for(model, task)
    name = model if isinstance(model, str) else algorithm.name
    if not isinstance(algorithm, EstimatorAlgorithm):  # it chooses as its explorer does
        return Entrant(name, algorithm)
    tune = isinstance(model, str) or results.left_at_default(algorithm.template, algorithm.swept)
    return Entrant(name, algorithm, tune)
