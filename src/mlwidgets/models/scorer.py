"""A scikit-learn scorer as a metric. It is asked about predictions that are already made."""

import ast
import re
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from mlwidgets.data.code import Code, code, literal
from mlwidgets.models.metric import METRICS, Metric
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.quiet import quietly
from mlwidgets.tasks import CLASSIFICATION, REGRESSION, Task

#: The only functions that a saved file can ask for.
_FUNCTIONS = {
    name: getattr(metrics, name)
    for name in metrics.__all__
    if name.endswith(("_score", "_error", "_loss", "_deviance", "corrcoef"))
}
_OF_NUMBERS = re.compile("error|r2|variance|deviance|pinball|tweedie")


class ScorerName(str):
    """The name of a scorer that was given as an object, which goes along with it."""

    scorer: Any

    @classmethod
    def of(cls, scorer: Any) -> "ScorerName":
        made = re.match(r"make_scorer\((\w+)", repr(scorer))
        text = made[1] if made else getattr(scorer, "__name__", "")
        taken = text in (*METRICS, "cost")
        name = cls(f"{text}_scorer" if taken else text if text.isidentifier() else "scorer")
        name.scorer = scorer
        return name


def scorer_name(scorer: Any) -> str:
    """Return scikit-learn's own name for a scorer, or else a ``ScorerName``."""
    same = (name for name in metrics.get_scorer_names() if _equal(metrics.get_scorer(name), scorer))
    return next(same, None) or ScorerName.of(scorer)


def _scorer(name: str) -> Any:
    return name.scorer if isinstance(name, ScorerName) else metrics.get_scorer(name)


def _equal(one: Any, other: Any) -> bool:
    return repr(one) == repr(other) and vars(one) == getattr(other, "__dict__", None)


def made_scorer(function: str, keywords: dict[str, Any]) -> Any:
    """Return ``make_scorer`` of a function of ``sklearn.metrics``."""
    return metrics.make_scorer(_FUNCTIONS[function], **keywords)


def _written_arguments(scorer: Any) -> tuple[str, dict[str, Any]] | None:
    """Read the call of ``make_scorer`` from its repr, which leaves words unquoted."""
    with suppress(SyntaxError, ValueError, AttributeError, IndexError):
        call: Any = ast.parse(repr(scorer), mode="eval").body
        return call.args[0].id, {
            each.arg: getattr(each.value, "id", None) or ast.literal_eval(each.value)
            for each in call.keywords
        }
    return None


def scorer_arguments(name: str) -> tuple[str, dict[str, Any]] | None:
    """Return what ``made_scorer`` makes this very scorer from, if it can."""
    arguments = _written_arguments(scorer := _scorer(name))
    known = arguments and arguments[0] in _FUNCTIONS and _equal(made_scorer(*arguments), scorer)
    return arguments if known else None


def scorer_code(name: str) -> Code:
    """Return the scorer as one expression. A function of the user's own goes by its name."""
    if not isinstance(name, ScorerName):
        return code(f"get_scorer({literal(name)})", imports=("sklearn.metrics.get_scorer",))
    if not (arguments := _written_arguments(name.scorer)):
        own = getattr(name.scorer, "__name__", "")
        return code(own if own.isidentifier() else "scorer")
    function, keywords = arguments
    given = (f", {key}={literal(value)}" for key, value in keywords.items() if value != "predict")
    needed = ["make_scorer", *[function] * bool(scorer_arguments(name))]
    imports = tuple(f"sklearn.metrics.{each}" for each in needed)
    return code(f"make_scorer({function}{''.join(given)})", imports=imports)


def task_of_metric(value: Any) -> Task | None:
    """Return the task that a metric or scorer is for, if that is known."""
    name = scorer_name(value) if callable(value) else value
    if isinstance(name, ScorerName):
        if not scorer_arguments(name):
            return None
    elif str(name) in METRICS:
        return METRICS[name].task
    elif str(name) not in metrics.get_scorer_names():
        return None
    return REGRESSION if _OF_NUMBERS.search(name) else CLASSIFICATION


def scorer_metric(name: str, task: Task, rows: Rows, classes: np.ndarray, positive: int) -> Metric:
    """Return the metric, or raise an error if the scorer cannot score perfect predictions."""
    meant = name
    if len(classes) == 2 and (arguments := scorer_arguments(name)):
        function, keywords = arguments
        takes_label = "pos_label" in signature(_FUNCTIONS[function]).parameters
        if takes_label and "pos_label" not in keywords:
            keywords["pos_label"] = classes.tolist()[positive]
            meant = ScorerName.of(made_scorer(function, keywords))
    ask = partial(_ask, _scorer(meant), classes)
    reads: Any = "labels" if task.has_classes else "numbers"
    try:
        try:
            best = ask(_Labels if task.has_classes else _Numbers, rows, rows.y)
        except AttributeError:
            if not task.has_classes:
                raise
            reads, best = "probabilities", ask(_Probabilities, rows, np.eye(len(classes))[rows.y])
    except Exception as error:  # The user's function may raise anything.
        raise ValueError(
            f"metric {literal(name)} cannot score this target: {str(error).rstrip('.')}. A scorer "
            "is asked about predictions alone; make one of a function with make_scorer."
        ) from error
    best = round(best, 9) + 0.0 if np.isfinite(best) else 1
    label = name.replace("_", " ")
    model = {"labels": _Labels, "numbers": _Numbers, "probabilities": _Probabilities}[reads]
    return Metric(
        str(name),
        task,
        label,
        partial(_each_model, partial(ask, model), 2 if reads == "probabilities" else 1),
        reads,
        f"{best:.4g} − {label}" if best else label[4:] if label[:4] == "neg " else f"−{label}",
        best=best,
        scorer=scorer_code(meant),
    )


class _Model(BaseEstimator):
    """A model that answers with what another has predicted."""

    def __init__(self, classes: np.ndarray, output: np.ndarray) -> None:
        self.classes, self.output = classes, output


class _Numbers(RegressorMixin, _Model):
    def predict(self, X: None) -> np.ndarray:
        return self.output


class _Labels(ClassifierMixin, _Model):
    @property
    def classes_(self) -> np.ndarray:
        return self.classes

    def predict(self, X: None) -> np.ndarray:
        return self.classes[self.output if self.output.ndim == 1 else self.output.argmax(axis=1)]


class _Probabilities(_Labels):
    def predict_proba(self, X: None) -> np.ndarray:
        return self.output


def _ask(scorer: Any, classes: np.ndarray, model: type, rows: Rows, output: np.ndarray) -> float:
    weights = {} if rows.weight is None else {"sample_weight": rows.weight}
    y = classes[rows.y] if len(classes) else rows.y
    with isolated(), quietly():
        return float(scorer(model(classes, output), None, y, **weights))


def _each_model(ask: Any, n_axes: int, rows: Rows, outputs: np.ndarray) -> Any:
    """Score each model along the leading axes; NaN where the score is undefined on these rows."""
    scores = np.full(outputs.shape[:-n_axes], np.nan)
    for place in np.ndindex(scores.shape):
        with suppress(ValueError, IndexError):
            scores[place] = ask(rows, outputs[place])
    return scores[()]
