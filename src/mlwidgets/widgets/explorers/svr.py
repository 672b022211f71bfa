"""The linear support vector regression explorer."""

from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.widgets.explorers.linear import LinearExplorer
from mlwidgets.widgets.shell.setting import Setting


class SVRExplorer(LinearExplorer):
    """Fit a line that ignores misses within a tube. The target is standardised, then restored.

    Examples
    --------
    >>> w = mlw.SVRExplorer(mlw.datasets.houses(), "price", epsilon=0.2)
    >>> w.scores
    """

    _algorithm = BUILT_IN["svr"]

    C = Setting("The cost of misses outside the tube. Default: the best by cross-validation.")
    epsilon = Setting("Half the tube's width, in standard deviations of the target.")
    loss = Setting('``"epsilon_insensitive"`` or ``"squared_epsilon_insensitive"``.')
