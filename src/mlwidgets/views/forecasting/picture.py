"""History, back-tests and the forecast with its band; and the error at each step ahead."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mlwidgets.analysis.forecasting.future import forecast, outlook
from mlwidgets.analysis.forecasting.results import back_tests, history, step_errors, total
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name, counted
from mlwidgets.data.parsing.cleaning import to_years
from mlwidgets.models.forecasting.backtest import LEVEL
from mlwidgets.models.forecasting.lags import by_season, known_mean
from mlwidgets.views.drawers import tooltip
from mlwidgets.views.forecasting.side import TOTAL, forecast_drawer, next_values, series_list
from mlwidgets.views.stage import Drawer, Stage, View, view_switch
from mlwidgets.views.state import Picture, State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.palette import INK, MUTED, colour
from mlwidgets.views.toolkit.scene import Caption, Layer, Line, Plot, Points, Scene, band
from mlwidgets.views.toolkit.text import percent, shortened

VIEWS = {"recent": "Recent", "history": "All history"}
MOST_POINTS, MOST_DOTS = 1_500, 30
FORECAST, TESTED = 0, 1  #: Places in the palette.


def lines_of(fit: Fit, name: str) -> pd.DataFrame:
    """Return a series, or the total, by period: ``actual``, ``back-test`` and the forecast."""
    past, tests = history(fit), back_tests(fit)
    panel, end = past.panel, past.panel.y.shape[1]
    number = past.series.names.index(name) if name in past.series.names else None
    pick = (lambda x: total(x)[..., 0, :]) if number is None else lambda x: x[..., number, :]
    lines = pd.DataFrame(np.nan, range(len(panel.periods)), ["actual", "back-test", "origin"])
    lines.iloc[:end, 0], drawn_from = pick(panel.y), end
    for origin, values in zip(past.origins[::-1], pick(tests.predicted)[::-1], strict=True):
        if origin + len(values) < drawn_from:  # Those that overlap a later one are not drawn.
            drawn_from = origin + 1
            lines.iloc[drawn_from : drawn_from + len(values), 1:] = np.c_[
                values, 0 * values + origin
            ]
    ahead, n = forecast(fit, as_total=number is None), len(panel.steps)
    if number is not None:
        live = np.repeat(np.flatnonzero(np.isfinite(outlook(fit)[1][:, 0])), n)
        ahead = ahead[live == number]
    ahead = ahead[["predicted", "low", "high"]].set_axis((end - 1 + panel.steps)[: len(ahead)])
    return lines.join(ahead[~ahead.index.duplicated()]).set_axis(panel.periods)


def draw(view: str, state: State, fit: Fit) -> Picture:
    past, target = history(fit), column_name(fit.study.table.target)
    panel, series = past.panel, past.series
    is_panel, end = len(series.names) > 1, panel.y.shape[1]
    name = state.look.series if state.look.series in series.names else TOTAL
    whole = lines_of(fit, name)
    start = max(0, end - max((end - past.origins[0]) * 5 // 4, 24)) if view == "recent" else 0
    lines, dated = whole.iloc[start:], isinstance(whole.index, pd.DatetimeIndex)
    times = to_years(lines.index.to_series()).to_numpy() if dated else lines.index.to_numpy()
    x_axis = Axis.around("-".join(map(column_name, panel.layout.time)), times, 0.015, dates=dated)
    values = lines.drop(columns="origin").to_numpy()
    y_axis = Axis.around(f"{target}, total" if is_panel and name == TOTAL else target, values)
    x, (actual, tested, predicted, low, high) = x_axis.fraction(times), y_axis.fraction(values.T)

    now, every = end - 1 - start, 1 + len(x) // MOST_POINTS
    past_x, past_y = x[: now + 1], actual[: now + 1]
    if every > 1:
        folded = by_season(np.stack([past_x, past_y]), every)
        past_x, past_y = np.where(np.isfinite(folded).any(2), known_mean(folded)[..., 0], np.nan)
    breaks = np.flatnonzero(np.diff(lines["origin"].fillna(-1))) + 1
    dots = slice(None if panel.horizon <= MOST_DOTS and len(x) < 200 else 0)
    lone = np.isnan(np.r_[np.nan, past_y[:-1]]) & np.isnan(np.r_[past_y[1:], np.nan])
    joined = np.where(np.arange(len(x)) == now, actual, [predicted, low, high])
    tested_x, tested_y = np.insert([x, tested], breaks, np.nan, axis=1)
    layers: list[Layer] = [
        band("ahead", [x[now], 1], 0, 1, MUTED, 0.06),
        band("interval", x, joined[1], joined[2], colour(FORECAST), 0.2),
        Line("actual", past_x, past_y, INK, 1.2, 0.8),
        Points("lone values", past_x[lone], past_y[lone], area=8),
        Line("back-tests", tested_x, tested_y, colour(TESTED), 1.8),
        Points("back-test values", x[dots], tested[dots], colour(TESTED), area=10),
        Line("forecast", x, joined[0], colour(FORECAST), 2.2),
        Points("forecast values", x[dots], predicted[dots], colour(FORECAST), area=18),
    ]
    label = f"Total of {len(series.names):,} series" if name == TOTAL else name
    heading = tag("span.label", shortened(label if is_panel else target, 48))
    legend = [
        Caption("actual", sign="line", colour=INK),
        Caption("back-tests", None, "line", colour(TESTED), "Each saw only the periods before it"),
        Caption("forecast", sign="line", colour=colour(FORECAST)),
        Caption(f"{percent(LEVEL, 0)} interval", sign="narrow", colour=colour(FORECAST)),
    ]
    remarks = [f"means of {counted(every, series.unit)}"] * (every > 1)
    remarks += ["this series has ended"] * bool(np.isnan(predicted).all())
    plot = Plot(
        Scene(replace(x_axis, whole=not dated), y_axis, layers),
        tag("div.toolbar", tag("div.choosers", heading), view_switch(VIEWS, view)),
        legend,
        remarks,
        f"{y_axis.label} over time, with back-tests and the next {series.span(len(panel.steps))}.",
        cursor="default",
    )

    def card(at: float) -> Html | None:
        place = int(np.abs(x - at).argmin())
        cells = lines.iloc[place].drop("origin").dropna().to_dict()
        height = np.nan_to_num(actual[place], nan=predicted[place])
        return tooltip(series.when(lines.index[place]), cells, x[place], height) if cells else None

    side = join(next_values(fit, whole), is_panel and series_list(state, fit, name))
    return Picture(view, fit, plot, side, card=card)


def step_curve(fit: Fit) -> Plot:
    errors, past, name = step_errors(fit), history(fit), back_tests(fit).baseline_name
    steps, metric = errors.index.to_numpy(), past.metric
    x_axis = Axis(f"{past.series.unit}s ahead", 0.5, len(steps) + 0.5, whole=True)
    y_axis = Axis.around(metric.error_label, np.append(errors, 0), 0.06, percent=metric.percent)
    x, (own, naive) = x_axis.fraction(steps), y_axis.fraction(errors.T)
    dots = slice(None if len(x) <= 16 else 0)
    layers: list[Layer] = [
        Line("baseline", x, naive, MUTED, 1.2, dashed=True),
        Points("baseline values", x[dots], naive[dots], MUTED, area=8),
        Line("error", x, own, INK),
        Points("values", x[dots], own[dots], area=14),
    ]
    words = f"{metric.error_label} by {x_axis.label}"
    return Plot(
        Scene(x_axis, y_axis, layers, compact=True),
        tag("span.label", words),
        [Caption(name, sign="dashed")],
        description=f"{words}. The dashed line is {name}.",
        pointer="none",
        cursor="default",
    )


STAGE = Stage(
    views={view: View(partial(draw, view)) for view in VIEWS},
    curve=lambda state, fit, *_: step_curve(fit),
    drawers={"forecast": Drawer("Forecast", forecast_drawer)},
)
