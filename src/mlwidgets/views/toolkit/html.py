"""A small HTML builder. Text is escaped unless it was built here."""

import json
from functools import lru_cache
from html import escape
from typing import Any

_VOID = {"input", "img", "link", "meta"}


class Html(str):
    """Markup that is safe to put in a page."""


def join(*children: Any) -> Html:
    """Join markup, text, numbers or iterables of them. None and False are skipped."""
    parts: list[str] = []
    for child in children:
        if isinstance(child, Html):
            parts.append(child)
        elif not isinstance(child, (str, bytes)) and hasattr(child, "__iter__"):
            parts.append(join(*child))
        elif child is not None and child is not False:
            # The entity keeps MathJax, and anything else that reads the source, off a "$".
            parts.append(escape(str(child)).replace("$", "&#36;"))
    return Html("".join(parts))


def tag(spec: str, *children: Any, **attributes: Any) -> Html:
    """Build an element: ``tag("p.hint", text, aria_label=…)``. Classes get the prefix ``mlw-``."""
    name, classes = _parsed(spec)
    written = ""
    for key, value in attributes.items():
        if value is not None and value is not False:
            written += _attribute(key, None if value is True else str(value))
    closing = "" if name in _VOID else f"{join(*children)}</{name}>"
    return Html(f"<{name}{written}{classes}>{closing}")


def table_row(label: Any, *cells: Any, **attributes: Any) -> Html:
    """Build a table's row, headed by ``label``. The ``attributes`` are that heading's."""
    return tag("tr", tag("th", label, **attributes, scope="row"), cells)


@lru_cache(maxsize=512)
def _parsed(spec: str) -> tuple[str, str]:
    name, *classes = spec.split(".")
    names = " ".join(f"mlw-{word}" for word in classes if word)
    return name, names and _attribute("class", names)


def _attribute(key: str, value: str | None) -> str:
    return f" {key.replace('_', '-')}" + ("" if value is None else f'="{escape(value)}"')


def on(action: str, arg: Any = None) -> dict[str, str]:
    """Return attributes that make an element call the action of this name, with ``arg`` first."""
    return {"data_action": action} | ({} if arg is None else {"data_arg": json.dumps(arg)})


def flag(value: object) -> str:
    """Write a truth value as ARIA spells it."""
    return "true" if value else "false"
