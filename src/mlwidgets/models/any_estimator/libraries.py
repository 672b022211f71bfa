"""What LightGBM, XGBoost and CatBoost need beyond scikit-learn's interface. None is imported."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from mlwidgets.models.problem import Problem


class Library:
    """One that needs nothing. ``main`` and ``more`` are as in ``Family``."""

    title = main = more = ""

    def copyable(self, model: Any) -> Any:
        return model

    def implied(self, model: Any) -> dict[str, Any]:
        """Return what the parameters that were left unset stand for."""
        return {}

    def settings(self, model: Any, original: Any, seed: int) -> dict[str, Any]:
        """Return what ``model``, a tuned copy of ``original``, must also be given."""
        return {}

    def monotone(self, model: Any) -> str:
        """Return the name of its parameter for monotone columns, if it has one."""
        own = "monotonic_cst" * hasattr(model, "monotonic_cst")
        return "monotone_constraints" if self.title else own

    def takes_labels(self, problem: Problem) -> bool:
        """Return whether it fits on the user's classes, and predicts them as they are."""
        return True

    def reads_table(self, model: Any) -> bool:
        """Return whether it picks columns of the DataFrame itself."""
        return False

    def written(self, name: str, value: Any) -> Any:
        """Return a setting by column in a form that the library takes."""
        return value


class _LightGBM(Library):
    title = "LightGBM"
    main = "n_estimators:stages learning_rate num_leaves min_child_samples"
    more = "subsample colsample_bytree reg_lambda class_weight"

    def settings(self, model: Any, original: Any, seed: int) -> dict[str, Any]:
        given = model.get_params()
        more = {} if given.keys() & {"verbose", "verbosity"} else {"verbose": -1}
        # It ignores ``subsample`` until it is also told how often to draw.
        idle = not (given["subsample_freq"] or given.get("bagging_freq"))
        if idle and original.subsample != model.subsample < 1 and model.boosting_type != "goss":
            more["subsample_freq"] = 1
        return more


class _XGBoost(Library):
    title = "XGBoost"
    main = "n_estimators:stages learning_rate max_depth:many subsample"
    more = "colsample_bytree min_child_weight reg_lambda"

    def implied(self, model: Any) -> dict[str, Any]:
        usual: dict[str, Any] = {"n_estimators": 100}
        if model.booster != "gblinear":
            usual |= {"learning_rate": 0.3, "max_depth": 6, "subsample": 1.0}
            usual |= {"colsample_bytree": 1.0, "min_child_weight": 1.0, "reg_lambda": 1.0}
        return {name: value for name, value in usual.items() if getattr(model, name) is None}

    def takes_labels(self, problem: Problem) -> bool:
        """Accept only 0 and 1: it needs 0, 1, 2, … unbroken, and a fold may lack a rare class."""
        return problem.classes.dtype.kind in "iu" and problem.classes.tolist() == [0, 1]

    def written(self, name: str, value: Any) -> Any:
        """Return groups as text, since a list of them would have to hold names."""
        return json.dumps(value) if name == "interaction_constraints" else tuple(value)


class _CatBoost(Library):
    title = "CatBoost"
    main = (
        "iterations n_estimators:long num_boost_round num_trees learning_rate eta "
        "depth max_depth:level l2_leaf_reg reg_lambda"
    )
    #: Each default, and its parameter's names. It refuses two names for one parameter.
    _USUAL = (
        (1000, ("iterations", "n_estimators", "num_boost_round", "num_trees")),
        (None, ("learning_rate", "eta")),
        (6, ("depth", "max_depth")),
        (3.0, ("l2_leaf_reg", "reg_lambda")),
    )

    def copyable(self, model: Any) -> Any:
        """Rebuild the model. ``get_params`` copies lists, which ``clone`` takes for a change."""
        return type(model)(**{n: self.written(n, v) for n, v in model.get_params().items()})

    def written(self, name: str, value: Any) -> Any:
        """Return lists and dicts in forms that ``get_params`` does not copy."""
        if re.fullmatch("monotone_constraints|feature_weights|.*_penalties", name):
            if isinstance(value, dict):
                return ",".join(f"{column}:{item}" for column, item in value.items())
            if np.ndim(value):
                return f"({','.join(map(str, value))})"
        return tuple(value) if isinstance(value, list) else value

    def implied(self, model: Any) -> dict[str, Any]:
        given = model.get_params().keys()
        return {names[0]: value for value, names in self._USUAL if given.isdisjoint(names)}

    def settings(self, model: Any, original: Any, seed: int) -> dict[str, Any]:
        given = model.get_params().keys()
        usual = {
            ("verbose", "silent", "logging_level", "verbose_eval"): False,
            ("allow_writing_files", "train_dir"): False,
            ("random_seed", "random_state"): seed,
        }
        return {names[0]: value for names, value in usual.items() if given.isdisjoint(names)}

    def takes_labels(self, problem: Problem) -> bool:
        """Accept two classes, unless boolean: it answers True with "True", and more in a column."""
        return len(problem.classes) == 2 and not isinstance(problem.classes[0], bool | np.bool_)

    def reads_table(self, model: Any) -> bool:
        return bool(model.get_params().keys() & {"cat_features", "text_features"})


class _ImbalancedLearn(Library):
    def reads_table(self, model: Any) -> bool:
        return hasattr(model, "categorical_encoder")


_REFUSALS = ("CatBoostError", "LightGBMError")
_LIBRARIES = {
    "lightgbm": _LightGBM(),
    "xgboost": _XGBoost(),
    "catboost": _CatBoost(),
    "imblearn": _ImbalancedLearn(),
}


def copyable(estimator: Any) -> Any:
    """Return the estimator, or an equal one that ``clone`` accepts."""
    if not isinstance(estimator, Pipeline):
        return library_of(estimator).copyable(estimator)
    pipeline = copy(estimator)
    pipeline.steps = [(name, copyable(step)) for name, step in estimator.steps]
    return pipeline


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn a library's own kind of refusal into a ``ValueError``, as scikit-learn's are."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ not in _REFUSALS:
            raise
        raise ValueError(str(error)) from error


def library_of(model: Any) -> Library:
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next((_LIBRARIES[name] for name in packages if name in _LIBRARIES), Library())
