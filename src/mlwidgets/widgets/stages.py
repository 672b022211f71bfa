"""The stage for each task."""

from importlib import import_module

from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage

_HOMES = {
    "classification": "thresholding",
    "regression": "regressing",
    "clustering": "clustering",
}


def stage_for(session: Session) -> Stage:
    return import_module(f"mlwidgets.widgets.{_HOMES[session.fit.study.task]}").make_stage(session)
