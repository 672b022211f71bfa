"""One line under the header: the most pressing of the things that the page has to offer."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from mlwidgets.analysis.saving.values import kind_of
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import counted
from mlwidgets.views.diagnostics.advice import on_offer
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import score, typed

Click = tuple[str, str, Any]  #: A label, an action and its argument.
_COUNTED = {"features": "feature", "pins": "pin", "names": "cluster name"}


@dataclass(frozen=True)
class Banner:
    name: str  #: Once dismissed, no banner of this name is shown.
    lead: str  #: In bold.
    text: str
    button: Click | None = None
    link: Click | None = None  #: At the right-hand end.
    tone: str = ""  #: ``"good"``, ``"alert"``, ``"quiet"``, or none.
    urges: bool = True  #: Whether its button is the thing to do next.

    @property
    def html(self) -> Html:
        words = f"{self.lead} {self.text}"
        return tag(
            f"div.banner-line.{self.tone and f'banner-{self.tone}'}",
            tag("span.banner-words", tag("b", self.lead), f" {self.text}", title=words),
            self.button and button(*self.button, "button" + ".primary" * self.urges),
            tag("span.banner-gap"),
            self.link and button(*self.link, "link"),
            button("×", "dismiss", self.name, "dismiss", aria_label="Dismiss"),
            role="status",
        )


def _not_restored(state: State, _: Fit) -> Banner | None:
    if not (notes := state.not_restored):
        return None
    more = (f"{len(notes) - 1} more", "drawer", "Notes") if len(notes) > 1 else None
    return Banner("not restored", "Restored in part.", notes[0].text, link=more, tone="alert")


def _last_tuning(state: State, _: Fit) -> Banner | None:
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


def _taken(state: State, shown: Fit) -> Banner | None:
    if not (state.shows_advice and (taken := state.undoable)) or "advice" in state.dismissed:
        return None
    more, undo = _more_ideas(len(on_offer(state, shown))), ("Undo", "undo_advice", None)
    return Banner("taken", "Now", f"with {taken.words}.", undo, more, "good", urges=False)


def _advice(state: State, shown: Fit) -> Banner | None:
    """The line is there from the first picture, so that nothing moves when advice arrives."""
    if not state.shows_advice:
        return None
    quiet = partial(Banner, "advice", "", tone="quiet")
    if (survey := state.survey) is None:
        if state.advice_paused or state.stopped:
            return quiet(
                "Other ideas are not being tried.", link=("Try them", "pause_advice", False)
            )
        return quiet(
            "Trying other models and settings…", link=("Stop trying", "pause_advice", True)
        )
    if not (found := on_offer(state, shown)):
        tried = f"Tried {counted(survey.tried, 'other idea')}: nothing is clearly better."
        return quiet(tried if survey.tried else "No other ideas could be tested on these rows.")
    best, metric = found[0], found[0].metric
    scores = (
        score(metric, each) for each in (best.before, best.measured.score) if each is not None
    )
    name = f"{metric.label} " * metric.higher_is_better
    text = f"with {best.words}: {name}{' → '.join(scores)} {best.where}"
    take = best.label, "advice", best.words
    return Banner("advice", best.gain, text, take, _more_ideas(len(found) - 1), "good")


def _more_ideas(count: int) -> Click | None:
    return (counted(count, "more idea"), "drawer", "Notes") if count else None


#: Most pressing first. Each takes the state, and the fit that is shown for it.
BANNERS: list[Callable[[State, Fit], Banner | None]] = [
    _not_restored,
    _last_tuning,
    _taken,
    _advice,
]


def banner(state: State, shown: Fit) -> Html:
    offered = (found for source in BANNERS if (found := source(state, shown)))
    return next((each.html for each in offered if each.name not in state.dismissed), Html())
