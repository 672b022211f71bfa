"""The list of features. A long one is ranked, and can be searched and ticked wholesale."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from mlwidgets.analysis.geometry.ranking import relevance
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import box, button, checkbox

MOST_PLAIN = 8  #: So many are listed in the table's order.
MOST_LISTED = 120
RANKED = "By what each tells of the target on the training rows, beyond what the others tell"


@dataclass(frozen=True)
class FeatureFilter:
    """What the user is doing in the list."""

    search: str = ""
    #: The features at a click on "none". A model needs one, so they stay until the next tick.
    cleared: tuple[Hashable, ...] = ()
    crossing: tuple[Hashable, ...] = ()  #: The first feature of a pair that is being picked.

    def ticked(self, study: Study) -> set[Hashable]:
        return set() if self.cleared == study.features else set(study.features)

    def matching(self, names: Iterable[Hashable]) -> list[Hashable]:
        words = self.search.casefold().split()
        return [n for n in names if all(w in column_name(n).casefold() for w in words)]


@cached
def listed(study: Study) -> dict[Hashable, float | None]:
    """Return the columns on offer, in order, with their relevance if they are ranked."""
    table, used = study.table, set(study.features)
    offered = dict.fromkeys(
        name
        for name, column in table.columns.items()
        if name not in (table.target, *study.row_columns) and (name in used or not column.left_out)
    )
    if len(offered) <= MOST_PLAIN or not study.task.supervised:
        return offered
    shares = relevance(study)
    ranked = {name: share for name, share in shares.items() if name in offered}
    return {**ranked, **{name: None for name in offered if name not in shares}}


def top(study: Study) -> list[Hashable]:
    """Return the features that "keep the top" keeps; none if the list is not ranked."""
    ranked = [name for name, share in listed(study).items() if share is not None]
    return ranked[: 10 if len(ranked) > 15 else 5]


@cached
def feature_list(study: Study, feature_filter: FeatureFilter) -> tuple[Html, Html]:
    """Draw what stands beside the list's label, and the list."""
    shares, ticked = listed(study), feature_filter.ticked(study)
    long, best = len(shares) > MOST_PLAIN, top(study)
    names = feature_filter.matching(shares) if long else list(shares)
    largest = shares[best[0]] if best else 0
    lines = []
    for name in names[:MOST_LISTED]:
        bar = relevance_bar(shares[name], largest) if largest else None
        lines.append(checkbox(column_name(name), "feature", name, name in ticked, bar, title=name))
    if len(names) > MOST_LISTED:
        lines.append(tag("p.hint", f"Search for the other {len(names) - MOST_LISTED:,}."))
    lines = lines or [tag("p.hint", "No column has that name.")]
    checks = tag(f"div.checks.{'long' * long}", lines, role="group", aria_label="Features")
    count = f"{len(ticked):,} of {len(shares):,}" if ticked else "tick one to refit"
    if not long:
        return tag("span.hint", count) if len(shares) > 5 else Html(), checks
    ranked = bool(best) and len(ticked) == len(shares)
    beside = tag("span.hint", "by relevance" if ranked else count, title=RANKED if best else None)
    search = search_box("Find a feature", len(shares), feature_filter)
    links = (
        button("all", "tick", "all", "link", aria_label="Tick all"),
        button("none", "tick", "none", "link", aria_label="Tick none"),
        bool(best) and button(f"keep the top {len(best)}", "tick", "top", "link", title=RANKED),
    )
    return beside, join(search, checks, tag("div.ticks", links))


def search_box(label: str, count: int, feature_filter: FeatureFilter) -> Html:
    more = {"placeholder": f"Find among {count:,}…", "data_live": True}
    return box(label, "find", None, feature_filter.search, "search", **more)


def relevance_bar(share: float | None, largest: float) -> Html:
    """Draw a bar as long as the root of the share, which is in the target's own units."""
    return tag("i.relevance", style=f"background-size:{((share or 0) / largest) ** 0.5:.0%} 100%")
