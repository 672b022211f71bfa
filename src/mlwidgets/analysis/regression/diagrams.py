"""The three pictures of a regression, as numbers: the fit, predicted against actual, residuals.

With ``every``, a preview's picture holds all the rows and not only its sample.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis, Window, dimension, spread_out
from mlwidgets.analysis.geometry.cloud import Cloud, make_cloud
from mlwidgets.analysis.geometry.probe import Probe
from mlwidgets.analysis.regression.intervals import interval
from mlwidgets.analysis.regression.levels import crossed_with
from mlwidgets.analysis.regression.response import (
    EXCLUDED,
    Residuals,
    Response,
    held_out_residuals,
    residuals,
    response,
    shifted,
    tested_residuals,
)
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.models.problem import at_rows
from mlwidgets.runtime.cache import cached

GROWTH = 8  #: An axis grows by this fraction of its length at a time, so that it seldom moves.
MOST_GROWTH = 3  #: Lengths added at one end, past which a wild prediction is left out of view.
STRAY_REACH, MOST_STRAYS = 0.25, 0.005  #: In lengths of the axis, and as a share of the rows.
INSIDE, OUTSIDE = range(2)  #: With ``EXCLUDED``, the groups of rows around an interval.
FIRST_LEVEL = EXCLUDED + 1  #: The group of the rows around the first of a diagram's ``lines``.
BAND_STEPS = 60
MOST_CROWDED_POINTS = 3_000  #: Those in a band are drawn small, so more of them are drawn.


@dataclass(frozen=True, eq=False)
class Diagram:
    """Rows around a guide: the line on which a row lies if the model predicts it exactly."""

    cloud: Cloud
    guide: Response
    out_of_view: int  #: Rows that the axes do not reach.
    interval: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  #: Predictions, and its ends.
    crossed: Hashable = None  #: The feature whose levels have a line each.
    lines: dict[Any, Response] = field(default_factory=dict)  #: By its level.
    is_residual: bool = False  #: Whether predictions run across, and are subtracted upwards.


@cached
def target_axis(study: Study) -> Axis:
    """Return an axis over the table's own values, so that moving a point does not move it."""

    values = study.table.data[study.table.target].to_numpy(dtype=float, na_value=np.nan)
    return Axis.around(column_name(study.table.target), values)


def fit_diagram(
    fit: Fit, name: Hashable, probe: Probe, window: Window, every: bool = False
) -> Diagram:
    """Place each row as far from the slice through the probe as it is from its prediction.

    Where ``name`` is crossed with another feature, the slice is that of the row's own level.
    """
    study, x_axis = fit.study, spread_out(fit.study.whole, name).axis
    x_axis = x_axis if x_axis.levels else covering(x_axis, np.array([probe[name]]))
    x_axis, others = x_axis.within(window[0]), {n: v for n, v in probe.items() if n != name}
    at_probe = response(fit, name, x_axis, others).at(x_axis.value(x_axis.place(probe[name])))
    ends = np.append(_places(fit, name, x_axis, others, every)[2], at_probe)
    y_axis = covering(target_axis(study.whole), ends).within(window[1])
    levels = crossed_with(fit, name)
    if len(others) > (levels is not None and levels.feature in study.problem.categories):
        y_axis = replace(y_axis, label=f"{y_axis.label}, other features held equal")
    return _fit_diagram(fit, name, x_axis, y_axis, others, every)


@cached
def _places(
    fit: Fit, name: Hashable, x_axis: Axis, others: Probe, every: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's ``x`` and ``y``, and the ends of the latter."""
    errors = residuals(fit, every)
    x = at_rows(dimension(fit.study.whole, name).values, errors.rows)
    on_line = response(fit, name, x_axis, others).at(x)
    if levels := crossed_with(fit, name):
        places = at_rows(levels.places, errors.rows)
        for place, line in enumerate(_lines(fit, name, x_axis, others).values()):
            on_line[places == place] = line.at(x[places == place])
    y = shifted(fit.study, errors.actual, errors.predicted, on_line) if others else errors.actual
    x = at_rows(spread_out(fit.study.whole, name).values, errors.rows)
    return x, y, np.array([np.fmin.reduce(y), np.fmax.reduce(y)])


@cached
def _fit_diagram(
    fit: Fit, name: Hashable, x_axis: Axis, y_axis: Axis, others: Probe, every: bool
) -> Diagram:
    x, y, _ = _places(fit, name, x_axis, others, every)
    guide = response(fit, name, x_axis, others)
    drawn = residuals(fit, every)
    if (levels := crossed_with(fit, name)) is None:
        return diagram_of(drawn, x_axis, y_axis, x, y, guide)
    groups = np.where(drawn.roles == EXCLUDED, EXCLUDED, FIRST_LEVEL + levels.places[drawn.rows])
    diagram = diagram_of(replace(drawn, roles=groups), x_axis, y_axis, x, y, guide)
    return replace(diagram, crossed=levels.feature, lines=_lines(fit, name, x_axis, others))


def _lines(fit: Fit, name: Hashable, x_axis: Axis, others: Probe) -> dict[Any, Response]:
    """Return the slice at each level of the feature that ``name`` is crossed with."""
    levels = crossed_with(fit, name)
    assert levels
    return {v: response(fit, name, x_axis, {**others, levels.feature: v}) for v in levels.values}


@cached
def predicted_diagram(fit: Fit, window: Window, every: bool = False) -> Diagram:
    """Place actual values against held-out predictions, on log scales for a log target."""
    errors, study = held_out_residuals(fit, every), fit.study.whole
    axis = covering(_log_axis(study) or target_axis(study), errors.actual)
    x_axis = _predicted_axis(axis, errors.predicted).within(window[0])
    y_axis = replace(axis, label=f"actual {axis.label}").within(window[1])
    low, high = interval(fit, errors.predicted)
    groups = np.where((low <= errors.actual) & (errors.actual <= high), INSIDE, OUTSIDE)
    groups[errors.roles == EXCLUDED] = EXCLUDED
    cloud = make_cloud(
        x_axis, y_axis, errors.rows, errors.predicted, errors.actual, groups, MOST_CROWDED_POINTS
    )
    ends = x_axis.value([0, 1])
    reach = np.clip(x_axis.fraction(np.quantile(errors.predicted, [0.001, 0.999])), 0, 1)
    along = x_axis.value(np.linspace(reach[0], reach[1], BAND_STEPS))
    hidden = len(errors.rows) - len(cloud.rows)
    return Diagram(cloud, Response(ends, ends), hidden, (along, *interval(fit, along)))


@cached
def _log_axis(study: Study) -> Axis | None:
    values = study.table.data[study.table.target].to_numpy(dtype=float, na_value=np.nan)
    if study.problem.logarithm is None or not np.nanmin(values) >= 0 or not np.nanmax(values):
        return None
    return Axis.logarithmic(column_name(study.table.target), values)


@cached
def residual_diagram(fit: Fit, window: Window, every: bool = False) -> Diagram:
    errors, axis = tested_residuals(fit, every), target_axis(fit.study.whole)
    x_axis, length = _predicted_axis(axis, errors.predicted).within(window[0]), axis.high - axis.low
    in_view = errors.residual[~_strays(axis, errors.predicted)]
    share = np.clip(1.05 * np.fmax.reduce(abs(in_view)) / length, 1e-9, MOST_GROWTH)
    reach = float(length * 2 ** (np.ceil(2 * np.log2(share)) / 2))
    y_axis = Axis("residual (actual − predicted)", -reach, reach).within(window[1])
    guide = Response(x_axis.value([0, 1]), np.zeros(2))
    diagram = diagram_of(errors, x_axis, y_axis, errors.predicted, errors.residual, guide)
    return replace(diagram, is_residual=True)


def _predicted_axis(axis: Axis, predicted: np.ndarray) -> Axis:
    wider = covering(axis, predicted[~_strays(axis, predicted)])
    return replace(wider, label=f"predicted {axis.label}")


def _strays(axis: Axis, predicted: np.ndarray) -> np.ndarray:
    """Flag the predictions far beyond the target's axis, if they are too few to be given room."""
    far = abs(axis.fraction(predicted) - 0.5) > 0.5 + STRAY_REACH
    return far & (far.sum() <= max(MOST_STRAYS * len(far), 2) < len(far))


def diagram_of(
    errors: Residuals, x_axis: Axis, y_axis: Axis, x: np.ndarray, y: np.ndarray, guide: Response
) -> Diagram:
    cloud = make_cloud(x_axis, y_axis, errors.rows, x, y, errors.roles)
    return Diagram(cloud, guide, len(errors.rows) - len(cloud.rows) - cloud.with_gaps)


def covering(axis: Axis, values: np.ndarray) -> Axis:
    """Return the axis, lengthened to hold the values."""
    least, most = axis.fraction([np.fmin.reduce(values), np.fmax.reduce(values)])
    beyond = np.nan_to_num(GROWTH * np.array([-least, most - 1]))
    if not (beyond > 0).any():
        return axis
    below, above = np.where(beyond > 0, np.minimum(np.ceil(beyond + 0.2), MOST_GROWTH * GROWTH), 0)
    low, high = axis.value([-below / GROWTH, 1 + above / GROWTH]).tolist()
    return replace(axis, low=low, high=high)
