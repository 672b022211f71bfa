"""What an explorer's controls and gestures do. Importing this declares them all."""

from mlwidgets.widgets.actions import (
    advice,
    browsing,
    classification,
    clustering,
    controls,
    drawers,
    picture,
    predictions,
    regression,
    saving,
    splitting,
)

__all__ = [
    "advice",
    "browsing",
    "classification",
    "clustering",
    "controls",
    "drawers",
    "picture",
    "predictions",
    "regression",
    "saving",
    "splitting",
]
