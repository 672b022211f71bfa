"""The explorer for any estimator."""

from collections.abc import Mapping
from typing import Any

from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.widgets.explorers.base import BaseExplorer, first_state, read
from mlwidgets.widgets.notebook.origin import Origin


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
        state = first_state(read(data, target, options), algorithm, options)
        self._start(state, Origin.of_call(type(self), data, target))
