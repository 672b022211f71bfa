"""What acting on the top rows finds, and what that earns."""

from mlwidgets.analysis.classification.thresholds import Tradeoff
from mlwidgets.core.study import Study
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.toolkit.html import Html, table_row, tag
from mlwidgets.views.toolkit.inputs import box
from mlwidgets.views.toolkit.text import number, percent


def top_rows(study: Study, curve: Tradeoff, point: int, key: Key) -> Html:
    """Draw the box for the top N, and the curve's counts scaled to the rows of the table."""
    n_rows, cost = len(study.table.data), study.problem.cost
    found, there = curve.hits[[point, -1]] * n_rows / curve.rows
    field = box("Top rows", "top_rows", None, curve.top(point, n_rows), title="A count, or a %")
    sought = tag("span", "Finds ", key.sought)
    lines = [
        (sought, f"{found:,.0f} of {there:,.0f}", percent(curve.recall[point], 0)),
        ("By chance", f"{there * curve.flagged[point]:,.0f}", percent(curve.flagged[point], 0)),
    ]
    rows = [table_row(label, tag("td.hint", hint), tag("td", end)) for label, hint, end in lines]
    if cost:
        nobody, everyone, own = curve.measured(cost)[[0, -1, point]] * n_rows
        rows += [_earnings(nobody - own, "nobody"), _earnings(everyone - own, "everyone")]
    return tag(
        "section",
        tag("label.top-rows", tag("span.label", "Call the top"), field, f"of {n_rows:,} rows"),
        tag("table.rates", rows),
        tag("p.hint", "Expected, from training rows scored by a model that never saw them."),
    )


def _earnings(saved: float, called: str) -> Html:
    saved = round(saved, 6)
    words = "Loses " if saved < 0 else "Earns ", tag("span.hint", f"against calling {called}")
    return tag("tr", tag("th", words, scope="row", colspan=2), tag("td", number(abs(saved))))
