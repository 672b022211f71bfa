"""The stage for each task."""

from mlwidgets.widgets import clustering, regressing, thresholding
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage

_HOMES = {"classification": thresholding, "regression": regressing, "clustering": clustering}


def stage_for(session: Session) -> Stage:
    return _HOMES[session.fit.study.task].make_stage(session)
