"""Compressed files and zip archives, unpacked within the limits."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from mlwidgets.data.files.plan import UnreadableError
from mlwidgets.data.limits import check_bytes, check_growth

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PAPERS = ("readme", "license", "licence")


def opened(path: Path) -> Any:
    """A stream of the file's bytes, decompressed."""
    return COMPRESSED.get(path.suffix.lower(), open)(path, "rb")


def check_file(path: Path) -> None:
    """Refuse a file that is too large, or unpacks to too much. Nothing is kept in memory."""
    packed, size = path.stat().st_size, 0
    check_bytes(packed)
    if not packed:
        raise UnreadableError("it is empty")
    if path.suffix.lower() in COMPRESSED:
        with opened(path) as file:
            while chunk := file.read(2**22):
                size += len(chunk)
                check_bytes(size)
                check_growth(size, packed)


def members(archive: ZipFile) -> list[str]:
    """The files of an archive, largest first, without those of the system and the paperwork."""
    return [
        info.filename
        for info in sorted(archive.infolist(), key=lambda info: -info.file_size)
        if not info.is_dir()
        and not PurePosixPath(info.filename).name.lower().startswith((".", *_PAPERS))
    ]


def extracted(archive: ZipFile, member: str, folder: str, packed: int) -> Path:
    """One file of an archive of ``packed`` bytes, written into ``folder``."""
    info = archive.getinfo(member)
    if info.flag_bits & 1:
        raise UnreadableError("it has a password. Unpack it, and pass the table's path")
    check_bytes(info.file_size)
    check_growth(info.file_size, packed)
    return Path(archive.extract(info, folder))
