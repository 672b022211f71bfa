"""The scikit-learn steps that turn a table's columns into a model's numbers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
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
Groups = dict[str, list[Part]]  #: By the name of their transformer, in the order of its output.

SCALERS: dict[str, Any] = {
    "standard": StandardScaler,
    "minmax": MinMaxScaler,
    "centre": partial(StandardScaler, with_std=False),
}
RARE_LEVEL_ROWS = 5  #: Levels with fewer rows are pooled, in tables of ``POOL_FROM_ROWS`` or more.
POOL_FROM_ROWS = 100
_OUTLINE_ROWS = 5_000
_FITTED_CELLS = 500_000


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


def grouped(columns: Sequence[Column], use: Use) -> Groups:
    """The parts that the features give, gathered by the transformer that they share."""
    groups: Groups = {name: [] for name in SHARED}
    for column in columns:
        for part in KINDS[column.kind].parts(column, use):
            taken = part.apart and part.group in groups
            groups.setdefault(f"{part.group}_{len(groups)}" if taken else part.group, []).append(
                part
            )
    return {name: parts for name, parts in groups.items() if parts}


def preprocessing(
    columns: Sequence[Column], groups: Groups, rows: int, encoding: Encoding
) -> Steps:
    """Unfitted pipeline steps. Their output is dense, and starts with the numeric terms."""
    if encoding.raw:
        return _handing_over(columns, encoding.flat)
    if list(groups) == [NUMBERS] and not encoding.native:
        return _number_steps(encoding)

    # ColumnTransformer takes integers for positions, so only text names can select by name.
    by_name = all(isinstance(column.name, str) for column in columns)
    keys: dict[Hashable, Any] = {c.name: c.name if by_name else n for n, c in enumerate(columns)}
    transformers = []
    for name, parts in groups.items():
        steps = group_steps(parts, rows, encoding) or [(name, "passthrough")]
        alone = len(steps) == 1 and (name != NUMBERS or encoding.native)
        chosen = [keys[part.column.name] for part in parts]
        transformers.append(
            (
                name,
                steps[0][1] if alone else Pipeline(steps),
                chosen[0] if parts[0].flat else chosen,
            )
        )
    dense = {"sparse_threshold": 0} if any(parts[0].flat for parts in groups.values()) else {}
    return [("prepare", ColumnTransformer(transformers, **dense))]


def fitted_by_group(preprocessor: Pipeline, X: pd.DataFrame, rows: np.ndarray) -> Pipeline:
    """As ``fit``, which would also build every group's output and a joined copy of them all."""
    joiner = preprocessor[0]
    if not isinstance(joiner, ColumnTransformer):
        return _fitted_by_column(preprocessor, X, list(range(X.shape[1])), rows)
    preprocessor.fit(X.iloc[rows[:: len(rows) // _OUTLINE_ROWS + 1]])
    start = 0
    for name, transformer, keys in joiner.transformers_:
        if name == NUMBERS and isinstance(transformer, Pipeline):
            _fitted_by_column(transformer, X, keys, rows)
        else:
            transformer.fit(_columns(X, keys).iloc[rows])
        width = transformer.transform(_columns(X.iloc[rows[:1]], keys)).shape[1]
        joiner.output_indices_[name], start = slice(start, start + width), start + width
    return preprocessor


def _columns(X: pd.DataFrame, keys: Any) -> Any:
    return X[keys] if isinstance(np.ravel(keys)[0], str) else X.iloc[:, keys]


def _fitted_by_column(
    steps: Pipeline, X: pd.DataFrame, keys: list[Any], rows: np.ndarray
) -> Pipeline:
    """Filling and scaling take three copies of the numbers to fit, but treat each column alone."""
    if "terms" in steps.named_steps:
        return steps.fit(_columns(X, keys).iloc[rows])
    size = max(1, _FITTED_CELLS // len(rows))
    blocks = (_columns(X, keys[at : at + size]).iloc[rows] for at in range(0, len(keys), size))
    parts = [clone(steps).fit(block) for block in blocks]
    for step, *fitted in zip(steps, *parts, strict=True):
        for name, value in vars(fitted[0]).items():
            by_column = isinstance(value, np.ndarray)
            setattr(step, name, np.hstack([vars(f)[name] for f in fitted]) if by_column else value)
        step.n_features_in_ = len(keys)
    return steps


def group_steps(parts: list[Part], rows: int, encoding: Encoding) -> Steps:
    first = parts[0]
    unknown = {"handle_unknown": "use_encoded_value", "unknown_value": np.nan}
    if first.group == NUMBERS:
        return _number_steps(encoding)
    if first.order:
        ranks = OrdinalEncoder(categories=[list(part.order) for part in parts], **unknown)
        return [("rank", ranks), *_filling(encoding), *_scaling(encoding) * (first.group == RANKS)]
    if first.group != CATEGORIES:
        return [*first.steps, *_scaling(encoding) * first.scaled]
    if encoding.native:
        return [("codes", OrdinalEncoder(**unknown))]
    encoder = OneHotEncoder(
        drop="first" if encoding.reference_level else None,
        handle_unknown="infrequent_if_exist",
        min_frequency=_fewest_rows(rows),
        max_categories=MOST_LEVELS,
        sparse_output=False,
    )
    return [("indicators", encoder)]


def _number_steps(encoding: Encoding) -> Steps:
    steps = _filling(encoding) + _scaling(encoding)
    if encoding.degree > 1:
        steps.append(("terms", PolynomialFeatures(encoding.degree, include_bias=False)))
        steps += _scaling(encoding, "rescale")
    return steps


def _filling(encoding: Encoding) -> Steps:
    return [] if encoding.native else [("impute", SimpleImputer(keep_empty_features=True))]


def _scaling(encoding: Encoding, name: str = "scale") -> Steps:
    return [(name, _scaler(encoding.scale, encoding.keep_origin))] if encoding.scale else []


def _handing_over(columns: Sequence[Column], flat: bool) -> Steps:
    """The user's own pipeline gets a pandas categorical as one."""
    if flat:
        return [("prepare", calling("squeeze", "columns")), ("fill", calling("fillna", ""))]
    dtypes = {
        column.name: pd.CategoricalDtype(column.order, ordered=True) if column.order else "category"
        for column in columns
        if column.declared and column.levels
    }
    return [("prepare", calling("astype", dtypes) if dtypes else "passthrough")]


def sorted_codes(values: pd.Series) -> tuple[np.ndarray, int]:
    """Each row's level in the encoders' order, and how many there are. The last is for gaps."""
    codes, found = values.array.factorize()
    places = np.argsort(np.argsort(np.asarray(found, dtype=object)))
    return np.append(places, len(found))[codes], len(found) + 1


def level_columns(counts: np.ndarray, rows: int) -> np.ndarray:
    """The column that the one-hot encoder gives each level of a category, or -1 for none.

    ``counts`` are the rows fitted on at each level, in sorted order; ``rows`` is as above. A
    reference level takes one from every column.
    """
    seen = counts > 0
    frequent = counts >= (_fewest_rows(rows) or 1)
    if frequent.sum() >= MOST_LEVELS:
        frequent[np.argsort(counts, kind="stable")[: 1 - MOST_LEVELS]] = False
    pooled = frequent.sum() if (seen & ~frequent).any() else -1
    return np.where(frequent, np.cumsum(frequent) - 1, pooled)


def _fewest_rows(rows: int) -> int | None:
    return RARE_LEVEL_ROWS if rows >= POOL_FROM_ROWS else None


def _scaler(scale: str, keep_origin: bool) -> Any:
    if keep_origin:
        return StandardScaler(with_mean=False) if scale == "standard" else MaxAbsScaler()
    return SCALERS[scale]()
