"""Levels with no order: words, booleans and codes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from mlwidgets.data.columns import Column
from mlwidgets.data.identifiers import are_numbered_levels
from mlwidgets.data.kinds.kind import CATEGORIES, FLAGS, RANKS, Kind, Part, Use
from mlwidgets.data.kinds.number import conformed_numbers
from mlwidgets.data.parsing.cleaning import TEXT, to_flag
from mlwidgets.data.parsing.dtypes import is_flag, plain_flags, plain_numbers
from mlwidgets.data.parsing.gaps import refuse_lost
from mlwidgets.data.parsing.levels import level_rules, tidied, to_levels
from mlwidgets.data.parsing.spelling import is_padded
from mlwidgets.data.parsing.steps import Reading

MANY_LEVELS = 50  #: With more, a level is encoded by the mean target of its rows.
MOST_LEVELS = 100  #: The same for a linear model. With no target, rarer levels are pooled.


class Category(Kind):
    name = "category"

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        values, exact = reading.values, asked or reading.declared
        if is_flag(values):
            return plain_flags(reading)
        if values.dtype.kind in "mM":
            return reading.as_text()
        if values.dtype.kind in "iuf":
            reading = plain_numbers(reading)
            coded = are_numbered_levels(reading)
        else:
            coded = not reading.target and is_padded(reading.tally[0])
            reading = tidied(reading, merge=not exact)
        if coded and not exact:
            undo = "Read as a number", "types", "number"
            return reading.noting("codes", "holds codes, which were read as a category", undo=undo)
        return reading

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        dtype = reading.values.dtype
        if dtype == TEXT:
            return to_levels(values, **level_rules(reading, column.levels))
        if dtype.kind in "iuf":
            return conformed_numbers(values, reading)
        clean = to_flag(values)
        refuse_lost(values, clean, reading, "True or False")
        return clean

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        supervised = use.task.supervised
        many = column.distinct > (MOST_LEVELS if use.linear else MANY_LEVELS)
        if len(column.levels) == 2 and not column.n_missing:
            # One column, as 0 and 1 would be. Scaled, it would split every cluster in two.
            order = tuple(sorted(column.levels))
            names = [f"{column.name} = {order[1]}"]
            yield Part(RANKS if supervised else FLAGS, column, terms=lambda _: names, order=order)
        elif supervised and many and not use.all_codes:
            width = use.classes if use.classes > 2 else 1
            steps = [("mean", _target_encoder(use))]
            means = [f"share of class {n + 1}" for n in range(width)]
            names = [
                f"{column.name} ({mean})" for mean in (means if width > 1 else ["mean target"])
            ]
            yield Part(
                "means", column, width, steps, lambda _: names, scaled=True, learns_target=True
            )
        else:
            width = 1 if use.native else min(column.distinct + 1, MOST_LEVELS)
            yield Part(CATEGORIES, column, width)


def _target_encoder(use: Use) -> Any:
    """Return an encoder that gives each training row the mean target of other rows."""
    encoder = TargetEncoder(target_type="continuous" if use.task.has_amounts else "auto")
    if encoder.random_state is None:  # It takes either a seed or a splitter, never both.
        return encoder.set_params(random_state=use.random_state)
    return encoder.set_params(cv=KFold(5, shuffle=True, random_state=use.random_state))
