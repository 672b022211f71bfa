"""Wording shared by every message that names a column or a choice."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from mlwidgets.data.code import literal


def listed(items: Iterable[Any], most: int = 8) -> str:
    """``"a", "b" and "c"``, cut short after ``most`` items."""
    names = list(items)
    shown = [literal(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """A sentence offering the nearest known name, or else the list of them."""
    by_text = {str(item).casefold(): item for item in known}
    if nearest := get_close_matches(str(name).casefold(), by_text, n=1):
        return f"Did you mean {literal(by_text[nearest[0]])}?"
    return f"Choose from {listed(by_text.values(), 12)}."


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 row``, ``1,200 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def column_name(name: Any) -> str:
    """A column that has only a number for a name is called by it."""
    return name if isinstance(name, str) else f"column {name}"


def spaced(name: Any) -> str:
    """A name as lower-case words: ``SalePrice`` and ``sale_price`` are both ``sale price``."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=ID)(?=[A-Z][a-z])|[\W_]+", " ", str(name))
    return words.lower().strip()
