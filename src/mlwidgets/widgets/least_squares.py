"""The least-squares explorer."""

from mlwidgets.models.least_squares import LeastSquares
from mlwidgets.widgets.linear import LinearExplorer


class LeastSquaresExplorer(LinearExplorer):
    """Fit the line, plane or polynomial with the least squared error.

    Examples
    --------
    >>> w = mlw.LeastSquaresExplorer(mlw.datasets.houses(), "price")
    >>> w.coefficients
    """

    _algorithm = LeastSquares()
