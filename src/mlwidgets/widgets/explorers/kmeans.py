"""The k-means explorer."""

from typing import Any

import pandas as pd

from mlwidgets.analysis.clustering.profile import centre_frame, label_series, profile_frame
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.steps import Steps
from mlwidgets.widgets.shell.setting import Setting
from mlwidgets.widgets.stepping import StepStage

NAMES = (
    'Names for clusters by number, such as ``{0: "savers"}``. After a refit each name follows its '
    "group, and is left out while no cluster matches that group."
)


class ClusterResults(BaseExplorer):
    """What an explorer of any clusterer can hand back."""

    @property
    def centers(self) -> pd.DataFrame:
        """Each cluster's centre in original units. A category gives its commonest level."""
        return centre_frame(self._fit)

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster number, on the user's index. Noise is -1."""
        return label_series(self._fit)

    @property
    def profile(self) -> pd.DataFrame:
        """Each cluster's name, size, share, silhouette, centre and one-sentence description."""
        return profile_frame(self._fit)


class KMeansExplorer(ClusterResults):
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

    def steps(self, init: Any = None, *, random_state: int | None = None) -> Steps:
        """Go through one start of k-means by hand. The picture follows, if there is one.

        An explorer has one run, which its page shares. With no arguments it is returned as it
        stands; with any, it begins again.

        Parameters
        ----------
        init : "k-means++", "random" or centres in original units, optional
        random_state : int, optional
            The seed of the start. Both default to the explorer's own.
        """
        stage = self._stage
        assert isinstance(stage, StepStage)
        if init is not None or random_state is not None:
            stage.run.restart(init, random_state=random_state)
        stage.on_stepping(True, None)
        stage.redraw()
        return stage.run
