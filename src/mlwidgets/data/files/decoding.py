"""Bytes to text."""

import codecs
from pathlib import Path
from typing import Any

from mlwidgets.data.code import literal
from mlwidgets.data.files.archives import open_bytes
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.notes import Note

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: What tables are saved in. Given every code page to choose from, chardet picks exotic ones.
ENCODINGS = (
    *_UNICODE,
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_FEW_LETTERS = 3  #: So few distinct bytes past ASCII cannot tell one code page from another.


def read_text(path: Path, given: str | None) -> tuple[str, ReadPlan]:
    """Return a file's text, and the start of a plan: its encoding."""
    import chardet  # Slow to import, and of no use to those who bring a DataFrame.

    with open_bytes(path) as file:
        raw = file.read()
    n_letters = len(set(raw.translate(None, bytes(range(128)))[:10_000]))
    choices = ENCODINGS if n_letters > _FEW_LETTERS else _UNICODE + ("cp1252",) * bool(n_letters)
    options: Any = {"include_encodings": choices, "prefer_superset": False}
    encoding = given or chardet.detect(raw, max_bytes=max(len(raw), 1), **options)["encoding"]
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
