"""A small HTML builder. Text is escaped unless it was built here."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

_VOID = {"input", "img", "link", "meta"}


class Html(str):
    """Markup that is safe to put in a page."""


def join(*children: Any) -> Html:
    """Children may be markup, text, numbers or iterables of them. None and False are skipped."""
    parts = []
    for child in children:
        if isinstance(child, Html):
            parts.append(str(child))
        elif isinstance(child, Iterable) and not isinstance(child, str | bytes):
            parts.append(join(*child))
        elif child is not None and child is not False:
            # The entity keeps MathJax, and anything else that reads the source, off a "$".
            parts.append(escape(str(child)).replace("$", "&#36;"))
    return Html("".join(parts))


def tag(spec: str, *children: Any, **attributes: Any) -> Html:
    """``tag("p.hint", text, aria_label=…)``. Each class in ``spec`` gets the prefix ``mlw-``."""
    name, *classes = spec.split(".")
    if names := " ".join(f"mlw-{word}" for word in classes if word):
        attributes["class"] = names
    written = "".join(
        f" {key.replace('_', '-')}" + ("" if value is True else f'="{escape(str(value))}"')
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    closing = "" if name in _VOID else f"{join(*children)}</{name}>"
    return Html(f"<{name}{written}>{closing}")


def on(action: str, arg: Any = None) -> dict[str, str]:
    """Attributes that make an element call ``on_<action>`` in Python, with ``arg`` first."""
    return {"data_action": action} | ({} if arg is None else {"data_arg": json.dumps(arg)})


def flag(value: object) -> str:
    """A truth value as ARIA spells it."""
    return "true" if value else "false"
