"""Writes a scene as SVG: whole for a file, or as axes and layers that stretch with the page."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import FOLLOWED, INK, MUTED, RULE
from mlwidgets.views.toolkit.scene import Layer, Points, Raster, Scene, Swarm, Text, drawable
from mlwidgets.views.toolkit.ticks import ticks

Theme = Mapping[str, str]
_STRETCHED = {"preserveAspectRatio": "none"}
#: A marker is a tiny figure that the stroke swells: its steps, the stroke's width as a share of the
#: diameter of a circle of the same area, and the stroke's ends.
_MARKERS = {
    "circle": ("h.01", 1.0, "round"),
    "square": ("h.01", 0.88, "square"),
    "triangle-up": ("m-.4.2h.8l-.4-.7z", 0.62, "butt"),
    "triangle-down": ("m-.4-.2h.8l-.4.7z", 0.62, "butt"),
    "diamond": ("l.01.01", 0.88, "square"),
    "cross": ("m-2 0h4m-2-2v4", 0.42, "round"),
    "ellipse": ("m-1.5 0h3", 0.7, "round"),
}


def svg(
    scene: Scene, width: int, height: int, description: str = "", theme: Theme = FOLLOWED
) -> Html:
    """Draw a scene with its axes. Outside ``.mlw``, a ``theme`` must give the CSS colours."""
    margins = scene.margins
    left, top = margins["left"], margins["top"]
    across, up = width - left - margins["right"], height - top - margins["bottom"]
    area = {"x": left, "y": top, "width": across, "height": up}
    return tag(
        "svg.drawing",
        tag("svg", axes(scene, theme), **area, overflow="visible"),
        tag("svg", layers(scene, (across, up), theme), **area),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=description or f"{scene.y_axis.label} against {scene.x_axis.label}",
    )


def axes(scene: Scene, theme: Theme = FOLLOWED) -> Html:
    """Draw a scene's ticks, grid and axis labels, around a plot of any size."""
    across, up = map(ticks, (scene.x_axis, scene.y_axis), scene.most_ticks)
    heights = {f"{1 - at:.1%}": words for at, words in up.items()}
    grid = (tag("line", x2="100%", y1=y, y2=y) for y in heights if scene.compact)
    below = (
        tag("text.tick", words, x=f"{at:.1%}", y="100%", dy=17) for at, words in across.items()
    )
    beside = (
        tag("text.tick", words, x=-8, y=y, dy=4, text_anchor="end") for y, words in heights.items()
    )
    x_label, y_label = scene.labels
    turned = f"translate({14 - scene.margins['left']})rotate(-90)"
    labels = (
        tag("text.axis-label", x_label, x="50%", y="100%", dy=36),
        tag("svg", tag("text.axis-label", y_label, transform=turned), y="50%", overflow="visible"),
    )
    rule, muted, ink = (theme.get(colour, colour) for colour in (RULE, MUTED, INK))
    return join(
        tag("g", grid, style=f"stroke:{rule}"),
        tag("g", below, beside, font_size=11, text_anchor="middle", style=f"fill:{muted}"),
        tag("g", labels, font_size=12, text_anchor="middle", style=f"fill:{ink}"),
    )


def layers(scene: Scene, size: tuple[float, float], theme: Theme = FOLLOWED) -> Html:
    """Draw a scene's layers. Markers are shaped for ``size``, and keep their own at any other."""
    return join(_layer(layer, size, theme) for layer in scene.layers)


def _layer(layer: Layer, size: tuple[float, float], theme: Theme) -> Html:
    if isinstance(layer, Raster):
        return tag("image", href=layer.address, width="100%", height="100%", **_STRETCHED)
    if isinstance(layer, Text):
        paint = theme.get(layer.colour, layer.colour)
        style = f"fill:{paint};font-size:{11 + layer.bold}px;font-weight:{400 + 200 * layer.bold}"
        place = {"x": f"{layer.x:.1%}", "y": f"{1 - layer.y:.1%}", "text_anchor": layer.anchor}
        return tag("text", layer.words, style=style, **place)
    x, y, opacity = drawable(layer)
    if isinstance(layer, Points) and not isinstance(layer, Swarm):
        return _circles(layer, x, y, opacity, theme)
    places = np.column_stack([x * size[0], (1 - y) * size[1]])
    colour = theme.get(own := str(layer.colour), own)
    paths = (_swarm if isinstance(layer, Swarm) else _line)(layer, places, opacity, colour)
    return tag("svg", paths, viewBox="0 0 {:.0f} {:.0f}".format(*size), **_STRETCHED)


_path = partial(tag, "path", vector_effect="non-scaling-stroke")


def _swarm(layer: Any, places: np.ndarray, opacity: np.ndarray, colour: str) -> Iterator[Html]:
    """Yield a path for each opacity, which a browser redraws far sooner than single points."""
    figure, share, ends = _MARKERS[layer.marker]
    width = 2 * share * math.sqrt(layer.area / math.pi)
    style = f"fill:none;stroke:{colour};stroke-width:{width:.1f};stroke-linecap:{ends}"
    opacity = np.broadcast_to(opacity, len(places))
    for level in np.unique(opacity):
        own = places[opacity == level]
        steps = f"M%.1f,%.1f{figure}" * len(own) % tuple(own.ravel().tolist())
        yield _path(d=steps, style=style, opacity=level)


def _line(layer: Any, places: np.ndarray, opacity: np.ndarray, colour: str) -> Iterator[Html]:
    known = np.isfinite(places).all(axis=1)
    joined = np.r_[False, known[:-1]][known]
    template = "".join(np.where(joined, "L%.1f,%.1f", "M%.1f,%.1f"))
    steps = template % tuple(places[known].ravel().tolist())
    stroke = f"fill:none;stroke:{colour};stroke-width:{layer.width};stroke-linecap:round"
    if steps:
        style = f"fill:{colour}" if layer.filled else stroke
        dashes = layer.dashed and "6 6"
        yield _path(d=steps, style=style, opacity=layer.opacity, stroke_dasharray=dashes)


def _circles(
    layer: Points, x: np.ndarray, y: np.ndarray, opacity: np.ndarray, theme: Theme
) -> Html:
    colours = [layer.colour] if isinstance(layer.colour, str) else layer.colour
    radius, edge = f"{math.sqrt(layer.area / math.pi):.1f}", layer.stroke or "none"
    styles = [
        f"fill:none;stroke:{colour}"
        if layer.hollow
        else f"fill:{colour};stroke:{theme.get(edge, edge)}"
        for colour in (theme.get(each, each) for each in colours)
    ]
    circles = (
        tag("circle", cx=f"{a:.2%}", cy=f"{1 - b:.2%}", r=radius, style=style, opacity=level)
        for a, b, style, level in zip(
            x.tolist(), y.tolist(), cycle(styles), cycle(opacity.tolist())
        )
    )
    return tag("g", circles, stroke_width=layer.stroke_width)
