"""The list of features, and the pages of the Rows drawer."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from mlwidgets.analysis.browsing.paging import PAGE_COLUMNS, PAGE_ROWS, other_columns
from mlwidgets.views.browsing.features import MOST_PLAIN, FeatureFilter, listed, top
from mlwidgets.views.browsing.interactions import partners
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.inputs import picked, read_number
from mlwidgets.widgets.shell.actions import action


@action
def on_feature(state: State, name: Any, used: Any) -> State:
    study = state.fit.study
    ticked = state.look.feature_filter.ticked(study)
    return _using(state, {n for n in study.table.columns if (used if n == name else n in ticked)})


@action
def on_find(state: State, _: Any, text: str) -> State:
    return state.looking(feature_filter=replace(state.look.feature_filter, search=str(text)))


@action
def on_tick(state: State, which: str, _: Any) -> State:
    """Tick the top features, or ``all`` or ``none`` of those that the search has found."""
    study, feature_filter = state.fit.study, state.look.feature_filter
    if which == "top":
        return _using(on_find(state, None, ""), set(top(study)))
    ticked, matches = feature_filter.ticked(study), set(feature_filter.matching(listed(study)))
    if which == "all":
        return _using(state, ticked | (matches & {*study.usual_features}))
    return _using(state, ticked - matches)


def _using(state: State, names: set[Hashable]) -> State:
    """Use these features. The picture keeps its view, however few are left."""
    study, search = state.fit.study, state.look.feature_filter.search
    if not names and len(listed(study)) > MOST_PLAIN:
        return state.looking(feature_filter=FeatureFilter(search, study.features))
    if state.seen and study.task.supervised:
        state = state.looking(view=state.look.view or state.seen.view)
    state = state.looking(feature_filter=FeatureFilter(search))
    return state.set(features=[name for name in study.table.columns if name in names])


@action
def on_cross(state: State, _: Any, name: str) -> State:
    """Pick the first feature of a pair, or the second, which adds the pair. Empty starts again."""
    study, listing = state.fit.study, state.look.feature_filter
    offered = partners(study, first := [n for n in listing.crossing if n in study.features])
    pair = (*first, picked(name, offered)) if name else ()
    state = state.looking(feature_filter=replace(listing, crossing=pair[: len(pair) % 2]))
    if len(pair) < 2:
        return state
    if not study.task.has_classes:  # The Fit view then shows the pair, along its number.
        state = state.looking(axes=(min(pair, key=study.problem.categories.__contains__),))
    return state.set(interactions=[*study.options.interactions, pair])


@action
def on_monotone(state: State, choice: str | None, picked_in_menu: str) -> State:
    """Set a feature's direction, from text such as ``-1:age``. With 0 it is free again."""
    sign, _, name = (choice or picked_in_menu or "").partition(":")
    if not sign:
        return state
    study = state.fit.study
    column = picked(name, [*study.features, *study.options.monotone])
    return state.set(monotone={**study.options.monotone, column: int(sign)})


@action
def on_uncross(state: State, names: list[str], _: Any) -> State:
    pairs = state.fit.study.options.interactions
    return state.set(interactions=[pair for pair in pairs if list(map(str, pair)) != names])


@action
def on_sort(state: State, name: str, _: Any) -> State:
    """Sort by a column: up, then down, then in the table's order."""
    paging, again = state.paging, state.paging.by == name
    by = None if again and paging.descending else name
    descending = again and not paging.descending
    return replace(state, paging=replace(paging, by=by, descending=descending, start=0))


@action
def on_turn(state: State, arg: list[Any], _: Any) -> State:
    what, pages = arg
    start, size, count = _extent(state, what)
    return _from(state, what, start + pages * size) if start + pages * size < count else state


@action
def on_go_to(state: State, what: str, text: Any) -> State:
    _, size, count = _extent(state, what)
    wanted = int(read_number(text, f"The first {what}")) - 1
    return _from(state, what, wanted if wanted < count else count - size)


def _extent(state: State, what: str) -> tuple[int, int, int]:
    """Return the first row or column that is shown, how many are, and how many there are."""
    fit = state.seen.fit if state.seen else state.fit
    if what == "column":
        return state.paging.first_column, PAGE_COLUMNS, len(other_columns(fit.study))
    count = len(state.selection.rows(fit)) or len(fit.study.table.data)
    return state.paging.first_row(state.selection, count), PAGE_ROWS, count


def _from(state: State, what: str, start: int) -> State:
    paging, start = state.paging, max(start, 0)
    if what == "column":
        return replace(state, paging=replace(paging, first_column=start))
    return replace(state, paging=replace(paging, start=start, of=state.selection))
