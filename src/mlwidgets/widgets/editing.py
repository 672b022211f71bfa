"""What-if changes to the data: rows moved and excluded by hand, and their undoing."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from mlwidgets.data.naming import counted
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.widgets.session import NO_ROWS, Session


class Edits:
    """Changes the session's ``moved`` and ``excluded`` options, and remembers what they were."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._history: list[dict[str, Any]] = []
        self._table = session.fit.study.table

    def move(self, row: int, cells: Mapping[Hashable, float], *, continuing: bool = False) -> None:
        """A move that is ``continuing`` is undone together with the one before it."""
        moved = self._session.fit.study.options.moved
        self._change({"moved": {**moved, row: {**moved.get(row, {}), **cells}}}, continuing)

    def toggle_selected(self) -> None:
        """Exclude the selected rows or, if they all are excluded, put them back."""
        excluded = np.array(self._session.fit.study.options.excluded, dtype=int)
        combine = np.setdiff1d if self._all_excluded() else np.union1d
        self._change({"excluded": combine(excluded, self._session.selection).tolist()})
        self._session.select(NO_ROWS)

    def reset(self) -> None:
        self._change({"moved": {}, "excluded": []})

    def undo(self) -> None:
        if self._can_undo():
            self._session.change(self._history[-1])
            self._history.pop()

    def buttons(self) -> Html:
        """Those that have something to act on."""
        options, selected = self._session.fit.study.options, len(self._session.selection)
        verb = "Put back" if selected and self._all_excluded() else "Exclude"
        edited = bool(options.moved or options.excluded)
        return join(
            selected > 0 and button(f"{verb} {counted(selected, 'row')}", "exclude"),
            (edited or self._can_undo())
            and [
                button("Undo", "undo", disabled=not self._can_undo()),
                button("Reset", "reset_edits", disabled=not edited, title="Put every row back"),
            ],
        )

    def _all_excluded(self) -> bool:
        excluded = self._session.fit.study.options.excluded
        return bool(np.isin(self._session.selection, excluded).all())

    def _can_undo(self) -> bool:
        """Rows are known by position, so a history means nothing for another table."""
        return bool(self._history) and self._table is self._session.fit.study.table

    def _change(self, changes: Mapping[str, Any], continuing: bool = False) -> None:
        study, history = self._session.fit.study, self._history if self._can_undo() else []
        self._session.change(changes)
        if not continuing:
            before = {"moved": study.options.moved, "excluded": list(study.options.excluded)}
            self._history, self._table = [*history, before], study.table
