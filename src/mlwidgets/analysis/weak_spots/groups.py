"""Held-out scores for each level or band of a column."""

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from mlwidgets.analysis.weak_spots.conditions import round_cut, value_words
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint

BANDS, FEW_VALUES = 5, 12  #: A column with more values than the second is cut into bands.
MOST_LEVELS = 200
RESAMPLES, RESAMPLED_ROWS = 100, 2_000
OTHER, MISSING = "(other)", "(missing)"


@cached
def group_scores(fit: Fit, name: Hashable, most: int = MOST_LEVELS) -> pd.DataFrame:
    """Score each level or band. Beyond the ``most`` commonest levels, the rest count as one."""
    study, held = fit.study, fit.unseen
    codes, labels = _levels(study.table.columns[name], study.table.data[name].iloc[held.rows], most)
    groups = study.split.strategy.group_numbers(study.table)
    present = np.unique(codes).tolist()
    index = pd.Index([labels[code] for code in present], name=name, tupleize_cols=False)
    return pd.DataFrame([_scores(fit, held[codes == code], groups) for code in present], index)


def _levels(column: Column, values: pd.Series, most: int) -> tuple[np.ndarray, list[Any]]:
    """Return each row's place among the labels, and those labels in order."""
    numeric = KINDS[column.kind].numeric
    if numeric and values.nunique() > min(FEW_VALUES, most):
        numbers = np.sort(values.dropna().to_numpy(float))
        cuts = sorted({round_cut(numbers, band / BANDS, column) for band in range(1, BANDS)})
        codes = np.searchsorted(cuts, values.to_numpy(float, na_value=np.nan))
        ends = [value_words(column, cut) for cut in cuts]
        last = "after" if column.kind == "date" else "over"
        labels: list[Any] = [f"up to {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends))]
        labels.append(f"{last} {ends[-1]}")
    else:
        labels = values.value_counts().index[:most].tolist()
        if numeric or column.order:
            labels.sort(key=column.order.index if column.order else None)
        codes = pd.Index(labels, dtype=object).get_indexer(pd.Index(values, dtype=object))
        codes = codes % (len(labels) + 1)
        shown = KINDS[column.kind].shown
        labels = [*((numeric and shown(label)) or label for label in labels), OTHER]
    return np.where(values.isna(), len(labels), codes), [*labels, MISSING]


def _scores(fit: Fit, held: Predictions, groups: np.ndarray | None) -> dict[str, Any]:
    checkpoint()
    problem = fit.study.problem
    rows = problem.rows[held.rows]
    actual, predicted = rows.y, held.predicted
    score = held.score(problem)
    low, high = np.clip(_interval(fit, held, groups, score), *problem.metric.bounds)
    row = {"rows": len(actual), problem.metric.name: score, "low": low, "high": high}
    if not problem.task.has_classes:
        return row | {"actual": rows.mean(), "predicted": rows.mean(predicted)}
    if len(problem.classes) > 2:
        sizes = (np.bincount(each, rows.weight) for each in (actual, predicted))
        commonest = (problem.classes[each.argmax()] for each in sizes)
        return row | dict(zip(("actual", "predicted"), commonest, strict=True))
    is_positive, selected = actual == problem.positive, predicted == problem.positive
    has_odds = fit.scoring == "predict_proba" and held.scores is not None
    return row | {
        "actual": rows.mean(is_positive),
        "predicted": rows.mean(held.positive_scores if has_odds else selected),
        "selected": rows.mean(selected),
        "found": rows[is_positive].mean(selected[is_positive]),
        "false_alarms": rows[~is_positive].mean(selected[~is_positive]),
    }


def _interval(
    fit: Fit, held: Predictions, groups: np.ndarray | None, score: float
) -> tuple[float, float]:
    """Return the 95% interval: Wilson's for accuracy, else from resampling rows or whole groups."""
    problem, n_rows = fit.study.problem, len(held.rows)
    if problem.metric.name == "accuracy" and groups is None and problem.rows.weight is None:
        return tuple(binomtest(round(score * n_rows), n_rows).proportion_ci(method="wilson"))
    units = np.unique(held.rows if groups is None else groups[held.rows], return_inverse=True)[1]
    if (n_units := units.max() + 1) < 3:
        return np.nan, np.nan
    rng = np.random.default_rng(problem.random_state)
    n_kept = min(n_units, max(30, n_units * RESAMPLED_ROWS // n_rows))
    units = rng.permutation(n_units)[units]
    places = np.flatnonzero(units < n_kept)
    draws = rng.multinomial(n_kept, np.full(n_kept, 1 / n_kept), RESAMPLES)[:, units[places]]
    scores = pd.Series([held[np.repeat(places, draw)].score(problem) for draw in draws])
    # The sample gives the interval's shape, and the count of all units its width.
    ends = (scores.quantile([0.025, 0.975]) - scores.median()) * np.sqrt(n_kept / n_units)
    return score + ends.iloc[0], score + ends.iloc[1]
