"""Measure an .xls file, whose reader lays out every sheet and copies a text for each use."""

import io
from pathlib import Path

from mlwidgets.data.limits import CELL_BYTES, check_growth


def check_xls(path: Path) -> None:
    """Refuse one that would take far more memory than the file. Any other kind of file passes."""
    import xlrd  # It holds a shared text once, and spends nothing on empty cells.

    if xlrd.inspect_format(path) != "xls":
        return
    try:
        book = xlrd.open_workbook(path, io.StringIO(), ragged_rows=True)
    except Exception:  # The reader is more lenient, and names a password or damage.
        return
    size = 0
    for sheet in book:
        cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
        size += CELL_BYTES * sheet.nrows * sheet.ncols
        size += sum(len(cell) for cell in cells if isinstance(cell, str))
    check_growth(size, path.stat().st_size)
