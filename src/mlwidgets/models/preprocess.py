"""The scikit-learn steps that turn a table's columns into a model's numbers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.kinds.category import MOST_LEVELS
from mlwidgets.data.kinds.kind import CATEGORIES, NUMBERS, RANKS, SHARED, Part, Use, calling

Steps = list[tuple[str, Any]]
Pair = tuple[Hashable, Hashable]  #: Of features.
Groups = dict[str, list[Part]]  #: By the name of their transformer, in the order of its output.

SCALERS: dict[str, Any] = {
    "standard": StandardScaler,
    "minmax": MinMaxScaler,
    "centre": partial(StandardScaler, with_std=False),
}


@dataclass(frozen=True)
class Encoding:
    """Everything that decides the preprocessing, apart from the columns themselves."""

    scale: str | None = "standard"
    degree: int = 1  #: Polynomial terms of the numeric columns.
    reference_level: bool = False  #: Drop each category's first level, as linear models do.
    keep_origin: bool = False  #: Scale without shifting, for a model with no intercept.
    raw: bool = False  #: Hand over the DataFrame, for a pipeline that reads columns itself.
    flat: bool = False  #: With ``raw``, hand over the only column, for a pipeline that reads text.
    native: bool = False  #: Keep gaps, and give each category one column of codes.
    all_codes: bool = False  #: With ``native``: fill no gap, and code even many levels.
    interactions: tuple[Pair, ...] = ()  #: Add the products of these.
    weighted: bool = False  #: Whether it is fitted with weights. ``Problem`` says so.

    @property
    def fills_by_weight(self) -> bool:
        """Whether gaps in numbers get the weighted mean, which needs a scaling that shifts."""
        return self.weighted and bool(self.scale) and not (self.keep_origin or self.native)


def grouped(columns: Sequence[Column], use: Use) -> Groups:
    """Return the parts that the features give, gathered by the transformer that they share."""
    groups: Groups = {name: [] for name in SHARED}
    for column in columns:
        for part in KINDS[column.kind].parts(column, use):
            taken = part.apart and part.group in groups
            name = f"{part.group}_{len(groups)}" if taken else part.group
            groups.setdefault(name, []).append(part)
    used = [(name, parts) for name, parts in groups.items() if parts]
    return dict(sorted(used, key=lambda group: group[1][0].flat and use.all_codes))


def preprocessing(
    columns: Sequence[Column], groups: Groups, min_frequency: int | None, encoding: Encoding
) -> Steps:
    """Return unfitted pipeline steps. Their output is dense, and starts with the numeric terms."""
    if encoding.raw:
        return _raw_steps(columns, encoding.flat)
    if list(groups) == [NUMBERS] and not encoding.native:
        return _number_steps(groups[NUMBERS], encoding)

    # ColumnTransformer takes integers for positions, so only text names can select by name.
    by_name = all(isinstance(column.name, str) for column in columns)
    keys: dict[Hashable, Any] = {c.name: c.name if by_name else n for n, c in enumerate(columns)}
    transformers = []
    for name, parts in groups.items():
        steps = group_steps(parts, min_frequency, encoding) or [(name, "passthrough")]
        alone = len(steps) == 1 and (name != NUMBERS or encoding.native)
        chosen = [keys[part.column.name] for part in parts]
        transformer = steps[0][1] if alone else Pipeline(steps)
        transformers.append((name, transformer, chosen[0] if parts[0].flat else chosen))
    dense = {"sparse_threshold": 0} if any(parts[0].flat for parts in groups.values()) else {}
    return [("prepare", ColumnTransformer(transformers, **dense))]


def group_steps(parts: list[Part], min_frequency: int | None, encoding: Encoding) -> Steps:
    """Return the unfitted steps of one group."""
    first = parts[0]
    unknown = {"handle_unknown": "use_encoded_value", "unknown_value": np.nan}
    if first.group == NUMBERS:
        return _number_steps(parts, encoding)
    if first.order:
        ranks = OrdinalEncoder(categories=[list(part.order) for part in parts], **unknown)
        return [("rank", ranks), *_filling(encoding), *_scaling(encoding) * (first.group == RANKS)]
    if first.group != CATEGORIES:
        return [*first.steps, *_scaling(encoding) * first.scaled]
    if encoding.native:
        return [
            (
                "codes",
                OrdinalEncoder(**unknown | ({"unknown_value": -1} if encoding.all_codes else {})),
            )
        ]
    encoder = OneHotEncoder(
        drop="first" if encoding.reference_level else None,
        handle_unknown="infrequent_if_exist",
        min_frequency=min_frequency,
        max_categories=MOST_LEVELS,
        sparse_output=False,
    )
    return [("indicators", encoder)]


def _number_steps(parts: list[Part], encoding: Encoding) -> Steps:
    steps = _filling(encoding) + _scaling(encoding)
    if encoding.fills_by_weight and any(part.column.n_missing for part in parts):
        # An imputer takes no weights, but after this scaler their weighted mean is zero.
        zeros = SimpleImputer(strategy="constant", fill_value=0, keep_empty_features=True)
        steps[:1] = ("centre", SCALERS["centre"]()), ("impute", zeros)
    if encoding.degree > 1:
        steps.append(("terms", PolynomialFeatures(encoding.degree, include_bias=False)))
        steps += _scaling(encoding, "rescale")
    return steps


def _filling(encoding: Encoding) -> Steps:
    return [] if encoding.native else [("impute", SimpleImputer(keep_empty_features=True))]


def _scaling(encoding: Encoding, name: str = "scale") -> Steps:
    return [(name, _scaler(encoding.scale, encoding.keep_origin))] if encoding.scale else []


def _raw_steps(columns: Sequence[Column], flat: bool) -> Steps:
    """Return the steps before a user's own pipeline, which gets a pandas categorical as one."""
    if flat:
        return [("prepare", calling("squeeze", "columns")), ("fill", calling("fillna", ""))]
    dtypes = {
        column.name: pd.CategoricalDtype(column.order, ordered=True) if column.order else "category"
        for column in columns
        if column.declared and column.levels
    }
    return [("prepare", calling("astype", dtypes) if dtypes else "passthrough")]


def _scaler(scale: str, keep_origin: bool) -> Any:
    if keep_origin:
        return StandardScaler(with_mean=False) if scale == "standard" else MaxAbsScaler()
    return SCALERS[scale]()
