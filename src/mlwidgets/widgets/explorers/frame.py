"""The parts of an explorer, and their places."""

from collections.abc import Callable

import ipywidgets

from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.widgets.shell.panel import Chart, Courier, Handler, Panel, StyledPanel


class Frame:
    def __init__(self, handler: Handler, done: Callable[[], None]) -> None:
        self.header = StyledPanel("header", handler, done)
        self.rail = Panel("rail", handler, done)
        self.main = Chart("main", handler, done)
        self.curve = Chart("curve", handler, done)
        self.side = Panel("side", handler, done)
        self.drawers = Panel("drawers", handler, done)
        self.status = Courier("status", handler, done)
        #: What users can place in their own layouts, in reading order.
        self.parts: dict[str, ipywidgets.Widget] = {
            "scores": self.header,
            "controls": self.rail,
            "main": self.main.box,
            "curve": self.curve.box,
            "explanation": self.side,
            "drawers": self.drawers,
            "status": self.status,
        }
        self.box = ipywidgets.Box(list(self.parts.values()), _dom_classes=("mlw-frame",))

    @property
    def panels(self) -> list[Panel]:
        """Those that take actions."""
        own = [self.header, self.rail, self.side, self.drawers, self.status]
        return [*own, self.main.panel, self.curve.panel]

    def close(self) -> None:
        close_widget(self.box)
        self.main.close()
        self.curve.close()
        for panel in self.panels:
            close_widget(panel)
