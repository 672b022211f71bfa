"""Where the model fails, as a list whose lines select their rows."""

from mlwidgets.analysis.weak_spots.spots import Spot, spot_metric
from mlwidgets.core.fit import Fit
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import number, percent, score

SHOWN = 3


def spot_list(state: State, is_open: bool) -> Html:
    """List the weak spots. Those of the last fit stand faded until this one's are in.

    With none it keeps their place, so that a frame leaves in sight whichever the page has.
    """
    spots: list[Spot] = state.result("spots") or []
    if not state.fit.study.task.explains or state.controls is not None:
        return Html()
    outdated = "outdated" * (state.result("spots", ("spots", state.fit.key)) is None)
    classes = state.fit.study.task.has_classes
    place = {"open": is_open, "data_key": f"spots {is_open}"}  # The page keeps it as it was left.
    if not spots:
        return tag(f"details.{outdated}", hidden=True, **place)

    def line(spot: Spot) -> Html:
        ratio = f"{number(spot.error / spot.rest, 2)}×" if spot.rest else "all"
        cells = join(
            tag("span", spot.words),
            tag("span.hint", f"{len(spot.rows):,}"),
            tag("b", percent(spot.error, 0) if classes else ratio),
        )
        chosen = flag(state.selection.positions is spot.rows)
        tip = f"{spot.words}: {against_rest(state.fit, spot)}. Click to select these rows."
        return button(cells, "spot", spot.query, "spot", title=tip, aria_pressed=chosen)

    hint = "rows · missed" if classes else "rows · error against the rest"
    return tag(
        f"details.spots.{outdated}",
        tag("summary", tag("span.label", "Where it fails"), tag("span.hint", hint)),
        map(line, spots[:SHOWN]),
        **place,
    )


def against_rest(fit: Fit, spot: Spot) -> str:
    if fit.study.task.has_classes:
        return f"{percent(spot.error, 0)} are missed, against {percent(spot.rest, 0)} of the rest"
    metric = spot_metric(fit.study.problem)
    error, rest = score(metric, spot.error), score(metric, spot.rest)
    return f"the {metric.label} is {error}, against {rest} for the rest"
