"""The main picture of a regression: the rows, the model's line, its bands and its tube."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.axes import OTHER
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.regression.diagrams import INSIDE, Diagram
from mlwidgets.analysis.regression.intervals import LEVEL
from mlwidgets.analysis.regression.response import EXCLUDED, TEST, TRAIN, Response, residuals, tube
from mlwidgets.core.fit import Fit
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.linear.svr import tube_width
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.palette import INK, MUTED, colour
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Points, band, segments
from mlwidgets.views.toolkit.text import cell, number

STYLES = (0, 1, -1)  #: The palette places of training, test and excluded rows.
HALF_LEVEL = 0.42  #: How far a category's line reaches to each side of its place.
HELD_OUT_STYLES = (0, 4, -1)  #: Those of rows inside their interval, outside it and excluded.
OUTSIDE = colour(4)


def regression_layers(fit: Fit, diagram: Diagram, cloud: Cloud, chosen: np.ndarray) -> list[Layer]:
    """Draw a diagram's layers. ``cloud`` is its own, with the ``chosen`` rows in the sample."""
    guide, margin = diagram.guide, tube(fit)
    wide, narrow, stalks = Line("wide", filled=True), Line("narrow", filled=True), Line("stalks")
    weights, held_out = None, diagram.interval is not None
    styles = (*STYLES, *range(len(diagram.lines)))
    if diagram.interval is not None:
        along = cloud.x_axis.fraction(diagram.interval[0])
        low, high = cloud.y_axis.fraction(diagram.interval[1:])
        wide, styles = band("wide", along, low, high, colour(0), 0.13), HELD_OUT_STYLES
        faint = 0.3 if len(cloud.shown) > 400 else 0.7
        weights = np.where(cloud.groups[cloud.shown] == INSIDE, faint, 1)
    elif diagram.lines:
        weights = np.full(len(cloud.shown), 1 / 3)  # so that the lines stand out among their rows
    elif guide.confidence is not None and guide.prediction is not None:
        wide = _around("wide", cloud, guide, guide.prediction, 0.11)
        narrow = _around("narrow", cloud, guide, guide.confidence, 0.2)
    elif margin is not None and margin.width:
        outside = margin.outside[np.searchsorted(residuals(fit, False).rows, cloud.shown_rows)]
        edges = margin.edges(guide.x) - guide.x if diagram.is_residual else margin.edges(guide.y)
        wide, weights = _around("wide", cloud, guide, edges, 0.2), np.where(outside, 1, 0.3)
        stalks = _stalks(guide, cloud, cloud.shown[outside], edges)

    layers = points.cloud_layers(fit.study, cloud, styles, chosen, weights, held_out)
    density, left_out, *rows = layers
    assert isinstance(left_out, Points)
    ghosts = replace(Points(**vars(left_out)), colour=MUTED, hollow=True)  # A swarm is solid.
    rows = [replace(r, marker="circle") if held_out and isinstance(r, Points) else r for r in rows]
    lines, bands = [_line("guide", cloud, guide, INK, 1.2 if held_out else 2)], [wide, narrow]
    if diagram.lines:  # The probe's own slice is one of them, or else lies between them.
        between = diagram.crossed not in fit.study.problem.categories
        lines = [replace(lines[0], width=1, dashed=True)] * between
    for place, (level, line) in enumerate(diagram.lines.items()):
        if level is not OTHER:
            lines.append(_line(f"level {place}", cloud, line, colour(place), 2.5))
        if level is not OTHER and line.confidence is not None:
            around = _around(f"band {place}", cloud, line, line.confidence, 0.16)
            bands.append(replace(around, colour=colour(place)))
    moved = points.rings("moved", cloud, np.array(list(fit.study.options.moved), dtype=int), INK)
    return [*bands, density, stalks, ghosts, *rows, *lines, moved]


def regression_legend(fit: Fit, diagram: Diagram, *remarks: str) -> tuple[list[Caption], list[str]]:
    study, cloud, margin = fit.study, diagram.cloud, tube(fit)
    roles = {"train": TRAIN, "test": TEST} if len(study.split.test) else {}
    keys = [Caption(name, STYLES[role]) for name, role in roles.items()]
    confidence = _key("narrow", "95% confidence", "Where the true average is likely to lie")
    drawn = np.count_nonzero(cloud.groups != EXCLUDED) + diagram.out_of_view + cloud.with_gaps
    if diagram.interval is not None:
        why = "From the errors of cross-validation, at each size of prediction"
        interval = _key("narrow", f"{LEVEL:.0%} interval", why, colour(0))
        keys, margin = [interval, _key("dot", "outside it", "", OUTSIDE)], None
    elif diagram.lines:
        keys, margin = points.legend(enumerate(_level_names(fit, diagram))), None
        keys += [confidence] * (diagram.guide.confidence is not None)
    elif diagram.guide.confidence is not None:
        keys += [confidence, _key("wide", "95% prediction", "Where a new row is likely to fall")]
    if margin is not None and margin.width:
        why = "Training rows outside the tube shape the fit"
        keys += [
            _key(
                "narrow",
                f"tube {tube_width(margin.width, bool(study.problem.logarithm))}",
                "Misses within it cost nothing",
            ),
            _key("stalk", f"{margin.share:.0%} outside", why, OUTSIDE),
        ]
    elif margin is not None:
        remarks += ("the tube has no width",)
    if study.options.excluded:
        remarks += ("hollow: excluded",)
    if study.options.moved:
        remarks += ("ringed: moved by hand",)
    if diagram.out_of_view:
        remarks += (f"{counted(diagram.out_of_view, 'row')} out of view",)
    if drawn < len(study.split.train) + len(study.split.test):
        sampled = study.is_preview or diagram.interval is None
        remarks += (f"{'a sample of' if sampled else 'for'} {drawn:,} rows",)
        cloud = replace(cloud, density=None)
    return keys, [*remarks, *points.remarks(cloud, study)]


def _level_names(fit: Fit, diagram: Diagram) -> list[str]:
    """Name each line. The first says which feature these are the levels of."""
    column = fit.study.problem.columns[diagram.crossed]

    def written(level: Any) -> str:
        if column.levels:
            return cell(level)
        return KINDS[column.kind].shown(level) or number(level)

    first, *others = map(written, diagram.lines)
    return [f"{column_name(column.name)} = {first}", *others]


def _line(key: str, cloud: Cloud, line: Response, paint: str, width: float) -> Line:
    x, y = line.x, line.y
    if cloud.x_axis.levels:
        x, y = segments(x - HALF_LEVEL, y, x + HALF_LEVEL, y)
    return Line(key, cloud.x_axis.fraction(x), cloud.y_axis.fraction(y), paint, width)


def _key(kind: str, words: str, tip: str, paint: str = MUTED) -> Caption:
    return Caption(words, sign=kind, colour=paint, tip=tip)


def _around(key: str, cloud: Cloud, line: Response, ends: Any, opacity: float) -> Line:
    """Shade between two ``ends`` along a line. For a category, it closes up between the levels."""
    x = line.x
    if cloud.x_axis.levels:
        ends = [np.column_stack([line.y, end, end, line.y]).ravel() for end in ends]
        x = np.add.outer(x, HALF_LEVEL * np.array([-1, -1, 1, 1])).ravel()
    low, high = cloud.y_axis.fraction(ends)
    return band(key, cloud.x_axis.fraction(x), low, high, MUTED, opacity)


def _stalks(guide: Response, cloud: Cloud, outside: np.ndarray, edges: np.ndarray) -> Line:
    """Draw a stroke from the tube to each training row outside it: the miss that it pays for."""
    outside = outside[cloud.groups[outside] == TRAIN]
    x, y = cloud.x[outside], cloud.y[outside]
    low, high = (replace(guide, y=edge).at(cloud.x_axis.value(x)) for edge in edges)
    edge = np.clip(y, *cloud.y_axis.fraction([low, high]))
    opacity, rows = 0.9 if len(x) <= 200 else 0.5, cloud.rows[outside].repeat(3)
    return Line("stalks", *segments(x, edge, x, y), OUTSIDE, 1, opacity, rows=rows)
