"""An explorer with no kernel: a picture file, a notebook snapshot and a report.

All three are put together from the scenes and the markup that the live widget shows.
"""

import base64
import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

import pandas as pd

from mlwidgets.data.notes import Note
from mlwidgets.views.backends.svg import svg
from mlwidgets.views.drawers import notes_drawer, table
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, MUTED, PAPER
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.views.toolkit.text import shortened

STATIC = Path(__file__).parents[2] / "static"
STYLE = (STATIC / "style.css").read_text(encoding="utf-8")
#: The first definition of each colour is the light theme's.
_LIGHT = dict(re.findall(r"(--mlw-[\w-]+): ?(#\w+)", STYLE)[::-1])
MAIN, CURVE = (620, 450), (300, 150)
LETTER = 6.6  #: The width of an average letter, in pixels.


@dataclass(frozen=True, eq=False)
class Page:
    """What an explorer shows at one moment."""

    title: str
    call: str
    header: Html
    rail: Html
    main: Plot
    curve: Plot | None
    side: Html


def picture(page: Page, *, with_curve: bool = False) -> str:
    """A self-contained SVG file of the main picture, with its title and legend."""
    width, height = MAIN
    legend, bottom = _flowed(page.main.foot, 64, height + 46, width)
    parts = [
        tag("text", page.title, x=64, y=20, font_size=14, font_weight=600, style=f"fill:{INK}"),
        tag("g", svg(page.main.scene, *MAIN), transform="translate(6,30)"),
        legend,
    ]
    if with_curve and page.curve is not None:
        heading = page.curve.description.partition(". ")[0]
        place = {"x": width + 30, "y": 46, "font_weight": 600, "style": f"fill:{INK}"}
        parts += [
            tag("text", heading, **place),
            tag("g", svg(page.curve.scene, *CURVE), transform=f"translate({width + 20},54)"),
            _flowed(page.curve.foot, width + 30, 72 + CURVE[1], width + CURVE[0] + 20)[0],
        ]
        width += CURVE[0] + 20
    size = {"width": width + 16, "height": bottom + 12}
    drawing = tag(
        "svg",
        tag("rect", style=f"fill:{PAPER}", **size),
        parts,
        xmlns="http://www.w3.org/2000/svg",
        font_family="system-ui, sans-serif",
        font_size=12,
        **size,
    )
    # Drawing programs know no CSS variables, and XML allows no control characters.
    plain = re.sub(r"var\((--mlw-[\w-]+)\)(?=[^<]*>)", lambda found: _LIGHT[found[1]], drawing)
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", plain)


def snapshot(page: Page) -> Html:
    """Markup that survives the sanitisers of GitHub and of untrusted notebooks."""
    address = base64.b64encode(picture(page, with_curve=True).encode()).decode()
    tiles = re.findall(r'"mlw-figure-value">(.*?)</div><div class="mlw-hint">(.*?)<', page.header)
    scores = (join(tag("b", _words(value)), f" {_words(caption)}") for value, caption in tiles)
    preview = re.findall(r'"mlw-badge">(.*?)<', page.header)
    return join(
        tag("p", Html(" · ".join([*scores, *preview]))),
        tag(
            "img",
            src=f"data:image/svg+xml;base64,{address}",
            alt=f"{page.title}. {page.main.description}",
        ),
        tag("p", tag("code", shortened(page.call, 2000))),
    )


def report(page: Page, scores: pd.DataFrame, notes: list[Note], script: str) -> str:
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
        tag("div.part.header", page.header),
        tag("div.part.rail", page.rail),
        chart("main", page.main, MAIN),
        chart("curve", page.curve, CURVE),
        tag("div.part.side", page.side),
        disabled=True,
    )
    body = join(
        frame,
        section("Scores", table(scores.dropna(axis=1, how="all").rename_axis("metric"))),
        section("Notes", notes_drawer(notes)),
        section("Settings", tag("pre.code", page.call)),
        section("The same model in plain scikit-learn", tag("pre.code", script)),
    )
    head = join(
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width"),
        tag("link", rel="icon", href="data:,"),
        tag("title", page.title),
        tag("style", Html(STYLE)),
    )
    content = tag("body", tag("main", body, **{"class": "mlw mlw-report"}))
    return f"<!doctype html>{tag('html', tag('head', head), content, lang='en')}"


def _words(markup: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", markup))


def _flowed(markup: Html, left: int, y: int, right: int) -> tuple[Html, int]:
    """The swatches and words of a legend set in lines, and the height of the last line."""
    x, parts = float(left), []
    for swatch, escaped in re.findall(r"(?:<svg[^>]*>(.*?)</svg>|>)([^<]+)", markup):
        for words in unescape(escaped).split(" · "):
            room = len(words) * LETTER + 16 * bool(swatch)
            if x > left and x + room > right:
                x, y = left, y + 17
            parts += [
                swatch and tag("g", Html(swatch), transform=f"translate({x:.0f},{y - 10})"),
                tag(
                    "text",
                    words,
                    x=round(x + 16 * bool(swatch)),
                    y=y,
                    style=f"fill:{INK if swatch else MUTED}",
                ),
            ]
            x += room + 14
    return join(parts), y
