"""What a user's estimator is made of, read through scikit-learn's public interface."""

import inspect
from typing import Any

from sklearn import preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from mlwidgets.models.any_estimator.libraries import library_of
from mlwidgets.models.kmeans.clusterer import scale_for_distances
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION, Task

_WRAPPERS = (CalibratedClassifierCV, OneVsOneClassifier, OneVsRestClassifier)
_READERS = (
    ColumnTransformer,
    preprocessing.FunctionTransformer,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.TargetEncoder,
)
_VECTORIZERS = (CountVectorizer, HashingVectorizer)
HIST_BOOSTING = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)
_IMPUTERS = (KNNImputer, SimpleImputer)
_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.Normalizer,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


def task_of(estimator: Any) -> Task:
    """Return an estimator's task, or raise ``TypeError`` if no explorer can show it."""
    if inspect.isclass(estimator):
        name = estimator.__name__
        raise TypeError(f"estimator must be an instance; got the class {name}. Write {name}().")
    name = type(estimator).__name__
    if not all(hasattr(estimator, method) for method in ("fit", "get_params", "__sklearn_tags__")):
        raise TypeError(
            f"estimator must be a scikit-learn estimator, such as SVC(); got {name}. A class of "
            "your own needs fit, and must inherit from BaseEstimator."
        )
    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError as error:
        raise TypeError(
            f"estimator must be complete; got {name}, which does not say what it predicts. Give a "
            "wrapper its inner estimator, and make a class of your own inherit from BaseEstimator."
        ) from error
    if kind in ("classifier", "regressor") and hasattr(estimator, "predict"):
        return CLASSIFICATION if kind == "classifier" else REGRESSION
    if kind in ("clusterer", "density_estimator") and hasattr(estimator, "fit_predict"):
        return CLUSTERING
    if hasattr(estimator, "transform"):
        fix = "which only transforms. Put it in a Pipeline that ends with a model"
    elif estimator.get_params(deep=False).get("estimator", estimator) is None:
        fix = "which has nothing to fit. Give a wrapper its inner estimator"
    elif kind is None:
        fix = "which does not say. Inherit from ClassifierMixin, RegressorMixin or ClusterMixin"
    else:
        fix = "which cannot predict a class, a number or a cluster. Choose another model"
    raise TypeError(f"estimator must be a classifier, regressor or clusterer; got {name}, {fix}.")


def core_of(estimator: Any) -> tuple[str, Any]:
    """Return the prefix of the innermost model's parameters, and that model."""
    if isinstance(estimator, Pipeline):
        name, inner = estimator.steps[-1]
    elif isinstance(estimator, TransformedTargetRegressor):
        name, inner = "regressor", estimator.regressor
    elif isinstance(estimator, _WRAPPERS):
        name, inner = "estimator", estimator.estimator
    else:
        inner = None
    if inner is None:
        return "", estimator
    prefix, core = core_of(inner)
    return f"{name}__{prefix}", core


def parts_of(estimator: Any) -> list[Any]:
    """Return the estimator and every estimator nested in it."""
    nested = estimator.get_params(deep=True).values()
    return [estimator, *(part for part in nested if hasattr(part, "fit"))]


def from_sklearn(kind: type) -> bool:
    return kind.__module__.startswith("sklearn.")


def is_linear(model: Any) -> bool:
    """Return whether it is, or derives from, one of scikit-learn's linear models."""
    bases = type(model).__mro__
    return any(base.__module__.startswith("sklearn.linear_model") for base in bases)


def is_native(estimator: Any) -> bool:
    """Return whether it takes gaps as they are, and may be told which columns are categories."""
    if isinstance(estimator, TransformedTargetRegressor):
        estimator = estimator.regressor
    is_boosting = isinstance(estimator, HIST_BOOSTING)
    return is_boosting and str(estimator.categorical_features) == "from_dtype"


def encoding_for(estimator: Any, problem: Problem, scale: str | None) -> Encoding:
    """Return the preprocessing that the estimator does not do for itself."""
    pipelines = [part for part in parts_of(estimator) if isinstance(part, Pipeline)]
    steps = [step for pipeline in pipelines for _, step in pipeline.steps[:-1]]
    # A step that only draws or drops rows needs numbers, as the model does.
    steps = [step for step in steps if hasattr(step, "fit") and not hasattr(step, "fit_resample")]
    if any(library_of(part).reads_table(part) for part in parts_of(estimator)):
        return Encoding(None, raw=True)
    if steps and isinstance(steps[0], _VECTORIZERS):
        if problem.X.shape[1] > 1:
            raise ValueError(
                f"{type(steps[0]).__name__} reads one column of text, and there are "
                f"{problem.X.shape[1]} features. Name one in features=, or use a ColumnTransformer."
            )
        return Encoding(None, raw=True, flat=True)
    if is_native(estimator):
        return Encoding(scale, native=True)
    # Another library's first step may well pick columns by name.
    is_foreign = steps and not from_sklearn(type(steps[0]))
    reads = is_foreign or any(isinstance(step, _READERS) for step in steps)
    if reads or (not problem.categories and any(isinstance(step, _IMPUTERS) for step in steps)):
        return Encoding(None, raw=True)
    if any(isinstance(step, _SCALERS) for step in steps):
        return Encoding(None)
    if not problem.task.supervised and hasattr(estimator, "predict") and not steps:
        scale = scale or scale_for_distances(problem)
    counts = get_tags(core_of(estimator)[1]).input_tags.positive_only
    return Encoding(scale, keep_origin=counts and scale == "standard")
