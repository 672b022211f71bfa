"""Why a prediction should not be trusted: its row is unlike every training row."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.probe import ranges
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted
from mlwidgets.data.sources import Source

FAR = 0.5  #: Beyond the training rows by this share of their range.
MOST_NAMED = 3


def cautions(study: Study, X: pd.DataFrame, source: Source) -> np.ndarray:
    """For each row of ``X``, the clean features of ``source``: the reasons in words, if any."""
    found = np.full(len(X), "", dtype=object)
    doubts = [(name, X[name], *_strange(study, name, X[name])) for name in study.features]
    doubts += [
        (name, X[name], np.flatnonzero(X[name].isna()), "is in no training row")
        for name in study.features
        if not study.table.columns[name].n_missing
    ]
    doubts += [
        (name, wild, np.flatnonzero(wild.notna()), "is wildly far out, and counted as missing")
        for name, wild in study.table.wild_values(source, study.features).items()
    ]
    for name, column, rows, reason in doubts:
        codes, values = pd.factorize(column.iloc[rows], use_na_sentinel=False)
        start = f"{column_name(name)} ="
        texts = [f"{start} {shown_value(study, name, value)} {reason}" for value in values.tolist()]
        before = np.where(found[rows] == "", "", found[rows] + "; ")
        found[rows] = before + np.array(texts, dtype=object)[codes]
    return found


def warn_of_cautions(study: Study, X: pd.DataFrame, source: Source, stacklevel: int) -> None:
    """One warning, which names the first few values."""
    found = cautions(study, X, source)
    if len(found := found[found != ""]):
        reasons = pd.unique(found)
        more = "; and more" * (len(reasons) > MOST_NAMED)
        warnings.warn(
            f"Take care with {counted(len(found), 'prediction')}: "
            f"{'; '.join(reasons[:MOST_NAMED])}{more}.",
            stacklevel=stacklevel + 1,
        )


def _strange(study: Study, name: Hashable, values: pd.Series) -> tuple[np.ndarray, str]:
    """The positions of the values that the model has not met, and what is wrong with them."""
    problem = study.problem
    if problem.columns[name].pattern:
        return np.empty(0, dtype=int), ""
    if name in problem.categories:
        seen = study.cache.get(
            ("seen levels", name), lambda: problem.X[name].iloc[study.split.train].unique()
        )
        unseen = values.notna() & ~values.astype(object).isin(seen.tolist())
        return np.flatnonzero(unseen), "is in no training row"
    span, numbers = ranges(study)[name], values.to_numpy(dtype=float)
    room = FAR * (span.high - span.low)
    low, high = (shown_value(study, name, end) for end in (span.low, span.high))
    far = (numbers < span.low - room) | (numbers > span.high + room)
    return np.flatnonzero(far), f"is far outside the training rows ({low} to {high})"


def shown_value(study: Study, name: Hashable, value: Any) -> str:
    if pd.isna(value):
        return "(missing)"
    written = KINDS[study.problem.columns[name].kind].shown(value)
    if written or not isinstance(value, float):
        return written or literal(value)
    return f"{value:.0f}" if 1e7 <= abs(value) < 1e15 else f"{value:.8g}"
