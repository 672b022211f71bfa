"""What the explorers of linear models share."""

from mlwidgets.widgets.base import BaseExplorer
from mlwidgets.widgets.setting import Setting


class LinearExplorer(BaseExplorer):
    """The options and results that least squares, ridge and SVR share."""

    degree = Setting("The degree of the polynomial terms of the numeric features.")
    fit_intercept = Setting("``False`` forces the fit through the origin, in the user's units.")
