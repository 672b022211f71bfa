"""The last tuning of each explorer, kept in the user's state folder and offered on a re-run."""

import hashlib
import json
import os
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs

from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.analysis.clustering.names import are_known, cluster_names
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.saving.fingerprint import Fingerprint
from mlwidgets.analysis.saving.record import Record, parsed, record_of, tuning_of, written
from mlwidgets.core.fit import Fit
from mlwidgets.models.auto.stand_in import AUTO
from mlwidgets.runtime.atomic import write_atomically

MOST_FILES, MOST_BYTES, MOST_BYTES_EACH = 500, 20_000_000, 2_000_000
MOST_TRIED = 8  #: Files that are read in search of an offer.
_PATTERN = "tuning-*.json"


def folder() -> Path | None:
    """None if the user has turned the record off."""
    if os.environ.get("MLWIDGETS_AUTOSAVE", "").lower() in ("0", "off", "false", "no"):
        return None
    own = os.environ.get("MLWIDGETS_STATE_DIR")
    return Path(own).expanduser() if own else platformdirs.user_state_path("mlwidgets", False)


@dataclass(frozen=True, eq=False)
class Offer:
    record: Record
    saved: datetime
    differences: dict[str, Any]  #: From the explorer as it opened.


def tuning_key(fit: Fit, pins: Sequence[Pin]) -> Hashable:
    """Equal between states that have the same record."""
    names = tuple((then.key, *names.items()) for then, names in fit.namings)
    return fit.key, names, tuple(pins)


def is_ready(fit: Fit) -> bool:
    """Whether its record can be made with no fit."""
    return fit.decided and not is_pending(fit) and (fit.is_trained or not fit.namings)


class Autosave:
    """An explorer is known by its folder, target and first model, and then by how it was called.

    What was tuned by hand has a file apart, so that running the notebook's code cannot replace it.
    """

    def __init__(self, home: Path, written_as: str, fit: Fit, pins: Sequence[Pin]) -> None:
        self._home, self._kept = home, tuning_key(fit, pins)
        self._fingerprint, self._lock = Fingerprint(fit.study.found.table), threading.Lock()
        table, first = self._fingerprint.table, tuning_of(fit, wait=False)
        self._columns = set(map(str, table.columns))
        self._searching = is_pending(fit)
        model = AUTO if self._searching or "found" in first["model"] else first["model"]
        self._family = _hashed(os.getcwd(), str(table.target), model)
        self._call = _hashed(written_as, sorted(self._columns), first)

    def last(self) -> Record | None:
        """This call's or else a like one's, of a table with mostly the same columns."""
        with suppress(OSError):
            files = sorted(
                self._home.glob(f"tuning-{self._family}-*.json"),
                key=lambda f: (self._call in f.name, "hand" in f.name, f.stat().st_mtime_ns),
                reverse=True,
            )
            for record in _readable(files[:MOST_TRIED]):
                then = record["table"]["columns"].keys()
                if 2 * len(then & self._columns) > len(then | self._columns):
                    return record
        return None

    def keep(self, fit: Fit, pins: Sequence[Pin], by_hand: bool) -> None:
        """Nothing depends on it, so a folder that cannot be written is passed over."""
        key, home = tuning_key(fit, pins), self._home
        with self._lock, suppress(OSError):
            if key == self._kept or not is_ready(fit) or folder() is None:
                return
            self._kept, only_searched, self._searching = key, self._searching and not by_hand, False
            if only_searched:  # The same code will find the same winner.
                return
            text = written(record_of(fit, pins, self._fingerprint))
            if len(text) <= MOST_BYTES_EACH:
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                name = "-".join(("tuning", self._family, self._call, "hand" if by_hand else "code"))
                write_atomically(home / f"{name}.json", text, 0o600)
                _prune(home)


def offer_of(record: Record, fit: Fit, pins: Sequence[Pin]) -> Offer | None:
    """None if restoring it would change nothing."""
    now, saved = tuning_of(fit, wait=False), record["settings"]
    found = {"model": record["model"]["title"]} if record["model"] != now["model"] else {}
    found |= {name: v for name, v in saved.items() if now["settings"].get(name, ...) != v}
    if not found:
        found = {name: None for name in now["settings"] if name not in saved}
    names = [cluster["name"] for cluster in record["clusters"]]
    if names and not (are_known(fit) and names == list(cluster_names(fit).values())):
        found["names"] = names
    if len(record["pins"]) > len(pins):
        found["pins"] = record["pins"]
    return Offer(record, datetime.fromisoformat(record["saved"]), found) if found else None


def _readable(files: list[Path]) -> Iterator[Record]:
    for file in files:
        with suppress(OSError, ValueError):
            record = parsed(file.read_bytes(), file.name)
            datetime.fromisoformat(record["saved"])
            yield record


def _hashed(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _prune(home: Path) -> None:
    """The oldest go first."""
    files = sorted(((f.stat(), f) for f in home.glob(_PATTERN)), key=lambda f: -f[0].st_mtime_ns)
    total = 0
    for count, (about, file) in enumerate(files):
        total += about.st_size
        if count >= MOST_FILES or total > MOST_BYTES:
            file.unlink(missing_ok=True)
