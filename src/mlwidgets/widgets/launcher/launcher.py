"""The form that ``%mlw`` opens: an explorer with no code."""

import weakref
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.launcher.choices import SAMPLES, Choices, free_name, on_table
from mlwidgets.widgets.launcher.screen import LauncherScreen
from mlwidgets.widgets.notebook.variables import user_tables
from mlwidgets.widgets.shell.shell import Shell


class Launcher(Shell[Choices]):
    """Opens an explorer below itself, and keeps it in a variable of ``namespace``.

    Only the variable ``out``, or one that the launcher itself made, is ever overwritten.
    """

    _kind, _screen_type = "launcher", LauncherScreen

    def __init__(self, namespace: dict[str, Any], out: str | None = None) -> None:
        blank = Choices(namespace=namespace, out=out, variable=out or free_name(namespace))
        for source in [*reversed(user_tables()), *SAMPLES]:  # the newest that can be used
            with suppress(ValueError, TypeError):
                state = on_table(blank, None, source)
                break
        super().__init__(state, "mlw-host")

    @property
    def explorer(self) -> BaseExplorer | None:
        """The explorer that was opened last."""
        return self._state.explorer

    _inner = explorer

    def close(self) -> None:
        """Free the form and its explorer."""
        super().close()
        if self.explorer is not None:
            self.explorer.close()

    def __repr__(self) -> str:
        return "<mlwidgets launcher>"

    def _effects(self, old: Choices, new: Choices) -> None:
        if new.explorer is not None and new.explorer is not old.explorer:
            new.explorer._outer = weakref.ref(self)
            new.namespace[new.variable] = new.explorer

    def _refresh(self) -> None:
        tables = tuple(user_tables())
        self._scheduler.update(lambda s: s if s.tables == tables else replace(s, tables=tables))
