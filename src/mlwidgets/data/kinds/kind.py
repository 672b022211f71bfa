"""What a kind of column declares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from mlwidgets.data.columns import Column
from mlwidgets.data.parsing.steps import Reading
from mlwidgets.tasks import Task

#: Groups of columns that share their transformers, in the order of the encoded columns.
NUMBERS, RANKS, FLAGS, CATEGORIES = SHARED = "numbers", "ranks", "flags", "categories"


@dataclass(frozen=True)
class Use:
    """What a column is encoded for."""

    task: Task
    rows: int
    classes: int = 0
    linear: bool = False  #: The model has an intercept, so indicators leave out a reference.
    native: bool = False  #: The model is made of trees that take categories and gaps as they are.
    random_state: int = 0
    all_codes: bool = False  #: With ``native``: it takes any gaps, and any number of levels.


@dataclass(frozen=True, eq=False)
class Part:
    """Encoded columns that one feature gives: in a ``SHARED`` group, or by steps that it brings.

    Parts of one group go through the same steps together, unless they stand ``apart``.
    """

    group: str
    column: Column
    width: int = 1  #: At most.
    steps: Sequence[tuple[str, Any]] = ()  #: Unfitted, and made only of scikit-learn parts.
    terms: Callable[[Any], list[Any]] | None = None  #: Their names, from the fitted last step.
    order: tuple[Any, ...] = ()  #: The levels that become 0, 1, 2, …
    scaled: bool = False  #: Its steps are followed by the scaler.
    apart: bool = False
    flat: bool = False  #: Its steps take a Series.
    learns_target: bool = False

    def ranks(self, values: pd.Series) -> np.ndarray:
        """Return the place of each value in ``order``; NaN for a gap."""
        codes, uniques = pd.factorize(values)
        places = {level: place for place, level in enumerate(self.order)}
        return np.array([*(places.get(level, np.nan) for level in uniques.tolist()), np.nan])[codes]


class Kind:
    """How a column is recognised, cleaned, encoded, named in coefficients and typed in the probe.

    Scripts print the steps that ``read`` took and those that ``parts`` gives.
    """

    name: str
    numeric = False  #: Its clean values are amounts.

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        """Clean the column, or return None if it is of another kind. ``asked`` is ``types=``."""
        raise NotImplementedError

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        """Clean new values as the table's were."""
        raise NotImplementedError

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        """Yield what a model is given for the column."""
        raise NotImplementedError

    def shown(self, value: Any) -> str | None:
        """Write a clean value as people do, where that is not the value itself."""
        return None

    def typed(self, text: str, column: Column) -> Any:
        """Clean what was typed, or return None if it is a plain number or level."""
        return None

    def rounded(self, value: Any, column: Column) -> Any:
        """Round a value that was picked with the pointer to the column's own precision."""
        return value


def calling(method: str, *arguments: Any) -> FunctionTransformer:
    """Return a step that calls a pandas method, and so pickles with nothing of this package."""
    return FunctionTransformer(methodcaller(method, *arguments))
