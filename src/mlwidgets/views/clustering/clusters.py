"""What is drawn for a clustering: cells, centres, silhouettes, and the clusters in words."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from mlwidgets.analysis.clustering.cells import Cells
from mlwidgets.analysis.clustering.grouping import NOISE
from mlwidgets.analysis.clustering.profile import Feature, Profile
from mlwidgets.analysis.clustering.stability import DOUBTFUL, STABLE
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit import palette
from mlwidgets.views.toolkit.html import Html, flag, join, on, table_row, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.points import handle
from mlwidgets.views.toolkit.scene import Layer, Points, Raster
from mlwidgets.views.toolkit.text import cell, fixed, number, percent

MOST_LISTED = 30
MOST_COLUMNS = 20
Outlines = Mapping[int, tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Roster:
    """The clusters as the page knows them."""

    profile: Profile
    colours: np.ndarray
    names: Mapping[int, str]
    chosen: Collection[int]  #: Those whose rows are selected.
    sampled: bool  #: Sizes are of a preview's rows, and its clusters cannot be renamed.
    stability: np.ndarray | None = None  #: None until it is measured.

    @property
    def listed(self) -> list[int]:
        """Every cluster or, of very many, the largest."""
        numbers, sizes = self.profile.numbers, self.profile.sizes
        largest = set(sorted(numbers, key=lambda n: (n != NOISE, -sizes[n]))[:MOST_LISTED])
        return [n for n in numbers if n in largest]

    def name(self, cluster: int) -> str:
        return self.names.get(cluster) or plain_name(cluster)

    def colour(self, cluster: int) -> int:
        return int(self.colours[cluster])

    def size(self, cluster: int) -> str:
        share = percent(self.profile.share(cluster), 0)
        return f"about {share}" if self.sampled else f"{self.profile.sizes[cluster]:,} · {share}"

    def picker(self, cluster: int, label: Html, kind: str, **more: str) -> Html:
        """Draw a button that selects the cluster's rows."""
        words = f"Select the rows of {self.name(cluster)}"
        marks = {"title": words, "aria_label": words, "aria_pressed": flag(cluster in self.chosen)}
        return button(label, "cluster", cluster, kind, **marks, **more)

    def stable(self, cluster: int) -> Html:
        """Draw a cluster's stability, or keep its place until that is known."""
        value = np.nan if self.stability is None else self.stability[cluster]
        if not math.isfinite(value):
            return tag("span.stable")
        word = "stable" if value >= STABLE else "loose" if value >= DOUBTFUL else "unstable"
        tip = (
            f"Stability {fixed(value, 2)}: its overlap with the most similar cluster, on average, "
            "when the model is fitted again on other draws of the rows"
        )
        kind = "warned" if value < DOUBTFUL else "hint"
        return tag(f"span.stable.{kind}", f"{word} {fixed(value, 2)}", title=tip)

    def remainder(self) -> Html:
        total = len(self.profile.numbers)
        words = f"The {MOST_LISTED} largest of {total:,}; the rest are in .profile."
        return join(total > MOST_LISTED and tag("p.hint", words))


def legend_keys(
    numbers: Iterable[int], colours: np.ndarray, names: Mapping[int, str]
) -> list[tuple[int, str]]:
    """Return the legend's entries. Bare numbers keep it on one line as k changes."""
    return [(int(colours[n]), names.get(n, "noise" if n == NOISE else str(n))) for n in numbers]


def plain_name(cluster: int) -> str:
    return "noise" if cluster == NOISE else f"cluster {cluster}"


@cached
def cell_layer(study: Study, cells: Cells | None, colours: tuple[int, ...]) -> Raster:
    if cells is None:
        return Raster.empty("cells")
    return Raster.of("cells", palette.rgb(np.array(colours))[cells.clusters], 0.14 * cells.depth)


def centre_layers(x: np.ndarray, y: np.ndarray, colours: np.ndarray) -> list[Layer]:
    """Draw each centre as a ring around a dot of its cluster's colour."""
    few, own = len(x) <= MOST_LISTED, colours[: len(x)]
    ring = replace(handle("centres", x, y), area=230 if few else 70)
    inside = tuple(map(palette.colour, own.tolist()))
    return [ring, Points("centre colours", x, y, inside, area=84 if few else 24)]


def silhouette_plot(roster: Roster, outlines: Outlines, mean: float, sampled: bool) -> Html:
    """Draw each cluster's rows side by side, best first, under a line at the mean."""
    title = tag("span.label", "Silhouettes")
    if not math.isfinite(mean):
        why = "Unavailable: they need two clusters or more, and fewer clusters than rows."
        return tag("section", tag("div", title), tag("p.hint.silhouettes", why))
    shown = [n for n in roster.listed if n in outlines]
    low = min([-0.1, *(outlines[n][1][-1] for n in shown)])

    def depth(value: float) -> str:
        return f"{100 * (1 - value) / (1 - low):.1f}"

    def shape(cluster: int) -> Html:
        own, values = outlines[cluster]
        corners = " ".join(f"{i},{depth(value)}" for i, value in enumerate(values.tolist()))
        last, fill = len(values) - 1, palette.colour(roster.colour(cluster))
        area = tag("polygon", points=f"0,{depth(0)} {corners} {last},{depth(0)}", fill=fill)
        tip = tag("title", f"{roster.name(cluster)}: mean silhouette {fixed(own, 2)}")
        drawing = tag("svg", tip, area, viewBox=f"0 0 {last} 100", preserveAspectRatio="none")
        width = f"flex:{100 * roster.profile.share(cluster):.2f}"
        return roster.picker(cluster, drawing, "outline", style=width)

    marks = (
        tag(f"span.level.{kind}", tag("span", number(value, 2)), style=f"top:{depth(value)}%")
        for kind, value in (("", 1), ("", 0), ("average", mean))
    )
    which = "sampled" if sampled else "clustered" if roster.profile.sizes[NOISE] else "all"
    hint = f" of {which} rows · dashed: mean"
    return tag(
        "section",
        tag("div", title, tag("span.hint", hint)),
        tag("div.silhouettes", map(shape, shown), marks),
    )


def cluster_list(roster: Roster) -> Html:
    """List each cluster's name, which can be edited, its size and its sentence."""

    def entry(cluster: int) -> Html:
        name = tag(
            "input.rename",
            type="text",
            value=roster.names.get(cluster, ""),
            placeholder=plain_name(cluster),
            title=f"Rename {plain_name(cluster)}",
            aria_label=f"Name of {plain_name(cluster)}",
            autocomplete="off",
            disabled=roster.sampled,
            **on("rename", cluster),
        )
        brief, full = (roster.profile.sentence(cluster, figures) for figures in (False, True))
        return tag(
            f"li.cluster.{'chosen' * (cluster in roster.chosen)}",
            roster.picker(cluster, palette.swatch(roster.colour(cluster)), "pick"),
            name,
            roster.stable(cluster),
            button(roster.size(cluster), "cluster", cluster, "size.hint", tabindex=-1),
            button(brief, "cluster", cluster, "trait.hint", tabindex=-1, title=full),
        )

    title = tag("span.label", counted(len(roster.profile.sizes) - 1, "cluster"))
    return tag(
        "section",
        tag("div", title, tag("span.hint.invitation", " · click to select, type to rename")),
        tag("ul.clusters", map(entry, roster.listed)),
        roster.remainder(),
    )


def heat_table(roster: Roster, unused: list[Feature]) -> Html:
    """Draw the centres in original units, tinted by their distance from the mean of all rows."""
    profile, listed = roster.profile, roster.listed
    features = sorted(_telling(profile.features, listed), key=profile.features.index)
    others = _telling(unused, listed)
    titles = (
        tag("th.right", column_name(f.name), more, scope="col")
        for group, more in ((features, None), (others, tag("div.hint", "not used")))
        for f in group
    )
    first = tag("th", "Cluster"), tag("th.right", "Rows"), tag("th", "In words")
    head = tag("tr", first, titles)
    rows = (
        table_row(
            roster.picker(n, join(palette.swatch(roster.colour(n)), roster.name(n)), "named"),
            tag("td.right", roster.size(n)),
            tag("td.words", profile.sentence(n)),
            (_heat(feature, n) for feature in features + others),
        )
        for n in listed
    )
    overall = (tag("td.right", _value(feature, feature.overall)) for feature in features + others)
    total = tag("td.right", "" if roster.sampled else f"{profile.sizes.sum():,}")
    foot = tag("tr.hint", tag("th", "all rows", scope="row"), total, tag("td"), overall)
    hint = "Centres in original units. Red is above the mean of all rows, and blue below."
    if any(feature.shares is not None for feature in features + others):
        hint += " Grey is a level that is commoner here."
    if (shown := len(features + others)) < (columns := len(profile.features + unused)):
        hint += f" The {shown} most telling of {columns:,} columns."
    table = tag("table.table.heat", tag("thead", head), tag("tbody", rows, foot))
    return join(tag("div.bar.hint", hint), table, roster.remainder())


def _telling(features: list[Feature], listed: list[int]) -> list[Feature]:
    """Return the features that differ most between these clusters, the most first."""
    order = np.argsort([-np.abs(f.apart[listed]).max() for f in features], kind="stable")
    return [features[i] for i in order[:MOST_COLUMNS]]


def _value(feature: Feature, value: float) -> str:
    if feature.rate:
        return percent(value, 0)
    return number(value, 4) if feature.shares is None else cell(value)


def _heat(feature: Feature, cluster: int) -> Html:
    apart, text = feature.apart[cluster], _value(feature, feature.values[cluster])
    tip = f"{fixed(abs(apart), 1)} standard deviations {'above' if apart > 0 else 'below'} the mean"
    kind = "above" if apart > 0 else "below"
    if feature.shares is not None and feature.usual_shares is not None:
        kind = "common"  # A level has no high or low end.
        text += f" {percent(feature.shares[cluster], 0)}"
        tip = f"{percent(feature.usual_shares[cluster], 0)} of all rows"
    return tag(f"td.right.{kind}", text, title=tip, style=f"--heat:{min(abs(apart), 2) * 24:.0f}%")
