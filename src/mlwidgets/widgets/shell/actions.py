"""The table of everything that a click, a key or a gesture can do."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

Action = Callable[[Any, Any, Any], Any]
A = TypeVar("A", bound=Action)

#: By kind of state, and the name that an element gives in ``data-action``.
ACTIONS: dict[tuple[type, str], Action] = {}
#: Those that only report where the pointer or the page is. Nothing is drawn for them.
SILENT = ("in_view", "touch", "approach")


@dataclass(frozen=True)
class Request:
    """One message from the page."""

    action: str
    arg: Any = None
    value: Any = None
    stamp: float = 0  #: For the page to know when it has been answered.
    press: Hashable = None  #: The same for all that one press of the pointer or a key sends.


@dataclass(frozen=True)
class Reply:
    """An answer to a click: text for the clipboard or, with a ``filename``, a download.

    An SVG whose filename ends in ``.png`` is turned into a PNG by the browser.
    """

    content: str | bytes
    filename: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)  #: To fields of the state, as well.


def action(function: A) -> A:
    """Declare ``on_NAME(state, arg, value)``, which returns either the next state or a ``Reply``.

    One that returns a state changes nothing itself, and may be called twice. One that replies is
    called once. A widget that holds an explorer hears its actions first, as ``on_inner_NAME``.
    """
    key = function.__annotations__["state"], function.__name__.removeprefix("on_")
    assert key not in ACTIONS, key
    ACTIONS[key] = function
    return function


def replies(function: Action) -> bool:
    return function.__annotations__["return"] is Reply
