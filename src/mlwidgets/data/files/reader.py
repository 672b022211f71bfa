"""Read a file into a DataFrame, and keep the recipe for scripts."""

import codecs
import csv
import lzma
import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.files.delimited import text_of, text_options
from mlwidgets.data.files.layout import HEAD_ROWS, Layout, find_layout
from mlwidgets.data.files.tidying import tidy_column, tidy_frame
from mlwidgets.data.limits import check_bytes, check_size
from mlwidgets.data.naming import counted, listed, suggestion
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.spelling import are_codes, decimal_mark
from mlwidgets.data.parsing.steps import Reading, Step, column_code
from mlwidgets.runtime.quiet import quietly

_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".parq", ".pq")
_NA_VALUES = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


@dataclass(frozen=True, eq=False)
class File:
    """A table that was read from a file, and how."""

    path: Path
    frame: pd.DataFrame
    reader: str  #: The name of a pandas function.
    options: dict[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    steps: tuple[Step, ...] = ()  #: Applied to the whole frame.
    readings: dict[Hashable, Reading] = field(default_factory=dict)

    def code(self, columns: Iterable[Hashable]) -> Code:
        """Lines that leave ``data``, with ``columns`` as they are in ``frame``."""
        arguments = [literal(str(self.path))]
        arguments += [f"{key}={literal(value)}" for key, value in self.options.items()]
        lines = [f"data = pd.{self.reader}({', '.join(arguments)})"]
        if len(lines[0]) > 100:
            lines = [f"data = pd.{self.reader}(", *(f"    {text}," for text in arguments), ")"]
        lines += [f"data = {step.source('data')}" for step in self.steps]
        steps = {name: self.readings[name].steps for name in columns if name in self.readings}
        return code(*lines) + column_code(steps)


@dataclass(frozen=True)
class Hints:
    """The keywords of ``read_table``. None leaves a question to be worked out."""

    sheet: str | int | None = None
    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skiprows: int | None = None
    encoding: str | None = None
    dayfirst: bool | None = None

    def __post_init__(self) -> None:
        rows = type(self.skiprows) is int and self.skiprows >= 0
        for name, good, allowed in (
            ("sheet", type(self.sheet) in (str, int), "a sheet's name, or its position from 0"),
            ("sep", isinstance(self.sep, str) and self.sep, r'text such as ";" or r"\s+"'),
            ("decimal", self.decimal in (".", ","), '"." or ","'),
            ("header", isinstance(self.header, bool), "True or False (see skiprows for its row)"),
            ("skiprows", rows, "a number of rows, 0 or more"),
            ("encoding", isinstance(self.encoding, str), 'a name such as "cp1252"'),
            ("dayfirst", isinstance(self.dayfirst, bool), "True or False"),
        ):
            if not good and (value := getattr(self, name)) is not None:
                raise ValueError(f"{name} must be {allowed}, not {value!r}.")

    def only(self, form: str, *names: str) -> None:
        """Refuse keywords that would have no effect on this form of file."""
        for name, value in vars(self).items():
            if value is not None and name not in names:
                raise ValueError(f"{name}= does not apply to {form} files. Leave it out")


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skiprows: int | None = None,
    encoding: str | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    r"""Read a text, Excel or Parquet file, however it was saved.

    Titles, footers, empty rows and nameless empty columns are skipped. Numbers with thousands
    separators, currency or percent signs become numbers (``12%`` is 12). Each keyword is worked out
    from the file if left out; where that cannot be done, the error names the one to pass.

    Parameters
    ----------
    path : str or path
        A local file. Text may be compressed as ``.gz``, ``.bz2`` or ``.xz``.
    sheet : str or int, optional
        An Excel sheet's name, or its position from 0. Default: the first that holds a table.
    sep : str, optional
        The separator: one character, or a regular expression such as ``r"\s+"``.
    decimal : {".", ","}, optional
        The decimal mark. It settles whether ``1,234`` is above a thousand.
    header : bool, optional
        Whether the first row holds names. Without names, columns are called 0, 1, 2, ...
    skiprows : int, optional
        The number of rows above the table.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1252"``.
    dayfirst : bool, optional
        Whether ``01/02/2024`` is in February. If given, columns of dates become ``datetime64``.

    Returns
    -------
    DataFrame

    Raises
    ------
    FileNotFoundError
        If there is no such file.
    ValueError
        If the file is empty, ambiguous, damaged or past the limits.

    Examples
    --------
    >>> mlw.explore(mlw.read_table("sales.xlsx", sheet="2024"), target="revenue")  # doctest: +SKIP
    """
    return load(path, Hints(sheet, sep, decimal, header, skiprows, encoding, dayfirst)).frame


def load(path: str | os.PathLike[str], hints: Hints | None = None) -> File:
    """Read a file, and keep what it took."""
    file, hints = _located(path), hints or Hints()
    suffix = file.suffix.lower()
    read = _excel if suffix in _EXCEL else _parquet if suffix in _PARQUET else _text
    try:
        check_bytes(file.stat().st_size)
        with quietly():
            result = read(file, hints)
        if result.frame.empty:
            raise ValueError("it is empty: it has no rows of values")
        return result
    except (UnicodeError, LookupError) as error:
        cause, fix = str(error), '. Pass its encoding=, such as "utf-8" or "cp1252"'
    except (pd.errors.ParserError, csv.Error, re.error) as error:
        cause, fix = str(error), ". Mend that line, or pass sep= or skiprows="
    except (ValueError, OSError, EOFError, lzma.LZMAError) as error:
        cause, fix = str(error), ""
    text = cause.strip().removeprefix("Error tokenizing data. C error: ").rstrip(".") + fix
    if re.search(r"[Pp]ass (its )?\w+=", text):
        text += " (a keyword of read_table, whose result you can pass as data)"
    raise ValueError(f"Cannot read {literal(file.name)}: {text}.") from None


def _located(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a str or a Path, not {type(path).__name__}.")
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", str(path)):
        raise ValueError(
            f"{literal(str(path))} is a URL, and URLs are not fetched. "
            "Download the file and pass its path, or pass a DataFrame."
        )
    file = Path(os.path.abspath(os.path.expanduser(path)))
    if os.path.isdir(file):
        raise ValueError(f"{literal(str(path))} is a folder. Pass the path of a file in it.")
    if not os.path.isfile(file):
        near = os.listdir(file.parent) if os.path.isdir(file.parent) else []
        fix = suggestion(file.name, sorted(near)) if near else "Check the path."
        raise MissingFileError(f"There is no file {literal(str(file)[:300])}. {fix}")
    return file


class MissingFileError(FileNotFoundError, ValueError):
    """A path that leads nowhere: a bad value, like any other, and what ``open`` would raise."""


def _parquet(path: Path, hints: Hints) -> File:
    from pyarrow.parquet import read_metadata

    hints.only("Parquet")
    metadata = read_metadata(path)
    check_size(metadata.num_rows, metadata.num_columns, "it")
    return File(path, pd.read_parquet(path), "read_parquet")


def _text(path: Path, hints: Hints) -> File:
    hints.only("text", "sep", "decimal", "header", "skiprows", "encoding", "dayfirst")
    text, encoding = text_of(path, hints.encoding)
    options, layout = text_options(text, hints.sep, hints.decimal, hints.header, hints.skiprows)
    if codecs.lookup(encoding).name not in ("ascii", "utf-8"):
        options["encoding"] = encoding.lower()
    has_none = "None" in text
    del text
    return _read(File(path, pd.DataFrame(), "read_csv", options), layout, hints, has_none)


def _excel(path: Path, hints: Hints) -> File:
    from python_calamine import CalamineError, CalamineWorkbook

    hints.only("Excel", "sheet", "decimal", "header", "skiprows", "dayfirst")
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            sheets = map(book.get_sheet_by_name, _sheet_names(hints.sheet, names))
            # The first that is more than a cover or a few notes.
            sheet = max(sheets, key=lambda s: (min(s.width, 2), min(s.height, 5)))
            check_size(sheet.total_height, sheet.total_width, "it")
            cells = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"it is not a sound Excel file ({error}). Save it again") from None
    head = cells[: HEAD_ROWS + (hints.skiprows or 0)]
    rows = [
        [str(int(c) if isinstance(c, float) and c % 1 == 0 else c) for c in row] for row in head
    ]
    layout = find_layout(rows, hints.header, hints.skiprows)
    if layout.header is not None and not all(isinstance(c, str) for c in head[layout.header]):
        layout = replace(layout, verbatim=False)
    options = {"sheet_name": sheet.name} if len(names) > 1 else {}
    options |= {"engine": "calamine"} | layout.options()
    notes: tuple[Note, ...] = ()
    if len(names) > 1 and hints.sheet is None:
        text = f"The sheet {literal(sheet.name)} was read, of {listed(names)}; "
        notes = (Note("file", text + "choose another with sheet= in read_table."),)
    if hints.decimal is None:
        texts = [cell for row in head[layout.start :] for cell in row if isinstance(cell, str)]
        hints = replace(hints, decimal=decimal_mark(pd.Series(texts, dtype="str")))
    if hints.decimal == ",":
        options["dtype"] = "object"  # pandas would read the text 2.954 with a decimal point.
    has_none = any("None" in row for row in cells)
    return _read(File(path, pd.DataFrame(), "read_excel", options, notes), layout, hints, has_none)


def _sheet_names(sheet: str | int | None, names: list[str]) -> list[str]:
    if sheet is None:
        return names
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return [names[sheet]]
    if str(sheet) not in names:
        raise ValueError(f"it has no sheet {literal(sheet)}. {suggestion(str(sheet), names)}"[:-1])
    return [str(sheet)]


def _read(file: File, layout: Layout, hints: Hints, has_none: bool) -> File:
    """Make the very call that a script will make, then tidy what comes of it."""
    read, options = getattr(pd, file.reader), dict(file.options)
    if has_none:  # pandas would take the category "None" for a gap.
        options |= {"keep_default_na": False, "na_values": _NA_VALUES}
    frame = read(file.path, **options)
    texts = (column for _, column in frame.items() if column.dtype == "str" and column.hasnans)
    if any(are_codes(column.dropna().unique()) for column in texts):
        options |= {"keep_default_na": False, "na_values": [v for v in _NA_VALUES if v != "NA"]}
        frame = read(file.path, **options)

    frame, steps, notes = tidy_frame(frame, options.get("sep") == "\t")
    if above := layout.start if layout.header is None else layout.header:
        notes.insert(0, Note("file", f"The {counted(above, 'line')} above the table went unread."))
    if layout.header is not None and layout.start > layout.header + 1:
        notes.append(Note("file", "The row below the header was taken for units, and skipped."))
    decimal = hints.decimal or options.get("decimal", "." if file.reader == "read_csv" else None)
    readings = {
        name: tidy_column(name, values, decimal, hints.dayfirst)
        for name, values in frame.items()
        if values.dtype.kind == "O"
    }
    for name, reading in readings.items():
        frame[name] = reading.values
        notes += reading.notes
    notes = [*file.notes, *notes]
    return File(file.path, frame, file.reader, options, tuple(notes), tuple(steps), readings)
