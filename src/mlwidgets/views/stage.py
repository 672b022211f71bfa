"""The part of a page that follows its task: its views, modes, curve and drawers."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlwidgets.core.curve import Curve
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views.curve import curve_plot
from mlwidgets.views.state import Look, Picture, State
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import button, menu, segmented
from mlwidgets.views.toolkit.scene import Plot

Modes = Mapping[str, str]  #: What dragging can do, by name. The first is the usual.
BOXES = {"select": "Select", "zoom": "Zoom"}
FEW_FEATURES = 10  #: A slice through more says little of the model.


@dataclass(frozen=True)
class View:
    """``draw`` takes the state and the fit to show, which may be a preview."""

    draw: Callable[[State, Fit], Picture]
    offered: Callable[[Fit], Any] = lambda fit: True
    opens: Callable[[Fit], Any] = lambda fit: False  #: Whether it comes before the first view.


@dataclass(frozen=True)
class Drawer:
    """A tab of details. A ``slow`` one is rendered in the background, from all rows."""

    title: str
    render: Callable[[State, Fit], Html]
    offered: Callable[[State, Fit], Any] = lambda state, fit: True
    slow: bool = False


@dataclass(frozen=True)
class Stage:
    views: Mapping[str, View]  #: The first is the usual.
    curve: Callable[[State, Fit, str, Curve | None, Any], Plot]  #: The last is the current value.
    drawers: Mapping[str, Drawer]
    jobs: Callable[[State], Iterable[Job]] = lambda state: ()  #: For idle time.


def is_wide(fit: Fit) -> bool:
    return len(fit.study.features) > FEW_FEATURES


def error_curve(state: State, fit: Fit, name: str, curve: Curve | None, value: Any) -> Plot:
    """Plot the curve with its training error. Until that is in, the last one holds the axis."""
    fresh = state.result("training", ("training", state.fit.curve_key(name)))
    units, training = fresh or state.result("training") or (None, None)
    alike = units == (name, fit.study.problem.metric)
    return curve_plot(fit, name, curve, value, training if alike else None, fresh is not None)


def training_jobs(state: State) -> Iterator[Job]:
    fit, name = state.fit, state.swept
    if name and fit.study.task.supervised and not state.stopped:
        units, key = (name, fit.study.problem.metric), ("training", fit.curve_key(name))
        yield Job("training", key, lambda: (units, fit.training_curve(name)))


def mode(look: Look, modes: Modes) -> str:
    """Return what dragging does; empty while a sandbox's tool has the pointer."""
    return "" if look.tool else look.mode if look.mode in modes else next(iter(modes))


def pointer(look: Look) -> str:
    return "box" if look.mode in BOXES and not look.tool else "drag"


def toolbar(look: Look, modes: Modes, units: Hashable, *choosers: Any) -> Html:
    """Draw the given menus on the left, and the pointer's modes on the right."""
    zoomed = any(look.window(units)) and button("Reset zoom", "unzoom", kind="button.unzoom")
    switch = segmented("What dragging does", "mode", modes.items(), mode(look, modes))
    return tag("div.toolbar", tag("div.choosers", choosers), zoomed, switch)


def view_switch(labels: Mapping[str, str], view: str) -> Html:
    label = "What the picture shows"
    return tag("div.views", segmented(label, "view", labels.items(), view), title=label)


def axis_menu(index: int, names: Sequence[Hashable], chosen: Any, more: Any = ()) -> Html:
    letter, labels = "xy"[index], {name: column_name(name) for name in names} | dict(more)
    options = {name: f"{letter}: {label}" for name, label in labels.items()}
    return menu(f"{letter} axis", "axis", index, options, chosen)
