"""Which rows train, which test, and the folds among the training rows."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from mlwidgets.core.splitting.strategy import takes_groups
from mlwidgets.data.code import Code, code
from mlwidgets.data.naming import counted
from mlwidgets.models.problem import Fold, at_rows
from mlwidgets.runtime.isolation import isolated

MANY_ROWS = 100_000
MOST_RUNS = 1_000
FEWEST_SAMPLED_GROUPS = 30
MASKS = code("test = np.isin(rows, held_out)", "train = ~test")


def pick_test_rows(y: Any, share: float, random_state: int) -> np.ndarray:
    """Pick a share of each class as test rows, leaving every class a row to train on."""
    rng, classes = np.random.default_rng(random_state), pd.factorize(y, sort=True)[0]
    sizes = np.bincount(classes)
    counts = np.minimum(np.diff(np.ceil(share * sizes.cumsum()), prepend=0), sizes - 1).astype(int)
    members = (np.flatnonzero(classes == label) for label in range(len(sizes)))
    picked = [rng.choice(rows, n, replace=False) for rows, n in zip(members, counts, strict=True)]
    return np.concatenate(picked)


def last_rows(order: np.ndarray, share: float) -> np.ndarray:
    """Mask about ``share`` of the rows: the last in ``order``, where equals stay together."""
    ordered = np.sort(order)
    cut = ordered[-int(np.ceil(share * len(order)))]
    return order > cut if cut == ordered[0] else order >= cut


def shuffled_groups(groups: np.ndarray, random_state: int, y: Any = None) -> np.ndarray:
    """Place each row's group in a random order that spreads each class of ``y`` evenly."""
    groups = pd.factorize(groups)[0]
    count = groups.max() + 1
    places = np.random.default_rng(random_state).permutation(count)
    if y is not None:
        classes = np.zeros(count, dtype=int)
        np.maximum.at(classes, groups, pd.factorize(y, sort=True)[0])
        order, spread = np.argsort(places), np.zeros(count)
        for label in np.unique(classes):
            members = order[classes[order] == label]
            spread[members] = (np.arange(len(members)) + 0.5) / len(members)
        places[order[np.argsort(spread[order], kind="stable")]] = np.arange(count)
    return places[groups]


def groups_in_order(groups: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Place each row's group in the order of the groups' last rows."""
    groups = pd.factorize(groups)[0]
    return pd.Series(times).groupby(groups).max().rank(method="first").to_numpy()[groups]


def runs(positions: np.ndarray) -> str:
    """Write sorted positions as source code, with consecutive ones as a range."""
    groups = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
    parts = [f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else f"{run[0]}" for run in groups]
    return f"np.r_[{', '.join(parts)}]"


def mask_source(mask: np.ndarray) -> str:
    """Write a mask as source code, or as the name ``mask`` if that would be too long."""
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
    groups: np.ndarray | None = None  #: A number for each row. Equal ones stay on one side.
    times: np.ndarray | None = None  #: The same, and lower ones are fitted on.

    def hold_out(self, usable: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray, Code]:
        """Return the masks ``train`` and ``test`` over ``usable``, and the code that leaves them.

        By groups and time at once, a row that is on the test side of only one serves as neither.
        """
        if not (orders := self._orders(usable)):
            chosen, script = self._single_rows(usable, share)
            test = np.zeros(len(usable), dtype=bool)
            test[chosen] = True
            return ~test, test, script + MASKS
        sides = [last_rows(order, share) for order, _ in orders]
        train, test = ~np.any(sides, axis=0), np.all(sides, axis=0)
        if not test.any():
            raise ValueError(
                "No rows can be held out, since all are of one group or one time. Split by "
                "another column, or pass groups=False and time=False."
            )
        calls = [f"last_rows({source}, {share})" for _, source in orders]
        lines = [f"test = {calls[0]}", "train = ~test"]
        if len(calls) > 1:
            lines = [f"later = {calls[0]}", f"unseen = {calls[1]}"]
            lines.append("train, test = ~later & ~unseen, later & unseen")
        used = (last_rows, shuffled_groups, groups_in_order)
        helpers = tuple(helper for helper in used if helper.__name__ in "".join(calls))
        return train, test, Code(tuple(lines), frozenset({"typing.Any"}), helpers)

    def sample(self, rows: np.ndarray, most: int) -> np.ndarray:
        """Sample at most so many rows in order, from few enough groups that rows share them."""
        rng = np.random.default_rng(self.random_state)
        if self.groups is not None and len(rows) > most:
            places = shuffled_groups(self.groups[rows], self.random_state)
            enough = np.searchsorted(np.bincount(places).cumsum(), most)
            rows = rows[places <= max(enough, FEWEST_SAMPLED_GROUPS - 1)]
        if len(rows) <= most:
            return rows
        return rows[np.sort(rng.choice(len(rows), most, replace=False))]

    def _orders(self, rows: np.ndarray) -> list[tuple[np.ndarray, str]]:
        """Return each kind of split as an order of the rows to cut, with its source code."""
        times = None if self.times is None else self.times[rows]
        orders = [] if times is None else [(times, "times")]
        if self.groups is None:
            return orders
        groups, seed = self.groups[rows], self.random_state
        if not self.shuffle:
            order = groups_in_order(groups, rows if times is None else times)
            return [*orders, (order, f"groups_in_order(groups, {'times' if orders else 'rows'})")]
        order = shuffled_groups(groups, seed, self.y[rows] if self.stratify else None)
        return [(order, f"shuffled_groups(groups, {seed}{', y' * self.stratify})")]

    def _single_rows(self, usable: np.ndarray, share: float) -> tuple[np.ndarray, Code]:
        """Return the test rows' places in ``usable``, and code that sets ``held_out``."""
        rows, labels = len(usable), at_rows(self.y, usable) if self.stratify else None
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
        _, held_out = train_test_split(np.arange(rows, dtype=np.int32), test_size=share, **keywords)
        return held_out, code(line, imports=("sklearn.model_selection.train_test_split",))

    def folds(self, rows: np.ndarray) -> list[Fold]:
        rows = rows.astype(np.int32, copy=False)
        with isolated():
            folds = [(rows[train], rows[val]) for train, val in self._positions(rows)]
        if len(self.dropped):
            folds = [(self._kept(train), self._kept(val)) for train, val in folds]
        folds = [(train, val) for train, val in folds if len(train) and len(val)]
        if not folds:
            if self.groups is not None or self.times is not None:
                raise ValueError(
                    "The training rows have too few groups or times to cut into folds. Split by "
                    "another column, or hold out fewer rows."
                )
            raise ValueError("cv gives no fold with rows on both sides. Try cv=5.")
        return folds

    def smallest_fold(self, rows: np.ndarray) -> int:
        """Count the rows of the smallest training fold."""
        plain = self.shuffle and self.groups is None and not len(self.dropped)
        if isinstance(self.cv, int) and plain:
            return len(rows) - int(np.ceil(len(rows) / self.cv))
        return min(len(train) for train, _ in self.folds(rows))

    def _kept(self, rows: np.ndarray) -> np.ndarray:
        return rows[~np.isin(rows, self.dropped)]

    def _positions(self, rows: np.ndarray) -> Iterable[Fold]:
        y = self.y[rows]
        if not isinstance(self.cv, int | TimeSeriesSplit):
            return self._from_splitter(y) if self.groups is None else self._by_group(rows)
        if orders := [order for order, _ in self._orders(rows)]:
            cuts = zip(
                *map(self._group_folds if self.shuffle else self._forward_folds, orders),
                strict=True,
            )
            masks = (np.all(cut, axis=0) for cut in cuts)
            folds = [(np.flatnonzero(train), np.flatnonzero(val)) for train, val in masks]
            if self.stratify:  # early rows may all be of one class, which teaches nothing
                return [fold for fold in folds if len(fold[0]) and np.ptp(y[fold[0]])]
            return folds
        if not isinstance(self.cv, int):
            return self._from_splitter(y)
        if not self.shuffle:
            return TimeSeriesSplit(self.cv).split(y)
        stratify = self.stratify and np.bincount(y).max() >= self.cv
        splitter = StratifiedKFold if stratify else KFold
        return splitter(self.cv, shuffle=True, random_state=self.random_state).split(y, y)

    def _group_folds(self, places: np.ndarray) -> list[Fold]:
        """Return masks for folds that each hold back their share of the groups."""
        folds = places * self.cv // (places.max() + 1)
        return [(folds != fold, folds == fold) for fold in range(self.cv)]

    def _forward_folds(self, order: np.ndarray) -> list[Fold]:
        """Return masks for the folds of ``TimeSeriesSplit``, each cut moved off equal rows."""
        cv = TimeSeriesSplit(self.cv) if isinstance(self.cv, int) else self.cv
        ordered, folds = np.append(np.sort(order), np.inf), []
        for train, val in replace(self, cv=cv)._from_splitter(order):
            first, last, start, end = ordered[[train[0], train[-1], val[0], val[-1] + 1]]
            fitted = (order >= first) & (order <= last) & (order < start)
            folds.append((fitted, (order >= start) & (order < end)))
        return folds

    def _by_group(self, rows: np.ndarray) -> list[Fold]:
        """Split by group. A splitter that knows nothing of groups takes them as its rows."""
        assert self.groups is not None
        y, groups = self.y[rows], self.groups[rows]
        if takes_groups(self.cv):
            return self._from_splitter(y, groups=groups)
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        return [
            (np.flatnonzero(np.isin(groups, train)), np.flatnonzero(np.isin(groups, val)))
            for train, val in self._from_splitter(y[first])
        ]

    def _from_splitter(self, y: np.ndarray, **groups: np.ndarray) -> list[Fold]:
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
            return list(cv.split(y[:, None], y, **groups))
        except ValueError as error:
            raise ValueError(f"cv cannot split the {rows}: {error}") from error
