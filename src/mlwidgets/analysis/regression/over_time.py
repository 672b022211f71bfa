"""Actual and predicted values along the time that a study is split by."""

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Window
from mlwidgets.analysis.geometry.timeline import timeline
from mlwidgets.analysis.regression.diagrams import Diagram, covering, diagram_of, target_axis
from mlwidgets.analysis.regression.response import Response, tested_residuals
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.cache import cached

STEPS = 400  #: Predictions are averaged over this many stretches of the axis.


@cached
def time_diagram(fit: Fit, window: Window, every: bool = False) -> Diagram:
    """Return each row's actual value, around the line of the predictions."""
    errors, (x_axis, times) = tested_residuals(fit, every), timeline(fit.study.whole)
    x_axis, x = x_axis.within(window[0]), times[errors.rows]
    y_axis = covering(target_axis(fit.study.whole), errors.predicted).within(window[1])
    stretch = np.clip(np.floor(x_axis.fraction(x) * STEPS), -1, STEPS)
    line = pd.DataFrame({"x": x, "y": errors.predicted}).groupby(stretch).mean()
    guide = Response(line["x"].to_numpy(), line["y"].to_numpy())
    return diagram_of(errors, x_axis, y_axis, x, errors.actual, guide)
