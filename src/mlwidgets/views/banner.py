"""One line under the header: the most pressing of the things that the page has to offer."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mlwidgets.analysis.saving.values import kind_of
from mlwidgets.data.naming import counted
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import typed

Click = tuple[str, str, Any]  #: A label, an action and its argument.
_COUNTED = {"features": "feature", "pins": "pin", "names": "cluster name"}


@dataclass(frozen=True)
class Banner:
    name: str  #: Once dismissed, no banner of this name is shown.
    lead: str  #: In bold.
    text: str
    button: Click | None = None
    link: Click | None = None  #: At the right-hand end.
    tone: str = ""  #: ``"good"``, ``"alert"``, or neither.

    @property
    def html(self) -> Html:
        words = f"{self.lead} {self.text}"
        return tag(
            f"div.banner-line.{self.tone and f'banner-{self.tone}'}",
            tag("span.banner-words", tag("b", self.lead), f" {self.text}", title=words),
            self.button and button(*self.button, "button.primary"),
            tag("span.banner-gap"),
            self.link and button(*self.link, "link"),
            button("×", "dismiss", self.name, "dismiss", aria_label="Dismiss"),
            role="status",
        )


def _not_restored(state: State) -> Banner | None:
    if not (notes := state.not_restored):
        return None
    more = (f"{len(notes) - 1} more", "drawer", "Notes") if len(notes) > 1 else None
    return Banner("not restored", "Restored in part.", notes[0].text, link=more, tone="alert")


def _last_tuning(state: State) -> Banner | None:
    if (offer := state.offer) is None:
        return None
    then = offer.saved.astimezone()
    days = (datetime.now().date() - then.date()).days
    day = {0: "today", 1: "yesterday"}.get(days, f"{then.day} {then:%b %Y}")
    text = f"from {day} at {then:%H:%M}: " + ", ".join(map(_difference, offer.differences.items()))
    return Banner("last tuning", "Your last tuning,", text, ("Restore", "last_tuning", None))


def _difference(setting: tuple[str, Any]) -> str:
    name, value = setting
    if name in _COUNTED and isinstance(value, list):
        return counted(len(value), _COUNTED[name])
    if name in ("excluded", "moved") and value is not None:
        rows = value.get("items", ()) if kind_of(value) else value
        return f"{counted(len(rows), 'row')} {name}"
    if isinstance(value, list | dict):
        return f"other {name}"
    return value if name == "model" else f"{name} = {typed(value)}"


#: Most pressing first.
BANNERS: list[Callable[[State], Banner | None]] = [_not_restored, _last_tuning]


def banner(state: State) -> Html:
    offered = (found for source in BANNERS if (found := source(state)))
    return next((each.html for each in offered if each.name not in state.dismissed), Html())
