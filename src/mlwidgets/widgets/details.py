"""The drawers under an explorer, and their buttons."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlwidgets.analysis.export.predictions import described_rows
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.pins import Pin
from mlwidgets.data.notes import Note
from mlwidgets.views import drawers
from mlwidgets.views.backends import static
from mlwidgets.views.pins import pins_drawer
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.widgets.explorers import saving
from mlwidgets.widgets.insights import insight_drawers
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.shell.panel import Reply
from mlwidgets.widgets.stage import Drawer, Stage

MOST_DOWNLOADED_CELLS = 2_000_000


class Details:
    """``apply`` takes the changes of a note's fix."""

    def __init__(
        self, session: Session, stage: Stage, apply: Callable[[Mapping[str, Any]], None]
    ) -> None:
        self._session, self._stage, self._apply = session, stage, apply
        self._open: str | None = None
        self._notes: list[Note] = []  #: Kept on screen until those of the next fit are ready.

    def draw(self, fit: Fit, shown: Fit) -> Html:
        """``shown`` is ``fit``, or its preview."""
        known, name = self._drawers(fit), self._open
        tabs = drawers.tabs(known, name, self._notes, len(self._session.selection))
        if name not in known or name is None:
            return tabs
        if known[name].slow:
            body = fit.memo.peek(("drawer", name)) or tag("p.hint", "Computing…")
        else:
            body = known[name].render(shown)
        frame = tag("div.drawer", body, role="region", aria_label=name, tabindex=0, data_key=name)
        return join(tabs, frame)

    def pending(self, fit: Fit) -> Callable[[], Html] | None:
        """The work that the open drawer is waiting for."""
        drawer, key = self._drawers(fit).get(str(self._open)), ("drawer", self._open)
        if drawer is None or not drawer.slow or fit.memo.peek(key):
            return None
        return lambda: fit.cached(key, lambda: drawer.render(fit))

    def update_notes(self, fit: Fit) -> bool:
        """Whether they have changed."""
        old, self._notes = self._notes, self._session.notes(fit)
        return old != self._notes

    def on_drawer(self, name: str, _: Any) -> None:
        self._open = None if self._open == name else name

    def on_fix(self, text: str, _: Any) -> None:
        for note in self._notes:
            if note.text == text and note.fix:
                return self._apply(note.fix.changes)

    def on_copy(self, what: str, _: Any) -> Reply:
        return Reply(self._session.call() if what == "call" else self._script())

    def on_save(self, kind: str, _: Any) -> Reply:
        session = self._session
        if kind == "html":
            return Reply(saving.report(session, self._stage), "report.html")
        if kind != "csv":
            return Reply(static.picture(saving.full_page(session, self._stage)), f"picture.{kind}")
        if (cells := session.fit.study.table.data.size) > MOST_DOWNLOADED_CELLS:
            raise ValueError(
                f"The table has {cells:,} cells, and a download is limited to "
                f'{MOST_DOWNLOADED_CELLS:,}. Call .to_csv("predictions.csv") on the explorer.'
            )
        return Reply(saving.predictions(session.fit), "predictions.csv")

    def on_pin(self, *_: Any) -> None:
        self._session.pin()

    def on_unpin(self, position: int, _: Any) -> None:
        pins = self._session.pins
        self._session.pins = pins[:position] + pins[position + 1 :]

    def on_restore(self, position: int, _: Any) -> None:
        self._session.change(self._session.pins[position].settings)

    def _drawers(self, fit: Fit) -> dict[str, Drawer]:
        return {
            "Notes": Drawer(lambda _: drawers.notes_drawer(self._notes)),
            "Rows": Drawer(self._rows),
            "Columns": Drawer(drawers.columns_drawer),
            **self._stage.drawers(fit),
            **insight_drawers(fit),
            **({"Pinned": Drawer(self._pins)} if self._session.pins else {}),
            "Code": Drawer(self._code),
            "Save": Drawer(lambda _: drawers.save_drawer()),
        }

    def _pins(self, fit: Fit) -> Html:
        return pins_drawer(self._session.pins, Pin.of(fit))

    def _rows(self, fit: Fit) -> Html:
        selection, total = self._session.selection, len(fit.study.table.data)
        rows = selection if len(selection) else np.arange(min(total, drawers.MOST_ROWS))
        frame = described_rows(fit, rows[: drawers.MOST_ROWS])
        features = [
            name
            for name in frame
            if name in fit.study.table.columns and name != fit.study.table.target
        ]
        frame = frame[[*frame.columns.drop(features), *features]]  # the answers stay in sight
        return drawers.rows_drawer(frame, len(selection), total)

    def _code(self, _: Fit) -> Html:
        if not self._session.fit.decided:
            return tag("p.hint", "Waiting for the curve…")
        return drawers.code_drawer(self._script(), self._session.call())

    def _script(self) -> str:
        return script(self._session.fit, self._session.source)
