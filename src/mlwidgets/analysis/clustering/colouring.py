"""Gives each cluster the colour that its rows had before, whatever its number is now."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from mlwidgets.analysis.clustering.grouping import NOISE, Grouping, cluster_count, overlaps
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.cache import cached

REMEMBERED = 12
PAST_WEIGHT = 0.75  #: Of earlier pictures against the last, so a merged group splits as it was.


@dataclass(frozen=True, eq=False)
class Colouring:
    """``colours`` has a place in the palette for each cluster, and then -1 for noise."""

    colours: np.ndarray
    painted: tuple[Grouping, ...]  #: Rows by colour: in this picture, then in earlier ones.
    of: Hashable  #: The key of the fit.


def coloured(fit: Fit, last: Colouring | None, palette_size: int) -> Colouring:
    return last if last and last.of == fit.key else _coloured(fit, last, palette_size)


@cached
def _coloured(fit: Fit, last: Colouring | None, palette_size: int) -> Colouring:
    now, count = Grouping.of(fit), cluster_count(fit)
    colours = np.arange(count) % palette_size
    past = [] if last is None else [g for g in last.painted[1:] if g.shares_rows(now)]
    if last is not None:
        past.insert(0, replace(now, groups=last.painted[0].at(now)))
        shared = [overlaps(now.groups, g.groups, (count, palette_size)).toarray() for g in past]
        worth = shared[0] + PAST_WEIGHT * np.max(shared, axis=0)
        # More clusters than colours must share them; a new group takes the first that is free.
        colours = np.where(worth.max(axis=1, initial=0) > 0.5, worth.argmax(axis=1), colours)
        clusters, chosen = linear_sum_assignment(
            np.where(worth > 0.1, worth, 0) - 1e-6 * np.arange(palette_size), maximize=True
        )
        colours[clusters] = chosen
    colours = np.append(colours, NOISE).astype(np.int8)
    painted = replace(now, groups=colours[now.groups].astype(int))
    others = [g for g in past if not np.array_equal(g.groups, painted.groups)]
    return Colouring(colours, (painted, *others[:REMEMBERED]), fit.key)
