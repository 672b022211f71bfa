"""The k-means explorer."""

from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.shell.setting import Setting


class KMeansExplorer(BaseExplorer):
    """Group the rows around k centres.

    Examples
    --------
    >>> w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=5)
    >>> w.centers
    """

    _algorithm = BUILT_IN["kmeans"]

    n_clusters = Setting("The number of clusters. Default: chosen from the silhouettes.")
    init = Setting('``"k-means++"``, ``"random"``, or the starting centres in original units.')
    n_init = Setting("How many starts are tried.")
    max_iter = Setting("The most iterations of each start.")
    tol = Setting("Stop once the centres move less than this, relative to the features' variance.")
    algorithm = Setting('``"lloyd"`` or ``"elkan"``.')
    names = Setting(
        'Names for clusters by number, such as ``{0: "savers"}``. After a refit each name follows '
        "its group, and is left out while no cluster matches that group."
    )
