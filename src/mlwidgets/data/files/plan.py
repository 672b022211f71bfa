"""What the user says about a file, and what a look at the file adds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.data.notes import Note


class UnreadableError(ValueError):
    """Why a file is refused, in words that follow "Cannot read the file: "."""


@dataclass(frozen=True)
class Settings:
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
                raise UnreadableError(f"{name}= does not apply to {form} files. Leave it out")


@dataclass(frozen=True)
class ReadPlan:
    """How to read one file."""

    options: dict[str, Any] = field(default_factory=dict)  #: Keywords of the pandas reader.
    settings: Settings = Settings()
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    has_none: bool = False  #: The word "None" occurs, which pandas would take for a gap.
    has_zeros: bool = False  #: The likes of 007 may occur, which pandas would take for 7.
    merged: dict[int, list[int]] = field(default_factory=dict)  #: Rows to fill, by column position.
    records: str | None = None  #: The key under which a JSON object keeps its rows.
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)  #: By column.
    #: Takes the place of the format's reader. Scripts print it, so it imports what it needs.
    reader: Callable[..., Any] | None = None


def sheet_name(sheet: str | int, names: list[str]) -> str:
    """Return the name that ``sheet=`` stands for."""
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if str(sheet) not in names:
        raise UnreadableError(f"it has no sheet {literal(sheet)}. {suggestion(str(sheet), names)}")
    return str(sheet)
