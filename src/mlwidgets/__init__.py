"""Turn a table into a live scikit-learn model in one line."""

from importlib import import_module
from typing import Any

# Imported on first use, so that loading the IPython extension stays quick.
_HOMES = {
    "Algorithm": "models.algorithm",
    "Choice": "models.param",
    "Explorer": "widgets.explorers.any_estimator",
    "KMeansExplorer": "widgets.explorers.kmeans",
    "KNNExplorer": "widgets.explorers.knn",
    "LeastSquaresExplorer": "widgets.explorers.least_squares",
    "Number": "models.param",
    "RidgeExplorer": "widgets.explorers.ridge",
    "SVRExplorer": "widgets.explorers.svr",
    "Sandbox": "widgets.sandbox.sandbox",
    "compare": "widgets.compare.comparison",
    "explore": "widgets.explorers.explore",
    "read_table": "data.files.reader",
}
__all__ = ["datasets", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module(f"{__name__}.datasets")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    import_module(f"{__name__}.ipython.magics").load(shell)


def unload_ipython_extension(shell: Any) -> None:
    import_module(f"{__name__}.ipython.magics").unload(shell)


def __dir__() -> list[str]:
    return sorted(__all__)
