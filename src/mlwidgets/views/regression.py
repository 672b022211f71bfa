"""The main picture of a regression: the rows, the model's line, its bands and its tube."""

from dataclasses import replace

import numpy as np

from mlwidgets.analysis.cloud import Cloud
from mlwidgets.analysis.diagrams import Diagram
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.response import EXCLUDED, TEST, TRAIN, residuals, tube
from mlwidgets.data.naming import counted
from mlwidgets.views import points
from mlwidgets.views.html import Html, join, tag
from mlwidgets.views.palette import INK, MUTED, colour
from mlwidgets.views.scene import Layer, Line, Points, band, segments
from mlwidgets.views.text import number

STYLES = (0, 1, -1)  #: The palette places of training, test and excluded rows.
HALF_LEVEL = 0.42  #: How far a category's line reaches to each side of its place.
OUTSIDE = colour(4)


def regression_layers(
    fit: Fit, diagram: Diagram, cloud: Cloud, selection: np.ndarray
) -> list[Layer]:
    guide, width = diagram.guide, tube(fit.trained.estimator)
    x = guide.x
    if cloud.x_axis.levels:
        x = np.column_stack([x - HALF_LEVEL, x + HALF_LEVEL, x * np.nan]).ravel()
    x = cloud.x_axis.fraction(x)

    def heights(y: np.ndarray) -> np.ndarray:
        return cloud.y_axis.fraction(np.repeat(y, 3) if cloud.x_axis.levels else y)

    def area(key: str, low: np.ndarray, high: np.ndarray, opacity: float) -> Line:
        return band(key, x, heights(low), heights(high), MUTED, opacity)

    wide, narrow = Line("wide", filled=True), Line("narrow", filled=True)
    if guide.bands is not None:
        ends = {name: column.to_numpy() for name, column in guide.bands.items()}
        wide = area("wide", ends["prediction_low"], ends["prediction_high"], 0.12)
        narrow = area("narrow", ends["confidence_low"], ends["confidence_high"], 0.3)
    elif width:
        wide = area("wide", guide.y - width, guide.y + width, 0.2)

    density, ghosts, *rows = points.cloud_layers(cloud, STYLES, selection)
    assert isinstance(ghosts, Points)
    return [
        wide,
        narrow,
        density,
        _stalks(fit, diagram, cloud, width),
        replace(ghosts, colour=MUTED, hollow=True),
        *rows,
        Line("guide", x, heights(guide.y), INK, 2),
    ]


def regression_legend(fit: Fit, diagram: Diagram, line: str, *remarks: str) -> Html:
    """``line`` is what the guide is called."""
    found, study, cloud = residuals(fit), fit.study, diagram.cloud
    keys = [_key("line", line)]
    if diagram.guide.bands is not None:
        keys += [
            _key("narrow", "95% confidence", "Where the true average is likely to lie"),
            _key("wide", "95% prediction", "Where a new row is likely to fall"),
        ]
    if width := tube(fit.trained.estimator):
        share = np.mean(abs(found.residual[found.roles == TRAIN]) > width)
        keys += [
            _key("narrow", f"tube ±{number(width)}", "Misses within it cost nothing"),
            _key("stalk", f"{share:.0%} outside", "Training rows outside the tube shape the fit"),
        ]
    elif width == 0:
        remarks += ("the tube has no width, so every row is outside it",)
    if study.options.excluded:
        keys.append(_key("ghost", "excluded"))
    if diagram.out_of_view:
        remarks += (f"{counted(diagram.out_of_view, 'row')} out of view",)
    drawn = np.count_nonzero(found.roles != EXCLUDED)
    if drawn < len(study.split.train) + len(study.split.test):
        remarks += (f"a sample of {drawn:,} rows",)
        cloud = replace(cloud, density=None)
    roles = [(STYLES[TRAIN], "train"), *[(STYLES[TEST], "test")] * bool(len(study.split.test))]
    return join(keys, points.legend(roles, cloud, *remarks))


def _key(kind: str, words: str, title: str | None = None) -> Html:
    return tag("span.key", tag(f"i.sign.sign-{kind}"), words, title=title)


def _stalks(fit: Fit, diagram: Diagram, cloud: Cloud, width: float | None) -> Line:
    """A stroke from the tube to each training row outside it: the miss that the fit pays for."""
    if not width:
        return Line("stalks")
    shown = cloud.shown[cloud.groups[cloud.shown] == TRAIN]
    x, y = cloud.x_axis.value(cloud.x[shown]), cloud.y_axis.value(cloud.y[shown])
    centre = np.interp(np.rint(x) if cloud.x_axis.levels else x, diagram.guide.x, diagram.guide.y)
    found = residuals(fit)
    outside = abs(found.residual[np.searchsorted(found.rows, cloud.rows[shown])]) > width
    edge = cloud.y_axis.fraction(centre + np.sign(y - centre) * width)[outside]
    x, y = cloud.x[shown[outside]], cloud.y[shown[outside]]
    return Line("stalks", *segments(x, edge, x, y), OUTSIDE, 1, 0.9 if len(x) <= 60 else 0.5)
