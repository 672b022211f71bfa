"""The one mutable thing in an explorer: which fit is current, and which rows are selected."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.clustering.names import followed
from mlwidgets.analysis.diagnostics.notes import all_notes
from mlwidgets.analysis.diagnostics.records import guess_note
from mlwidgets.analysis.export.printing import Printer
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.splitting.splitter import mask_source
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Note
from mlwidgets.runtime.executor import Runner

Listener = Callable[[Fit, Fit], None]
NO_ROWS = np.empty(0, dtype=int)
MOST_PINS = 12


class Session:
    """``source`` is the expression that gives the user's table, for scripts and calls."""

    def __init__(self, fit: Fit, source: str, opener: Callable[[Printer], list[str]]) -> None:
        self.fit = fit
        self.source = source
        self.opener = opener  #: Gives the class's name, then any arguments of its own.
        self.guessed = False  #: Whether the task was guessed from the target.
        self.selection = NO_ROWS
        self.pins: list[Pin] = []
        self.lock = threading.RLock()
        self.listeners: list[Listener] = []  #: Told of each change, with the old and new fit.

    def change(self, changes: Mapping[str, Any], *, wait: bool = False) -> None:
        """Apply settings, all or none. With ``wait``, a choice left to the curve is made first."""
        with self.lock:
            old = fit = self.fit
            undecided = fit.undecided
            real = {
                name: value
                for name, value in changes.items()
                if name in (undecided, "names")
                or name not in settings.setting_names(fit)
                or not settings.same(settings.setting(fit, name), value)
            }
            if not real:
                return
            # These move the defaults of others, so a value that is restated beside them counts.
            if not real.keys() & {"types", "missing", "drop_duplicates", "features"}:
                changes = real
            # The choice belongs to the settings that it was made under, and must not jump later.
            if undecided and undecided not in changes and (wait or fit.decided):
                settings.changed(fit, changes)  # a bad value is refused without waiting
                fit = replace(fit, given={**fit.given, undecided: fit.values[undecided]})
            self.fit = settings.changed(fit, changes)
            self._announce(old)

    def adopt(self, fit: Fit) -> None:
        """Move to a fit of another table, with the same algorithm."""
        with self.lock:
            old, self.selection = self.fit, NO_ROWS
            self.fit = followed(old, replace(fit, names=old.names))
            self._announce(old)

    def use(self, runner: Runner) -> None:
        """Do further work with another runner. Results so far are kept."""
        with self.lock:
            old, self.fit = self.fit, replace(self.fit, runner=runner)
            old.runner.close()
            self._announce(old)

    def pin(self) -> None:
        self.pins = [*self.pins, Pin.of(self.fit)][-MOST_PINS:]

    def select(self, rows: np.ndarray) -> None:
        with self.lock:
            self.selection = np.unique(rows) if len(rows) else NO_ROWS
            self._announce(self.fit)

    def notes(self, fit: Fit) -> list[Note]:
        guess = guess_note(fit.study) if self.guessed else None
        return [*all_notes(fit), *filter(None, [guess])]

    def call(self, *, wait: bool = True) -> str:
        """The call that opens an explorer with the current settings."""
        fit, printer = self.fit, Printer()
        name, *own = self.opener(printer)
        arguments = [self.source]
        if fit.study.table.target is not None:
            target = fit.study.table.target
            apart = len(fit.study.table.columns) > fit.study.table.original.shape[1]
            arguments.append(f"target={'y' if apart else literal(target)}")
        arguments += own
        for key, value in settings.departures(fit, wait=wait).items():
            text = mask_source(value) if key == "test" and np.ndim(value) else None
            arguments.append(f"{key}={text or printer.source(value, lead=len(key))}")
        return f"mlw.{name}({', '.join(arguments)})"

    def _announce(self, old: Fit) -> None:
        new = self.fit
        for listener in list(self.listeners):
            listener(old, new)
