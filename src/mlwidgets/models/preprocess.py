"""The scikit-learn steps that turn a table's columns into a model's numbers."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

SCALERS: dict[str, Any] = {
    "standard": StandardScaler,
    "minmax": MinMaxScaler,
    "centre": partial(StandardScaler, with_std=False),
}
MOST_LEVELS = 50  #: Beyond this many, a category's rarest levels are pooled.
RARE_LEVEL_ROWS = 5  #: Levels with fewer rows are pooled, in tables of ``POOL_FROM_ROWS`` or more.
POOL_FROM_ROWS = 100


@dataclass(frozen=True)
class Encoding:
    """Everything that decides the preprocessing, apart from the columns themselves."""

    scale: str | None = "standard"
    degree: int = 1  #: Polynomial terms of the numeric columns.
    reference_level: bool = False  #: Drop each category's first level, as linear models do.
    keep_origin: bool = False  #: Scale without shifting, for a model with no intercept.
    raw: bool = False  #: Hand over the DataFrame, for a pipeline that reads columns itself.


def preprocessing(
    features: tuple[Hashable, ...], categories: frozenset[Hashable], rows: int, encoding: Encoding
) -> list[tuple[str, Any]]:
    """Unfitted pipeline steps. Their output is dense: numeric terms first, then the categories."""
    if encoding.raw:
        return [("prepare", "passthrough")]
    numeric: list[tuple[str, Any]] = [("impute", SimpleImputer(keep_empty_features=True))]
    if encoding.scale:
        numeric.append(("scale", _scaler(encoding.scale, encoding.keep_origin)))
    if encoding.degree > 1:
        numeric.append(("terms", PolynomialFeatures(encoding.degree, include_bias=False)))
        if encoding.scale:
            numeric.append(("rescale", _scaler(encoding.scale, encoding.keep_origin)))
    if not categories:
        return numeric

    # ColumnTransformer takes integers for positions, so only text names can select by name.
    by_name = all(isinstance(name, str) for name in features)
    keys = {name: name if by_name else position for position, name in enumerate(features)}
    encoder = OneHotEncoder(
        drop="first" if encoding.reference_level else None,
        handle_unknown="infrequent_if_exist",
        min_frequency=_fewest_rows(rows),
        max_categories=MOST_LEVELS,
        sparse_output=False,
    )
    parts = [
        ("numbers", Pipeline(numeric), [keys[name] for name in keys if name not in categories]),
        ("categories", encoder, [keys[name] for name in keys if name in categories]),
    ]
    return [("prepare", ColumnTransformer([part for part in parts if part[2]]))]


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
