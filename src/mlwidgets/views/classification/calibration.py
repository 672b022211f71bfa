"""Predicted probabilities against how often they came true."""

import numpy as np

from mlwidgets.analysis.classification.calibration import Calibration
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.data.notes import Note
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.palette import ACCENT, MUTED, PAPER
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Plot, Points, Scene, segments
from mlwidgets.views.toolkit.text import shortened


def calibration_plot(bins: Calibration, sought: str, head: Html) -> Plot:
    low, high = bins.interval
    top = min(1.0, max(bins.predicted.max(), high.max(), 0.01))
    name = f"“{shortened(sought, 14)}”"
    x_axis, y_axis = (
        Axis(label, -0.03 * top, 1.03 * top, percent=True)
        for label in (f"predicted probability of {name}", f"share that are {name}")
    )
    x, y, ends = (x_axis.fraction(v) for v in (bins.predicted, bins.observed, np.r_[0, top]))
    layers: list[Layer] = [
        Line("chance", ends, ends, MUTED, 1.2, dashed=True),
        Line("doubt", *segments(x, y_axis.fraction(low), x, y_axis.fraction(high)), ACCENT, 1, 0.5),
        Line("calibration", x, y, ACCENT, 2),
        Points("bins", x, y, ACCENT, area=56, stroke=PAPER),
    ]
    legend = [
        Caption("this model", sign="line", colour=ACCENT),
        Caption("true probabilities", sign="dashed"),
    ]
    remarks = [f"on {bins.rows.sum():,} cross-validated training rows", "bars: 95% intervals"]
    description = f"Calibration. {_gap(bins)}"
    scene = Scene(x_axis, y_axis, layers)
    return Plot(scene, head, legend, remarks, description, pointer="none", cursor="default")


def calibration_reading(bins: Calibration, note: Note | None, method: str | None) -> Html:
    """Say whether the probabilities come true. ``note`` has the measured remedy, once known."""
    verdict = "Do not read them as chances." if bins.is_poor else "They can be read as chances."
    undo = button("undo", "pick", ["calibrate", "None"], "link")
    return tag(
        "section",
        tag("div.label", "Do the probabilities come true?"),
        tag("p.verdict", note.text if note else f"{_gap(bins)} {verdict}"),
        note and note.fix and button(note.fix.label, "fix", note.fix.key),
        method and tag("p.hint", f"Corrected by the {method} method · ", undo),
        tag("p.hint", f"Chance alone would give about {100 * bins.by_chance:.1f} points."),
    )


def _gap(bins: Calibration) -> str:
    return f"The probabilities are off by {100 * bins.gap:.1f} points on average."
