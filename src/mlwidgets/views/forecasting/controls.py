"""The rail of a forecast: its horizon, what is known of other columns, and its series."""

from collections.abc import Collection

from mlwidgets.analysis.forecasting.results import history
from mlwidgets.analysis.settings import public_name, setting
from mlwidgets.core.findings.series import series_candidates
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name
from mlwidgets.views.rail import auto_mark, control, controlled, framed
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import checkbox, menu

ROLES = {"": "left out", "seen": "as last seen", "known": "known ahead"}
MOST_LISTED = 40


def forecast_rail(fit: Fit, only: Collection[str] | None) -> Html:
    past, params = history(fit), controlled(fit)
    layout, main = past.panel.layout, public_name(fit.algorithm.swept or "")
    controls = {}
    for name, param in params.items():
        is_auto = name == main and fit.auto_param is not None
        mark = auto_mark(name, is_auto) if name == main and fit.algorithm.tuned else Html()
        controls[name] = control(name, param, setting(fit, name), mark=mark)
    roles = []
    for column in past.usable[:MOST_LISTED]:
        role = "known" if column in layout.known else "seen" * (column in layout.columns)
        chooser = menu(f"Use of {column_name(column)}", "role", column, ROLES, role)
        roles.append(tag("div.role", tag("span", column_name(column), title=column), chooser))
    if roles:
        controls["features"] = framed("features", "Other columns", Html(), tag("div.checks", roles))
    if names := dict.fromkeys([*layout.series, *series_candidates(fit.study.findings)]):
        ticks = (checkbox(column_name(n), "series", n, n in layout.series) for n in names)
        controls["series"] = framed("series", "Series", Html(), tag("div.checks", ticks))
    if only is not None:
        return join(controls[name] for name in only if name in controls)
    first = [controls.pop(name) for name in ("horizon", main, "features") if name in controls]
    more = tag("details.more", tag("summary", "More settings"), controls.values(), data_key="more")
    return join(first, more)
