"""Find rows of subtotals: those that are labelled as such, and whose figures add up."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.data.parsing.cleaning import to_number

_SUMS = (
    "(?:sub|sous|grand)?[- ]?tota(?:ls?|le|les|li|al|ux)|sum|summa|suma|somme|somma|soma"
    "|(?:zwischen|gesamt)?summe|(?:teil|gesamt)?ergebnis|(?:ins)?gesamt|razem|ogółem|celkem"
    "|toplam|yhteensä|összesen|i alt|totalt|итого?|всего"
)
_MEANS = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|media|média|среднее"
_UNSPACED = "[合小总總][计計]|汇总|集計|[합소총]계|平均"
#: The whole label of a row of totals.
TOTAL = f"(?:{_SUMS}|{_MEANS}|{_UNSPACED})"
_LABEL = rf"(?i)(?:^|[\s(*_-])(?:{_SUMS}|{_MEANS})(?:$|[\s):*._-])|{_UNSPACED}"
_LABEL_COLUMNS = 3
_MOST_NESTED = 200  #: Subtotals under one total, other than the grand total.


def find_totals(frame: pd.DataFrame, decimal: str) -> np.ndarray:
    """Which rows are totals. A firm named Total is none, since its figures do not add up."""
    found = np.zeros(len(frame), dtype=bool)
    labelled, means = found.copy(), found.copy()
    for labels in _labels(frame).values():
        if (named := labels.str.contains(_LABEL, na=False).to_numpy()).any():
            labelled |= named
            means |= named & labels.str.contains(f"(?i){_MEANS}|平均", na=False).to_numpy()
    if not labelled.any() or labelled.all():
        return found
    columns = [
        column if column.dtype.kind in "iuf" else to_number(column, decimal)
        for _, column in frame.items()
        if column.dtype.kind in "iufO"
    ]
    values = np.column_stack([column.to_numpy(float, na_value=np.nan) for column in columns])
    below = _adding_up(values, labelled, means)
    above = _adding_up(values[::-1], labelled[::-1], means[::-1])[::-1]
    return max(below, above, key=np.count_nonzero)


def shared_words(frame: pd.DataFrame, totals: np.ndarray) -> tuple[Hashable, str] | None:
    """A column and a short pattern that pick out just these rows, if there are any."""
    for name, labels in _labels(frame).items():
        matches = [re.search(_LABEL, label) for label in labels[totals].dropna().unique()]
        pattern = "|".join(sorted({match[0].strip(" \t\n():*._-") for match in matches if match}))
        usable = pattern and frame[name].dtype == "str"
        if usable and np.array_equal(labels.str.contains(pattern, na=False), totals):
            return name, pattern
    return None


def _labels(frame: pd.DataFrame) -> dict[Hashable, pd.Series]:
    names = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    return {name: frame[name].astype("str") for name in names[:_LABEL_COLUMNS]}


def _adding_up(values: np.ndarray, labelled: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The labelled rows that sum up the rows above them."""
    rows = np.flatnonzero(labelled)
    known = np.isfinite(values) & ~labelled[:, None]
    # Running totals at the top of the table and at each labelled row.
    sums, counts, plain = (
        np.insert(np.cumsum(part, axis=0)[rows], 0, 0, axis=0)
        for part in (np.where(known, values, 0), known, ~labelled)
    )

    def match(last: np.ndarray, first: np.ndarray) -> np.ndarray:
        total, count = sums[last] - sums[first], counts[last] - counts[first]
        stated = values[rows[last - 1]]
        telling = np.isfinite(stated) & (stated != 0) & (count > 0)
        summed = telling & np.isclose(stated, total, rtol=2e-3, atol=0)
        averaged = telling & np.isclose(stated, total / np.maximum(count, 1), rtol=5e-3, atol=0)
        proof = np.where(means[rows[last - 1], None], averaged, summed).any(axis=1)
        return proof & (2 * (summed | averaged).sum(axis=1) >= telling.sum(axis=1))

    every = np.arange(1, len(rows) + 1)
    sizes = np.diff(plain)
    good = match(every, every - 1)
    found = np.zeros(len(values), dtype=bool)
    # One row that repeats its neighbour, or a few hits among many such labels, are chance.
    if 2 * good.sum() <= np.count_nonzero(sizes) or not (good & (sizes > 1)).any():
        return found
    for back in (*range(2, min(_MOST_NESTED, len(rows))), len(rows)):
        outer = every[~good & (sizes == 0)]
        good[outer - 1] = match(outer, np.maximum(outer - back, 0))
    found[rows[good]] = True
    return found
