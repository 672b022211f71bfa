"""The regions that a screen is made of."""

from collections.abc import Iterator, Sequence
from typing import Any

from mlwidgets.views.backends.chart import MAIN_SIZE, chart
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.scene import Plot


class Pane:
    """Holds markup, or else other panes. The ``html`` of one that holds panes is more classes."""

    def __init__(self, name: str, kinds: str = "", children: Sequence["Pane"] = ()) -> None:
        self.name, self.children, self.html = name, children, ""
        self.classes = [f"mlw-{kind}" for kind in (kinds or f"part {name}").split()]

    def __iter__(self) -> Iterator["Pane"]:
        yield self
        for child in self.children:
            yield from child

    @property
    def tree(self) -> dict[str, Any]:
        children = [child.tree for child in self.children]
        return {"name": self.name, "classes": self.classes, "children": children}


class Chart(Pane):
    """A plot that takes the pointer and the keyboard, under a hover card and a sandbox's ink."""

    def __init__(self, name: str) -> None:
        self.plot = Pane(f"{name} plot", "part surround")
        self.tip, self.ink = (Pane(f"{name} {each}", "part hover") for each in ("tip", "ink"))
        super().__init__(name, f"part chart {name}", [self.plot, self.tip, self.ink])
        self.size, self._inset = MAIN_SIZE, ""

    def show(self, plot: Plot | None) -> None:
        self.plot.html = chart(plot, self.size) if plot else ""
        self._inset = plot.scene.inset if plot else ""

    def show_card(self, card: Html | None) -> None:
        self.tip.html = tag("div.cards", card, style=self._inset) if card else ""
