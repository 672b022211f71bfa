"""Read and change the settings of a fit, by their public names."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import check_scores, score_method
from mlwidgets.analysis.clustering.names import are_known, cluster_names, named
from mlwidgets.core.fit import Fit
from mlwidgets.core.objective import UNSET
from mlwidgets.core.options import OPTION_NAMES, Options
from mlwidgets.core.recipe import calibration_folds
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.split import default_test
from mlwidgets.core.study import TABLE_OPTIONS, Study
from mlwidgets.core.target import guess_task, possible_tasks
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.catalogue import BUILT_IN, algorithm_for
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.models.param import Number
from mlwidgets.runtime.isolation import isolated
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION

STUDY_NAMES = (*OPTION_NAMES, *TABLE_OPTIONS)
#: The tasks of the settings that not all have.
TASK_NAMES = dict.fromkeys(("threshold", "balanced", "costs", "calibrate"), (CLASSIFICATION,)) | {
    "metric": (CLASSIFICATION, REGRESSION),
    "log_target": (REGRESSION,),
    "names": (CLUSTERING,),
}
NO_EDITS: dict[str, Any] = {"excluded": [], "moved": {}}
COMMON_NAMES = (*STUDY_NAMES, "threshold", "names")
THRESHOLD = Number(name="threshold", label="Threshold", low=0, high=1, special=(None,))


def start(table: Table, algorithm: Algorithm, settings: Mapping[str, Any]) -> Fit:
    """The first fit. Nothing is computed until a result is read."""
    settings = dict(settings)
    if settings.keys() & TABLE_OPTIONS:
        table = table.retyped(*(settings.pop(n, getattr(table, n)) for n in TABLE_OPTIONS))
    options = {name: settings.pop(name) for name in _options_in(settings, algorithm.task)}
    edits = {name: options.pop(name) for name in NO_EDITS if name in options}
    study = Study.of(table, algorithm.task, Options().changed(table, options))
    if edits := {name: value for name, value in edits.items() if not same(value, NO_EDITS[name])}:
        study = study.changed(edits)  # They may be of rows that a second table brings.
    fit = Fit(study, algorithm)
    return _checked(fit, study, _with_centres(fit, settings))


def changed(fit: Fit, changes: Mapping[str, Any]) -> Fit:
    """The fit under new settings, or an error that says why they cannot work."""
    if changes.keys() == {"names"} and not fit.study.task.supervised:
        return named(fit, changes["names"])
    changes, old = dict(changes), fit
    if changes.keys() == {"threshold"}:
        return fit.with_threshold(_checked(fit, fit.study, changes).given_threshold)
    algorithm = algorithm_of(fit, changes.pop("model")) if "model" in changes else fit.algorithm
    options = {name: changes.pop(name) for name in _options_in(changes, algorithm.task)}
    fit = _switched(fit, algorithm, options)
    study = fit.study if fit.study is not old.study else fit.study.changed(options)
    return _checked(fit, study, _with_centres(fit, changes, options))


def _options_in(changes: Mapping[str, Any], task: str) -> list[str]:
    """A clustering has no ``metric`` but its estimator's."""
    names = (name for name in STUDY_NAMES if (name, task) != ("metric", CLUSTERING))
    return [name for name in names if name in changes]


def applied(fit: Fit, changes: Mapping[str, Any]) -> Fit:
    """As ``changed``, for a user: what is restated changes nothing, and a choice does not jump."""
    changes, undecided = dict(changes), fit.undecided
    if "model" in changes and algorithm_of(fit, changes["model"]) is not fit.algorithm:
        return changed(fit, changes)
    changes.pop("model", None)
    real = {
        name: value
        for name, value in changes.items()
        if name in (undecided, "names", fit.seeks_threshold and value is not None and "threshold")
        or name not in setting_names(fit)
        or not (same(as_given(fit, name), value) or same(setting(fit, name), value))
    }
    # These move the defaults of others, so a value that is restated beside them counts.
    moving = {"types", "missing", "drop_duplicates", "features", "groups", "time", "costs"}
    if not real.keys() & moving:
        changes = real
    # The choice belongs to the settings that it was made under, but follows the metric.
    again = changes.keys() & {undecided, "metric", "costs", "log_target"}
    if undecided and fit.decided and changes.keys() - {"names"} and not again:
        fit = replace(fit, given={**fit.given, undecided: fit.values[undecided]})
    return changed(fit, changes) if real else fit


def algorithm_of(fit: Fit, model: Any) -> Algorithm:
    """A name keeps to the fit's task, unless it is a built-in algorithm's and the target allows."""
    own = BUILT_IN.get(model) if isinstance(model, str) else None
    if own and own.task in possible_tasks(fit.study.table):
        return own
    task = fit.study.task
    return algorithm_for(model, guess_task(fit.study.table) if not task.supervised else task)


def _switched(fit: Fit, algorithm: Algorithm, options: Mapping[str, Any]) -> Fit:
    """The options stay, and so does each parameter that both algorithms declare alike."""
    if algorithm is fit.algorithm:
        return fit
    study = fit.study
    if algorithm.task != study.task:
        options = {**UNSET, **options}
    new = Fit(study.changed(options, algorithm.task), algorithm, executor=fit.executor)
    given = {n: value for n, value in fit.given.items() if new.params.get(n) == fit.params[n]}
    alike = score_method(fit) == score_method(new) == "predict_proba"
    threshold = fit.given_threshold if alike else None
    return replace(
        new,
        given=given,
        given_threshold=threshold,
        namings=fit.namings * (algorithm.task == study.task),
    )


def _with_centres(old: Fit, changes: dict[str, Any], options: Iterable[str] = ()) -> dict[str, Any]:
    """``changes``, with those that must come with them for starting centres to make sense."""
    if not isinstance(old.algorithm, KMeansClustering):
        return changes
    if "init" in changes:
        given = not isinstance(changes["init"], str) and hasattr(changes["init"], "__len__")
        if given and old.undecided and changes.get("n_clusters") is None:
            changes["n_clusters"] = max(len(changes["init"]), 1)
    elif not isinstance(centres := old.fixed["init"], str):
        other_k = changes.get("n_clusters", len(centres)) != len(centres)
        if other_k or {"features", "types"}.intersection(options):
            changes["init"] = "k-means++"
    return changes


def public_name(param: str) -> str:
    """An estimator's parameter gets a prefix where its name is already taken."""
    taken = (*COMMON_NAMES, "data", "model", "target", "labels", "layout", "log", "client")
    taken += ("steps", "centers", "profile", "summary", "intercept", "coefficients", "controls")
    return f"estimator__{param}" if param in taken else param


def setting_names(fit: Fit) -> list[str]:
    task = fit.study.task
    common = [name for name in COMMON_NAMES if task in TASK_NAMES.get(name, [task])]
    return [*_params(fit), *common]


def setting(fit: Fit, name: str) -> Any:
    """The current value. Lists and dicts are copies, so that editing one changes nothing."""
    study = fit.study
    if name == "features":
        return list(study.features)
    if name == "test":
        test = study.options.test
        return test.given if isinstance(test, SecondTable) else study.split.test_option
    if name in ("groups", "time", "shuffle"):
        value = getattr(study.split.strategy, name)
        if name == "time" and value:
            return list(value) if len(value) > 1 else value[0]
        return False if value is None and getattr(study.options, name) is False else value
    if name == "names":
        return cluster_names(fit)
    if name in ("excluded", "known"):
        return list(getattr(study.options, name))
    if name in ("metric", "balanced") and study.task.supervised:
        metric = study.problem.metric.name
        return metric if name == "metric" else metric == "balanced_accuracy"
    if name in COMMON_NAMES and name not in _params(fit):
        owner = study.table if name in TABLE_OPTIONS else study.options
        value = getattr(owner if name in STUDY_NAMES else fit, name)
        return copy.deepcopy(dict(value)) if isinstance(value, Mapping) else value
    param = _params(fit)[name]
    return _detached(fit.values[param] if param == fit.undecided else fit.fixed[param])


def as_given(fit: Fit, name: str) -> Any:
    """As ``setting``, but None for a metric or threshold that is left to the data."""
    if name in ("metric", "balanced"):
        return getattr(fit.study.options, name)
    return fit.given_threshold if name == "threshold" else setting(fit, name)


def is_known(fit: Fit, name: str) -> bool:
    """Whether a setting can be read without waiting for a fit or a curve."""
    if name == "names":
        return are_known(fit)
    if name == "threshold":
        return fit.knows_threshold
    return name != fit.undecided or fit.decided


def departures(fit: Fit, *, wait: bool) -> dict[str, Any]:
    """The settings that differ from a new explorer's, and the value that the curve chose."""
    study, plain = fit.study, Options()
    values = fit.values if wait or fit.decided else fit.fixed
    chosen = fit.algorithm.swept if fit.algorithm.tuned and (wait or fit.decided) else None
    found = {
        public_name(name): value
        for name, value in values.items()
        if name == chosen or not same(fit.params[name].default, value)
    }
    defaults = {name: getattr(plain, name, None) for name in COMMON_NAMES}
    defaults |= {"types": {}, "missing": {}, "names": {}, "known": [], **NO_EDITS}
    defaults["features"] = list(study.usual_features)
    defaults["test"] = default_test(study.task, len(study.split.usable))
    current = {n: as_given(fit, n) for n in COMMON_NAMES if wait or is_known(fit, n)}
    current |= _split_departures(fit)
    return found | {name: v for name, v in current.items() if not same(defaults[name], v)}


def _split_departures(fit: Fit) -> dict[str, Any]:
    """What was found is found again. A word that only restates the usual is left out."""
    options, found = fit.study.options, fit.study.found
    told = {n: None if getattr(options, n) is None else setting(fit, n) for n in ("groups", "time")}
    supervised = fit.study.task.supervised
    if options.groups is False and not (supervised and (found.groups or found.copies)):
        told["groups"] = None
    if options.time is False and not (supervised and found.time):
        told["time"] = None
    idle = options.shuffle and not (supervised and found.time)
    return told | {"shuffle": None if idle else options.shuffle}


def same(one: Any, other: Any) -> bool:
    """Whether setting ``other`` over ``one`` would change nothing."""
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return type(one) is type(other) and np.array_equal(one, other)
    if hasattr(one, "get_n_splits") and hasattr(one, "__dict__") and type(one) is type(other):
        return same(vars(one), vars(other))
    if isinstance(one, list | tuple | dict):
        return type(one) is type(other) and literal(one) == literal(other)
    return one is other or (type(one) is type(other) and np.isscalar(one) and one == other)


def _detached(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, list | dict | np.ndarray) else value


def _params(fit: Fit) -> dict[str, str]:
    free = {"metric": "metric"} if not fit.study.task.supervised and "metric" in fit.params else {}
    return {public_name(name): name for name in fit.params} | free


def _checked(old: Fit, study: Study, changes: dict[str, Any]) -> Fit:
    fit = replace(old, study=study)
    known = setting_names(fit)
    if unknown := [name for name in changes if name not in known]:
        raise TypeError(f"There is no setting {unknown[0]!r}. {suggestion(unknown[0], known)}")
    threshold = THRESHOLD.check(changes.pop("threshold", fit.given_threshold))
    names = [changes.pop("names")] if "names" in changes else []
    given = {**fit.given, **{_params(fit)[name]: _detached(v) for name, v in changes.items()}}
    if fit.algorithm.tuned and given.get(str(fit.algorithm.swept), 0) is None:
        del given[str(fit.algorithm.swept)]
    given = {name: fit.params[name].check(value) for name, value in given.items()}
    fit = replace(fit, given=given, given_threshold=threshold)

    problem = study.problem
    with isolated():
        fit.algorithm.check(problem, fit.fixed)
    if threshold is not None:
        _check_threshold(fit, threshold)
    if problem.calibration:
        calibration_folds(problem)
    if problem.metric.needs_scores:
        check_scores(fit)
    needs_predict = not problem.task.supervised and len(problem.test)
    if needs_predict and not hasattr(fit.algorithm.estimator(problem, fit.fixed), "predict"):
        raise ValueError(f"{fit.algorithm.title} cannot label held-out rows. Use test=0.")
    return named(fit, *names) if names else fit


def _check_threshold(fit: Fit, threshold: float) -> None:
    problem = fit.study.problem
    if len(problem.classes) != 2:
        raise ValueError(f"threshold needs two classes, and there are {len(problem.classes)}.")
    if (method := score_method(fit)) == "predict_proba":
        replace(THRESHOLD, least=0, most=1, why_most="as it is a probability").check(threshold)
    elif method is None:
        raise ValueError(f"threshold needs a score, and {fit.algorithm.title} gives only labels.")
