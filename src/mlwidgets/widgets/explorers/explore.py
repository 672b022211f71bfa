"""One call that picks the explorer."""

from typing import Any

from mlwidgets import datasets
from mlwidgets.analysis.target import guess_task
from mlwidgets.data.table import Table, intake
from mlwidgets.ipython.variables import source_of
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.inspection import task_of
from mlwidgets.models.problem import Task
from mlwidgets.widgets.explorers.classes import explorer_for, tasks_of

_SAMPLE = {"classification": "dating", "regression": "houses", "clustering": "customers"}


def explore(data: Any = None, target: Any = None, *, model: Any = None, **options: Any) -> Any:
    """Open the explorer that suits a table.

    Parameters
    ----------
    data : DataFrame, 2-D array or path, optional
        Default: a generated sample table.
    target : column name or 1-D array, optional
        Classes get k-nearest neighbours, a number gets ridge, and no target gets k-means. Whole
        numbers with at most 12 values are taken as classes.
    model : str or estimator, optional
        Any estimator, or a name. For classes: ``"knn"``, ``"logistic"``, ``"svc"``,
        ``"naive_bayes"``, ``"tree"``, ``"forest"`` or ``"boosting"``. For a number:
        ``"least_squares"``, ``"ridge"``, ``"svr"``, ``"lasso"``, ``"elastic_net"``,
        ``"bayesian_ridge"``, ``"kernel_svr"``, ``"knn"``, ``"tree"``, ``"forest"`` or
        ``"boosting"``. For clusters: ``"kmeans"``, ``"gaussian_mixture"``, ``"dbscan"`` or
        ``"agglomerative"``.
    **options
        Options and parameters of that explorer.
    """
    source, task = source_of(data), _first_task(model)
    if data is None:
        load, usual_target = datasets.SAMPLES[_SAMPLE[task]]
        data, source = load(), f"mlw.datasets.{_SAMPLE[task]}()"
        target = usual_target if target is None else target
    table = data
    if not isinstance(data, Table):
        table = intake(data, target, **{n: options.pop(n, None) for n in ("types", "missing")})
    kind, arguments = explorer_for(model, guess_task(table))
    explorer = kind(table, **arguments, **options)
    explorer._session.source, explorer._session.guessed = source, model is None
    return explorer


def _first_task(model: Any) -> Task:
    """What the model is mostly for. Refuses a bad one before any table is read."""
    if model is None or isinstance(model, str):
        return "classification" if model is None else tasks_of(model)[0]
    return model.task if isinstance(model, Algorithm) else task_of(model)
