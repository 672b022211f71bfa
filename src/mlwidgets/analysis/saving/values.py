"""Settings as JSON. What JSON lacks is an object whose key ``$`` says what it is."""

import base64
import inspect
import math
from collections.abc import Mapping
from datetime import datetime
from os import PathLike, fspath
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection as selection

from mlwidgets.analysis.saving.fingerprint import digest
from mlwidgets.models.scorer import ScorerName, made_scorer, scorer_arguments

MOST_GROUPED_ROWS = 50_000  #: A longer array of groups or weights is left out.
#: The only classes that a file can ask for.
SPLITTERS = {
    kind.__name__: kind
    for kind in (
        selection.GroupKFold,
        selection.GroupShuffleSplit,
        selection.KFold,
        selection.LeaveOneGroupOut,
        selection.LeaveOneOut,
        selection.RepeatedKFold,
        selection.RepeatedStratifiedKFold,
        selection.ShuffleSplit,
        selection.StratifiedGroupKFold,
        selection.StratifiedKFold,
        selection.StratifiedShuffleSplit,
        selection.TimeSeriesSplit,
    )
}
BY_ROW = ("mask", "groups", "weights")  #: Kinds that hold a value for each row, in order.


def encoded(value: Any) -> Any:
    """Turn a value into JSON. Tables, functions and the like are only named, as ``left out``."""
    if isinstance(value, np.generic):
        value = pd.Timestamp(value) if isinstance(value, np.datetime64) else value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$": "float", "value": str(value)}
    if isinstance(value, ScorerName):
        if parts := scorer_arguments(value):
            return {"$": "scorer", "function": parts[0], "arguments": encoded(parts[1])}
        return {"$": "left out", "type": "scorer", "name": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, datetime):
        return {"$": "date", "value": value.isoformat()}
    if isinstance(value, list):
        return [encoded(item) for item in value]
    if isinstance(value, tuple):
        return {"$": "tuple", "items": [encoded(item) for item in value]}
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and key != "$" for key in value):
            return {key: encoded(item) for key, item in value.items()}
        return {"$": "dict", "items": [[encoded(k), encoded(v)] for k, v in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return {"$": "array", "items": encoded(value.tolist())}
    name = type(value).__name__
    if SPLITTERS.get(name) is type(value):
        held = getattr(value, "cvargs", {}) | vars(value)
        arguments = {each: held[each] for each in inspect.signature(type(value)).parameters}
        return {"$": "splitter", "name": name, "arguments": encoded(arguments)}
    return {"$": "left out", "type": "table" if len(getattr(value, "shape", ())) == 2 else name}


def encoded_option(name: str, value: Any) -> Any:
    """Turn an option into JSON. An array's labels are the user's data, and stay out."""
    if not isinstance(value, np.ndarray):
        return encoded(value)
    if value.ndim == 2:
        return {"$": "left out", "type": "table"}
    if value.dtype == bool:
        bits = base64.b64encode(np.packbits(value).tobytes()).decode()
        return {"$": "mask", "rows": len(value), "bits": bits}
    kind = "weights" if name == "sample_weight" else "groups"
    numbers = value if kind == "weights" else pd.factorize(value)[0]
    if len(value) > MOST_GROUPED_ROWS:
        return {"$": "left out", "type": "array", "digest": digest(pd.Series(numbers))}
    return {"$": kind, "items": encoded(numbers.tolist())}


def kind_of(saved: Any) -> str | None:
    return saved.get("$") if isinstance(saved, dict) else None


def decoded(saved: Any) -> Any:
    """Turn JSON into a value. Raises ``ValueError`` for what the file does not hold."""
    if isinstance(saved, list):
        return [decoded(item) for item in saved]
    if not isinstance(saved, dict):
        return saved
    match kind_of(saved):
        case None:
            return {key: decoded(item) for key, item in saved.items()}
        case "float":
            return float(saved["value"])
        case "date":
            return pd.Timestamp(datetime.fromisoformat(saved["value"]))
        case "tuple":
            return tuple(decoded(saved["items"]))
        case "dict":
            return dict(decoded(saved["items"]))
        case "array" | "groups" | "weights":
            return np.array(decoded(saved["items"]))
        case "mask":
            bits = np.frombuffer(base64.b64decode(saved["bits"]), dtype=np.uint8)
            return np.unpackbits(bits)[: saved["rows"]].astype(bool)
        case "splitter" if saved["name"] in SPLITTERS:
            return SPLITTERS[saved["name"]](**decoded(saved["arguments"]))
        case "scorer":
            return made_scorer(saved["function"], decoded(saved["arguments"]))
        case "left out":
            raise ValueError(f"A file cannot hold its {saved['type']}; pass that to the explorer.")
    raise ValueError("This release cannot read its value.")
