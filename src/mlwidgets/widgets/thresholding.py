"""The stage of a classifier, with ROC and precision-recall views for two classes."""

from mlwidgets.widgets.classifying import ClassStage
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage


def make_stage(session: Session) -> Stage:
    return ClassStage(session)
