"""Free text, weighed word by word."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.kind import Kind, Part, Use, calling
from mlwidgets.data.parsing.levels import level_rules, tidied, to_levels
from mlwidgets.data.parsing.steps import Reading

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  #: Scripts in which each character counts as a word.
#: Accents and vowel signs, which ``\w`` leaves out: of Latin, Hebrew, Arabic and Indic scripts.
_MARKS = r"\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200c"
#: The same of Thai, Lao, Burmese and Khmer, which have no spaces, so that a sign ends a word.
_FINAL_MARKS = r"\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ecd\u102b-\u103e\u17b6-\u17d3"
SENTENCE_WORDS = 6
FEWEST_WORDS, MOST_WORDS = 50, 1000
MOST_CELLS = 10_000_000  #: Rows times words, past which the vocabulary shrinks.
_MOST_TIDIED = 10_000


class Text(Kind):
    name = "text"

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        if not asked and (reading.target or reading.values.dtype.kind != "O"):
            return None
        texts, counts = reading.tally
        distinct, n_rows, sample = len(texts), counts.sum(), texts.iloc[:300]
        if not asked and distinct <= 20 and not distinct == n_rows >= 5:
            return None
        pattern = _word_pattern(texts)
        spaced = sample.str.strip().str.contains(f"[ {_UNSPACED}]").mean() > 0.5
        prose = spaced and words_per_text(sample, pattern) >= 1.5 * SENTENCE_WORDS
        if not (asked or distinct > n_rows / 2 or (prose and distinct > 50)):
            return None
        reason = None if asked else "free text" if spaced else "identifier"
        clean = reading.as_text() if distinct > _MOST_TIDIED else tidied(reading, merge=False)
        return replace(clean, left_out=reason, pattern=pattern)

    def conform(self, values: pd.Series, reading: Reading, column: Column) -> pd.Series:
        return to_levels(values, **level_rules(reading, ()))

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        most = int(np.clip(MOST_CELLS // use.rows, FEWEST_WORDS, MOST_WORDS))
        words = TfidfVectorizer(token_pattern=column.pattern, max_features=most, sublinear_tf=True)
        yield counted_part("words", column, most, words)

    def shown(self, value: Any) -> str | None:
        return f"“{value[:30]}{'…' * (len(value) > 30)}”"

    def typed(self, text: str, column: Column) -> Any:
        return text


def _word_pattern(texts: pd.Series) -> str:
    """Return the simplest pattern of a word that suits the scripts of these texts."""
    sample = "".join(text[:200] for text in texts.array[:: len(texts) // 1000 + 1].tolist())
    if sample.isascii():
        return r"\w+"
    unspaced, marks, final = (
        re.search(f"[{letters}]", sample) for letters in (_UNSPACED, _MARKS, _FINAL_MARKS)
    )
    if unspaced:
        return rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
    word = rf"\w[\w{_MARKS}]*" if marks else r"\w+"
    return f"{word}[{_FINAL_MARKS}]*" if final else word


def counted_part(group: str, column: Column, width: int, counter: Any) -> Part:
    """Encode each word that a vectorizer finds as a column."""

    def terms(fitted: Any) -> list[str]:
        return [f"{column.name}: {word}" for word in fitted.get_feature_names_out()]

    steps = [("fill", calling("fillna", "")), (group, counter)]
    return Part(group, column, width, steps, terms, apart=True, flat=True)


def words_per_text(texts: pd.Series, pattern: str) -> float:
    return float(texts.dropna().astype(object).str.count(pattern).mean())
