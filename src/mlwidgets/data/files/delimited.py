"""Work out how to read a text file: its encoding, separator and decimal mark."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.files.layout import FIGURE, HEAD_ROWS, Layout, Rows, find_layout, usual_width
from mlwidgets.data.limits import MOST_FILE_BYTES, check_bytes, check_size
from mlwidgets.data.parsing.cleaning import to_number
from mlwidgets.data.parsing.spelling import decimal_mark

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLANKS = r"\s+"
#: Each with the benefit of the doubt that it gets. Of two that tie, the first wins.
_SEPARATORS = {"\t": 1, ";": 1, ",": 1, "|": 1, r"\t+": 0.9, _BLANKS: 0.9, r"\s{2,}": 0.85}
_UNSPLIT = re.compile(r'[;\t|]|,(?! )|,$|^".*"$|[\d.] +[-.\d]')
_HEAD_CHARACTERS = 300_000
_CELLS_PER_CHUNK = 400_000  #: Past about this many, pandas types each part of a column apart.


def text_of(path: Path, encoding: str | None) -> tuple[str, str]:
    """A file's text, and its encoding."""
    import chardet  # Slow to import, and of no use to those who bring a DataFrame.

    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        raw = b"".join(islice(iter(lambda: file.read(2**24), b""), MOST_FILE_BYTES // 2**24 + 1))
    check_bytes(len(raw))
    encoding = encoding or chardet.detect(raw, max_bytes=max(len(raw), 1))["encoding"]
    if encoding is None:
        raise ValueError("it is not text, Excel or Parquet. If it is text, pass encoding=")
    return raw.decode(encoding), encoding


def text_options(
    text: str, sep: str | None, decimal: str | None, header: bool | None, skiprows: int | None
) -> tuple[dict[str, Any], Layout]:
    """The keywords for ``read_csv``, leaving out those whose defaults do."""
    lines = _head(text, skiprows or 0)
    if not any(map(str.strip, lines)):
        raise ValueError("it is empty")
    if (
        lines[0]
        .lstrip()
        .lower()
        .startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "{\n", "[\n"))
    ):
        raise ValueError("it holds HTML, XML or JSON. Read it with pandas, and pass the DataFrame")
    if sep is None:
        candidates = [other for other in _SEPARATORS if other != decimal or '"' in text]
        sep = max(candidates, key=lambda other: _fit(lines[skiprows or 0 :], other))
    rows = _split(lines, sep)
    layout = find_layout(rows, header, skiprows)
    body = rows[layout.start :]
    height, width = max(text.count("\n"), text.count("\r")) - layout.start, usual_width(rows)
    check_size(height, width, "it")
    _check_lengths(rows, layout, sep)

    options: dict[str, Any] = {} if sep == "," else {"sep": sep}
    if len(sep) > 1 and sep != _BLANKS:
        options["engine"] = "python"
    elif len(sep) == 1 and _is_padded(lines, sep):
        options["skipinitialspace"] = True
    if height * width > _CELLS_PER_CHUNK and "engine" not in options:
        options["low_memory"] = False
    cells = [cell.strip() for row in body for cell in row]
    if (decimal or _decimal(cells, sep)) == ",":
        options["decimal"] = ","
    options |= layout.options()
    longest = max(map(len, body), default=0)
    if layout.names is None and longest > len(body[0]):
        options["names"] = list(range(longest))
    return options, layout


def _head(text: str, skiprows: int) -> list[str]:
    """The first lines: fewer of them when they are very long."""
    end = -1
    for _ in range(skiprows + 10):
        end = text.find("\n", end + 1) % (len(text) + 1)
    head = text[: max(end + 1, _HEAD_CHARACTERS)]
    lines = list(islice(io.StringIO(head, newline=None), skiprows + HEAD_ROWS + 1))
    whole = len(head) == len(text) and len(lines) <= skiprows + HEAD_ROWS
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    return lines if whole else lines[:-1]


def _split(lines: list[str], sep: str) -> Rows:
    if sep == _BLANKS:
        spaced = (line.replace("\t", " ").strip() for line in lines)
        return list(csv.reader(spaced, delimiter=" ", skipinitialspace=True))
    if len(sep) > 1:
        return [re.split(sep, line.strip()) for line in lines]
    return list(csv.reader(lines, delimiter=sep, skipinitialspace=_is_padded(lines, sep)))


def _is_padded(lines: list[str], sep: str) -> bool:
    """Whether a space follows most separators."""
    text = "".join(lines)
    return text.count(f"{sep} ") > text.count(sep) / 2


def _fit(lines: list[str], sep: str) -> float:
    """How well a separator gives rows of one length, whose cells need no further splitting."""
    try:
        rows = [row for row in _split(lines, sep) if any(map(str.strip, row))]
    except csv.Error:
        return 0
    width = usual_width(rows) if rows else 0
    if width < 2:
        return 0.3 if sep == "," else 0.29
    full = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in full[-30:] for cell in row[:50] if cell.strip()]
    unsplit = sum(bool(_UNSPLIT.search(cell)) and not _is_figure(cell) for cell in cells)
    # What comes before the first full row may be a title, and counts for less.
    above = rows.index(full[0])
    even = len(full) / (len(rows) - above * (0.8 if len(full) > 1 else 0))
    if sep in (_BLANKS, r"\s{2,}") and not any(map(FIGURE.fullmatch, cells)):
        even *= 0.3 if above or even < 1 else 0.7  # Words with spaces between them are one text.
    return _SEPARATORS[sep] * even * (1 - 0.6 * unsplit / max(len(cells), 1))


def _is_figure(cell: str) -> bool:
    """Whether a cell is one number or date, and not several."""
    cell = re.sub(r"(?<=\d) (?=\d{3}\b|\d\d?:\d\d)", "", cell)
    several = re.search(r"\d[.]? +[-.\d]|,\d{0,2},|\.\d*,\d*[.,]|,\d*\.\d*[.,]", cell)
    return bool(FIGURE.fullmatch(cell)) and not several


def _check_lengths(rows: Rows, layout: Layout, sep: str) -> None:
    """Refuse rows whose values would land in the wrong columns."""
    body = {n: row for n, row in enumerate(rows[layout.start :], layout.start + 1) if any(row)}
    if not body:
        return
    usual = usual_width(list(body.values()))
    width = max(usual, len(rows[layout.header]) if layout.header is not None else 0)
    last_full = max(line for line, row in body.items() if len(row) == usual)
    for line, row in body.items():
        short = len(sep) > 1 and len(row) < usual and line < last_full
        if short or any(map(str.strip, row[width:])):
            raise ValueError(
                f"line {line} has {len(row)} values where others have {usual}, when split at "
                f"{literal(sep)}. Mend that line, or pass sep= or skiprows="
            )


def _decimal(cells: list[str], sep: str) -> str:
    texts = pd.Series([cell for cell in cells if "," in cell or "." in cell], dtype="str")
    if mark := decimal_mark(texts):
        return mark
    # Semicolons come with either convention. Elsewhere a point is a decimal point.
    doubts = {",": [], ";": [",", "."]}.get(sep, [","])
    for text in texts[to_number(texts).notna() & to_number(texts, ",").notna()]:
        if any(mark in text for mark in doubts):
            raise ValueError(
                f"{literal(text)} could have a decimal mark or a thousands separator. "
                'Pass decimal="," or decimal="." to say which the decimal mark is'
            )
    return "."
