"""Work out how to read a text file: its separator, quoting and decimal mark."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.files.decoding import read_text
from mlwidgets.data.files.layout import FIGURE, HEAD_ROWS, Layout, Rows, find_layout, usual_width
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.files.quotes import stray_quote
from mlwidgets.data.limits import check_size
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.cleaning import as_text, to_number
from mlwidgets.data.parsing.spelling import decimal_mark

_BLANKS = r"\s+"
#: Each with the benefit of the doubt that it gets. Of two that tie, the first wins.
_SEPARATORS = {"\t": 1, ";": 1, ",": 1, "|": 1, r"\t+": 0.9, _BLANKS: 0.9, r"\s{2,}": 0.85}
_UNSPLIT = re.compile(r'[;\t|]|,(?! )|,$|^".*"$|[\d.] +[-.\d]')
_HEAD_CHARACTERS = 300_000
_CELLS_PER_CHUNK = 400_000  #: Past about this many, pandas types each part of a column apart.


def plan_text(path: Path, given: Settings) -> ReadPlan:
    """Choose the keywords for ``read_csv``, leaving out those whose defaults do."""
    text, plan = read_text(path, given.encoding)
    lines = _head(text, given.skiprows or 0)
    if not any(map(str.strip, lines)):
        raise UnreadableError("it is empty")
    start = lines[0].lstrip().lower()
    if start.startswith(("<!doctype", "<html", "<table", "<?xml")):
        raise UnreadableError("it holds HTML or XML. Save the table as CSV, or pass a DataFrame")
    if start.startswith(('{"', "[{", "{\n", "[\n")):
        raise UnreadableError("it holds JSON. Give its name the suffix .json")
    sep = given.sep or _separator(text, lines[given.skiprows or 0 :], given.decimal)
    stray = stray_quote(text, sep)
    rows = _split(lines, sep, quoted=not stray)
    layout = find_layout(rows, given.header, given.skiprows, {})
    body = rows[layout.start :]
    height, width = max(text.count("\n"), text.count("\r")) - layout.start, usual_width(rows)
    check_size(height, width, "it")
    mark = re.escape(sep[0]) if len(sep) == 1 else r"\t"
    # Quotes cannot be ignored where other values need theirs. Between tabs, few ever do.
    needed = r'[^"\n\t]*\t[^"\n]*' if sep == "\t" else r'[^"\n]*'
    if stray and re.search(rf'(?<![^{mark}\n])"{needed}"(?![^{mark}\r\n])', text):
        raise UnreadableError(
            f"line {stray} opens a quote that it does not close, which would swallow the rows "
            "below it. Mend that line"
        )
    _check_lengths(rows, layout, sep)

    options: dict[str, Any] = {} if sep == "," else {"sep": sep}
    if len(sep) > 1 and sep != _BLANKS:
        options["engine"] = "python"
    elif len(sep) == 1 and _has_initial_spaces(lines, sep):
        options["skipinitialspace"] = True
    if height * width > _CELLS_PER_CHUNK and "engine" not in options:
        options["low_memory"] = False
    cells = [cell.strip() for row in body for cell in row]
    decimal = given.decimal or _decimal(cells, sep)
    if decimal == ",":
        options["decimal"] = ","
    options |= layout.options()
    longest = max(map(len, body), default=0)
    if layout.names is None and longest > len(body[0]):
        options["names"] = list(range(longest))
    notes = plan.notes + layout.notes()
    if stray:
        options["quoting"] = csv.QUOTE_NONE
        remark = f"Line {stray} opens a quote that it does not close, so quotes were read as text."
        notes += (Note("file", remark),)
    settings = replace(given, sep=sep, decimal=decimal, encoding=plan.settings.encoding)
    zeros = re.search(rf'0(?<![^{mark}\s"]0)[0-9]+(?![^{mark}\s"])', text)
    options, settings = options | plan.options, layout.settled(settings)
    return ReadPlan(options, settings, notes, has_none="None" in text, has_zeros=bool(zeros))


def _separator(text: str, lines: list[str], decimal: str | None) -> str:
    candidates = [sep for sep in _SEPARATORS if sep != decimal or '"' in text]
    sep = max(candidates, key=lambda other: _separator_score(lines, other))
    if sep != "\t" or "\t\t" not in text:
        return sep
    # Two tabs enclose a gap, unless they make their line too long, however far down it is.
    width = usual_width(_split(lines, sep))
    doubled = [line.strip() for line in text.splitlines() if "\t\t" in line.strip()]
    too_long = any(line.count("\t") >= width for line in doubled)
    even = too_long and all(len(re.split(r"\t+", line)) == width for line in doubled)
    return r"\t+" if even else sep


def _head(text: str, skiprows: int) -> list[str]:
    """Return the first lines: fewer of them when they are very long."""
    end = -1
    for _ in range(skiprows + 10):
        end = text.find("\n", end + 1) % (len(text) + 1)
    head = text[: max(end + 1, _HEAD_CHARACTERS)]
    lines = list(islice(io.StringIO(head, newline=None), skiprows + HEAD_ROWS + 1))
    whole = len(head) == len(text) and len(lines) <= skiprows + HEAD_ROWS
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    return lines if whole else lines[:-1]


def _split(lines: list[str], sep: str, *, quoted: bool = True) -> Rows:
    if sep == _BLANKS:
        spaced = (line.replace("\t", " ").strip() for line in lines)
        return list(csv.reader(spaced, delimiter=" ", skipinitialspace=True))
    if len(sep) > 1:
        return [re.split(sep, line.strip()) for line in lines]
    padded = _has_initial_spaces(lines, sep)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return list(csv.reader(lines, delimiter=sep, skipinitialspace=padded, quoting=quoting))


def _has_initial_spaces(lines: list[str], sep: str) -> bool:
    """Tell whether a space follows most separators."""
    text = "".join(lines)
    return text.count(f"{sep} ") > text.count(sep) / 2


def _separator_score(lines: list[str], sep: str) -> float:
    """Score how well a separator gives rows of one length, whose cells need no more splitting."""
    try:
        quoted = not stray_quote("".join(lines), sep)
        rows = [row for row in _split(lines, sep, quoted=quoted) if any(map(str.strip, row))]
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
    """Tell whether a cell is one number or date, and not several."""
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
            raise UnreadableError(
                f"line {line} has {len(row)} values where others have {usual}, when split at "
                f"{literal(sep)}. Mend that line, or pass sep= or skiprows="
            )


def _decimal(cells: list[str], sep: str) -> str:
    texts = as_text(pd.Series([cell for cell in cells if "," in cell or "." in cell]))
    if mark := decimal_mark(texts):
        return mark
    # Semicolons come with either convention. Elsewhere a point is a decimal point.
    doubts = {",": [], ";": [",", "."]}.get(sep, [","])
    for text in texts[to_number(texts).notna() & to_number(texts, ",").notna()]:
        if any(mark in text for mark in doubts):
            raise UnreadableError(
                f"{literal(text)} could have a decimal mark or a thousands separator. "
                'Pass decimal="," or decimal="." to say which the decimal mark is'
            )
    return "."
