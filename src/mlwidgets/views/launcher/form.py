"""The launcher's form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import MOST_UPLOAD_BYTES, box, button, menu, upload

_MENUS = {"table": "Table", "target": "Predict", "model": "Model"}
_READING = {
    "sheet": "Sheet",
    "sep": "Separator",
    "decimal": "Decimal mark",
    "header": "First row",
    "encoding": "Encoding",
}


@dataclass(frozen=True)
class Menu:
    """``groups`` holds labels by key, under each heading."""

    groups: Mapping[Any, Any]
    chosen: Any
    hint: str = ""


def form(
    menus: Sequence[Menu],
    variable: str,
    line: str,
    caption: str,
    error: str,
    reading: Html | None,
) -> Html:
    """Draw the form. ``menus`` are those of the table, the target and the model."""
    tip = f"Text, Excel or Parquet, up to {MOST_UPLOAD_BYTES / 1e6:g} MB"
    hint = tag("div.hint", "Choose a table, what to predict, and a model")
    heading = tag("div.heading", tag("div.title", "Open an explorer"), hint)
    fields = [
        _field(label, menu(label, action, None, each.groups, each.chosen), each.hint)
        for (action, label), each in zip(_MENUS.items(), menus, strict=True)
    ]
    keep_as = _field("Keep as", box("Keep as", "variable", None, variable, "word"), "a variable")
    copy = button("Copy", "copy", data_reply=True)
    return join(
        tag("div.top", heading, upload("Upload a file…", "upload", tip)),
        tag("div.choices", fields, keep_as, button("Open", "open", kind="button.primary")),
        reading,
        tag("div.recall", tag("span.hint", caption), tag("code", line), copy),
        error and tag("div.error", error, role="alert"),
    )


def reading_form(name: str, menus: Mapping[str, Menu], unfolded: bool) -> Html:
    """Draw how an upload is read. ``menus`` are by keyword of ``read_table``."""
    fields = (
        tag("div.control", tag("div.label", label), menu(label, "reading", key, m.groups, m.chosen))
        for key, m in menus.items()
        for label in [_READING[key]]
    )
    summary = tag("summary", f"How {name} is read")
    return tag("details.file", summary, tag("div", fields), open=unfolded, data_key=f"file {name}")


def _field(label: str, control: Html, hint: str) -> Html:
    return tag("div.control", tag("div.label", label), control, tag("div.hint.name", hint))
