"""What the user calls their table."""

import os
from typing import Any

from IPython.core.getipython import get_ipython

from mlwidgets.data.code import literal


def user_variables() -> dict[str, Any]:
    """The notebook's own variables."""
    if (shell := get_ipython()) is None:
        return {}
    return {
        name: value
        for name, value in list(shell.user_ns.items())
        if not name.startswith("_") and name not in shell.user_ns_hidden
    }


def source_of(data: Any) -> str:
    """A path as a literal, or the name of the variable that holds ``data``, or else ``df``."""
    if isinstance(data, str | os.PathLike):
        return literal(os.fspath(data))
    return next((name for name, value in user_variables().items() if value is data), "df")
