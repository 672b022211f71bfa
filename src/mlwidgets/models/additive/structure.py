"""Learn a model's structure from its rows: the link, the pairs, the steps and every scale."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from mlwidgets.models.additive.design import Design, Sample
from mlwidgets.models.additive.evidence import Evidence, maximise
from mlwidgets.models.additive.layout import REPEATS, SPIKES, Pairing
from mlwidgets.models.additive.links import Link
from mlwidgets.models.additive.terms import Axis, Term, crossed, totals

PAIRED = 14  #: The strongest columns, among which pairs are sought.
TWINS = 0.97  #: The correlation past which a number is passed over for a stronger one.
LEAST_GAIN = 2.0  #: In log evidence, for a pair to be kept.
LEAST_FREEDOM = 0.3  #: For steps to be kept.
PASSES = 3
PAIR_PASSES = 2


@dataclass(frozen=True, eq=False)
class Structure:
    """Terms at their learnt scales, under which one ridge ``penalty`` suits them all."""

    terms: list[Term]
    link: Link
    penalty: float
    noise: float  #: The dispersion.


def main_effects(terms: Sequence[Term], sample: Sample, links: Sequence[Link]) -> Evidence:
    """Fit the terms on whichever of the links promises the least error on new rows."""

    def fitted(link: Link) -> tuple[float, Evidence]:
        fit = maximise(design := Design(terms, sample, link), PASSES + (not link.is_quadratic))
        squares = sample.weight @ (sample.y - design.means(fit.coef))[:, 0] ** 2
        return squares / max(1 - (1 + fit.freedom.sum()) / len(sample.y), 0.01) ** 2, fit

    return min(map(fitted, links), key=lambda each: each[0])[1]


def with_pairs(
    fit: Evidence, sample: Sample, named: Sequence[tuple[Hashable, Hashable]], most: int
) -> Evidence:
    """Add the ``named`` pairs, and at ``most`` so many others that the residuals call for."""
    pairing, design = Pairing(sample.X), Design(fit.terms, sample, fit.link)
    free = [t.axes[0] for t in _by_strength(design, fit) if not (t.direction or t.axes[0].is_text)]
    own = {axis.name: axis for axis in free if not axis.cycle}
    wanted = [(own[a], own[b]) for a, b in named if a in own and b in own]
    pairs = combinations(_distinct(free, sample.X), 2) if most else ()
    others = [pair for pair in pairs if pair not in wanted and pair[::-1] not in wanted]
    if not (candidates := [pairing.term(*pair) for pair in wanted + others]):
        return fit
    gains, variances = np.transpose(_gains(design, fit, pairing, candidates))
    ranked = len(wanted) + np.argsort(-gains[len(wanted) :], kind="stable")[:most]
    if not (chosen := [*range(len(wanted)), *ranked[gains[ranked] > LEAST_GAIN]]):
        return fit
    design = Design([*fit.terms, *(candidates[n] for n in chosen)], sample, fit.link)
    coef = np.pad(fit.coef, ((0, design.width - len(fit.coef)), (0, 0)))
    return maximise(design, PAIR_PASSES, coef, np.r_[fit.variances, variances[chosen]])


def _distinct(axes: Sequence[Axis], X: np.ndarray) -> list[Axis]:
    """Return the first axes, less numbers that repeat an earlier one, whose pairs would cancel."""
    axes = axes[: 2 * PAIRED]
    numbers = pd.DataFrame({n: X[:2_000, axis.column] for n, axis in enumerate(axes) if axis.knots})
    repeats = numbers.columns[np.triu(numbers.corr().abs() > TWINS, 1).any(axis=0)]
    return [axis for n, axis in enumerate(axes) if n not in repeats][:PAIRED]


def structure_of(fit: Evidence, sample: Sample) -> Structure:
    """Put the learnt variances into the terms' scales, and drop the steps that do nothing."""
    spread, terms = fit.link.spread(sample.y), []
    learnt = zip(np.sqrt(fit.variances / spread), fit.freedom, strict=True)
    for term in fit.terms:
        scales = {}
        for kind, scale in zip(term.kinds, term.scales, strict=True):
            factor, freedom = next(learnt) if scale else (0, 0)
            if kind not in (SPIKES, REPEATS) or freedom >= LEAST_FREEDOM:
                scales[kind] = float(f"{scale * factor:.2g}")
        if len(scales) < len(term.kinds):
            steps = zip(term.kinds[3:], term.axes[0].steps, strict=True)
            kept = tuple(values for kind, values in steps if kind in scales)
            term = replace(term, axes=(replace(term.axes[0], steps=kept),))
        terms.append(replace(term, kinds=tuple(scales), scales=tuple(scales.values())))
    return Structure(terms, fit.link, float(f"{fit.noise / spread:.3g}"), fit.noise)


def _by_strength(design: Design, fit: Evidence) -> list[Term]:
    """Return the terms, with those that vary most over the rows first."""
    heights, X = design.heights(fit.coef), design.sample.X[:2_000]
    pairs = zip(design.terms, design.places, strict=True)
    strength = {term: term.read(heights[part], X).var(axis=0).sum() for term, part in pairs}
    return sorted(strength, key=lambda term: -strength[term])


def _gains(
    design: Design, fit: Evidence, pairing: Pairing, candidates: Sequence[Term]
) -> list[tuple[float, float]]:
    """Return the log evidence that each pair would add alone, and the variance at which it does.

    The other terms are held still, and a row's weight counts only in the cells around it.
    """
    sample, means = design.sample, design.means(fit.coef)
    residuals = (sample.weight[:, None] * (sample.y - means) / fit.noise).T
    curvature = sample.weight * fit.link.curvature(means) / fit.noise
    outputs, gains = max(len(residuals) - 1, 1), []
    variances = np.geomspace(1, 1e5, 16)[:, None] / curvature.sum()
    for term in candidates:
        (first, second), shapes = term.axes, term.shapes
        located = crossed(pairing.located[first], pairing.located[second], second.size)
        by_cell = [totals(located, each, len(shapes)) for each in (curvature, *residuals)]
        sizes, directions = np.linalg.eigh((shapes.T * by_cell[0]) @ shapes)
        pulls = ((np.array(by_cell[1:]) @ shapes @ directions) ** 2).sum(axis=0)
        grown = 1 + variances * sizes.clip(0)
        gain = (variances * pulls / grown - outputs * np.log(grown)).sum(axis=1) / 2
        gains.append((gain.max(), variances[gain.argmax(), 0]))
    return gains
