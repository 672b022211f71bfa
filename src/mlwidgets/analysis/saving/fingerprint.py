"""Recognise a table and its rows by hashes of their values. Saved files depend on these hashes."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.table import Table

_MIXER = np.uint64(1_000_003)
_ROUNDED_BITS = 12  #: Of a number's 52, since a trip through a text file may change the last few.
Marks = Mapping[str, Sequence[str | None]]  #: By position, as text.


class Fingerprint:
    """Of a table as it was given, whatever its ``types``. Nothing is hashed before it is needed."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._rows: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def values(self) -> dict[str, pd.Series]:
        given = self.table.original
        return {
            str(name): given.iloc[:, at] if at < given.shape[1] else self.table.data[name]
            for at, name in enumerate(self.table.columns)
        }

    @cached_property
    def summary(self) -> dict[str, Any]:
        target = self.table.target
        return {
            "rows": len(self.table.data),
            "target": None if target is None else str(target),
            "columns": {name: digest(values) for name, values in self.values.items()},
        }

    def is_of(self, saved: Mapping[str, Any]) -> bool:
        """Return whether every saved column is here, unchanged, and the target is the same."""
        now = self.summary
        return saved["target"] == now["target"] and all(
            now["columns"].get(name) == then for name, then in saved["columns"].items()
        )

    def has_rows_of(self, saved: Mapping[str, Any]) -> bool:
        """Return whether the rows are the saved ones in order, though columns have come or gone."""
        then, now = saved["columns"], self.summary["columns"]
        shared = [name for name in then if name in now]
        if 2 * len(shared) <= len(then) or any(then[name] != now[name] for name in shared):
            return False
        # Rows that only a lost column told apart may have changed places.
        return len(shared) == len(then) or bool(self._hashes(shared)[0].all())

    def marks(self, rows: Sequence[int], columns: Iterable[Hashable] = ()) -> Marks:
        """Return each row's hash without and with its index label; None for one that rows share."""
        if not rows:
            return {}
        kinds = self._hashes(list(map(str, columns)) or list(self.values))
        return {
            str(row): [None if each[row] == 0 else f"{each[row]:016x}" for each in kinds]
            for row in rows
        }

    def positions(self, saved: Mapping[str, Any], marks: Marks) -> dict[int, int]:
        """Return the present position of each marked row that is surely here, by its saved one."""
        if not marks or self.has_rows_of(saved):
            return {int(row): int(row) for row in marks if 0 <= int(row) < len(self.table.data)}
        if not saved["columns"].keys() <= self.values.keys():
            return {}
        located: dict[int, int] = {}
        for kind, hashes in enumerate(self._hashes(list(saved["columns"]))):
            wanted = {int(h, 16): int(row) for row, mark in marks.items() if (h := mark[kind])}
            wanted.pop(0, None)
            rows = np.flatnonzero(
                np.isin(hashes, np.array(list(wanted), dtype=np.uint64), kind="sort")
            )
            located = {wanted[int(hashes[row])]: int(row) for row in rows} | located
        return located

    def _hashes(self, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Hash each row, without and with its label; 0 where rows share one."""
        if (key := tuple(sorted(names))) not in self._rows:
            plain = np.zeros(len(self.table.data), dtype=np.uint64)
            for name in key:
                plain = plain * _MIXER + _cells(self.values[name])
            labelled = plain * _MIXER + _cells(pd.Series(self.table.data.index.to_flat_index()))
            self._rows[key] = _unique(plain), _unique(labelled)
        return self._rows[key]


def digest(values: pd.Series) -> str:
    """Hash a whole column, in its order."""
    return hashlib.sha256(_cells(values).astype("<u8").tobytes()).hexdigest()[:16]


def _cells(values: pd.Series) -> np.ndarray:
    """Hash each cell. 1 and 1.0 are alike, as are all gaps, since one gap changes a dtype."""
    if values.dtype.kind == "M":
        moments = pd.DatetimeIndex(pd.to_datetime(values, utc=True)).tz_localize(None).to_numpy()
        values = pd.Series((moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(dtype=float, na_value=np.nan) + 0.0
        bits = (numbers.view(np.uint64) + 2 ** (_ROUNDED_BITS - 1)) >> _ROUNDED_BITS
        return pd.util.hash_array(np.where(np.isnan(numbers), 0, bits + 2).astype(np.uint64) + 1)
    try:
        codes, levels = pd.factorize(values)
    except TypeError:  # lists in cells
        codes, levels = pd.factorize(values.map(str))
    texts = np.array([str(each).encode(errors="replace") for each in levels.tolist()], dtype=object)
    gap = pd.util.hash_array(np.ones(1, dtype=np.uint64))
    return np.append(pd.util.hash_array(texts, categorize=False), gap)[codes]


def _unique(hashes: np.ndarray) -> np.ndarray:
    return np.where(pd.Series(hashes).duplicated(keep=False), np.uint64(0), hashes)
