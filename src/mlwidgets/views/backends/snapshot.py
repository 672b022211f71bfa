"""What a notebook with no kernel shows of a widget: as markup, as text and as a PNG."""

import base64
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field

from mlwidgets.analysis.export.call import call
from mlwidgets.views.backends.fonts import NoFontError
from mlwidgets.views.backends.png import PngCanvas
from mlwidgets.views.backends.static import LINE, MAIN, WHOLE_WIDTH, lay_out, picture
from mlwidgets.views.page import Page, page
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.text import shortened


@dataclass(frozen=True)
class Still:
    """Equal stills look alike."""

    html: Html = field(default_factory=Html)
    text: str = ""
    page: Page | None = field(default=None, compare=False)

    def bundle(self, name: str, taken: str, *, png: bool) -> dict[str, str]:
        """Return it by MIME type. ``name`` is its class, and each form ends with ``taken``."""
        taken = self.text and taken
        html = tag(f"div.{name}", self.html, taken and tag("p", tag("small", taken)))
        forms = {"text/html": str(html), "text/plain": f"{self.text}\n{taken}".strip()}
        if png and self.page:
            with suppress(NoFontError):  # The other forms are better than a picture of boxes.
                painted = _painted(self.page, forms["text/plain"].split("\n")[1:])
                forms["image/png"] = base64.b64encode(painted).decode()
        return forms


def still(state: State, shown: Page) -> Still:
    """Take a still. A run by hand is not the model, so the model's own picture takes its place."""
    if shown.picture.view == "steps":
        shown = page(state.looking(view="", drawer=""))
    top = shown.header
    line = shortened(call(state.fit, state.source, names=not shown.header.badge), 2000)
    scores = [
        (f"{tile.value} {tile.beside}".strip(), f" {tile.caption}")
        for tile in (*top.tiles, *(top.compared or ()))
    ]
    scores += [("", top.badge)] * bool(top.badge)
    address = base64.b64encode(picture(shown, with_curve=True).encode()).decode()
    figures = Html(" · ".join(join(figure and tag("b", figure), rest) for figure, rest in scores))
    alt = f"{top.title}. {shown.main.description}"
    image = tag("img", src=f"data:image/svg+xml;base64,{address}", alt=alt)
    html = join(tag("p", figures), image, tag("p", tag("code", line)))
    title = top.title.replace("\n", " ")
    return Still(html, "\n".join([title, " · ".join(map("".join, scores)), line]), shown)


def _painted(shown: Page, lines: list[str]) -> bytes:
    """Paint it with its words in it, since LaTeX takes only one form of an output."""
    canvas = PngCanvas(WHOLE_WIDTH, MAIN[1] + 260)
    bottom = lay_out(canvas, shown) + 8
    for line in lines:
        for part in textwrap.wrap(line, 135, max_lines=3, placeholder=" …"):
            canvas.text(part, 64, bottom := bottom + LINE)
    return canvas.png(bottom + 12)
