"""The last tuning of each explorer, kept in the user's state folder and offered on a re-run."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs

from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.saving.fingerprint import Fingerprint
from mlwidgets.analysis.saving.record import Record, model_record, parsed, record_of, written
from mlwidgets.analysis.saving.restoring import restored
from mlwidgets.analysis.saving.values import kind_of
from mlwidgets.analysis.settings import same_settings
from mlwidgets.analysis.tuning import Tuning
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import counted
from mlwidgets.models.auto.stand_in import AUTO
from mlwidgets.runtime.atomic import write_atomically

MOST_FILES, MOST_BYTES, MOST_BYTES_EACH = 500, 20_000_000, 2_000_000
MOST_TRIED = 8  #: Files that are read in search of an offer.
_PATTERN = "tuning-*.json"


def folder() -> Path | None:
    """Return where the records are kept, or None if the user has turned them off."""
    if os.environ.get("MLWIDGETS_AUTOSAVE", "").lower() in ("0", "off", "false", "no"):
        return None
    own = os.environ.get("MLWIDGETS_STATE_DIR")
    return Path(own).expanduser() if own else platformdirs.user_state_path("mlwidgets", False)


@dataclass(frozen=True, eq=False)
class Offer:
    record: Record
    saved: datetime
    words: str  #: How it differs from the explorer as it opened.


class Autosave:
    """An explorer is known by its folder, target and first model, and then by how it was called.

    What was tuned by hand has a file apart, so that running the notebook's code cannot replace it.
    """

    def __init__(self, home: Path, written_as: str, fit: Fit, tuning: Tuning) -> None:
        self._home, self._kept = home, tuning
        self._fingerprint, self._lock = Fingerprint(fit.study.findings.table), threading.Lock()
        table, first = self._fingerprint.table, model_record(fit)
        self._columns = set(map(str, table.columns))
        self._searching = is_pending(fit)
        model = AUTO if self._searching or "found" in first["model"] else first["model"]
        self._family = _hashed(os.getcwd(), str(table.target), model)
        self._call = _hashed(written_as, sorted(self._columns), first)

    def offer(self, fit: Fit, pins: Sequence[Pin]) -> Offer | None:
        """Offer this call's last tuning or a like one's, of a table with much the same columns."""
        with suppress(OSError):
            files = sorted(
                self._home.glob(f"tuning-{self._family}-*.json"),
                key=lambda f: (self._call in f.name, "hand" in f.name, f.stat().st_mtime_ns),
                reverse=True,
            )
            for file in files[:MOST_TRIED]:
                with suppress(Exception):  # However it is damaged, the next one will do.
                    record = parsed(file.read_bytes(), file.name)
                    then = record["table"]["columns"].keys()
                    if 2 * len(then & self._columns) > len(then | self._columns):
                        return offer_of(record, fit, pins)
        return None

    def keep(self, fit: Fit, tuning: Tuning, by_hand: bool, unanswered: Offer | None) -> None:
        """Write the record, unless the folder cannot be written: nothing depends on it.

        The pins and names of an ``unanswered`` offer are carried along, and not written over.
        """
        with self._lock, suppress(OSError):
            if tuning == self._kept or folder() is None:
                return
            self._kept, only_searched = tuning, self._searching and not by_hand
            self._searching = False
            if only_searched:  # The same code will find the same winner.
                return
            if by_hand and unanswered:
                fit, tuning = _carrying(unanswered.record, fit, tuning)
            text = written(record_of(fit, tuning, self._fingerprint))
            if len(text) <= MOST_BYTES_EACH:
                self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
                name = "-".join(("tuning", self._family, self._call, "hand" if by_hand else "code"))
                write_atomically(self._home / f"{name}.json", text, 0o600)
                _prune(self._home)


def _carrying(record: Record, fit: Fit, tuning: Tuning) -> tuple[Fit, Tuning]:
    """Put a record's pins and cluster names under the present ones."""
    if not (record["pins"] or record["clusters"] or record["other_clusterings"]):
        return fit, tuning
    old = restored(record, fit, list(tuning.other_models))
    new = (
        pin for pin in tuning.pins if not any(same_settings(pin.given, p.given) for p in old.pins)
    )
    last = max((pin.number or 0 for pin in old.pins), default=0)
    pins = *old.pins, *(replace(pin, number=number) for number, pin in enumerate(new, last + 1))
    return replace(fit, namings=old.fit.namings + fit.namings), replace(tuning, pins=pins)


def offer_of(record: Record, fit: Fit, pins: Sequence[Pin]) -> Offer | None:
    """Offer a record, unless restoring it would change nothing."""
    now = model_record(fit)
    stated, saved = (each["defaults"] | each["settings"] for each in (now, record))
    words = [record["model"]["title"]] * (record["model"] != now["model"])
    given = record["settings"] or saved
    words += [_difference(name, v) for name, v in given.items() if stated.get(name, ...) != v]
    words = words or [f"the usual {n}" for n in now["settings"] if saved.get(n, ...) != stated[n]]
    names = {c["name"] for each in (record, *record["other_clusterings"]) for c in each["clusters"]}
    if names - {name for _, given_names in fit.namings for name in given_names.values()}:
        words.append(counted(len(names), "cluster name"))
    if len(record["pins"]) > len(pins):
        words.append(counted(len(record["pins"]), "pin"))
    saved_at = datetime.fromisoformat(record["saved"]).astimezone()
    return Offer(record, saved_at, ", ".join(words)) if words else None


def _difference(name: str, value: Any) -> str:
    if name == "features":
        return counted(len(value), "feature")
    if name in ("excluded", "moved"):
        return f"{counted(len(value['items'] if kind_of(value) else value), 'row')} {name}"
    if isinstance(value, list | dict):
        return f"other {name}"
    return f"{name} = {value:g}" if isinstance(value, float) else f"{name} = {value}"


def _hashed(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _prune(home: Path) -> None:
    """Delete the oldest records beyond the limits."""
    files = sorted(((f.stat(), f) for f in home.glob(_PATTERN)), key=lambda f: -f[0].st_mtime_ns)
    total = 0
    for count, (about, file) in enumerate(files):
        total += about.st_size
        if count >= MOST_FILES or total > MOST_BYTES:
            file.unlink(missing_ok=True)
