"""The stored format, which docs/saving.md describes. Every release must open every older file."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.grouping import members
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.saving.fingerprint import Fingerprint
from mlwidgets.analysis.saving.values import encoded, encoded_option, kind_of
from mlwidgets.analysis.settings import departures, is_known, public_name, setting, setting_names
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import OPTION_NAMES
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.inspection import parts_of
from mlwidgets.models.auto.stored import stored
from mlwidgets.models.catalogue import OFFERED, algorithm_for
from mlwidgets.models.param import Param

FORMAT, VERSION = "mlwidgets tuning", 1
MOST_BYTES = 100_000_000
WITNESSES = 40  #: Rows by which a named cluster is known again.
Record = dict[str, Any]

_NUMBER, _HASH = int | float, re.compile("[0-9a-f]{16}")
_TUNING = {"model": {"task": str, "title": str}, "settings": dict}
#: What a file must have. A list of one gives the shape of every item.
_SHAPE = _TUNING | {
    "saved": str,
    "table": {"rows": int, "target": str | None, "columns": dict},
    "pins": [
        _TUNING | {"number": int, "metric": str, "score": _NUMBER | None, "test": _NUMBER | None}
    ],
    "clusters": [{"name": str, "share": _NUMBER, "rows": [int]}],
    "rows": dict,
}


def record_of(fit: Fit, pins: Sequence[Pin], fingerprint: Fingerprint | None = None) -> Record:
    """Waits for what the curve chooses. Pass the table's ``fingerprint`` if it is at hand."""
    if fingerprint is None or isinstance(fit.study.options.test, SecondTable):
        fingerprint = Fingerprint(fit.study.table)
    tuning, clusters = tuning_of(fit, wait=True), list(_clusters(fit))
    pinned = [_pin(pin, fit.study.table) for pin in pins]
    rows = {row for cluster in clusters for row in cluster["rows"]}
    rows |= {row for each in (tuning, *pinned) for row in _rows(each["settings"])}
    return {
        "format": FORMAT,
        "version": VERSION,
        "saved": datetime.now(UTC).isoformat(timespec="seconds"),
        **tuning,
        "pins": pinned,
        "clusters": clusters,
        "table": fingerprint.summary,
        "rows": fingerprint.marks(sorted(rows)),
    }


def tuning_of(fit: Fit, *, wait: bool) -> Record:
    """The model and its settings. What the data decides is left out, to be decided again."""
    known, options = setting_names(fit), fit.study.options
    own = catalogue_name(fit.algorithm) is None
    # A later release may have other defaults, so each that is a plain value is written down.
    stated = [public_name(n) for n, param in fit.params.items() if own or type(param) is not Param]
    stated += ["features", *(n for n in OPTION_NAMES if getattr(options, n) is not None)]
    values = {n: setting(fit, n) for n in stated if n in known and (wait or is_known(fit, n))}
    values |= departures(fit, wait=wait)
    values.pop("names", None)
    return _tuning(fit.algorithm, values, fit.study.table)


def catalogue_name(algorithm: Algorithm) -> str | None:
    task = algorithm.task
    return next((name for name in OFFERED[task] if algorithm_for(name, task) is algorithm), None)


def model_of(algorithm: Algorithm) -> dict[str, Any]:
    """The user's own model is known by the names of its ``parts``, which are only compared."""
    about = {"task": algorithm.task, "title": algorithm.title}
    if found := stored(algorithm):
        return about | {"found": found}
    name = catalogue_name(algorithm)
    return about | ({"name": name} if name else {"parts": part_names(algorithm)})


def part_names(algorithm: Algorithm) -> list[str]:
    if (template := getattr(algorithm, "template", None)) is None:
        return [algorithm.name]
    return [type(part).__name__ for part in parts_of(template)]


def written(record: Record) -> str:
    """A line for each setting, so that two files compare well."""

    def lines(value: Any, depth: int) -> str:
        if depth == 2 or not value or not isinstance(value, dict | list):
            return json.dumps(value, allow_nan=False)
        named, indent = isinstance(value, dict), "\n" + "  " * depth
        pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        items = (f"{json.dumps(key)}: " * named + lines(item, depth + 1) for key, item in pairs)
        return "[{"[named] + ",".join(f"{indent}  {item}" for item in items) + indent + "]}"[named]

    return lines(record, 0) + "\n"


def parsed(content: bytes, name: str) -> Record:
    """The record in a file called ``name``, or a ``ValueError`` that says what is wrong with it."""
    try:
        record = json.loads(content) if len(content) <= MOST_BYTES else None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise ValueError(f"{name} is not a saved tuning. Choose a JSON file that save() wrote.")
    if type(version := record.get("version")) is int and version > VERSION:
        raise ValueError(
            f"{name} is in version {version} of the format, and this release reads up to "
            f"{VERSION}. Upgrade mlwidgets."
        )
    fault = "version" if version != VERSION else _fault(record, _SHAPE)
    if fault is None and not all(map(_is_mark, record["rows"].items())):
        fault = "rows"
    if fault is not None:
        raise ValueError(f'{name} is damaged: its "{fault}" is missing or of the wrong kind.')
    return record


def _fault(value: Any, shape: Any, name: str = "") -> str | None:
    if isinstance(shape, dict) and isinstance(value, dict):
        faults = (_fault(value.get(key), inner, key) for key, inner in shape.items())
    elif isinstance(shape, list) and isinstance(value, list):
        faults = (_fault(item, shape[0], name) for item in value)
    else:
        return name if isinstance(shape, dict | list) or not isinstance(value, shape) else None
    return next(filter(None, faults), None)


def _is_mark(entry: tuple[str, Any]) -> bool:
    row, hashes = entry
    return (
        row.isdecimal()
        and isinstance(hashes, list)
        and len(hashes) == 2
        and all(h is None or (isinstance(h, str) and _HASH.fullmatch(h)) for h in hashes)
    )


def _tuning(algorithm: Algorithm, values: Mapping[str, Any], table: Table) -> Record:
    settings = {n: (encoded_option if n in OPTION_NAMES else encoded)(v) for n, v in values.items()}
    if isinstance(values.get("init"), tuple):
        settings["init"] = _centres(values["init"], values["features"], table)
    return {"model": model_of(algorithm), "settings": settings}


def _centres(centres: Any, features: list[Any], table: Table) -> Any:
    """A run of k-means starts from rows of the table, which are referred to and not copied."""
    columns = [name for name in features if table.data[name].dtype.kind in "iuf"]
    if np.shape(centres)[1:] != (len(columns),):
        return encoded(centres)
    numbers, items = table.data[columns].to_numpy(dtype=float, na_value=np.nan), []
    for centre in centres:
        near = np.isclose(numbers, centre, rtol=1e-9, atol=1e-9 * np.abs(centre).max())
        rows = np.flatnonzero(near.all(axis=1))
        items.append(int(rows[0]) if len(rows) else list(centre))
    return {"$": "centres", "columns": encoded(columns), "items": items}


def _rows(settings: Mapping[str, Any]) -> Iterator[int]:
    """The positions that settings refer to."""
    yield from settings.get("excluded", ())
    yield from (row for row, _ in settings.get("moved", {}).get("items", ()))
    if kind_of(settings.get("init")) == "centres":
        yield from (item for item in settings["init"]["items"] if isinstance(item, int))


def _pin(pin: Pin, table: Table) -> Record:
    values = dict(pin.settings)
    scores = {"score": pin.score, "test": pin.test}
    return {
        "number": pin.number,
        "metric": pin.metric.name,
        **{name: float(score) if np.isfinite(score) else None for name, score in scores.items()},
        **_tuning(values.pop("model"), values, table),
    }


def _clusters(fit: Fit) -> Iterator[Record]:
    for number, name in cluster_names(fit).items():
        rows, labels = members(fit)
        if len(own := rows[labels == number]):
            spread = np.unique(np.linspace(0, len(own) - 1, WITNESSES).astype(int))
            yield {"name": name, "share": len(own) / len(rows), "rows": own[spread].tolist()}
