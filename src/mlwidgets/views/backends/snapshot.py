"""What a notebook with no kernel shows of a widget: as markup, as text and as a PNG."""

import base64
import textwrap
from dataclasses import dataclass, field

from mlwidgets.analysis.export.call import call
from mlwidgets.views.backends.png import Sheet, width_of
from mlwidgets.views.backends.static import CURVE, LINE, MAIN, flowed, picture
from mlwidgets.views.page import Page, page
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, MUTED, colour, marker
from mlwidgets.views.toolkit.scene import Plot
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
        forms = {
            "text/html": str(
                tag(f"div.{name}", self.html, taken and tag("p", tag("small", taken)))
            ),
            "text/plain": f"{self.text}\n{taken}".strip(),
        }
        if png and self.page:
            painted = _painted(self.page, forms["text/plain"].split("\n")[1:])
            forms["image/png"] = base64.b64encode(painted).decode()
        return forms


def still(state: State, shown: Page) -> Still:
    """Take a still. A run by hand is not the model, so the model's own picture takes its place."""
    if shown.picture.view == "steps":
        shown = page(state.looking(view="", drawer=""))
    top, line = (
        shown.header,
        shortened(call(state.fit, state.source, names=not shown.header.badge), 2000),
    )
    scores = [
        (f"{tile.value} {tile.beside}".strip(), f" {tile.caption}")
        for tile in (*top.tiles, *(top.compared or ()))
    ]
    scores += [("", top.badge)] * bool(top.badge)
    address = base64.b64encode(picture(shown, with_curve=True).encode()).decode()
    html = join(
        tag(
            "p",
            Html(" · ".join(join(figure and tag("b", figure), rest) for figure, rest in scores)),
        ),
        tag(
            "img",
            src=f"data:image/svg+xml;base64,{address}",
            alt=f"{top.title}. {shown.main.description}",
        ),
        tag("p", tag("code", line)),
    )
    title = top.title.replace("\n", " ")
    return Still(html, "\n".join([title, " · ".join(map("".join, scores)), line]), shown)


def _painted(shown: Page, lines: list[str]) -> bytes:
    """Paint it with its words in it, since LaTeX takes only one form of an output."""
    (width, height), whole = MAIN, MAIN[0] + CURVE[0] + 36
    sheet = Sheet(whole, height + 260)
    sheet.text(shown.header.title, 64, 20, 14)
    sheet.scene(shown.main.scene, 6, 30, width, height)
    bottom = _legend(sheet, shown.main, 64, height + 46, width) + 8
    if shown.curve is not None:
        sheet.text(shown.curve.description.partition(". ")[0], width + 30, 46)
        sheet.scene(shown.curve.scene, width + 20, 54, *CURVE)
        _legend(sheet, shown.curve, width + 30, 72 + CURVE[1], whole)
    for line in lines:
        for part in textwrap.wrap(line, 135, max_lines=3, placeholder=" …"):
            sheet.text(part, 64, bottom := bottom + LINE)
    return sheet.png(bottom + 12)


def _legend(sheet: Sheet, plot: Plot, left: int, top: int, right: int) -> int:
    y = top
    for caption, x, y in flowed(plot, left, top, right, width_of):
        if caption.group is not None:
            sheet.marker(marker(caption.group), colour(caption.group), x - 10, y - 4)
        sheet.text(caption.text, x, y, colour=MUTED if caption.group is None else INK)
    return y
