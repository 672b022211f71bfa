"""Read a file into a DataFrame, and keep the recipe for scripts."""

import csv
import os
import re
import tempfile
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.files.archives import COMPRESSED, check_file, extract, members
from mlwidgets.data.files.arrow import plain_views, view_code
from mlwidgets.data.files.formats import TEXT, Format, format_of
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError, sheet_name
from mlwidgets.data.files.tidying import Draft, flatten, tidy_column, tidy_frame
from mlwidgets.data.files.value_labels import label_column
from mlwidgets.data.limits import LimitError, check_size
from mlwidgets.data.naming import listed, suggestion
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.dtypes import is_text
from mlwidgets.data.parsing.spelling import are_codes, is_padded
from mlwidgets.data.parsing.steps import Reading, Step, column_code, list_lines
from mlwidgets.runtime.quiet import quietly

KEYWORD_ADVICE = " (a keyword of read_table, whose result you can pass as data)"
_NA_VALUES = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


@dataclass(frozen=True, eq=False)
class File:
    """A table that was read from a file, and how."""

    path: Path
    frame: pd.DataFrame
    reader: Step  #: Makes a frame of the path.
    notes: tuple[Note, ...] = ()
    tidying: Code = field(default_factory=Code)  #: Of the whole frame.
    readings: dict[Hashable, Reading] = field(default_factory=dict)
    #: The keywords of ``read_table`` in force. One that does not apply to this file is None.
    settings: Settings = field(default_factory=Settings)
    sheets: tuple[str, ...] = ()  #: A workbook's visible sheets, or the tables in an archive.
    member: str | None = None  #: The table's name inside a zip archive.

    def code(self, columns: Iterable[Hashable]) -> Code:
        """Return lines that leave ``data``, with ``columns`` as they are in ``frame``."""
        source = literal(str(self.path))
        if self.member:
            source = f"ZipFile({source}).open({literal(self.member)})"
        imports = ("zipfile.ZipFile",) if self.member else ()
        lines = [f"data = {self.reader.source(source)}"]
        if len(lines[0]) > 100:
            lines = [f"{lines[0].partition('(')[0]}(", f"    {source},"]
            for key, value in self.reader.keywords.items():
                parts = [f"{key}={literal(value)},"]
                if isinstance(value, list):
                    parts = list(list_lines(f"{key}=", value, ","))
                lines += [f"    {part}" for part in parts]
            lines.append(")")
        if not self.path.is_absolute():
            lines.insert(0, "# This file was uploaded. If it does not lie here, put in its path.")
        steps = {name: self.readings[name].steps for name in columns if name in self.readings}
        reading = code(*lines, imports=imports) + Code(helpers=self.reader.helpers)
        return reading + self.tidying + column_code(steps)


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
    r"""Read a table from a file, however it was saved.

    Text, Excel, Parquet, Feather, JSON, ARFF, Stata and SPSS files are told apart by their suffix.
    Titles, footers, subtotals, empty rows and nameless empty columns are skipped. Numbers with
    thousands separators, currency or percent signs become numbers (``12%`` is 12); codes such as
    ``007`` stay text. Each keyword is worked out from the file if left out; where that cannot be
    done, the error names the one to pass.

    Parameters
    ----------
    path : str or path
        A local file, or a ``.zip`` of one. Text may be compressed as ``.gz``, ``.bz2`` or ``.xz``.
    sheet : str or int, optional
        An Excel sheet's name, or its position from 0. Default: the first visible one that holds a
        table. In a ``.zip`` of several tables, the name of one. Default: the largest.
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
    layout: dict[str, Any] = {
        "sep": sep,
        "decimal": decimal,
        "header": header,
        "skiprows": skiprows,
    }
    return load(path, sheet=sheet, encoding=encoding, dayfirst=dayfirst, **layout).frame


def load(path: str | os.PathLike[str], *, keeps_text: bool = False, **overrides: Any) -> File:
    """Read a file with the keywords of ``read_table``, and keep what it took.

    With ``keeps_text``, words such as NA stay in columns of text, for rows that are handed back.
    """
    file, given = _located(path), Settings(**overrides)
    zipped, form = file.suffix.lower() == ".zip", format_of(file.name) or TEXT
    try:
        with quietly():
            return (_unzipped if zipped else _read)(file, given, keeps_text)
    except (UnreadableError, LimitError, PermissionError) as error:
        text = str(error)
    except MemoryError:
        text = "it does not fit in memory. Read a part of it with pandas, and pass the DataFrame"
    except UnicodeEncodeError:
        text = "its text holds a lone surrogate, which is half of a character. Mend or remove it"
    except (pd.errors.ParserError, csv.Error, re.error) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ").rstrip(".")
        text = f"{cause}. Mend that line" + ", or pass sep= or skiprows=" * (form is TEXT)
    except Exception as error:  # Each library has errors of its own for bytes it cannot follow.
        kind = "zip" if zipped else form.name
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        text = f"it is damaged, or not the {kind} file that its name says ({cause}). Save it again"
    text = text.rstrip(".")
    if re.search(r"[Pp]ass (its )?\w+=", text):
        text += KEYWORD_ADVICE
    stop = "" if text.endswith("?") else "."
    raise ValueError(f"Cannot read {literal(file.name)}: {text}{stop}") from None


def load_bytes(name: str, content: bytes, **overrides: Any) -> File:
    """Read a file that came as its content, as ``load`` does. Its path is only its name."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        return replace(load(path, **overrides), path=Path(name))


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


def _unzipped(path: Path, given: Settings, keeps_text: bool) -> File:
    with ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        names = members(archive)
        tables = [name for name in names if format_of(name)] or names
        if not tables:
            raise UnreadableError("it is empty: the archive holds no table")
        member, several = tables[0], len(tables) > 1
        if several and given.sheet is not None:
            member = sheet_name(given.sheet, tables)
        inner = extract(archive, member, folder, path.stat().st_size)
        if inner.suffix.lower() in (".zip", *COMPRESSED):
            raise UnreadableError(f"{literal(member)} in it is packed again. Unpack the archive")
        file = _read(inner, replace(given, sheet=None) if several else given, keeps_text)
    file = replace(file, path=path, member=member)
    if not several:
        return file
    text = f"{literal(member)} was read, of {listed(tables)}; choose another with sheet= in "
    notes = (Note("file", text + "read_table."),) if given.sheet is None else ()
    settings = replace(file.settings, sheet=member)
    return replace(file, notes=notes + file.notes, settings=settings, sheets=tuple(tables))


def _read(path: Path, given: Settings, keeps_text: bool) -> File:
    """Make the very call that a script will make, then tidy what comes of it."""
    form = format_of(path.name) or TEXT
    given.only(form.name, *form.keywords)
    if path.suffix.lower() in COMPRESSED and not form.compressible:
        raise UnreadableError(f"{form.name} files are not read from {path.suffix}. Unpack it")
    check_file(path)
    plan = form.plan(path, given)
    if keeps_text and form.laid_out:
        plan = replace(plan, options=plan.options | {"keep_default_na": False, "na_values": [""]})
    frame, reader = _call(form, path, plan)
    views = view_code(frame) if plan.records is None else Code()
    draft = Draft(plain_views(frame) if views.lines else frame, views, list(plan.notes))
    if form.reader is pd.read_spss:
        frame.attrs = {}  # Every operation would copy these descriptions of all the columns.
        draft.update(frame, "data.attrs = {}")
    if form.reader is pd.read_json:
        flatten(draft, plan.records)
    check_size(len(draft.frame), draft.frame.shape[1], "it")
    readings: dict[Hashable, Reading] = {
        name: label_column(name, frame[name], labels) for name, labels in plan.value_labels.items()
    }
    if form.laid_out:
        tidy_frame(draft, plan)
        readings = {
            name: tidy_column(name, values, plan.settings.decimal, given.dayfirst)
            for name, values in draft.frame.items()
            if values.dtype.kind == "O"
        }
    frame = draft.frame
    if frame.empty:
        raise UnreadableError("it is empty: it has no rows of values")
    if changed := {name: reading.values for name, reading in readings.items() if reading.steps}:
        # Setting the columns one by one would take time with the square of their number.
        frame = pd.DataFrame(dict(frame.items()) | changed).set_axis(frame.columns, axis=1)
    notes = (*draft.notes, *(note for reading in readings.values() for note in reading.notes))
    return File(path, frame, reader, notes, draft.script, readings, plan.settings, plan.sheets)


def _call(form: Format, path: Path, plan: ReadPlan) -> tuple[pd.DataFrame, Step]:
    """Return the frame, and the call that reads it without losing words or zeros on the way."""
    read, options = plan.reader or form.reader, dict(plan.options)
    if plan.has_none and "na_values" not in options:
        options |= {"keep_default_na": False, "na_values": _NA_VALUES}
    frame = read(path, **options)
    if not form.laid_out:
        return frame, Step(read, **options)
    more: dict[str, Any] = {}
    texts = (column for _, column in frame.items() if is_text(column) and column.hasnans)
    keeps_na = options.get("na_values") == [""]
    if not keeps_na and any(are_codes(column.dropna().unique()) for column in texts):
        more |= {"keep_default_na": False, "na_values": [v for v in _NA_VALUES if v != "NA"]}
    numbers = frame.select_dtypes("number") if plan.has_zeros else {}
    if whole := [name for name, values in numbers.items() if not (values % 1 > 0).any()]:
        typed = read(path, **options | {"dtype": dict.fromkeys(whole, "str")})
        if codes := [name for name in whole if is_padded(typed[name])]:
            more["dtype"] = dict.fromkeys(codes, "str")
    reader = Step(read, **options | more)
    return reader(path) if more else frame, reader
