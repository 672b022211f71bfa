"""Read and change the settings of a fit, by their public names.

A setting is either given or chosen. The given ones are all that a fit is made from.
"""

import copy
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import check_scores, score_method
from mlwidgets.analysis.clustering.names import cluster_names, named
from mlwidgets.core.fit import Fit
from mlwidgets.core.history import unused_options
from mlwidgets.core.objective import UNSET
from mlwidgets.core.options import OPTION_NAMES, Options
from mlwidgets.core.recipe import calibration_folds
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.study import TABLE_OPTIONS, Study
from mlwidgets.core.target import guess_task, possible_tasks
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.stand_in import StandIn
from mlwidgets.models.catalogue import algorithm_for
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.models.param import Number
from mlwidgets.models.scorer import task_of_metric
from mlwidgets.runtime.isolation import isolated
from mlwidgets.tasks import FORECASTING, REGRESSION, TASKS, Task

Settings = Mapping[str, Any]

STUDY_NAMES = (*OPTION_NAMES, *TABLE_OPTIONS)
COMMON_NAMES = (*STUDY_NAMES, "threshold", "names")
NO_EDITS: dict[str, Any] = {"excluded": [], "moved": {}}
THRESHOLD = Number(name="threshold", label="Threshold", low=0, high=1, special=(None,))
#: An explorer's own attributes, less the verbs. A test holds it to every estimator.
MEMBERS = frozenset(
    {"advice", "centers", "children", "client", "coefficients", "controls", "data", "importance"}
    | {"intercept", "keys", "labels", "layout", "log", "model", "notes", "parts", "pinned"}
    | {"profile", "scores", "selection", "steps", "summary", "target", "tooltip"}
)
_OF_SOME_TASKS = {name for task in TASKS.values() for name in task.options}
_DEFAULTS = Options()


def start(table: Table, algorithm: Algorithm, settings: Settings, last: Study | None = None) -> Fit:
    """Return the fit of just these settings. Nothing is computed until a result is read.

    What an earlier study, ``last``, has worked out is used again where it can be.
    """
    settings, task = dict(settings), algorithm.task.under(settings.get("horizon"))
    options = {name: settings.pop(name) for name in _options_in(settings, task)}
    if last and last.task == task and same_settings(options, _given_options(last)):
        study = last
    else:
        study = _study(table, task, options, last)
    return _with_parameters(Fit(study, algorithm), settings)


def _study(table: Table, task: Task, options: dict[str, Any], last: Study | None) -> Study:
    typing = {name: options.pop(name, getattr(table, name)) for name in TABLE_OPTIONS}
    if not all(same(value, getattr(table, name)) for name, value in typing.items()):
        table = table.retyped(**typing)
    edits = {name: options.pop(name) for name in NO_EDITS if name in options}
    study = Study.of(
        table, task, _DEFAULTS.changed(table, options), last.findings if last else None
    )
    # They come second, as they may be of rows that a second table brings.
    return study.changed({n: value for n, value in edits.items() if not same(value, NO_EDITS[n])})


def reopened(fit: Fit, given: Settings) -> Fit:
    """Return the fit of the same table under what ``given_values`` returned at another time."""
    table, values = fit.study.findings.table, dict(given)
    values |= {n: {} for n in TABLE_OPTIONS if n not in given and getattr(table, n)}
    new = start(table, values.pop("model"), values, fit.study)
    return replace(new, namings=fit.namings, executor=fit.executor)


def changed(fit: Fit, changes: Settings, earlier: Mapping[Algorithm, Settings] = {}) -> Fit:
    """Return the fit with more settings given, or raise an error that says why they cannot work.

    On a return to a model, the values that it had ``earlier`` come back as far as they still suit.
    """
    if changes.keys() == {"names"} and "names" in fit.study.task.options:
        return named(fit, changes["names"])
    rest, algorithm = _with_horizon(fit, changes), fit.algorithm
    if "model" in rest:
        algorithm = algorithm_of(fit, rest.pop("model"), rest)
    options = {name: rest.pop(name) for name in _options_in(rest, algorithm.task)}
    if algorithm is fit.algorithm:
        if all(same(value, _option(fit.study, name)) for name, value in options.items()):
            options = {}
        study = fit.study.changed(options, algorithm.task)
        new = _with_parameters(replace(fit, study=study), rest, options)
        alike = new.key == fit.key and new.given.keys() == fit.given.keys()
        return fit if alike and new.namings is fit.namings else new

    new = _with_parameters(_switched(fit, algorithm, options), rest, options)
    lapsed = new.study.task.options if new.study.task != fit.study.task else ()
    stated = {*changes, *given_values(new), *(set(STUDY_NAMES) - set(lapsed))}
    for name, value in earlier.get(algorithm, {}).items():
        with suppress(ValueError, TypeError):
            new = new if name in stated else changed(new, {name: value})
    return new


def _with_horizon(fit: Fit, changes: Settings) -> dict[str, Any]:
    """Add the changes that come with starting or ceasing to forecast."""
    algorithm, options = fit.algorithm, fit.study.options
    if (changes.get("horizon", options.horizon) is None) == (options.horizon is None):
        return dict(changes)
    if options.horizon:
        return {**({"model": None} if algorithm.task.forecasts else {}), **changes}
    is_usual = algorithm is algorithm_for(None, REGRESSION) and not fit.given
    is_search = algorithm.searched or isinstance(algorithm, StandIn)
    unsuited = algorithm.for_counts or not algorithm.task.has_amounts
    model = {"model": None} if is_usual or is_search or unsuited else {}
    unused = {name: _public(name, getattr(_DEFAULTS, name)) for name in unused_options(options)}
    return {**model, **unused, **changes}


def algorithm_of(fit: Fit, model: Any, changes: Settings) -> Algorithm:
    """Return the algorithm for a model. A name keeps to the task, unless the changes alter that."""
    table, task = fit.study.table, fit.study.problem.task
    if changes.get("horizon", fit.study.options.horizon) is not None:
        return algorithm_for(model, FORECASTING)
    if (wanted := task_of_metric(changes.get("metric"))) and wanted in possible_tasks(table):
        task = wanted
    return algorithm_for(model, task if task.supervised else guess_task(table))


def _switched(fit: Fit, algorithm: Algorithm, options: Settings) -> Fit:
    """Change the model. The options stay, and so does each parameter that both declare alike."""
    if algorithm.task.under(options.get("horizon", fit.study.options.horizon)) != fit.study.task:
        options = {**UNSET, **options}
    study = fit.study.changed(options, algorithm.task)
    new = Fit(study, algorithm, namings=fit.namings, executor=fit.executor)
    given = {n: value for n, value in fit.given.items() if new.params.get(n) == fit.params[n]}
    alike = score_method(fit) == score_method(new) == "predict_proba"
    return replace(new, given=given, given_threshold=fit.given_threshold if alike else None)


def public_name(param: str) -> str:
    """Return the name of an estimator's parameter, with a prefix where ours has taken it."""
    return f"estimator__{param}" if param in COMMON_NAMES or param in MEMBERS else param


def setting_names(fit: Fit) -> list[str]:
    own = fit.study.task.options
    return [*_params(fit), *(n for n in COMMON_NAMES if n in own or n not in _OF_SOME_TASKS)]


def chosen_names(fit: Fit) -> set[str]:
    """Return the settings whose values wait for a curve or a fit."""
    threshold = fit.seeks_threshold or (fit.given_threshold is None and fit.has_own_threshold)
    waiting = {
        public_name(fit.auto_param or ""): fit.auto_param,
        "threshold": threshold,
        "names": any(then.key != fit.key for then, _ in fit.namings),
    }
    return {name for name, waits in waiting.items() if waits}


def setting(fit: Fit, name: str) -> Any:
    """Return the value in force. Lists and dicts are copies, so editing one changes nothing."""
    study = fit.study
    if param := _params(fit).get(name):
        return _detached(fit.values[param] if param == fit.auto_param else fit.fixed[param])
    match name:
        case "features":
            return list(study.features)
        case "test":
            test = study.options.test
            return test.given if isinstance(test, SecondTable) else study.split.test_option
        case "groups" | "time" | "shuffle":
            value = _public(name, getattr(study.split.strategy, name))
            return False if value is None and getattr(study.options, name) is False else value
        case "sample_weight":
            return False if study.options.sample_weight is False else study.weights
        case "refit":
            return study.refit
        case "positive":
            return study.problem.pos_label
        case "series" | "known" if study.history:
            return _public(name, getattr(study.history.panel.layout, name))
        case "metric":
            return study.options.metric or study.problem.metric.name
        case "balanced":
            return study.problem.metric.name == "balanced_accuracy"
        case "names":
            return cluster_names(fit)
        case "threshold":
            return fit.threshold
    return _option(study, name)


def given_values(fit: Fit) -> dict[str, Any]:
    """Return all that the user has said of the model, with the algorithm as ``model``."""
    names = {own: name for name, own in _params(fit).items() if own in fit.given}
    params = {name: fit.given[own] for own, name in names.items()}
    threshold = {} if fit.given_threshold is None else {"threshold": fit.given_threshold}
    return {"model": fit.algorithm, **params, **_given_options(fit.study), **threshold}


def unset_value(fit: Fit, param: str) -> Any:
    """Return the value that puts a parameter back as it is when nobody has given it."""
    return (
        None if fit.algorithm.tuned and param == fit.algorithm.swept else fit.params[param].default
    )


def in_full(fit: Fit, changes: Settings, earlier: Mapping[Algorithm, Settings]) -> dict[str, Any]:
    """Add to a change of model what keeps that model's ``earlier`` values from coming back."""
    if "model" not in changes or not (
        old := earlier.get(algorithm_of(fit, changes["model"], changes))
    ):
        return dict(changes)
    new = changed(fit, changes)
    unset = {n: unset_value(new, param) for n, param in _params(new).items()} | {"threshold": None}
    plain = unset | given_values(new)
    return {name: plain[name] for name in old if name in unset} | dict(changes)


def _given_options(study: Study) -> dict[str, Any]:
    unset = {n: _public(n, getattr(_DEFAULTS, n, {})) for n in STUDY_NAMES}
    return {n: value for n in STUDY_NAMES if not same(value := _option(study, n), unset[n])}


def _option(study: Study, name: str) -> Any:
    """Return an option as it was given, in the form that ``set_params`` takes."""
    return _public(name, getattr(study.table if name in TABLE_OPTIONS else study.options, name))


def _public(name: str, value: Any) -> Any:
    if isinstance(value, tuple) and name != "groups":
        return value[0] if name in ("time", "series") and len(value) == 1 else list(value)
    return copy.deepcopy(dict(value)) if isinstance(value, Mapping) else value


def _options_in(changes: Settings, task: Task) -> list[str]:
    """Return the names that are options."""
    return [n for n in STUDY_NAMES if n in changes and n not in _free_names(task)]


def _free_names(task: Task) -> set[str]:
    """Return the options' names that an estimator keeps, where the task has no such option."""
    return {"metric", "positive"}.difference(task.options)


def same(one: Any, other: Any) -> bool:
    """Return whether setting ``other`` over ``one`` would change nothing."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f")
    if hasattr(one, "get_n_splits") and hasattr(one, "__dict__"):
        return same(vars(one), vars(other))
    if isinstance(one, list | tuple | dict):
        return len(one) == len(other) and literal(one) == literal(other)
    return np.isscalar(one) and bool(one == other)


def same_settings(one: Settings, other: Settings) -> bool:
    return one.keys() == other.keys() and all(same(v, other[name]) for name, v in one.items())


def _detached(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, list | dict | np.ndarray) else value


def _params(fit: Fit) -> dict[str, str]:
    """Return the algorithm's own name for each of its parameters, by its public one."""
    free = {name: name for name in _free_names(fit.study.task) if name in fit.params}
    return {public_name(name): name for name in fit.params} | free


def _with_parameters(fit: Fit, changes: dict[str, Any], options: Iterable[str] = ()) -> Fit:
    """Give parameters, a threshold or names, and check the whole. ``options`` were changed too."""
    # As a keyword, a parameter that shares its name with a result is in nobody's way.
    params = {name: name for name in fit.params if name in MEMBERS} | _params(fit)
    known = setting_names(fit)
    if unknown := [name for name in changes if name not in known and name not in params]:
        raise TypeError(f"There is no setting {unknown[0]!r}. {suggestion(unknown[0], known)}")
    if isinstance(fit.algorithm, KMeansClustering):
        changes = _with_centres(fit, changes, options)
    given = {**fit.given, **{params[n]: _detached(v) for n, v in changes.items() if n in params}}
    if fit.algorithm.tuned and given.get(str(fit.algorithm.swept), 0) is None:
        del given[str(fit.algorithm.swept)]
    fit = replace(
        fit,
        given={name: fit.params[name].check(value) for name, value in given.items()},
        given_threshold=THRESHOLD.check(changes.get("threshold", fit.given_threshold)),
    )
    _check(fit)
    return named(fit, changes["names"]) if "names" in changes else fit


def _with_centres(old: Fit, changes: dict[str, Any], options: Iterable[str]) -> dict[str, Any]:
    """Add the changes that must come with these for starting centres to make sense."""
    if "init" in changes:
        given = not isinstance(changes["init"], str) and hasattr(changes["init"], "__len__")
        if given and old.auto_param and changes.get("n_clusters") is None:
            return changes | {"n_clusters": max(len(changes["init"]), 1)}
    elif not isinstance(centres := old.fixed["init"], str):
        other_k = changes.get("n_clusters", len(centres)) != len(centres)
        if other_k or {"features", "types"}.intersection(options):
            return changes | {"init": "k-means++"}
    return changes


def _check(fit: Fit) -> None:
    problem = fit.study.problem
    if fit.study.history and fit.algorithm.for_counts:
        raise ValueError(
            f"{fit.algorithm.title} cannot learn a forecast's corrections, of any sign."
        )
    with isolated():
        fit.algorithm.check(problem, fit.fixed)
    if fit.given_threshold is not None:
        _check_threshold(fit, fit.given_threshold)
    if problem.calibration:
        calibration_folds(problem)
    if problem.metric.needs_scores:
        check_scores(fit)
    needs_predict = not problem.task.supervised and len(problem.test)
    if needs_predict and not hasattr(fit.algorithm.estimator(problem, fit.fixed), "predict"):
        raise ValueError(f"{fit.algorithm.title} cannot label held-out rows. Use test=0.")


def _check_threshold(fit: Fit, threshold: float) -> None:
    problem = fit.study.problem
    if len(problem.classes) != 2:
        raise ValueError(f"threshold needs two classes, and there are {len(problem.classes)}.")
    if (method := score_method(fit)) == "predict_proba":
        replace(THRESHOLD, least=0, most=1, why_most="as it is a probability").check(threshold)
    elif method is None:
        raise ValueError(f"threshold needs a score, and {fit.algorithm.title} gives only labels.")
