"""The two kinds of part that an explorer is made of: a panel of HTML, and a chart."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anywidget
import ipywidgets
from traitlets import Bool, Float, Unicode

from mlwidgets.views.backends.axes import Axes, close_widget
from mlwidgets.views.backends.chart import MAIN_SIZE, chart
from mlwidgets.views.backends.relay import Relay, Relayed
from mlwidgets.views.backends.static import STATIC, STYLE
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.scene import Plot
from mlwidgets.widgets.notebook.snapshot import Snapshot
from mlwidgets.widgets.shell.actions import Reply, Request
from mlwidgets.widgets.shell.gesture import Gesture

Handler = Callable[[Request], Reply | None]


class Panel(Relayed, anywidget.AnyWidget):
    """Shows HTML, patching the page in place, and reports the actions of its elements."""

    _esm = (STATIC / "panel.js").read_text(encoding="utf-8")

    html = Unicode(help="The markup, built by views.html.").tag(sync=True)
    seen = Float(help="The stamp of the last action that the markup answers.").tag(sync=True)
    relays = Bool(False, help="Whether it carries other widgets' updates.").tag(sync=True)
    group = Unicode(help="Shared with the relay whose frames it may show.").tag(sync=True)

    def __init__(self, name: str, handler: Handler, group: str = "") -> None:
        super().__init__(_dom_classes=("mlw-part", f"mlw-{name}"), group=group)
        self.name, self._handler = name, handler
        self.on_msg(self._heard)

    def show(self, html: Html) -> None:
        self.html = str(html)

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        action, stamps = message["action"], {self.name: message["stamp"]}
        arg, value, press = map(message.get, ("arg", "value", "press"))
        reply = self._handler(Request(action, arg, value, stamps, press))
        if reply is not None:
            answer = {"stamp": message["stamp"], "filename": reply.filename}
            content = reply.content
            self.send(answer, [content.encode() if isinstance(content, str) else content])


class StyledPanel(Panel):
    """A panel that also brings the style sheet, and carries snapshots. Each widget has one."""

    _css = STYLE
    styled = Bool(True).tag(sync=True)
    snapshot: Snapshot

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "snapshots" in message:
            self.snapshot.written_by(self)
        else:
            super()._heard(_, message, buffers)


class RelayPanel(Panel):
    """A panel whose messages also carry the updates of other widgets. Each explorer has one."""

    relays = Bool(True).tag(sync=True)
    frames_key = Unicode(help="Names the frames that are true of the present state.").tag(sync=True)
    answered = Float(help="The latest stamp that any panel has been answered.").tag(sync=True)

    def __init__(self, name: str, handler: Handler) -> None:
        super().__init__(name, handler, uuid.uuid4().hex)
        self.relay = Relay(self)

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "relay" in message:
            self.relay.connect()
            self._handler(Request("listening"))
        else:
            super()._heard(_, message, buffers)


class Chart:
    """Axes, under a panel that holds the picture and takes the pointer and the keyboard."""

    def __init__(
        self, name: str, handler: Handler, card: Callable[[Gesture], Html | None] = lambda _: None
    ) -> None:
        self._handler, self._card = handler, card
        self.panel, self.tip = Panel("surround", self._act), Panel("hover", handler)
        self.panel.name = name
        self.axes, self.size = Axes(), MAIN_SIZE
        self.box = ipywidgets.Box(
            [self.axes.figure, self.panel, self.tip],
            _dom_classes=("mlw-part", "mlw-chart", f"mlw-{name}"),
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
