"""Read a file into a DataFrame."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.notes import Note


@dataclass(frozen=True, eq=False)
class File:
    """A table read from a file, and how."""

    path: Path
    frame: pd.DataFrame
    call: str
    notes: tuple[Note, ...] = ()
    readings: dict[Hashable, Any] = field(default_factory=dict)

    def code(self, columns: Iterable[Hashable]) -> Code:
        return code(f"data = {self.call}")


def load(path: str | os.PathLike[str]) -> File:
    file = Path(path).expanduser().absolute()
    with file.open() as text:
        line = text.readline()
    sep = max(",;\t", key=line.count)
    header = None if line[0].isdigit() else 0
    frame = pd.read_csv(file, sep=sep, header=header)
    return File(file, frame, f"pd.read_csv({literal(str(file))}, sep={sep!r}, header={header})")


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a delimited file."""
    return load(path).frame
