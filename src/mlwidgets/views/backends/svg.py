"""Writes a scene as SVG."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, MUTED, RULE, outline
from mlwidgets.views.toolkit.scene import Layer, Points, Raster, Scene, drawable
from mlwidgets.views.toolkit.text import shortened
from mlwidgets.views.toolkit.ticks import ticks

Theme = Mapping[str, str]
FOLLOWED: Theme = {}


def svg(
    scene: Scene, width: int, height: int, description: str = "", theme: Theme = FOLLOWED
) -> Html:
    """``theme`` gives colours for the CSS variables. Without one, it belongs inside ``.mlw``."""
    margins = scene.margins
    left, top = margins["left"], margins["top"]
    across, up = width - left - margins["right"], height - top - margins["bottom"]
    layers = (_layer(layer, across, up, theme) for layer in scene.layers)
    return tag(
        "svg.drawing",
        tag("g", _axes(scene, across, up, theme), transform=f"translate({left},{top})"),
        tag("svg", layers, x=left, y=top, width=across, height=up),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=description or f"{scene.y_axis.label} against {scene.x_axis.label}",
    )


def _axes(scene: Scene, across: int, up: int, theme: Theme) -> Iterator[Html]:
    def text(words: str, size: int = 11, colour: str = MUTED, **place: Any) -> Html:
        return tag(
            "text", words, font_size=size, style=f"fill:{theme.get(colour, colour)}", **place
        )

    for at, label in ticks(scene.x_axis, scene.most_ticks[0]).items():
        yield text(label, x=round(at * across, 1), y=up + 17, text_anchor="middle")
    for at, label in ticks(scene.y_axis, scene.most_ticks[1]).items():
        y = round((1 - at) * up, 1)
        yield text(label, x=-8, y=y + 4, text_anchor="end")
        if scene.compact:
            yield tag("path", d=f"M0,{y}h{across}", style=f"stroke:{theme.get(RULE, RULE)}")
    x_label, y_label = (shortened(axis.label, 56) for axis in (scene.x_axis, scene.y_axis))
    turned = f"translate({14 - scene.margins['left']},{up / 2})rotate(-90)"
    yield text(x_label, 12, INK, x=across / 2, y=up + 36, text_anchor="middle")
    yield text(y_label, 12, INK, transform=turned, text_anchor="middle")


def _layer(layer: Layer, across: int, up: int, theme: Theme) -> Html:
    if isinstance(layer, Raster):
        return tag("image", href=layer.address, width=across, height=up, preserveAspectRatio="none")
    if isinstance(layer, Points) and not isinstance(layer.colour, str):
        each = zip(np.ravel(layer.x), np.ravel(layer.y), layer.colour, strict=True)
        return join(
            _layer(replace(layer, x=x, y=y, colour=c), across, up, theme) for x, y, c in each
        )
    x, y, opacity = drawable(layer)
    places = np.array([f"{a:.1f},{b:.1f}" for a, b in zip(x * across, (1 - y) * up, strict=True)])
    if not len(places):
        return Html()
    colour = theme.get(own := str(layer.colour), own)
    if isinstance(layer, Points):
        shape, edge = outline(layer.marker, layer.area), layer.stroke or "none"
        edge = colour if layer.hollow else theme.get(edge, edge)
        style = f"fill:{'none' if layer.hollow else colour};stroke:{edge}"
        opacity = np.broadcast_to(opacity, len(places))
        paths = (
            tag(
                "path", d="".join(f"M{at}{shape}" for at in places[opacity == level]), opacity=level
            )
            for level in np.unique(opacity)
        )
        return tag("g", paths, style=style, stroke_width=layer.stroke_width)
    known = np.isfinite(x + y)
    joined = np.r_[False, known[:-1]][known]
    path = "".join("ML"[int(j)] + at for j, at in zip(joined, places[known], strict=True))
    style = f"fill:{colour}" if layer.filled else f"fill:none;stroke:{colour}"
    dashes = "6 6" if layer.dashed else None
    return tag(
        "path",
        d=path,
        style=style,
        stroke_width=layer.width,
        stroke_dasharray=dashes,
        stroke_linecap="round",
        opacity=layer.opacity,
    )
