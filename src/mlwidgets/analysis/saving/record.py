"""The stored format, which docs/saving.md describes. Every release must open every older file."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.grouping import members
from mlwidgets.analysis.clustering.names import cluster_names, with_hidden_names
from mlwidgets.analysis.pins import Pin, values_in_force
from mlwidgets.analysis.saving.fingerprint import Fingerprint
from mlwidgets.analysis.saving.values import encoded, encoded_option, kind_of
from mlwidgets.analysis.settings import STUDY_NAMES, chosen_names, given_values, public_name
from mlwidgets.analysis.tuning import Tuning
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import OPTION_NAMES
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.inspection import parts_of
from mlwidgets.models.auto.stand_in import AUTO
from mlwidgets.models.auto.stored import stored
from mlwidgets.models.catalogue import OFFERED, algorithm_for
from mlwidgets.tasks import TASKS

FORMAT, VERSION = "mlwidgets tuning", 2
MOST_BYTES = 100_000_000
WITNESSES = 40  #: Rows by which a named cluster is known again.
Record = dict[str, Any]

_NUMBER, _HASH = int | float, re.compile("[0-9a-f]{16}")
_TUNING = {"model": {"task": str, "title": str}, "settings": dict, "defaults": dict}
_CLUSTERS = {"clusters": [{"name": str, "share": _NUMBER, "rows": [int]}], "marks": dict}
#: What a file must have. A list of one gives the shape of every item.
_SHAPE = (
    _TUNING
    | _CLUSTERS
    | {
        "saved": str,
        "table": {"rows": int, "target": str | None, "columns": dict},
        "pins": [
            _TUNING
            | {"number": int, "metric": str, "chosen": dict}
            | dict.fromkeys(("score", "test"), _NUMBER | None)
        ],
        "other_models": [_TUNING],
        "other_clusterings": [_TUNING | _CLUSTERS],
        "rows": dict,
    }
)
#: Left out, these follow the data, so they have no default to keep.
_CHOSEN = {"series", "groups", "time", "shuffle", "test", "metric", "balanced", "threshold"}
_CHOSEN |= {"sample_weight"}
#: Options that version 1 did not have. There, such a name is that of an estimator's parameter.
_SINCE_1 = set(OPTION_NAMES) - {
    *("features", "scale", "test", "cv", "groups", "time", "shuffle", "random_state", "balanced"),
    *("metric", "costs", "log_target", "calibrate", "drop_duplicates", "excluded", "moved"),
}
#: The values that bring back what version 1 did.
_AS_IN_1 = {"refit": False, "positive": {"$": "second class"}}


def record_of(fit: Fit, tuning: Tuning, fingerprint: Fingerprint | None = None) -> Record:
    """Return the record of a fit's tuning. Pass the table's ``fingerprint`` if it is at hand."""
    table, sample = fit.study.table, fit.study.findings.table.source.sample
    if fingerprint is None or fingerprint.table.source is not table.source:
        fingerprint = Fingerprint(table)
    own, *others = (
        model_record(each) | _clusters(each, fingerprint) for each in (fit, *with_hidden_names(fit))
    )
    pins = [_pin(pin, table) for pin in tuning.pins]
    rows = {row for each in (own, *others, *pins) for row in _rows(each["settings"])}
    other_models = [
        _encoded({n: v for n, v in given.items() if n not in (*STUDY_NAMES, "init")}, {}, table)
        for algorithm, given in tuning.other_models.items()
        if algorithm.name != AUTO
    ]
    return {
        "format": FORMAT,
        "version": VERSION,
        "saved": datetime.now(UTC).isoformat(timespec="seconds"),
        **own,
        "pins": pins,
        "other_models": other_models,
        "other_clusterings": others,
        "table": fingerprint.summary,
        **({"sample": dict(sample.given)} if sample else {}),
        "rows": fingerprint.marks(sorted(rows)),
    }


def model_record(fit: Fit) -> Record:
    """Return the model and its given values, with the defaults, which a release might change."""
    in_force = values_in_force(fit, dict.fromkeys(chosen_names(fit)))
    return _encoded(given_values(fit), in_force, fit.study.table)


def catalogue_name(algorithm: Algorithm) -> str | None:
    task = algorithm.task
    return next((name for name in OFFERED[task] if algorithm_for(name, task) is algorithm), None)


def model_of(algorithm: Algorithm) -> dict[str, Any]:
    """Describe a model. The user's own goes by the names of its ``parts``, only ever compared."""
    about = {"task": algorithm.task, "title": algorithm.title}
    if winner := stored(algorithm):
        return about | {"found": winner}
    name = catalogue_name(algorithm)
    return about | ({"name": name} if name else {"parts": part_names(algorithm)})


def part_names(algorithm: Algorithm) -> list[str]:
    if (template := getattr(algorithm, "template", None)) is None:
        return [algorithm.name]
    return [type(part).__name__ for part in parts_of(template)]


def written(record: Record) -> str:
    """Write JSON with a line for each setting, so that two files compare well."""

    def lines(value: Any, depth: int) -> str:
        if depth == 2 or not value or not isinstance(value, dict | list):
            return json.dumps(value, allow_nan=False)
        named, indent = isinstance(value, dict), "\n" + "  " * depth
        pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        items = (f"{json.dumps(key)}: " * named + lines(item, depth + 1) for key, item in pairs)
        return "[{"[named] + ",".join(f"{indent}  {item}" for item in items) + indent + "]}"[named]

    return lines(record, 0) + "\n"


def parsed(content: bytes, name: str) -> Record:
    """Read the record in a file called ``name``, or raise an error that says what is wrong."""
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
    if version == 1:
        with suppress(
            LookupError, TypeError, AttributeError
        ):  # Its shape says below what is wrong.
            record = _upgraded(record)
    fault = "version" if version not in (1, VERSION) else _fault(record, _SHAPE)
    if fault is None and not all(
        _is_mark(mark) for marks in _marks(record) for mark in marks.items()
    ):
        fault = "rows"
    if fault is not None:
        raise ValueError(f'{name} is damaged: its "{fault}" is missing or of the wrong kind.')
    return record


def _fault(value: Any, shape: Any, name: str = "") -> str | None:
    if isinstance(shape, dict) and isinstance(value, dict):
        faults = (_fault(value.get(key, ...), inner, key) for key, inner in shape.items())
    elif isinstance(shape, list) and isinstance(value, list):
        faults = (_fault(item, shape[0], name) for item in value)
    else:
        return name if isinstance(shape, dict | list) or not isinstance(value, shape) else None
    return next(filter(None, faults), None)


def _marks(record: Record) -> list[Record]:
    return [record["rows"], *(each["marks"] for each in (record, *record["other_clusterings"]))]


def _is_mark(entry: tuple[str, Any]) -> bool:
    row, hashes = entry
    return (
        row.isdecimal()
        and isinstance(hashes, list)
        and len(hashes) == 2
        and all(h is None or (isinstance(h, str) and _HASH.fullmatch(h)) for h in hashes)
    )


def _upgraded(record: Record) -> Record:
    """Turn version 1 into version 2. It stated nearly every setting, whether given or not."""

    def upgraded(tuning: Record) -> Record:
        options, own = TASKS[tuning["model"]["task"]].options, tuning["settings"].items()
        new = {name: value for name, value in _AS_IN_1.items() if name in options}
        taken = _SINCE_1 - ({"positive"} - {*options})
        stated = {f"estimator__{n}" if n in taken else n: value for n, value in own}
        given = {n: stated[n] for n in stated if n in _CHOSEN - {"shuffle", "test"}}
        return tuning | {"settings": given, "defaults": new | stated}

    witnesses = (str(row) for cluster in record["clusters"] for row in cluster["rows"])
    return upgraded(record) | {
        "version": 2,
        "pins": [upgraded(pin) | {"chosen": {}} for pin in record["pins"]],
        "other_models": [],
        "other_clusterings": [],
        "marks": {row: [None, None] for row in witnesses},
    }


def _encoded(given: Mapping[str, Any], in_force: Mapping[str, Any], table: Table) -> Record:
    def as_json(name: str, value: Any) -> Any:
        if name == "init" and isinstance(value, tuple):
            return _centres(value, in_force["features"], table)
        value = value.given if isinstance(value, SecondTable) else value
        return encoded_option(name, value) if name in OPTION_NAMES else encoded(value)

    skipped = {*given, *_chosen(given["model"])}
    defaults = {n: encoded(value) for n, value in in_force.items() if n not in skipped}
    return {
        "model": model_of(given["model"]),
        "settings": {n: as_json(n, value) for n, value in given.items() if n != "model"},
        "defaults": {n: v for n, v in defaults.items() if kind_of(v) != "left out" and v != {}},
    }


def _chosen(algorithm: Algorithm) -> set[str]:
    return _CHOSEN | ({public_name(str(algorithm.swept))} if algorithm.tuned else set())


def _centres(centres: Any, features: list[Any], table: Table) -> Any:
    """Encode starting centres. Those that are rows of the table are referred to, not copied."""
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
    """Yield the positions that settings refer to."""
    yield from settings.get("excluded", ())
    yield from (row for row, _ in settings.get("moved", {}).get("items", ()))
    if kind_of(settings.get("init")) == "centres":
        yield from (item for item in settings["init"]["items"] if isinstance(item, int))


def _pin(pin: Pin, table: Table) -> Record:
    waited_for = _chosen(pin.given["model"]) - _CHOSEN | {"threshold"}
    scores = {"score": pin.score, "test": pin.test}
    return {
        "number": pin.number,
        "metric": pin.metric.name,
        **{name: float(score) if np.isfinite(score) else None for name, score in scores.items()},
        **_encoded(pin.given, pin.in_force, table),
        "chosen": {n: encoded(value) for n, value in pin.in_force.items() if n in waited_for},
    }


def _clusters(fit: Fit, fingerprint: Fingerprint) -> Record:
    """Describe each named cluster by some of its rows, which are known by the features alone."""
    clusters: list[Record] = []
    for number, name in cluster_names(fit).items():
        rows, labels = members(fit)
        if len(own := rows[labels == number]):
            spread = np.unique(np.linspace(0, len(own) - 1, WITNESSES).astype(int))
            clusters += [
                {"name": name, "share": len(own) / len(rows), "rows": own[spread].tolist()}
            ]
    witnesses = sorted(row for cluster in clusters for row in cluster["rows"])
    return {"clusters": clusters, "marks": fingerprint.marks(witnesses, fit.study.features)}
