"""An additive model's terms along axes in the user's units: curves, and maps of pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from mlwidgets.analysis.additive.fitted import Effects, additive_of, effects_of
from mlwidgets.analysis.geometry.axes import MOST_AXIS_LEVELS, OTHER, Axis, spread_out
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.models.additive import terms
from mlwidgets.models.additive.terms import Term
from mlwidgets.runtime.cache import cached

BINS, POINTS = 36, 40
GAP_AT = 0.96  #: Where gaps stand on an axis of numbers, which is lengthened for them.
NORMAL_95 = 1.96


@dataclass(frozen=True, eq=False)
class Ruler:
    """Places an encoded column on an axis. If that has levels, ``codes`` are theirs."""

    source: terms.Axis
    axis: Axis
    codes: np.ndarray
    has_gaps: bool = False  #: Whether it has a place for them, beyond its numbers.

    def fractions(self, X: np.ndarray) -> np.ndarray:
        """Return where encoded rows stand. A text stands at its first word that is shown."""
        if not self.axis.levels:
            x = X[:, self.source.column]
            return np.where(np.isnan(x), GAP_AT, self.axis.fraction(x).clip(0, 1))
        if self.source.is_text:
            held = X[:, self.source.column + self.codes] > 0
            return self.axis.fraction(np.c_[held, np.ones(len(X))].argmax(axis=1))
        places = pd.Index(self.codes).get_indexer(X[:, self.source.column])
        return self.axis.fraction(np.where(places < 0, len(self.axis.levels) - 1, places))

    def encoded(self, fractions: np.ndarray) -> np.ndarray:
        values = self.axis.value(fractions)
        if ties := self.axis.ties:
            return np.array(ties)[abs(values[:, None] - ties).argmin(axis=1)]
        if not self.axis.levels:
            return values
        return np.append(self.codes, -1)[np.rint(values).astype(int).clip(0, len(self.codes))]


@dataclass(frozen=True, eq=False)
class Trace:
    """Heights by place and output, at fractions of an axis, with half their 95% band."""

    x: np.ndarray
    y: np.ndarray
    margin: np.ndarray


@dataclass(frozen=True, eq=False)
class Panel:
    """A term, and how it is laid out at any smoothness."""

    term: Term
    rulers: tuple[Ruler, ...]
    crowding: np.ndarray  #: Of rows, by bin or by level, from 0 to 1. A pair's has two axes.
    strength: float

    def traces(self, effects: Effects, covariance: np.ndarray | None) -> tuple[Trace, Trace]:
        """Return the line, and the dots of levels, exact values and gaps."""
        (ruler,), term = self.rulers, self.term
        source, axis = ruler.source, ruler.axis

        def trace(x: np.ndarray, weights: np.ndarray) -> Trace:
            weights = weights - effects.shares[term]
            variance = 0 if covariance is None else ((weights @ covariance) * weights).sum(axis=1)
            margin = NORMAL_95 * np.sqrt(np.clip(variance, 0, None)) + 0 * x
            return Trace(x, weights @ effects.heights[term], margin)

        none = trace(np.empty(0), np.empty((0, source.size)))
        if axis.levels:
            places = axis.fraction(np.arange(len(ruler.codes)))
            return none, trace(places, _level_weights(source, ruler.codes, effects.rows))
        at = np.nan_to_num(axis.fraction(source.exact), nan=GAP_AT)
        dots = trace(at, source.weights(source.exact))
        if not source.knots:
            return none, dots
        ends = axis.fraction(effects.rows[:, source.column])
        knots = axis.fraction(source.knots[source.trend : len(source.knots) - source.trend])
        low, high = np.nanmin(np.r_[ends, knots]), np.nanmax(np.r_[ends, knots])
        x = np.union1d(np.linspace(low, high, POINTS), knots)
        weights = source.weights(axis.value(x))
        weights[:, len(source.knots) :] = 0
        return trace(x, weights), dots

    def surface(self, effects: Effects, shape: tuple[int, int]) -> np.ndarray:
        """Return a pair's heights by row from the bottom, by column and by output."""
        first, second = (
            ruler.source.weights(ruler.encoded((np.arange(size) + 0.5) / size))
            for ruler, size in zip(self.rulers, shape[::-1], strict=True)
        )
        table = effects.heights[self.term].reshape(first.shape[1], second.shape[1], -1)
        heights = np.einsum("xi,ijo,yj->yxo", first, table, second, optimize=True)
        return heights - effects.average(self.term)


def _level_weights(source: terms.Axis, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return each level's weights by place. A word has its usual weight in the texts with it."""
    if not source.is_text:
        return source.weights(codes)
    own = rows[:, source.column + codes]
    usual = own.sum(axis=0) / np.count_nonzero(own, axis=0).clip(1)
    others = rows[:, source.column : source.column + source.size].mean(axis=0)
    return np.where(np.arange(source.size) == codes[:, None], usual[:, None], others)


def panels(fit: Fit) -> tuple[list[Panel], tuple[float, float]]:
    """Return the terms, strongest first, and the span of their heights: at the usual smoothness."""
    return _panels(Fit(fit.study, fit.algorithm, {"pairs": fit.values["pairs"]}))


@cached
def covariances(fit: Fit) -> dict[Term, np.ndarray]:
    """Return that of each term's heights; none for three or more classes, which get no bands."""
    model = additive_of(fit)
    return model.covariances() if len(model.intercept) == 1 else {}


@cached
def _panels(fit: Fit) -> tuple[list[Panel], tuple[float, float]]:
    effects, made, heights = effects_of(fit), [], [np.zeros(1)]
    for term in effects.heights:
        rulers = tuple(_ruler(fit.study, axis, term, effects) for axis in term.axes)
        counts = _crowding(rulers, effects.rows)
        added = effects.read(term, effects.rows)
        made.append(Panel(term, rulers, counts / counts.max(), float(added.std(axis=0).sum())))
        if not term.sides:
            heights += [trace.y.ravel() for trace in made[-1].traces(effects, None)]
    every = np.concatenate(heights)
    return sorted(made, key=lambda panel: -panel.strength), (every.min(), every.max())


def _crowding(rulers: tuple[Ruler, ...], rows: np.ndarray) -> np.ndarray:
    """Count rows in bins. A few distinct values get thin bars, and a pair's counts are blurred."""
    places = [ruler.fractions(rows) for ruler in rulers]
    distinct = [len(np.unique(each)) for each in places]
    if len(rulers) == 1:
        thin = 3 * (len(rulers[0].axis.levels) or BINS)
        return np.histogram(places[0], thin if distinct[0] < 2 * BINS else BINS, (0, 1))[0]
    bins = [len(ruler.axis.levels) or BINS for ruler in rulers]
    blur = [0 if r.axis.levels else max(2, 12 / n) for r, n in zip(rulers, distinct, strict=True)]
    return gaussian_filter(np.histogramdd(np.column_stack(places), bins, [(0, 1)] * 2)[0], blur).T


def _ruler(study: Study, source: terms.Axis, term: Term, effects: Effects) -> Ruler:
    x, labels = effects.rows[:, source.column], source.labels
    if source.cycle == "hour":
        return Ruler(source, Axis(source.title, -0.5, 23.5, whole=True), np.empty(0))
    if not labels:
        axis, has_gaps = spread_out(study.whole, source.name).axis, np.isnan(source.exact).any()
        axis = axis.within((axis.low, float(axis.value(1.1)))) if has_gaps else axis
        return Ruler(source, axis, np.empty(0), has_gaps)
    heights = effects.heights[term][:, -1]
    if source.is_text:
        codes = np.argsort(-abs(heights) * np.sqrt(effects.shares[term]))[:MOST_AXIS_LEVELS]
        codes, has_more = codes[np.argsort(heights[codes])], True
    else:
        counts = pd.Series(x[x != -1]).value_counts(dropna=False)
        known = counts[counts.index.isin(source.exact) | bool(source.knots)]
        codes = np.sort(known.index[:MOST_AXIS_LEVELS].to_numpy())
        has_more = len(counts) > len(codes)
        if not (source.knots or term.sides):
            codes = codes[np.argsort(source.weights(codes) @ heights)]
    levels: list[Any] = [np.nan if np.isnan(code) else labels[int(code)] for code in codes]
    levels += [OTHER] * has_more
    return Ruler(source, Axis(source.title, -0.5, len(levels) - 0.5, levels=tuple(levels)), codes)
