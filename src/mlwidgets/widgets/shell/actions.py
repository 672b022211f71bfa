"""The table of everything that a click, a key or a gesture can do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Action = Callable[[Any, Any, Any], Any]
A = TypeVar("A", bound=Action)

#: By kind of state, and the name that an element gives in ``data-action``.
ACTIONS: dict[tuple[type, str], Action] = {}


@dataclass(frozen=True)
class Reply:
    """An answer to a click: text for the clipboard or, with a ``filename``, a download.

    An SVG whose filename ends in ``.png`` is turned into a PNG by the browser.
    """

    content: str
    filename: str | None = None


def action(function: A) -> A:
    """Declares ``on_NAME(state, arg, value)``, which returns the next state or a ``Reply``.

    It changes nothing itself, and may be called twice. A widget that holds an explorer hears that
    explorer's actions first, as ``on_inner_NAME``.
    """
    key = function.__annotations__["state"], function.__name__.removeprefix("on_")
    assert key not in ACTIONS, key
    ACTIONS[key] = function
    return function
