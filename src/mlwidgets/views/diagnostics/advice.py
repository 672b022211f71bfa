"""The ideas that are on offer, as the Notes drawer lists them."""

from mlwidgets.analysis.advice.offers import Advice, offers
from mlwidgets.core.fit import Fit
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button


def on_offer(state: State, shown: Fit) -> list[Advice]:
    return offers(state.survey, shown) if state.survey and state.shows_advice else []


def idea_list(state: State, shown: Fit) -> Html:
    items = []
    for each in on_offer(state, shown):
        take = button(each.label, "advice", each.measured.idea.key)
        items.append(tag("li.note.idea", tag("span", each.note.text), take))
    return tag("ul.notes", items, aria_label="Ideas") if items else Html()
