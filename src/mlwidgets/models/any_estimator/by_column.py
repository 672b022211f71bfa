"""Move an estimator's settings by column from the user's columns to the encoded ones.

One estimator serves every fold, so each encoded column needs a fixed place. Indicators have none,
as folds differ in their levels, so such a model is given each category as one column of codes.
"""

from ast import literal_eval
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from mlwidgets.data.code import literal
from mlwidgets.data.kinds.kind import CATEGORIES, Part
from mlwidgets.data.naming import counted, listed, suggestion
from mlwidgets.models.any_estimator.inspection import HIST_BOOSTING, core_of, parts_of
from mlwidgets.models.any_estimator.libraries import library_of
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem

# Parameters of scikit-learn, LightGBM, XGBoost and CatBoost, with their other names.
_MONOTONE = ("monotonic_cst", "monotone_constraints", "monotone_constraint", "mc")
#: Those with a value for each column, and the value that has no effect.
_NEUTRAL: dict[str, Any] = {
    **dict.fromkeys(_MONOTONE, 0),
    **dict.fromkeys(("feature_weights", "feature_contri", "feature_contrib", "feature_penalty"), 1),
    **dict.fromkeys(("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"), 0),
    **dict.fromkeys(("first_feature_use_penalties", "per_object_feature_penalties"), 0),
    **{"fc": 1, "fp": 1, "max_bin_by_feature": 255, "feature_types": "q"},
}
_GROUPS = ("interaction_cst", "interaction_constraints")
_CATEGORICAL = (
    *("categorical_features", "categorical_feature", "categorical_column"),
    *("cat_features", "cat_feature", "cat_column"),
)
_NAMES = {*_NEUTRAL, *_GROUPS, *_CATEGORICAL, "text_features", "ignored_features"}
_INDICATORS = "indicators"


def _short(name: str) -> str:
    return name.rpartition("__")[2]


def given_settings(params: Mapping[str, Any]) -> dict[str, Any]:
    """Return the parameters that speak of columns, which a word such as ``"pairwise"`` does not."""
    return {
        name: value
        for name, value in params.items()
        if _short(name) in _NAMES
        and "final_estimator__" not in name  # Its columns are other models' predictions.
        and isinstance(value, Collection)
        and len(value)
        and not (isinstance(value, str) and value.isidentifier())
    }


def fixed_encoding(
    estimator: Any, problem: Problem, encoding: Encoding, settings: Collection[str]
) -> Encoding:
    """Return the nearest encoding under which ``settings`` can hold in every fold."""
    if encoding.raw or not settings:
        return encoding
    if any(_short(name) in (*_CATEGORICAL, "feature_types") for name in settings):
        return Encoding(None if _takes_codes(estimator) else encoding.scale, native=True)
    return replace(encoding, native=True) if CATEGORIES in problem.groups(encoding) else encoding


def on_encoded_columns(
    estimator: Any, problem: Problem, encoding: Encoding, settings: Mapping[str, Any]
) -> Any:
    """Rewrite ``settings`` in ``estimator``. One that cannot take codes gets a step before it."""
    if not (settings or encoding.native):
        return estimator
    layout, params = _Layout(problem, encoding), estimator.get_params() | {"": estimator}
    prefix, core = core_of(estimator)
    if encoding.native and not _takes_codes(estimator):
        layout.expand_codes()
    elif encoding.native and isinstance(core, HIST_BOOSTING):
        name = f"{prefix}categorical_features"
        named = settings.get(name, [])
        # It moves its categories to the front, and does not move its interactions with them.
        if f"{prefix}interaction_cst" in settings:
            layout.move_to_front(layout.translated(_short(name), named))
        if codes := layout.translated(_short(name), named):
            estimator.set_params(**{name: codes})
    for name, value in settings.items():
        if _gets_every_column(params, name):
            library, short = library_of(params[name.rpartition("__")[0]]), _short(name)
            estimator.set_params(**{name: library.written(short, layout.translated(short, value))})
        elif not layout.is_unchanged:
            raise ValueError(
                f"{name} goes by column, but a step before it picks or mixes the encoded columns. "
                "Start a pipeline with a ColumnTransformer, which is given the table as it is."
            )
    return Pipeline([("columns", layout.step), ("model", estimator)]) if layout.step else estimator


def _takes_codes(estimator: Any) -> bool:
    """Return whether it is a booster, which splits on codes and takes gaps."""
    core = core_of(estimator)[1]
    is_booster = isinstance(core, HIST_BOOSTING) or bool(library_of(core).title)
    return is_booster and not any(hasattr(part, "fit_resample") for part in parts_of(estimator))


def _gets_every_column(params: Mapping[str, Any], name: str) -> bool:
    """Return whether a nested parameter's owner gets the columns of the whole, in their order."""
    path = name.split("__")[:-1]
    for depth, child in enumerate(path):
        outer = params["__".join(path[:depth])]
        if isinstance(outer, Pipeline):
            earlier = outer.steps[: list(outer.named_steps).index(child)]
            if not all(_keeps_columns(step) for _, step in earlier):
                return False
        elif (
            isinstance(outer, ColumnTransformer | RFE | SequentialFeatureSelector)
            or getattr(outer, "bootstrap_features", False)
            or repr(getattr(outer, "max_features", 1.0)) != "1.0"
        ):
            return False
    return True


def _keeps_columns(step: Any) -> bool:
    if isinstance(step, KNNImputer | SimpleImputer):
        return not step.add_indicator
    return isinstance(step, OneToOneFeatureMixin | str | None) or hasattr(step, "fit_resample")


def _is_code(part: Part, names: Collection[Hashable]) -> bool:
    """Return False for indicators and target means, which encode their category already."""
    is_encoded = part.group == _INDICATORS or part.learns_target or part.flat
    return part.group == CATEGORIES or (part.column.name in names and not is_encoded)


def _parsed(value: Any) -> Any:
    """Read the boosters' forms: ``"(1,0)"``, ``"[0,1],[2]"``, ``"age:1"`` or ``"name:a,b"``."""
    if not isinstance(value, str):
        return value
    if value.startswith("name:"):
        return value.removeprefix("name:").split(",")
    try:
        if ":" not in value:
            return value if isinstance(value := literal_eval(value), Collection) else [value]
        pairs = (pair.strip().rpartition(":") for pair in value.split(","))
        return {key: literal_eval(item) for key, _, item in pairs}
    except (SyntaxError, ValueError):
        raise ValueError(f"{literal(value)} is no list of columns. Give a list.") from None


class _Layout:
    """Where each feature is among the columns that reach the estimator."""

    def __init__(self, problem: Problem, encoding: Encoding) -> None:
        self.features = list(problem.X)
        #: The lists of columns that positions may count along, the likeliest first.
        self.orders = [list(problem.columns)]
        parts = [*chain.from_iterable(problem.groups(encoding).values())] or [
            Part("table", problem.columns[name]) for name in self.features
        ]
        #: The part that each column comes from. Text has as many as a fold has words.
        self.columns = [part for part in parts for _ in range(part.width)]
        self.is_unchanged = [part.column.name for part in self.columns] == self.features
        self.step: ColumnTransformer | None = None  #: To come between encoding and estimator.

    def expand_codes(self) -> None:
        """Add a step that fills gaps, and turns codes into the same indicators in every fold."""
        self._check_fixed("A setting by column")
        codes = self._codes([])
        others = [place for place in range(len(self.columns)) if place not in codes]
        levels = [list(range(len(self.columns[place].column.levels))) for place in codes]
        encoder = OneHotEncoder(categories=levels, handle_unknown="ignore", sparse_output=False)
        imputer = SimpleImputer(keep_empty_features=True)
        self.step = ColumnTransformer([("numbers", imputer, others), ("levels", encoder, codes)])
        expanded = [replace(self.columns[place], group=_INDICATORS) for place in codes]
        self.columns = [self.columns[place] for place in others]
        self.columns += [part for part in expanded for _ in part.column.levels]

    def move_to_front(self, places: list[int]) -> None:
        if places:
            self.step = ColumnTransformer(
                [("codes", "passthrough", places)], remainder="passthrough"
            )
            others = [part for place, part in enumerate(self.columns) if place not in places]
            self.columns = [*(self.columns[place] for place in places), *others]

    def translated(self, setting: str, value: Any) -> list[Any]:
        value = _parsed(value)
        if setting in _CATEGORICAL:
            return self._codes(self._names(setting, value))
        self._check_fixed(setting)
        if setting in _NEUTRAL:
            given = self._by_name(setting, value)
            return [self._value(setting, part, given) for part in self.columns]
        if setting not in _GROUPS:
            return self._places(self._names(setting, value))
        groups = [value] if all(map(np.isscalar, value)) else value
        return [*filter(None, (self._places(self._names(setting, group)) for group in groups))]

    def _codes(self, names: list[Hashable]) -> list[int]:
        """Return the places of the categories' codes, and of the named columns."""
        places = [place for place, part in enumerate(self.columns) if _is_code(part, names)]
        if any(part.flat for part in self.columns[: max(places, default=0)]):
            self._check_fixed("A list of categories")
        return places

    def _value(self, setting: str, part: Part, given: Mapping[Hashable, Any]) -> Any:
        name, neutral = part.column.name, _NEUTRAL[setting]
        value = given.get(name, neutral)
        if setting == "feature_types" and value == "c":
            return value if _is_code(part, given) else neutral
        if setting not in _MONOTONE or value == neutral:
            return value
        if part.group == "gaps":  # Which rows are missing has no direction.
            return neutral
        own = [other for other in self.columns if other.column.name == name]
        if part.group in (CATEGORIES, _INDICATORS) or part.learns_target:
            why = "is a category, whose levels have no order"
        elif sum(other.group != "gaps" for other in own) > 1:
            why = "becomes several columns"
        else:
            return value
        raise ValueError(
            f"{setting} cannot constrain {literal(name)}, which {why}. Leave it free, or make it "
            f'one number, as with types={{{literal(name)}: "number"}}.'
        )

    def _places(self, names: list[Hashable]) -> list[int]:
        return [place for place, part in enumerate(self.columns) if part.column.name in names]

    def _by_name(self, setting: str, values: Any) -> dict[Hashable, Any]:
        if hasattr(values, "items"):
            is_known = set(chain(*self.orders)).__contains__
            return {k if is_known(k) else self._name(setting, k): v for k, v in values.items()}
        if not (order := next((o for o in self.orders if len(o) == len(values)), None)):
            features = self.features
            raise ValueError(
                f"{setting} has {counted(len(values), 'value')} for "
                f"{counted(len(features), 'feature')}. Give a dict by name, of {listed(features)}."
            )
        return dict(zip(order, np.asarray(values).tolist(), strict=True))

    def _names(self, setting: str, columns: Any) -> list[Hashable]:
        """Return the columns that a mask, or a list of names and positions, picks."""
        if all(isinstance(item, bool | np.bool_) for item in columns) and len(columns):
            return [name for name, picked in self._by_name(setting, columns).items() if picked]
        return [self._name(setting, item) for item in columns]

    def _name(self, setting: str, item: Any) -> Hashable:
        order, known = self.orders[0], list(dict.fromkeys(chain(*self.orders)))
        if isinstance(item, Integral) or (item not in known and str(item).isdigit()):
            if 0 <= int(item) < len(order):
                return order[int(item)]
            hint = f"Positions run from 0 to {len(order) - 1}, along {listed(order)}."
        elif item in known:
            return item
        else:
            hint = suggestion(item, known)
        raise ValueError(f"{setting} names {literal(item)}, which is no column. {hint}")

    def _check_fixed(self, setting: str) -> None:
        if texts := [*{part.column.name: part for part in self.columns if part.flat}]:
            raise ValueError(
                f"{setting} needs a fixed place for each column, and {listed(texts)} becomes a "
                "column for each word that a fold has. Leave that out of features, or start a "
                "pipeline with a ColumnTransformer."
            )
