"""All that the user has said to an explorer, and the steps by which they said it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.settings import Settings, same_settings
from mlwidgets.models.algorithm import Algorithm

MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Tuning:
    """It holds no model but those whose clusters were named."""

    given: Settings
    namings: tuple[Any, ...]  #: As in ``Fit``.
    pins: tuple[Pin, ...]
    other_models: Mapping[Algorithm, Settings]  #: What each was last given.

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tuning)
            and (self.namings, self.pins) == (other.namings, other.pins)
            and same_settings(self.given, other.given)
        )


@dataclass(frozen=True, eq=False)
class UndoStack:
    """The tunings before and after the present one, nearest last."""

    past: tuple[Tuning, ...] = ()
    future: tuple[Tuning, ...] = ()
    press: Hashable = None  #: The press of the pointer or a key that made the last step.

    def pushed(self, before: Tuning, press: Hashable = None) -> "UndoStack":
        """Record a change. All those of one press, as in a drag, are a single step."""
        if press is not None and press == self.press:
            return self
        return UndoStack((*self.past, before)[-MOST_STEPS:], (), press)

    def undone(self, now: Tuning) -> "UndoStack":
        return UndoStack(self.past[:-1], (*self.future, now))

    def redone(self, now: Tuning) -> "UndoStack":
        return replace(self, past=(*self.past, now), future=self.future[:-1], press=None)
