"""What the explorers of linear models share."""

from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.shell.setting import Setting


class LinearExplorer(BaseExplorer):
    """The options that least squares, ridge and SVR share."""

    degree = Setting("The degree of the polynomial terms of the numeric features.")
    fit_intercept = Setting("``False`` forces the fit through the origin, in the user's units.")
