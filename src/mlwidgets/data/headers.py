"""Column names that scikit-learn takes, and the way back from the names that the user knows."""

from collections.abc import Container, Hashable
from itertools import chain, count
from typing import Any

import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion


def subject(name: Hashable) -> str:
    """Return a column's name at the start of a sentence."""
    return literal(name) if isinstance(name, str) else f"Column {name}"


def unused(name: str, taken: Container[str]) -> str:
    """Return ``name``, with a numeric suffix if it is taken."""
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def unique(texts: list[str]) -> list[str]:
    """Return the names, with a suffix on each repeat."""
    taken = set(texts)
    result: dict[str, None] = {}
    for text in texts:
        name = unused(text, taken) if text in result else text
        taken.add(name)
        result[name] = None
    return list(result)


def usable_names(columns: pd.Index) -> list[Hashable]:
    """Return unique names, that are all text or all integers."""
    names: list[Any] = columns.tolist()
    if {type(name) for name in names} in ({str}, {int}) and columns.is_unique:
        return names
    parts = (name if isinstance(name, tuple) else (name,) for name in names)
    return [*unique(["_".join(filter(None, map(str, levels))) for levels in parts])]


def resolve(name: Any, names: list[Hashable], given: list[Hashable], what: str) -> Hashable:
    """Find the name in ``names`` that the user means, who may know it as in ``given``."""
    if not isinstance(name, Hashable):
        raise TypeError(f"{what} must be a column name, not {type(name).__name__}.")
    for known in (given, names):
        for position, other in enumerate(known):
            alike = isinstance(other, bool) == isinstance(name, bool)
            if alike and (other is name or (other is not pd.NA and other == name)):
                return names[position]
    for other in names:
        if str(other).strip() == str(name).strip():
            return other
    raise ValueError(
        f"{what} {literal(name)} is not a column of the table. {suggestion(name, names)}"
    )
