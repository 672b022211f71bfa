"""A search's winner as plain values, so that a saved file or a call needs no second search."""

from numbers import Real
from typing import Any

from sklearn.compose import TransformedTargetRegressor

from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.average import Average
from mlwidgets.models.auto.member import AdditiveMember, EstimatorMember, Member
from mlwidgets.models.auto.portfolio import default_estimator
from mlwidgets.models.wrapper import LOG, LOG_OF_ONE_MORE, Wrapper
from mlwidgets.tasks import Task, task_named

_LOGARITHMS = {None: None, "log": LOG, "log1p": LOG_OF_ONE_MORE}
_WORDS = ("loss", "class_weight")  #: No other text is taken from a file: some would name a folder.


def stored(algorithm: Algorithm) -> dict[str, Any] | None:
    """Return a winner as plain values; None for a model that no search chose."""
    if not isinstance(algorithm, Average | Member):
        return None
    weights = algorithm.weights if isinstance(algorithm, Average) else {algorithm: 1}
    members = [_stored(member) | {"weight": weight} for member, weight in weights.items()]
    return {"members": members, "account": algorithm.searched}


def rebuilt(task: Task, saved: Any) -> Algorithm | None:
    """Return the winner from what ``stored`` gave; None for anything else."""
    try:
        task = task_named(saved.get("task", task))
        weights = {_rebuilt(task, each): float(each["weight"]) for each in saved["members"]}
        winner = Average(weights, None) if len(weights) > 1 else next(iter(weights))
        winner.searched = str(saved["account"])
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration):
        return None
    return winner


def _stored(member: Member) -> dict[str, Any]:
    if not isinstance(member, EstimatorMember):
        return {"family": member.family}
    logged = isinstance(model := member.template, TransformedTargetRegressor)
    own = (model.regressor if logged else model).get_params()
    defaults = default_estimator(member.task, member.family).get_params()
    return {
        "family": member.family,
        "title": member.title,
        "logarithm": model.func.__name__ if logged else None,
        "params": {n: value for n, value in _plain(own).items() if value != defaults[n]},
    }


def _rebuilt(task: Task, saved: Any) -> Member:
    if saved["family"] == AdditiveMember.family:
        return AdditiveMember(task)
    model = default_estimator(task, saved["family"]).set_params(**_plain(saved["params"]))
    model = Wrapper(_LOGARITHMS[saved["logarithm"]]).wrap(model)
    return EstimatorMember(model, saved["family"], str(saved["title"]))


def _plain(params: dict[str, Any]) -> dict[str, Any]:
    return {n: v for n, v in params.items() if isinstance(v, Real) or n.endswith(_WORDS)}
