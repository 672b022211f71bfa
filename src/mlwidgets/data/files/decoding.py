"""Bytes to text."""

import codecs
from pathlib import Path
from typing import Any

from mlwidgets.data.code import literal
from mlwidgets.data.files.archives import open_bytes
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.notes import Note

#: What tables are saved in. Given every code page to choose from, chardet picks exotic ones.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)


def read_text(path: Path, given: str | None) -> tuple[str, ReadPlan]:
    """Return a file's text, and the start of a plan: its encoding."""
    import chardet  # Slow to import, and of no use to those who bring a DataFrame.

    with open_bytes(path) as file:
        raw = file.read()
    choices: Any = {"include_encodings": ENCODINGS, "prefer_superset": False}
    encoding = given or chardet.detect(raw, max_bytes=max(len(raw), 1), **choices)["encoding"]
    if encoding is None:
        raise UnreadableError(
            "it is not text, and its suffix is not that of a known kind of table. "
            "Save it as CSV, Excel or Parquet, or pass a DataFrame"
        )
    try:
        name = codecs.lookup(encoding).name.replace("ascii", "ascii" if given else "utf-8")
        text = raw.decode(name)
    except (UnicodeError, LookupError) as error:
        raise UnreadableError(f'{error}. Pass its encoding=, such as "utf-8" or "cp1252"') from None
    notes: tuple[Note, ...] = ()
    if not given and not name.startswith("utf"):
        remark = f"The file is not Unicode, and its encoding was guessed to be {literal(name)}; "
        notes = (Note("file", remark + "if letters look wrong, pass encoding= to read_table."),)
    options = {} if name in ("ascii", "utf-8") else {"encoding": name}
    return text, ReadPlan(options, Settings(encoding=name), notes)
