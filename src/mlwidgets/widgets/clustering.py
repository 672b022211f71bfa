"""The stage that suits a clusterer."""

from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.widgets.clusters import ClusterStage
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage
from mlwidgets.widgets.stepping import StepStage


def make_stage(session: Session) -> Stage:
    steppable = isinstance(session.fit.algorithm, KMeansClustering)
    return StepStage(session) if steppable else ClusterStage(session)
