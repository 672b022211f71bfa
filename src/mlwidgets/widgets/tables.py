"""The tables that the notebook holds. Imports neither pandas nor Polars."""

import sys
from typing import Any

from mlwidgets.ipython.variables import user_variables


def _is_frame(value: Any) -> bool:
    libraries = filter(None, map(sys.modules.get, ("pandas", "polars")))
    return any(isinstance(value, library.DataFrame) for library in libraries)


def user_tables() -> dict[str, Any]:
    """The user's pandas and Polars DataFrames, by variable."""
    return {name: value for name, value in user_variables().items() if _is_frame(value)}


def column_names(value: Any) -> list[Any]:
    """Those of a DataFrame. Anything else has none."""
    return list(value.columns) if _is_frame(value) else []
