"""Stata and SPSS: which value labels name categories, and which only remark on numbers."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.files.archives import open_bytes
from mlwidgets.data.files.plan import ReadPlan, Settings
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing.cleaning import recode
from mlwidgets.data.parsing.steps import Reading, Step

LABELLED_SHARE = 0.75  #: With labels on more of its distinct values, a column is a category.
MIN_DISTANCE = 3  #: A labelled value this near the others may be the end of their scale.


def plan_stata(path: Path, _: Settings) -> ReadPlan:
    from pyreadstat import read_dta

    return _plan(path, read_dta)


def plan_spss(path: Path, _: Settings) -> ReadPlan:
    from pyreadstat import read_sav

    return _plan(path, read_sav)


def _plan(path: Path, read: Callable[..., Any]) -> ReadPlan:
    with open_bytes(path) as file:
        labels = read(file, metadataonly=True)[1].variable_value_labels
    return ReadPlan({"convert_categoricals": False}, value_labels=labels)


def label_column(name: Hashable, values: pd.Series, labels: dict[Any, str]) -> Reading:
    """Turn a column into its labels if most of its values have one. New rows may hold either."""
    reading, codes = Reading(name, values), values.dropna().unique().tolist()
    bare = [code for code in codes if code not in labels]
    if len(codes) - len(bare) > LABELLED_SHARE * len(codes):
        step = Step(recode, labels | {code: str(code).removesuffix(".0") for code in bare})
        return reading.then(step, Step("astype", "category"), new_row_steps=(step,))
    if values.dtype.kind not in "iuf" or len(bare) == len(codes):
        return reading
    low, high = min(bare), max(bare)
    room = max(high - low, MIN_DISTANCE)
    far = sorted(c for c in codes if not low - room <= c <= high + room or c < 0 < low)
    numbers = Step(recode, {label: code for code, label in labels.items()})
    text = f"stays numbers, as only a few have labels: {listed(labels.values(), 3)}"
    return reading.then(new_row_steps=(numbers,), na_codes=tuple(far)).noting("file", text)
