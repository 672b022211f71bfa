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
from mlwidgets.data.parsing.dates import date_text
from mlwidgets.data.sources import Source
from mlwidgets.runtime.cache import cached

FAR = 0.5  #: Beyond the training rows by this share of their range.
MOST_NAMED = 3


def cautions(study: Study, X: pd.DataFrame, source: Source, predicted: Any) -> np.ndarray:
    """Return the reasons in words, if any, for each row of ``X``: the features of ``source``."""
    texts = caution_texts(X, limits(study), study.table.wild_values(source, study.features))
    return noting_negatives(texts, predicted) if study.problem.wrapper.floor else texts


def noting_negatives(texts: np.ndarray, predicted: Any) -> np.ndarray:
    """Add a caution where a line has run below zero, as the target never does."""
    below = np.asarray(predicted) < 0
    words = "the prediction is negative, and the target never is"
    texts[below] = [f"{text}; {words}" if text else words for text in texts[below]]
    return texts


@cached
def limits(study: Study) -> dict[Hashable, dict[str, Any]]:
    """Return what the training rows hold in each feature, as plain values."""
    problem, known = study.problem, {}
    for name in study.features:
        column = problem.columns[name]
        limit: dict[str, Any] = {"gaps": bool(study.table.columns[name].n_missing)}
        if name not in problem.categories:
            span = ranges(study)[name]
            limit |= {"low": span.low, "high": span.high, "date": column.kind == "date"}
        elif not column.pattern:
            limit["levels"] = (
                problem.X[name].iloc[study.whole.final.train].dropna().unique().tolist()
            )
        known[name] = limit
    return known


def caution_texts(X: pd.DataFrame, limits: dict, wild: dict) -> np.ndarray:
    """Say, for each row, which of its values are unlike those of every training row."""
    doubts = []
    for name, limit in limits.items():
        values = X[name]
        if "levels" in limit:
            unseen = values.notna() & ~values.isin(limit["levels"])
            doubts.append((name, values[unseen], unseen, "is in no training row"))
        elif "low" in limit:
            room, numbers = FAR * (limit["high"] - limit["low"]), values.astype(float)
            far = (numbers < limit["low"] - room) | (numbers > limit["high"] + room)
            low, high = (_written(limit[end], limit["date"]) for end in ("low", "high"))
            reason = f"is far outside the training rows ({low} to {high})"
            doubts.append((name, values[far], far, reason))
    for name in (name for name, limit in limits.items() if not limit["gaps"]):
        doubts.append((name, X[name][X[name].isna()], X[name].isna(), "is in no training row"))
    for name, values in wild.items():
        reason = "is wildly far out, and counted as missing"
        doubts.append((name, values.dropna(), values.notna(), reason))
    texts = np.full(len(X), "", dtype=object)
    for name, odd, mask, reason in doubts:
        rows, (codes, distinct) = np.flatnonzero(mask), pd.factorize(odd, use_na_sentinel=False)
        start, is_date = f"{column_name(name)} =", limits[name].get("date", False)
        words = [f"{start} {_written(value, is_date)} {reason}" for value in distinct.tolist()]
        before = np.where(texts[rows] == "", "", texts[rows] + "; ")
        texts[rows] = before + np.array(words, dtype=object)[codes]
    return texts


def warn_of_cautions(
    study: Study, X: pd.DataFrame, source: Source, predicted: Any, stacklevel: int
) -> None:
    """Warn once of doubtful rows, and name the first few values."""
    doubts = cautions(study, X, source, predicted)
    if len(doubts := doubts[doubts != ""]):
        reasons = pd.unique(doubts)
        more = "; and more" * (len(reasons) > MOST_NAMED)
        warnings.warn(
            f"Take care with {counted(len(doubts), 'prediction')}: "
            f"{'; '.join(reasons[:MOST_NAMED])}{more}.",
            stacklevel=stacklevel + 1,
        )


def shown_value(study: Study, name: Hashable, value: Any) -> str:
    kind = KINDS[study.problem.columns[name].kind]
    return (pd.notna(value) and kind.shown(value)) or _written(value, is_date=False)


def _written(value: Any, is_date: bool) -> str:
    if pd.isna(value):
        return "(missing)"
    if not isinstance(value, float):
        return literal(value)
    if is_date:
        return date_text(value)
    return f"{value:.0f}" if 1e7 <= abs(value) < 1e15 else f"{value:.8g}"
