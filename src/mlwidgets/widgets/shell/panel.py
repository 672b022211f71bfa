"""The two kinds of part that an explorer is made of: a panel of HTML, and a chart."""

from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
from traitlets import Bool, Float, Unicode

from mlwidgets.views.backends.bqplot_figure import Figure, close_widget
from mlwidgets.views.backends.relay import Relay, Relayed
from mlwidgets.views.backends.static import STATIC, STYLE
from mlwidgets.views.toolkit.html import Html, join, on, tag
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.widgets.shell.actions import Reply
from mlwidgets.widgets.shell.gesture import Gesture

#: Takes an action, its argument, its value, and the panel's stamp by its name.
Handler = Callable[[str, Any, Any, dict[str, float]], Reply | None]


class Panel(Relayed, anywidget.AnyWidget):
    """Shows HTML, patching the page in place, and reports the actions of its elements."""

    _esm = (STATIC / "panel.js").read_text(encoding="utf-8")

    html = Unicode(help="The markup, built by views.html.").tag(sync=True)
    seen = Float(help="The stamp of the last action that the markup answers.").tag(sync=True)
    courier = Bool(False, help="Whether it carries other widgets' updates.").tag(sync=True)

    def __init__(self, name: str, handler: Handler) -> None:
        super().__init__(_dom_classes=("mlw-part", f"mlw-{name}"))
        self.name, self._handler = name, handler
        self.on_msg(self._heard)

    def show(self, html: Html) -> None:
        self.html = str(html)

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        stamp = {self.name: message["stamp"]}
        reply = self._handler(message["action"], message.get("arg"), message.get("value"), stamp)
        if reply is not None:
            answer = {"stamp": message["stamp"], "filename": reply.filename}
            self.send(answer, [reply.content.encode()])


class StyledPanel(Panel):
    """A panel that also brings the style sheet. Each explorer has one."""

    _css = STYLE


class Courier(Panel):
    """A panel whose messages also carry the updates of other widgets. Each explorer has one."""

    courier = Bool(True).tag(sync=True)

    def __init__(self, name: str, handler: Handler) -> None:
        super().__init__(name, handler)
        self.relay = Relay(self)

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "relay" in message:
            self.relay.connect()
        else:
            super()._heard(_, message, buffers)


class Chart:
    """A figure, with a panel around it that takes the pointer and the keyboard."""

    def __init__(
        self, name: str, handler: Handler, card: Callable[[Gesture], Html | None] = lambda _: None
    ) -> None:
        self._handler, self._card = handler, card
        self.panel, self.tip = Panel("surround", self._act), Panel("hover", handler)
        self.panel.name = name
        self.figure = Figure()
        self.box = ipywidgets.Box(
            [self.figure.widget, self.panel, self.tip],
            _dom_classes=("mlw-part", "mlw-chart", f"mlw-{name}"),
        )
        self._inset = ""

    def show(self, plot: Plot) -> None:
        self.figure.show(plot.scene)
        self._inset = plot.scene.inset
        pad = tag(
            f"div.pad.{'stale' * plot.stale}",
            role="application",
            tabindex=0,
            aria_label=plot.description,
            data_pointer=plot.pointer,
            data_size=not plot.scene.compact and "{:.0f} {:.0f}".format(*self.figure.size),
            style=f"{self._inset};cursor:{plot.cursor}",
            **on("curve" if plot.scene.compact else "main"),
        )
        self.panel.show(join(tag("div.head", plot.head), pad, tag("div.foot", plot.foot)))

    def close(self) -> None:
        for widget in (self.box, self.panel, self.tip):
            close_widget(widget)
        self.figure.close()

    def _act(self, action: str, arg: Any, value: Any, stamp: dict[str, float]) -> Reply | None:
        if action in ("main", "curve"):
            value = Gesture(**value)
            card = self._card(value) if value.phase == "hover" else None
            self.tip.show(tag("div.cards", card, style=self._inset) if card else Html())
            if value.phase in ("hover", "leave"):
                return None
            if value.phase == "resize":
                self.figure.size = value.width, value.height
        return self._handler(action, arg, value, stamp)
