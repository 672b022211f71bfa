"""The points that no model shows yet: all of them on a plain page, or the newest as wet ink."""

import numpy as np

from mlwidgets.analysis.geometry.axes import Plane
from mlwidgets.analysis.geometry.cloud import make_cloud
from mlwidgets.analysis.sandbox.sketch import Sketch
from mlwidgets.data.naming import counted
from mlwidgets.views.sandbox.toolbar import FEWEST_BRUSHES, HELP
from mlwidgets.views.toolkit import palette, points
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.scene import Plot, Scene

MOST_DROPS = 300


def page_words(title: str, sketch: Sketch, hint: str) -> Html:
    """Draw what stands where an explorer has its header, controls and explanation."""
    hint_line = tag("div.hint", f"{counted(len(sketch), 'point')} · no model yet")
    heading = tag("div.heading", tag("div.title", title), hint_line)
    guide = (
        tag("div", tag("div.label", name.title()), tag("p.hint", words))
        for name, words in HELP.items()
    )
    return join(
        tag("div.page-head", heading),
        tag("div.page-rail", guide),
        tag("div.page-side", tag("div.label", "What the model needs"), tag("p.need", hint)),
        tag("div.page-foot"),
    )


def page_plot(sketch: Sketch, plane: Plane, classes: bool) -> Plot:
    labels = sketch.labels if classes else np.zeros(len(sketch), dtype=int)
    x, y = (sketch.column(name) for name in plane.names)
    cloud = make_cloud(*plane.axes, np.arange(len(sketch)), x, y, labels)
    styles = range(max(labels.max(initial=0) + 1, FEWEST_BRUSHES))
    keys = [(label, str(label)) for label in np.unique(labels).tolist() if classes]
    return Plot(
        Scene(*plane.axes, points.cloud_layers(None, cloud, styles, np.empty(0, dtype=int))),
        tag("span.hint", "The model appears as soon as there are enough points."),
        points.legend(keys),
        points.remarks(cloud),
        "A page to draw points on.",
    )


def wet_ink(places: np.ndarray, styles: np.ndarray, scene: Scene) -> Html:
    """Draw the points that were added since the model's picture was made."""
    drops = [
        tag("i.drop", style=f"left:{x:.2%};bottom:{y:.2%};background:{palette.colour(style)}")
        for (x, y), style in zip(places[-MOST_DROPS:], styles[-MOST_DROPS:], strict=True)
        if 0 <= x <= 1 and 0 <= y <= 1
    ]
    return tag("div.cards", drops, style=scene.inset) if drops else Html()
