"""What a saved notebook shows in place of a widget."""

import secrets
from collections.abc import Callable

from IPython.display import display

from mlwidgets.views.toolkit.html import Html, tag


class Snapshot:
    """A second output beside a widget, hidden while the widget is live.

    With no kernel a widget cannot be shown, so this is what a saved notebook has to offer.
    """

    def __init__(self) -> None:
        self._name = f"saved-{secrets.token_hex(6)}"
        self._body: Html | None = None
        #: Goes into the live widget, so that it applies exactly while that is on the page.
        self.hider = tag("style", Html(f".mlw-{self._name}{{display:none}}"))

    def display(self, body: Html, *, update: bool = False) -> None:
        self._body = body
        bundle = {"text/html": str(tag(f"div.{self._name}", body))}
        display(bundle, raw=True, display_id=self._name, update=update)

    def refresh(self, body: Callable[[], Html]) -> None:
        """Rewrite every output that was displayed."""
        if self._body is not None and (html := body()) != self._body:
            self.display(html, update=True)
