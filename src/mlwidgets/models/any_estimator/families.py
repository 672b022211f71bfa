"""What each common kind of estimator is called, and which of its parameters deserve a control."""

import re
from dataclasses import dataclass
from typing import Any

from mlwidgets.models.any_estimator.inspection import from_sklearn
from mlwidgets.models.any_estimator.libraries import library_of


@dataclass(frozen=True)
class Family:
    """``main`` and ``more`` are keys of ``known_controls``, the most telling first.

    Keys that an estimator lacks are passed over. With ``infer``, its other parameters are guessed.
    """

    title: str
    main: str = ""
    more: str = ""
    infer: bool = False


_LINEAR = "fit_intercept positive max_iter"
_KERNEL = "kernel gamma:kernel"
_TREE = "max_leaf_nodes ccp_alpha class_weight"
_FOREST = "max_depth:many n_estimators min_samples_leaf max_features"
_FOREST_CLASSES = "criterion:classes bootstrap class_weight"
_BOOSTING = "max_iter:trees learning_rate max_leaf_nodes min_samples_leaf"
_NEIGHBOURS = "weights:votes p:distance"
#: Names that mean the same in nearly every library.
_USUAL = (
    "n_clusters n_neighbors C learning_rate max_depth:many n_estimators:any min_samples_leaf "
    "subsample min_cluster_size bandwidth damping"
)

# Patterns of scikit-learn's class names.
_FAMILIES = {
    "LinearRegression": Family("Least squares", "fit_intercept positive"),
    "LogisticRegression": Family(
        "Logistic regression",
        "C alpha:ridge class_weight",
        f"solver:logistic l1_ratio:logistic {_LINEAR}",
    ),
    "Ridge": Family("Ridge regression", "alpha:ridge", "fit_intercept positive"),
    "RidgeClassifier": Family("Ridge classifier", "alpha:ridge class_weight", "fit_intercept"),
    "Lasso(Lars)?": Family("Lasso", "alpha:lasso", _LINEAR),
    "ElasticNet": Family("Elastic net", "alpha:lasso l1_ratio", _LINEAR),
    "BayesianRidge": Family("Bayesian ridge", "lambda_1 alpha_1", f"lambda_2 alpha_2 {_LINEAR}"),
    "ARDRegression": Family("Sparse Bayesian regression", "lambda_1 alpha_1", "lambda_2 alpha_2"),
    "HuberRegressor": Family("Huber regression", "alpha:ridge epsilon:huber", _LINEAR),
    "PoissonRegressor": Family("Poisson regression", "alpha:link", _LINEAR),
    "GammaRegressor": Family("Gamma regression", "alpha:link", _LINEAR),
    "TweedieRegressor": Family("Tweedie regression", "alpha:link power", _LINEAR),
    "GaussianProcessRegressor": Family("Gaussian process", "alpha:noise", infer=True),
    "LinearSVC": Family("Linear support vector classifier", "C class_weight", _LINEAR),
    "LinearSVR": Family("Linear support vector regression", "C:target epsilon:target", _LINEAR),
    "(Nu)?SVC": Family("Support vector classifier", f"C nu {_KERNEL}", "degree class_weight"),
    "(Nu)?SVR": Family(
        "Kernel support vector regression", f"C:target {_KERNEL} epsilon:target nu", "degree"
    ),
    "KernelRidge": Family("Kernel ridge regression", f"alpha:ridge {_KERNEL}", "degree"),
    "KNeighbors.*": Family("k-nearest neighbours", f"n_neighbors {_NEIGHBOURS}"),
    "RadiusNeighbors.*": Family("Neighbours within a radius", f"radius {_NEIGHBOURS}"),
    "(Decision|Extra)TreeClassifier": Family(
        "Decision tree", "max_depth min_samples_leaf criterion:classes", _TREE
    ),
    "(Decision|Extra)TreeRegressor": Family("Decision tree", "max_depth min_samples_leaf", _TREE),
    "RandomForestClassifier": Family("Random forest", f"{_FOREST}:classes", _FOREST_CLASSES),
    "RandomForestRegressor": Family("Random forest", f"{_FOREST}:target", "bootstrap"),
    "ExtraTreesClassifier": Family("Extra trees", f"{_FOREST}:classes", _FOREST_CLASSES),
    "ExtraTreesRegressor": Family("Extra trees", f"{_FOREST}:target", "bootstrap"),
    "GradientBoosting.*": Family(
        "Gradient boosting",
        "n_estimators:stages learning_rate max_depth:many subsample",
        "min_samples_leaf max_features:classes",
    ),
    "HistGradientBoostingRegressor": Family(
        "Gradient boosting", _BOOSTING, "max_depth:many l2_regularization loss:target"
    ),
    "HistGradientBoosting.*": Family(
        "Gradient boosting", _BOOSTING, "max_depth:many l2_regularization class_weight"
    ),
    "AdaBoost.*": Family("AdaBoost", "n_estimators:any learning_rate"),
    "GaussianNB": Family("Naive Bayes", "var_smoothing"),
    ".*NB": Family("Naive Bayes for counts", "alpha:counts fit_prior"),
    "MLP.*": Family(
        "Neural network",
        "alpha:network hidden_layer_sizes activation",
        "learning_rate_init max_iter",
    ),
    "(MiniBatch|Bisecting)?KMeans": Family("k-means", "n_clusters n_init", "max_iter"),
    "(Bayesian)?GaussianMixture": Family(
        "Gaussian mixture", "n_components:clusters covariance_type", "n_init reg_covar max_iter"
    ),
    "DBSCAN": Family("DBSCAN", "eps:reach min_samples:core metric:distance"),
    "HDBSCAN": Family("HDBSCAN", "min_cluster_size min_samples:core metric:distance"),
    "OPTICS": Family("OPTICS", "min_samples:core min_cluster_size", infer=True),
    "SpectralClustering": Family("Spectral clustering", "n_clusters gamma:kernel"),
    "AgglomerativeClustering": Family(
        "Agglomerative clustering", "n_clusters linkage", "metric:distance"
    ),
}


def family_of(model: Any) -> Family:
    """Return a model's family. A subclass of scikit-learn's keeps its controls, under its name."""
    if (library := library_of(model)).main:
        return Family(library.title, library.main, library.more)
    base = next(filter(from_sklearn, type(model).__mro__), object).__name__
    family = next((f for pattern, f in _FAMILIES.items() if re.fullmatch(pattern, base)), None)
    if family is None:
        return Family(_words(type(model).__name__), _USUAL, "max_iter class_weight", infer=True)
    if not from_sklearn(type(model)):
        return Family(_words(type(model).__name__), family.main, family.more, infer=True)
    if getattr(model, "distance_threshold", None) is not None:
        return Family(family.title, "distance_threshold linkage", family.more)
    return family


def _words(name: str) -> str:
    """Write ``SGDClassifier`` as ``SGD classifier``."""
    first, *rest = re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).split()
    return " ".join([first, *(word if word.isupper() else word.lower() for word in rest)])
