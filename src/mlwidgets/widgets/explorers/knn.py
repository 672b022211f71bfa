"""The k-nearest-neighbours explorer."""

from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.shell.setting import Setting


class KNNExplorer(BaseExplorer):
    """Classify each row by the vote of the training rows nearest to it.

    Examples
    --------
    >>> w = mlw.KNNExplorer(mlw.datasets.dating(), "liking", n_neighbors=9)
    >>> w.scores
    """

    _algorithm = BUILT_IN["knn"]

    n_neighbors = Setting("How many neighbours vote. Default: the best by cross-validation.")
    weights = Setting('``"uniform"``, or ``"distance"`` for nearer rows to count more.')
    p = Setting("The Minkowski power: 2 is Euclidean distance, 1 is Manhattan.")
    balanced = Setting("``True`` makes balanced accuracy the metric, and ``False`` accuracy.")
    threshold = Setting(
        "With two classes: the score from which `positive` is predicted. Default: chosen on the "
        "folds with costs or a rare class, and otherwise the model's own rule."
    )
