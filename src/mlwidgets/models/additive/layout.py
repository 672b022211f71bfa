"""The terms that a table could have, laid out from its features alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from mlwidgets.data.kinds.date import CYCLES
from mlwidgets.data.kinds.kind import CATEGORIES
from mlwidgets.models.additive.terms import Axis, Located, Term, totals
from mlwidgets.models.preprocess import Groups

CURVE = "line", "bends", "ramps"
LEVELS, GAP, SPIKES, REPEATS, PAIR = "levels", "gap", "spikes", "repeats", "pair"
MOST_PLACES = 1_200  #: Knots and levels of all columns together, as far as they can be thinned.
FEWEST_KNOTS, MOST_KNOTS = 8, 48
MOST_LEVELS, MOST_REPEATS = 600, 60
SPIKE = 0.03  #: The share of rows from which zero, or the least or greatest value, gets a step.
REPEAT_ROWS = 5
TREND_SPANS = 100  #: How far a trend goes on, in spans of the training rows.
PAIR_KNOTS, PAIR_LEVELS, PAIR_CELLS = 7, 12, 72
PAIR_LINE = 1.5  #: The scale of a pair's straight shapes.
KNOT_POWER = 0.4  #: Knots grow as this power of the rows.


def encoded_axes(groups: Groups, preprocessor: Pipeline) -> Iterator[Axis]:
    """Yield an axis, with no places yet, for each part of the fitted preprocessing."""
    columns = preprocessor[-1]
    for name, parts in groups.items():
        step = columns.named_transformers_[name]
        for position, part in enumerate(parts):
            axis = Axis(part, columns.output_indices_[name].start + position, part.order)
            if part.flat:
                axis = replace(axis, labels=tuple(step[-1].get_feature_names_out()))
            elif part.group == CATEGORIES:
                axis = replace(axis, labels=tuple(step.categories_[position].tolist()))
            elif axis.cycle:
                names = (place.removeprefix("around 1 ") for place in CYCLES[axis.cycle].places)
                axis = replace(axis, labels=tuple(names))
            yield axis


def main_terms(axes: Sequence[Axis], X: np.ndarray, directions: Sequence[int]) -> list[Term]:
    """Return a term for each axis that varies, with as many places as the rows can inform."""
    for thinning in (1, 1.5, 2.5, 4, 8, 24):
        pairs = zip(axes, directions, strict=True)
        made = (_term(axis, X[:, axis.column], thinning, direction) for axis, direction in pairs)
        terms = [term for term in made if term]
        if sum(term.axes[0].size for term in terms if not term.axes[0].is_text) <= MOST_PLACES:
            break
    return terms


def _term(axis: Axis, x: np.ndarray, thinning: float, direction: int) -> Term | None:
    if axis.is_text:
        return Term((axis,), ("words",), (1.0,))
    values, counts = np.unique(x, return_counts=True)
    if len(values) < 2:
        return None
    if axis.part.group == CATEGORIES:
        common = np.sort(np.argsort(-counts, kind="stable")[: int(MOST_LEVELS / thinning)])
        return Term((replace(axis, steps=(_plain(values[common]),)),), (LEVELS,), (1.0,))
    steps: dict[str, tuple[float, ...]] = {}
    if np.isnan(values[-1]):
        steps[GAP], values, counts = (np.nan,), values[:-1], counts[:-1]
    if len(values) < 2:
        return Term((replace(axis, steps=(steps[GAP],), trend=False),), (GAP,), (1.0,))
    wanted = max(2, int(np.clip(len(x) ** KNOT_POWER, FEWEST_KNOTS, MOST_KNOTS) / thinning))
    knots = values if len(values) <= 1.5 * wanted else _spread_knots(values, counts, wanted)
    span, middle = np.ptp(knots), np.nanmedian(x)
    line = float(span / np.nanstd(x) / 4)
    scales = (line, 0.5, (len(knots) - 1) ** -0.5) if len(knots) > 2 else (1.0, 0.0, 0.0)
    if len(values) > 3 and thinning <= 4 and not direction:  # A step would turn a curve back.
        repeats = int(MOST_REPEATS / thinning) * (len(values) > len(knots) and not axis.trend)
        steps |= _steps(values, counts, repeats)
    gap = _plain(knots[[abs(knots - middle).argmin()]])[0]
    if trend := axis.trend and len(knots) > 2:
        knots = np.r_[knots[0] - TREND_SPANS * span, knots, knots[-1] + TREND_SPANS * span]
    axis = replace(axis, knots=_plain(knots), steps=tuple(steps.values()), gap=gap, trend=trend)
    return Term((axis,), (*CURVE, *steps), (*scales, *[1.0] * len(steps)), direction=direction)


def _steps(values: np.ndarray, counts: np.ndarray, most: int) -> dict[str, tuple[float, ...]]:
    """Return the values that may matter exactly: a common zero, floor or cap, and any repeats."""
    is_spike = (values == 0) | (values == values[0]) | (values == values[-1])
    is_spike &= counts >= max(SPIKE * counts.sum(), 3 * np.median(counts), REPEAT_ROWS)
    others = counts * ~is_spike
    often = np.sort(np.argsort(-others, kind="stable")[:most])
    often = often[others[often] >= REPEAT_ROWS]
    often = often if others[often].sum() >= others.sum() / 2 else often[:0]
    steps = {SPIKES: _plain(values[is_spike]), REPEATS: _plain(values[often])}
    return {kind: each for kind, each in steps.items() if each}


def _spread_knots(values: np.ndarray, counts: np.ndarray, count: int) -> np.ndarray:
    """Return short numbers at even ranks, and closer in the tails. Ties count for less."""
    ranks = np.cumsum(np.minimum(counts, counts.sum() / count))
    even = np.linspace(0, 1, count)
    levels = 0.6 * even + 0.4 * (1 - np.cos(np.pi * even)) / 2
    knots = np.unique([values[0], *values[np.searchsorted(ranks[:-1], levels * ranks[-1])]])
    room = np.minimum(np.diff(knots, prepend=-np.inf), np.diff(knots, append=np.inf))
    digits = -np.floor(np.log10(room / 3)).astype(int)
    short = np.array([round(*each) for each in zip(knots.tolist(), digits.tolist(), strict=True)])
    short += 10.0**-digits * ((short < values[0]) * 1 - (short > values[-1]))  # within the rows
    return np.array([round(*each) for each in zip(short.tolist(), digits.tolist(), strict=True)])


def _plain(values: np.ndarray) -> tuple[float, ...]:
    return tuple(int(v) if v.is_integer() and abs(v) < 1e15 else v for v in values.tolist())


class Pairing:
    """Makes the terms of pairs, on coarser axes than the columns' own."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.side = cache(self._side)
        self.located: dict[Axis, Located] = {}

    def term(self, first: Axis, second: Axis) -> Term:
        """Return the pair of two axes. Against a narrow one, the other keeps more places."""
        full = [len(axis.knots) - 2 * axis.trend or axis.size for axis in (first, second)]
        usual = (PAIR_KNOTS if axis.knots else PAIR_LEVELS for axis in (first, second))
        sizes, wider = list(map(min, full, usual)), int(full[1] > full[0])
        sizes[wider] = min(max(sizes[wider], PAIR_CELLS // sizes[1 - wider]), full[wider])
        made = list(map(self.side, (first, second), sizes))
        axes, sides = zip(*(made[::-1] if wider else made), strict=True)  # the wider one across
        return Term(axes, (PAIR,), (1.0,), sides)

    def _side(self, axis: Axis, size: int) -> tuple[Axis, dict[str, Any]]:
        """Return a coarser axis with centred shapes, so that a pair adds what curves cannot."""
        if axis.knots:
            places = np.linspace(axis.trend, len(axis.knots) - 1 - axis.trend, size).round()
            knots = tuple(axis.knots[int(place)] for place in places)
            axis = replace(axis, knots=knots, steps=(), trend=False)
            scales = [PAIR_LINE, 0, round((size - 1) ** -0.5, 2)] if size > 2 else [1, 0, 0]
        else:
            common = np.sort(np.argsort(-self._shares(axis), kind="stable")[:size])
            axis, scales = replace(axis, steps=(_plain(axis.exact[common]),)), [1]
        shares = self._shares(axis).round(2).tolist()
        return axis, {**axis.arguments, "scales": scales, "shares": shares}

    def _shares(self, axis: Axis) -> np.ndarray:
        self.located[axis] = axis.locate(self.X)
        return totals(self.located[axis], np.full(len(self.X), 1 / len(self.X)), axis.size)
