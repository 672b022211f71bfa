"""Coefficient paths, on the axis of the curve."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.regression.coefficients import LEADING_TERMS
from mlwidgets.models.param import Param
from mlwidgets.views.curve import cursor, places, short_name, sweep_axis
from mlwidgets.views.regression.coefficients import term_colour
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.palette import MUTED
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Scene

MOST_PATHS = 60


def paths_plot(
    param: Param, value: Any, paths: pd.DataFrame | None, leading: Sequence[Hashable], head: Html
) -> Plot:
    """Plot the paths, with the ``leading`` terms coloured as their bars. With none, the axes."""
    table = pd.DataFrame() if paths is None else paths
    x, effects = places(param, table.index.tolist()), table.to_numpy(dtype=float)
    y_axis = Axis.around("Standardised effect", np.append(effects, 0), 0.08, blank=paths is None)
    heights, columns = y_axis.fraction(effects), table.columns.get_indexer(pd.Index(leading))
    largest = np.argsort(-np.nan_to_num(abs(effects)).max(axis=0, initial=0))[:MOST_PATHS]
    others = heights[:, np.setdiff1d(largest, columns)].T
    others = np.column_stack([others, np.full(len(others), np.nan)])

    layers: list[Layer] = [
        Line("zero", [0, 1], y_axis.fraction([0, 0]), MUTED, 1),
        Line("others", np.tile(np.append(x, np.nan), len(others)), others.ravel(), MUTED, 1, 0.35),
    ]
    for place, column in enumerate([*columns, *[-1] * LEADING_TERMS][:LEADING_TERMS]):
        y = heights[:, column] if column >= 0 else np.full(len(x), np.nan)
        layers.append(Line(f"path {place}", x, y, term_colour(place), 1.75))
    layers += cursor(param, value, x, np.full(len(x), np.nan))
    caption = "Computing…" if paths is None else "Standardised; coloured as the bars are."
    return Plot(
        Scene(sweep_axis(param), y_axis, layers, compact=True),
        head,
        remarks=[caption],
        description=f"Standardised coefficients against {short_name(param)}. Arrow keys change it.",
        cursor="ew-resize",
    )
