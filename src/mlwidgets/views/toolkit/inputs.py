"""Buttons, menus and sliders. Each names the action that it calls."""

import base64
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from mlwidgets.models.param import Number
from mlwidgets.views.toolkit.html import Html, flag, join, on, tag
from mlwidgets.views.toolkit.text import shortened, typed
from mlwidgets.views.toolkit.ticks import round_step

T = TypeVar("T")

MOST_UPLOAD_BYTES = 25_000_000


class OutdatedChoiceError(ValueError):
    """A click was on something that the page no longer offers, as the second of two may be."""


def button(label: Any, action: str, arg: Any = None, kind: str = "button", **more: Any) -> Html:
    """Draw a button. ``kind`` is ``"button"``, ``"link"`` or a class of one's own."""
    return tag(f"button.{kind}", label, type="button", **on(action, arg), **more)


def upload(label: str, action: str, tip: str, **more: Any) -> Html:
    """Draw a button that sends a file's ``name``, ``size`` and, if small enough, ``data``."""
    more |= {"aria_label": label.rstrip("…"), "data_most": MOST_UPLOAD_BYTES, **on(action)}
    chooser = tag("input.unseen", type="file", **more)
    return tag("label.button.upload", chooser, label, title=tip)


def uploaded(sent: Mapping[str, Any], instead: str) -> tuple[str, bytes]:
    """Return the name and content of an upload. ``instead`` says how to give a larger file."""
    name = PureWindowsPath(sent["name"]).name
    if "data" not in sent:
        raise ValueError(
            f"{name} is {sent['size'] / 1e6:,.1f} MB, and the limit for an upload is "
            f"{MOST_UPLOAD_BYTES / 1e6:g} MB. {instead}"
        )
    return name, base64.b64decode(sent["data"].partition(",")[2])


def segmented(label: str, action: str, options: Iterable[tuple[Any, str]], chosen: Any) -> Html:
    """Draw a row of buttons, of which one is down. Each passes its key as the action's ``arg``."""
    buttons = (
        button(text, action, key, "segment", aria_pressed=flag(key == chosen))
        for key, text in options
    )
    return tag("div.segments", buttons, role="group", aria_label=label)


def menu(
    label: str, action: str, arg: Any, options: Mapping[Any, Any], chosen: Any, **more: Any
) -> Html:
    """Draw a drop-down list that reports its choice's key, as text. A mapping makes a group."""

    def items(group: Mapping[Any, Any]) -> Iterator[Html]:
        for key, text in group.items():
            if not isinstance(text, Mapping):
                keys.append(str(key))
                is_chosen = keys[-1] == str(chosen)
                yield tag("option", shortened(text, 60), value=str(key), selected=is_chosen)
            elif text:
                yield tag("optgroup", items(text), label=key)

    keys: list[str] = []
    listed = join(items(options))
    other = str(chosen) not in keys and tag("option", "other", selected=True, disabled=True)
    return tag("select.menu", listed, other, aria_label=label, **more, **on(action, arg))


def picked(text: Any, options: Iterable[T]) -> T:
    """Return the option that a control has reported by name."""
    for option in options:
        if str(option) == str(text):
            return option
    raise OutdatedChoiceError(f"{text} is no longer one of the choices.")


def checkbox(
    label: Any, action: str, arg: Any, checked: bool, after: Any = None, **more: Any
) -> Html:
    box = tag("input", type="checkbox", checked=checked, **on(action, arg))
    return tag("label.check", box, tag("span", label), after, **more)


def box(label: str, action: str, arg: Any, value: Any, kind: str = "value", **more: Any) -> Html:
    """Draw a text box that reports what was typed, on Enter or on leaving it."""
    more = {"spellcheck": "false", "autocomplete": "off", **more, **on(action, arg)}
    return tag(f"input.{kind}", type="text", value=typed(value), aria_label=label, **more)


def slider(
    label: str,
    action: str,
    arg: Any,
    value: float | None,
    low: float,
    high: float,
    *,
    integer: bool = False,
    log: bool = False,
    stops: Sequence[float] = (),
) -> Html:
    """Draw a slider. A value beyond its ends, or none, leaves the handle at an end."""
    position = high if value is None else min(max(value, low), high)
    if log and low > 0:
        scale = {"min": math.log10(low), "max": math.log10(high), "step": "any"}
        scale["value"] = math.log10(position)
        scale["data_log"] = "whole" if integer else "real"
    else:
        step = 1 if integer else round_step(high - low or 1, 150)
        first, last = (typed(round(end / step) * step) for end in (low, high))
        scale = {"min": first, "max": last, "step": typed(step), "value": position}
    return tag(
        "input.slider",
        type="range",
        aria_label=label,
        aria_valuetext=typed(position if value is None else value),
        disabled=low >= high,
        data_stops=" ".join(map(typed, stops)) or None,
        **scale,
        **on(action, arg),
    )


def read_number(text: Any, label: str) -> float:
    """Read what a slider or a text box reported, as a number."""
    written = str(text).replace("−", "-").strip()
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", written):  # as the page writes them
        written = written.replace(",", "")
    try:
        value = float(written)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{label} takes a plain number, such as 1500 or 2.5; got {text!r}.")
    return value


def read_value(text: Any, param: Number) -> Any:
    """Read a parameter's value, which may also be a word such as None."""
    special = {str(word).lower(): word for word in param.special}
    if (word := str(text).strip().lower()) in special:
        return special[word]
    number = read_number(text, param.label or param.name)
    return int(number) if param.integer and number % 1 == 0 else number
