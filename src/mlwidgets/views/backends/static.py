"""A page's picture as a file of its own."""

from pathlib import Path
from typing import Any

from mlwidgets.views.backends.svg import svg
from mlwidgets.views.page import Page
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.palette import INK, LIGHT, MUTED, PAPER, mark, sign
from mlwidgets.views.toolkit.scene import Caption, Plot, Scene

STATIC = Path(__file__).parents[2] / "static"
STYLE = (STATIC / "style.css").read_text(encoding="utf-8")
#: What XML does not allow.
_UNWRITABLE = dict.fromkeys({*range(32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF} - {9, 10, 13}, " ")
MAIN, CURVE = (620, 450), (300, 150)
WHOLE_WIDTH = MAIN[0] + CURVE[0] + 36
LINE, INDENT = 17, 16  #: Of a legend: the height of a line, and the room for a marker.
LETTER = 6.6  #: The width of an average letter, in pixels.


class SvgCanvas:
    """Collects the elements of an SVG file. It is drawn on as a ``PngCanvas`` is."""

    def __init__(self) -> None:
        self.parts: list[Html] = []

    def text(self, words: str, x: float, y: float, size: int = 12, colour: str = INK) -> None:
        place = {"x": round(x), "y": y, "font_size": size}
        self.parts.append(tag("text", words, **place, style=f"fill:{LIGHT[colour]}"))

    def heading(self, words: str, x: float, y: float, size: int) -> None:
        self.text(words, x, y, size)
        self.parts[-1] = tag("g", self.parts[-1], font_weight=600)

    def mark(self, caption: Caption, x: float, y: float) -> None:
        paint = LIGHT.get(caption.colour, caption.colour)
        drawn = sign(caption.sign, paint) if caption.group is None else mark(caption.group)
        self.parts.append(tag("g", drawn, transform=f"translate({x:.0f},{y})"))

    def scene(self, scene: Scene, x: int, y: int, width: int, height: int) -> None:
        drawing = svg(scene, width, height, theme=LIGHT)
        self.parts.append(tag("g", drawing, transform=f"translate({x},{y})"))

    def width_of(self, words: str) -> float:
        return len(words) * LETTER


def picture(page: Page, *, with_curve: bool = False) -> str:
    """Return a self-contained SVG file of the main picture, with its title and legend."""
    canvas, with_curve = SvgCanvas(), with_curve and page.curve is not None
    bottom = lay_out(canvas, page, with_curve)
    size = {"width": WHOLE_WIDTH if with_curve else MAIN[0] + 16, "height": bottom + 12}
    paper = tag("rect", style=f"fill:{LIGHT[PAPER]}", **size)
    font = {"font_family": "system-ui, sans-serif", "font_size": 12}
    drawing = tag("svg", paper, canvas.parts, xmlns="http://www.w3.org/2000/svg", **font, **size)
    return drawing.translate(_UNWRITABLE)


def lay_out(canvas: Any, page: Page, with_curve: bool = True) -> int:
    """Draw the title, the charts and their legends, and return the baseline of the last line."""
    width, height = MAIN
    canvas.heading(page.header.title, 64, 20, 14)
    canvas.scene(page.main.scene, 6, 30, width, height)
    bottom = _legend(canvas, page.main, 64, height + 46, width)
    if with_curve and page.curve is not None:
        canvas.heading(page.curve.description.partition(". ")[0], width + 30, 46, 12)
        canvas.scene(page.curve.scene, width + 20, 54, *CURVE)
        _legend(canvas, page.curve, width + 30, 72 + CURVE[1], WHOLE_WIDTH - 16)
    return bottom


def _legend(canvas: Any, plot: Plot, left: int, y: int, right: int) -> int:
    """Set a plot's legend and remarks in lines, and return the baseline of the last."""
    x = float(left)
    for caption in (*plot.legend, *map(Caption, filter(None, plot.remarks))):
        indent, width = INDENT * caption.is_marked, canvas.width_of(caption.text)
        if x > left and x + indent + width > right:
            x, y = left, y + LINE
        if caption.is_marked:
            canvas.mark(caption, x, y - 10)
        canvas.text(caption.text, x + indent, y, colour=INK if indent else MUTED)
        x += indent + width + 14
    return y
