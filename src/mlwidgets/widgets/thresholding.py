"""The stage of a classifier, with ROC and precision-recall views for two classes."""

from typing import Any

import numpy as np

from mlwidgets.analysis.classification.thresholds import Tradeoff, score_method, tradeoff
from mlwidgets.analysis.fit import Fit
from mlwidgets.views.classification import thresholds
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import read_number, segmented
from mlwidgets.widgets.classifying import ClassStage
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Gesture, Picture, Stage

VIEWS = (("regions", "Regions"), ("roc", "ROC"), ("pr", "PR"))
NUDGES = 100  #: Presses of an arrow key that cross the whole curve, at most.


class ThresholdStage(ClassStage):
    """Where there is no curve to draw, it is a plain ``ClassStage``."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._view = "regions"

    def draw(self, fit: Fit) -> Picture:
        view = self._view
        if (found := self._tradeoff(fit)) is None:
            return super().draw(fit)
        key, threshold = Key.of(fit.study, self.styles), fit.threshold
        head = tag("div.toolbar", self._switch(), thresholds.threshold_field(found, threshold))
        plot = thresholds.tradeoff_plot(found, view, found.point(threshold), key.names, head)
        return Picture(fit, plot, thresholds.outcome(found, threshold, key), axes=self.look.axes)

    def toolbar(self, *choosers: Any) -> Html:
        return super().toolbar(score_method(self.session.fit) and self._switch(), *choosers)

    def prepare(self, fit: Fit) -> None:
        if self._view == "regions":
            super().prepare(fit)

    def on_view(self, view: str, _: Any) -> None:
        self._view = view

    def on_threshold(self, _: Any, text: Any) -> None:
        self.session.change({"threshold": read_number(text, "Threshold")})

    def on_usual_threshold(self, *_: Any) -> None:
        self.session.change({"threshold": None})

    def on_main(self, arg: Any, value: dict[str, Any]) -> None:
        picture = self.picture
        if picture is None or picture.cloud is not None:
            return super().on_main(arg, value)
        if (found := self._tradeoff(picture.fit)) is None:
            return None
        gesture = Gesture(**value)
        x, y = thresholds.places(found, self._view)
        if gesture.phase in ("press", "drag"):
            away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
            point = int(np.argmin(away))
        elif gesture.phase == "nudge":
            onward = gesture.x + (gesture.y if self._view == "roc" else -gesture.y)
            step = int(onward) * max(1, len(x) // NUDGES)
            point = int(np.clip(found.point(self.session.fit.threshold) + step, 0, len(x) - 1))
        else:
            return None
        return self.session.change({"threshold": found.threshold(point)})

    def _tradeoff(self, fit: Fit) -> Tradeoff | None:
        return None if self._view == "regions" else tradeoff(fit)

    def _switch(self) -> Html:
        label = "Decision regions, ROC curve or precision-recall curve"
        return tag("div.views", segmented(label, "view", VIEWS, self._view), title=label)


def make_stage(session: Session) -> Stage:
    return ThresholdStage(session)
