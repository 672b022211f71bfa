"""The explorer for any estimator."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mlwidgets.analysis.export.printing import Printer
from mlwidgets.analysis.settings import setting_names
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.kmeans import NAMES, ClusterResults
from mlwidgets.widgets.explorers.knn import BALANCED, THRESHOLD
from mlwidgets.widgets.explorers.linear import WithCoefficients
from mlwidgets.widgets.shell.setting import Setting

_RESULTS = {"regression": (WithCoefficients,), "clustering": (ClusterResults,)}
_HELP = {"names": NAMES, "balanced": BALANCED, "threshold": THRESHOLD}


class Explorer(BaseExplorer):
    """Explore any scikit-learn classifier, regressor, clusterer or pipeline.

    Each of the estimator's parameters is a trait under its own name. One whose name an explorer
    already uses, such as ``cv``, gets the prefix ``estimator__``.

    Parameters
    ----------
    data : DataFrame, 2-D array or path
    target : column name or 1-D array, optional
    estimator : estimator or Algorithm
        It is copied, never modified.
    params : dict, optional
        The controls: a ``(low, high)`` pair makes a slider, and a list makes a choice.
    **options
        The common options, and parameters of the estimator.

    Examples
    --------
    >>> tree = DecisionTreeClassifier()
    >>> mlw.Explorer(mlw.datasets.wine(), "cultivar", estimator=tree, params={"max_depth": (1, 8)})
    """

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        estimator: Any,
        params: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        if isinstance(estimator, Algorithm) and params is not None:
            raise ValueError("An Algorithm declares its own controls. Leave params out.")
        declared = isinstance(estimator, Algorithm)
        algorithm = estimator if declared else EstimatorAlgorithm(estimator, params)
        kept = estimator if declared else algorithm.template
        self._arguments = {"estimator": kept} | ({"params": dict(params)} if params else {})
        self._start(data, target, algorithm, options)
        own = (name for name in setting_names(self._fit) if not hasattr(type(self), name))
        kind: type = type(self)
        self.__class__ = _with_traits(kind, algorithm.task, tuple(own))

    def _opener(self, printer: Printer) -> list[str]:
        given = (f"{name}={printer.source(value)}" for name, value in self._arguments.items())
        return ["Explorer", *given]


@lru_cache(maxsize=256)
def _with_traits(base: type, task: str, names: tuple[str, ...]) -> type:
    traits = {name: Setting(_HELP.get(name, "A parameter of the estimator.")) for name in names}
    return type(
        base.__name__, (base, *_RESULTS.get(task, ())), {"__module__": base.__module__, **traits}
    )
