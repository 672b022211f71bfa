"""Which point of a clustering's curve to recommend. The highest silhouette can be had cheaply."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.models.problem import Problem

MOSTLY_NOISE = 0.5  #: A silhouette says nothing of a table when this share of it is left out.
NEARLY = 0.9  #: Of the highest silhouette, where a curve is still rising at its end.
SAMPLED_ROWS = 2_000
MOST_LEVELS = 50
#: Two clusters are alike in a number within so many standard deviations. In a category, they are
#: alike or parted by the share of their rows that would have to change level.
ALIKE_NUMBER, ALIKE_LEVELS, PARTED_LEVELS = 0.5, 0.35, 0.8


@dataclass(frozen=True)
class Recommendation:
    """Positions on a curve. ``why`` ends the sentence "The highest was passed over, because"."""

    best: int | None = None
    highest: int | None = None
    why: str = ""


def choose(
    problem: Problem, labelings: Sequence[np.ndarray], silhouettes: np.ndarray, open_ended: bool
) -> Recommendation:
    """Choose a clustering. ``open_ended`` marks rising counts, of which more could follow."""
    noise = np.array([np.mean(labels == -1) for labels in labelings])
    merit = np.where(noise < MOSTLY_NOISE, silhouettes - noise * np.abs(silhouettes), np.nan)
    ranked = np.argsort(-merit.round(12), kind="stable")[: np.isfinite(merit).sum()].tolist()
    if not ranked:
        return Recommendation()
    twins = _Twins(problem)
    faults = {at: _strays(labelings[at]) or twins.fault(labelings[at]) for at in ranked}
    sound = [at for at in ranked if not faults[at]] or ranked
    best, why = sound[0], faults[ranked[0]]
    if open_ended and best == len(labelings) - 1 and len(sound) > 1:
        near = [at for at in sound[1:] if merit[at] >= NEARLY * merit[best]]
        best = min(near, default=sound[1])
        why = why or "it is only where the curve ends, and more clusters would score higher still"
    return Recommendation(best, ranked[0], why * (best != ranked[0]))


def _strays(labels: np.ndarray) -> str:
    sizes = np.sort(np.bincount(labels[labels >= 0]))
    fewest = np.clip(len(labels) // 50, 2, max(10, len(labels) // 1000))
    return "it only sets a few far rows apart from the rest" * bool(sizes[-2] < fewest)


class _Twins:
    """Finds two clusters that are one group of the numbers, cut by the levels of one category."""

    def __init__(self, problem: Problem) -> None:
        self.places = np.arange(0, len(problem.train), 1 + len(problem.train) // SAMPLED_ROWS)
        self.levels: list[np.ndarray] = []
        if not 0 < len(problem.categories) < problem.X.shape[1]:
            return
        rows = problem.X.iloc[problem.train[self.places]]
        numbers = rows[[name for name in rows if name not in problem.categories]].astype(float)
        self.numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
        coded = (pd.factorize(rows[name], use_na_sentinel=False)[0] for name in problem.categories)
        self.levels = [codes for codes in coded if codes.max() < MOST_LEVELS]

    def fault(self, labels: np.ndarray) -> str:
        labels = labels[self.places]
        if not self.levels or not 0 < labels.max() < MOST_LEVELS:
            return ""
        weights = labels == np.unique(labels[labels >= 0])[:, None]
        weights = weights / weights.sum(axis=1, keepdims=True)
        one, other = np.triu_indices(len(weights), 1)

        def apart(columns: np.ndarray) -> np.ndarray:
            means = weights @ columns
            return np.abs(means[one] - means[other])

        levels = np.array([apart(np.eye(c.max() + 1)[c]).sum(axis=1) / 2 for c in self.levels])
        alike = apart(self.numbers).max(axis=1) < ALIKE_NUMBER
        alike &= (levels > ALIKE_LEVELS).sum(axis=0) == 1
        parted = (alike & (levels.max(axis=0) > PARTED_LEVELS)).any()
        return "some of its clusters differ in nothing but one category" * bool(parted)
