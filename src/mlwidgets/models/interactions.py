"""Pairs of features to cross, and the scikit-learn steps that give a linear model their products.

A crossed category has the same indicators in every fold, so that each product has a fixed place.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.kinds.category import MANY_LEVELS
from mlwidgets.data.kinds.kind import NUMBERS, Part
from mlwidgets.models.preprocess import Encoding, Groups, Pair, group_steps

LEVELS, PAIR = "levels", "pair"  #: The groups of a crossed category, and of a pair's products.
SIDES = ("first", "second")
MOST_PRODUCTS = 500  #: Of one pair.


def crossed_width(column: Column) -> int | None:
    """Count the columns that a feature brings to a pair; None if it cannot be crossed."""
    if KINDS[column.kind].numeric or column.order:
        return 1
    if column.kind != "category" or column.distinct > MANY_LEVELS:
        return None
    return max(column.distinct + bool(column.n_missing) - 1, 1)


def can_cross(one: Column, other: Column) -> bool:
    return 0 < (crossed_width(one) or 0) * (crossed_width(other) or 0) <= MOST_PRODUCTS


def crossed_levels(column: Column, values: pd.Series) -> list[Any]:
    """Return the levels among ``values``, with the reference first and any gap last."""
    present = set(values.dropna().unique().tolist())
    known = sorted(level for level in column.levels if level in present)
    by_text = {str(level): level for level in known}
    reference = [by_text[n] for n in (*map(str, column.declared), *by_text) if n in by_text][:1]
    others = [level for level in known if level not in reference]  # as the encoder wants numbers
    return [*reference, *others, *[np.nan] * values.hasnans]


def crossed(groups: Groups, encoding: Encoding, levels: Mapping[Hashable, list[Any]]) -> Groups:
    """Add the products of ``encoding.interactions``, given the ``levels`` of its categories."""
    parts: dict[Hashable, Part] = {}
    for part in (part for each in groups.values() for part in each):
        parts.setdefault(part.column.name, part)
    varied = {name: each for name, each in levels.items() if len(each) > 1}
    groups = {
        name: [part for part in each if part.column.name not in varied]
        for name, each in groups.items()
    }
    for number, (name, each) in enumerate(varied.items(), 1):
        parts[name] = _indicators(parts[name].column, each[1:])
        groups[f"{LEVELS}_{number}"] = [parts[name]]
    for number, pair in enumerate(encoding.interactions, 1):
        one, other = (parts[name] for name in pair)
        in_polynomial = encoding.degree > 1 and one.group == other.group == NUMBERS
        if not in_polynomial and all(name in varied or name not in levels for name in pair):
            groups[f"{PAIR}_{number}"] = _products(one, other, replace(encoding, degree=1))
    return {name: each for name, each in groups.items() if each}


def crossed_names(pairs: Sequence[Pair]) -> list[Hashable]:
    return list(dict.fromkeys(name for pair in pairs for name in pair))


def level_name(feature: Hashable, level: Any) -> str:
    return f"{feature} = {'(missing)' if pd.isna(level) else level}"


def _indicators(column: Column, levels: list[Any], sparse: bool = False) -> Part:
    """Return a column for each of ``levels``. Any other level counts as the reference."""
    encoder = OneHotEncoder(categories=[levels], handle_unknown="ignore", sparse_output=sparse)
    names = [level_name(column.name, level) for level in levels]
    return Part(LEVELS, column, len(levels), [("indicators", encoder)], lambda _: names)


def _products(one: Part, other: Part, encoding: Encoding) -> list[Part]:
    """Return the two parts of a pair's group: the first holds its steps and its width."""
    width, sides = one.width + other.width, []
    for position, (side, part) in enumerate(zip(SIDES, (one, other), strict=True)):
        if part.group == LEVELS:  # Sparse, as most products of its own columns are zero.
            part = _indicators(part.column, part.steps[0][1].categories[0], sparse=width > 2)
        steps = group_steps([part], None, encoding)
        sides.append((side, Pipeline(steps) if len(steps) > 1 else steps[0][1], [position]))
    steps = [
        ("sides", ColumnTransformer(sides, **({"sparse_threshold": 1} if width > 2 else {}))),
        ("products", PolynomialFeatures((2, 2), interaction_only=True, include_bias=False)),
    ]
    if width > 2:
        pairs = enumerate(combinations(range(width), 2))
        across = [place for place, (left, right) in pairs if left < one.width <= right]
        keep = ColumnTransformer([("across", "passthrough", across)], sparse_threshold=0)
        steps.append(("keep", keep))
    return [Part(PAIR, one.column, one.width * other.width, steps), Part(PAIR, other.column, 0)]
