"""An explorer as files, and as the snapshot that a saved notebook shows."""

import secrets
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from mlwidgets.analysis.export import result_frame
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import score_table
from mlwidgets.analysis.script import script
from mlwidgets.analysis.spreadsheet import safe_csv
from mlwidgets.views import static
from mlwidgets.views.header import header, title
from mlwidgets.views.html import Html, tag
from mlwidgets.views.rail import rail
from mlwidgets.views.static import Page
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage


def full_page(session: Session, stage: Stage) -> Page:
    """The page for the current settings, on all rows. It waits for whatever is not yet computed."""
    fit, name = session.fit, stage.swept
    picture = stage.draw(fit)
    curve = None if name is None else stage.draw_curve(fit, name, fit.curve(name=name))
    controls = rail(fit, fit.values)
    return Page(
        title(fit), session.call(), header(fit), controls, picture.plot, curve, picture.side
    )


def report(session: Session, stage: Stage) -> str:
    fit = session.fit
    code = script(fit, session.source)
    return static.report(full_page(session, stage), score_table(fit), session.notes(fit), code)


def predictions(fit: Fit) -> str:
    """The CSV, with the mark that tells a spreadsheet that it is UTF-8."""
    return "\ufeff" + safe_csv(result_frame(fit))


def write(fit: Fit, path: str | PathLike[str], text: str) -> None:
    file, source = Path(path).expanduser(), fit.study.table.path
    if source is not None and file.resolve() == source.resolve():
        raise ValueError(f"{source.name} is the file that was read. Choose another name.")
    file.write_text(text, encoding="utf-8", newline="")


class Snapshot:
    """A second output beside the widget, hidden while the widget is live.

    With no kernel a widget cannot be shown, so this is what a saved notebook has to offer.
    """

    def __init__(self) -> None:
        self._name = f"saved-{secrets.token_hex(6)}"
        self._html: Html | None = None
        self._hook: tuple[Any, Callable[[Any], None]] | None = None
        #: Goes into the live widget, so that it applies exactly while that is on the page.
        self.hider = tag("style", Html(f".mlw-{self._name}{{display:none}}"))

    def publish(self, page: Page | None, after_each_cell: Callable[[Any], None]) -> None:
        """Add the output to the running cell."""
        if self._hook is None and (shell := get_ipython()):
            self._hook = shell.events, after_each_cell
            shell.events.register("post_run_cell", after_each_cell)
        self._html = Html() if page is None else static.snapshot(page, self._name)
        display({"text/html": str(self._html)}, raw=True, display_id=self._name)

    def refresh(self, page: Page) -> None:
        """Rewrite every output that was published."""
        if self._html is not None and (html := static.snapshot(page, self._name)) != self._html:
            self._html = html
            display({"text/html": str(html)}, raw=True, display_id=self._name, update=True)

    def close(self) -> None:
        if self._hook is not None:
            events, callback = self._hook
            self._hook = None
            events.unregister("post_run_cell", callback)
