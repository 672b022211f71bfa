"""The largest tables that are taken."""

MOST_ROWS = 50_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 1_000_000_000
MOST_FILE_BYTES = 2_000_000_000
MOST_GROWTH = 200  #: How many times its size a file may take once it is unpacked.
FREE_BYTES = 250_000_000  #: Any file may unpack to this much.
CELL_BYTES = 32  #: What a reader spends on a cell of a sheet, even an empty one.


class LimitError(ValueError):
    """A table or a file is too large."""


def check_size(rows: int, columns: int, what: str = "data") -> None:
    """Refuse a table past the limits. Call it before anything is copied."""
    for count, most, noun, fix in (
        (rows, MOST_ROWS, "rows", "Pass a sample of the rows"),
        (columns, MOST_COLUMNS, "columns", "Pass fewer columns, or transpose a sideways table"),
        (rows * columns, MOST_CELLS, "cells", "Pass a sample of the rows, or fewer columns"),
    ):
        if count > most:
            raise LimitError(f"{what} has {count:,} {noun}, and the limit is {most:,}. {fix}.")


def check_bytes(size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise LimitError(
            f"it holds more than the limit of {MOST_FILE_BYTES / 1e9:g} GB. "
            "Read a sample of its rows with pandas, and pass the DataFrame."
        )


def check_growth(size: int, packed: int) -> None:
    """Refuse a file of ``packed`` bytes that unpacks out of all proportion."""
    if size > (most := max(FREE_BYTES, MOST_GROWTH * packed)):
        raise LimitError(
            f"it unpacks to more than {most / 1e6:,.0f} MB, the limit for a file of "
            f"{packed / 1e3:,.0f} KB. If it is meant to be so large, read it with pandas and pass "
            "the DataFrame."
        )
