"""What became of a scored file: its score, and pictures of the columns that have moved."""

import numpy as np

from mlwidgets.analysis.monitoring.bins import amounts
from mlwidgets.analysis.monitoring.check import FileCheck
from mlwidgets.analysis.monitoring.drift import Drift
from mlwidgets.analysis.scores import headline
from mlwidgets.core.fit import Fit
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.text import number, percent, score

MOST_PICTURES, MOST_LEVELS, BARS = 4, 4, 20


def scored_file(check: FileCheck | None, fit: Fit) -> Html:
    """Draw the check of the last file, for as long as the model is the one that scored it."""
    if check is None or check.key != fit.key:
        return Html()
    drifted = check.drifted or []
    verdict = tag("p", "No column has moved enough to matter.")
    if check.drifted is None:
        verdict = tag("p.hint", "These are too few rows to show whether a column has moved.")
    elif drifted:
        verb = "has" if len(drifted) == 1 else "have"
        key = (tag(f"span.side-key.{side}", side) for side in ("before", "now"))
        words = (
            f"{counted(len(drifted), 'column')} {verb} moved, so take care with the predictions."
        )
        verdict = tag("p", tag("span.moved", words), key)
    rest = [each.column.name for each in drifted[MOST_PICTURES:]]
    return tag(
        "div.scored",
        tag("p", tag("b", check.name), f" · {counted(check.rows, 'row')}. ", _score(check, fit)),
        verdict,
        bool(drifted) and tag("div.drifts", map(_card, drifted[:MOST_PICTURES])),
        bool(rest) and tag("p.hint", f"Also {listed(rest, 6)}."),
        role="status",
    )


def _score(check: FileCheck, fit: Fit) -> Html:
    problem = fit.study.problem
    if check.problem or not problem.task.supervised:
        return join(check.problem)
    if check.score is None:
        target = column_name(fit.study.table.target)
        return tag("span.hint", f"With a column {target}, the predictions are checked against it.")
    metric, top = problem.metric, headline(fit)
    then, rows = (top.test, "on test rows") if len(problem.test) else (top.cv, "cross-validated")
    some = f" on the {check.outcomes:,} with an outcome" * (check.outcomes < check.rows)
    return join(
        f"The {metric.label}{some} is ",
        tag("b", score(metric, check.score)),
        f", against {score(metric, then[metric.name])} {rows}.",
    )


def _card(drift: Drift) -> Html:
    before, now = (each if isinstance(each, str) else number(each) for each in drift.summaries)
    name = column_name(drift.column.name)
    old, new = (amounts(drift.column, values.dropna()) for values in (drift.old, drift.new))
    picture = _levels(drift) if old is None or new is None else _histogram(drift, old, new)
    average = "average " * (not isinstance(drift.summaries[0], str))
    return tag(
        "figure.drift",
        tag("figcaption", tag("b", name), tag("div.hint", f"{average}{before} → {now}")),
        picture,
        title=str(drift),
    )


def _levels(drift: Drift) -> Html:
    def bar(side: str, share: float) -> Html:
        return tag(f"span.{side}", style=f"width:{100 * share:.0f}%", title=percent(share, 0))

    shares = drift.level_shares.head(MOST_LEVELS).itertuples(name=None)
    lines = (
        (tag("span.hint", level), tag("div", bar("before", before), bar("now", now)))
        for level, before, now in shares
    )
    return tag("div.pairs", lines)


def _histogram(drift: Drift, *sides: np.ndarray) -> Html:
    """Draw both on one axis, each to the height of its own tallest bar. Gaps are left out."""
    ends = np.ravel([np.quantile(values, [0.01, 0.99]) for values in sides if len(values)])
    low, high = ends.min(), ends.max()

    def bars(side: str, values: np.ndarray) -> Html:
        counts = np.histogram(values.clip(low, high), BARS, (low, high))[0]
        heights = 100 * counts / (counts.max() or 1)
        return tag("div", (tag(f"span.{side}", style=f"height:{h:.0f}%") for h in heights))

    kind = KINDS[drift.column.kind]
    labels = (
        (kind.numeric and kind.shown(kind.rounded(end, drift.column))) or number(end)
        for end in (low, high)
    )
    axis = tag("div.range-ends.hint", (tag("span", label) for label in labels))
    return join(tag("div.spreads", map(bars, ("before", "now"), sides)), axis)
