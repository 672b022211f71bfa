"""The controls: one for each parameter and option."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from mlwidgets.analysis.settings import public_name, setting, setting_names
from mlwidgets.core import objective, options
from mlwidgets.core.fit import Fit
from mlwidgets.core.history import longest_horizon
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.runtime.cache import cached
from mlwidgets.views.browsing.features import (
    MOST_LISTED,
    MOST_PLAIN,
    FeatureFilter,
    feature_list,
    listed,
)
from mlwidgets.views.browsing.interactions import pair_picker
from mlwidgets.views.browsing.monotone import direction_picker
from mlwidgets.views.classification.costs import cost_boxes
from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import box, button, checkbox, menu, segmented, slider
from mlwidgets.views.toolkit.text import typed

SEGMENT_LETTERS = 23  #: Choices with longer labels than this, with a space between, go in a menu.
CHOOSING = ""  #: In place of a value that the curve has yet to choose.
MENUS = ("model", "metric", "positive")  #: The controls that stand in the header.
_ADVANCED = (options.CV, options.SHUFFLE, options.SEED, objective.BALANCED, objective.CALIBRATE)


def controlled(fit: Fit) -> dict[str, Param]:
    """Return the parameters and plain options that have a control, by their public names."""
    own = {public_name(n): p for n, p in fit.params.items() if isinstance(p, Choice | Number)}
    if past := fit.study.history:
        longest = min(
            longest_horizon(past.panel.y.shape[1]), max(4 * past.series.usual_horizon, 12)
        )
        horizon = replace(options.HORIZON, label=f"Horizon ({past.series.unit}s)", high=longest)
        return own | {
            p.name: p for p in (horizon, replace(options.CV, label="Back-tests"), options.SEED)
        }
    names = set(setting_names(fit)) - (set() if fit.study.task.supervised else {"cv", "shuffle"})
    if not fit.algorithm.takes_scale(fit.study.problem):
        names.discard("scale")
    if "log_target" in names and (
        fit.algorithm.for_counts or not fit.study.whole.is_never_negative
    ):
        names.discard("log_target")
    study = fit.study.whole
    shared = objective.LOG_TARGET, options.SCALE, *_weights(study), *_exposure(study), *_ADVANCED
    return own | {p.name: p for p in shared if p.name in names}


@cached
def _weights(study: Study) -> list[Choice]:
    """Return the menu of the columns that could be weights, if there is anything to choose."""
    names = dict.fromkeys([*study.weight_candidates[:MOST_LISTED], study.weight_column])
    columns = [(name, column_name(name)) for name in names if name is not None]
    unset = study.weights is None and study.options.sample_weight is None
    choices = ((None if unset else False, "none"), *columns)
    weights = Choice(name="sample_weight", label="Weights", options=choices, advanced=True)
    return [weights] * (bool(columns) or study.weights is not None)


@cached
def _exposure(study: Study) -> list[Choice]:
    """Return the menu of the columns that could be an exposure, if the target could be a count."""
    names = study.weight_candidates[:MOST_LISTED] * study.is_never_negative
    names = [name for name in names if study.table.arrays[name][:1000].min() > 0]
    columns = {n: column_name(n) for n in (*names, study.exposure) if n is not None}
    choices = ((None, "none"), *columns.items())
    return [Choice(name="exposure", label="Exposure", options=choices, advanced=True)] * bool(
        columns
    )


def control_names(fit: Fit) -> list[str]:
    if fit.study.task.forecasts:
        return [*controlled(fit), "features", "series", "model", "metric"]
    scored = ["metric", "advice", "refit"] * fit.study.task.supervised
    binary = ["threshold", "costs", "positive"] * (len(fit.study.problem.classes) == 2)
    return [*controlled(fit), "features", *fit.algorithm.options, "test", "model", *scored, *binary]


def rail(
    fit: Fit, only: Collection[str] | None, feature_filter: FeatureFilter, decided: bool = True
) -> Html:
    """Draw the controls, or ``only`` some. Unless it is ``decided``, no chosen value is read."""
    controls, advanced = {}, {p.name for p in _ADVANCED}
    for name, param in controlled(fit).items():
        is_main = name == public_name(fit.algorithm.swept or "")
        is_auto = is_main and fit.auto_param is not None
        value = CHOOSING if is_auto and not decided else setting(fit, name)
        mark = auto_mark(name, is_auto) if is_main and fit.algorithm.tuned else Html()
        controls[name] = control(name, param, value, is_main, mark)
        advanced |= {name} if param.advanced else set()
    if only is None or "features" in only:
        controls["features"] = framed(
            "features", "Features", *feature_list(fit.study, feature_filter)
        )
    if "interactions" in fit.algorithm.options and len(fit.study.features) > 1:
        picker = pair_picker(fit.study, feature_filter.crossing)
        controls["interactions"] = framed("interactions", "Interactions", Html(), picker)
        if fit.algorithm.tuned or len(listed(fit.study)) > MOST_PLAIN:  # The rail is full.
            controls = {"interactions": controls["interactions"]} | controls
            advanced.add("interactions")
    if "monotone" in fit.algorithm.options and (picker := direction_picker(fit.study)):
        controls["monotone"] = framed("monotone", "Monotone", Html(), picker)
        advanced.add("monotone")
    controls["test"] = _test(fit)
    if fit.study.task.supervised and len(fit.study.split.test):
        tip = "Predict with a model of all the rows. The scores stay those of the test."
        tick = checkbox(objective.REFIT.label, "refit", None, fit.study.refit, title=tip)
        controls["refit"] = tag("div.control.param-refit", tick, data_key="refit")
    if len(fit.study.problem.classes) == 2:
        controls["costs"] = framed("costs", "Costs", Html(), cost_boxes(fit.study))
        advanced.add("costs")
    if only is not None:
        return join(controls[name] for name in only if name in controls)
    controls.pop("balanced", None)  # the metric's menu has it
    if not fit.study.task.supervised or len(listed(fit.study)) > MOST_PLAIN:
        advanced.add("test")
    more = (html for name, html in controls.items() if name in advanced)
    return join(
        (html for name, html in controls.items() if name not in advanced),
        tag("details.more", tag("summary", "More settings"), more, data_key="more"),
    )


def auto_mark(name: str, is_auto: bool) -> Html:
    tip = "It follows the curve until you set it" if is_auto else "Let it follow the curve again"
    return button("auto", "auto", name, "auto", aria_pressed=flag(is_auto), title=tip)


def control(name: str, param: Param, value: Any, main: bool = False, mark: Any = None) -> Html:
    """Draw one control. The ``main`` slider stops where the browser holds frames."""
    label, beside, body = param.label or name, Html(), Html()
    if isinstance(param, Choice):
        beside, body = join(mark), _choice(name, param, value)
    elif isinstance(param, Number) and isinstance(value, Real | str | None):
        choosing = value == CHOOSING
        beside = box(f"{label}, typed", "set", name, value, placeholder=choosing and "choosing…")
        at = float(value) if isinstance(value, Real) else param.default if choosing else None
        every = param.integer and len(param.stops()) > param.high - param.low
        stops = param.stops() if main and not every else ()
        scale: dict[str, Any] = {"integer": param.integer, "log": param.log, "stops": stops}
        track = slider(label, "set", name, at, param.low, param.high, **scale)
        others = (
            button(str(special), "pick", [name, str(special)], "link")
            for special in param.special
            if special != value
        )
        body = join(track, mark, param.special and tag("div.specials", others))
    else:
        body = tag("p.hint", f"{type(value).__name__}, set from Python")
    hint = param.hint and tag("p.hint", param.hint)
    return framed(name, label, beside, body, hint, tip=param.name, main=main)


def framed(
    name: str, label: str, beside: Html, *body: Any, tip: str = "", main: bool = False
) -> Html:
    head = tag("div.control-head", tag("span.label", label, title=tip or name), beside)
    return tag(f"div.control.param-{name}", head, body, data_key=name, data_framed=main)


def _choice(name: str, param: Choice, value: Any) -> Html:
    labels, plain = [label for _, label in param.options], value is None or np.isscalar(value)
    chosen = next((str(v) for v in param.grid() if plain and v == value), "")
    if len(labels) > 3 or len(" ".join(labels)) > SEGMENT_LETTERS:
        return menu(
            param.label or name, "choose", name, {str(v): t for v, t in param.options}, chosen
        )
    keys = (([name, str(option)], label) for option, label in param.options)
    given = f"{name} = {typed(value)}" if plain else "given values"
    hint = not chosen and value is not CHOOSING and tag("p.hint", given)
    return join(segmented(param.label or name, "pick", keys, [name, chosen]), hint)


def _test(fit: Fit) -> Html:
    split = fit.study.split
    given = isinstance(split.test_option, np.ndarray)
    share = len(split.test) / len(split.usable) if given else float(split.test_option)
    percent = round(100 * share, 1)
    beside = tag("span.unit", box("Test rows, percent", "test_percent", None, percent), "%")
    track = slider("Test rows", "test_percent", None, percent, 0, 50, integer=True)
    source = "second table" if isinstance(fit.study.options.test, SecondTable) else "mask"
    hint = given and tag("p.hint", f"chosen by your {source}")
    return framed("test", "Test rows", beside, track, hint)
