"""Work out how to read a workbook: which sheet, and where on it the table is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.files.layout import HEAD_ROWS, find_layout
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError, sheet_name
from mlwidgets.data.files.xls import check_xls
from mlwidgets.data.files.xlsx import measure
from mlwidgets.data.limits import CELL_BYTES, check_growth, check_size
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.cleaning import as_text
from mlwidgets.data.parsing.spelling import decimal_mark

_ROOMY = 2_000_000  #: Empty cells that a reader may lay out at no great cost.
_FAR = 10  #: Empty rows or columns between a table and a stray cell.
_MOST_STRAYS = 5
#: A value below 100,000 empty rows of an OpenDocument sheet, which no engine reads sparingly.
_FAR_IN_ODS = re.compile(rb'rows-repeated="\d{6,}"(?:(?!</table:table>).)*?value-type=', re.S)

Range = tuple[tuple[int, int], tuple[int, int]]  #: The first and last (row, column), from 0.


@dataclass(frozen=True)
class Worksheet:
    """The cells of a sheet, from A1. An empty one is ""."""

    name: str
    rows: list[Sequence[Any]]
    merged: list[Range]
    engine: str

    def fullness(self) -> tuple[int, int]:
        """Return its width and height, as far as they tell a table from a cover or notes."""
        counts = [len(row) - row.count("") for row in self.rows[: 5 * HEAD_ROWS]]
        return min(max(counts, default=0), 2), min(sum(map(bool, counts)), 5)


def plan_workbook(path: Path, given: Settings) -> ReadPlan:
    """Choose the keywords for ``read_excel``."""
    sheet, names, visible = _choose(path, given.sheet)
    cells, strays = _without_strays(sheet.rows)
    width = max(map(len, cells), default=0)
    check_size(len(cells), width, "it")
    widest = max(map(len, sheet.rows[: len(cells) + 1]), default=0)
    if len(cells) * (widest - width) > 10 * _ROOMY:
        raise UnreadableError(f"it has stray cells far from the table, at {strays}. Delete them")

    top = cells[: HEAD_ROWS + (given.skiprows or 0)]
    head = [[*row, *[""] * (width - len(row))] for row in top]
    rows = [
        [str(int(c) if isinstance(c, float) and c % 1 == 0 else c) for c in row] for row in head
    ]
    spans = {first: last[1] for first, last in sheet.merged if last[1] > first[1]}
    layout = find_layout(rows, given.header, given.skiprows, spans)
    if layout.header is not None and not all(isinstance(c, str) for c in head[layout.header]):
        layout = replace(layout, verbatim=False)
    options: dict[str, Any] = {"sheet_name": sheet.name} if len(names) > 1 else {}
    options |= {"engine": sheet.engine} | layout.options()
    notes = layout.notes()
    if strays:
        options["nrows"] = len(cells) - layout.start
        notes += (Note("file", f"Stray cells far from the table were skipped, at {strays}."),)
    if widest > width or (strays and sheet.engine == "calamine"):
        options["usecols"] = f"A:{_letters(width - 1)}"
    if len(visible) > 1 and given.sheet is None:
        text = f"The sheet {literal(sheet.name)} was read, of {listed(visible)}; "
        notes = (Note("file", text + "choose another with sheet= in read_table."), *notes)
    texts = [cell for row in head[layout.start :] for cell in row if isinstance(cell, str)]
    decimal = given.decimal or decimal_mark(as_text(pd.Series(texts))) or "."
    if decimal == ",":
        options["dtype"] = "object"  # pandas would read the text 2.954 with a decimal point.
    words = {cell for row in cells for cell in row if isinstance(cell, str)}
    return ReadPlan(
        options,
        layout.settled(replace(given, sheet=sheet.name, decimal=decimal)),
        notes,
        tuple(visible),
        has_none="None" in words,
        has_zeros=any(re.fullmatch(r" *0\d+ *", word) for word in words),
        merged=_covered(sheet.merged, cells, layout.start),
    )


def _choose(path: Path, wanted: str | int | None) -> tuple[Worksheet, list[str], list[str]]:
    """Return the sheet to read, the names of all, and those of the visible ones."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    is_xlsx = False
    if is_zipfile(path):
        with ZipFile(path) as archive:
            check_growth(sum(part.file_size for part in archive.infolist()), path.stat().st_size)
            parts = archive.namelist()
            is_xlsx = "xl/workbook.xml" in parts
            if "content.xml" in parts and _FAR_IN_ODS.search(archive.read("content.xml")):
                raise UnreadableError("it has stray cells far below the table. Delete them")
    else:
        check_xls(path)
    try:
        book = CalamineWorkbook.from_path(path)
    except PasswordError:
        raise UnreadableError("it has a password. Save a copy without one") from None
    with book:
        grids = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in grids]
        visible = [s.name for s in grids if s.visible == SheetVisibleEnum.Visible] or names
        best = Worksheet("", [], [], "")
        for name in visible if wanted is None else [sheet_name(wanted, names)]:
            extent = measure(path, name) if is_xlsx else None
            if extent and extent.area > _ROOMY + 10 * extent.cells:
                sheet = _read_streamed(path, name, extent.merged)
            else:
                sheet = _read_whole(book, name, merges=path.suffix.lower() != ".ods")
            best = max(best, sheet, key=Worksheet.fullness)
            if best.fullness() == (2, 5):
                break
    return best, names, visible


def _read_whole(book: Any, name: str, *, merges: bool) -> Worksheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    check_size(sheet.total_height, sheet.total_width, "it")
    merged = sheet.merged_cell_ranges if merges else []
    return Worksheet(name, sheet.to_python(skip_empty_area=False), merged, "calamine")


def _read_streamed(path: Path, name: str, merged: tuple[str, ...]) -> Worksheet:
    """Read a sheet that is mostly empty, with the engine that spends nothing on empty rows."""
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries

    rows: list[Sequence[Any]] = []
    size, packed = 0, path.stat().st_size
    with path.open("rb") as file:
        sheet = load_workbook(file, read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        for row in sheet.values:
            check_growth(size := size + CELL_BYTES * len(row), packed)
            rows.append(tuple("" if cell is None else cell for cell in row) if row else ())
    boxes = map(range_boundaries, merged)
    ranges = [((top - 1, left - 1), (bottom - 1, right - 1)) for left, top, right, bottom in boxes]
    return Worksheet(name, rows, ranges, "openpyxl")


def _without_strays(rows: list[Sequence[Any]]) -> tuple[list[Sequence[Any]], str]:
    """Return the rows without a few lone cells far from the rest, and where those are."""
    counts = {n: len(row) - row.count("") for n, row in enumerate(rows) if row}
    height = _end({n: count for n, count in counts.items() if count})
    width = _end(Counter(n for row in rows[:height] for n, cell in enumerate(row) if cell != ""))
    strays = [
        f"{_letters(column)}{n + 1}"
        for n, row in enumerate(rows)
        if counts.get(n)
        for column in range(width if n < height else 0, len(row))
        if row[column] != ""
    ]
    kept = [row if len(row) <= width else row[:width] for row in rows[:height]]
    return kept, listed(strays, 3).replace('"', "")


def _end(counts: dict[int, int]) -> int:
    """Find where a table ends, given the number of cells in each row or column that has any."""
    filled = sorted(counts)
    end = len(filled)
    for n in range(len(filled) - 1, max(len(filled) - 1 - _MOST_STRAYS, 0), -1):
        if counts[filled[n]] > 1:
            break
        if filled[n] - filled[n - 1] > _FAR and counts[filled[n - 1]] + n > 3:
            end = n
    return filled[end - 1] + 1 if filled else 0


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _covered(merged: list[Range], cells: list[Sequence[Any]], start: int) -> dict[int, list[int]]:
    """Return, by column, the rows of values that lie under a merged cell from above."""
    covered: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sorted(merged):
        if start <= top < min(bottom, len(cells)) and set(cells[top][left : left + 1]) - {""}:
            rows = range(top + 1 - start, min(bottom + 1, len(cells)) - start)
            covered.setdefault(left, []).extend(rows)
    return covered
