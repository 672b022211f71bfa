"""A table's rows and columns, in some order and a page at a time."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlwidgets.analysis.browsing.described import described_rows
from mlwidgets.analysis.selection import Selection
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

PAGE_ROWS, PAGE_COLUMNS = 10, 100


@dataclass(frozen=True)
class Paging:
    start: int = 0
    of: Selection | None = None  #: Another selection starts from its first row.
    first_column: int = 0
    by: str | None = None  #: The column to sort by, as text.
    descending: bool = False

    def first_row(self, selection: Selection, count: int) -> int:
        return self.start if selection is self.of and self.start < count else 0


def other_columns(study: Study) -> list[Hashable]:
    return [name for name in study.table.columns if name != study.table.target]


def page_of(fit: Fit, rows: np.ndarray, first_column: int) -> pd.DataFrame:
    """Return a page of rows, with the target and the predictions before the other columns."""
    names = other_columns(fit.study)[first_column:][:PAGE_COLUMNS]
    frame = described_rows(fit, rows, len(names), names, held_out=True)
    if fit.study.task.has_amounts:  # no more digits than the target's spread calls for
        answers = frame.iloc[:, len(names) + 1 :].select_dtypes(float).columns
        frame = frame.round(dict.fromkeys(answers, _decimals(fit.study.whole)))
        if frame.dtypes.iloc[len(names)].kind in "iu":  # to be written as its predictions are
            frame = frame.astype({frame.columns[len(names)]: float})
    return frame.iloc[:, np.roll(np.arange(frame.shape[1]), -len(names))]


@cached
def _decimals(study: Study) -> int:
    spread = study.problem.y[study.problem.train].std() or 1
    return max(0, 3 - int(np.floor(np.log10(spread))))


def needs_model(fit: Fit, by: str | None) -> bool:
    return by is not None and by not in map(str, fit.study.table.columns)


def row_order(fit: Fit, by: str | None, descending: bool) -> np.ndarray:
    """Return the positions of all rows. Gaps come last, and ties keep the table's order."""
    if by is None:
        return np.arange(len(fit.study.table.data))
    if needs_model(fit, by):
        return _by_answer(fit, by, descending)
    return _by_column(fit.study.whole, by, descending)


@cached
def _by_column(study: Study, by: str, descending: bool) -> np.ndarray:
    name = next(name for name in study.table.columns if str(name) == by)
    values = (study.problem.X if name in study.features else study.table.data)[name]
    if order := study.table.columns[name].order:
        values = values.astype(object).map({level: rank for rank, level in enumerate(order)})
    return _sorted(values, descending)


@cached
def _by_answer(fit: Fit, by: str, descending: bool) -> np.ndarray:
    rows = np.arange(len(fit.study.table.data))
    frame = described_rows(fit, rows, 0, held_out=True)
    return _sorted(frame[by], descending) if by in frame else rows


def _sorted(values: pd.Series, descending: bool) -> np.ndarray:
    values = values.reset_index(drop=True)
    if values.dtype.kind not in "iufbM":
        values = values.astype(object).infer_objects()
    if values.dtype.kind not in "iufbM":
        values = values.astype("string").str.casefold()
    return values.sort_values(ascending=not descending, kind="stable").index.to_numpy()
