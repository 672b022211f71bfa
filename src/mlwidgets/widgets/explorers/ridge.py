"""The ridge explorer."""

from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.widgets.explorers.linear import LinearExplorer
from mlwidgets.widgets.shell.setting import Setting


class RidgeExplorer(LinearExplorer):
    """Least squares with a penalty on large coefficients.

    Examples
    --------
    >>> w = mlw.RidgeExplorer(mlw.datasets.houses(), "price", alpha=10)
    >>> w.to_frame()
    """

    _algorithm = BUILT_IN["ridge"]

    alpha = Setting("The strength of the penalty. Default: the best by cross-validation.")
