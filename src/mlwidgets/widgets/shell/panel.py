"""The two kinds of part that an explorer is made of: a panel of HTML, and a chart."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anywidget
import ipywidgets
from traitlets import Bool, Float, Unicode

from mlwidgets.views.backends.axes import Axes, close_widget
from mlwidgets.views.backends.chart import MAIN_SIZE, chart
from mlwidgets.views.backends.relay import Relayed, relayed
from mlwidgets.views.backends.static import STATIC, STYLE
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.widgets.shell.actions import Reply, Request
from mlwidgets.widgets.shell.gesture import Gesture

Handler = Callable[[Request], Reply | None]
PIECE_BYTES = 3_000_000  #: Even in base64, a message is under Databricks' limit of 5 MB.


class Panel(Relayed, anywidget.AnyWidget):
    """Shows HTML, patching the page in place, and reports the actions of its elements."""

    _esm = (STATIC / "panel.js").read_text(encoding="utf-8")

    html = Unicode(help="The markup, built by views.html.").tag(sync=True)
    seen = Float(help="The stamp of the last action that the markup answers.").tag(sync=True)
    group = Unicode(help="Shared by the panels of one screen.").tag(sync=True)
    attentive = Bool(help="Whether it tells where the user's attention is.").tag(sync=True)

    def __init__(self, name: str, handler: Handler, group: str = "") -> None:
        super().__init__(_dom_classes=("mlw-part", f"mlw-{name}"), group=group)
        self.name, self._handler = name, handler
        self._pieces = ""
        self.on_msg(self._heard)

    def show(self, html: Html) -> None:
        self.html = str(html)

    def post(self, message: dict[str, Any], data: bytes) -> None:
        """Send data of any size, in pieces that js/wire.ts joins."""
        for at in range(0, len(data) or 1, PIECE_BYTES):
            self.send(message | {"at": at, "size": len(data)}, [data[at : at + PIECE_BYTES]])

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "piece" in message:
            self._pieces = self._pieces * bool(message["at"]) + message["piece"]
            if message["last"]:
                whole, self._pieces = self._pieces, ""
                self._heard(_, json.loads(whole), buffers)
        elif "action" in message:
            stamps = {self.name: message["stamp"]}
            arg, value, press = map(message.get, ("arg", "value", "press"))
            reply = self._handler(Request(message["action"], arg, value, stamps, press))
            if reply is not None:
                data = reply.content.encode() if isinstance(reply.content, str) else reply.content
                self.post({"stamp": message["stamp"], "filename": reply.filename}, data)


class RelayPanel(Panel):
    """Each screen has one. It brings the style sheet, and carries updates, frames and snapshots."""

    _css = STYLE
    relays = Bool(True).tag(sync=True)
    frames_key = Unicode(help="Names the frames that are true of the present state.").tag(sync=True)
    answered = Float(help="The latest stamp that any panel has been answered.").tag(sync=True)


class Chart:
    """Axes, under a panel that holds the picture and takes the pointer and the keyboard."""

    def __init__(
        self, name: str, handler: Handler, card: Callable[[Gesture], Html | None] = lambda _: None
    ) -> None:
        self._handler, self._card = handler, card
        self.panel, self.tip = Panel("surround", self._act), Panel("hover", handler)
        self.panel.name = name
        self.axes, self.size = Axes(), MAIN_SIZE
        self.box = relayed(ipywidgets.Box)(
            [self.axes.figure, self.panel, self.tip],
            _dom_classes=("mlw-part", "mlw-chart", f"mlw-{name}"),
            layout=relayed(ipywidgets.Layout)(),
        )
        self._inset = ""

    def show(self, plot: Plot) -> None:
        self.axes.show(plot.scene)
        self._inset = plot.scene.inset
        self.panel.show(chart(plot, self.size))

    def close(self) -> None:
        for widget in (self.box, self.panel, self.tip):
            close_widget(widget)
        self.axes.close()

    def _act(self, request: Request) -> Reply | None:
        if request.action not in ("main", "curve"):
            return self._handler(request)
        gesture = Gesture(**request.value)
        card = self._card(gesture) if gesture.phase == "hover" else None
        self.tip.show(tag("div.cards", card, style=self._inset) if card else Html())
        if gesture.phase in ("hover", "leave"):
            return None
        if gesture.phase == "resize":
            self.size = gesture.width, gesture.height
        return self._handler(replace(request, value=gesture))
