"""What a saved notebook shows in place of a widget."""

import secrets
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from mlwidgets.views.toolkit.html import Html, tag


class Snapshot:
    """A second output beside a widget, hidden while the widget is live.

    With no kernel a widget cannot be shown, so this is what a saved notebook has to offer.
    """

    def __init__(self) -> None:
        self._name = f"saved-{secrets.token_hex(6)}"
        self._body: Html | None = None
        self._hook: tuple[Any, Callable[[Any], None]] | None = None
        #: Goes into the live widget, so that it applies exactly while that is on the page.
        self.hider = tag("style", Html(f".mlw-{self._name}{{display:none}}"))

    def display(self, widget: Any, body: Callable[[], Html], wait: Callable[[], Any]) -> None:
        """Put the widget and its snapshot in the running cell.

        A program such as nbconvert keeps only what arrives while a cell runs. There, each cell ends
        by calling ``wait``, which returns once the snapshot is current.
        """
        shell: Any = get_ipython()
        if widget.comm is None or not hasattr(shell, "kernel"):
            return display({"text/plain": repr(widget)}, raw=True)

        def after_cell(_: Any) -> None:
            if not shell.kernel.get_parent().get("content", {}).get("allow_stdin", True):
                wait()

        if self._hook is None:
            self._hook = shell.events, after_cell
            shell.events.register("post_run_cell", after_cell)
        display(widget._repr_mimebundle_(), raw=True)
        self._send(body(), update=False)

    def refresh(self, body: Callable[[], Html]) -> None:
        """Rewrite every output that was displayed."""
        if self._body is not None and (html := body()) != self._body:
            self._send(html, update=True)

    def close(self) -> None:
        if self._hook is not None:
            events, callback = self._hook
            self._hook = None
            events.unregister("post_run_cell", callback)

    def _send(self, body: Html, *, update: bool) -> None:
        self._body = body
        bundle = {"text/html": str(tag(f"div.{self._name}", body))}
        display(bundle, raw=True, display_id=self._name, update=update)
