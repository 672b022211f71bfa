"""The least-squares explorer."""

from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.widgets.explorers.linear import LinearExplorer


class LeastSquaresExplorer(LinearExplorer):
    """Fit the line, plane or polynomial with the least squared error.

    Examples
    --------
    >>> w = mlw.LeastSquaresExplorer(mlw.datasets.houses(), "price")
    >>> w.coefficients
    """

    _algorithm = BUILT_IN["least_squares"]
