"""A forecast in figures: its next values, and the list of its series."""

import numpy as np
import pandas as pd

from mlwidgets.analysis.forecasting.future import forecast
from mlwidgets.analysis.forecasting.results import history, series_errors
from mlwidgets.core.fit import Fit
from mlwidgets.views.drawers import table
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, flag, join, table_row, tag
from mlwidgets.views.toolkit.inputs import box, button
from mlwidgets.views.toolkit.text import NONE, number, score

TOTAL = ""  #: In place of a series' name.
MOST_SERIES, MOST_ROWS = 60, 200


def next_values(fit: Fit, lines: pd.DataFrame) -> Html:
    """List the first periods of the forecast in the picture."""
    series = history(fit).series
    ahead = lines[["predicted", "low", "high"]].dropna().head(2 if len(series.names) > 1 else 10)
    rows = [
        table_row(
            series.when(period),
            tag("td.right", tag("b", number(middle))),
            tag("td.right.hint", f"{number(low)} to {number(high)}"),
        )
        for period, middle, low, high in ahead.itertuples()
    ]
    return join(tag("div.label", "Forecast"), tag("table.next", tag("tbody", rows)))


def series_list(state: State, fit: Fit, chosen: str) -> Html:
    """List the series that match the search, those with the largest error first."""
    errors, metric, search = (
        series_errors(fit),
        history(fit).metric,
        state.look.feature_filter.search,
    )
    words = search.casefold().split()
    names = [name for name in errors.index if all(word in name.casefold() for word in words)]

    def line(name: str, label: str, *figures: Html) -> Html:
        cells = tag("span", label), figures
        return button(cells, "show_series", name, "spot", aria_pressed=flag(name == chosen))

    lines = [line(TOTAL, "Total")]
    for name, own, naive in errors.loc[names[:MOST_SERIES]].itertuples():
        ratio = f"{own / naive:.2f}×" if naive > 0 and np.isfinite(own) else NONE
        figure = tag("span.hint", score(metric, metric.as_error(own)))
        lines.append(line(name, name, figure, tag("b" if own > naive else "span.hint", ratio)))
    if len(names) > MOST_SERIES:
        lines.append(tag("p.hint", f"Search for the other {len(names) - MOST_SERIES:,}."))
    more = {"placeholder": f"Find among {len(errors):,}…", "data_live": True}
    hint = tag("span.hint", f"{metric.error_label} · against naive")
    return tag(
        "div.series",
        tag("div.control-head", tag("span.label", "Worst first"), hint),
        not state.look.private and box("Find a series", "find", None, search, "search", **more),
        tag("div.checks", lines, not names and tag("p.hint", "No series has that name.")),
    )


def forecast_drawer(state: State, fit: Fit) -> Html:
    frame = forecast(fit)
    rest = f"The first {MOST_ROWS} of {len(frame):,} rows. Save has them all."
    return join(len(frame) > MOST_ROWS and tag("p.hint", rest), table(frame.head(MOST_ROWS)))
