"""Bytes to text."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from mlwidgets.data.code import literal
from mlwidgets.data.files.archives import open_bytes
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.notes import Note

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: What tables are saved in. Given every code page to choose from, chardet picks exotic ones.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", *_WIDE),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
_SUPERSETS = {
    **{"iso8859-1": "cp1252", "iso8859-2": "cp1250", "iso8859-7": "cp1253", "iso8859-8": "cp1255"},
    **{"iso8859-9": "cp1254", "tis-620": "cp874", "gb2312": "gb18030", "shift_jis": "cp932"},
    "euc_kr": "cp949",
}
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_FEW_LETTERS = 3  #: So few distinct bytes past ASCII cannot tell one code page from another.
_SAMPLED_BYTES, _SAMPLED_LINES = 20_000, 300


def read_text(path: Path, given: str | None) -> tuple[str, ReadPlan]:
    """Return a file's text, and the start of a plan: its encoding."""
    with open_bytes(path) as file:
        raw = file.read()
    encoding = given or next((name for name in _guesses(raw) if _decodes(raw, name)), None)
    if encoding is None:
        raise UnreadableError(
            "it is not text, and its suffix is not that of a known kind of table. "
            "Save it as CSV, Excel or Parquet, or pass a DataFrame"
        )
    try:
        name = codecs.lookup(encoding).name
        text = raw.decode(name)
    except (UnicodeError, LookupError) as error:
        raise UnreadableError(f'{error}. Pass its encoding=, such as "utf-8" or "cp1252"') from None
    notes: tuple[Note, ...] = ()
    if not given and not name.startswith("utf"):
        remark = f"The file is not Unicode, and its encoding was guessed to be {literal(name)}; "
        notes = (Note("file", remark + "if letters look wrong, pass encoding= to read_table."),)
    options = {} if name in ("ascii", "utf-8") else {"encoding": name}
    return text, ReadPlan(options, Settings(encoding=name), notes)


def _guesses(raw: bytes) -> Iterator[str]:
    """Yield encodings, likeliest first. Only wide Unicode has many bytes of control characters."""
    if (head := raw[:_SAMPLED_BYTES]).startswith(b"%PDF"):
        return
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_wide or len(head) - len(head.translate(None, _CONTROLS)) > 1 + len(head) / 100:
        yield from (name for name in _detected(head) if name in _WIDE)
        return
    if head.startswith(codecs.BOM_UTF8):
        yield "utf-8-sig"
    yield "utf-8"
    if len(set(raw.translate(None, bytes(range(128)))[:_SAMPLED_BYTES])) > _FEW_LETTERS:
        lines, usual = raw.splitlines(), {*ENCODINGS, *_SUPERSETS} - {*_WIDE}
        later = islice(filterfalse(bytes.isascii, lines[_SAMPLED_LINES:]), _SAMPLED_LINES)
        found = _detected(b"\n".join([*lines[:_SAMPLED_LINES], *later]))
        yield from (_SUPERSETS.get(name, name) for name in found if name in usual)
    yield from ("cp1252", "latin-1")


def _detected(sample: bytes) -> Iterator[str]:
    import chardet  # Slow to import, and needed by few files.

    for result in chardet.detect_all(sample, ignore_threshold=True):
        with suppress(LookupError):
            yield codecs.lookup(result["encoding"] or "none").name


def _decodes(raw: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        raw.decode(encoding)
        return True
    return False
