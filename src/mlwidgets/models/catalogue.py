"""Short names for common estimators, beside the built-in algorithms."""

from collections.abc import Callable
from functools import partial

from sklearn import cluster, ensemble, linear_model, mixture, naive_bayes, neighbors, svm, tree
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from mlwidgets.models.problem import Task


def _on_a_standard_target(kind: type, **values: float) -> Callable[[], BaseEstimator]:
    """For a model whose defaults would otherwise depend on the target's units."""
    return lambda: TransformedTargetRegressor(kind(**values), transformer=StandardScaler())


#: ``MODELS[task][name]()`` is a new, unfitted estimator.
MODELS: dict[Task, dict[str, Callable[[], BaseEstimator]]] = {
    "classification": {
        "logistic": partial(linear_model.LogisticRegression, max_iter=1000),
        "svc": svm.SVC,
        "naive_bayes": naive_bayes.GaussianNB,
        "tree": partial(tree.DecisionTreeClassifier, max_depth=5),
        "forest": ensemble.RandomForestClassifier,
        "boosting": ensemble.HistGradientBoostingClassifier,
    },
    "regression": {
        "lasso": _on_a_standard_target(linear_model.Lasso, alpha=0.01),
        "elastic_net": _on_a_standard_target(linear_model.ElasticNet, alpha=0.01),
        "bayesian_ridge": linear_model.BayesianRidge,
        "kernel_svr": _on_a_standard_target(svm.SVR),
        "knn": neighbors.KNeighborsRegressor,
        "tree": partial(tree.DecisionTreeRegressor, max_depth=5),
        "forest": ensemble.RandomForestRegressor,
        "boosting": ensemble.HistGradientBoostingRegressor,
    },
    "clustering": {
        "gaussian_mixture": partial(mixture.GaussianMixture, 3),
        "dbscan": cluster.DBSCAN,
        "agglomerative": partial(cluster.AgglomerativeClustering, 3),
    },
}
