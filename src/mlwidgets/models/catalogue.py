"""What a model's name means. Everything that takes a name asks here."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache, partial
from typing import Any

from sklearn import cluster, ensemble, linear_model, mixture, naive_bayes, neighbors, svm, tree
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.models.additive.algorithm import ADDITIVE, Additive
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.auto.stand_in import AUTO, StandIn
from mlwidgets.models.auto.stored import rebuilt
from mlwidgets.models.forecasting.algorithms import FORECASTERS
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.models.knn.classifier import NearestNeighbours
from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.models.linear.poisson import PoissonRegression
from mlwidgets.models.linear.ridge import RidgeRegression
from mlwidgets.models.linear.svr import LinearSupportVector
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, FORECASTING, REGRESSION, Task


def _on_a_standard_target(kind: type, **values: float) -> Callable[[], BaseEstimator]:
    """Standardise the target of a model whose defaults would otherwise depend on its units."""
    return lambda: TransformedTargetRegressor(kind(**values), transformer=StandardScaler())


#: ``MODELS[task][name]()`` is a new, unfitted estimator.
MODELS: dict[Task, dict[str, Callable[[], BaseEstimator]]] = {
    CLASSIFICATION: {
        "logistic": partial(linear_model.LogisticRegression, max_iter=1000),
        "svc": svm.SVC,
        "naive_bayes": naive_bayes.GaussianNB,
        "tree": partial(tree.DecisionTreeClassifier, max_depth=5),
        "forest": ensemble.RandomForestClassifier,
        "boosting": ensemble.HistGradientBoostingClassifier,
    },
    REGRESSION: {
        "lasso": _on_a_standard_target(linear_model.Lasso, alpha=0.01),
        "elastic_net": _on_a_standard_target(linear_model.ElasticNet, alpha=0.01),
        "bayesian_ridge": linear_model.BayesianRidge,
        "kernel_svr": _on_a_standard_target(svm.SVR),
        "knn": neighbors.KNeighborsRegressor,
        "tree": partial(tree.DecisionTreeRegressor, max_depth=5),
        "forest": ensemble.RandomForestRegressor,
        "boosting": ensemble.HistGradientBoostingRegressor,
    },
    CLUSTERING: {
        "gaussian_mixture": partial(mixture.GaussianMixture, 3),
        "dbscan": cluster.DBSCAN,
        "agglomerative": partial(cluster.AgglomerativeClustering, 3),
    },
}


BUILT_IN: dict[str, Algorithm] = {
    kind.name: kind()
    for kind in (
        NearestNeighbours,
        LeastSquares,
        RidgeRegression,
        LinearSupportVector,
        PoissonRegression,
        KMeansClustering,
    )
}
#: The names that serve each task, the built-in algorithms first.
NAMES: dict[Task, list[str]] = {
    task: [*(name for name, each in BUILT_IN.items() if each.task == task), *MODELS[task]]
    + [ADDITIVE] * task.supervised
    for task in MODELS
}
#: With the search, where there is a target to score it on.
OFFERED = {task: names + [AUTO] * (task.supervised) for task, names in NAMES.items()}
NAMES[FORECASTING] = OFFERED[FORECASTING] = [
    *FORECASTERS,
    *(name for name in NAMES[REGRESSION] if name != PoissonRegression.name),
]
ALL_NAMES = list(dict.fromkeys(name for names in OFFERED.values() for name in names))


def tasks_of(name: str, wanted: Task | None = None) -> list[Task]:
    """Return the tasks that a name serves. The error offers the nearest, for ``wanted`` if any."""
    if name not in ALL_NAMES:
        near = {t: get_close_matches(name.casefold(), names, n=1) for t, names in OFFERED.items()}
        best = (wanted and near[wanted]) or sorted({n for each in near.values() for n in each})
        hint = f"Did you mean {' or '.join(map(literal, best))}?"
        hint = hint if best else suggestion(name, OFFERED[wanted] if wanted else ALL_NAMES)
        raise ValueError(f"There is no model {name!r}. {hint}")
    return [task for task, names in OFFERED.items() if name in names]


def algorithm_for(model: Any, task: Task, params: Mapping[str, Any] | None = None) -> Algorithm:
    """Return the algorithm for a name, an estimator, a search's stored winner or None.

    ``task`` settles a name that serves two.
    """
    if isinstance(model, Mapping) and not (model := rebuilt(task, model)):
        raise ValueError("A dict as model must be a search's winner, as repr(w) writes it.")
    if model is None or isinstance(model, str):
        tasks = tasks_of(name := task.default_model if model is None else model, task)
        model = _named(name, task if task in tasks else tasks[0])
    if params is None:
        return model if isinstance(model, Algorithm) else EstimatorAlgorithm(model)
    if isinstance(model, StandIn):
        raise ValueError('model="auto" chooses its own parameters. Leave params out.')
    if isinstance(model := getattr(model, "template", model), Algorithm):
        raise ValueError(f"{model.title} declares its own controls. Leave params out.")
    return EstimatorAlgorithm(model, params)


def is_named(algorithm: Algorithm) -> bool:
    """Return whether its ``name`` gives this very algorithm."""
    name, task = getattr(algorithm, "name", ""), algorithm.task
    return name in NAMES[task] and _named(name, task) is algorithm


@cache
def _named(name: str, task: Task) -> Algorithm:
    if task.forecasts:
        return FORECASTERS.get(name) or _named(name, REGRESSION)
    if name == AUTO:
        return StandIn(task)
    if name == ADDITIVE:
        return Additive(task)
    return EstimatorAlgorithm(MODELS[task][name]()) if name in MODELS[task] else BUILT_IN[name]
