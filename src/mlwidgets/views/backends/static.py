"""An explorer with no kernel: a picture file and a report.

Both are put together from the page that the live widget shows.
"""

from pathlib import Path

import pandas as pd

from mlwidgets.data.notes import Note
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.drawers import notes_drawer, table
from mlwidgets.views.page import Page
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, LIGHT, MUTED, PAPER, mark
from mlwidgets.views.toolkit.scene import Caption, Plot

STATIC = Path(__file__).parents[2] / "static"
STYLE = (STATIC / "style.css").read_text(encoding="utf-8")
#: What XML does not allow.
_UNWRITABLE = dict.fromkeys({*range(32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF} - {9, 10, 13}, " ")
MAIN, CURVE = (620, 450), (300, 150)
LETTER = 6.6  #: The width of an average letter, in pixels.


def picture(page: Page, *, with_curve: bool = False) -> str:
    """A self-contained SVG file of the main picture, with its title and legend."""
    width, height = MAIN
    legend, bottom = _flowed(page.main, 64, height + 46, width)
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
            _flowed(page.curve, width + 30, 72 + CURVE[1], width + CURVE[0] + 20)[0],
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


def report(page: Page, scores: pd.DataFrame, notes: list[Note], call: str, script: str) -> str:
    """A whole HTML file, with no script to run and nothing to fetch."""

    def chart(name: str, plot: Plot | None, size: tuple[int, int]) -> Html | None:
        if plot is None:
            return None
        return tag(
            f"div.part.chart.{name}",
            tag("div.head", plot.head),
            svg(plot.scene, *size, plot.description),
            tag("div.foot", plot.foot),
        )

    def section(heading: str, *body: Html) -> Html:
        return tag("section.part", tag("h2", heading), body)

    frame = tag(
        "fieldset.frame",
        tag("div.part.header", page.header.html),
        tag("div.part.rail", page.rail),
        chart("main", page.main, MAIN),
        chart("curve", page.curve, CURVE),
        tag("div.part.side", page.picture.side),
        disabled=True,
    )
    body = join(
        frame,
        section("Scores", table(scores.dropna(axis=1, how="all").rename_axis("metric"))),
        section("Notes", notes_drawer(notes)),
        section("Settings", tag("pre.code", call)),
        section("The same model in plain scikit-learn", tag("pre.code", script)),
    )
    head = join(
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width"),
        tag("link", rel="icon", href="data:,"),
        tag("title", page.header.title),
        tag("style", Html(STYLE)),
    )
    content = tag("body", tag("main", body, **{"class": "mlw mlw-report"}))
    return f"<!doctype html>{tag('html', tag('head', head), content, lang='en')}"


def _flowed(plot: Plot, left: int, y: int, right: int) -> tuple[Html, int]:
    """A plot's legend and remarks set in lines, and the height of the last line."""
    x, parts = float(left), []
    for caption in (*plot.legend, *map(Caption, filter(None, plot.remarks))):
        indent = 0 if caption.group is None else 16
        if x > left and x + indent + len(caption.text) * LETTER > right:
            x, y = left, y + 17
        if caption.group is not None:
            parts.append(tag("g", mark(caption.group), transform=f"translate({x:.0f},{y - 10})"))
        style = f"fill:{LIGHT[INK if indent else MUTED]}"
        parts.append(tag("text", caption.text, x=round(x + indent), y=y, style=style))
        x += indent + len(caption.text) * LETTER + 14
    return join(parts), y
