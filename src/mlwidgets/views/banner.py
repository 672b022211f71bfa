"""One line under the header: the most pressing of the things that the page has to offer."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import counted
from mlwidgets.views.diagnostics.advice import on_offer
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import score

Click = tuple[str, str, Any]  #: A label, an action and its argument.
#: Warnings that have a line of their own, or whose line would move the picture during a drag.
UNBANNERED = ("not_restored", "excluded", "moved")
#: Those that come and go with the main slider. They need the line to be there already.
OF_THE_SLIDER = ("underfitting", "overfitting", "baseline")


@dataclass(frozen=True)
class Banner:
    name: str  #: Once dismissed, no banner of this name is shown.
    lead: str  #: In bold.
    text: str
    buttons: tuple[Click, ...] = ()
    link: Click | None = None  #: At the right-hand end.
    tone: str = ""  #: ``"good"``, ``"alert"``, ``"quiet"``, or none.
    urges: bool = True  #: Whether its button is the thing to do next.

    @property
    def html(self) -> Html:
        words = f"{self.lead} {self.text}"
        return tag(
            f"div.banner-line.{self.tone and f'banner-{self.tone}'}",
            tag("span.banner-words", tag("b", self.lead), f" {self.text}", title=words),
            (button(*click, "button" + ".primary" * self.urges) for click in self.buttons),
            tag("span.banner-gap"),
            self.link and button(*self.link, "link"),
            button("×", "dismiss", self.name, "dismiss", aria_label="Dismiss"),
            role="status",
        )


def _not_restored(state: State, _: Fit) -> Banner | None:
    if not (notes := state.not_restored):
        return None
    more = (f"{len(notes) - 1} more", "drawer", "notes") if len(notes) > 1 else None
    return Banner("not restored", "Restored in part.", notes[0].text, link=more, tone="alert")


def _last_tuning(state: State, _: Fit) -> Banner | None:
    if (offer := state.offer) is None:
        return None
    then = offer.saved
    days = (datetime.now().date() - then.date()).days
    day = {0: "today", 1: "yesterday"}.get(days, f"{then.day} {then:%b %Y}")
    text, restore = f"from {day} at {then:%H:%M}: {offer.words}", ("Restore", "last_tuning", None)
    return Banner("last tuning", "Your last tuning,", text, (restore,))


def _note(state: State, shown: Fit) -> Banner | None:
    """Show the first question, or else the first warning, that has not been put away."""
    hidden = UNBANNERED if state.shows_advice else UNBANNERED + OF_THE_SLIDER
    warnings = [note for note in state.notes if note.warning and note.kind not in hidden]
    for note in warnings if state.refit is None else ():
        if (name := f"{note.kind} {note.column}") not in state.dismissed:
            clicks = [(fix.label, "fix", fix.key) for fix in note.answers]
            ideas = on_offer(state, shown) if note.kind in OF_THE_SLIDER else []
            clicks += [(f"Try {idea.words}", "advice", idea.measured.idea.key) for idea in ideas]
            more = (f"{len(warnings) - 1} more", "drawer", "notes") if len(warnings) > 1 else None
            shown_clicks = tuple(clicks[: 2 if note.question else 1])
            return Banner(name, "", note.text, shown_clicks, more, "alert", urges=False)
    return None


def _taken(state: State, shown: Fit) -> Banner | None:
    words, key = state.taken or ("", None)
    if not (state.shows_advice and key == state.fit.key) or "advice" in state.dismissed:
        return None
    more, undo = _more_ideas(len(on_offer(state, shown))), ("Undo", "undo", None)
    return Banner("taken", "Now", f"with {words}.", (undo,), more, "good", urges=False)


def _advice(state: State, shown: Fit) -> Banner | None:
    """Show the best idea. The line is there from the start, so nothing moves when one comes."""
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
    if not (ideas := on_offer(state, shown)):
        tried = f"Tried {counted(survey.tried, 'other idea')}: nothing is clearly better."
        return quiet(tried if survey.tried else "No other ideas could be tested on these rows.")
    best, metric = ideas[0], ideas[0].metric
    scores = (
        score(metric, each) for each in (best.before, best.measured.score) if each is not None
    )
    name = f"{metric.label} " * (metric.higher_is_better or metric.is_gain)
    text = f"with {best.words}: {name}{' → '.join(scores)} {best.where}"
    take = best.label, "advice", best.measured.idea.key
    return Banner("advice", best.gain, text, (take,), _more_ideas(len(ideas) - 1), "good")


def _more_ideas(count: int) -> Click | None:
    return (counted(count, "more idea"), "drawer", "notes") if count else None


#: Most pressing first. Each takes the state, and the fit that is shown for it.
BANNERS: list[Callable[[State, Fit], Banner | None]] = [
    _not_restored,
    _last_tuning,
    _note,
    _taken,
    _advice,
]


def banner(state: State, shown: Fit) -> Html:
    offered = filter(None, (source(state, shown) for source in BANNERS))
    return next((each.html for each in offered if each.name not in state.dismissed), Html())
