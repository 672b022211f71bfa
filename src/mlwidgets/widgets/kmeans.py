"""The k-means explorer."""

from mlwidgets.models.kmeans import KMeansClustering
from mlwidgets.widgets.base import BaseExplorer
from mlwidgets.widgets.setting import Setting

NAMES = 'Names for clusters by number, such as ``{0: "savers"}``.'


class KMeansExplorer(BaseExplorer):
    """Group the rows around k centres.

    Examples
    --------
    >>> w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=5)
    >>> w.centers
    """

    _algorithm = KMeansClustering()

    n_clusters = Setting("The number of clusters. Default: the one with the best silhouette.")
    init = Setting('``"k-means++"``, ``"random"``, or the starting centres in original units.')
    n_init = Setting("How many starts are tried.")
    max_iter = Setting("The most iterations of each start.")
    tol = Setting("Stop once the centres move less than this, relative to the features' variance.")
    algorithm = Setting('``"lloyd"`` or ``"elkan"``.')
    names = Setting(NAMES)
