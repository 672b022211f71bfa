"""The values of a crossed feature at which the Fit view draws a line each."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.axes import dimension
from mlwidgets.analysis.geometry.probe import SAMPLED_ROWS
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

FEW_NUMBERS = 4  #: A number with more values gets a line for the middle of each third of its rows.


@dataclass(frozen=True, eq=False)
class Levels:
    feature: Hashable
    values: tuple[Any, ...]
    places: np.ndarray  #: For each row of the table, the position of its value, or the nearest.


def crossed_pairs(fit: Fit) -> tuple[tuple[Hashable, Hashable], ...]:
    """Return the pairs that the model crosses."""
    return fit.study.problem.interactions * ("interactions" in fit.algorithm.options)


def crossed_with(fit: Fit, name: Hashable) -> Levels | None:
    """Return the levels of the feature that was last crossed with ``name``, if any was."""
    partners = [pair[pair[0] == name] for pair in crossed_pairs(fit) if name in pair]
    return _levels(fit.study.whole, partners[-1]) if partners else None


@cached
def _levels(study: Study, name: Hashable) -> Levels | None:
    problem, along = study.problem, dimension(study, name)
    if along.axis.levels:
        return Levels(name, along.axis.levels, np.rint(along.values).astype(np.int8))
    some = along.values[problem.sample(problem.train, SAMPLED_ROWS)]
    if not len(values := np.unique(some := some[~np.isnan(some)])):
        return None
    if len(values) > FEW_NUMBERS:
        thirds = np.unique(np.quantile(some, [1 / 6, 1 / 2, 5 / 6], method="nearest"))
        values = thirds if len(thirds) > 1 else values[[0, len(values) // 2]]
    places = np.digitize(
        np.nan_to_num(along.values, nan=some.mean()), (values[1:] + values[:-1]) / 2
    )
    return Levels(name, tuple(values.tolist()), places.astype(np.int8))
