"""An uploaded file, and what the user has said about how to read it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mlwidgets.analysis.launcher.command import quoted
from mlwidgets.data.code import literal
from mlwidgets.data.files.decoding import ENCODINGS
from mlwidgets.data.files.formats import TEXT, format_of
from mlwidgets.data.files.reader import KEYWORD_ADVICE, File, load_bytes

#: Stands for where an upload came from, if another file of its name lies beside the notebook.
UPLOAD_FOLDER = "folder_of_your_upload"
_OPTIONS: dict[str, dict[Any, str]] = {
    "sep": {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", r"\s+": "spaces"},
    "decimal": {".": "point", ",": "comma"},
    "header": {True: "names", False: "values"},
    "encoding": {name: name for name in ENCODINGS},
}


@dataclass(frozen=True, eq=False)
class Upload:
    """``file`` is None until it could be read, and ``problem`` then says why."""

    name: str
    content: bytes
    overrides: Mapping[str, Any] = field(default_factory=dict)  #: Keywords of ``read_table``.
    file: File | None = None
    problem: str = ""

    @property
    def source(self) -> str:
        return quoted(self.name, always=True)

    @property
    def options(self) -> dict[str, dict[Any, str]]:
        """Labels by value, for each keyword that can be overruled in this file."""
        if self.file is None:
            keywords = (format_of(self.name) or TEXT).keywords
            return {name: each for name, each in _OPTIONS.items() if name in keywords}
        sheets = {name: name for name in self.file.sheets}
        options = {"sheet": sheets} if len(sheets) > 1 else {}
        return options | {n: each for n, each in _OPTIONS.items() if self.found(n) is not None}

    def found(self, keyword: str) -> Any:
        """Return the value with which the file was read."""
        return getattr(self.file.settings, keyword) if self.file else None

    def read(self, overrides: Mapping[str, Any]) -> "Upload":
        """Read the file again. Raises if it was readable before, or if no keyword can help."""
        try:
            file = load_bytes(self.name, self.content, **overrides)
        except ValueError as error:
            problem, advice, _ = str(error).partition(KEYWORD_ADVICE)
            if self.file or not (advice or overrides):
                raise
            return replace(self, overrides=overrides, problem=problem.rstrip(".") + ".")
        if file.path.is_file() and not _holds(file.path, self.content):
            file = replace(file, path=UPLOAD_FOLDER / file.path)
        return replace(self, overrides=overrides, file=file, problem="")

    def expression(self, path: str) -> str:
        """Return what opens the file from ``path``, which is already quoted."""
        keywords = "".join(f", {name}={literal(value)}" for name, value in self.overrides.items())
        return f"mlw.read_table({path}{keywords})" if keywords else path


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False
