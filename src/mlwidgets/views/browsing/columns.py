"""The Columns drawer: a first look at each column, with its type and role."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from mlwidgets.analysis.browsing.first_look import (
    SAMPLED_ROWS,
    ColumnSummary,
    column_summary,
    ranked_columns,
)
from mlwidgets.analysis.browsing.paging import PAGE_COLUMNS
from mlwidgets.analysis.geometry.axes import OTHER, Axis
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.columns import EXACT_DISTINCT, Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.cache import cached
from mlwidgets.views.browsing.features import MOST_PLAIN, relevance_bar, search_box
from mlwidgets.views.browsing.rows import pager
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.state import State
from mlwidgets.views.toolkit import points
from mlwidgets.views.toolkit.html import Html, join, table_row, tag
from mlwidgets.views.toolkit.inputs import button, menu
from mlwidgets.views.toolkit.palette import colour
from mlwidgets.views.toolkit.text import cell, number, percent

_ROLES = {"": "left out", "feature": "feature"}
WIDTH, HEIGHT = 140, 24  #: Of a histogram, in pixels.


@dataclass(frozen=True)
class _Target:
    """How the target is drawn: as one figure on an axis that all columns share, or as classes."""

    heading: Html
    styles: list[int]
    place: int | None = None  #: The column of the means that is drawn, unless all are stacked.
    write: Callable[[float], str] = number


def columns_drawer(state: State, fit: Fit) -> Html:
    study, typed = fit.study.whole, state.look.feature_filter
    names = list(ranked_columns(study))
    is_long = len(names) > MOST_PLAIN
    names = typed.matching(names) if is_long else names
    start = state.paging.first_column if state.paging.first_column < len(names) else 0
    words = "Ranked by how much each explains of the target by itself. " * study.task.supervised
    words += "Click a name to put it on the picture." * (not study.task.forecasts)
    words += f" Bars are of {SAMPLED_ROWS:,} sampled rows." * (len(study.table.data) > SAMPLED_ROWS)
    bar = tag(
        "div.bar.paging",
        is_long and search_box("Find a column", len(ranked_columns(study)), typed),
        pager("column", start, PAGE_COLUMNS, len(names)),
        tag("span.hint", words),
    )
    return join(bar, _table(study, tuple(names[start:][:PAGE_COLUMNS]), state.refit is not None))


@cached
def _table(study: Study, names: tuple[Hashable, ...], by_label: bool) -> Html:
    table, shares, supervised = study.table, ranked_columns(study), study.task.supervised
    names = (table.target,) * (table.target is not None) + names
    summaries = {name: column_summary(study, name) for name in names}
    target = _target(study, by_label)
    means = [s.means[:, target.place or 0] for s in summaries.values() if s.means is not None]
    axis = Axis.around("", np.concatenate([[], *means]), 0.1)
    largest, rows = max(filter(None, shares.values()), default=1), []
    for name, summary in summaries.items():
        column, label, share = table.columns[name], column_name(name), shares.get(name)
        used, kinds = name in study.features, {kind: kind for kind in KINDS}
        is_plotted = used and not study.task.forecasts
        title = button(label, "plot_column", name, "link", title=label) if is_plotted else label
        tip = share is not None and f"Explains {percent(share, 0)} of the target's variance"
        role = menu(f"Role of {label}", "feature", name, _ROLES, "feature" * used)
        why = "gives the target away" if name in study.leaks_left_out else column.left_out
        cells = (
            tag("td", _spread(column, summary)),
            supervised and tag("td", _trend(summary, target, axis)),
            tag("td.right", f"{column.n_missing:,}" if column.n_missing else tag("span.hint", 0)),
            tag("td", menu(f"Type of {label}", "kind", name, kinds, column.kind)),
            tag("td", tag("b", "target") if name == table.target else role),
            tag("td.hint", not used and why),
        )
        bar = share is not None and tag("div", relevance_bar(share, largest), title=tip)
        rows.append(table_row([tag("div.column-name", title), bar], cells))
    heads = [("th", "column"), ("th", "values"), *[("th", target.heading)] * supervised]
    heads += [("th.right", "gaps"), ("th", "type"), ("th", "role")]
    head = tag("tr", (tag(*each, scope="col") for each in heads), tag("td"))
    return tag("table.table.first-look", tag("thead", head), tag("tbody", rows))


def _target(study: Study, by_label: bool) -> _Target:
    if not study.task.has_classes:
        rate = f" per {column_name(study.exposure)}" * (study.exposure is not None)
        return _Target(join(f"mean {column_name(study.table.target)}{rate}"), [0], 0)
    key = Key.of(study, by_label)
    if len(key.names) == 2:
        heading = join("share of ", key.names[key.positive])
        return _Target(heading, key.styles, key.positive, lambda share: percent(share, 0))
    legend = points.legend(zip(key.styles, key.names, strict=True))
    return _Target(tag("div.classes-key", (caption.html for caption in legend)), key.styles)


def _spread(column: Column, summary: ColumnSummary) -> Html:
    """Draw a histogram over its range, or a list of levels with their shares."""
    many = column.distinct > EXACT_DISTINCT
    values = f"over {EXACT_DISTINCT:,} values" if many else counted(column.distinct, "value")
    if summary.span is None:
        if column.left_out and summary.means is None:
            return tag("span.hint", values)
        shown = KINDS[column.kind].shown
        names = ((level is not OTHER and shown(level)) or cell(level) for level in summary.levels)
        lines = (
            tag("li", tag("span", name), percent(share, 0), style=f"background-size:{share:.0%}")
            for name, share in zip(names, summary.shares.tolist(), strict=True)
        )
        return tag("ul.level-list", lines, title=values)
    step, heights = WIDTH / len(summary.shares), summary.shares / (summary.shares.max() or 1)
    bars = "".join(
        f"M{place * step:.1f},{HEIGHT}v-{max(height * HEIGHT, 1):.1f}h{step - 1:.1f}V{HEIGHT}z"
        for place, height in enumerate(heights.tolist())
        if height
    )
    low, high = (KINDS[column.kind].shown(end) or _rounded(end) for end in summary.span)
    ends = _ends(low, "log" * summary.log, high)
    return tag("div", _drawing(tag("path.bars", d=bars)), ends, title=values)


def _trend(summary: ColumnSummary, target: _Target, axis: Axis) -> Html:
    """Draw the target beside each level, or along a number from low to high."""
    if summary.means is None:
        return Html()
    means, gaps = summary.means[:-1], summary.means[-1]
    if target.place is None:
        stacks = (tag("li", _stacked(shares, target.styles)) for shares in means)
        return tag("ul.level-list.stacks" if summary.span is None else "ul.bands.stacks", stacks)
    values, paint = means[:, target.place], f"color:{colour(target.styles[target.place])}"
    places = axis.fraction(values).tolist()
    if summary.span is None:
        lines = (
            tag("li", math.isfinite(at) and _dot(at, paint), target.write(value))
            for at, value in zip(places, values.tolist(), strict=True)
        )
        drawn = tag("ul.level-list.means", lines)
    else:
        along = zip(np.linspace(2, WIDTH - 2, len(places)), places, strict=True)
        line = " ".join(f"{x:.0f},{(1 - y) * HEIGHT:.1f}" for x, y in along if np.isfinite(y))
        known = values[np.isfinite(values)].tolist() or [np.nan]
        ends = _ends(target.write(known[0]), "", target.write(known[-1]))
        drawn = join(_drawing(tag("polyline", points=line, style=paint)), ends)
    gap = gaps[target.place]
    return join(
        drawn, math.isfinite(gap) and tag("div.extent", f"where missing: {target.write(gap)}")
    )


def _rounded(value: float) -> str:
    return number(value, 4).replace(",", "," * bool(abs(value) >= 1e4))  # A year has no comma.


def _stacked(shares: np.ndarray, styles: list[int]) -> Html:
    parts = ((share, styles[place]) for place, share in enumerate(shares.tolist()) if share > 0.01)
    return join(tag("i", style=f"flex:{s:.2f};background:{colour(style)}") for s, style in parts)


def _dot(place: float, paint: str) -> Html:
    return tag("span", tag("i", style=f"left:{place:.0%};{paint}"))


def _drawing(content: Html) -> Html:
    return tag("svg", content, width=WIDTH, height=HEIGHT, aria_hidden="true")


def _ends(*words: str) -> Html:
    return tag("div.extent", (tag("span", each) for each in words))
