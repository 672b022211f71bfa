"""A clustering's curve: silhouette and inertia together, one of them on the axis."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.cluster_scores import elbow
from mlwidgets.core.curve import Curve
from mlwidgets.core.fit import Fit
from mlwidgets.views.curve import cursor, curve_head, places, short_name, sweep_axis, written
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.palette import INK, MUTED
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Points, Scene
from mlwidgets.views.toolkit.text import percent

QUANTITIES = ("silhouette", "inertia")


def cluster_curve(fit: Fit, name: str, curve: Curve | None, value: Any, measured: str) -> Plot:
    """Plot silhouette and inertia. The one that is not ``measured`` is dashed, on its own scale."""
    measured = measured or QUANTITIES[0]
    param, other = fit.params[name], QUANTITIES[1 - QUANTITIES.index(measured)]
    values = [] if curve is None else curve.values
    columns = dict.fromkeys(QUANTITIES, np.empty(0)) if curve is None else curve.columns
    x = places(param, values)
    axes = {quantity: Axis.around(quantity, columns[quantity], 0.1) for quantity in QUANTITIES}
    y = {quantity: axis.fraction(columns[quantity]) for quantity, axis in axes.items()}
    bend = elbow(x, columns["inertia"]) if param.name == "n_clusters" else None
    best = None if curve is None else curve.best
    notable = zip((best, bend), QUANTITIES, strict=True)
    marked = [(at, y[quantity][at]) for at, quantity in notable if at is not None]
    dotted = slice(None if len(x) <= 16 else 0)
    layers: list[Layer] = [
        Line("other", x, y[other], MUTED, 1.2, dashed=True),
        Line("measured", x, y[measured], INK),
        Points("values", x[dotted], y[measured][dotted], area=14),
        Points("best", [x[at] for at, _ in marked], [up for _, up in marked], area=56, hollow=True),
        *cursor(param, value, x, y[measured]),
    ]
    facts = ["Computing…" if curve is None else "No silhouette"]
    passed_over = curve is not None and curve.choice is not None and curve.choice.why
    if best is not None:
        facts = [f"{'Suggested:' if passed_over else 'Best at'} {written(param, values, best)}"]
        if "noise" in columns:
            facts[0] += f", with {percent(columns['noise'][best], 0)} noise"
    if bend is not None:
        facts.append(f"elbow at {values[bend]}")
    caption = " · ".join([*facts, *[f"dashed: {other}"] * (curve is not None)])
    labels = {quantity: quantity.title() for quantity in QUANTITIES}
    chooser = menu("Quantity on the axis", "quantity", None, labels, measured)
    height = replace(axes[measured], blank=not np.isfinite(columns[measured]).any())
    return Plot(
        Scene(sweep_axis(param), height, layers, compact=True),
        curve_head(fit, name, chooser),
        remarks=[caption],
        description=f"Silhouette and inertia against {short_name(param)}. {caption}. "
        "Arrow keys change it.",
        cursor="ew-resize",
    )
