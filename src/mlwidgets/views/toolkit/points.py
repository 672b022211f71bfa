"""Layers and legends for a cloud of rows."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from mlwidgets.analysis.geometry.cloud import Cloud, Density, thinned
from mlwidgets.core.study import Study
from mlwidgets.data.naming import counted
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.scene import Caption, Layer, Points, Raster, Swarm

MOST_RINGS = 150
MOST_IN_LEGEND = 12
LEGEND_LETTERS = 150  #: More entries are listed if they fit in so many, with four for each swatch.
WEIGHT_RANGE = 4  #: The most times smaller or larger that its weight makes a point.
UNSELECTED = 0.22
FADES = np.array([0.25, 0.45, 0.7, 0.92])  #: The opacities of rows, from far to near.


def cloud_layers(
    study: Study | None,
    cloud: Cloud,
    styles: Sequence[int],
    selection: np.ndarray,
    closeness: np.ndarray | None = None,
    crowded: bool = False,
) -> list[Layer]:
    """Draw the density and the points. ``styles`` gives each group's place in the palette.

    ``closeness``, from 0 to 1 for each point shown, fades the far ones. Where they are
    ``crowded`` into a band, many points are drawn smaller.
    """
    shown = cloud.shown
    opacity = np.full(len(shown), 0.85)
    if closeness is not None:
        opacity = FADES[np.round(closeness * (len(FADES) - 1)).astype(int)]
    if len(selection):
        opacity = np.where(np.isin(cloud.shown_rows, selection), 1.0, UNSELECTED)
    if crowded:  # Points of one opacity are one shape, so it takes several for a crowd to darken.
        opacity = np.where(opacity < 0.5, opacity - 0.01 * (cloud.shown_rows % 5), opacity)
    area = 48 if len(shown) <= 60 else 30 if len(shown) <= 400 else 20
    area = area if cloud.density is None and not (crowded and len(shown) > 1000) else 12

    lookup = np.array([*styles, -1])
    style_of = lookup[np.minimum(cloud.groups[shown], len(styles))]
    layers: list[Layer] = [
        _density(study, cloud.density, tuple(styles)) if study else _shading(cloud.density, styles)
    ]
    sizes = _sizes(study, cloud)
    for size, style in product(np.union1d(sizes, 1)[::-1], sorted({*styles, *style_of.tolist()})):
        members = (style_of == style) & (sizes == size)
        key = f"group {style}" + f", size {size:g}" * bool(size != 1)
        x, y = cloud.x[shown[members]], cloud.y[shown[members]]
        look = palette.colour(style), palette.marker(style)
        rows = cloud.shown_rows[members]
        layers.append(Swarm(key, x, y, *look, area * size, opacity[members], rows=rows))
    return layers


def _sizes(study: Study | None, cloud: Cloud) -> np.ndarray:
    """Return the area of each point against the usual: its weight, to a power of two."""
    if study is None or (weights := study.problem.rows.weight) is None or not len(cloud.shown):
        return np.ones(len(cloud.shown))
    shares = weights[cloud.shown_rows] / weights[study.split.train].mean()
    return 2 ** np.log2(shares.clip(1 / WEIGHT_RANGE, WEIGHT_RANGE)).round()


def rings(key: str, cloud: Cloud, rows: np.ndarray, colour: str = palette.INK) -> Points:
    """Draw a ring around each of ``rows``, or around an even sample of a great many."""
    places = cloud.find(rows)
    if cloud.density is not None:
        places = thinned(np.intersect1d(places, cloud.shown, assume_unique=True), MOST_RINGS)
    area = 110 if len(cloud.shown) <= 400 else 72
    x, y = cloud.x[places], cloud.y[places]
    return Points(key, x, y, colour, area=area, opacity=0.85, hollow=True, rows=cloud.rows[places])


def handle(key: str, x: Any, y: Any) -> Points:
    """Draw something that can be dragged, such as the probe."""
    return Points(key, x, y, palette.PAPER, area=150, stroke=palette.INK, stroke_width=2)


def legend(entries: Iterable[tuple[int, str]]) -> list[Caption]:
    """Return a swatch for each palette place and name."""
    keys = [Caption(name, style) for style, name in entries]
    fitting = np.cumsum([len(key.text) + 4 for key in keys]) <= LEGEND_LETTERS
    if len(keys) > (most := max(MOST_IN_LEGEND, int(fitting.sum()))):
        rest = ", ".join(key.text for key in keys[most : most + 50])
        keys[most:] = [Caption(f"+{len(keys) - most} more", tip=rest)]
    return keys


def remarks(cloud: Cloud, study: Study | None = None) -> list[str]:
    """Return remarks on the rows that are not drawn as points, and on the points' sizes."""
    gaps = f"{counted(cloud.with_gaps, 'row')} with gaps not drawn" * bool(cloud.with_gaps)
    sized = "sized by weight" * (study is not None and study.weights is not None)
    return ["all rows shaded, a sample as points" * (cloud.density is not None), gaps, sized]


@cached
def _density(study: Study, density: Density | None, styles: tuple[int, ...]) -> Raster:
    return _shading(density, styles)


def _shading(density: Density | None, styles: Sequence[int]) -> Raster:
    if density is None:
        return Raster.empty("density")
    weight = np.log1p(density.counts) / np.log1p(max(density.counts.max(), 4))
    colours = palette.rgb(np.array([*styles, -1])[np.minimum(density.groups, len(styles))])
    return Raster.of("density", colours, np.where(density.counts > 0, 0.2 + 0.6 * weight, 0))
