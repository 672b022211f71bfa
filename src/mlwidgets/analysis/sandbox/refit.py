"""Carry an explorer's settings over to a changed sketch, easing those that it cannot bear."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.sandbox.sketch import LABEL, Sketch
from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.split import SMALL_TABLE
from mlwidgets.data.table import Table, intake
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.param import Number
from mlwidgets.tasks import Task

FEWEST_POINTS = 3
FEWEST_IN_CLASS = 2
_PLAIN = {"test": 0, "groups": False, "time": False}  #: Drawn points are taken as they are.


@dataclass(frozen=True, eq=False)
class Refit:
    """A fit of a sketch."""

    sketch: Sketch
    fit: Fit
    #: What was asked for, where ``fit`` has something else. It returns once the data allows.
    eased: Mapping[str, Any] = field(default_factory=dict)
    steadied: str | None = None  #: The main parameter, while too few points hold it at its default.


def shortage(sketch: Sketch, task: Task) -> str:
    """Return what a model still needs of the sketch, if anything."""
    if task.has_classes:
        sizes = np.bincount(sketch.labels)
        if np.count_nonzero(sizes >= FEWEST_IN_CLASS) >= 2:
            return ""
        fix = "Pick another colour and draw." if np.count_nonzero(sizes) == 1 else "Draw some."
        return f"A classifier needs two classes, with {FEWEST_IN_CLASS} points in each. {fix}"
    if len(sketch) >= FEWEST_POINTS:
        return ""
    return f"{task.capitalize()} needs {FEWEST_POINTS} points or more. Draw some."


def first_fit(sketch: Sketch, algorithm: Algorithm, names: tuple[str, str]) -> Refit:
    """Fit every point. Regression predicts the second of ``names`` from the first."""
    regression = algorithm.task.has_amounts
    table = _table(sketch, names[1] if regression else LABEL)
    features = [names[0]] if regression else sketch.names
    return _steadied(
        Refit(sketch, settings.start(table, algorithm, {"features": features, **_PLAIN}))
    )


def next_fit(last: Refit, now: Fit, sketch: Sketch) -> Refit:
    """Fit a changed sketch. ``now`` is ``last.fit`` with whatever the user has changed since."""
    wanted = {"features": list(now.study.features), "test": 0, **settings.NO_EDITS}
    wanted |= settings.given_values(now)
    wanted |= {name: asked for name, (asked, _) in still_eased(last, now).items()}
    wanted |= _by_row(wanted, last.sketch, sketch)
    del wanted["model"]
    if last.steadied and _untouched(last.fit, now, last.steadied):
        del wanted[last.steadied]

    target = now.study.table.target
    target = target if target in (LABEL, *sketch.names) else sketch.names[-1]
    kept = [name for name in wanted["features"] if name in (LABEL, *sketch.names)]
    if target == LABEL:
        kept += sketch.names[len(last.sketch.names) :]
    spare = [name for name in sketch.names if name != target][:1]
    wanted["features"] = [name for name in kept if name != target] or spare
    fit, eased = _eased(_table(sketch, target), now.algorithm, wanted)
    fit = replace(fit, executor=now.executor, namings=now.namings)
    return _steadied(Refit(sketch, fit, eased))


def _table(sketch: Sketch, target: Any) -> Table:
    return replace(intake(sketch.to_frame(), target), sketched=True)


def _by_row(wanted: Mapping[str, Any], old: Sketch, new: Sketch) -> dict[str, Any]:
    """Return the settings that name rows by position, for the rows that are still there."""
    now = np.full(len(old), -1)
    mask = isinstance(wanted["test"], np.ndarray)
    if old.origin is new.origin and (mask or wanted["excluded"] or wanted["moved"]):
        _, before, after = np.intersect1d(old.ids, new.ids, return_indices=True)
        now[before] = after
    edits: dict[str, Any] = {
        "excluded": [int(now[row]) for row in wanted["excluded"] if now[row] >= 0],
        "moved": {int(now[row]): cells for row, cells in wanted["moved"].items() if now[row] >= 0},
    }
    if mask:
        edits["test"] = np.isin(np.arange(len(new)), now[wanted["test"]])
    return edits


def _eased(
    table: Table, algorithm: Algorithm, wanted: Mapping[str, Any]
) -> tuple[Fit, dict[str, Any]]:
    """Start a fit. Each setting that fails is lowered to its limit, or left at its default."""
    with suppress(ValueError):
        return settings.start(table, algorithm, wanted), {}
    fit = settings.start(table, algorithm, {"features": wanted["features"], **_PLAIN})
    eased = {}
    for name, value in wanted.items():
        tries = [value]
        if isinstance(param := fit.params.get(name), Number) and isinstance(value, int):
            tries += [int(limit) for limit in (param.most, param.high) if limit < value]
        for attempt in tries:
            try:
                fit = settings.changed(fit, {name: attempt})
                break
            except ValueError:
                eased[name] = value
    return fit, eased


def _steadied(refit: Refit) -> Refit:
    """Hold the main parameter at its default where a curve of few points would choose by chance."""
    fit, name = refit.fit, refit.fit.auto_param
    if name is None or len(refit.sketch) >= SMALL_TABLE:
        return refit
    return replace(refit, fit=settings.changed(fit, {name: fit.fixed[name]}), steadied=name)


def still_eased(refit: Refit, now: Fit) -> dict[str, tuple[Any, Any]]:
    """Return the wanted and the used value of each eased setting that has not been set since."""
    return {
        name: (asked, settings.setting(now, name))
        for name, asked in refit.eased.items()
        if _untouched(refit.fit, now, name)
    }


def _untouched(then: Fit, now: Fit, name: str) -> bool:
    known = then.algorithm is now.algorithm and all(
        name in settings.setting_names(fit) and name != fit.auto_param for fit in (then, now)
    )
    return known and settings.same(settings.setting(then, name), settings.setting(now, name))
