"""The picture of the classes' actual and predicted shares over time."""

import numpy as np

from mlwidgets.analysis.classification.over_time import Shares
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.palette import MUTED, colour
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Scene, band

MOST_CLASSES = 4
_SHARE = Axis("share of rows", -0.03, 1.03, percent=True)


def shares_plot(shares: Shares, key: Key, head: Html) -> Plot:
    """Plot the shares over time of the positive class, or of the commonest of many."""
    commonest = np.argsort(-shares.actual.sum(axis=0), kind="stable")[:MOST_CLASSES]
    drawn = [key.positive] if len(key.names) == 2 else sorted(commonest.tolist())
    x = shares.axis.fraction(shares.times)
    layers: list[Layer] = []
    if shares.test_from is not None:
        span = shares.axis.fraction([shares.test_from, shares.axis.high])
        layers.append(band("test", span, np.zeros(2), np.ones(2), MUTED, 0.1))
    for place in drawn:
        paint = colour(key.styles[place])
        actual, predicted = _SHARE.fraction([shares.actual[:, place], shares.predicted[:, place]])
        layers += [
            Line(f"actual {place}", x, actual, paint, 2.2),
            Line(f"predicted {place}", x, predicted, paint, 1.5, dashed=True),
        ]
    remarks = [
        "solid: actual · dashed: predicted",
        "shaded: test rows" * (shares.test_from is not None),
        "a sample" * shares.sampled,
    ]
    legend = key.legend(drawn)
    description = "Each class's actual and predicted share of the rows over time."
    return Plot(
        Scene(shares.axis, _SHARE, layers), head, legend, remarks, description, "none", "default"
    )
