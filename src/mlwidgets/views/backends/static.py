"""A page's picture as a file of its own."""

from collections.abc import Callable, Iterator
from pathlib import Path

from mlwidgets.views.backends.svg import svg
from mlwidgets.views.page import Page
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, LIGHT, MUTED, PAPER, mark
from mlwidgets.views.toolkit.scene import Caption, Plot

STATIC = Path(__file__).parents[2] / "static"
STYLE = (STATIC / "style.css").read_text(encoding="utf-8")
#: What XML does not allow.
_UNWRITABLE = dict.fromkeys({*range(32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF} - {9, 10, 13}, " ")
MAIN, CURVE = (620, 450), (300, 150)
LINE, INDENT = 17, 16  #: Of a legend: the height of a line, and the room for a marker.
LETTER = 6.6  #: The width of an average letter, in pixels.


def picture(page: Page, *, with_curve: bool = False) -> str:
    """A self-contained SVG file of the main picture, with its title and legend."""
    width, height = MAIN
    legend, bottom = _legend(page.main, 64, height + 46, width)
    parts = [
        tag(
            "text",
            page.header.title,
            x=64,
            y=20,
            font_size=14,
            font_weight=600,
            style=f"fill:{LIGHT[INK]}",
        ),
        tag("g", svg(page.main.scene, *MAIN, theme=LIGHT), transform="translate(6,30)"),
        legend,
    ]
    if with_curve and page.curve is not None:
        heading = page.curve.description.partition(". ")[0]
        place = {"x": width + 30, "y": 46, "font_weight": 600, "style": f"fill:{LIGHT[INK]}"}
        parts += [
            tag("text", heading, **place),
            tag(
                "g",
                svg(page.curve.scene, *CURVE, theme=LIGHT),
                transform=f"translate({width + 20},54)",
            ),
            _legend(page.curve, width + 30, 72 + CURVE[1], width + CURVE[0] + 20)[0],
        ]
        width += CURVE[0] + 20
    size = {"width": width + 16, "height": bottom + 12}
    drawing = tag(
        "svg",
        tag("rect", style=f"fill:{LIGHT[PAPER]}", **size),
        parts,
        xmlns="http://www.w3.org/2000/svg",
        font_family="system-ui, sans-serif",
        font_size=12,
        **size,
    )
    return drawing.translate(_UNWRITABLE)


def flowed(
    plot: Plot, left: int, y: int, right: int, width_of: Callable[[str], float]
) -> Iterator[tuple[Caption, float, int]]:
    """A plot's legend and remarks set in lines: each with the start and baseline of its text."""
    x = float(left)
    for caption in (*plot.legend, *map(Caption, filter(None, plot.remarks))):
        indent, width = INDENT * (caption.group is not None), width_of(caption.text)
        if x > left and x + indent + width > right:
            x, y = left, y + LINE
        yield caption, x + indent, y
        x += indent + width + 14


def _legend(plot: Plot, left: int, top: int, right: int) -> tuple[Html, int]:
    """With the height of its last line."""
    parts, y = [], top
    for caption, x, y in flowed(plot, left, top, right, lambda text: len(text) * LETTER):
        if caption.group is not None:
            place = f"translate({x - INDENT:.0f},{y - 10})"
            parts.append(tag("g", mark(caption.group), transform=place))
        style = f"fill:{LIGHT[MUTED if caption.group is None else INK]}"
        parts.append(tag("text", caption.text, x=round(x), y=y, style=style))
    return join(parts), y
