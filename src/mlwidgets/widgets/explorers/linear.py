"""What the explorers of linear models share."""

import pandas as pd

from mlwidgets.analysis.regression import coefficients
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.shell.setting import Setting


class WithCoefficients(BaseExplorer):
    """The results of a linear regression. For any other model they raise ``AttributeError``."""

    @property
    def coefficients(self) -> pd.Series:
        """By term, in the user's units. A category's levels are measured from the one left out."""
        return coefficients.coefficients(self._fit)

    @property
    def intercept(self) -> float:
        """The prediction where every number is zero and every category at its reference level."""
        return coefficients.intercept(self._fit)


class LinearExplorer(WithCoefficients):
    """The options and results that least squares, ridge and SVR share."""

    degree = Setting("The degree of the polynomial terms of the numeric features.")
    fit_intercept = Setting("``False`` forces the fit through the origin, in the user's units.")
