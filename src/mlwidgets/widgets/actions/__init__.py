"""What an explorer's controls and gestures do. Importing this declares them all."""

from mlwidgets.widgets.actions import (
    classification,
    clustering,
    controls,
    drawers,
    picture,
    regression,
    saving,
    splitting,
)

__all__ = [
    "classification",
    "clustering",
    "controls",
    "drawers",
    "picture",
    "regression",
    "saving",
    "splitting",
]
