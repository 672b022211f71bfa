"""Wording shared by every message that names a column or a choice."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any
from unicodedata import category

from mlwidgets.data.code import literal

#: By Unicode category: a capital, a digit, or any other letter or vowel sign.
_SHAPES = {"Lu": "A", "Nd": "0"} | dict.fromkeys(["Ll", "Lo", "Lm", "Mn", "Mc"], "a")


def listed(items: Iterable[Any], most: int = 8) -> str:
    """Join items as ``"a", "b" and "c"``, cut short after ``most`` of them."""
    names = list(items)
    shown = [literal(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """Return a sentence offering the nearest known name, or else the list of them."""
    by_text = {str(item).casefold(): item for item in known}
    if nearest := get_close_matches(str(name).casefold(), by_text, n=1):
        return f"Did you mean {literal(by_text[nearest[0]])}?"
    return f"Choose from {listed(by_text.values(), 12)}."


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: ``1 row``, ``1,200 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def column_name(name: Any) -> str:
    """Return a name as text: ``column 3`` for a column that has only a number."""
    return name if isinstance(name, str) else f"column {name}"


def spaced(name: Any) -> str:
    """Return a name as lower-case words: ``SalePrice`` and ``sale_price`` give ``sale price``."""
    text = str(name)
    shape = "".join(_SHAPES.get(category(character), " ") for character in text)
    words = re.finditer("(A+(?!a)|A?a|0)[a0]*", shape)
    return " ".join(text[word.start() : word.end()] for word in words).lower()


def name_words(name: Any) -> list[str]:
    """Return the words of a name without its digits: ``patientID2`` gives patient and id."""
    return re.sub(r"\d", " ", spaced(name)).split()
