"""Tidy the texts of a category, and merge spellings that are plainly one word."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.columns import Column
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing.cleaning import CAN_REPLACE_TEXT, as_text, respelt, trimmed, without
from mlwidgets.data.parsing.spelling import GAPS, are_codes
from mlwidgets.data.parsing.steps import Reading, Step

SLIP = 0.05  #: A spelling this much rarer than the usual one is a slip, whatever its case.
_MOST_REPLACED = 10
_KEEP_APART = "Keep them apart", "types", "category"
_SHORT_WORDS = {"no", "ok", "ja", "si", "sí"}
_INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"})


def tidied(reading: Reading, merge: bool) -> Reading:
    """Blank out the ways to write a gap. With ``merge``, give each word its commonest spelling."""
    texts, counts = reading.tally
    trims = trimmed(texts).tolist()
    codes = are_codes(set(trims) - {""})
    blank = np.array([t.lower() in GAPS and not (codes and t == "NA") for t in trims], dtype=bool)
    gaps, reading = texts[blank].tolist(), reading.as_text()
    if gaps:
        # pandas 2 warns of a replacement that leaves no text at all.
        step = Step("map", {}) if blank.all() else Step("replace", gaps, np.nan)
        reading = _replacing(reading).then(step, na_texts=tuple(gaps)).as_text()
        reading = reading.noting("gaps", f"has {listed(gaps, 4)}, counted as missing")
    if not merge:
        return reading

    rows = Counter[str]()
    kept = list(compress(zip(texts.tolist(), trims, counts.tolist(), strict=True), ~blank))
    for _, trim, count in kept:
        rows[trim] += count
    usual, merges = _usual_spellings(rows)
    if any(text != trim for text, trim, _ in kept):
        stripped = all(text.strip() == trim for text, trim, _ in kept)
        reading = reading.then(Step("str.strip" if stripped else trimmed))
    if usual:
        few = CAN_REPLACE_TEXT and len(usual) <= _MOST_REPLACED
        reading = reading.then(Step("replace" if few else respelt, usual))
    groups: dict[str, list[str]] = {}
    for text, trim, _ in sorted(kept, key=lambda each: -each[2]):
        groups.setdefault(usual.get(trim, trim), []).append(text)
    if merged := [group for group in groups.values() if len(group) > 1]:
        others = f", as were those of {counted(len(merged) - 1, 'other level')}" * (len(merged) > 1)
        text = f"has the spellings {listed(merged[0], 4)}, which were read as one level{others}"
        reading = reading.noting("merged", text, undo=_KEEP_APART)
    return reading.then(merges=merges)


def _replacing(reading: Reading) -> Reading:
    return reading if CAN_REPLACE_TEXT else reading.cast("object")


def merge_reordered(reading: Reading, mark: str) -> Reading | None:
    """Give lists such as "a;b" and "b;a" their commonest order, or return None if none differ."""
    texts, counts = reading.tally
    groups: dict[tuple[str, ...], list[str]] = {}
    for text in texts.iloc[np.argsort(-counts, kind="stable")].tolist():
        answers = sorted(answer.strip(" []'") for answer in text.split(mark))
        groups.setdefault(tuple(answers), []).append(text)
    if not (usual := {text: group[0] for group in groups.values() for text in group[1:]}):
        return None
    text = f"has {listed(next(iter(usual.items())))}, whose order was taken to mean nothing"
    return reading.then(Step(respelt, usual)).noting("merged", text, undo=_KEEP_APART)


def _key(text: str) -> str:
    text = normalize("NFKC", text).lower()
    return text.rstrip(".!,;") or text


def _usual_spellings(rows: dict[str, int]) -> tuple[dict[str, str], bool]:
    """Return what to replace, and whether case is meaningless, as it is not in ``Aa``."""
    groups: dict[str, list[str]] = {}
    for text in sorted(rows, key=lambda text: -rows[text]):
        groups.setdefault(_key(text), []).append(text)
    initials = set(groups) in _INITIALS

    def is_one_word(key: str, group: list[str]) -> bool:
        common = {text.rstrip(".!,;") for text in group if rows[text] > SLIP * rows[group[0]]}
        if len({normalize("NFKC", text) for text in common}) < 2:
            return True
        styled = all(t in (t.lower(), t.upper(), t.title(), t.capitalize()) for t in common)
        word = len(key) > 2 and len(set(key)) > 1
        return styled and (word or initials or key in _SHORT_WORDS)

    twins = {key: group for key, group in groups.items() if len(group) > 1}
    plain = [group for key, group in twins.items() if is_one_word(key, group)]
    if len(plain) < len(twins) and len(plain) <= len(twins) / 2:
        return {}, False
    return {text: group[0] for group in plain for text in group[1:]}, True


def is_yes(level: Any) -> bool:
    words = "1 1.0 true t yes y positive pos ja oui si sí sì sim"
    return str(level).lower() in words.split()


def level_of_gaps(column: Column) -> str | None:
    """Return the level, such as "None", that pandas will read as a gap in new rows."""
    lost = [] if column.n_missing else [level for level in column.levels if level in ("None", "NA")]
    return lost[0] if len(lost) == 1 else None


def level_rules(reading: Reading, levels: Sequence[Any]) -> dict[str, Any]:
    """Return the arguments of ``to_levels`` for a column that has these levels."""
    blanking = reading.step(without)
    blanked = blanking.args[0] if levels and blanking else ()
    keeps_na = not levels and "NA" not in reading.na_texts
    return {"levels": [*levels, *blanked], "merges": reading.merges, "keeps_na": keeps_na}


def to_levels(values: pd.Series, levels: list[str], merges: bool, keeps_na: bool) -> pd.Series:
    """Map new values to the table's levels, where they plainly are those."""
    if infer_dtype(values) == "decimal":
        values = values.fillna(np.nan).astype("float64")
    known, texts = set(levels), as_text(values)
    by_key: dict[str, Any] = {}
    for level in levels:
        key = _key(level) if merges else level
        by_key[key] = None if key in by_key else level
    # A number loses the zeros of 007, and a gap turns the 3 of a column 3, 4, "5+" into 3.0.
    by_number = {level.lstrip("0") or "0": level for level in levels if level.isdecimal()}

    def level_of(text: str, trim: str) -> Any:
        if text in known or trim in known:
            return text if text in known else trim
        if trim.lower() in GAPS:
            return text if trim == "NA" and keeps_na else None
        level = by_key.get(_key(trim)) if merges else None
        return level or by_number.get(trim.removesuffix(".0")) or (trim if merges else text)

    codes, uniques = pd.factorize(texts)
    clean = list(map(level_of, uniques.tolist(), trimmed(pd.Series(uniques)).tolist()))
    return pd.Series(pd.array(clean, texts.dtype).take(codes, allow_fill=True), index=values.index)
