"""Several answers in a cell, such as ``bus;bike``."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sklearn.feature_extraction.text import CountVectorizer

from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.kind import Part, Use
from mlwidgets.data.kinds.text import Text, counted_part
from mlwidgets.data.parsing.levels import merge_reordered, tidied
from mlwidgets.data.parsing.steps import AS_CATEGORY, Reading

MOST_ANSWERS = 100
_SEPARATORS = ";|,、"
_SAMPLE = 1000


class Answers(Text):
    name = "answers"

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        if not asked and reading.values.dtype.kind != "O":
            return None
        texts = reading.tally[0].iloc[:_SAMPLE].tolist()
        mark = max(_SEPARATORS, key=lambda mark: sum(mark in text for text in texts))
        if not (asked or any(mark in text for text in texts)):
            return None
        if reading.target and not asked:  # Each mix of answers is one class.
            return merge_reordered(tidied(reading, merge=True), mark)
        edge = rf"[^{mark}\s\[\]']"  # A list in a cell reads as ['bus', 'bike'].
        pattern = f"{edge}(?:[^{mark}]*{edge})?"
        if not asked and not _are_answers(texts, pattern):
            return None
        clean = replace(tidied(reading, merge=False), pattern=pattern)
        if asked:
            return clean
        text = f"holds several answers between {literal(mark)}, and each became an indicator"
        return clean.noting("answers", text, undo=AS_CATEGORY)

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        counter = CountVectorizer(
            token_pattern=column.pattern, binary=True, max_features=MOST_ANSWERS, dtype=float
        )
        yield counted_part("answers", column, MOST_ANSWERS, counter)


def _are_answers(texts: list[str], pattern: str) -> bool:
    """Tell whether few answers come in many mixes. In "Oslo, Norway" each keeps its place."""
    cells = [re.findall(pattern, text.lower()) for text in texts]
    first = {cell[0] for cell in cells if cell}
    later = {answer for cell in cells for answer in cell[1:]}
    n_answers, n_mobile = len(first | later), len(first & later)
    return n_answers <= min(MOST_ANSWERS, len(cells) - 1) and n_mobile >= max(2, n_answers / 4)
