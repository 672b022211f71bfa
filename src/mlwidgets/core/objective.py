"""What counts: the metric, costs and the target's scale, as given or as the classes call for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed, suggestion
from mlwidgets.data.parsing.levels import is_yes
from mlwidgets.models.metric import METRICS, OUTCOMES, Metric, cost_metric, metric_in_force
from mlwidgets.models.param import Choice, Number, switch
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.models.scorer import ScorerName, scorer_metric, scorer_name, task_of_metric
from mlwidgets.models.wrapper import LOG, LOG_OF_ONE_MORE, Wrapper
from mlwidgets.tasks import Task

RARE = 0.15  #: Classes are rare if, without the commonest, they have less than this of the rows.
UNEVEN = 1 / 3  #: Above this share, a threshold chosen for a metric would only follow noise.
FEWEST_RARE_ROWS = 10
#: The options, as they are when left out.
UNSET = {"metric": None, "balanced": None, "costs": None, "log_target": False, "calibrate": None}
UNSET |= {"exposure": None, "refit": None, "positive": None}

LOG_TARGET = Choice(
    name="log_target", label="Predict", options=((False, "the value"), (True, "its logarithm"))
)
CALIBRATE = Choice(
    name="calibrate",
    label="Calibration",
    options=((None, "none"), ("sigmoid", "sigmoid"), ("isotonic", "isotonic")),
    advanced=True,
)
BALANCED = Choice(
    name="balanced", label="Errors count", options=((False, "per row"), (True, "per class"))
)
REFIT = switch("refit", "Refit on all rows", False)


def _metric(value: Any) -> str | None:
    known = [*(name for name, each in METRICS.items() if each.task.supervised), "cost"]
    known += get_scorer_names()
    if value is None or isinstance(value, ScorerName):
        return value
    if isinstance(value, str) and value in known:
        return value
    if callable(value):
        return scorer_name(value)
    raise ValueError(
        f"There is no metric {literal(value)}. {suggestion(str(value), known)} "
        "An estimator's own metric is set with estimator__metric."
    )


def _costs(value: Any) -> dict[str, float] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping):
        raise TypeError(
            f'costs must look like {{"false_positive": 1, "false_negative": 5}}; '
            f"got {literal(value)}."
        )
    known = [outcome for row in OUTCOMES for outcome in row]
    if unknown := [name for name in value if name not in known]:
        raise ValueError(f"costs has no {unknown[0]!r}. {suggestion(str(unknown[0]), known)}")
    costs = {name: Number(name=name, low=0, high=1).check(cost) for name, cost in value.items()}
    return {n: int(cost) if cost % 1 == 0 else cost for n, cost in costs.items()} or None


def _label(value: Any) -> Any:
    if np.ndim(value):
        raise TypeError(f"positive must be one of the target's classes; got {literal(value)}.")
    return value.item() if isinstance(value, np.generic) else value


CHECKS: dict[str, Any] = {
    "positive": lambda _, value: _label(value),
    "metric": lambda _, value: _metric(value),
    "costs": lambda _, value: _costs(value),
    "balanced": lambda _, value: None if value is None else BALANCED.check(value),
    "log_target": lambda _, value: LOG_TARGET.check(value),
    "calibrate": lambda _, value: CALIBRATE.check(value),
    "refit": lambda _, value: None if value is None else REFIT.check(value),
}


def superseded(options: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Three options name the metric, and the latest has its way."""
    if "metric" in changes:
        return {"balanced": None}
    if changes.get("costs") or ("costs" in changes and options.metric == "cost"):
        return {"metric": None}
    return {"metric": None} if "balanced" in changes else {}


def minority(rows: Rows) -> float:
    """The share of rows outside the commonest class; 1 if they are too few to learn from."""
    sizes = rows.class_sizes()
    rest = np.count_nonzero(rows.y != sizes.argmax())
    return float((rows.total - sizes.max()) / rows.total) if rest >= FEWEST_RARE_ROWS else 1.0


def positive_class(rows: Rows, classes: np.ndarray, given: Any) -> int:
    """Return the place among two classes of the one that is sought. Other targets get 1."""
    labels = classes.tolist()
    if given is not None:
        _require_two_classes("positive", len(labels))
        for place, label in enumerate(labels):
            if label == given or str(label) == str(given):
                return place
        raise ValueError(f"positive must be one of {listed(labels)}; got {literal(given)}.")
    if len(labels) != 2 or is_yes(labels[1]):
        return 1
    first, second = rows[rows.y >= 0].class_sizes(2)
    return 0 if is_yes(labels[0]) or 2 * first < second else 1


def _require_two_classes(option: str, n_classes: int) -> None:
    if n_classes != 2:
        actual = f"has {n_classes}" if n_classes else "is not classified"
        raise ValueError(f"{option} needs a target of two classes, and this one {actual}.")


def suitable_metrics(task: Task, y: np.ndarray) -> list[Metric]:
    of_task = (metric for metric in METRICS.values() if metric.task == task)
    return [each for each in of_task if not (each.refuses and each.refuses[1](y).any())]


def offered_metrics(problem: Problem, y: np.ndarray) -> list[Metric]:
    given = [problem.cost, problem.metric if problem.metric.scorer else None]
    return [*suitable_metrics(problem.task, y), *filter(None, given)]


def objective(
    task: Task, rows: Rows, train: np.ndarray, classes: np.ndarray, options: Any
) -> dict[str, Any]:
    """The fields of a ``Problem`` that say how it is judged."""
    y, positive = rows.y, positive_class(rows, classes, options.positive)
    if options.costs:
        _require_two_classes("costs", len(classes))
    if options.calibrate and not task.has_classes:
        raise ValueError("calibrate needs a target of classes. Leave it out.")
    if options.exposure is not None and not task.has_amounts:
        raise ValueError('exposure needs a target that is a number. Use model="poisson".')
    if options.refit and not task.supervised:
        raise ValueError("refit needs a target. To cluster every row, use test=0.")
    cost = cost_metric(options.costs, positive) if options.costs else None
    share = minority(rows[train]) if task.has_classes else 1
    if (meant := task_of_metric(options.metric)) not in (None, task):
        others = ", ".join(each.name for each in suitable_metrics(task, y))
        raise ValueError(
            f"{options.metric} is for {meant}, and this is {task}. Choose from {others}."
        )
    if options.metric not in (None, "cost", *METRICS):
        metric = scorer_metric(options.metric, task, rows[train], classes, positive)
    elif options.metric not in (None, "cost"):
        metric = _named(options.metric, y)
        metric = replace(metric, positive=positive) if metric.reads == "ranks" else metric
    elif cost is None and options.metric:
        raise ValueError('metric="cost" needs costs, such as {"false_negative": 5}.')
    elif rows.exposure is not None and not (y < 0).any():
        metric = METRICS["deviance"]
    else:
        balanced = share < RARE if options.balanced is None else options.balanced
        metric = cost or metric_in_force(task, balanced)
    uneven = share < (UNEVEN if options.metric and options.balanced is None else RARE)
    return {
        "metric": metric,
        "cost": cost,
        "positive": positive,
        "seeks_threshold": len(classes) == 2 and (metric is cost or (metric.cuts and uneven)),
        "wrapper": Wrapper(
            _logarithm(task, y) if options.log_target else None,
            floor=task.has_amounts and not (y < 0).any() and not _is_positive(y, options),
            calibration=options.calibrate,
            pos_label=None if positive else classes.tolist()[0],
        ),
    }


def _is_positive(y: np.ndarray, options: Any) -> bool:
    """Return whether predictions come from ``exp``, and so need no floor."""
    return options.log_target and not (y == 0).any()


def _named(name: str, y: np.ndarray) -> Metric:
    metric = METRICS[name]
    if metric.refuses and (rows := np.count_nonzero(metric.refuses[1](y))):
        raise ValueError(
            f"{name} is undefined where the target is {metric.refuses[0]}, as in "
            f'{counted(int(rows), "row")}. Use metric="mae".'
        )
    return metric


def _logarithm(task: Task, y: np.ndarray) -> Any:
    if not task.has_amounts:
        raise ValueError("log_target needs a target that is a number. Leave it out.")
    if rows := np.count_nonzero(y < 0):
        raise ValueError(
            f"log_target needs a target of 0 or more, and it is negative in "
            f"{counted(int(rows), 'row')}. Leave it out."
        )
    return LOG_OF_ONE_MORE if (y == 0).any() else LOG
