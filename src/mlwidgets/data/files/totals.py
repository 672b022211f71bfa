"""Find rows of subtotals: those that are labelled as such, and whose figures add up."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlwidgets.data.parsing.cleaning import as_text, to_number
from mlwidgets.data.parsing.dtypes import is_text

_SUMS = (
    "(?:sub|sous|grand)?[- ]?tota(?:ls?|le|les|li|al|ux)|sum|summa|suma|somme|somma|soma"
    "|(?:zwischen|gesamt)?summe|(?:teil|gesamt)?ergebnis|(?:ins)?gesamt|razem|ogółem|celkem"
    "|toplam|yhteensä|összesen|i alt|totalt|итого?|всего"
)
_MEANS = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|media|média|среднее"
_UNSPACED = "[合小总總][计計]|汇总|集計|[합소총]계|平均"
_LABEL = rf"(?:^|[\s(*_-])(?:{_SUMS}|{_MEANS})(?:$|[\s):*._-])|{_UNSPACED}"
_LABEL_COLUMNS = 3
_MOST_NESTED = 200  #: Subtotals under one total, other than the grand total.


def find_totals(frame: pd.DataFrame, decimal: str) -> np.ndarray:
    """Mark the rows of totals. A firm named Total is none, since its figures do not add up."""
    labelled, means = np.zeros((2, len(frame)), dtype=bool)
    for labels in _labels(frame).values():
        if (named := _matches(labels, _LABEL)).any():
            labelled |= named
            means |= named & _matches(labels, f"{_MEANS}|平均")
    if not labelled.any() or labelled.all():
        return np.zeros_like(labelled)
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
    """Find a column and a short pattern that pick out just these rows, if there are any."""
    for name, labels in _labels(frame).items():
        matches = [re.search(_LABEL, label, re.I) for label in labels[totals].dropna().unique()]
        pattern = "|".join(sorted({match[0].strip(" \t\n():*._-") for match in matches if match}))
        usable = pattern and is_text(frame[name])
        if usable and np.array_equal(labels.str.contains(pattern, na=False), totals):
            return name, pattern
    return None


def _matches(labels: pd.Series, pattern: str) -> np.ndarray:
    """Search through Arrow, since pandas hands such patterns to Python, which is far slower."""
    matches = pc.match_substring_regex(pa.array(labels), pattern, ignore_case=True)
    return np.asarray(matches.fill_null(False))


def _labels(frame: pd.DataFrame) -> dict[Hashable, pd.Series]:
    names = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    return {name: as_text(frame[name]) for name in names[:_LABEL_COLUMNS]}


def _adding_up(
    values: np.ndarray, labelled: np.ndarray, means: np.ndarray, retry: bool = True
) -> np.ndarray:
    """Mark the labelled rows that sum up the rows above them."""
    rows = np.flatnonzero(labelled)
    known = np.isfinite(values) & ~labelled[:, None]
    plain = np.where(known, values, 0)
    moved = np.insert(known[1:] & known[:-1] & (plain[1:] != plain[:-1]), 0, False, axis=0)
    spread = pd.DataFrame(values[~labelled]).std().to_numpy()
    # Running totals at the top of the table and at each labelled row.
    sums, counts, moves, heights = (
        np.insert(np.cumsum(part, axis=0)[rows], 0, 0, axis=0)
        for part in (plain, known, moved, ~labelled)
    )

    def proofs(last: np.ndarray, first: np.ndarray) -> np.ndarray:
        """Count the columns in which each row ``last`` sums up the rows since ``first``."""
        total, count = sums[last] - sums[first], counts[last] - counts[first]
        stated, mean = values[rows[last - 1]], total / np.maximum(count, 1)
        testable = np.isfinite(stated) & (stated != 0) & (count > 0)
        summed = testable & np.isclose(stated, total, rtol=2e-3, atol=0)
        averaged = testable & (np.abs(stated - mean) <= spread / 20)
        unexplained = (testable & ~summed & ~averaged).sum(axis=1)
        # Sums often stand beside rates. An average must hold throughout, over values that differ.
        as_sum = summed.sum(axis=1) * (2 * unexplained <= testable.sum(axis=1))
        as_mean = (averaged & (moves[last] > moves[first])).sum(axis=1) * (unexplained == 0)
        return np.where(means[rows[last - 1]], as_mean, as_sum)

    every, sizes = np.arange(1, len(rows) + 1), np.diff(heights)
    proved = proofs(every, every - 1)
    adds_up, totals = proved > 0, np.zeros(len(values), dtype=bool)
    # A lone row in mid-table, or a few among many with such labels, may add up by chance.
    closing = adds_up[-1] and rows[-1] == len(values) - 1 and sizes[-1] > 2
    evidence = np.where(means[rows], adds_up, proved)[sizes > 1].sum() + closing
    if evidence < 2 or 2 * adds_up.sum() <= np.count_nonzero(sizes):
        return totals
    for back in (*range(2, min(_MOST_NESTED, len(rows))), len(rows)):
        outer = every[~adds_up & (sizes == 0)]
        adds_up[outer - 1] = proofs(outer, np.maximum(outer - back, 0)) > 0
    totals[rows[adds_up]] = True
    # A name such as "Total Wine" keeps the next subtotal from adding up, until it counts as a row.
    names = rows[:-1][~adds_up[:-1] & ~adds_up[1:] & (sizes[1:] > 0)]
    if retry and len(names):
        others = labelled & ~np.isin(np.arange(len(values)), names)
        totals |= _adding_up(values, others, means, retry=False)
    return totals
