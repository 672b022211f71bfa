"""The least-squares explorer."""

import pandas as pd

from mlwidgets.analysis.regression.coefficients import summary
from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.widgets.explorers.linear import LinearExplorer


class LeastSquaresExplorer(LinearExplorer):
    """Fit the line, plane or polynomial with the least squared error.

    Examples
    --------
    >>> w = mlw.LeastSquaresExplorer(mlw.datasets.houses(), "price")
    >>> w.coefficients
    """

    _algorithm = LeastSquares()

    def summary(self) -> pd.DataFrame:
        """The intercept and coefficients, and how sure the training rows make them.

        Returns
        -------
        DataFrame
            By term: ``coefficient``, ``std_error``, and the 95% interval from ``low`` to ``high``.
            The last three are NaN for a term that the data cannot determine.
        """
        return summary(self._fit)
