"""Turn a table into a live scikit-learn model in one line."""

from importlib import import_module
from typing import Any

# Imported on first use, so that loading the IPython extension stays quick.
_HOMES = {
    "KNNExplorer": "widgets.knn",
    "explore": "widgets.explore",
    "read_table": "data.files",
}
__all__ = ["datasets", *_HOMES]  # noqa: PLE0604


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module(f"{__name__}.datasets")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
