"""What is asked of a table: classes, a number, clusters or a forecast."""

import numpy as np


class Task(str):
    """A kind of question. It equals its name, which is how an ``Algorithm`` may declare it."""

    supervised = True  #: Whether there is a target to score against, and so folds.
    has_classes = False
    has_amounts = False  #: Whether the target is a number.
    forecasts = False  #: Whether it predicts periods to come, and not rows.
    options: tuple[str, ...]  #: Those that only some tasks have.
    default_metric: str
    default_model: str
    sample: str  #: The table in ``datasets`` that it opens with when given none.
    heading: str  #: Over its models in a menu.
    output = "predicted"  #: The column that holds a model's answer.
    output_dtype: type = int
    constant_guess = ""  #: What a model that knows nothing always says.
    validated = "cross-validated"

    @property
    def explains(self) -> bool:
        """Whether it predicts each row's target, so that rows have reasons and errors."""
        return self.supervised and not self.forecasts

    def under(self, horizon: int | None) -> "Task":
        """Return the task that a model of this one serves, with a horizon or with none."""
        if horizon is None and self.forecasts:
            raise ValueError("This model forecasts. Say how many periods ahead, as in horizon=4.")
        if horizon is not None and not self.has_amounts:
            raise ValueError(f"horizon needs a model of a number, and this one is for {self}.")
        return self if horizon is None else FORECASTING

    def target_matrix(self, y: np.ndarray) -> np.ndarray:
        """Return the target as columns of numbers, for a regression on it."""
        return y[:, None]


class Classification(Task):
    has_classes = True
    options = (
        "metric",
        "threshold",
        "balanced",
        "costs",
        "calibrate",
        "interactions",
        "monotone",
        "refit",
        "positive",
    )
    default_metric, default_model = "accuracy", "knn"
    sample, heading, constant_guess = "dating", "For classes", "one class"

    def target_matrix(self, y: np.ndarray) -> np.ndarray:
        return np.eye(y.max() + 1)[y]


class Regression(Task):
    has_amounts = True
    options: tuple[str, ...] = (
        "metric",
        "log_target",
        "exposure",
        "interactions",
        "monotone",
        "refit",
    )
    default_metric, default_model, output_dtype = "rmse", "ridge", float
    sample, heading, constant_guess = "houses", "For a number", "the mean"


class Forecasting(Regression):
    forecasts = True
    options = ("metric",)
    default_metric, default_model, validated = "mae", "auto", "back-tested"
    sample, heading = "sales", "Forecasts"


class Clustering(Task):
    supervised = False
    options = ("names",)
    default_metric, default_model = "silhouette", "kmeans"
    sample, heading, output = "customers", "Clusters", "cluster"


CLASSIFICATION = Classification("classification")
REGRESSION = Regression("regression")
CLUSTERING = Clustering("clustering")
FORECASTING = Forecasting("forecasting")
TASKS: dict[str, Task] = {t: t for t in (CLASSIFICATION, REGRESSION, CLUSTERING, FORECASTING)}


def task_named(name: str) -> Task:
    """Return the task that an ``Algorithm`` declares by name."""
    if name not in TASKS:
        raise ValueError(f"task must be one of {', '.join(TASKS)}; got {name!r}.")
    return TASKS[name]
