"""Write a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Write a file, or leave the old one as it was. A new one gets ``mode``, less the umask."""
    content = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        path.write_bytes(content)
        return
    target = path.resolve()
    draft = target.with_name(f".mlwidgets-{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
