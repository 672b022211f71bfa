"""One call that picks the explorer."""

from collections.abc import Callable, Mapping
from typing import Any

import mlwidgets
from mlwidgets import datasets
from mlwidgets.analysis.export.source import Source
from mlwidgets.core.target import guess_task, possible_tasks
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.inspection import task_of
from mlwidgets.models.catalogue import algorithm_for, tasks_of
from mlwidgets.models.scorer import task_of_metric
from mlwidgets.tasks import CLASSIFICATION, FORECASTING, REGRESSION, Task
from mlwidgets.views.state import State
from mlwidgets.widgets.explorers.any_estimator import Explorer
from mlwidgets.widgets.explorers.base import BaseExplorer, first_state, read
from mlwidgets.widgets.explorers.kmeans import KMeansExplorer
from mlwidgets.widgets.explorers.knn import KNNExplorer
from mlwidgets.widgets.explorers.least_squares import LeastSquaresExplorer
from mlwidgets.widgets.explorers.ridge import RidgeExplorer
from mlwidgets.widgets.explorers.svr import SVRExplorer
from mlwidgets.widgets.notebook.origin import Expression, Origin

EXPLORERS: dict[Algorithm, type[BaseExplorer]] = {
    kind._algorithm: kind
    for kind in (KNNExplorer, LeastSquaresExplorer, RidgeExplorer, SVRExplorer, KMeansExplorer)
}


def explore(data: Any = None, target: Any = None, *, model: Any = None, **options: Any) -> Any:
    """Open the explorer that suits a table.

    Parameters
    ----------
    data : DataFrame, 2-D array or path, optional
        Default: a generated sample table.
    target : column name or 1-D array, optional
        Classes get k-nearest neighbours, a number gets ridge, and no target gets k-means. Whole
        numbers are classes if they have at most 12 values, or the features find no order in them.
    model : str or estimator, optional
        Any estimator, or a name. For classes: ``"knn"``, ``"logistic"``, ``"svc"``,
        ``"naive_bayes"``, ``"tree"``, ``"forest"`` or ``"boosting"``. For a number:
        ``"least_squares"``, ``"ridge"``, ``"svr"``, ``"poisson"``, ``"lasso"``, ``"elastic_net"``,
        ``"bayesian_ridge"``, ``"kernel_svr"``, ``"knn"``, ``"tree"``, ``"forest"`` or
        ``"boosting"``. For clusters: ``"kmeans"``, ``"gaussian_mixture"``, ``"dbscan"`` or
        ``"agglomerative"``. For classes or a number, ``"additive"`` learns a curve for each
        column, and ``"auto"`` searches for the best model.
    **options
        Options and parameters of that explorer.
    """
    if data is not None:
        if not isinstance(model, str):  # A misspelt name waits for the table, to say what suits it.
            _first_task(model)
        return explored(data, target, Origin.of_call(explore, data, target), model=model, **options)
    task = FORECASTING if options.get("horizon") else _first_task(model)
    load, usual_target = datasets.SAMPLES[task.sample]
    origin = Origin(Expression.of(f"mlw.datasets.{task.sample}()", {"mlw": mlwidgets}))
    return explored(
        load(), usual_target if target is None else target, origin, model=model, **options
    )


def explored(
    data: Any, target: Any, origin: Origin, /, model: Any = None, **options: Any
) -> BaseExplorer:
    table = read(data, target, options)
    if model is None and options.get("exposure") is not None:
        model = "poisson"
    algorithm = algorithm_for(model, _task(table, options), options.pop("params", None))
    return explorer_of(first_state(table, algorithm, options), origin)


def explorer_of(state: State, origin: Callable[[], Source]) -> BaseExplorer:
    return EXPLORERS.get(state.fit.algorithm, Explorer)._of(state, origin)


def _task(table: Table, options: dict[str, Any]) -> Task:
    """Return the task. A metric or an exposure settles one that could be either."""
    if options.get("horizon") is not None:
        return FORECASTING
    if options.get("exposure") is not None:
        return REGRESSION
    task = task_of_metric(options.get("metric"))
    return task if task and task in possible_tasks(table) else guess_task(table)


def _first_task(model: Any) -> Task:
    """Return what the model is mostly for. Refuses a bad one before any table is read."""
    if model is None or isinstance(model, str):
        return CLASSIFICATION if model is None else tasks_of(model)[0]
    if isinstance(model, Mapping):
        return algorithm_for(model, CLASSIFICATION).task
    return model.task if isinstance(model, Algorithm) else task_of(model)
