"""What the notebook holds. Imports neither pandas nor Polars."""

import sys
from typing import Any

from IPython.core.getipython import get_ipython


def user_variables() -> dict[str, Any]:
    """Return the notebook's own variables."""
    if (shell := get_ipython()) is None:
        return {}
    return {
        name: value
        for name, value in list(shell.user_ns.items())
        if not name.startswith("_") and name not in shell.user_ns_hidden
    }


def variable_of(value: Any) -> str | None:
    return next((name for name, held in user_variables().items() if held is value), None)


def variable_holding(array: Any) -> str | None:
    """Return the name of an array or Series that has the same values."""
    shape = getattr(array, "shape", ())
    for name, held in user_variables().items() if shape else ():
        is_array = type(held).__name__ in ("ndarray", "Series")
        if is_array and held.shape == shape and held.__array__().tolist() == array.tolist():
            return name
    return None


def is_frame(value: Any) -> bool:
    libraries = filter(None, map(sys.modules.get, ("pandas", "polars")))
    return any(isinstance(value, library.DataFrame) for library in libraries)


def user_tables() -> dict[str, Any]:
    """Return the user's pandas and Polars DataFrames, by variable."""
    return {name: value for name, value in user_variables().items() if is_frame(value)}
