"""Measure the sheets of an .xlsx file from its XML, before a reader lays out every cell.

A reader holds the whole rectangle up to the last cell, and a copy of a shared text for each use.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from mlwidgets.data.limits import check_growth

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_SHARED = re.compile(rb' t="s"[^>]*>\s*<(?:\w+:)?v>(\d+)<')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_SHORT_TEXT = 100  #: In bytes. A cell takes about as much anyway.


@dataclass(frozen=True)
class Extent:
    """What one sheet holds."""

    cells: int
    area: int  #: Of the rectangle from A1 to the last row and column.
    merged: tuple[str, ...]  #: Such as "A1:B2".


def measure(path: Path, sheet: str) -> Extent:
    """Measure a sheet, and refuse one that would take far more memory than the file."""
    from openpyxl.utils import column_index_from_string

    packed = path.stat().st_size
    cells = height = width = size = 0
    merged: list[bytes] = []
    with ZipFile(path) as book:
        long = _long_texts(book)
        for xml in _pieces(book, _part(book, sheet), b"row>"):
            if addresses := _CELL.findall(xml):
                letters = {letters for letters, _ in addresses}
                cells, height = cells + len(addresses), max(height, int(addresses[-1][1]))
                width = max(width, *(column_index_from_string(c.decode()) for c in letters))
            size += sum(long.get(int(n), 0) for n in _SHARED.findall(xml)) if long else 0
            check_growth(size, packed)
            merged += _MERGED.findall(xml)
    return Extent(cells, height * width, tuple(map(bytes.decode, merged)))


def _part(book: ZipFile, sheet: str) -> str:
    """Return the name in the archive of a sheet's XML."""
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(entry for entry in sheets if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _long_texts(book: ZipFile) -> dict[int, int]:
    """Return the lengths of the long shared texts, by their numbers."""
    parts = [name for name in book.namelist() if name.lower().endswith("sharedstrings.xml")]
    pieces = (xml for part in parts for xml in _pieces(book, part, b"si>"))
    texts = (text for xml in pieces for text in re.split(rb"</(?:\w+:)?si>|<si/>", xml)[:-1])
    return {n: len(text) for n, text in enumerate(texts) if len(text) > _SHORT_TEXT}


def _pieces(book: ZipFile, part: str, end: bytes) -> Iterator[bytes]:
    """Yield a part's XML, a few megabytes at a time, cut after closing tags that have ``end``."""
    whole = re.compile(rb".*</(?:\w+:)?" + end, re.S)
    rest = b""
    with book.open(part) as file:
        while chunk := file.read(2**22):
            match = whole.match(chunk)
            if match:
                yield rest + match[0]
            rest = chunk[match.end() :] if match else rest + chunk
    yield rest
