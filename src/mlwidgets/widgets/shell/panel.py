"""The two kinds of part that an explorer is made of: a panel of HTML, and a chart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anywidget
import ipywidgets
from traitlets import Bool, Float, Unicode

from mlwidgets.views.backends.bqplot_figure import Figure, close_widget
from mlwidgets.views.backends.relay import Relay, Relayed
from mlwidgets.views.backends.static import STATIC, STYLE
from mlwidgets.views.toolkit.html import Html, join, on, tag
from mlwidgets.views.toolkit.scene import Plot


@dataclass(frozen=True)
class Reply:
    """An answer to a click: text for the clipboard or, with a ``filename``, a download.

    An SVG whose filename ends in ``.png`` is turned into a PNG by the browser.
    """

    content: str
    filename: str | None = None


Handler = Callable[[str, Any, Any], Reply | None]  #: Takes an action, its argument and its value.


class Panel(Relayed, anywidget.AnyWidget):
    """Shows HTML, patching the page in place, and reports the actions of its elements."""

    _esm = (STATIC / "panel.js").read_text(encoding="utf-8")

    html = Unicode(help="The markup, built by views.html.").tag(sync=True)
    seen = Float(help="The stamp of the last action that the markup answers.").tag(sync=True)
    courier = Bool(False, help="Whether it carries other widgets' updates.").tag(sync=True)

    def __init__(self, name: str, handler: Handler, done: Callable[[], None]) -> None:
        super().__init__(_dom_classes=("mlw-part", f"mlw-{name}"))
        self.received = 0.0
        self._handler, self._done = handler, done
        self.on_msg(self._heard)

    def show(self, html: Html, seen: float | None = None) -> None:
        with self.hold_sync():
            self.html = str(html)
            self.seen = self.seen if seen is None else seen

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        reply = self._handler(message["action"], message.get("arg"), message.get("value"))
        if reply is not None:
            answer = {"stamp": message["stamp"], "filename": reply.filename}
            self.send(answer, [reply.content.encode()])
        if not message.get("passing"):
            self.received = message["stamp"]
            self._done()


class StyledPanel(Panel):
    """A panel that also brings the style sheet. Each explorer has one."""

    _css = STYLE


class Courier(Panel):
    """A panel whose messages also carry the updates of other widgets. Each explorer has one."""

    courier = Bool(True).tag(sync=True)

    def __init__(self, name: str, handler: Handler, done: Callable[[], None]) -> None:
        super().__init__(name, handler, done)
        self.relay = Relay(self)

    def _heard(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "relay" in message:
            self.relay.connect()
        else:
            super()._heard(_, message, buffers)


class Chart:
    """A figure, with a panel around it that takes the pointer and the keyboard."""

    def __init__(self, name: str, handler: Handler, done: Callable[[], None]) -> None:
        self._name, self._handler = name, handler
        self.panel = Panel("surround", self._act, done)
        self.tip = Panel("hover", handler, done)
        self.figure = Figure()
        self.box = ipywidgets.Box(
            [self.figure.widget, self.panel, self.tip],
            _dom_classes=("mlw-part", "mlw-chart", f"mlw-{name}"),
        )
        self._inset = ""

    def show(self, plot: Plot, seen: float) -> None:
        self.figure.show(plot.scene)
        margins = plot.scene.margins
        sides = (margins[side] for side in ("top", "right", "bottom", "left"))
        self._inset = "margin:" + " ".join(f"{pixels}px" for pixels in sides)
        pad = tag(
            f"div.pad.{'stale' * plot.stale}",
            role="application",
            tabindex=0,
            aria_label=plot.description,
            data_pointer=plot.pointer,
            data_size=not plot.scene.compact and "{:.0f} {:.0f}".format(*self.figure.size),
            style=f"{self._inset};cursor:{plot.cursor}",
            **on(self._name),
        )
        self.panel.show(join(tag("div.head", plot.head), pad, tag("div.foot", plot.foot)), seen)

    def _act(self, action: str, arg: Any, value: Any) -> Reply | None:
        if action != self._name or value["phase"] != "resize":
            return self._handler(action, arg, value)
        self.figure.size = value["width"], value["height"]
        return None

    def hover(self, card: Html | None) -> None:
        self.tip.show(tag("div.cards", card, style=self._inset) if card else Html())

    def close(self) -> None:
        for widget in (self.box, self.panel, self.tip):
            close_widget(widget)
        self.figure.close()
