"""Finds the segments whose losses are too high to be chance, among the many that are tried."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc, xlogy
from scipy.stats import hypergeom, rankdata

from mlwidgets.runtime.progress import checkpoint

BEAM = 8  #: Conditions that are tried together with each of the others.
FEWEST_ROWS = 3
FEW, DOMINANT = 0.01, 0.25  #: Shares of the rows, and of the loss that they make.
LEAST_RATIO = 1.5  #: Of a segment's mean loss to that of the rest.


@dataclass(frozen=True, eq=False)
class Losses:
    """One for each row: squares, or 0 and 1. ``masks`` has a line for each condition."""

    masks: np.ndarray
    values: np.ndarray
    binary: bool

    def within(self, rows: np.ndarray) -> "Losses":
        return Losses(self.masks[:, rows], self.values[rows], self.binary)

    def rows(self, conditions: tuple[int, ...]) -> np.ndarray:
        return self.masks[list(conditions)].min(axis=0) > 0

    def judged(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """Return each condition's gain in likelihood, and whether it stands out at this level.

        Squares are tested by their ranks, so that heavy tails alone raise no alarm.
        """
        n, total = len(self.values), self.values.sum()
        scores = -np.log1p(-rankdata(self.values) / (n + 1))
        weights = np.column_stack([np.ones(n), self.values / (total or 1), scores])
        rows, share, score = (self.masks @ weights.astype(np.float32)).astype(float).T
        loss = np.clip(share, 0, 1) * total
        parts = [(rows, loss), (n - rows, total - loss)]
        with np.errstate(divide="ignore", invalid="ignore"):
            inside, outside = (part / count for count, part in parts)
            gain = sum(self._likelihood(*part) for part in parts) - self._likelihood(n, total)
        gain[~((rows >= FEWEST_ROWS) & (rows < n) & (inside > outside))] = -np.inf
        passed = np.isfinite(gain) & (inside >= LEAST_RATIO * outside)
        if self.binary:
            passed &= gain > -np.log(alpha) - 5  # The exact test is slow, and these would fail it.
            chance = hypergeom.sf(loss[passed].round() - 1, n, total, rows[passed])
        else:
            chance = gammaincc(rows[passed], score[passed])
        passed[passed] = chance < alpha
        return gain, passed

    def _likelihood(self, rows: np.ndarray | int, loss: np.ndarray) -> np.ndarray:
        mean = loss / rows
        if self.binary:
            mean = np.clip(mean, 0, 1)
            return rows * (xlogy(mean, mean) + xlogy(1 - mean, 1 - mean))
        return -rows / 2 * np.log(np.maximum(mean, 1e-6 * self.values.mean()))


def segments(
    losses: Losses, columns: np.ndarray, alpha: float, most: int
) -> Iterator[tuple[int, ...]]:
    """Yield each segment's conditions. Its rows are set aside before the next is sought.

    ``columns`` numbers the column of each condition.
    """
    alpha, left = alpha / 2 / len(losses.masks), losses
    chosen: list[np.ndarray] = []
    while len(chosen) < most and (rule := _dominant(left, alpha) or _best(left, alpha)):
        checkpoint()
        chosen.append(losses.rows(rule))
        left = left.within(~left.rows(rule))
        yield rule
    # Columns that go together hide each other, so the worst of those that were hidden is added.
    for rule in _leaders(losses, columns, alpha) if chosen and losses.binary else ():
        own = losses.rows(rule)
        if all((own & rows).sum() < 0.9 * min(own.sum(), rows.sum()) for rows in chosen):
            yield rule
            return


def _dominant(losses: Losses, alpha: float) -> tuple[int, ...]:
    """Find a few rows that make much of the loss. They would lend it to any wider segment."""
    rows, loss = losses.masks.sum(axis=1), losses.masks @ losses.values
    few = (rows <= FEW * len(losses.values)) & (loss > DOMINANT * losses.values.sum())
    if losses.binary or not few.any():
        return ()
    places = np.flatnonzero(few & losses.judged(alpha)[1])
    return (int(places[np.argmax(loss[places] / rows[places])]),) if len(places) else ()


def _leaders(losses: Losses, columns: np.ndarray, alpha: float) -> list[tuple[int, ...]]:
    """Return each column's best condition, if it explains much, from the highest mean loss down."""
    gain, passed = losses.judged(alpha)
    strong = np.flatnonzero(passed & (gain > gain.max() / 3))
    strong = strong[np.argsort(-gain[strong])]
    strong = strong[np.unique(columns[strong], return_index=True)[1]]
    mean = losses.masks[strong] @ losses.values / losses.masks[strong].sum(axis=1)
    return [(one,) for one in strong[np.argsort(-mean)].tolist()]


def _best(losses: Losses, alpha: float) -> tuple[int, ...]:
    """Find the best condition or pair. Each of a pair must stand out among the rows
    of the second. Each was the best of many, so ``alpha`` is already the level for one test.
    """
    if len(losses.values) <= FEWEST_ROWS:
        return ()
    gain, passed = losses.judged(alpha)
    gains: dict[tuple[int, ...], float] = {(int(one),): gain[one] for one in np.flatnonzero(passed)}
    for first in np.argsort(-gain)[:BEAM].tolist():
        inner = losses.within(own := losses.masks[first] > 0)
        if len(inner.values) <= FEWEST_ROWS:
            continue
        more, apart = inner.judged(alpha / BEAM)
        if not apart.any():
            continue
        second = int(np.argmax(np.where(apart, more, -np.inf)))
        other = losses.masks[second] > 0
        needed = Losses(losses.masks[[first]], losses.values, losses.binary).within(other)
        pair = Losses((own & other)[None].astype(np.float32), losses.values, losses.binary)
        [joint], [stands] = pair.judged(alpha / len(losses.masks))
        if stands and needed.judged(alpha)[1][0]:
            gains[first, second] = joint
    return max(gains, key=gains.__getitem__, default=())
