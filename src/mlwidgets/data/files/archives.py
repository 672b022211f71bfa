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
_NOT_TABLES = ("readme", "license", "licence")


def open_bytes(path: Path) -> Any:
    """Open a stream of the file's bytes, decompressed."""
    return COMPRESSED.get(path.suffix.lower(), open)(path, "rb")


def check_file(path: Path) -> None:
    """Refuse a file that is too large, or unpacks to too much. Nothing is kept in memory."""
    packed, size = path.stat().st_size, 0
    check_bytes(packed)
    if not packed:
        raise UnreadableError("it is empty")
    if path.suffix.lower() in COMPRESSED:
        with open_bytes(path) as file:
            while chunk := file.read(2**22):
                size += len(chunk)
                check_bytes(size)
                check_growth(size, packed)


def members(archive: ZipFile) -> list[str]:
    """List an archive's files, largest first, without hidden ones, readmes and licences."""
    return [
        info.filename
        for info in sorted(archive.infolist(), key=lambda info: -info.file_size)
        if not info.is_dir()
        and not PurePosixPath(info.filename).name.lower().startswith((".", *_NOT_TABLES))
    ]


def extract(archive: ZipFile, member: str, folder: str, packed: int) -> Path:
    """Write one file of an archive of ``packed`` bytes into ``folder``."""
    info = archive.getinfo(member)
    if info.flag_bits & 1:
        raise UnreadableError("it has a password. Unpack it, and pass the table's path")
    check_bytes(info.file_size)
    check_growth(info.file_size, packed)
    return Path(archive.extract(info, folder))
