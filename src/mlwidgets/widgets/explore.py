"""One call that picks the explorer."""

from typing import Any

from mlwidgets import datasets
from mlwidgets.analysis.target import guess_task
from mlwidgets.data.naming import suggestion
from mlwidgets.data.table import Table, intake
from mlwidgets.widgets.base import BaseExplorer
from mlwidgets.widgets.explorer import Explorer
from mlwidgets.widgets.kmeans import KMeansExplorer
from mlwidgets.widgets.knn import KNNExplorer
from mlwidgets.widgets.least_squares import LeastSquaresExplorer
from mlwidgets.widgets.origin import source_of
from mlwidgets.widgets.ridge import RidgeExplorer
from mlwidgets.widgets.svr import SVRExplorer

EXPLORERS: dict[str, type[BaseExplorer]] = {
    "knn": KNNExplorer,
    "least_squares": LeastSquaresExplorer,
    "ridge": RidgeExplorer,
    "svr": SVRExplorer,
    "kmeans": KMeansExplorer,
}
USUAL = {"classification": "knn", "regression": "ridge", "clustering": "kmeans"}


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
        ``"knn"``, ``"least_squares"``, ``"ridge"``, ``"svr"``, ``"kmeans"``, or any estimator.
    **options
        Options and parameters of that explorer.
    """
    source = source_of(data)
    if isinstance(model, str) and model not in EXPLORERS:
        raise ValueError(f"There is no model {model!r}. {suggestion(model, EXPLORERS)}")
    if data is None:
        task = EXPLORERS[model]._algorithm.task if isinstance(model, str) else "classification"
        name = {"classification": "dating", "regression": "houses", "clustering": "customers"}[task]
        load, usual_target = datasets.SAMPLES[name]
        data, source = load(), f"mlw.datasets.{name}()"
        target = usual_target if target is None else target
    table = data
    if not isinstance(data, Table):
        table = intake(data, target, **{n: options.pop(n, None) for n in ("types", "missing")})
    if model is None or isinstance(model, str):
        explorer = EXPLORERS[model or USUAL[guess_task(table)]](table, **options)
    else:
        explorer = Explorer(table, estimator=model, **options)
    explorer._session.source, explorer._session.guessed = source, model is None
    return explorer
