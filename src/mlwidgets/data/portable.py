"""A first step that makes a pickled model right on raw rows, or has it refuse them.

It is made of pandas' and Python's own functions, so it unpickles without this package. Clean rows
pass through it unchanged.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from operator import is_, methodcaller
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from mlwidgets.data.code import literal
from mlwidgets.data.conforming import conform_column
from mlwidgets.data.parsing.cleaning import (
    CAN_REPLACE_TEXT,
    TEXT,
    as_text,
    to_number,
    to_years,
    without,
)
from mlwidgets.data.parsing.levels import level_of_gaps
from mlwidgets.data.parsing.spelling import GAPS
from mlwidgets.data.table import Table

Call = Callable[[Any], Any]
_AS_TEXT = methodcaller("astype", TEXT)
_TRIM: list[Call] = [partial(re.compile(r"\s+").sub, " "), methodcaller("strip", " \0\u200b\ufeff")]
_FOLD: list[Call] = [partial(normalize, "NFKC"), methodcaller("rstrip", ".!,;")]
_CASES = (str.lower, str.capitalize, str.title, str.upper)
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


def cleaning_step(table: Table, features: Sequence[Hashable]) -> FunctionTransformer | None:
    """Return the fitted step, or None if the features are all plain numbers."""
    calls = {name: _calls(table, name) for name in features}
    if not any(calls.values()):
        return None
    chains = {name: partial(reduce, pd.Series.pipe, each) for name, each in calls.items()}
    clean = methodcaller("apply", chains, by_row=False)
    # Whatever it is called with, this returns the features: a lambda would not pickle.
    names = list(features)
    names_out = partial(max, names, key=partial(is_, names))
    return FunctionTransformer(clean, feature_names_out=names_out).fit(table.data[names].head(1))


def _calls(table: Table, name: Hashable) -> list[Call]:
    if table.is_text(name):
        return _level_calls(table, name)
    if table.data[name].dtype.kind in "iuf":
        return _number_calls(table, name)
    blanking = table.readings[name].step(without)
    flags = {k: flag for k, flag in _FLAGS.items() if not (blanking and flag in blanking.args[0])}
    lowered = _on_levels([str.strip, str.lower])
    return [*lowered, methodcaller("map", flags), methodcaller("infer_objects")]


def _number_calls(table: Table, name: Hashable) -> list[Call]:
    """Blank the codes for a gap. Text that ``float`` could misread is spoilt, so that it raises."""
    reading = table.readings[name]
    steps = [step for step in reading.steps if step.action != "astype"]
    if not (steps or reading.na_texts or reading.decimal):
        return []
    refusal = f"Column {literal(name)} is raw. Use predict of the explorer or of its export: "
    refusal = refusal.replace("\\", "\\\\")
    calls: list[Call] = []
    if reading.step(to_years):
        raw = r"^(?!\d{1,4}(?:\.\d+)?$)"
        calls += [_AS_TEXT, methodcaller("astype", object)]
        calls.append(methodcaller("replace", raw, refusal, regex=True))
    elif reading.decimal == "," or {s.action for s in steps} - {to_number, pd.to_numeric, without}:
        calls.append(methodcaller("astype", object))
        calls.append(methodcaller("replace", "^", refusal, regex=True))
    elif reading.na_texts:
        calls.append(methodcaller("replace", list(reading.na_texts), np.nan))
    calls.append(methodcaller("astype", "float64"))
    blanked = [value for step in steps if step.action is without for value in step.args[0]]
    return [*calls, methodcaller("replace", [*blanked, np.inf, -np.inf], np.nan)]


def _level_calls(table: Table, name: Hashable) -> list[Call]:
    """Respell text by the boldest rule that confuses no levels, then replace what it misses."""
    reading, column = table.readings[name], table.columns[name]
    texts = {*reading.na_texts, *(case(gap) for gap in GAPS for case in _CASES)}
    if blanking := reading.step(without):
        texts |= set(blanking.args[0])
    rules: list[list[Call]] = [[]]
    if column.levels:
        texts |= {*column.levels, *as_text(table.given(name)).dropna().unique()}
        codes = [level for level in column.levels if level.isdecimal()]
        digits: list[Call] = [methodcaller("removesuffix", ".0")] * bool(codes)
        if padded := [len(level) for level in codes if level.startswith("0") and len(level) > 1]:
            digits.append(methodcaller("zfill", min(padded)))
        texts |= {(code.lstrip("0") or "0") + end for code in codes for end in ("", ".0")}
        folds = [[*_TRIM, *_FOLD, *digits, case] for case in _CASES] * reading.merges
        rules = [*folds, [*_TRIM, *digits], _TRIM, []]
    ordered = sorted(texts)
    clean = conform_column(pd.Series(ordered, dtype=object), reading, column).tolist()
    tried = [(rule, _exceptions(rule, ordered, clean)) for rule in rules]
    sound = [(rule, left) for rule, left in tried if left is not None]
    rule, left = min(sound, key=lambda each: (-len(each[0]), len(each[1])))
    calls = _on_levels(rule) + ([] if CAN_REPLACE_TEXT else [methodcaller("astype", object)])
    calls += [methodcaller("replace", left), _AS_TEXT]
    level = level_of_gaps(column)
    return [_AS_TEXT, methodcaller("fillna", level), *calls] if level else calls


def _exceptions(rule: list[Call], texts: list[str], clean: list[Any]) -> dict[str, Any] | None:
    """Return the clean value of each text that a rule leaves wrong; None if it confuses two."""
    values: dict[str, Any] = {}
    for text, value in zip(texts, clean, strict=True):
        key, level = reduce(lambda v, call: call(v), rule, text), None if pd.isna(value) else value
        if values.setdefault(key, level) != level:
            return None
    return {
        key: np.nan if value is None else value for key, value in values.items() if key != value
    }


def _on_levels(rule: list[Call]) -> list[Call]:
    """Apply functions of text to a column: as a categorical, so once for each level."""
    calls: list[Call] = [_AS_TEXT]
    for call in rule:
        calls += [methodcaller("astype", "category"), methodcaller("map", call, na_action="ignore")]
    return [*calls, _AS_TEXT] if rule else calls
