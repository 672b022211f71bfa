"""Which rows train, which test, and the folds among the training rows."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from mlwidgets.data.code import Code, code
from mlwidgets.data.naming import counted
from mlwidgets.models.problem import Fold
from mlwidgets.runtime.isolation import isolated

MANY_ROWS = 100_000
MOST_RUNS = 1_000


def pick_test_rows(y: Any, share: float, random_state: int) -> np.ndarray:
    """Positions of test rows: a share of each class, leaving every class a row to train on."""
    rng, classes = np.random.default_rng(random_state), pd.factorize(y, sort=True)[0]
    sizes = np.bincount(classes)
    counts = np.minimum(np.diff(np.ceil(share * sizes.cumsum()), prepend=0), sizes - 1).astype(int)
    members = (np.flatnonzero(classes == label) for label in range(len(sizes)))
    picked = [rng.choice(rows, n, replace=False) for rows, n in zip(members, counts, strict=True)]
    return np.concatenate(picked)


def runs(positions: np.ndarray) -> str:
    """Sorted positions as source code, with consecutive ones written as a range."""
    groups = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
    parts = [f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else f"{run[0]}" for run in groups]
    return f"np.r_[{', '.join(parts)}]"


def mask_source(mask: np.ndarray) -> str:
    """A mask as source code, or the name ``mask`` if that would be too long to read."""
    if not mask.any():
        return "0"
    if np.count_nonzero(np.diff(mask)) > MOST_RUNS:
        return "mask"
    return f"np.isin(np.arange({len(mask)}), {runs(np.flatnonzero(mask))})"


@dataclass(frozen=True, eq=False)
class Splitter:
    """Makes every split. Rows are ``dropped`` afterwards, so that the others keep their places."""

    y: np.ndarray
    stratify: bool
    cv: Any
    shuffle: bool
    random_state: int
    dropped: np.ndarray

    def hold_out(self, usable: np.ndarray, share: float) -> tuple[np.ndarray, Code]:
        """The test rows' places in ``usable``, and the code that leaves them in ``held_out``."""
        rows, labels = len(usable), self.y[usable] if self.stratify else None
        shuffle, random_state = self.shuffle, self.random_state
        size = int(np.ceil(share * rows))
        sizes = np.array([1]) if labels is None or not shuffle else np.bincount(labels)
        classes = np.count_nonzero(sizes)
        if size >= rows - classes:
            raise ValueError(
                f"test={share} would hold out {size} of {counted(rows, 'row')} and leave too "
                "few to train on. Use a smaller share, or test=0."
            )
        # train_test_split cannot stratify the smallest classes, and is slow on many rows.
        if (
            labels is not None
            and shuffle
            and (size < classes or sizes[sizes > 0].min() * (1 - share) < 1 or rows > MANY_ROWS)
        ):
            line = f"held_out = pick_test_rows(y, {share}, random_state={random_state})"
            script = Code((line,), frozenset({"typing.Any"}), (pick_test_rows,))
            return pick_test_rows(labels, share, random_state), script

        keywords: dict[str, Any] = {"random_state": random_state} if shuffle else {"shuffle": False}
        words = ", ".join(f"{name}={value}" for name, value in keywords.items())
        if labels is not None and shuffle:
            keywords["stratify"], words = labels, f"stratify=y, {words}"
        line = f"_, held_out = train_test_split(rows, test_size={share}, {words})"
        _, held_out = train_test_split(np.arange(rows), test_size=share, **keywords)
        return held_out, code(line, imports=("sklearn.model_selection.train_test_split",))

    def folds(self, rows: np.ndarray) -> list[Fold]:
        rows = rows.astype(np.int32, copy=False)
        with isolated():
            folds = [(rows[fit], rows[check]) for fit, check in self._positions(self.y[rows])]
        if len(self.dropped):
            folds = [(self._kept(fit), self._kept(check)) for fit, check in folds]
        folds = [(fit, check) for fit, check in folds if len(fit) and len(check)]
        if not folds:
            raise ValueError("cv gives no fold with rows on both sides. Try cv=5.")
        return folds

    def smallest_fold(self, rows: np.ndarray) -> int:
        """The number of rows in the smallest training fold."""
        if isinstance(self.cv, int) and self.shuffle and not len(self.dropped):
            return len(rows) - int(np.ceil(len(rows) / self.cv))
        return min(len(fit) for fit, _ in self.folds(rows))

    def _kept(self, rows: np.ndarray) -> np.ndarray:
        return rows[~np.isin(rows, self.dropped)]

    def _positions(self, y: np.ndarray) -> list[Fold]:
        if not isinstance(self.cv, int):
            return self._from_splitter(y)
        if not self.shuffle:
            return list(TimeSeriesSplit(self.cv).split(y))
        stratify = self.stratify and np.bincount(y).max() >= self.cv
        splitter = StratifiedKFold if stratify else KFold
        return list(splitter(self.cv, shuffle=True, random_state=self.random_state).split(y, y))

    def _from_splitter(self, y: np.ndarray) -> list[Fold]:
        rows = counted(len(y), "training row")
        if len(getattr(self.cv, "test_fold", y)) != len(y):
            raise ValueError(
                f"cv describes {len(self.cv.test_fold):,} rows, but there are {rows}. "
                "Folds cover the training rows only: pass test=0 to use every row."
            )
        cv = copy.deepcopy(self.cv)
        if getattr(cv, "random_state", 0) is None:
            cv.random_state = self.random_state
        try:
            return list(cv.split(y[:, None], y))
        except ValueError as error:
            raise ValueError(f"cv cannot split the {rows}: {error}") from error
