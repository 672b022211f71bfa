"""The installed font that can write some words in a PNG."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from PIL import ImageFont

#: Those of Linux, Windows and macOS: first for alphabets, then for Asian scripts.
_FILES = (
    *("DejaVuSans.ttf", "segoeui.ttf", "Arial Unicode.ttf", "LiberationSans-Regular.ttf"),
    *("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "msyh.ttc", "malgun.ttf"),
    *("NotoSansDevanagari-Regular.ttf", "NotoSansThai-Regular.ttf", "Nirmala.ttf", "tahoma.ttf"),
)


class NoFontError(LookupError):
    """The words would come out as boxes."""


def font_for(words: str, size: int) -> Any:
    """Return the first font that has every letter and digit of the words."""
    letters = set(filter(str.isalnum, words))
    for font in filter(None, (_font(file, size) for file in (*_FILES, None))):
        if all(_has(font, letter) for letter in letters):
            return font
    raise NoFontError(words)


@cache
def _font(file: str | None, size: int) -> Any:
    with suppress(OSError):
        return ImageFont.truetype(file, size * 0.92) if file else ImageFont.load_default(size)
    return None


@lru_cache(maxsize=4096)
def _has(font: Any, letter: str) -> bool:
    return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))
