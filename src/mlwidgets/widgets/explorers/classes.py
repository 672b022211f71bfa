"""What a model's name means. Everything that takes a name asks here."""

from typing import Any

from mlwidgets.analysis.target import MOST_CLASSES, guess_task
from mlwidgets.data.naming import suggestion
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.catalogue import MODELS
from mlwidgets.models.problem import Task
from mlwidgets.widgets.explorers.any_estimator import Explorer
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.kmeans import KMeansExplorer
from mlwidgets.widgets.explorers.knn import KNNExplorer
from mlwidgets.widgets.explorers.least_squares import LeastSquaresExplorer
from mlwidgets.widgets.explorers.ridge import RidgeExplorer
from mlwidgets.widgets.explorers.svr import SVRExplorer

EXPLORERS: dict[str, type[BaseExplorer]] = {
    "knn": KNNExplorer,
    "least_squares": LeastSquaresExplorer,
    "ridge": RidgeExplorer,
    "svr": SVRExplorer,
    "kmeans": KMeansExplorer,
}
USUAL: dict[Task, str] = {"classification": "knn", "regression": "ridge", "clustering": "kmeans"}
#: The names that serve each task, the built-in algorithms first.
NAMES: dict[Task, list[str]] = {
    task: [*(n for n, kind in EXPLORERS.items() if kind._algorithm.task == task), *MODELS[task]]
    for task in USUAL
}
ALL_NAMES = list(dict.fromkeys(name for names in NAMES.values() for name in names))


def tasks_of(name: str) -> list[Task]:
    """The tasks that a name serves, or an error that offers the nearest name."""
    if name not in ALL_NAMES:
        raise ValueError(f"There is no model {name!r}. {suggestion(name, ALL_NAMES)}")
    return [task for task, names in NAMES.items() if name in names]


def explorer_for(model: Any, task: Task) -> tuple[type[BaseExplorer], dict[str, Any]]:
    """The explorer's class and own arguments, for a name, an estimator or None for the usual one.

    ``task`` settles a name that serves two.
    """
    model = USUAL[task] if model is None else model
    if not isinstance(model, str):
        return Explorer, {"estimator": model}
    tasks = tasks_of(model)
    catalogue = MODELS[task if task in tasks else tasks[0]]
    if model in catalogue:
        return Explorer, {"estimator": catalogue[model]()}
    return EXPLORERS[model], {}


def algorithm_of(kind: type[BaseExplorer], arguments: dict[str, Any]) -> Algorithm:
    """What such an explorer would fit."""
    if not arguments:
        return kind._algorithm
    estimator = arguments["estimator"]
    return estimator if isinstance(estimator, Algorithm) else EstimatorAlgorithm(estimator)


def possible_tasks(table: Table) -> list[Task]:
    """The likelier first. Whole numbers with few values may be classes or amounts."""
    task = guess_task(table)
    if task == "clustering":
        return [task]
    column = table.columns[table.target]
    if task == "classification":
        return [task, "regression"] if column.kind == "number" else [task]
    return [task, "classification"] if column.whole and column.distinct <= MOST_CLASSES else [task]
